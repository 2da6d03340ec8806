"""The lines about how far the work has come, the most useful first in each section."""

import re

from vault_tools.formats import notes
from vault_tools.language import condense
from vault_tools.memory import checkpoints
from vault_tools.memory.session.lines import Turn
from vault_tools.memory.session.model import Part
from vault_tools.recall.block.excerpts import Line, shown
from vault_tools.recall.block.facts import Lines, Sources
from vault_tools.system import clock
from vault_tools.work import reports

MAX_READ = 4

# Plans, failures and open work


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
    for part, run in sources.work.failures:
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
    parts = dict.fromkeys([*sources.work.recent, *sources.work.thread])
    return (Line(memo.text) for part in parts for memo in reversed(part.memos))


def checkpoints_left(sources: Sources) -> Lines:
    for checkpoint in checkpoints.left(sources.vault):
        name = notes.code(shown(checkpoint.name, 80))
        yield Line(
            checkpoint.text,
            sources.label("Checkpoint {}, {}", name, sources.when(checkpoint.updated)),
        )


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
