"""What the user decided along the way: answers to an agent's questions, refusals, constraints."""

import re
from typing import NamedTuple

from vault_tools.capture.feedback import scope
from vault_tools.language import condense
from vault_tools.memory.session.lines import Turn
from vault_tools.work import requests, wording

_ANSWER = r"Asked “(.+?)”: (.+)"  # As a session's note has it. Any other line is a refusal.
_REFUSED_QUESTION = "Refused a question"


class Decision(NamedTuple):
    line: str  # As it is stored.
    question: str  # Empty for a refusal.
    answer: str  # Or the reason that was given for a refusal.

    @property
    def only_paces_the_work(self) -> bool:
        """Whether it answers "shall I go on?" and adds nothing. That is no decision at all."""
        if not self.question or _says_what_is_wanted(self.answer):
            return False
        if wording.asks_whether_to_go_on(self.question):
            return True
        return wording.says_go_on(self.answer) and self.answer not in self.question

    @property
    def outlasts_its_turn(self) -> bool:
        """Whether it settles something about the work, and did not only steer the conversation."""
        if wording.makes_no_choice(self.answer) or self.only_paces_the_work:
            return False
        if self.question:
            return not wording.asks_about_the_next_step(self.question)
        if self.line.startswith(_REFUSED_QUESTION) or wording.is_for_the_moment(self.answer):
            return False
        return _says_what_is_wanted(self.answer)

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


def constraints(request: str, corrections: list[str]) -> list[str]:
    """Return what a request says about how the work must be done, in the user's own sentences.

    `corrections` are those that capture found, in this request or in any other.
    """
    rows = requests.spoken_rows(request)
    found = [one for one in corrections if one in "\n".join(rows) and _says_what_is_wanted(one)]
    for row in rows:
        for sentence in condense.sentences(row):
            sentence = sentence.lstrip("-*… ")
            is_whole = condense.GAP not in sentence and len(wording.subjects(sentence)) > 1
            if is_whole and condense.constrains(sentence) and not wording.is_question(sentence):
                found.append(sentence)
    return found


def _says_what_is_wanted(words: str) -> bool:
    """Return whether an objection tells the next agent anything, as "no, that's ugly" does not."""
    return condense.constrains(words) or len(wording.subjects(scope.as_rule(words))) > 2
