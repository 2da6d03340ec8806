"""Where each unfinished turn starts in its client's transcript.

A bookmark is set at a prompt and removed when its turn ends, so only what was said while capture
was on is ever read. It names a file of this machine, and so is kept in git's folder.
"""

import json
import os
from contextlib import suppress

from vault_tools import clock, files, runtimes, settings
from vault_tools.capture import events, journal
from vault_tools.vault import Vault


class Bookmark:
    def __init__(self, session: str, native: str, transcript: str, process: str) -> None:
        self.session, self.native = session, native
        self.transcript, self.process = transcript, process
        self.time = ""
        self.offset, self.seal = 0, ""
        self.settings_time = 0

    def move_to(self, offset: int) -> None:
        self.time, self.offset = clock.stamp(), offset
        self.seal = self._seal_now()

    def is_in_place(self) -> bool:
        """False once the transcript has been cut, rewritten or replaced."""
        return self.seal == self._seal_now()

    def _seal_now(self) -> str:
        if self.transcript.endswith(".db"):  # Its offset is a time, which stays true.
            return ""
        before = files.read_span(self.transcript, max(self.offset - 256, 0), self.offset)
        return events.checksum(before.hex())


def _path(vault: Vault, session: str) -> str:
    return os.path.join(vault.bookmarks, journal.key(session))


def _settings_time(vault: Vault) -> int:
    path = os.path.join(vault.home, settings.FILE)
    return os.stat(path).st_mtime_ns if os.path.isfile(path) else 0


def save(vault: Vault, bookmark: Bookmark) -> None:
    bookmark.settings_time = _settings_time(vault)
    files.write(_path(vault, bookmark.session), json.dumps(vars(bookmark)).encode())


def remove(vault: Vault, session: str) -> None:
    files.remove(_path(vault, session))


def get(vault: Vault, session: str) -> Bookmark | None:
    return _load(vault, _path(vault, session))


def newest(vault: Vault, limit: int) -> list[Bookmark]:
    dated = []
    for name in files.names(vault.bookmarks):
        with suppress(FileNotFoundError):  # Its turn has just ended.
            path = os.path.join(vault.bookmarks, name)
            dated.append((os.path.getmtime(path), path))
    loaded = (_load(vault, path) for _, path in sorted(dated, reverse=True)[:limit])
    return list(filter(None, loaded))


def _load(vault: Vault, path: str) -> Bookmark | None:
    """None if it is damaged, or if the settings were edited since: capture may have been less."""
    bookmark = Bookmark("", "", "", "")
    fields = vars(bookmark)
    with suppress(ValueError, TypeError, KeyError):
        stored = json.loads(files.read(path))
        if all(type(stored[name]) is type(blank) for name, blank in fields.items()):
            fields.update(stored)
    is_whole = bookmark.session.partition(":")[0] in runtimes.NAMES
    return bookmark if is_whole and bookmark.settings_time == _settings_time(vault) else None
