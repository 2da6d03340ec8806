"""The lines about the work in hand, the most useful first in each section."""

import re
from collections.abc import Iterator
from functools import cached_property

from vault_tools import clock, condense, files, language, notes, text
from vault_tools.errors import VaultError
from vault_tools.memory import checkpoints, machines, promoted, reports, standing, wording
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.goal import Step
from vault_tools.memory.goal import line as goal_line
from vault_tools.memory.machines import Machine
from vault_tools.memory.session.lines import Turn
from vault_tools.memory.session.model import Part, Session
from vault_tools.recall.block import failing, project_notes, said
from vault_tools.recall.block.excerpts import Line, shown
from vault_tools.recall.block.said import Statement
from vault_tools.recall.block.work import State, Work
from vault_tools.redact import excerpt

Lines = Iterator[Line]
MAX_CANDIDATES = 40
MAX_READ = 4
WHOLE_GOAL_CHARS = 300  # A request that its goal nearly repeats is given once, up to this length.
WIKI_SECONDS = 1.0  # For a hook to read the notes that it has not seen.


class Sources:
    """What the lines are drawn from. Whatever several sections need is worked out once."""

    def __init__(self, catalog: Catalog, work: Work, *, in_hook: bool, dated: bool) -> None:
        """`dated`: with days for ages, in a text that is kept."""
        self.dated = dated
        self.catalog, self.vault, self.work = catalog, catalog.vault, work
        self.words = language.of(self.vault)
        self.goal = goal_line(work.goal.turn) if work.goal else ""
        if work.lead and not work.steps:  # A goal that a person has written, and nothing else.
            self.goal = work.lead.goal
        self.promoted: list[promoted.Promoted] = []
        self.todo_note = self.wiki_problem = ""
        try:
            in_wiki = promoted.everything(catalog, WIKI_SECONDS if in_hook else float("inf"))
            self.promoted = standing.with_kept(self.vault, in_wiki)
            path = project_notes.wiki_file(self.vault, self.vault.settings.todo)
            self.todo_note = files.decode(files.read(self.vault.inside(path), 200_000))
        except VaultError as error:
            self.wiki_problem = str(error)

    @cached_property
    def candidates(self) -> list[Candidate]:
        settled = {source.id for entry in self.promoted for source in entry.sources}
        settled.update(name for entry in self.promoted for name in entry.supersedes.split())
        pending = self.catalog.pending_rules(MAX_CANDIDATES)
        stated = {standing.key(rule.text) for rule in self.standing_rules}
        new = (one for one in pending if one.text and one.id not in settled)
        return [one for one in new if standing.key(one.rule) not in stated]

    @cached_property
    def standing_rules(self) -> list[promoted.Promoted]:
        return standing.rules(self.promoted)

    @cached_property
    def rules(self) -> list[Candidate]:
        """Newest first: of two that conflict, the later leads."""
        rules = filter(said.is_rule, self.candidates)
        return sorted(rules, key=lambda rule: (rule.updated, rule.seen[-1:]), reverse=True)

    @cached_property
    def main_report(self) -> str:
        """The account of the work in hand, rather than the answer to a question about it."""
        work = self.work
        accounts = [step for step in work.reports if step in work.in_hand]
        if not work.unanswered:
            accounts = [step for step in accounts if not wording.is_question(step.turn.request)]
        own = accounts or [step for step in work.reports if step.part in work.thread]
        return reports.main([turn.report for _, turn in own or work.reports])

    def label(self, english: str, *values: str) -> str:
        return self.words("{}: ", self.words(english, *values))

    def when(self, time: str) -> str:
        return clock.day(time) if self.dated else self.words.ago(time)

    @cached_property
    def machines(self) -> dict[str, Machine]:
        return machines.every(self.vault)

    def machine_of(self, session: Session) -> str:
        """Its name, if the session's last work was not done here."""
        if not session.machine:
            return ""
        known = self.machines.get(session.machine)
        return shown(known.name, 40) if known else self.words("another machine")

    def whose(self, part: Part) -> str:
        """For a line from another agent's work on the same branch."""
        owner = self.words("{}'s", shown(part.session.runtime, 40))
        return f" ({owner})" if self.work.is_beside(part) else ""

    def redacted(self, content: str) -> str:
        """For what git says now, which has not been through capture."""
        return excerpt(content, 120, self.vault.settings.redact)

    @cached_property
    def shown_goal(self) -> str:
        """The goal, or the whole request if the goal is its start and lacks little of it."""
        request = text.line(self.work.goal.turn.request) if self.work.goal else ""
        is_its_start = self.goal.endswith("…") and request.startswith(self.goal[:-1])
        return request if is_its_start and len(request) <= WHOLE_GOAL_CHARS else self.goal

    def is_goal(self, step: Step) -> bool:
        """Does the goal's line hold the whole request?"""
        return text.line(step.turn.request) == self.shown_goal


