"""What this clone remembers of sync: the user's choices, and how far the last run got."""

import os
from contextlib import suppress

from vault_tools.capture import events
from vault_tools.sync import address
from vault_tools.system import state
from vault_tools.system.errors import UsageError
from vault_tools.vault import Vault

FOLDER = "sync"  # In the store. It can be deleted: the next run merges with no common ancestor.
OBJECTS = f"{FOLDER}/git"  # Our repository.
INCOMING = f"{FOLDER}/incoming"  # A second one, which is needed only during a run.


class _Saved:
    """An object whose attributes are kept in a JSON file. A subclass sets their defaults first."""

    def __init__(self, path: str) -> None:
        self._fields = list(vars(self))
        self._path = path
        stored = state.load(path, self._values())
        for name in self._fields:
            setattr(self, name, stored[name])

    def save(self) -> None:
        state.save(self._path, self._values(), durably=True)

    def _values(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self._fields}


class Choices(_Saved):
    """The user's settings for sync.

    They are in git's own folder, as a URL may hold a password, and no pull can write there.
    """

    def __init__(self, vault: Vault) -> None:
        self.url = ""
        self.project = ""  # The name of this project's memory on the remote.
        self.is_checked = False  # Whether that memory was chosen by more than the first commit.
        self.agreed: list[str] = []  # Other origins that a person has called the same project.
        self.first_commit = ""  # As it is now, if the history may have been rewritten.
        self.name = ""  # What the other machines call this one.
        self.auto = False
        super().__init__(os.path.join(vault.state, "sync.json"))

    @property
    def memory(self) -> str:
        """A checksum that stands for this remote and this project's memory on it."""
        return events.checksum(f"{address.shown(self.url)} {self.project}")

    def require_url(self) -> None:
        if not self.url:
            raise UsageError("name a private git remote first: `vault-memory sync --remote URL`")


class Progress(_Saved):
    """How far sync has got. It is saved before each step that a kill could interrupt."""

    def __init__(self, vault: Vault) -> None:
        self.base = ""  # The last commit that was wholly merged into the store.
        self.merging = ""  # The commit that is being merged.
        self.sending = ""  # The commit that is being pushed.
        self.must_purge = False  # Whether text has been erased since the last whole run.
        self.known_memory = ""  # The `Choices.memory` that the last whole run synced with.
        self.last_sync = ""
        self.last_error = ""
        self.doubts: list[str] = []  # Warnings that the memory may not be this project's only one.
        self.unanswered = ""  # When the host last failed to answer a stranger.
        self.collisions: dict[str, str] = {}  # When each happened, by path in the store.
        self.cleared = ""  # Collisions up to this time have been acknowledged.
        super().__init__(vault.private(f"{FOLDER}/progress.json"))

    def note_error(self, cause: str) -> None:
        self.last_error = cause
        with suppress(OSError):  # As on a full disk.
            self.save()


class IdFile(_Saved):
    """The file that held this clone's id at the last sync. By it, a copy knows that it is one."""

    def __init__(self, vault: Vault) -> None:
        self.machine = ""  # The id.
        self.host = ""  # The computer's name.
        self.path = ""
        self.inode = 0
        self.changed = 0  # Its ctime, in nanoseconds.
        super().__init__(os.path.join(vault.state, "machine.json"))


class Originals(_Saved):
    """The real files behind the filtered copy of the remote that `metadata.py` makes."""

    def __init__(self, vault: Vault) -> None:
        self.commit = ""  # The commit of the copy.
        self.blobs: dict[str, str] = {}  # The real blobs, by name.
        super().__init__(vault.private(f"{FOLDER}/originals.json"))
