"""A session cut into stretches: runs of turns that are about one piece of work."""

from functools import cached_property

from vault_tools.capture import feedback
from vault_tools.memory.session.lines import Commit, Memo, Turn
from vault_tools.memory.session.model import Part, Session
from vault_tools.system import git
from vault_tools.work import goal, wording
from vault_tools.work.goal import Step

RELATED_SHARE = 0.34  # Of a request's subjects, those that the work before it must have named.
ANSWER_CHARS = 200  # A shorter answer is quicker to ask for again than to review.
RECENT_TURNS = 8  # How far back a request is compared.
_LONG_LIVED = ("", git.DETACHED, *git.TRUNKS, "hotfix", "next", "production", "release", "staging")


class Stretch:
    def __init__(self, session: Session, steps: list[Step], memos: list[Memo]) -> None:
        """`steps` are oldest first. A session of memos alone has none."""
        self.session, self.steps, self.memos = session, steps, memos
        self.turns = [step.turn for step in steps]
        self.parts = list(dict.fromkeys(step.part for step in steps)) or session.parts

    @property
    def range_id(self) -> str:
        numbers = [turn.number for turn in self.turns] or [0]
        return f"{self.session.id}#{min(numbers)}-{max(numbers)}"

    @property
    def source_id(self) -> str:
        """What a note names it by: its session, unless the rest of that may become another note."""
        session = self.session
        is_all = len(self.turns) == len(session.turns) and not session.promoted_turns
        is_first_review = not session.reviewed and self.turns[-1:] == session.turns[-1:]
        if is_first_review or (is_all and session.review != "promoted"):
            return session.id
        return self.range_id if self.turns else f"{session.id}#0-{len(session.reviewed)}"

    @property
    def time(self) -> str:
        return self.turns[-1].time if self.turns else self.session.updated

    @cached_property
    def commits(self) -> list[Commit]:
        return [commit for part in self.session.parts for commit in self._commits_on(part)]

    def _commits_on(self, part: Part) -> list[Commit]:
        numbers = {turn.number for turn in self.turns}
        made = (commit for commit in part.commits if not commit.backups)
        return [commit for commit in made if not numbers or max(commit.turn, 1) in numbers]

    @cached_property
    def branch(self) -> str:
        """Work often begins on one branch and is committed on another."""

        def share(part: Part) -> tuple[bool, bool, int]:
            edited_feature = bool(part.files) and is_feature(part.branch)
            turns = sum(step.part is part for step in self.steps)
            return bool(self._commits_on(part)), edited_feature, turns

        return max(self.parts, key=share).branch if self.parts else self.session.branch

    @property
    def files(self) -> list[str]:
        """A note lists them by branch, so some may be a neighbouring stretch's."""
        return [path for part in self.parts for path in part.files]

    @cached_property
    def task(self) -> str:
        """The first request that sets work, if any does."""
        return next((goal.line(turn) for turn in self.turns if _sets_work(turn)), "")

    @cached_property
    def unreviewed(self) -> "Stretch":
        session = self.session
        steps = [step for step in self.steps if not session.has_reviewed(step.turn)]
        memos = [memo for memo in self.memos if not session.has_reviewed(memo)]
        is_whole = (len(steps), len(memos)) == (len(self.steps), len(self.memos))
        return self if is_whole else Stretch(session, steps, memos)

    def until(self, time: str) -> "Stretch":
        steps = [step for step in self.steps if step.turn.time <= time]
        return Stretch(self.session, steps, [memo for memo in self.memos if memo.time <= time])

    @property
    def is_empty(self) -> bool:
        return not (self.steps or self.memos or (self.session.moved and not self.session.review))

    @cached_property
    def is_due(self) -> bool:
        """Does it hold something that is worth a review, and has had none?"""
        rest = self.unreviewed
        if rest.memos or (self.session.moved and not rest.is_empty):
            return True
        if self.session.scripted:
            return False
        return any(map(self._is_worth_review, rest.turns)) or rest.is_research

    @property
    def is_research(self) -> bool:
        """Its answers draw on the web, or on several pages: more than a look at one file."""
        read = {
            one for step in self.steps if is_sourced_answer(step) for one in step.turn.read_from
        }
        return len(read) > 1 or any("://" in source for source in read)

    def _is_worth_review(self, turn: Turn) -> bool:
        if turn.plan:
            return not wording.is_upkeep(goal.line(turn))
        if not wording.gives_account(turn.request, turn.report) or wording.is_upkeep(turn.request):
            return False
        if wording.only_looks(turn.request) and not self.commits:
            return False
        if self.files or self.commits:  # A question may lead to edits; a later one is an aside.
            return self.unreviewed is self or not wording.is_question(turn.request)
        # A session that opens with a reply goes on from another, as with "No, use cents."
        goes_on = turn.number == 1 and wording.is_reply(turn.request) and "?" not in turn.request
        return _sets_work(turn) or goes_on or self.continues or not self.session.goal

    @property
    def opening(self) -> str:
        """Its first request."""
        return self.turns[0].request if self.turns else ""

    @property
    def continues(self) -> bool:
        """It opens with "carry on"."""
        return feedback.continues(self.opening or self.session.goal)

    @property
    def is_work(self) -> bool:
        """Does it belong in a piece, even if it would not bring one to review by itself?"""
        if self.memos or self.session.moved:
            return True
        if self.session.scripted or not self.steps:
            return False
        return bool(self.task or self.files or self.commits) or self.continues or self.is_due


