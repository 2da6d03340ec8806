"""Merging the remote's state into the store. Any of it can be done again after a kill.

What arrives is not trusted: only known names are read, within bounds, and it is redacted again.
"""

import os
from collections.abc import Callable, Iterable
from functools import partial

from vault_tools.capture import journal
from vault_tools.erasure import replay
from vault_tools.memory import drafts, scan, tombstones
from vault_tools.memory.catalog import Catalog
from vault_tools.sync import layout, merge, sessions
from vault_tools.sync.forms import Forms
from vault_tools.sync.layout import Manifest
from vault_tools.sync.repository import Repository, Tree
from vault_tools.sync.sessions import Version
from vault_tools.system import clock, files

Track = Callable[[list[str], str], Iterable[str]]  # Shows progress through a list, with a label.


class Receiver:
    def __init__(self, repository: Repository, manifest: Manifest, track: Track) -> None:
        self.repository, self.manifest, self.track = repository, manifest, track
        self.vault, self.forms = manifest.vault, Forms(manifest.vault)
        self.received: set[str] = set()  # Names.
        self.collided: set[str] = set()
        self.refused: set[str] = set()
        self.has_erased = False
        self._altered: set[str] = set()  # By redaction, so that they must be sent back.
        self._base = self._theirs = dict[str, str]()

    def take(self, catalog: Catalog, base: Tree, theirs: Tree) -> None:
        old, new = self._base, self._theirs = base.blobs, theirs.blobs
        self.manifest.scan()
        here = self.manifest.entries
        missing, dropped = new.keys() - here.keys(), old.keys() - new.keys()
        changed = {name for name, _ in old.items() ^ new.items()}
        # A session ends only by a tombstone. If its files are missing here, they come back.
        changed.update(filter(layout.is_session, missing))

        arrived = set(filter(layout.is_tombstone, missing | (changed - dropped)))
        for name in arrived | (changed & {layout.IMPORTED}):
            self._merge_set(name)
        replay.apply(catalog, set(map(layout.stem, arrived)))

        # Our tombstones that the remote has not seen apply to what it brings. All of them do if a
        # session that we keep has been dropped there, as one that was imported after a prune is.
        own = set(filter(layout.is_tombstone, here))
        if not any(self._is_kept(name) for name in filter(layout.is_session, dropped)):
            own = {name for name in own if here[name].blob != new.get(name)}
        self.has_erased = self.has_erased or bool(arrived or own or dropped)
        if changed:
            self._merge_notes(sorted(changed))
            scan.refresh(catalog)
            replay.apply(catalog, set(map(layout.stem, arrived | own)))
        if arrived or own or changed:
            self.manifest.scan()

    def _is_kept(self, name: str) -> bool:
        return os.path.exists(self._place(name, ""))

    def _merge_notes(self, names: list[str]) -> None:
        keys = dict.fromkeys(layout.stem(name) for name in names if layout.is_session(name))
        for key in self.track(list(keys), "Merging"):
            self._merge_session(key)
        for name in names:
            if name.endswith(".md") and not layout.is_session(name):
                self._merge_note(name)
        drafts.settle(self.vault)

    def _read(self, name: str, blobs: dict[str, str]) -> bytes | None:
        """As it would be written here."""
        data = self.repository.read(blobs.get(name), layout.size_limit(name))
        if data is None:
            if name in blobs:
                self.refused.add(name)
            return None
        safe = self.forms.redacted(name, data)
        if safe != data:
            self.has_erased = True
            self._altered.add(name)
        return self.forms.at_home(safe) if name.endswith(".md") else safe

    def _place(self, name: str, otherwise: str) -> str:
        entry = self.manifest.entries.get(name)
        return self.vault.private(entry.path) if entry else otherwise

    def _merge_set(self, name: str) -> None:
        if (theirs := self._read(name, self._theirs)) is not None:
            path = self.vault.private(name)
            self._write(name, path, theirs, lambda ours: tombstones.joined([ours, theirs]))
            self.received.add(name)

    def _merge_note(self, name: str) -> None:
        path = self._place(name, self.vault.private(name))
        base, theirs = self._read(name, self._base), self._read(name, self._theirs)
        if name in self.refused:
            return
        if theirs is None:  # It was deleted there, which an edit here outweighs.
            if base is not None and self.forms.redacted(name, files.read(path)) == base:
                files.remove(path)
                self.received.add(name)
            return
        merger = merge.candidate if name.startswith("feedback/") else merge.note

        def merged(ours: bytes) -> bytes:
            if not ours or ours in (base, theirs):
                return theirs
            return self._noting(name, merger(base or b"", ours, theirs))

        self._write(name, path, theirs, merged)

    def _merge_session(self, key: str) -> None:
        names = note_name, journal_name = layout.session_names(key)
        theirs = Version(*(self._read(name, self._theirs) or b"" for name in names))
        session = replay.identify(*theirs)
        if session and journal.key(session.id) != key:
            return self.refused.update(names)
        if session and replay.is_erased(self.vault, session):
            return
        base = Version(*(self._read(name, self._base) or b"" for name in names))
        if (old := any(base) and replay.identify(*base)) and replay.is_erased(self.vault, old):
            base = Version()
        journal_path = journal.path(self.vault, key)
        own_events = files.read(journal_path)

        def merged(ours: bytes) -> bytes:
            if not ours or ours == theirs.note or (ours, own_events) == base:
                return theirs.note
            own = Version(ours, own_events)
            return self._noting(note_name, sessions.merged_note(self.vault, base, own, theirs))

        if theirs.note:
            month = (session.started if session else clock.stamp())[:7].replace("-", "/")
            path = self._place(note_name, self.vault.private(f"sessions/{month}/{key}.md"))
            self._write(note_name, path, theirs.note, merged)
        if theirs.journal:
            with journal.lock(self.vault):
                change = partial(sessions.merged_journal, base.journal, theirs=theirs.journal)
                self._write(journal_name, journal_path, theirs.journal, change)

    def _noting(self, name: str, outcome: merge.Outcome) -> bytes:
        if outcome.collided:
            self.collided.add(name)
        return outcome.content

    def _write(self, name: str, path: str, theirs: bytes, merged: Callable[[bytes], bytes]) -> None:
        versions: list[tuple[bytes, bytes]] = []

        def change(ours: bytes) -> bytes:
            versions.append((ours, merged(ours)))
            return versions[-1][1]

        files.update(path, change)
        before, after = versions[-1]
        if not after:
            files.touch(path)  # `update` makes no empty file.
        if before != after:
            self.received.add(name)
        if after == theirs and name not in self._altered:
            self.manifest.see(name, path, self._theirs[name])
