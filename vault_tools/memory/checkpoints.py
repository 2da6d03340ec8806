"""Checkpoints of long runs: temporary, and apart from memory."""

import os
from contextlib import suppress
from typing import NamedTuple

from vault_tools.capture import caller, events, journal, pauses
from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.redact import excerpt
from vault_tools.system import clock, files
from vault_tools.system.errors import Unreadable, UsageError
from vault_tools.vault import Vault

MAX_CHARS = 4000


class Checkpoint(NamedTuple):
    updated: str
    name: str
    text: str


def _path(vault: Vault, name: str) -> str:
    return vault.private(f"runs/{journal.key(f'run:{events.one_line(vault, name, 80)}')}.md")


def save(vault: Vault, name: str, state: str) -> str:
    author = caller.session(vault)
    pauses.require_recorded(vault, author)
    if not name.strip() or not state.strip():
        raise UsageError("a checkpoint needs a name and some text")
    if len(state) > MAX_CHARS:
        raise UsageError(
            f"a checkpoint holds at most {MAX_CHARS:,} characters; name a file instead"
        )
    note = Note("\n".join(notes.quote(excerpt(state, 2 * MAX_CHARS, vault.settings.redact))) + "\n")
    note.set(format=notes.FORMAT, name=events.one_line(vault, name, 80), updated=clock.stamp())
    note.set_or_drop("session", author or "")
    files.write(_path(vault, name), note.text().encode())
    return _path(vault, name)


def finish(vault: Vault, name: str) -> bool:
    existed = os.path.exists(_path(vault, name))
    files.remove(_path(vault, name))
    return existed


def erase_those_of(vault: Vault, session: str) -> None:
    for entry in list(files.markdown_in(vault.private("runs"))):
        if Note(files.decode(files.read(entry.path)), lenient=True).get("session") == session:
            files.remove(entry.path)


def left(vault: Vault) -> list[Checkpoint]:
    """Newest first."""
    saved = []
    for entry in files.markdown_in(vault.private("runs")):
        with suppress(Unreadable):
            note = notes.load(entry.path)
            updated = clock.parse(note.get("updated"), clock.stamp(entry.stat().st_mtime))
            saved.append(
                Checkpoint(updated, note.get("name"), notes.unquote(note.body.split("\n")))
            )
    return sorted(saved, reverse=True)
