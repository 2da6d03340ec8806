"""Find what a prompt asks of the way of working, beside the work itself.

One such clause says nothing about other work. It becomes a rule only if it recurs across sessions.
"""

from collections.abc import Iterator

from vault_tools.language import matching
from vault_tools.language.matching import Span

from . import comparison, scope, several
from .prose import Sentence

# The ways of working that we know in any words. Each has a section, such as [habit: add tests].
PRACTICES = (
    "no questions",
    "ask first",
    "plan first",
    "tests first",
    "add tests",
    "run checks",
    "try it out",
    "second review",
    "use subagents",
    "own branch",
    "update changelog",
    "update docs",
    "be brief",
)
_MOST_WORDS = 25  # In a clause. A longer one describes a task.
_MOST_SUBJECTS = 7
_FEWEST_SUBJECTS = 2  # Of a clause that names no practice, and so is compared by its words.
_OPENING_CHARS = 60  # Enough to tell whether a clause gives an order.
_MOST_HABITS = 4  # In one prompt.


def spans(own: list[Sentence], *, first: bool) -> list[Span]:
    """Return where a prompt's habits stand. The opening words of a session are its task."""
    found = []
    for index, clause in enumerate(_clauses(own)):
        is_the_task = first and index == 0
        if not is_the_task and _is_a_habit(clause):
            found.append((clause.start, clause.end))
    return found[:_MOST_HABITS]


def practice(said: str) -> str:
    """Return the name of the practice that some words ask for, if they ask for one that we know."""
    passage = matching.read(said)
    for name in PRACTICES:
        if passage.has(f"habit: {name}"):
            return name
    return ""


def are_alike(one: str, other: str) -> bool:
    """Return whether two habits or corrections ask for the same, in whatever words."""
    ours, theirs = practice(one), practice(other)
    if ours or theirs:
        return ours == theirs
    return comparison.ask_much_the_same(one, other)


def _clauses(own: list[Sentence]) -> Iterator[Sentence]:
    """Yield each sentence without its bullet, cut before each order that it goes on to give."""
    for sentence in own:
        start = len(sentence.text) - len(sentence.text.lstrip("-*• "))
        for end, following in several.joints(sentence)[: several.MOST_JOINTS]:
            before = several.part(sentence, start, end)
            rest = several.part(sentence, following, following + _OPENING_CHARS)
            leads_up = before.has("condition") or before.consists_of(",|@lead-in")
            if not leads_up and _opens_an_order(rest):
                yield before
                start = following
        yield several.part(sentence, start, len(sentence.text))


def _opens_an_order(clause: Sentence) -> bool:
    """Return whether a clause gives an order at once, or after a word such as "then"."""
    for section in ("gives an order", "habit", "order"):
        for start, _ in clause.find(section):
            if matching.read(clause.text[:start]).consists_of("@lead-in"):
                return True
    return False


def _is_a_habit(clause: Sentence) -> bool:
    if len(clause.words) > _MOST_WORDS or clause.text.endswith(":"):
        return False
    if practice(clause.text):
        fewest = 0
    elif clause.asserts("habit") or clause.asserts("how to work"):
        fewest = _FEWEST_SUBJECTS
    else:
        return False
    if scope.is_no_lasting_wish(clause.text) or clause.has("for this task"):
        return False
    return fewest <= len(comparison.subjects(clause.text)) <= _MOST_SUBJECTS
