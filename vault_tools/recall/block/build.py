"""The resume block, put together. It reads notes and git, and records nothing."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from vault_tools import clock, git, text
from vault_tools.errors import UsageError, VaultError
from vault_tools.memory import backlog, items, store
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.profiles import Profile
from vault_tools.recall.block import fit, project_notes
from vault_tools.recall.block.branches import REPORTS, Branch
from vault_tools.recall.block.excerpts import PROJECT_NOTES, shown
from vault_tools.recall.block.facts import MAX_CANDIDATES, Sources
from vault_tools.recall.block.work import State, Work
from vault_tools.vault import Vault

_STATES = {
    State.RUNNING: "still running elsewhere",
    State.UNSURE: "may still be running",
    State.INTERRUPTED: "interrupted",
}


class Asker(NamedTuple):
    """Who asks for the block, and for what."""

    profile: Profile
    branch: str | None = None
    budget: int | None = None
    session: str = ""
    process: str = ""
    folder: str = ""  # Where the agent starts.
    fresh: bool = False  # The session has only just begun.
    in_hook: bool = False


def build(vault: Vault, asker: Asker, *, with_project_notes: bool = True) -> str:
    branch = asker.branch or git.branch(vault)
    values: dict[str, Any] = {
        "project": shown(os.path.basename(vault.home), 40),
        "branch": "" if branch == git.DETACHED else shown(branch, 60),
        "withheld": "",
        "stopped": None,
        "footer": [],
        "unread": Counter(),  # What was not even looked at, by its noun.
    }
    lines: list[fit.Claim] = []
    try:
        asker.profile.require(search=False)
        if asker.in_hook:
            vault.require_on()
            git.check_memory_untracked(vault)
        with store.opened(vault, quick=asker.in_hook, reading=True) as catalog:
            work = _work(catalog, asker, branch)
            lines = fit.claims(Sources(catalog, work, in_hook=asker.in_hook))
            values["unread"] = Counter(
                {"user's remark": catalog.pending_preferences() - MAX_CANDIDATES}
            )
            values |= {"stopped": _stopped(catalog, work), "footer": [*_footer(work, asker)]}
    except UsageError:
        raise
    except VaultError as error:
        values["withheld"] = shown(str(error), 250)
    given_whole = project_notes.texts(vault, asker.profile)
    if not any("project.md" in one.heading.lower() for one in given_whole):
        path = shown(vault.in_wiki("PROJECT.md"), 80)
        values["footer"].insert(0, f"Lasting decisions go in {path}.")
    budget = asker.budget or asker.profile.budget or vault.settings.budget
    before, _, after = fit.fitted(vault, values, lines, budget).partition(f"{PROJECT_NOTES}\n")
    whole = "".join(f"{one.markdown()}\n\n" for one in given_whole) if with_project_notes else ""
    return (before.rstrip("\n") + "\n\n" + whole + after.lstrip("\n")).rstrip() + "\n"


def _work(catalog: Catalog, asker: Asker, name: str) -> Work:
    branch = Branch(catalog, name, asker.session if asker.fresh else "")
    known = branch.history or catalog.has_work_on(branch.name)
    if not known and name != git.branch(catalog.vault):
        raise UsageError(f"there is no branch {text.line(name)}; see `git branch`")
    folder = catalog.vault.relative(os.path.realpath(asker.folder)) if asker.folder else "."
    return Work(branch, asker.session, asker.process, "" if folder.startswith(".") else folder)


def _stopped(catalog: Catalog, work: Work) -> dict[str, Any] | None:
    """For the heading over the latest work."""
    if not work.lead:
        return None
    session = work.lead.session
    about = [shown(items.short_id(catalog, session.id), 60), clock.ago(session.updated)]
    if work.lead.branch != work.branch.name:
        about.append(f"on {shown(work.lead.branch, 60)}")
    merged = work.branch.is_merged(work.lead) and not work.is_own
    stopped_by = "".join(turn.stopped_by for turn in work.lead.turns[-1:])
    if stopped_by:
        about.append(f"stopped by {shown(stopped_by, 40)}")
    elif state := _STATES.get(work.state(work.lead)):
        about.append(state)
    return {"about": ", ".join(about), "own": work.is_own, "merged": merged}


def _footer(work: Work, asker: Asker) -> Iterator[str]:
    if others := work.branch.others():
        yield f"Also active: {', '.join(shown(name, 40) for name in others)}."
    older = work.branch.report_count() - REPORTS
    if len(work.reports) == REPORTS and older > 0 and asker.profile.search:
        yield f"{text.count(older, 'older report')}: `vault-memory search WORDS`."
    if summary := backlog.summary(work.branch.catalog):
        yield summary
