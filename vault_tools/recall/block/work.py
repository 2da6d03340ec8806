"""Where work stands on a branch: whose it is, what it is for, and what is still open."""

from enum import Enum
from functools import cached_property

from vault_tools.capture import feedback
from vault_tools.memory.session.lines import Todo
from vault_tools.memory.session.model import Part, useful
from vault_tools.recall.block.branches import REPORTS, Branch
from vault_tools.recall.block.changes import Changes
from vault_tools.system import clock, process, text
from vault_tools.work import goal, wording
from vault_tools.work.goal import Step

QUIET_SECONDS = 900  # With no process to ask, a turn this young may still be running.
TRUNK_DAYS = 14  # On a trunk, work this much older than the latest is other work.


class State(Enum):
    CURRENT = "the asking session, in mid-turn"
    RUNNING = "its process lives"
    UNSURE = "in mid-turn a moment ago, with no process to ask"
    INTERRUPTED = "ended in mid-turn"
    STOPPED = "stopped in order"


LIVE = (State.RUNNING, State.UNSURE)


class Work:
    def __init__(self, branch: Branch, own_session: str, own_process: str, folder: str) -> None:
        """`folder` is where the asker starts, from the root."""
        self.branch, self.own_session, self.own_process = branch, own_session, own_process
        self.window = branch.parts  # Those whose todos and memos still count.
        if branch.is_trunk and (talking := [part for part in branch.parts if part.talks]):
            start = clock.seconds(talking[0].session.updated) - TRUNK_DAYS * clock.DAY
            self.window = [p for p in branch.parts if clock.seconds(p.session.updated) >= start]
        self.changes = Changes(branch, self.window)
        self.lead = self._lead(folder)
        self.is_own = bool(self.lead and self.lead.session.id == own_session)
        self.thread = self._thread(self.lead) if self.lead else []
        self.steps = [step for part in self.thread for step in _steps(part)]  # Newest first.
        self.goal = goal.choose(self.steps)
        self.changes.follow(self.lead, self.thread)

    def _lead(self, folder: str) -> Part | None:
        """The part that the block is about."""
        parts = self.branch.parts
        talking = [part for part in parts if part.talks]
        if not talking:
            return min(parts, key=lambda part: part.session.by_hand, default=None)
        if own := [part for part in talking if part.session.id == self.own_session]:
            return own[0]
        if folder:
            talking = [part for part in talking if _works_in(part, folder)] or talking
        real = (part for part in talking if part.changed_something or not part.session.scripted)
        return self._persons_unfinished(talking) or next(real, talking[0])

    def _persons_unfinished(self, talking: list[Part]) -> Part | None:
        """No script displaces it, and no session that changed nothing."""
        for part in talking:
            if not part.session.scripted and (part.changed_something or _is_mid_turn(part)):
                return part if part in self.window and self._is_unfinished(part) else None
        return None

    def _is_unfinished(self, part: Part) -> bool:
        open_todos = any(not todo.done for todo in part.todos)
        failed = any(run.outcome == "failed" for run in part.commands[-1:])
        dirty = any(map(self.changes.is_dirty, part.files))
        return _is_mid_turn(part) or open_todos or failed or dirty

    def _thread(self, lead: Part) -> list[Part]:
        """The lead, what its session did before on other branches, and earlier sessions' share."""
        own_parts = lead.session.parts
        thread = [lead, *reversed(own_parts[: own_parts.index(lead)])]
        for earlier in self.branch.parts[self.branch.parts.index(lead) + 1 :]:
            foreign = earlier.session.scripted != lead.session.scripted or self.is_beside(earlier)
            if earlier in thread or not earlier.talks or foreign or earlier not in self.window:
                continue
            same_feature = not self.branch.is_trunk and earlier.branch == self.branch.name
            if same_feature or _carries_on(thread, earlier):
                thread.append(earlier)
            elif goal.opening_request(earlier):
                break
        return thread

    def is_beside(self, part: Part) -> bool:
        """Is it another agent's, at work on the same branch at the same time as the lead?"""
        if not self.lead or part.session is self.lead.session or part.session.by_hand:
            return False
        overlaps = part.session.updated > self.lead.session.started
        newer = part.session.order > self.lead.session.order
        return newer or overlaps or (self.is_own and self.state(part) in LIVE)

    def state(self, part: Part) -> State:
        session = part.session
        working = session.status == "working"
        if session.id == self.own_session and working:
            return State.CURRENT
        if part.turns and part.turns[-1].stopped_by:
            return State.INTERRUPTED
        if session.status != "ended" and session.id != self.own_session:
            # After `/clear` the same process goes on under another session.
            moved_on = bool(session.process) and session.process == self.own_process
            alive = False if moved_on else process.running(session.process)
            if alive:
                return State.RUNNING
            if alive is None and working and clock.age(session.updated) < QUIET_SECONDS:
                return State.UNSURE
        return State.INTERRUPTED if working or _is_mid_turn(part) else State.STOPPED

    @cached_property
    def in_hand(self) -> list[Step]:
        """The goal's turn and those after it, newest first."""
        return self.steps[: self.steps.index(self.goal) + 1] if self.goal else self.steps

    @cached_property
    def context(self) -> Step | None:
        """What began the feature branch, or else the lead's own session."""
        firsts = [] if self.branch.is_trunk else self.branch.earliest()
        own = [part for part in self.thread if self.lead and part.session is self.lead.session]
        for part in [*firsts, *reversed(own)]:
            for first in _steps(part)[::-1][:4]:
                if first.turn.plan or wording.sets_work(first.turn.request):
                    return None if first == self.goal else first
        return None

    @cached_property
    def unanswered(self) -> list[Step]:
        """The latest turns that are open, until a later session has answered something."""
        left = []
        for step in self.steps[:4]:
            if step.turn.open:
                left.append(step)
            elif (
                step.part.changed_something
                or wording.sets_work(step.turn.request)
                or left
                or not step.turn.request
                or feedback.continues(step.turn.request)
            ):
                break
        return left

    def goes_on(self) -> bool:
        """Is a turn under way that began with a mere "go ahead"?"""
        if not self.lead or not self.steps or self.steps[0].turn.open:
            return bool(self.steps) and not self.steps[0].turn.request
        return self.lead.session.status == "working" and self.lead.session.head == self.lead.branch

    @cached_property
    def reports(self) -> list[Step]:
        """The newest, each once. A script's come after those of people's sessions."""
        parts = dict.fromkeys([*self.branch.parts, *self.thread])
        steps = sorted((s for part in parts for s in _steps(part)), key=_time, reverse=True)
        plans = {turn.plan for _, turn in self.in_hand}  # Some clients give one as a report.
        kept: dict[str, Step] = {}
        for step in sorted(steps, key=lambda step: step.part.session.scripted):
            report = step.turn.report
            if len(kept) < REPORTS and report not in plans and not wording.is_chatter(report):
                kept.setdefault(report, step)
        if not kept:  # Even a bare one then tells that the request was met.
            return [step for step in steps[:1] if _is_bare_report(step)]
        return sorted(kept.values(), key=steps.index)

    @cached_property
    def todos(self) -> list[tuple[Part, Todo]]:
        """Each as the latest session that knew it left it. A later list replaces an earlier one."""
        latest: dict[str, tuple[Part, Todo]] = {}
        listed_in_thread = False
        for part in dict.fromkeys([*self.thread, *self.window]):
            if part in self.thread and part.todos:
                if listed_in_thread:
                    continue
                listed_in_thread = True
            for todo in part.todos:
                latest.setdefault(text.comparable(todo.text).rstrip("."), (part, todo))
        return list(latest.values())


