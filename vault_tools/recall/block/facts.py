"""The lines of each section of the block, the most useful first."""

from collections.abc import Iterator
from functools import cached_property

from vault_tools import clock, files, markdown, notes
from vault_tools import failures as failure_log
from vault_tools.errors import VaultError
from vault_tools.memory import backlog, bypassed, checkpoints, promoted, reports
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.recall.block import project_notes
from vault_tools.recall.block.excerpts import Line, shown
from vault_tools.recall.block.work import State, Work
from vault_tools.redact import excerpt
from vault_tools.vault import STORE

Lines = Iterator[Line]
_REQUEST_LABELS = {
    State.CURRENT: "Current request",
    State.RUNNING: "Request in progress elsewhere",
    State.UNSURE: "Unanswered request",
}


class Sources:
    """What the lines are drawn from. Whatever several sections need is worked out once."""

    def __init__(self, catalog: Catalog, work: Work) -> None:
        self.catalog, self.vault, self.work = catalog, catalog.vault, work
        self.promoted: list[promoted.Promoted] = []
        self.todo_note = self.wiki_problem = ""
        try:
            self.promoted = promoted.everything(catalog)
            path = project_notes.wiki_file(self.vault, self.vault.settings.todo)
            self.todo_note = files.decode(files.read(self.vault.inside(path), 200_000))
        except VaultError as error:
            self.wiki_problem = str(error)

    @cached_property
    def requests(self) -> dict[str, str]:
        """The labels of the requests to show in full: the unanswered ones, or else the last."""
        work = self.work
        labels = {
            turn.request: _REQUEST_LABELS.get(work.state(part), "Unanswered request (interrupted)")
            for part, turn in work.unanswered
            if turn.request
        }
        last = work.last_request()
        if not labels and last and (work.is_own or last not in work.goals):
            return {last: "Last request (answered)"}
        return labels

    @cached_property
    def candidates(self) -> list[Candidate]:
        settled = {name for e in self.promoted for name in (e.source, *e.supersedes.split())}
        return [c for c in self.catalog.pending_rules(12) if c.text and c.id not in settled]

    @cached_property
    def main_report(self) -> str:
        return reports.main([turn.report for _, turn in self.work.reports])

    def redacted(self, content: str) -> str:
        """For what git says now, which has not been through capture."""
        return excerpt(content, 120, self.vault.settings.redact)


# The goal and the requests


def _requests(sources: Sources) -> list[Line]:
    return [
        Line(
            text,
            f"Goal, and {label.lower()}: " if [text] == sources.work.goals[:1] else f"{label}: ",
        )
        for text, label in sources.requests.items()
    ]


def own_request(sources: Sources) -> list[Line]:
    """After a compaction, the request in hand comes before the goal."""
    return _requests(sources)[:1] if sources.work.is_own else []


def unanswered_requests(sources: Sources) -> list[Line]:
    others = _requests(sources)[len(own_request(sources)) :]
    return others if sources.work.unanswered else []


def last_request(sources: Sources) -> list[Line]:
    return [] if sources.work.is_own or sources.work.unanswered else _requests(sources)


def goal(sources: Sources) -> Lines:
    return (Line(text, "Goal: ") for text in sources.work.goals[:1] if text not in sources.requests)


def latest_goal(sources: Sources) -> Lines:
    later = (text for text in sources.work.goals[1:] if text not in sources.requests)
    return (Line(text, "Latest session's goal: ") for text in later)


def earlier_requests(sources: Sources) -> Lines:
    for request in sources.work.follow_ups():
        if request not in sources.requests and request not in sources.work.goals:
            yield Line(request, "Earlier request (answered): ")


def go_ahead(sources: Sources) -> Lines:
    if sources.work.goes_on():
        yield Line("The user then told the agent to go on; that turn has no report yet.")


# The state of the work


def failures(sources: Sources) -> Lines:
    for run in sources.work.failing():
        since = []
        if run.changed:
            since.append(f"{', '.join(shown(path, 60) for path in run.changed)} edited since")
        if run.retried:
            since.append("run again, outcome unknown")
        if run.comment:
            since.append(shown(run.comment, 150))
        command = notes.code(shown(run.command, 200))
        before = f"{command}: " if run.why else command
        yield Line(run.why, before, f" ({'; '.join(since)})" if since else "")


