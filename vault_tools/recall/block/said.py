"""What the user has said that still applies: rules, and the work's constraints and decisions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools import condense
from vault_tools.memory import wording
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.goal import Step

# An order for the moment, or a complaint, says nothing about the next turn.
_PASSING = (
    r"(?i)\b(?:for now|right now|yet|for the moment|this time|pour l.instant|pour le moment)\b"
    r"|^\W*(?:stop|wait|hold on|attends?|arr[eê]te)\b"
)
_NEXT_STEP = r"(?i)^Asked.*\b(?:next|proceed|continue|ready|done|like me to)\b"
_FOR_GOOD = r"(?i)\b(?:always|never|from now on|in general|toujours|jamais|d[eé]sormais)\b"


class Statement(NamedTuple):
    text: str
    time: str
    times: int = 1


def is_rule(candidate: Candidate) -> bool:
    """One that outlives its task."""
    if is_passing(candidate.text):
        return False
    is_for_good = bool(re.search(_FOR_GOOD, candidate.text))
    return candidate.kind == "preference" or candidate.count > 1 or is_for_good


def is_passing(sentence: str) -> bool:
    return bool(re.search(_PASSING, sentence))


def decisions(steps: list[Step]) -> Iterator[Statement]:
    """Answers and refusals, newest first."""
    for _, turn in steps:
        for line in reversed(turn.decided.split("\n") if turn.decided else []):
            about_the_next_step = re.search(_NEXT_STEP, line.partition("”")[0])
            asks_back = line.endswith("?") or (
                line.startswith("Refused") and is_passing(line.rpartition(": ")[2])
            )
            if turn is steps[0].turn or not (about_the_next_step or asks_back):
                yield Statement(line, turn.time)


def constraints(steps: list[Step], corrections: list[str]) -> Iterator[Statement]:
    """The sentences of some requests that say how the work must be done."""
    for part, turn in steps:
        if part.session.scripted:
            continue
        yield from (Statement(one, turn.time) for one in corrections if one in turn.request)
        rows = (row for row in turn.request.split("\n") if not condense.is_pasted(row))
        for sentence in (one.lstrip("-*… ") for row in rows for one in condense.sentences(row)):
            whole = condense.GAP not in sentence and len(wording.subjects(sentence)) > 1
            if whole and condense.constrains(sentence) and not wording.is_question(sentence):
                yield Statement(sentence, turn.time)
