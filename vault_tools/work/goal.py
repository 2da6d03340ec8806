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


class Step(NamedTuple):
    """A turn, with the part that it is in."""

    part: Part
    turn: Turn

    @property
    def follows_a_commit(self) -> bool:
        return any(commit.turn == self.turn.number - 1 for commit in self.part.commits)


def choose(steps: list[Step]) -> Step | None:
    """Among the turns of the work in hand, newest first."""
    asked = [step for step in steps if step.turn.request or step.turn.plan]
    for step in asked:
        if step.part.has_edited_goal:
            return next((s for s in asked if s.part is step.part and s.turn.is_goal), step)
        if sets_goal(step, is_latest=step is steps[0]):
            return step
    alone = [step for step in asked if wording.stands_alone(step.turn.request)]
    return next(iter(alone or asked[-1:]), None)


def sets_goal(step: Step, is_latest: bool) -> bool:
    request = step.turn.request
    if step.turn.plan:
        return True
    if wording.is_question(request):  # Once answered, it was an aside.
        is_pending = is_latest and step.turn.open
        return is_pending and wording.stands_alone(request) and not _corrects(step.turn)
    if step.turn.number == 1:
        return wording.sets_work(request) and not wording.is_chore(request)
    own_words = " ".join(row for row in request.split("\n") if not condense.is_pasted(row))
    if not wording.sets_work(own_words) or wording.is_chore(own_words) or wording.is_reply(request):
        return False
    if wording.adds_to_the_work(request):
        return False
    return not _corrects(step.turn) and (step.follows_a_commit or not wording.is_tweak(own_words))


def _corrects(turn: Turn) -> bool:
    is_short = len(turn.request) < 200
    return turn.number > 1 and is_short and bool(feedback.classify(turn.request, first=False))


def line(turn: Turn) -> str:
    """The sentences of a request that ask, or else its first ones; for a plan, its title."""
    title = turn.plan.partition("\n")[0].lstrip("# ").removeprefix("Plan:").strip()
    if turn.plan.startswith("#") and len(wording.subjects(title)) > 1:
        return text.line(title, GOAL_CHARS)
    request = turn.request or turn.plan
    if len(flat := text.line(request)) <= GOAL_CHARS:
        return flat
    prose = [row for row in request.split("\n") if not condense.is_pasted(row)] or [request]
    sentences = [s for row in prose for s in condense.sentences(row) if s != condense.GAP]
    telling = [s for s in sentences if wording.subjects(s)] or sentences
    asking = next((s for s in telling if condense.asks(s) and wording.subjects(s)), "")
    start = telling.index(asking) if asking else 0
    return text.line(re.sub(r"^[#>*\s…-]+", "", " ".join(telling[start:])), GOAL_CHARS)


def opening_request(part: Part) -> str:
    """Return the request that set a part's work. A question or a look around may come first."""
    requests = [turn.request for turn in part.turns[:4] if turn.request]
    for request in requests:
        if wording.sets_work(request):
            return request
    return requests[0] if requests else part.goal
