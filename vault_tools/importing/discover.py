"""Finding transcripts: this project's among the clients' own folders, or those at given paths."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress

from vault_tools import runtimes
from vault_tools.importing.place import Project
from vault_tools.runtimes import transcript
from vault_tools.runtimes.runtime import Runtime
from vault_tools.runtimes.transcript import Transcript
from vault_tools.system import files

SUBAGENT = "a subagent's transcript; import that of the session which started it"


def _read(project: Project, path: str) -> list[Transcript]:
    transcripts = transcript.in_file(path) if os.path.isfile(path) else []
    for one in transcripts:
        one.folder = one.folder or next(filter(one.head.began_in, project.roots), "")
    return transcripts


def own(project: Project, among: Iterable[Runtime] = ()) -> Iterator[Transcript]:
    """The sessions that began in this repository or one of its worktrees."""
    for runtime in among or runtimes.every():
        for path in runtime.reader.stored():
            with suppress(OSError, sqlite3.Error):
                main = (one for one in _read(project, path) if not one.subagent)
                yield from (one for one in main if project.root_of(one.folder))


def named(project: Project, path: str) -> tuple[list[Transcript], str]:
    """The sessions in a file, wherever they were recorded, or why there are none.

    A database holds every project's sessions, so of those only ours count.
    """
    if not os.path.isfile(path):
        return [], "not a regular file; save the transcript to one first"
    try:
        transcripts = _read(project, path)
        shared = bool(transcripts) and transcript.is_database(path)
    except OSError as error:
        return [], f"cannot be read: {error.strerror}"
    except sqlite3.Error as error:
        return [], f"cannot be read as a client's database: {error}"
    transcripts = [one for one in transcripts if not shared or project.root_of(one.folder)]
    if main := [one for one in transcripts if not one.subagent]:
        return main, ""
    if shared:
        return [], "holds no session of this project; for another, import its export"
    titles = ", ".join(runtime.title for runtime in runtimes.every())
    return [], SUBAGENT if transcripts else f"not a transcript of any of {titles}"


def files_in(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {".git", ".memory", "node_modules"})
        likely = (name for name in names if name.lower().endswith((".jsonl", ".json", ".db")))
        yield from (
            os.path.join(parent, name) for name in sorted(likely) if not files.is_sidecar(name)
        )