def _steps(part: Part) -> list[Step]:
    return [Step(part, turn) for turn in reversed(part.turns)]


def _is_bare_report(step: Step) -> bool:
    turn = step.turn
    return (
        useful(turn.report)
        and wording.is_chatter(turn.report)
        and not wording.is_chore(turn.request)
    )


def _time(step: Step) -> str:
    return step.turn.time


def _is_mid_turn(part: Part) -> bool:
    return bool(part.turns) and part.turns[-1].open


def _works_in(part: Part, folder: str) -> bool:
    places = part.files or [f"{part.session.folder}/"]
    return any(place.startswith(f"{folder}/") for place in places)


def _carries_on(thread: list[Part], earlier: Part) -> bool:
    """On a trunk, sessions follow one another without being the same work."""
    later = thread[-1]
    if not any(wording.sets_work(turn.request) or turn.plan for turn in later.turns):
        return True
    if feedback.continues(goal.opening_request(later)):
        return True
    unfinished = _is_mid_turn(earlier) or any(not todo.done for todo in earlier.todos)
    unfinished = unfinished or any(run.outcome == "failed" for run in earlier.commands)
    before = " ".join([goal.opening_request(earlier), *(todo.text for todo in earlier.todos)])
    shared = wording.subjects(goal.opening_request(later)) & wording.subjects(before)
    shared_files = set(later.files) & set(earlier.files)
    return len(shared) + len(shared_files) >= (1 if unfinished else 3)
