"""The story of a piece of work: its tasks, what came of each, and what was decided on the way."""

import re
from functools import cached_property

from vault_tools.capture import checks
from vault_tools.formats import notes
from vault_tools.language import condense
from vault_tools.memory.session.lines import Commit
from vault_tools.system import text
from vault_tools.wiki import titles
from vault_tools.work import goal, reports, stretches, wording
from vault_tools.work.goal import Step
from vault_tools.work.queue import Piece
from vault_tools.work.stretches import Stretch

MAX_OTHER_TASKS = 8
MAX_FAILURES = 3
SUMMARY_CHARS = 500
CLOSE = 0.75  # A report is to the point with this share of the best one's words from the goal.
_ANSWER = r"Asked “(.+?)”: (.+)"


class Task:
    """A request that set work, and the turns that followed until the next."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps, self.turn = steps, steps[0].turn

    @cached_property
    def outcome(self) -> Step | None:
        """The turn whose report answers the goal, which an answer to a later aside does not."""
        told = [s for s in self.steps if wording.gives_account(s.turn.request, s.turn.report)]
        work = [s for s in told if s is self.steps[0] or not _is_aside(s.turn.request)] or told
        committed = {commit.turn for commit in self.commits}
        done = next((i for i, step in enumerate(work) if step.turn.number in committed), 0)
        work = work[done:]  # Earlier reports tell of work that was not finished.
        asked = wording.subjects(goal.line(self.turn))
        shared = [len(asked & wording.subjects(step.turn.report)) for step in work]
        to_the_point = [s for s, n in zip(work, shared, strict=True) if n >= CLOSE * max(shared)]
        main = reports.main([step.turn.report for step in reversed(to_the_point)])
        return next((step for step in reversed(to_the_point) if step.turn.report == main), None)

    @property
    def report(self) -> str:
        return reports.account(self.outcome.turn.report) if self.outcome else ""

    @property
    def summary(self) -> str:
        return reports.opening(self.report, SUMMARY_CHARS)

    @cached_property
    def commits(self) -> list[Commit]:
        made = ((turn, commit) for part, turn in self.steps for commit in part.commits)
        return [
            commit for turn, commit in made if commit.turn == turn.number and not commit.backups
        ]

    @cached_property
    def title(self) -> str:
        return titles.of_work(self.turn, [commit.subject for commit in self.commits], self.report)

    @property
    def is_named(self) -> bool:
        return titles.names_work(self.turn)

    @property
    def is_answer(self) -> bool:
        return stretches.is_sourced_answer(self.steps[0])

    @property
    def stands_alone(self) -> bool:
        return self.is_named or self.is_answer or bool(self.commits)

    @property
    def is_minor(self) -> bool:
        request = self.turn.request
        led_nowhere = not (self.outcome or self.steps[-1].turn.open)
        is_slight = wording.is_upkeep(request) or wording.only_looks(request)
        return not (self.turn.plan or self.is_answer) and (is_slight or led_nowhere)


class Account:
    def __init__(self, piece: Piece) -> None:
        self.stretches = piece.stretches
        self.steps = [step for stretch in self.stretches for step in stretch.steps]
        self.tasks = _tasks(self.steps)
        major = [task for task in self.tasks if not task.is_minor] or self.tasks
        self.main = _main(major) if major else None
        others = [task for task in major if task is not self.main and task.summary]
        others = [task for task in others if task is major[0] or task.stands_alone]
        first, later = others[:1], others[1:]
        self.others = first + later[-(MAX_OTHER_TASKS - 1) :]
        self.branch = self.stretches[-1].branch if self.stretches else piece.session.branch

    @property
    def title(self) -> str:
        if not self.main:
            return ""
        is_a_step = len(self.tasks) > 1 or not self.main.is_named
        return titles.on_branch(self.main.title, self.branch) if is_a_step else self.main.title

    @property
    def goal(self) -> str:
        """As a person has edited it, if they have."""
        if self.main:
            return self.main.turn.request
        return next((stretch.session.goal for stretch in self.stretches), "")

    @property
    def decisions(self) -> list[str]:
        memos = [memo.text for stretch in self.stretches for memo in stretch.memos]
        return list(dict.fromkeys([*memos, *(one for s in self.steps for one in _decisions(s))]))

    @property
    def commits(self) -> list[Commit]:
        return [commit for stretch in self.stretches for commit in stretch.commits]

    @property
    def open_points(self) -> list[str]:
        """As the last session left them: what was open before may have been done since."""
        if not self.stretches:
            return []
        last = self.stretches[-1]
        left = [t for t in last.turns[-1:] if t.open and not (self.main and t == self.main.turn)]
        asked = [goal.line(turn) for turn in left if wording.stands_alone(turn.request)]
        return [text.line(point) for point in (*asked, *_todos(last), *_failures(last))]

    @property
    def quoted(self) -> list[Step]:
        """The turns that the note tells of."""
        outcomes = [task.outcome for task in (*self.others, self.main) if task and task.outcome]
        planned = self.main.steps[:1] if self.main and self.main.turn.plan else []
        return [*outcomes, *planned]


def _main(tasks: list[Task]) -> Task:
    """The latest, unless it only followed up what its session had planned, or first asked."""
    session = tasks[-1].steps[0].part.session
    own = [task for task in tasks if task.steps[0].part.session is session]
    if all(task.is_answer for task in own):
        return own[0]
    planned = [task for task in own if task.turn.plan]
    return (planned or own)[-1]


def _is_aside(request: str) -> bool:
    return wording.is_question(request) or wording.only_looks(request) or wording.is_upkeep(request)


def _tasks(steps: list[Step]) -> list[Task]:
    """Oldest first. What comes before the first goal only led up to it."""
    starts: list[int] = []
    for index, step in enumerate(steps):
        if _starts_task(step, steps[starts[-1] : index] if starts else []):
            starts.append(index)
    if steps and not starts:
        starts = [steps.index(goal.choose(steps[::-1]) or steps[0])]
    ends = [*starts[1:], len(steps)]
    return [Task(steps[start:end]) for start, end in zip(starts, ends, strict=False)]


def _starts_task(step: Step, in_hand: list[Step]) -> bool:
    """In the flow of one conversation, most requests only steer the task in hand."""
    if step.part.has_edited_goal:
        return step.turn.is_goal
    if stretches.is_sourced_answer(step):
        return True
    if not goal.sets_goal(step, is_latest=False):
        return False
    if step.turn.plan or not in_hand:
        return True
    if wording.only_looks(step.turn.request):
        return False
    if wording.only_looks(in_hand[0].turn.request):
        return True
    is_resumed = in_hand[0].part is not step.part
    return is_resumed or step.follows_a_commit or not stretches.is_related(step.turn, in_hand)


def _decisions(step: Step) -> list[str]:
    """The user's answers and refusals, less those that only steered the conversation."""
    kept = []
    for line in filter(None, step.turn.decided.split("\n")):
        if answer := re.fullmatch(_ANSWER, line):
            only_steers = wording.asks_about_the_next_step(answer[1])
            if not (only_steers or wording.makes_no_choice(answer[2])):
                kept.append(f"{answer[1]} → {answer[2]}")
        elif _gives_a_reason(line):
            kept.append(line)
    return kept


