"""What goes into the resume block, each entry with a rank that says how useful it is."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from vault_tools import clock, failures, git, notes, text
from vault_tools.errors import UsageError
from vault_tools.memory import backlog, bypassed, checkpoints, commits, items, reports, rewrites
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.profiles import Profile
from vault_tools.recall.block import lasting
from vault_tools.recall.block.branches import REPORTS, Lineage
from vault_tools.recall.block.excerpts import Entry, ranked, shown
from vault_tools.recall.block.work import Work
from vault_tools.redact import excerpt
from vault_tools.vault import STORE

_STATES = {
    "running": "still running elsewhere",
    "unsure": "may still be running",
    "interrupted": "interrupted",
}
_REQUESTS = {
    "current": "Current request",
    "running": "Request in progress elsewhere",
    "unsure": "Unanswered request",
}


class Request(NamedTuple):
    """Who asks for the block, and for what."""

    profile: Profile
    branch: str | None = None
    budget: int | None = None
    session: str = ""
    process: str = ""
    fresh: bool = False  # The session has only just begun.
    in_hook: bool = False


def gather(
    found: Catalog, request: Request, branch: str, values: dict[str, Any]
) -> Iterator[Entry]:
    vault = found.vault
    if found.writable and not vault.off:
        rewrites.apply_queued(found)
        commits.follow_renames(found, branch)
    lineage = Lineage(found, branch, request.session if request.fresh else "")
    known = lineage.history or found.column("SELECT 1 FROM parts WHERE branch = ?", lineage.name)
    if not known and branch != git.branch(vault):
        raise UsageError(f"there is no branch {text.line(branch)}; see `git branch`")
    work = Work(lineage, request.session, request.process)
    yield from _warnings(found)
    if work.lead:
        session = work.lead.session
        about = [shown(items.short_id(found, session.id), 60), clock.ago(session.updated)]
        about += [f"on {shown(work.lead.branch, 60)}"] * (work.lead.branch != lineage.name)
        about += filter(None, [_STATES.get(work.state(work.lead))])
        values["stopped"] = {"about": ", ".join(about), "own": session.id == request.session}
        yield from _state(work)
        yield from _changes(work)
    told = work.reports()
    main = reports.main([turn.report for _, turn in told])
    for index, (part, turn) in enumerate(told):
        source = f"{clock.day(turn.time)}, {shown(part.session.runtime, 40)}: "
        rank, limit = (2, 1800) if turn.report == main else (6 + index / 4 if index else 2.1, 400)
        yield Entry("reports", rank, reports.without_cheer(turn.report), limit, source)
    marks = ",".join("?" * len(lineage.names))
    total = found.column(
        f"SELECT total(reports) FROM parts WHERE branch IN ({marks})", *lineage.names
    )[0]
    if others := lineage.others():
        values["footer"].append(f"Also active: {', '.join(shown(name, 40) for name in others)}.")
    if len(told) == REPORTS and total > REPORTS and request.profile.search:
        older = text.count(int(total) - REPORTS, "older report")
        values["footer"].append(f"{older}: `vault-memory search WORDS`.")
    for index, run in enumerate(checkpoints.left(vault)[:10]):
        source = f"Checkpoint {notes.code(shown(run.name, 80))}, {clock.ago(run.updated)}: "
        yield Entry("runs", 2.5 + index, run.text, 600, source)
    yield from lasting.gather(found)
    values["footer"] += filter(None, [backlog.summary(found)])


def _warnings(found: Catalog) -> Iterator[Entry]:
    vault = found.vault
    warnings = [f"Capture is off; {vault.restart}"] if vault.off else []
    warnings += bypassed.warnings(vault)[:3]
    if logged := failures.recent(vault):
        times = f" {len(logged)} times" if len(logged) > 1 else ""
        warnings.append(
            f"Capture failed{times}, so memory may have gaps; see `vault-memory status` "
            f"({logged[-1][1]})"
        )
    warnings += [f"{STORE}/{path} is not used: {why}" for path, why in found.problems()[:2]]
    return ranked("warnings", warnings, 0.5, 1, 300)


def _asked(work: Work, own: bool) -> Iterator[Entry]:
    """The goal leads, except after a compaction, when the request in hand does."""
    labels = {
        turn.request: _REQUESTS.get(work.state(part), "Unanswered request (interrupted)")
        for part, turn in work.requests()
        if turn.request
    }
    last = work.last_request()
    answered = not labels and last and (own or last not in work.goals)
    if answered:
        labels[last] = "Last request (answered)"
    for index, (request, label) in enumerate(labels.items()):
        if request in work.goals[:1]:
            label = f"Goal, and {label.lower()}"
        rank = 0 if own and not index else 5 if answered else 0.2 + 3 * index
        yield Entry("asked", rank, request, 500, f"{label}: ")
    for index, goal in enumerate(work.goals):
        if goal not in labels:
            label = "Latest session's goal: " if index else "Goal: "
            yield Entry("asked", 0.1 + 4 * index, goal, 300 if index else 500, label)
    earlier = [request for request in work.follow_ups() if request not in [*labels, *work.goals]]
    for index, request in enumerate(earlier[:3]):
        yield Entry("asked", 5.2 + index, request, 300, "Earlier request (answered): ")
    if work.goes_on():
        yield Entry(
            "asked", 0.3, "The user then told the agent to go on; that turn has no report yet."
        )


def _state(work: Work) -> Iterator[Entry]:
    own = bool(work.lead and work.lead.session.id == work.current)
    yield from _asked(work, own)
    for index, run in enumerate(work.failing()):
        changed = ", ".join(shown(path, 60) for path in run.changed)
        since = [f"{changed} edited since"] * bool(changed)
        since += ["run again, outcome unknown"] * run.retried
        since += [shown(run.comment, 150)] * bool(run.comment)
        command = notes.code(shown(run.command, 200)) + ": " * bool(run.why)
        yield Entry(
            "failing",
            1.5 + 1.5 * index,
            run.why,
            200,
            command,
            f" ({'; '.join(since)})" * bool(since),
        )
    todos = work.todos()
    yield from ranked("todos", [todo.text for todo in todos if not todo.done], 2.2, 0.4)
    if own:
        yield from ranked("done", [todo.text for todo in todos if todo.done], 5.5, 0.7, 100)
    yield from ranked("notes", [remark.text for remark in work.remarks()], 2.4, 0.8, 500)


def _changes(work: Work) -> Iterator[Entry]:
    for index, (path, uncommitted) in enumerate(list(work.files.items())[:20]):
        rank = (3 if uncommitted else 5) + index / 2
        yield Entry("files", rank, path, 120, after=" (uncommitted)" * uncommitted)
    patterns = work.lineage.vault.settings.redact
    for slot, made in zip(("commits", "since"), work.commits(), strict=True):
        for index, (commit, subject) in enumerate(made[:12]):
            yield Entry(
                slot, 3.5 + 0.8 * index, excerpt(subject, 100, patterns), 100, f"{commit[:7]} "
            )
    changed = [excerpt(path, 120, patterns) for path in work.other_changes()[:8]]
    yield from ranked("changes", changed, 7, 0.6, 120)
