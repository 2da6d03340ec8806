"""The lines about work that was done on another of the user's machines."""

from vault_tools.formats import notes
from vault_tools.memory.machines import Machine
from vault_tools.memory.session.model import Part
from vault_tools.recall.block.excerpts import Line, shown
from vault_tools.recall.block.facts import Lines, Sources
from vault_tools.system import git
from vault_tools.work.goal import opening_request

MAX_NAMED = 4


def not_here(sources: Sources) -> Lines:
    lead = sources.work.lead
    if lead and (name := sources.machine_of(lead.session)):
        if commits := _absent_commits(sources, lead):
            yield Line(commits, sources.label("Commits made on {} that are not here", name))
        machine = sources.machines.get(lead.session.machine)
        if machine and (paths := _still_uncommitted(sources, machine, lead.branch)):
            yield Line(paths, sources.label("Uncommitted on {}, so not here", name))


def _absent_commits(sources: Sources, lead: Part) -> str:
    """The agents' own, and those that the person has made there since the work began."""
    work = sources.work
    began = min(part.session.started for part in work.thread)
    by_hand = [p for p in work.recent if p.session.by_hand and p.session.updated >= began]
    every = dict.fromkeys([*by_hand, *work.thread])
    parts = (part for part in every if part.session.machine and part.branch == lead.branch)
    # A rebase there has changed their ids, and not their subjects.
    here = {key for commit in work.branch.history for key in (commit.short_id, commit.subject)}
    made = (commit for part in parts for commit in reversed(part.commits))
    absent = (
        commit for commit in made if here.isdisjoint({commit.id, commit.subject, *commit.was})
    )
    return _some([f"{commit.id[:7]} {commit.subject}" for commit in absent], " · ")


def _still_uncommitted(sources: Sources, machine: Machine, branch: str) -> str:
    """As of that machine's last sync, less what a commit has brought here since."""
    if not (paths := machine.uncommitted_on(branch)):
        return ""
    since = (f"--since={machine.updated}Z", "--format=", "--name-only", "--no-renames")
    arrived = git.paths(sources.vault, "log", *since, git.ref(sources.work.branch.git_name), "--")
    return _some([path for path in paths if path not in arrived], ", ")


def _some(entries: list[str], glue: str) -> str:
    more = f" (+{len(entries) - MAX_NAMED})" if entries[MAX_NAMED:] else ""
    return glue.join(entries[:MAX_NAMED]) + more


def other_branch(sources: Sources) -> Lines:
    """The latest work of all, if another machine did it on another branch."""
    branch = sources.work.branch
    latest = sources.catalog.latest_work() if sources.machines else None
    if not latest or not (name := sources.machine_of(latest)) or latest.head in branch.names:
        return
    lead = sources.work.lead
    if lead and lead.session.id == latest.id and lead is lead.session.parts[-1]:
        return  # Its branch has been renamed here.
    where = sources.words("branch {}", shown(latest.head, 60))
    if latest.head not in branch.existing:
        where = sources.words("{}, which is not here", where)
    label = sources.label("Latest work, on {} ({}, {})", name, where, sources.when(latest.updated))
    command = notes.code(f"vault-memory resume --branch {shown(latest.head, 60)}")
    goal = next((opening_request(part) for part in latest.parts if part.branch == latest.head), "")
    yield Line(goal, label, f" ({command})")