def open_todos(sources: Sources) -> Lines:
    return (Line(todo.text) for todo in sources.work.todos if not todo.done)


def finished_todos(sources: Sources) -> Lines:
    """Only for the session that finished them, which might otherwise do them again."""
    return (Line(todo.text) for todo in sources.work.todos if todo.done and sources.work.is_own)


def memos(sources: Sources) -> Lines:
    return (Line(memo.text) for part in sources.work.window for memo in reversed(part.memos))


def checkpoints_left(sources: Sources) -> Lines:
    for checkpoint in checkpoints.left(sources.vault):
        name = notes.code(shown(checkpoint.name, 80))
        yield Line(checkpoint.text, f"Checkpoint {name}, {clock.ago(checkpoint.updated)}: ")


# Files and commits


def uncommitted_edits(sources: Sources) -> Lines:
    changes = sources.work.changes
    return (Line(path, after=" (uncommitted)") for path in changes.edited if changes.is_dirty(path))


def committed_edits(sources: Sources) -> Lines:
    changes = sources.work.changes
    return (Line(path) for path in changes.edited if not changes.is_dirty(path))


def other_changes(sources: Sources) -> Lines:
    return (Line(sources.redacted(path)) for path in sources.work.changes.unexplained())


def commits(sources: Sources) -> Lines:
    made = sources.work.changes.commits()
    return (Line(sources.redacted(subject), f"{commit[:7]} ") for commit, subject in made)


def later_commits(sources: Sources) -> Lines:
    made = sources.work.changes.later_commits.items()
    return (Line(sources.redacted(subject), f"{commit[:7]} ") for commit, subject in made)


# Reports


def _reports(sources: Sources, *, main: bool) -> Lines:
    for place, (part, turn) in enumerate(sources.work.reports):
        if (turn.report == sources.main_report) == main:
            source = f"{clock.day(turn.time)}, {shown(part.session.runtime, 40)}: "
            yield Line(reports.without_cheer(turn.report), source, place=place, keeps_end=True)


def main_report(sources: Sources) -> Lines:
    return _reports(sources, main=True)


def newest_report(sources: Sources) -> Lines:
    return (line for line in _reports(sources, main=False) if line.place == 0)


def older_reports(sources: Sources) -> Lines:
    return (line for line in _reports(sources, main=False) if line.place > 0)


# What holds on every branch


def warnings(sources: Sources) -> Lines:
    vault = sources.vault
    if vault.off:
        yield Line(f"Capture is off; {vault.restart}")
    yield from map(Line, bypassed.warnings(vault)[:3])
    if logged := failure_log.recent(vault):
        times, (_, cause) = f" {len(logged)} times" if len(logged) > 1 else "", logged[-1]
        yield Line(
            f"Capture failed{times}, so memory may have gaps; see `vault-memory status` ({cause})"
        )
    if sources.wiki_problem:
        yield Line(sources.wiki_problem)
    for path, why in sources.catalog.problems()[:2]:
        yield Line(f"{STORE}/{path} is not used: {why}")


def promoted_rules(sources: Sources) -> Lines:
    rules = (entry for entry in promoted.in_force(sources.promoted) if entry.kind == "preference")
    return (Line(rule.text, after=" (promoted)") for rule in rules)


def _is_old_correction(candidate: Candidate) -> bool:
    """One that was made once, long ago, was probably about that moment."""
    old = clock.age(candidate.updated) > backlog.OLD_DAYS * clock.DAY
    return old and candidate.kind == "correction" and candidate.count == 1


def _said(candidate: Candidate) -> Line:
    marks = ["unreviewed"]
    if candidate.count > 1:
        marks.append("said twice" if candidate.count == 2 else f"said {candidate.count} times")
    if clock.age(candidate.updated) >= clock.DAY:
        marks.append(clock.ago(candidate.updated))
    return Line(candidate.text, after=f" ({', '.join(marks)})")


def unreviewed_rules(sources: Sources) -> Lines:
    return (_said(one) for one in sources.candidates if not _is_old_correction(one))


def old_corrections(sources: Sources) -> Lines:
    return map(_said, filter(_is_old_correction, sources.candidates))


def skills(sources: Sources) -> Lines:
    return (Line(e.name) for e in promoted.in_force(sources.promoted) if e.kind == "skill")


def wiki_tasks(sources: Sources) -> Lines:
    return map(Line, markdown.open_tasks(notes.split(sources.todo_note)[1]))
