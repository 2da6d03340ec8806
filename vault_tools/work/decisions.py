"""What the user decided along the way: answers to an agent's questions, refusals, constraints."""

import re
from typing import NamedTuple

from vault_tools.language import condense
from vault_tools.memory.session.lines import Turn
from vault_tools.work import wording

_ANSWER = r"Asked “(.+?)”: (.+)"  # As a session's note has it. Any other line is a refusal.
_REFUSED_QUESTION = "Refused a question"


class Decision(NamedTuple):
    line: str  # As it is stored.
    question: str  # Empty for a refusal.
    answer: str  # Or the reason that was given for a refusal.

    @property
    def outlasts_its_turn(self) -> bool:
        """Whether it settles something about the work, and did not only steer the conversation."""
        if wording.makes_no_choice(self.answer):
            return False
        if self.question:
            return not wording.asks_about_the_next_step(self.question)
        if self.line.startswith(_REFUSED_QUESTION) or wording.is_for_the_moment(self.answer):
            return False
        return condense.constrains(self.answer) or len(wording.subjects(self.answer)) > 2

    @property
    def summary(self) -> str:
        return f"{self.question} → {self.answer}" if self.question else self.line


def made_in(turn: Turn) -> list[Decision]:
    """Return a turn's answers and refusals, oldest first."""
    decisions = []
    for line in filter(None, turn.decided.split("\n")):
        answered = re.fullmatch(_ANSWER, line)
        if answered:
            decisions.append(Decision(line, answered[1], answered[2]))
        else:
            decisions.append(Decision(line, "", line.rpartition(": ")[2]))
    return decisions


def constraints(request: str) -> list[str]:
    """Return the sentences of a request that say how the work must be done."""
    found = []
    for row in request.split("\n"):
        if condense.is_pasted(row):
            continue
        for sentence in condense.sentences(row):
            sentence = sentence.lstrip("-*… ")
            is_whole = condense.GAP not in sentence and len(wording.subjects(sentence)) > 1
            if is_whole and condense.constrains(sentence) and not wording.is_question(sentence):
                found.append(sentence)
    return found
