"""What this clone remembers of sync: the user's choices, and how far the last run got."""

import json
import os
from contextlib import suppress

from vault_tools.system import files
from vault_tools.system.errors import UsageError
from vault_tools.vault import Vault

FOLDER = "sync"  # In the store. It can be deleted: the next run merges with no common ancestor.


class _Saved:
    def __init__(self, path: str) -> None:
        self._path = path
        with suppress(ValueError, TypeError):
            stored = json.loads(files.read(path))
            vars(self).update({name: stored[name] for name in vars(self) if name in stored})

    def save(self) -> None:
        values = {name: value for name, value in vars(self).items() if name[0] != "_"}
        files.update(self._path, lambda _: json.dumps(values).encode())


class Choices(_Saved):
    """In git's own folder, as a URL may hold a password, and no pull can write there."""

    def __init__(self, vault: Vault) -> None:
        self.url = ""
        self.project = ""  # Its memory's name on the remote.
        self.is_checked = False  # That was chosen by more than the first commit.
        self.agreed: list[str] = []  # Other origins that a person has called the same project.
        self.first_commit = ""  # As it is now, if the history may have been rewritten.
        self.name = ""  # This machine's.
        self.auto = False
        super().__init__(os.path.join(vault.state, "sync.json"))

    def require_url(self) -> None:
        if not self.url:
            raise UsageError("name a private git remote first: `vault-memory sync --remote URL`")


class Progress(_Saved):
    """Commits of our own repository, saved before each step that a kill could interrupt."""

    def __init__(self, vault: Vault) -> None:
        self.base = ""  # The last that was wholly merged into the store.
        self.merging = ""
        self.sending = ""
        self.must_purge = False  # Objects here may hold text that has been erased.
        self.last_sync = ""
        self.last_error = ""
        self.doubts: list[str] = []  # Whether the memory is this project's, and its only one.
        self.unanswered = ""  # When the host last failed to answer a stranger.
        self.collisions: dict[str, str] = {}  # When, by path in the store.
        self.cleared = ""  # Collisions up to this time have been acknowledged.
        super().__init__(vault.private(f"{FOLDER}/progress.json"))

    def note_error(self, cause: str) -> None:
        self.last_error = cause
        with suppress(OSError):  # As on a full disk.
            self.save()


class Originals(_Saved):
    """For a clone that takes no conversation: the real files behind its copy of the remote."""

    def __init__(self, vault: Vault) -> None:
        self.commit = ""  # That of the copy.
        self.blobs: dict[str, str] = {}  # By name.
        super().__init__(vault.private(f"{FOLDER}/originals.json"))
