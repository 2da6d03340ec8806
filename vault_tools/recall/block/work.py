"""Where work stands on a branch, worked out from its sessions' notes and from git as it is now."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cached_property

from vault_tools import clock, text
from vault_tools.capture import feedback, outcomes, process
from vault_tools.memory.session.lines import Command, Todo, Turn
from vault_tools.memory.session.model import Part, sets_work, useful
from vault_tools.recall.block.branches import REPORTS, Branch
from vault_tools.recall.block.changes import Changes

QUIET_SECONDS = 900  # With no process to ask, a turn this young may still be running.
TRUNK_DAYS = 14  # On a trunk, work this much older than the latest is other work.


class State(Enum):
    CURRENT = "the asking session, in mid-turn"
    RUNNING = "its process lives"
    UNSURE = "in mid-turn a moment ago, with no process to ask"
    INTERRUPTED = "ended in mid-turn"
    STOPPED = "stopped in order"


class Work:
    def __init__(self, branch: Branch, own_session: str = "", own_process: str = "") -> None:
        self.branch, self.own_session, self.own_process = branch, own_session, own_process
        parts = branch.parts
        talking = [part for part in parts if part.talks]
        own = [part for part in talking if part.session.id == own_session]
        agents = [part for part in parts if not part.session.by_hand]
        self.lead: Part | None = next(iter(own + talking + agents + parts), None)
        self.is_own = bool(self.lead and self.lead.session.id == own_session)
        self.window = parts  # Those whose todos, memos and failures still count.
        if self.lead and branch.is_trunk:
            start = clock.seconds(self.lead.session.updated) - TRUNK_DAYS * clock.DAY
            self.window = [p for p in parts if clock.seconds(p.session.updated) >= start]
        self.changes = Changes(branch, self.window, self.lead)

    def state(self, part: Part) -> State:
        session = part.session
        working = session.status == "working"
        if session.id == self.own_session and working:
            return State.CURRENT
        if session.status != "ended" and session.id != self.own_session:
            # After `/clear` the same process goes on under another session.
            moved_on = bool(session.process) and session.process == self.own_process
            alive = False if moved_on else process.running(session.process)
            if alive:
                return State.RUNNING
            if alive is None and working and clock.age(session.updated) < QUIET_SECONDS:
                return State.UNSURE
        return State.INTERRUPTED if working or _open_turns(part) else State.STOPPED

    @cached_property
    def goals(self) -> list[str]:
        """The request that began the work in hand, then the latest session's own if it differs."""
        if not self.lead or not self.lead.talks:
            return []
        thread = self._thread(self.lead)
        first = [] if self.branch.is_trunk else self.branch.earliest()
        # A session may have agreed on the work before it made the branch.
        asked = [*(part.task for part in [*first, *reversed(thread)]), thread[-1].session.goal]
        asked = list(filter(None, asked))
        new = [goal for goal in asked if not feedback.continues(goal)]
        origin = list(filter(sets_work, new)) or new or asked
        return list(dict.fromkeys(filter(None, [*origin[:1], self.lead.task])))

    def _thread(self, lead: Part) -> list[Part]:
        """The lead, and the earlier parts that are the same work."""
        thread = [lead]
        for earlier in self.window[self.window.index(lead) + 1 :]:
            if not earlier.talks:
                continue
            same_feature = not self.branch.is_trunk and earlier.branch == self.branch.name
            if same_feature or _carries_on(thread[-1], earlier):
                thread.append(earlier)
            elif earlier.task:
                break
        return thread

    @cached_property
    def unanswered(self) -> list[tuple[Part, Turn]]:
        """Requests left without an answer, until a later session takes the work up."""
        left = [(self.lead, turn) for turn in _open_turns(self.lead)] if self.lead else []
        for part in self.window:
            if part is not self.lead:
                left += [(part, turn) for turn in _open_turns(part)]
            resumed = part.files or part.commits or not part.goal or feedback.continues(part.goal)
            if part.has_report and resumed:
                break
        return left[:3]

    def last_request(self) -> str:
        turns = self.lead.turns if self.lead else []
        return next((turn.request for turn in reversed(turns) if turn.request), "")

    def follow_ups(self) -> list[str]:
        """The latest session's other requests, newest first. Feedback has its own section."""
        turns = reversed(self.lead.turns[-8:] if self.lead else [])
        asked = (turn.request for turn in turns if len(turn.request) > 30 and not turn.open)
        return [r for r in asked if sets_work(r) and not feedback.classify(r, first=False)]

    def goes_on(self) -> bool:
        """Is a turn under way that began with a mere "go ahead"?"""
        if not self.lead or not self.lead.turns or _open_turns(self.lead):
            return False
        return self.lead.session.status == "working" and self.lead.session.head == self.lead.branch

    @cached_property
    def reports(self) -> list[tuple[Part, Turn]]:
        """The newest, each once."""
        turns = [(part, turn) for part in self.branch.parts for turn in reversed(part.turns)]
        turns.sort(key=lambda entry: entry[1].time, reverse=True)
        kept: dict[str, tuple[Part, Turn]] = {}
        for part, turn in turns:
            if len(kept) < REPORTS and useful(turn.report):
                kept.setdefault(turn.report, (part, turn))
        return list(kept.values())

    @cached_property
    def todos(self) -> list[Todo]:
        """Each as the latest session that knew it left it."""
        latest: dict[str, Todo] = {}
        for part in self.window:
            for todo in part.todos:
                latest.setdefault(text.comparable(todo.text).rstrip("."), todo)
        return list(latest.values())

    def failing(self) -> Iterator[Command]:
        """Newest first, less those that a later session has settled."""
        later, edited = list[Command](), list[str]()
        for part in self.window:
            for run in reversed(part.commands):
                moved_on = bool(later) or run is not part.commands[-1]
                if run.outcome != "failed" or any(
                    run.command == one.command for one in later if one.outcome == "failed"
                ):
                    continue
                if moved_on and outcomes.is_throwaway(run.command, run.why):
                    continue
                reruns = {one.outcome for one in later if outcomes.covers(one.command, run.command)}
                if "passed" not in reruns:
                    changed = tuple(dict.fromkeys([*run.changed, *edited]))[:3]
                    yield run._replace(changed=changed, retried=run.retried or "unknown" in reruns)
            later += part.commands
            edited += part.files


def _open_turns(part: Part) -> list[Turn]:
    """The open turns at the end: a request typed mid-turn shares the answer of the next."""
    turns = []
    for turn in reversed(part.turns[-2:]):
        if not turn.open:
            break
        turns.append(turn)
    return turns


def _carries_on(later: Part, earlier: Part) -> bool:
    """On a trunk, sessions follow one another without being the same work."""
    goal = later.task
    if not goal or feedback.continues(goal) or not sets_work(goal):
        return True
    unfinished = _open_turns(earlier) or any(not todo.done for todo in earlier.todos)
    unfinished = unfinished or any(run.outcome == "failed" for run in earlier.commands)
    before = " ".join([earlier.task, *(todo.text for todo in earlier.todos)])
    shared = len(_topics(goal) & _topics(before)) + len(set(later.files) & set(earlier.files))
    return shared >= (1 if unfinished else 3)


def _topics(request: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[^\W\d_]{6,}", text.comparable(request))}
