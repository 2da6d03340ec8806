"""Where each unfinished turn starts in its client's transcript.

A bookmark is set at a prompt and removed when its turn ends, so only what was said while capture
was on is ever read. It names a file of this machine, and so is kept in git's folder.
"""

from __future__ import annotations

import os
from contextlib import suppress

from vault_tools import runtimes, settings
from vault_tools.capture import events, journal
from vault_tools.system import clock, files, state
from vault_tools.vault import Vault

TYPE_CHECKING = False  # A tool event does not load the readers.
if TYPE_CHECKING:
    from vault_tools.runtimes.reader import Reader

LATE_SECONDS = 10  # The time that a client gives a line may be this long before its hook runs.


class Bookmark:
    """Its fields are stored under these names."""

    def __init__(self, session: str, native: str, transcript: str, process: str) -> None:
        self.session = session
        self.native = native  # The client's own id for the session.
        self.transcript = transcript
        self.process = process  # The agent's.
        self.time = ""
        self.offset = 0
        self.seal = ""  # A checksum of the bytes just before the offset.
        self.private_depth = 0  # How many private spans are open at the offset.
        self.searched_to = 0  # An offset at which no private span is open.
        self.settings_time = -1  # That of the settings file, if all of the turn may be captured.
        self.held_request = ""  # As a journal's line, while the turn may be another project's.

    @property
    def runtime(self) -> str:
        return self.session.partition(":")[0]

    @property
    def is_in_database(self) -> bool:
        """Whether the transcript is a database, whose offsets are times."""
        return self.transcript.endswith(".db")

    def reader(self) -> Reader:
        """Return a new reader of its transcript."""
        reader = runtimes.get(self.runtime).reader(self.transcript)
        reader.session = self.native
        return reader

    def may_be_read(self, vault: Vault) -> bool:
        """Return whether the turn is ours, and began under full capture with today's settings."""
        if self.held_request:
            return False
        return self.settings_time == _settings_time(vault) and vault.settings.capture == "full"

    def move_to(self, offset: int) -> None:
        self.time = clock.stamp()
        self.offset = offset
        self.seal = self._seal_now()

    def is_in_place(self) -> bool:
        """Return whether it is still valid. A transcript may be cut, rewritten or replaced."""
        return self.seal == self._seal_now()

    def _seal_now(self) -> str:
        if self.is_in_database:
            return ""
        before = files.read_span(self.transcript, max(self.offset - 256, 0), self.offset)
        return events.checksum(before.hex())


def _path(vault: Vault, session: str) -> str:
    return os.path.join(vault.bookmarks, journal.key(session))


def _settings_time(vault: Vault) -> int:
    path = os.path.join(vault.home, settings.FILE)
    return os.stat(path).st_mtime_ns if os.path.isfile(path) else 0


def start(vault: Vault, bookmark: Bookmark, offset: int) -> None:
    """Save the bookmark of a turn that begins at an offset."""
    bookmark.move_to(offset)
    bookmark.searched_to = offset
    if vault.settings.capture == "full":
        bookmark.settings_time = _settings_time(vault)
    save(vault, bookmark)


def save(vault: Vault, bookmark: Bookmark) -> None:
    state.save(_path(vault, bookmark.session), vars(bookmark))


def remove(vault: Vault, session: str) -> None:
    files.remove(_path(vault, session))


def remove_all(vault: Vault) -> None:
    for name in files.names(vault.bookmarks):
        files.remove(os.path.join(vault.bookmarks, name))


def get(vault: Vault, session: str) -> Bookmark | None:
    return _load(_path(vault, session))


def newest(vault: Vault, limit: int) -> list[Bookmark]:
    """Return the bookmarks that were saved last, newest first."""
    dated_paths = []
    for name in files.names(vault.bookmarks):
        path = os.path.join(vault.bookmarks, name)
        with suppress(FileNotFoundError):  # Its turn has just ended.
            dated_paths.append((os.path.getmtime(path), path))
    found = []
    for _, path in sorted(dated_paths, reverse=True)[:limit]:
        if bookmark := _load(path):
            found.append(bookmark)
    return found


def _load(path: str) -> Bookmark | None:
    """Return the bookmark in a file, or None if it is missing or damaged."""
    bookmark = Bookmark("", "", "", "")
    fields = vars(bookmark)
    stored = state.load(path, fields)
    for name, blank in fields.items():
        if type(stored[name]) is not type(blank):
            return None
    fields.update(stored)
    return bookmark if bookmark.runtime in runtimes.NAMES else None