def _gives_a_reason(refusal: str) -> bool:
    reason = refusal.rpartition(": ")[2]
    is_lasting = condense.constrains(reason) or len(wording.subjects(reason)) > 2
    return is_lasting and not (wording.makes_no_choice(reason) or refusal.startswith("Refused a q"))


def _todos(stretch: Stretch) -> list[str]:
    """A branch has one list, which belongs to the last work on it."""
    parts = (part for part in stretch.parts if all(t in stretch.turns for t in part.turns[-1:]))
    return [todo.text for part in parts for todo in part.todos if not todo.done]


def _failures(stretch: Stretch) -> list[str]:
    """The latest checks that failed, with no sign that they were mended since."""
    numbers = {0, *(turn.number for turn in stretch.turns)}
    runs = [run for part in stretch.parts for run in part.commands if run.turn in numbers]
    committed = max((commit.turn for commit in stretch.commits), default=-1)
    failed = [
        f"{notes.code(run.command)} fails: {run.why}".removesuffix(": ")
        for index, run in enumerate(runs, 1)
        if run.outcome == "failed" and checks.is_real_failure(run.command, run.why)
        if run.turn > committed and not (run.changed or run.retried)
        if not any(checks.checks_again(later.command, run.command) for later in runs[index:])
    ]
    return failed[-MAX_FAILURES:]
