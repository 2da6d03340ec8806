"""Finding transcripts: this project's among the clients' own folders, or those at given paths."""

import glob
import hashlib
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from vault_tools.importing.place import Project
from vault_tools.runtimes import transcript
from vault_tools.runtimes.copilot import hooks
from vault_tools.runtimes.transcript import Transcript

UNKNOWN = "not a transcript of Claude Code, Codex, Gemini, Copilot, OpenCode or Cursor"
SUBAGENT = "a subagent's transcript; import that of the session which started it"


def _under(variable: str, default: str, *patterns: str) -> Iterator[str]:
    folder = glob.escape(os.path.expanduser(os.environ.get(variable) or default))
    for pattern in patterns:
        yield from sorted(glob.glob(os.path.join(folder, pattern)))


def claude_files() -> Iterator[str]:
    return _under("CLAUDE_CONFIG_DIR", "~/.claude", "projects/*/*.jsonl")


def _client_files() -> Iterator[str]:
    yield from claude_files()
    yield from _under(
        "CODEX_HOME", "~/.codex", "sessions/*/*/*/*.jsonl", "archived_sessions/*.jsonl"
    )
    yield from _under("GEMINI_CLI_HOME", "~", ".gemini/tmp/*/chats/*.json*")
    yield from _under("COPILOT_HOME", hooks.home(), "session-state/*/events.jsonl")
    yield from _under("XDG_DATA_HOME", "~/.local/share", "opencode/opencode*.db")
    chats = ".cursor/projects/*/agent-transcripts"
    yield from _under("", "~", f"{chats}/*.jsonl", f"{chats}/*/*.jsonl")


def _read(project: Project, path: str) -> list[Transcript]:
    """Two clients record only a name that they derive from the folder: try those of our roots."""
    found = transcript.in_file(path) if os.path.isfile(path) else []
    for one in (one for one in found if not one.folder):
        for root in project.roots:
            slug = re.sub("[^A-Za-z0-9]+", "-", root).strip("-")
            hashed = hashlib.sha256(os.fsencode(root)).hexdigest()
            if (
                one.project_hash == hashed
                or os.path.join(os.sep, slug, "agent-transcripts") in path
            ):
                one.folder = root
    return found


def own(project: Project, paths: Iterator[str] | None = None) -> Iterator[Transcript]:
    """The sessions that began in this repository or one of its worktrees."""
    for path in paths or _client_files():
        with suppress(OSError, sqlite3.Error):
            found = _read(project, path)
            yield from (one for one in found if not one.subagent and project.root_of(one.folder))


def named(project: Project, path: str) -> tuple[list[Transcript], str]:
    """The sessions in a file, wherever they were recorded, or why there are none.

    A database holds every project's sessions, so of those only ours count.
    """
    if not os.path.isfile(path):
        return [], "not a regular file; save the transcript to one first"
    try:
        found = _read(project, path)
        shared = bool(found) and transcript.is_database(path)
    except OSError as error:
        return [], f"cannot be read: {error.strerror}"
    except sqlite3.Error as error:
        return [], f"cannot be read as OpenCode's database: {error}"
    found = [one for one in found if not shared or project.root_of(one.folder)]
    if main := [one for one in found if not one.subagent]:
        return main, ""
    if shared:
        return [], "holds no session of this project; for another, import `opencode export ID`"
    return [], SUBAGENT if found else UNKNOWN


def files_in(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {".git", ".memory", "node_modules"})
        likely = (name for name in names if name.lower().endswith((".jsonl", ".json", ".db")))
        yield from (os.path.join(parent, name) for name in sorted(likely))