def is_feature(branch: str) -> bool:
    """A branch for one piece of work, and not one where unrelated work follows on."""
    return branch not in _LONG_LIVED


def is_sourced_answer(step: Step) -> bool:
    """Where there is no code, reading sources to answer a question is the work."""
    part, turn = step
    is_full = len(turn.report) >= ANSWER_CHARS and wording.gives_account(turn.request, turn.report)
    return bool(turn.read_from) and is_full and not (part.edits_code or turn.plan)


def of(session: Session) -> list[Stretch]:
    """Oldest first; always at least one."""
    steps = [Step(part, turn) for part in session.parts for turn in part.turns]
    runs: list[list[Step]] = [[]]
    has_worked = False
    for step in sorted(steps, key=lambda step: (step.turn.time, step.turn.number)):
        if has_worked and _starts_other_work(step, runs[-1]):
            runs.append([])
        runs[-1].append(step)
        has_worked = has_worked or _sets_work(step.turn)
    memos: list[list[Memo]] = [[] for _ in runs]
    for memo in (memo for part in session.parts for memo in part.memos):
        begun = (i for i, run in enumerate(runs) if run and run[0].turn.time <= memo.time)
        memos[max(begun, default=0)].append(memo)
    return [Stretch(session, *pair) for pair in zip(runs, memos, strict=True)]


def _sets_work(turn: Turn) -> bool:
    request = turn.request
    is_aside = wording.is_chore(request) or wording.only_looks(request)
    return bool(turn.plan) or (not is_aside and wording.sets_work(request))


def _starts_other_work(step: Step, before: list[Step]) -> bool:
    branch, previous = step.part.branch, before[-1].part.branch
    if branch == previous and is_feature(branch):
        return False
    leaves_a_feature = branch != previous and is_feature(previous)
    if not leaves_a_feature and not _changes_subject(step.turn, before):
        return False
    return _sets_work(step.turn) and goal.sets_goal(step, is_latest=False)


def _changes_subject(turn: Turn, before: list[Step]) -> bool:
    """A remark or a complaint about what was just done is more of the same work."""
    has_begun = turn.report or turn.plan or turn.remarks
    last = before[-1]
    after_a_commit = any(commit.turn == last.turn.number for commit in last.part.commits)
    is_new = turn.plan or after_a_commit or wording.orders_something_new(turn.request)
    return bool(has_begun and is_new) and not is_related(turn, before)


def is_related(turn: Turn, before: list[Step]) -> bool:
    asked = wording.subjects(goal.line(turn))
    texts = (
        text for _, earlier in before[-RECENT_TURNS:] for text in (earlier.request, earlier.report)
    )
    named = asked & frozenset().union(*map(wording.subjects, texts))
    return len(named) >= RELATED_SHARE * len(asked)
