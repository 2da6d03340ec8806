"""What the user has said that still applies: rules, and the work's constraints and decisions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.language import condense
from vault_tools.memory.candidates import Candidate
from vault_tools.work import wording
from vault_tools.work.goal import Step

_FOR_GOOD = r"(?i)\b(?:always|never|from now on|in general|toujours|jamais|d[eé]sormais)\b"


class Statement(NamedTuple):
    text: str
    time: str
    times: int = 1


def is_rule(candidate: Candidate) -> bool:
    """One that outlives its task."""
    if wording.is_for_the_moment(candidate.text):
        return False
    is_for_good = bool(re.search(_FOR_GOOD, candidate.text))
    return candidate.kind == "preference" or candidate.count > 1 or is_for_good


def decisions(steps: list[Step]) -> Iterator[Statement]:
    """Answers and refusals, newest first."""
    for _, turn in steps:
        for line in reversed(turn.decided.split("\n") if turn.decided else []):
            question = line.partition("”")[0] if line.startswith("Asked") else ""
            about_the_next_step = wording.asks_about_the_next_step(question)
            asks_back = line.endswith("?") or (
                line.startswith("Refused") and wording.is_for_the_moment(line.rpartition(": ")[2])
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
