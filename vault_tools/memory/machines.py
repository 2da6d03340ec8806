"""The user's machines, as `sync` knows them: one note each, with what it had not committed."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.system import clock, files
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault

FOLDER = "machines"
MAX_BYTES = 1_000_000


class Clone(NamedTuple):
    """What tells one project from another. A machine with an earlier release leaves it empty."""

    folder: str = ""  # Its name.
    place: str = ""  # A hash of its path,
    origin: str = ""  # and one of its origin's URL.
    agreed: Sequence[str] = ()  # Other origins that a person has called the same project.
    commits: Sequence[str] = ()  # The latest on its trunks, newest first.


class Machine(NamedTuple):
    id: str
    name: str
    updated: str  # When it last sent something.
    uncommitted: list[str]  # Each is a branch, a space and a path.
    clone: Clone

    def uncommitted_on(self, branch: str) -> list[str]:
        pairs = (entry.partition(" ") for entry in self.uncommitted)
        return [path for owner, _, path in pairs if owner == branch]


def path(vault: Vault, machine_id: str) -> str:
    return vault.private(f"{FOLDER}/{machine_id}.md")


def every(vault: Vault) -> dict[str, Machine]:
    entries = files.markdown_in(vault.private(FOLDER))
    listed = (parse(entry.name, files.read(entry.path, MAX_BYTES)) for entry in entries)
    return {machine.id: machine for machine in listed if machine}


def parse(file: str, data: bytes) -> Machine | None:
    """Read a machine's note. Returns None if it cannot be read."""
    try:
        note = notes.parse(data)
    except Unreadable:
        return None
    folder, place, origin, agreed, commits = map(note.get, Clone._fields)
    return Machine(
        os.path.basename(file).removesuffix(".md"),
        note.get("name"),
        clock.parse(note.get("updated"), clock.stamp(0)),
        note.many("uncommitted"),
        Clone(folder, place, origin, _ids(agreed), _ids(commits)),
    )


def _ids(words: str) -> list[str]:
    """Return the ids among some words. They come from a remote, and are given to git."""
    return [word for word in words.split() if word.isascii() and word.isalnum()]


def save(vault: Vault, machine: Machine) -> None:
    note, clone = Note(), machine.clone
    note.set(format=notes.FORMAT, name=machine.name, updated=machine.updated)
    note.set(uncommitted=machine.uncommitted)
    note.set(folder=clone.folder, place=clone.place, origin=clone.origin)
    note.set(agreed=" ".join(clone.agreed), commits=" ".join(clone.commits))
    files.write(path(vault, machine.id), note.text().encode())
