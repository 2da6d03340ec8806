"""What the erasures of a session, a turn and a candidate have in common."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from vault_tools import failures, files, notes
from vault_tools.capture import events, journal
from vault_tools.capture.events import Event
from vault_tools.errors import VaultError
from vault_tools.memory import candidates, database, scan
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.vault import Vault


class Erasure:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.vault = catalog, catalog.vault
        self.affected: set[str] = set()  # The items whose cards in the inbox show the text.
        self.left: list[str] = []  # Each file that may still hold it, and why.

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
        trash = (
            os.path.join(top, n)
            for top, _, names in os.walk(vault.private(".trash"))
            for n in names
        )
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
        named = [os.path.join(folder, one) for one in files.names(folder) if one.startswith(name)]
        return sorted(named, key=lambda path: path.endswith(f"{name}.jsonl"))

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
        paths = self.notes_of(candidate.id, candidate.id)
        if set(said_in).issuperset(candidate.seen) and said_in:
            return self.remove(paths)
        for path in paths:
            with self.attempt(path):
                candidates.withdraw(path, said_in, context=context)

    def name_unreadable_candidates(self, session: str, event_ids: Collection[str]) -> None:
        """Nothing can be taken out of a note that does not parse."""
        files.remove_temporaries(self.vault.private("feedback"))
        for path, why in self.catalog.problems():
            if path.startswith("feedback/") and os.path.exists(place := self.vault.private(path)):
                header = _header(place)
                theirs = f'"{session}"' in header or any(one in header for one in event_ids)
                if theirs and not any(name in path for name in self.affected):
                    self.left.append(f"{self.vault.relative(place)}: {why}")


def _header(path: str) -> str:
    start = files.decode(files.read_span(path, 0, 20_000))
    return notes.split(start)[0] or start


def _is_note_of(path: str, item_id: str, name: str) -> bool:
    if os.path.islink(path):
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
