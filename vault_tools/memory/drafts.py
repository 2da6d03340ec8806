"""Proposals for wiki notes, which wait in memory for a person's word."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.language import dates
from vault_tools.memory.promoted import KINDS, Source
from vault_tools.system import clock, files
from vault_tools.system.errors import Unreadable, VaultError
from vault_tools.vault import Vault

PREFIX = "draft-"
MAX_PENDING = 100  # Every block counts them.
_PENDING, _REVIEWED = "drafts", "drafts/reviewed"


class Draft:
    def __init__(self, note: Note, path: str) -> None:
        self.path, self.body = path, note.body.strip()
        self.id, self.kind, self.title = note.get("id"), note.get("kind").lower(), note.get("title")
        if not self.id.startswith(PREFIX) or self.kind not in KINDS:
            raise Unreadable(f"it needs an `id`, and a `kind` among {', '.join(KINDS)}")
        self.sources = list(map(Source.read, note.many("sources")))
        self.covers = note.many("covers")  # The review items that it stands in for.
        self.session, self.branch = note.get("session"), note.get("branch")  # Its author's.
        self.updated = dates.parse(note.get("updated"), clock.stamp(0))
        self.is_pending = os.path.basename(os.path.dirname(path)) == _PENDING


def is_id(name: str) -> bool:
    """A runtime that sends its own events may have any name, but its ids hold a colon."""
    return name.lower().startswith(PREFIX) and ":" not in name


def id_for(title: str, covers: list[str]) -> str:
    """Drafting the same title from the same items again replaces the first try."""
    return PREFIX + hashlib.sha256("\n".join([title, *covers]).encode()).hexdigest()[:10]


def places(vault: Vault, name: str) -> tuple[str, str]:
    """Where a draft's file is while it waits, and once it is reviewed."""
    name = os.path.basename(name).removesuffix(".md")
    return vault.private(f"{_PENDING}/{name}.md"), vault.private(f"{_REVIEWED}/{name}.md")


def save(vault: Vault, note: Note) -> None:
    waiting, reviewed = places(vault, note.get("id"))
    if not os.path.exists(waiting) and len(paths(vault)) >= MAX_PENDING:
        raise VaultError(f"{MAX_PENDING} drafts await `vault-memory review` already")
    files.write(waiting, note.text().encode())
    files.remove(reviewed)


def put_away(vault: Vault, draft: Draft) -> None:
    """It is kept until it is pruned, since a person may have written in it."""
    if draft.is_pending:
        files.write(places(vault, draft.path)[1], files.read(draft.path))
        files.remove(draft.path)


def settle(vault: Vault) -> None:
    """One machine may have reviewed a draft that another has changed. The later word stands."""
    for waiting in pending(vault):
        for reviewed in _readable([places(vault, waiting.path)[1]]):
            if waiting.updated <= reviewed.updated:
                put_away(vault, waiting)


def paths(vault: Vault, *, reviewed_too: bool = False) -> list[str]:
    folders = (_PENDING, _REVIEWED) if reviewed_too else (_PENDING,)
    return [entry.path for one in folders for entry in files.markdown_in(vault.private(one))]


def load(path: str) -> Draft:
    return Draft(notes.load(path), path)


def _readable(listed: list[str]) -> Iterator[Draft]:
    for path in listed:
        with suppress(Unreadable):
            yield load(path)


def pending(vault: Vault) -> list[Draft]:
    """Newest first."""
    return sorted(_readable(paths(vault)), key=lambda one: (one.updated, one.id), reverse=True)


def everything(vault: Vault) -> list[Draft]:
    return list(_readable(paths(vault, reviewed_too=True)))


def problems(vault: Vault) -> Iterator[tuple[str, str]]:
    """(path in the store, cause) of those that cannot be read."""
    for path in paths(vault):
        try:
            load(path)
        except Unreadable as error:
            yield f"{_PENDING}/{os.path.basename(path)}", str(error)
