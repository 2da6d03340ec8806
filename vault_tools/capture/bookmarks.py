"""Where each unfinished turn starts in its client's transcript.

A bookmark is set at a prompt and removed when its turn ends, so only what was said while capture
was on is ever read. It names a file of this machine, and so is kept in git's folder.
"""

import json
import os
from contextlib import suppress

from vault_tools import runtimes, settings
from vault_tools.capture import events, journal
from vault_tools.system import clock, files
from vault_tools.vault import Vault

LATE_SECONDS = 10  # The time that a client gives a line may be this long before its hook runs.


class Bookmark:
    def __init__(self, session: str, native: str, transcript: str, process: str) -> None:
        self.session, self.native = session, native
        self.transcript, self.process = transcript, process
        self.time = ""
        self.offset, self.seal = 0, ""
        self.private_depth = 0  # How many private spans are open at the offset.
        self.searched_to = 0  # An offset at which none is.
        self.settings_time = -1  # That of the settings file, if all of the turn may be captured.
        self.held_request = ""  # As a journal's line, while the turn may be another project's.

    @property
    def runtime(self) -> str:
        return self.session.partition(":")[0]

    @property
    def is_in_database(self) -> bool:
        """If so, its offsets are times."""
        return self.transcript.endswith(".db")

    def may_be_read(self, vault: Vault) -> bool:
        """Return whether the turn is ours, and began under full capture with today's settings."""
        if self.held_request:
            return False
        return self.settings_time == _settings_time(vault) and vault.settings.capture == "full"

    def move_to(self, offset: int) -> None:
        self.time, self.offset = clock.stamp(), offset
        self.seal = self._seal_now()

    def is_in_place(self) -> bool:
        """False once the transcript has been cut, rewritten or replaced."""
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
    files.write(_path(vault, bookmark.session), json.dumps(vars(bookmark)).encode())


def remove(vault: Vault, session: str) -> None:
    files.remove(_path(vault, session))


def remove_all(vault: Vault) -> None:
    for name in files.names(vault.bookmarks):
        files.remove(os.path.join(vault.bookmarks, name))


def get(vault: Vault, session: str) -> Bookmark | None:
    return _load(_path(vault, session))


def newest(vault: Vault, limit: int) -> list[Bookmark]:
    dated = []
    for name in files.names(vault.bookmarks):
        with suppress(FileNotFoundError):  # Its turn has just ended.
            path = os.path.join(vault.bookmarks, name)
            dated.append((os.path.getmtime(path), path))
    loaded = (_load(path) for _, path in sorted(dated, reverse=True)[:limit])
    return list(filter(None, loaded))


def _load(path: str) -> Bookmark | None:
    """Read a bookmark. Returns None if it is missing or damaged."""
    bookmark = Bookmark("", "", "", "")
    fields = vars(bookmark)
    with suppress(ValueError, TypeError):
        stored = fields | json.loads(files.read(path))
        if all(type(stored[name]) is type(blank) for name, blank in fields.items()):
            fields.update(stored)
    return bookmark if bookmark.runtime in runtimes.NAMES else None
