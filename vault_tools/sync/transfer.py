"""Merging the remote's files into the store, and finding those of the store that it lacks.

Any of it can be done again after a kill. What arrives is not trusted: only known names are read,
within bounds, and it is redacted again.
"""

import os
from collections.abc import Callable, Iterable, Iterator

from vault_tools.capture import journal
from vault_tools.erasure import replay
from vault_tools.memory import drafts, scan, tombstones
from vault_tools.memory.catalog import Catalog
from vault_tools.sync import layout, local, merge
from vault_tools.sync.local import Manifest
from vault_tools.sync.merge import Version
from vault_tools.sync.repository import Change, Repository, Tree
from vault_tools.system import clock, files

Track = Callable[[list[str], str], Iterable[str]]  # Shows progress through a list, with a label.


class Receiver:
    """Merges commits of the remote into the store, and remembers the names of what they brought."""

    def __init__(self, repository: Repository, manifest: Manifest, track: Track) -> None:
        self.repository = repository
        self.manifest = manifest
        self.track = track
        self.vault = manifest.vault
        self.received: set[str] = set()
        self.collided: set[str] = set()
        self.refused: set[str] = set()
        self.has_erased = False  # Whether our repository now holds text that the store does not.
        self._machine = self.vault.machine
        self._redacted: set[str] = set()  # Changed by redaction, so they must be sent back.
        self._base: dict[str, str] = {}
        self._theirs: dict[str, str] = {}

    def receive(self, catalog: Catalog, base: Tree, theirs: Tree) -> None:
        """Merge into the store what has changed between two states of the remote."""
        self._base = base.blobs
        self._theirs = theirs.blobs
        self.manifest.scan()
        missing = theirs.blobs.keys() - self.manifest.entries.keys()
        dropped = base.blobs.keys() - theirs.blobs.keys()
        changed = layout.changed_names(base.blobs, theirs.blobs)
        # A session ends only by a tombstone. If its files are missing here, they come back.
        changed.update(name for name in missing if layout.is_session(name))

        arrived = {name for name in missing | (changed - dropped) if layout.is_tombstone(name)}
        for name in arrived:
            self._merge_line_set(name)
        if layout.IMPORTED in changed:
            self._merge_line_set(layout.IMPORTED)
        _apply_tombstones(catalog, arrived)

        unseen = self._unseen_tombstones(dropped)
        if arrived or unseen or dropped:
            self.has_erased = True
        if changed:
            self._merge_notes(sorted(changed))
            scan.refresh(catalog)
            _apply_tombstones(catalog, arrived | unseen)
        if arrived or unseen or changed:
            self.manifest.scan()

    def _unseen_tombstones(self, dropped: set[str]) -> set[str]:
        """Return our tombstones that the remote has not seen, which apply to what it brings.

        All of them apply if the remote has dropped a session that we keep. That happens to one
        that was imported after a prune.
        """
        entries = self.manifest.entries
        ours = {name for name in entries if layout.is_tombstone(name)}
        for name in dropped:
            if layout.is_session(name) and name in entries and os.path.exists(self._path_of(name)):
                return ours
        return {name for name in ours if entries[name].blob != self._theirs.get(name)}

    def _merge_line_set(self, name: str) -> None:
        """Merge a file that only ever gains lines: a tombstone, or the record of imports."""
        theirs = self._read(name, self._theirs)
        if theirs is None:
            return
        path = self.vault.private(name)
        self._write(name, path, theirs, lambda ours: tombstones.joined([ours, theirs]))
        self.received.add(name)

    def _merge_notes(self, names: list[str]) -> None:
        for key in self.track(layout.session_keys(names), "Merging"):
            self._merge_session(key)
        for name in names:
            if name.endswith(".md") and not layout.is_session(name):
                self._merge_note(name)
        drafts.settle(self.vault)

    def _merge_note(self, name: str) -> None:
        path = self._path_of(name)
        base = self._read(name, self._base)
        theirs = self._read(name, self._theirs)
        if name in self.refused:
            return
        if theirs is None:  # It was deleted there, which an edit here outweighs.
            if base is not None and self._redact(name, files.read(path)) == base:
                files.remove(path)
                self.received.add(name)
            return
        merge_versions = merge.candidate if layout.is_candidate(name) else merge.note

        def merged(ours: bytes) -> bytes:
            if not ours or ours in (base, theirs):
                return theirs
            outcome = merge_versions(base or b"", ours, theirs)
            if outcome.collided:
                self.collided.add(name)
            return outcome.content

        self._write(name, path, theirs, merged)

    def _merge_session(self, key: str) -> None:
        note_name, journal_name = layout.session_names(key)
        theirs = self._read_session(key, self._theirs)
        session = replay.identify(theirs.note, theirs.journal)
        if session and journal.key(session.id) != key:
            self.refused.update([note_name, journal_name])
            return
        if session and replay.is_erased(self.vault, session):
            return
        base = self._base_of_session(key)
        journal_path = journal.path(self.vault, key)
        our_journal = files.read(journal_path)

        def merged_note(our_note: bytes) -> bytes:
            ours = Version(our_note, our_journal)
            if not our_note or our_note == theirs.note or ours == base:
                return theirs.note
            outcome = merge.session_note(self.vault, base, ours, theirs)
            if outcome.collided:
                self.collided.add(note_name)
            return outcome.content

        def merged_journal(ours: bytes) -> bytes:
            return merge.session_journal(base.journal, ours, theirs.journal)

        if theirs.note:
            started = session.started if session else clock.stamp()
            month = started[:7].replace("-", "/")
            note_path = self._path_of(note_name, if_new=f"sessions/{month}/{key}.md")
            self._write(note_name, note_path, theirs.note, merged_note)
        if theirs.journal:
            with journal.lock(self.vault):
                self._write(journal_name, journal_path, theirs.journal, merged_journal)

    def _base_of_session(self, key: str) -> Version:
        """Return a session as it was last merged. One that was erased since counts as empty."""
        base = self._read_session(key, self._base)
        if base.note or base.journal:
            session = replay.identify(base.note, base.journal)
            if session and replay.is_erased(self.vault, session):
                return Version()
        return base

    def _read_session(self, key: str, blobs: dict[str, str]) -> Version:
        note_name, journal_name = layout.session_names(key)
        return Version(self._read(note_name, blobs) or b"", self._read(journal_name, blobs) or b"")

    def _read(self, name: str, blobs: dict[str, str]) -> bytes | None:
        """Return a file of the remote as the store would hold it; None if absent or too large."""
        data = self.repository.read(blobs.get(name), layout.size_limit(name))
        if data is None:
            if name in blobs:
                self.refused.add(name)
            return None
        safe = self._redact(name, data)
        if safe != data:
            self.has_erased = True
            self._redacted.add(name)
        if name.endswith(".md"):
            return local.without_machine(safe, self._machine)
        return safe

    def _redact(self, name: str, data: bytes) -> bytes:
        return local.redacted(name, data, self.vault.settings.redact)

    def _path_of(self, name: str, if_new: str = "") -> str:
        """Return where the store keeps a file. A new one goes to `if_new`, or else to its name."""
        entry = self.manifest.entries.get(name)
        if entry:
            return self.vault.private(entry.path)
        return self.vault.private(if_new or name)

    def _write(self, name: str, path: str, theirs: bytes, merged: Callable[[bytes], bytes]) -> None:
        """Replace a file of the store with what `merged` makes of it."""
        before = after = b""

        def change(ours: bytes) -> bytes:
            nonlocal before, after
            before = ours
            after = merged(ours)
            return after

        files.update(path, change)
        if not after:
            files.touch(path)  # `update` makes no empty file.
        if before != after:
            self.received.add(name)
        if after == theirs and name not in self._redacted:
            self.manifest.record(name, path, self._theirs[name])


