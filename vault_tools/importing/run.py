"""Bringing the clients' own transcripts into memory, by the way that hooks take."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress

from vault_tools.capture import journal, pauses
from vault_tools.importing import discover, paused
from vault_tools.importing.importer import Importer, Result, identify
from vault_tools.importing.place import Project
from vault_tools.memory import scan, store, tombstones
from vault_tools.memory.catalog import Catalog
from vault_tools.runtimes.runtime import Runtime
from vault_tools.runtimes.transcript import Transcript
from vault_tools.system import files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault


def available(vault: Vault) -> dict[Runtime, int]:
    """How many of this project's sessions are not in memory yet, by client."""
    new, history = {}, pauses.History(vault)
    with closing(Catalog.scratch(vault)) as catalog:
        for transcript in discover.own(Project(vault)):
            name = identify(vault, transcript)
            with suppress(OSError, sqlite3.Error, VaultError):
                known = tombstones.has(vault, name) or journal.exists(vault, name)
                off = paused.during(history, name, transcript)
                began_off = pauses.overlap(off, transcript.started, transcript.started)
                if not (known or began_off or scan.locate(catalog, name)) and transcript.talks:
                    new[name] = transcript.runtime
    return dict(Counter(new.values()))


def run(
    vault: Vault,
    paths: Sequence[str] = (),
    *,
    dry_run: bool = False,
    progress: Callable[[list[Transcript]], Iterable[Transcript]] = iter,
) -> list[Result]:
    """Import the transcripts at some paths, or else this project's."""
    vault.require_on()
    project = Project(vault)
    transcripts, results = _named(project, paths) if paths else ([*discover.own(project)], [])
    transcripts.sort(key=lambda one: (one.started, one.modified))
    with ExitStack() as stack:
        if dry_run:
            with closing(Catalog.scratch(vault)) as catalog:
                scan.refresh(catalog)
                notes = _notes(catalog)
        else:
            stack.enter_context(files.locked(vault.private("cache/import-lock"), 60))
            with store.opened(vault) as catalog:
                notes = _notes(catalog)
        job = Importer(project, notes, dry_run)
        job.claim_held(transcripts, search=bool(paths))
        results += [job.add(transcript) for transcript in progress(transcripts)]
    for result in results:
        if result.status == "empty" and result.source in paths:
            result.status, result.problem = "failed", "it holds no request, so nothing to import"
    return results


def _named(project: Project, paths: Sequence[str]) -> tuple[list[Transcript], list[Result]]:
    """A folder may hold other files too; only one without any transcript is a failure."""
    transcripts, refused = list[Transcript](), list[Result]()
    for path in dict.fromkeys(paths):
        is_folder, count = os.path.isdir(path), len(transcripts)
        for name in discover.files_in(path) if is_folder else [path]:
            in_file, why = discover.named(project, name)
            transcripts += in_file
            if why and is_folder:
                expected = why == discover.SUBAGENT
                refused.append(Result(name, status="skipped", problem="" if expected else why))
            elif why:
                refused.append(Result(name, problem=why))
        if is_folder and len(transcripts) == count:
            refused.append(Result(path, problem="no transcript in this folder"))
    return transcripts, refused


def _notes(catalog: Catalog) -> Callable[[str], str | None]:
    """A way to find a session's note that does not keep hooks waiting for the store."""
    unreadable = {os.path.basename(path): path for path, _ in catalog.problems()}
    paths = catalog.paths_by_id()
    return lambda name: paths.get(name) or unreadable.get(f"{journal.key(name)}.md")
