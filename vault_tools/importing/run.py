"""Bringing the clients' own transcripts into memory, by the way that hooks take."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress

from vault_tools import files
from vault_tools.capture import journal
from vault_tools.errors import VaultError
from vault_tools.importing import discover
from vault_tools.importing.importer import Importer, Outcome, identify
from vault_tools.importing.place import Project
from vault_tools.memory import store, tombstones
from vault_tools.memory.catalog import Catalog
from vault_tools.runtimes.transcript import Transcript
from vault_tools.vault import Vault


def available(vault: Vault) -> dict[str, int]:
    """How many of this project's sessions are not in memory yet, by runtime."""
    new, found = {}, Catalog.scratch(vault)
    with closing(found.db):
        for transcript in discover.own(Project(vault)):
            name = identify(vault, transcript)
            with suppress(OSError, sqlite3.Error, VaultError):
                known = tombstones.has(vault, name) or journal.exists(vault, name)
                if not (known or found.locate(name)) and transcript.talks:
                    new[name] = transcript.runtime
    return dict(Counter(new.values()))


def run(
    vault: Vault,
    paths: Sequence[str] = (),
    *,
    dry_run: bool = False,
    progress: Callable[[list[Transcript]], Iterable[Transcript]] = iter,
) -> list[Outcome]:
    """Import the transcripts at some paths, or else this project's."""
    vault.require_on()
    project = Project(vault)
    transcripts, outcomes = _named(project, paths) if paths else ([*discover.own(project)], [])
    transcripts.sort(key=lambda one: (one.started, one.modified))
    with ExitStack() as stack:
        if dry_run:
            found = Catalog.scratch(vault)
            with closing(found.db):
                found.refresh()
                notes = _notes(found)
        else:
            stack.enter_context(files.locked(vault.private("cache/import-lock"), 60))
            with store.opened(vault) as found:
                notes = _notes(found)
        job = Importer(project, notes, dry_run)
        job.claim_held(transcripts, search=bool(paths))
        outcomes += [job.add(transcript) for transcript in progress(transcripts)]
    for outcome in outcomes:
        if outcome.status == "empty" and outcome.source in paths:
            outcome.status, outcome.problem = "failed", "it holds no request, so nothing to import"
    return outcomes


def _named(project: Project, paths: Sequence[str]) -> tuple[list[Transcript], list[Outcome]]:
    """A folder may hold other files too; only one without any transcript is a failure."""
    transcripts, refused = list[Transcript](), list[Outcome]()
    for path in dict.fromkeys(paths):
        folder = os.path.isdir(path)
        inside = discover.files_in(path) if folder else [path]
        results = [(name, *discover.named(project, name)) for name in inside]
        transcripts += [transcript for _, found, _ in results for transcript in found]
        status = "skipped" if folder else "failed"
        for name, _, why in results:
            expected = folder and why == discover.SUBAGENT
            refused += (
                [Outcome(name, status=status, problem="" if expected else why)] if why else []
            )
        if folder and all(why for _, _, why in results):
            refused.append(Outcome(path, problem="no transcript in this folder"))
    return transcripts, refused


def _notes(found: Catalog) -> Callable[[str], str | None]:
    """A way to find a session's note that does not keep hooks waiting for the store."""
    rows = found.rows("SELECT id, path FROM notes WHERE kind = 'session'")
    paths = dict(rows) | {os.path.basename(path): path for path, _ in found.problems()}
    return lambda name: paths.get(name) or paths.get(f"{journal.key(name)}.md")
