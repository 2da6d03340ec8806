"""Judge feedback as a rule: whether it outlasts its task, whose it is, and how it reads alone."""

import re

from vault_tools.language import matching

_FEWEST_WORDS = 2  # In a rule, once its preamble has gone.
_PLAIN_WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)?[ ,]"


def outlasts(kind: str, said: str) -> bool:
    """Return whether, going by its words, feedback would still be true next month."""
    passage = matching.read(said)
    if is_no_lasting_wish(said) or passage.has("for this task") or not names_a_subject(said):
        return False
    if kind == "preference":
        return passage.has("preference") or not passage.has("preference, in passing")
    if kind == "validation":
        return passage.has("settled") and not passage.has("not settled")
    return kind != "habit" and passage.has("general") and not passage.has("spent")


def is_no_lasting_wish(said: str) -> bool:
    """Return whether it is an order for now or for one run, or is not the user's own wish."""
    passage = matching.read(said)
    return any(map(passage.has, ("for the moment", "for one run", "reported")))


def outlasts_a_run(kind: str, said: str) -> bool:
    """Return whether feedback lasts, though its prompt sets an agent to work unattended."""
    passage = matching.read(said)
    if passage.has("from now on"):
        return True
    return outlasts(kind, said) and not passage.has("keeps going")


def names_a_subject(said: str) -> bool:
    """Return whether feedback says what it is about, as "that's still broken" does not."""
    return not matching.read(said).consists_of(",|@vague|@lead-in|@grammar|@verdict")


def is_personal(said: str) -> bool:
    """Return whether it is about how the agent talks to this person, and not about the project."""
    passage = matching.read(said)
    return passage.has("personal") and not passage.has("of the project")


def as_rule(said: str) -> str:
    """Return feedback without the "Sorry, " that made sense only in the conversation."""
    start = matching.read(said).end_of_opening("preamble")
    rest = said[start:]
    if not start or len(rest.split()) < _FEWEST_WORDS:
        return said
    if re.match(_PLAIN_WORD, rest) and rest.split()[0].islower():
        return rest[0].upper() + rest[1:]
    return rest
