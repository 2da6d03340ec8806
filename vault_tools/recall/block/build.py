"""The resume block, put together. It reads notes and git, and records nothing."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from vault_tools.memory import items, store
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.profiles import Profile
from vault_tools.recall.block import fit, project_notes
from vault_tools.recall.block.excerpts import PROJECT_NOTES, shown
from vault_tools.recall.block.facts import MAX_CANDIDATES, Sources
from vault_tools.system import git, text
from vault_tools.system.deadline import NEVER, Deadline
from vault_tools.system.errors import UsageError, VaultError
from vault_tools.vault import Vault
from vault_tools.work import backlog
from vault_tools.work.branches import Branch
from vault_tools.work.current import REPORTS, State, Work


class Asker(NamedTuple):
    """Who asks for the block, and for what."""

    profile: Profile
    branch: str | None = None
    budget: int | None = None
    session: str = ""
    process: str = ""
    folder: str = ""  # Where the agent starts.
    fresh: bool = False  # The session has only just begun.
    deadline: Deadline = NEVER
    needs_capture: bool = False  # Hooks and the MCP server give none while capture is off.
    for_inbox: bool = False  # A person reads it, at any later time, beside the project notes.


class Block(NamedTuple):
    text: str
    sections: dict[str, Any]  # What its template was given.


def build(vault: Vault, asker: Asker, *, with_project_notes: bool = True) -> Block:
    words = vault.words
    branch = asker.branch or git.branch(vault)
    values: dict[str, Any] = {
        "project": shown(os.path.basename(vault.home), 40),
        "branch": "" if branch == git.DETACHED else shown(branch, 60),
        "is_vault": vault.wiki == ".",
        "withheld": "",
        "stopped": None,
        "goal": "",
        "open_todos": [],
        "footer": [],
        "unread": Counter(),  # What was not even looked at, by its noun.
    }
    lines: list[fit.Claim] = []
    try:
        asker.profile.require(search=False)
        if asker.needs_capture:
            vault.require_on()
        with store.opened(vault, asker.deadline, reading=True) as catalog:
            work = _work(catalog, asker, branch)
            sources = Sources(catalog, work, asker.deadline, dated=asker.for_inbox)
            lines = fit.claims(sources)
            values["unread"] = Counter(
                {"user's remark": catalog.pending_preferences() - MAX_CANDIDATES}
            )
            values |= {"stopped": _stopped(sources), "footer": [*_footer(sources, asker)]}
            values["goal"] = sources.goal
            values["open_todos"] = [todo.text for _, todo in work.todos if not todo.done]
    except UsageError:
        raise
    except VaultError as error:
        values["withheld"] = shown(str(error), 250)
    given_whole = project_notes.texts(vault, asker.profile)
    if not any("project.md" in one.heading.lower() for one in given_whole):
        path = shown(vault.in_wiki("PROJECT.md"), 80)
        values["footer"].insert(0, words("Lasting decisions go in {}.", path))
    budget = asker.budget or asker.profile.budget or vault.settings.budget
    worded, sections = fit.fitted(vault, values, lines, budget)
    del sections["unread"]
    before, _, after = worded.partition(f"{PROJECT_NOTES}\n")
    whole = "".join(f"{one.markdown()}\n\n" for one in given_whole) if with_project_notes else ""
    joined = before.rstrip("\n") + "\n\n" + whole + after.lstrip("\n")
    return Block(joined.rstrip() + "\n", sections)


def _work(catalog: Catalog, asker: Asker, name: str) -> Work:
    branch = Branch(catalog, name, asker.session if asker.fresh else "")
    known = branch.history or catalog.has_work_on(branch.name)
    if not known and name != git.branch(catalog.vault):
        raise UsageError(f"there is no branch {text.line(name)}; see `git branch`")
    folder = catalog.vault.relative(os.path.realpath(asker.folder)) if asker.folder else "."
    return Work(branch, asker.session, asker.process, "" if folder.startswith(".") else folder)


def _stopped(sources: Sources) -> dict[str, Any] | None:
    """For the heading over the latest work."""
    work, words = sources.work, sources.words
    if not work.lead:
        return None
    session = work.lead.session
    about = [shown(items.short_id(sources.catalog, session.id), 60), sources.when(session.updated)]
    if machine := sources.machine_of(session):
        about.append(words("on the machine {}", machine))
    if work.lead.branch != work.branch.name:
        about.append(words("on {}", shown(work.lead.branch, 60)))
    states = {
        State.RUNNING: words("still running elsewhere"),
        State.UNSURE: words("may still be running"),
        State.INTERRUPTED: words("interrupted"),
    }
    if stopped_by := "".join(turn.stopped_by for turn in work.lead.turns[-1:]):
        about.append(words("stopped by {}", shown(words.phrase(stopped_by), 40)))
    elif state := states.get(work.state(work.lead)):
        about.append(state)
    merged = work.branch.is_merged(work.lead) and not work.is_own
    return {
        "about": ", ".join(about),
        "own": work.is_own,
        "merged": merged,
        "session": session.id,
        "time": session.updated,
    }


def _footer(sources: Sources, asker: Asker) -> Iterator[str]:
    work, words = sources.work, sources.words
    if others := work.branch.others():
        yield words("Also active: {}.", ", ".join(shown(name, 40) for name in others))
    older = work.branch.report_count() - REPORTS
    if not asker.profile.search:
        yield words("Save a decision with `vault-memory note`.")
    else:
        has_more = len(work.reports) == REPORTS and older > 0
        sought = words.count(older, "older report") if has_more else words("older work")
        yield words(
            "Save a decision with `vault-memory note`; find {} with `vault-memory search`.", sought
        )
    if summary := backlog.summary(backlog.size_at_a_glance(sources.catalog), words):
        yield summary
