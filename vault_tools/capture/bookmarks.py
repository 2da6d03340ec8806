"""Where each unfinished turn starts in its client's transcript.

A bookmark is set at a prompt and removed when its turn ends, so only what was said while capture
was on is ever read. It names a file of this machine, and so is kept in git's folder.
"""

import json
import os
from contextlib import suppress

from vault_tools import clock, files
from vault_tools.capture import events, journal
from vault_tools.vault import Vault


class Bookmark:
    def __init__(self, session: str, native: str, transcript: str, process: str) -> None:
        self.session, self.native = session, native
        self.transcript, self.process = transcript, process
        self.time = ""
        self.offset, self.seal = 0, ""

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


def save(vault: Vault, bookmark: Bookmark) -> None:
    files.write(_path(vault, bookmark.session), json.dumps(vars(bookmark)).encode())


def remove(vault: Vault, session: str) -> None:
    files.remove(_path(vault, session))


def get(vault: Vault, session: str) -> Bookmark | None:
    return _load(_path(vault, session))


def newest(vault: Vault, limit: int) -> list[Bookmark]:
    dated = []
    for name in files.names(vault.bookmarks):
        with suppress(FileNotFoundError):  # Its turn has just ended.
            path = os.path.join(vault.bookmarks, name)
            dated.append((os.path.getmtime(path), path))
    return list(filter(None, (_load(path) for _, path in sorted(dated, reverse=True)[:limit])))


def _load(path: str) -> Bookmark | None:
    bookmark = Bookmark("", "", "", "")
    with suppress(ValueError, TypeError):
        vars(bookmark).update(json.loads(files.read(path)))
    return bookmark if bookmark.session else None
