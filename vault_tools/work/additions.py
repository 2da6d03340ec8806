"""Requests that the user added to while the agent was working.

Each prompt opens a turn in the note, and the one report closes only the last of them. It answers
the others too.
"""

from itertools import pairwise

from vault_tools.memory.session.lines import Turn
from vault_tools.system import clock
from vault_tools.work.goal import Step

LONGEST_TURN_SECONDS = 3600  # After a longer wait, the agent was killed and the session resumed.


def answer_to(step: Step) -> Step | None:
    """Return the later turn whose report answers an open one, if that was only added to."""
    if not step.turn.open:
        return None
    later = [one for one in _steps_around(step) if one.turn.number >= step.turn.number]
    for earlier, added in pairwise(later):
        if not _runs_into(earlier.turn, added.turn):
            return None
        if not added.turn.open:
            return added
    return None


def first_request(step: Step) -> str:
    """Return the request with which the agent's turn began, before anything was added to it."""
    first = step.turn
    earlier = [turn for turn in step.part.turns if turn.open and turn.number < first.number]
    while earlier and _runs_into(earlier[-1], first):
        first = earlier.pop()
    return first.request


def _steps_around(step: Step) -> list[Step]:
    """Return the turns of a step's session, on all branches."""
    steps = [Step(part, turn) for part in step.part.session.parts for turn in part.turns]
    return sorted(steps, key=lambda one: one.turn.number)


def _runs_into(turn: Turn, following: Turn) -> bool:
    """Return whether the agent was still at work on a turn when the next request came."""
    if not turn.open or turn.stopped_by or following.number != turn.number + 1:
        return False
    return clock.seconds(following.time) - clock.seconds(turn.time) <= LONGEST_TURN_SECONDS
