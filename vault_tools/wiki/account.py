"""The story of a piece of work: its tasks, what came of each, and what was decided on the way."""

import re
from functools import cached_property

from vault_tools import condense, notes, text
from vault_tools.memory import goal, reports, stretches, wording
from vault_tools.memory.goal import Step
from vault_tools.memory.queue import Piece
from vault_tools.memory.session.lines import Commit
from vault_tools.memory.stretches import Stretch
from vault_tools.wiki import titles

MAX_OTHER_TASKS = 8
SUMMARY_CHARS = 500
_ANSWER = r"Asked “(.+?)”: (.+)"
_ABOUT_THE_NEXT_STEP = (
    r"(?i)\b(?:next|proceed|continue|ready|like me to|discuss|ensuite|continuer)\b"
)
_NO_CHOICE = r"(?i)(?:you decide|up to you|wait|hold on|stop|hmm+|attends?|comme tu veux)\b|.*\?"


class Task:
    """A request that set work, and the turns that followed until the next."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps, self.turn = steps, steps[0].turn

    @cached_property
    def outcome(self) -> Step | None:
        """The turn whose report answers the goal, which an answer to a later aside does not."""
        told = [s for s in self.steps if wording.gives_account(s.turn.request, s.turn.report)]
        work = [s for s in told if s is self.steps[0] or not _is_aside(s.turn.request)] or told
        asked = wording.subjects(goal.line(self.turn))
        shared = [len(asked & wording.subjects(step.turn.report)) for step in work]
        to_the_point = [s for s, n in zip(work, shared, strict=True) if 2 * n >= max(shared)]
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
    def is_minor(self) -> bool:
        request = self.turn.request
        return not self.turn.plan and (wording.is_upkeep(request) or wording.only_looks(request))


class Account:
    def __init__(self, piece: Piece) -> None:
        self.stretches = piece.stretches
        self.steps = [step for stretch in self.stretches for step in stretch.steps]
        self.tasks = _tasks(self.steps)
        major = [task for task in self.tasks if not task.is_minor] or self.tasks
        self.main = major[-1] if major else None
        others = [task for task in major if task is not self.main and task.summary]
        self.others = others[:1] + others[1:][1 - MAX_OTHER_TASKS :]
        self.branch = self.stretches[-1].branch if self.stretches else piece.session.branch

    @property
    def title(self) -> str:
        if not self.main:
            return ""
        is_a_step = len(self.tasks) > 1 or not titles.names_work(self.main.turn, self.main.title)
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
        return _open_points(self.stretches[-1]) if self.stretches else []

    @property
    def quoted(self) -> list[Step]:
        """The turns that the note tells of."""
        outcomes = [task.outcome for task in (*self.others, self.main) if task and task.outcome]
        planned = self.main.steps[:1] if self.main and self.main.turn.plan else []
        return [*outcomes, *planned]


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
    if not goal.sets_goal(step, is_latest=False):
        return False
    if step.turn.plan or not in_hand:
        return True
    if wording.only_looks(step.turn.request):
        return False
    if wording.only_looks(in_hand[0].turn.request):
        return True
    is_resumed = in_hand[0].part is not step.part
    after_a_commit = any(commit.turn == step.turn.number - 1 for commit in step.part.commits)
    return is_resumed or after_a_commit or not stretches.is_related(step.turn, in_hand)


def _decisions(step: Step) -> list[str]:
    """The user's answers and refusals, less those that only steered the conversation."""
    kept = []
    for line in filter(None, step.turn.decided.split("\n")):
        if answer := re.fullmatch(_ANSWER, line):
            if not (re.search(_ABOUT_THE_NEXT_STEP, answer[1]) or re.match(_NO_CHOICE, answer[2])):
                kept.append(f"{answer[1]} → {answer[2]}")
        elif _gives_a_reason(line):
            kept.append(line)
    return kept


def _gives_a_reason(refusal: str) -> bool:
    reason = refusal.rpartition(": ")[2]
    is_lasting = condense.constrains(reason) or len(wording.subjects(reason)) > 2
    return is_lasting and not (re.match(_NO_CHOICE, reason) or refusal.startswith("Refused a q"))


def _open_points(stretch: Stretch) -> list[str]:
    numbers = {0, *(turn.number for turn in stretch.turns)}
    unanswered = (turn for turn in stretch.turns[-1:] if turn.open and not turn.is_goal)
    points = [goal.line(turn) for turn in unanswered if wording.stands_alone(turn.request)]
    for part in stretch.parts:
        if not part.turns or part.turns[-1].number in numbers:
            points += [todo.text for todo in part.todos if not todo.done]
        for run in part.commands:
            if run.outcome == "failed" and run.turn in numbers:
                why = f": {run.why}" if run.why else ""
                points.append(f"{notes.code(run.command)} fails{why}")
    return [text.line(point) for point in points]
