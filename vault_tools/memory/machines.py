"""The user's machines, as `sync` knows them: one note each, with what it had not committed."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.language import dates
from vault_tools.system import clock, files
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault

FOLDER = "machines"
MAX_BYTES = 1_000_000


class Clone(NamedTuple):
    """What tells one project from another. A machine with an earlier release leaves it empty."""

    folder: str = ""  # Its name.
    place: str = ""  # A hash of its path.
    origin: str = ""  # A hash of its origin's URL.
    agreed: Sequence[str] = ()  # Other origins that a person has called the same project.
    commits: Sequence[str] = ()  # The latest on its trunks, newest first.
    # What a rewritten history keeps of those commits.
    authored: Sequence[str] = ()  # A checksum of each one's date and subject.
    trees: Sequence[str] = ()


class Machine(NamedTuple):
    id: str
    name: str
    updated: str  # When it last sent something.
    uncommitted: list[str]  # Each is a branch, a space and a path.
    clone: Clone

    def uncommitted_on(self, branch: str) -> list[str]:
        """Return the files that the machine had not committed on a branch."""
        paths = []
        for entry in self.uncommitted:
            its_branch, _, file = entry.partition(" ")
            if its_branch == branch:
                paths.append(file)
        return paths


def path(vault: Vault, machine_id: str) -> str:
    return vault.private(f"{FOLDER}/{machine_id}.md")


def every(vault: Vault) -> dict[str, Machine]:
    """Return each machine whose note can be read, by its id."""
    machines = {}
    for entry in files.markdown_in(vault.private(FOLDER)):
        machine = parse(entry.name, files.read(entry.path, MAX_BYTES))
        if machine:
            machines[machine.id] = machine
    return machines


def parse(file: str, data: bytes) -> Machine | None:
    """Read a machine's note, or return None if it cannot be read."""
    try:
        note = notes.parse(data)
    except Unreadable:
        return None
    clone = Clone(
        folder=note.get("folder"),
        place=note.get("place"),
        origin=note.get("origin"),
        agreed=_ids(note.get("agreed")),
        commits=_ids(note.get("commits")),
        authored=_ids(note.get("authored")),
        trees=_ids(note.get("trees")),
    )
    return Machine(
        id=os.path.basename(file).removesuffix(".md"),
        name=note.get("name"),
        updated=dates.parse(note.get("updated"), clock.stamp(0)),
        uncommitted=note.many("uncommitted"),
        clone=clone,
    )


def _ids(words: str) -> list[str]:
    """Return the ids among some words. They come from a remote, and are given to git."""
    return [word for word in words.split() if word.isascii() and word.isalnum()]


def save(vault: Vault, machine: Machine) -> None:
    clone = machine.clone
    note = Note()
    note.set(format=notes.FORMAT, name=machine.name, updated=machine.updated)
    note.set(uncommitted=machine.uncommitted)
    note.set(folder=clone.folder, place=clone.place, origin=clone.origin)
    note.set(agreed=" ".join(clone.agreed), commits=" ".join(clone.commits))
    note.set(authored=" ".join(clone.authored), trees=" ".join(clone.trees))
    files.write(path(vault, machine.id), note.text().encode())