# The goal and the requests


def _request_label(sources: Sources, step: Step) -> str:
    labels = {
        State.CURRENT: sources.words("Current request"),
        State.RUNNING: sources.words("Request in progress elsewhere"),
    }
    return labels.get(sources.work.state(step.part), sources.words("Unanswered request"))


def goal(sources: Sources) -> Lines:
    unanswered = [step for step in sources.work.unanswered if sources.is_goal(step)]
    state = f" ({_request_label(sources, unanswered[0]).lower()})" if unanswered else ""
    if sources.goal:
        yield Line(sources.shown_goal, sources.label("Goal"), state, place=-2)


def context(sources: Sources) -> Lines:
    if (step := sources.work.context) and (first := goal_line(step.turn)) != sources.goal:
        if sources.work.branch.is_trunk:
            yield Line(first, sources.label("The session began with"), place=-1)
        else:
            yield Line(first, sources.label("The branch began with"), place=-1)


def goal_in_full(sources: Sources) -> Lines:
    step = sources.work.goal
    is_shown = not step or sources.is_goal(step) or step in sources.work.unanswered
    if step and not is_shown and wording.subjects(step.turn.request):
        yield Line(step.turn.request, sources.label("As asked"), shorten=condense.request)


def unanswered_requests(sources: Sources) -> Lines:
    steps = {step.turn.request: step for step in sources.work.unanswered[::-1]}
    for request, step in reversed(steps.items()):
        if request and not sources.is_goal(step):
            place = -3 if sources.work.is_own else 0  # After a compaction, it comes first.
            label = sources.words("{}: ", _request_label(sources, step))
            yield Line(request, label, place=place, shorten=condense.request)


def answered_requests(sources: Sources) -> Lines:
    """Those since the goal was set, unless they stand whole among the rules."""
    work, rules = sources.work, {rule.text for rule in sources.rules}
    later = (step for step in work.in_hand[:4] if step != work.goal and step not in work.unanswered)
    for step in later:
        is_news = wording.subjects(step.turn.request) and step.turn.request not in rules
        if is_news and not step.turn.open:
            label = sources.label("Earlier request (answered)")
            if step == work.steps[0]:
                label = sources.label("Last request (answered)")
            yield Line(step.turn.request, label, shorten=condense.request)


def go_ahead(sources: Sources) -> Lines:
    if sources.work.goes_on():
        yield Line(
            sources.words("The user then told the agent to go on; that turn has no report yet.")
        )


def others_requests(sources: Sources) -> Lines:
    """Of other sessions on the branch, beside the lead or since."""
    work, words = sources.work, sources.words
    people = (part for part in work.window if work.is_beside(part) and not part.session.scripted)
    for part in list(people)[:3]:
        if asked := [turn for turn in part.turns if turn.request]:
            live = work.state(part) in (State.RUNNING, State.UNSURE)
            state = words("in progress") if live else words("unanswered")
            runtime = shown(part.session.runtime, 40)
            about = f"{runtime}, {state if asked[-1].open else words('answered')}"
            yield Line(goal_line(asked[-1]), sources.label("Another session's request ({})", about))


# How far the work has come


def plan(sources: Sources) -> Lines:
    planned = [turn.plan for _, turn in sources.work.in_hand if turn.plan]
    for latest in planned[:1]:
        title, _, steps = latest.partition("\n")
        yield Line(
            steps if steps and sources.goal in title else latest,
            sources.label("Approved plan"),
            shorten=condense.outline,
        )


def _latest(remarks: str, limit: int) -> str:
    """The end of the remarks, from the start of a sentence."""
    if len(remarks) <= limit:
        return remarks
    end = remarks[2 - limit :]
    start = re.search(r"(?<=[.:!?]) (?=.{80})| |$", end)
    return f"… {end[start.end() if start else 0 :]}"


def last_said(sources: Sources) -> Lines:
    remarks = [turn.remarks for _, turn in reversed(sources.work.unanswered) if turn.remarks]
    if remarks:
        yield Line("\n".join(remarks), sources.label("Last said"), place=2, shorten=_latest)


def next_steps(sources: Sources) -> Lines:
    for _, turn in sources.work.steps[:1]:
        if turn.next_steps:
            yield Line(turn.next_steps, sources.label("Pending at the last compaction"), place=1)


def failures(sources: Sources) -> Lines:
    for part, run in failing.still_failing(sources.work):
        since = []
        if run.changed:
            edited = ", ".join(shown(path, 60) for path in run.changed[:2])
            since.append(sources.words("{} edited since", edited))
        if run.retried:
            since.append(sources.words("run again, outcome unknown"))
        if run.comment:
            since.append(shown(run.comment, 150))
        command = notes.code(shown(run.command, 120))
        after = f" ({'; '.join(since)})" if since else ""
        yield Line(run.why, f"{command}: " if run.why else command, after + sources.whose(part))