def _apply_tombstones(catalog: Catalog, names: set[str]) -> None:
    replay.apply(catalog, {layout.stem(name) for name in names})


class Sender:
    """Finds what to send. Once the remote is merged into the store, it should equal the store."""

    def __init__(
        self, manifest: Manifest, remote: Tree, repository: Repository, track: Track
    ) -> None:
        self.manifest = manifest
        self.remote = remote
        self.repository = repository
        self.withheld = repository.withheld
        self.track = track
        self.vault = manifest.vault
        self.sent: set[str] = set()  # The names so far, for the summary.
        self.too_large: list[str] = []  # Paths in the store.
        self._machine = self.vault.machine
        self._blobs: dict[str, str] = {}  # What the remote will have, for each file looked at.

    def changes(self) -> Iterator[Change]:
        """Yield each change that the remote needs. A file is read only when its turn comes."""
        entries = self.manifest.entries
        theirs = self.remote.blobs
        for name in theirs.keys() - entries.keys():
            if layout.is_session(name):  # Its tombstone stands for it in the summary.
                yield name, None
            elif name not in self.withheld:
                self.sent.add(name)
                yield name, None

        may_differ = [name for name, entry in entries.items() if entry.blob != theirs.get(name)]
        # Notes come first, so that none is ahead of its journal if a hook writes meanwhile.
        may_differ.sort(key=lambda name: not name.endswith(".md"))
        for name in self.track(may_differ, "Reading"):
            path = os.path.join(self.vault.store, entries[name].path)
            if files.size(path) > layout.size_limit(name):
                self.too_large.append(entries[name].path)
            elif self._is_incomplete(name):  # Sending it would erase the rest.
                self._blobs[name] = theirs.get(name, "withheld")
            else:
                content = self._read(name, path)
                self._blobs[name] = self.repository.blob_id(content)
                if self._blobs[name] != theirs.get(name):
                    self.sent.add(name)
                    yield name, content

    def mark_sent(self) -> None:
        """Record in the manifest that the changes have reached the remote."""
        entries = self.manifest.entries
        for name, blob in self._blobs.items():
            entries[name] = entries[name]._replace(blob=blob)

    def _read(self, name: str, path: str) -> bytes:
        """Return a file of the store as the remote should hold it."""
        data = files.read(path)
        if name.endswith(".jsonl"):  # A hook may be in the middle of a line.
            data = data[: data.rfind(b"\n") + 1]
        data = local.with_machine(name, data, self._machine)
        return local.redacted(name, data, self.vault.settings.redact)

    def _is_incomplete(self, name: str) -> bool:
        """Return whether this clone has a file only without its conversation."""
        if not layout.is_session(name):
            return name in self.withheld
        key = layout.stem(name)
        if self.withheld.intersection(layout.session_names(key)):
            return True
        return journal.is_withheld(self.vault, key)
