"""Finding what the store has that the remote lacks."""

import hashlib
import os
from collections.abc import Iterator

from vault_tools.capture import journal
from vault_tools.sync import layout
from vault_tools.sync.forms import Forms
from vault_tools.sync.layout import Manifest
from vault_tools.sync.receive import Track
from vault_tools.sync.repository import Tree
from vault_tools.system import files


class Outgoing:
    """Once the remote is merged into the store, the store is what it should hold."""

    def __init__(self, manifest: Manifest, remote: Tree, withheld: set[str], track: Track) -> None:
        """`withheld` names the files of which the remote has more than `remote` shows."""
        self.withheld = withheld
        self.manifest, self.remote, self.track = manifest, remote, track
        self.names: set[str] = set()  # Of what has been sent so far, for the summary.
        self.too_large: list[str] = []  # Paths in the store.
        self.blobs: dict[str, str] = {}

    def changes(self) -> Iterator[tuple[str, bytes | None]]:
        """(name, content), or None for a file that is gone. Each is read when its turn comes."""
        entries, theirs = self.manifest.entries, self.remote.blobs
        forms = Forms(self.manifest.vault)
        for name in theirs.keys() - entries.keys():
            if layout.is_session(name):  # Its tombstone stands for it in the summary.
                yield name, None
            elif name not in self.withheld:
                self.names.add(name)
                yield name, None
        # Notes come first, so that none is ahead of its journal if a hook writes meanwhile.
        doubtful = [name for name, entry in entries.items() if entry.blob != theirs.get(name)]
        for name in self.track(sorted(doubtful, key=lambda n: not n.endswith(".md")), "Reading"):
            path = os.path.join(self.manifest.vault.store, entries[name].path)
            if files.size(path) > layout.size_limit(name):
                self.too_large.append(entries[name].path)
                continue
            if self._is_only_a_part(name):  # Sending it would erase the rest.
                self.blobs[name] = theirs.get(name, "withheld")
                continue
            data = files.read(path)
            if name.endswith(".jsonl"):  # A hook may be in the middle of a line.
                data = data[: data.rfind(b"\n") + 1]
            content = forms.outgoing(name, data)
            self.blobs[name] = hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
            if self.blobs[name] != theirs.get(name):
                self.names.add(name)
                yield name, content

    def _is_only_a_part(self, name: str) -> bool:
        if not layout.is_session(name):
            return name in self.withheld
        key = layout.stem(name)
        if self.withheld.intersection(layout.session_names(key)):
            return True
        return journal.is_withheld(self.manifest.vault, key)

    def have_arrived(self) -> None:
        entries = self.manifest.entries
        for name, blob in self.blobs.items():
            entries[name] = entries[name]._replace(blob=blob)
