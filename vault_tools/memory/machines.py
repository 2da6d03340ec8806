"""The user's machines, as `sync` knows them: one note each, with what it had not committed."""

from contextlib import suppress
from typing import NamedTuple

from vault_tools import clock, files, notes
from vault_tools.errors import Unreadable
from vault_tools.notes import Note
from vault_tools.vault import Vault

FOLDER = "machines"


class Machine(NamedTuple):
    id: str
    name: str
    updated: str  # When it last sent something.
    uncommitted: list[str]  # Each is a branch, a space and a path.

    def uncommitted_on(self, branch: str) -> list[str]:
        pairs = (entry.partition(" ") for entry in self.uncommitted)
        return [path for owner, _, path in pairs if owner == branch]


def path(vault: Vault, machine_id: str) -> str:
    return vault.private(f"{FOLDER}/{machine_id}.md")


def every(vault: Vault) -> dict[str, Machine]:
    known = {}
    for entry in files.markdown_in(vault.private(FOLDER)):
        with suppress(Unreadable):
            note, name = notes.load(entry.path), entry.name.removesuffix(".md")
            updated = clock.parse(note.get("updated"), clock.stamp(0))
            known[name] = Machine(name, note.get("name"), updated, note.many("uncommitted"))
    return known


def save(vault: Vault, machine: Machine) -> None:
    note = Note()
    note.set(format=notes.FORMAT, name=machine.name, updated=machine.updated)
    note.set(uncommitted=machine.uncommitted)
    files.write(path(vault, machine.id), note.text().encode())