def open_todos(sources: Sources) -> Lines:
    todos = sources.work.todos
    return (Line(todo.text, after=sources.whose(part)) for part, todo in todos if not todo.done)


def finished_todos(sources: Sources) -> Lines:
    """Only for the session that finished them, which might otherwise do them again."""
    work = sources.work
    own = (todo for part, todo in work.todos if part.session.id == work.own_session)
    return (Line(todo.text) for todo in own if todo.done)


def memos(sources: Sources) -> Lines:
    parts = dict.fromkeys([*sources.work.window, *sources.work.thread])
    return (Line(memo.text) for part in parts for memo in reversed(part.memos))


def checkpoints_left(sources: Sources) -> Lines:
    for checkpoint in checkpoints.left(sources.vault):
        name = notes.code(shown(checkpoint.name, 80))
        yield Line(
            checkpoint.text,
            sources.label("Checkpoint {}, {}", name, sources.when(checkpoint.updated)),
        )


# What the user has said about it


def said_line(sources: Sources, statement: Statement) -> Line:
    words = sources.words
    often = {1: "", 2: words("said twice")}.get(
        statement.times, words("said {} times", statement.times)
    )
    marks = ", ".join(filter(None, [words("unreviewed"), often, clock.day(statement.time)]))
    newest_first = -int(clock.seconds(statement.time))
    return Line(statement.text, after=f" ({marks})", place=newest_first, shorten=condense.request)


def _still_applying(sources: Sources, statements: Iterator[Statement]) -> Lines:
    """Less repeats, and orders for the moment that a later turn has overtaken."""
    seen = [rule.text for rule in sources.rules]
    latest = sources.work.steps[0].turn.time if sources.work.steps else ""
    for statement in statements:
        overtaken = said.is_passing(statement.text) and statement.time < latest
        if statement.text == sources.goal:
            continue
        if not overtaken and not any(
            one in statement.text or statement.text in one for one in seen
        ):
            seen.append(statement.text)
            yield said_line(sources, statement)


def decisions(sources: Sources) -> Lines:
    stored = said.decisions(sources.work.steps)
    worded = (one._replace(text=sources.words.opening(one.text)) for one in stored)
    return _still_applying(sources, worded)


def constraints(sources: Sources) -> Lines:
    corrections = [one.text for one in sources.candidates if one not in sources.rules]
    return _still_applying(sources, said.constraints(sources.work.in_hand, corrections))


# Files and commits


def uncommitted_edits(sources: Sources) -> Lines:
    changes = sources.work.changes
    for path, part in changes.edited.items():
        if changes.is_dirty(path):
            yield Line(path, after=f" ({sources.words('uncommitted')}){sources.whose(part)}")


def committed_edits(sources: Sources) -> Lines:
    changes = sources.work.changes
    for path, part in changes.edited.items():
        if not changes.is_dirty(path) and (part in sources.work.thread or not part.talks):
            yield Line(path, place=1)


def other_changes(sources: Sources) -> Lines:
    return (Line(sources.redacted(path)) for path in sources.work.changes.unexplained())


def commits(sources: Sources) -> Lines:
    made = sources.work.changes.commits()
    return (Line(sources.redacted(subject), f"{commit[:7]} ") for commit, subject in made)


def later_commits(sources: Sources) -> Lines:
    made = sources.work.changes.later_commits()
    return (Line(sources.redacted(subject), f"{commit[:7]} ") for commit, subject in made)


# Reports


def _reports(sources: Sources, *, main: bool) -> Lines:
    for place, (part, turn) in enumerate(sources.work.reports):
        if (turn.report == sources.main_report) == main:
            script = " script" if part.session.scripted else ""
            source = f"{clock.day(turn.time)}, {shown(part.session.runtime, 40)}{script}"
            report, label = reports.without_cheer(turn.report), sources.words("{}: ", source)
            yield Line(report, label, _read(sources, part, turn), place, condense.report)


def _read(sources: Sources, part: Part, turn: Turn) -> str:
    """Where an answer comes from. In work on code, the edits say more."""
    if part.edits_code or not turn.read_from:
        return ""
    named = [shown(source, 80) for source in turn.read_from[:MAX_READ]]
    more = ["…"] if turn.read_from[MAX_READ:] else []
    return f" ({sources.label('read')}{', '.join(named + more)})"


def main_report(sources: Sources) -> Lines:
    return _reports(sources, main=True)


def newest_report(sources: Sources) -> Lines:
    return (line for line in _reports(sources, main=False) if line.place == 0)


def older_reports(sources: Sources) -> Lines:
    return (line for line in _reports(sources, main=False) if line.place > 0)
