"""What the erasures of a session, a turn, a candidate and a draft have in common."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from vault_tools import failures
from vault_tools.capture import events, journal
from vault_tools.capture.events import Event
from vault_tools.formats import notes
from vault_tools.memory import candidates, database, scan
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.tombstones import Mark
from vault_tools.system import files
from vault_tools.system.errors import Unreadable, VaultError
from vault_tools.vault import Vault


class Erasure:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.vault = catalog, catalog.vault
        self.affected: set[str] = set()  # The items whose cards in the inbox show the text.
        self.marks: dict[str, Mark] = {}  # What tells other machines of it, by item.
        self.left: list[str] = []  # Each file that may still hold it, and why.
        walked = os.walk(self.vault.private(".trash"))  # Obsidian's, if `.memory/` is a vault.
        found = (os.path.join(top, name) for top, _, names in walked for name in names)
        self.trash = [
            path for path in found if not (os.path.islink(path) or files.is_sidecar(path))
        ]

    def erase_copies(self) -> None:
        raise NotImplementedError

    def erase_original(self) -> None:
        raise NotImplementedError

    @contextmanager
    def attempt(self, path: str) -> Iterator[None]:
        """One file's failure does not keep the text in the others."""
        try:
            yield
        except (OSError, VaultError) as error:
            self.left.append(f"{self.vault.relative(path)}: {failures.describe(error)}")

    def remove(self, paths: list[str]) -> None:
        for path in paths:
            with self.attempt(path):
                files.remove(path)
                scan.take_in(self.catalog, path)

    def notes_of(self, item_id: str, name: str) -> list[str]:
        """An item's note last, after its copies: a sync service's, or those in Obsidian's trash."""
        vault, own = self.vault, self.catalog.paths_of(item_id)
        unread = [os.path.join(vault.store, path) for path, _ in self.catalog.problems()]
        trash = (path for path in self.trash if not path.endswith(".jsonl"))
        others = [path for path in (*unread, *trash) if _is_note_of(path, item_id, name)]
        paths = [*others, *map(vault.private, own)]
        for folder in {os.path.dirname(path) for path in paths}:
            files.remove_temporaries(folder)
        return paths

    def journals_of(self, session: str) -> list[str]:
        """Its own last."""
        name, folder = journal.key(session), self.vault.private("journal")
        with journal.lock(self.vault):
            files.remove_temporaries(folder)
        listed = files.names(folder)
        named = [os.path.join(folder, one) for one in listed if one.startswith(name)]
        trash = (path for path in self.trash if path.endswith(".jsonl"))
        named += (path for path in trash if os.path.basename(path).startswith(name))
        own = journal.path(self.vault, name)
        return sorted(named, key=lambda path: path == own)

    def every_candidate(self) -> Iterator[Candidate]:
        """Also those that are only in the trash, or in a copy that has gone its own way."""
        yield from self.catalog.candidates()
        for path in self._stray_notes():
            with suppress(Unreadable):
                yield candidates.load(path)

    def _stray_notes(self) -> list[str]:
        """Those that may be candidates, though the catalog does not list them as such."""
        unread = (path for path, _ in self.catalog.problems() if path.startswith("feedback/"))
        trash = (path for path in self.trash if re.search(r"(?m)^id: .?fb-", _header(path)))
        return list(filter(os.path.exists, [*map(self.vault.private, unread), *trash]))

    def change_events(self, path: str, change: Callable[[Event], Event]) -> None:
        def changed(line: bytes) -> bytes:
            event = events.decode(line)
            if not event:  # A torn line cannot be checked, so it goes.
                return b""
            return line if (new := change(event)).fields == event.fields else new.encode()

        with self.attempt(path), journal.lock(self.vault):
            files.update(path, lambda data: b"\n".join(map(changed, data.split(b"\n"))))

    def withdraw(self, candidate: Candidate, said_in: Collection[str], *, context: bool) -> None:
        """Take some events out of a candidate. One that was said nowhere else goes with them."""
        for path in self.notes_of(candidate.id, candidate.id):
            with self.attempt(path):
                seen = candidate.seen
                with suppress(Unreadable):  # A copy may know of other times that it was said.
                    seen = candidates.load(path).seen
                if said_in and set(said_in).issuperset(seen):
                    self.remove([path])
                elif os.path.exists(path):
                    candidates.withdraw(path, said_in, context=context)

    def name_unreadable_candidates(self, session: str, event_ids: Collection[str]) -> None:
        """Nothing can be taken out of a note that does not parse."""
        files.remove_temporaries(folder := self.vault.private("feedback"))
        for name in files.names(folder):
            path = os.path.join(folder, name)
            with self.attempt(path):
                files.status(path)
        for path in self._stray_notes():
            header = _header(path)
            if f'"{session}"' in header or any(one in header for one in event_ids):
                with self.attempt(path):
                    candidates.load(path)


def _header(path: str) -> str:
    start = files.decode(files.read_span(path, 0, 20_000))
    return notes.split(start)[0] or start


def _is_note_of(path: str, item_id: str, name: str) -> bool:
    if os.path.islink(path) or not os.path.exists(path):
        return False
    lines = (line.partition(":") for line in _header(path).split("\n"))
    has_id = any(key == "id" and value.strip("\"' ") == item_id for key, _, value in lines)
    return has_id or os.path.basename(path).startswith(name)


def discard_index(vault: Vault) -> None:
    """With any copy of it."""
    index = vault.private(database.SEARCH_FILE)
    with files.locked(f"{index}.lock", database.INDEX_WAIT):
        for name in files.names(folder := os.path.dirname(index)):
            if name.startswith("search") and not name.endswith(".lock"):
                files.remove(os.path.join(folder, name))
