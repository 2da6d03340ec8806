"""The goal: the request that set the work in hand, in one line that makes sense alone."""

import re
from typing import NamedTuple

from vault_tools.capture import feedback
from vault_tools.language import condense
from vault_tools.memory.session.lines import Turn
from vault_tools.memory.session.model import Part
from vault_tools.system import text
from vault_tools.work import wording

GOAL_CHARS = 200
CORRECTION_CHARS = 200  # A longer request sets work, even if it also corrects.


class Step(NamedTuple):
    """A turn, with the part of its session that it is in."""

    part: Part
    turn: Turn

    @property
    def follows_a_commit(self) -> bool:
        return any(commit.turn == self.turn.number - 1 for commit in self.part.commits)


def choose(steps: list[Step]) -> Step | None:
    """Return the turn that set the goal, among a thread's turns from the newest back."""
    asked = [step for step in steps if step.turn.request or step.turn.plan]
    for step in asked:
        if step.part.has_edited_goal:
            edited = [one for one in asked if one.part is step.part and one.turn.is_goal]
            return edited[0] if edited else step
        if sets_goal(step, is_latest=step is steps[0]):
            return step
    for step in asked:
        if wording.stands_alone(step.turn.request):
            return step
    return asked[-1] if asked else None


def sets_goal(step: Step, is_latest: bool) -> bool:
    """Return whether a turn sets a goal. A reply, a tweak, a correction or a git chore does not."""
    turn = step.turn
    if turn.plan:
        return True
    if wording.is_question(turn.request):  # Once answered, it was an aside.
        is_pending = is_latest and turn.open
        return is_pending and wording.stands_alone(turn.request) and not _corrects(turn)
    if turn.number == 1:
        return wording.sets_work(turn.request) and not wording.is_chore(turn.request)
    own_words = " ".join(_typed_rows(turn.request))
    if not wording.sets_work(own_words) or wording.is_chore(own_words):
        return False
    if wording.is_reply(turn.request) or wording.adds_to_the_work(turn.request) or _corrects(turn):
        return False
    return step.follows_a_commit or not wording.is_tweak(own_words)


def line(turn: Turn) -> str:
    """Return a turn's goal on one line: its plan's title, or its request from where it asks."""
    title = turn.plan.partition("\n")[0].lstrip("# ").removeprefix("Plan:").strip()
    if turn.plan.startswith("#") and len(wording.subjects(title)) > 1:
        return text.line(title, GOAL_CHARS)
    request = turn.request or turn.plan
    whole = text.line(request)
    if len(whole) <= GOAL_CHARS:
        return whole
    asking = " ".join(_from_the_asking_sentence(request))
    return text.line(re.sub(r"^[#>*\s…-]+", "", asking), GOAL_CHARS)


def opening_request(part: Part) -> str:
    """Return the request that set a part's work. A question or a look around may come first."""
    requests = [turn.request for turn in part.turns[:4] if turn.request]
    for request in requests:
        if wording.sets_work(request):
            return request
    return requests[0] if requests else part.goal


def _from_the_asking_sentence(request: str) -> list[str]:
    """Return the sentences that name something, from the first that asks, if one does."""
    sentences = []
    for row in _typed_rows(request) or [request]:
        sentences += [one for one in condense.sentences(row) if one != condense.GAP]
    with_subjects = [one for one in sentences if wording.subjects(one)]
    for index, sentence in enumerate(with_subjects):
        if condense.asks(sentence):
            return with_subjects[index:]
    return with_subjects or sentences


def _typed_rows(request: str) -> list[str]:
    return [row for row in request.split("\n") if not condense.is_pasted(row)]


def _corrects(turn: Turn) -> bool:
    if turn.number <= 1 or len(turn.request) >= CORRECTION_CHARS:
        return False
    return bool(feedback.classify(turn.request, first=False))
