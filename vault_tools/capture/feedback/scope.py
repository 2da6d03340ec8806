"""Judge feedback as a rule: whether it outlasts its task, whose it is, and how it reads alone."""

import re

from vault_tools.language import matching

_FEWEST_WORDS = 2  # In a rule, once its preamble has gone.
_PLAIN_WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)?[ ,]"


def outlasts(kind: str, said: str) -> bool:
    """Return whether, going by its words, feedback would still be true next month."""
    passage = matching.read(said)
    if passage.has("for the moment") or passage.has("for this task") or not names_a_subject(said):
        return False
    if kind == "preference":
        return True
    if kind == "validation":
        return passage.has("settled")
    return passage.has("general") and not passage.has("spent")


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
