"""What a session has been told since its start or its last compaction, so that nothing comes twice.

Only checksums are kept: of the entries given, and of short runs of the words.
"""

import os
import re

from vault_tools.capture import journal
from vault_tools.capture.events import checksum
from vault_tools.system import files
from vault_tools.vault import Vault

FOLDER = "cache/given"
KEPT_SESSIONS = 50
MAX_BYTES = 200_000  # The latest of a session's checksums.
RUN_CHARS = 24
KNOWN_SHARE = 0.6  # A text with so many of its runs known has been told, if in another layout.


class Given:
    def __init__(self, vault: Vault, session: str) -> None:
        self._path = _path(vault, session)
        self._sums = set(files.decode(files.tail(self._path, MAX_BYTES)).split())

    def has_source(self, source: str) -> bool:
        return checksum(f"source {source}") in self._sums

    def has_text(self, content: str) -> bool:
        runs = _runs(content)
        return bool(runs) and len(runs & self._sums) >= KNOWN_SHARE * len(runs)

    def add(self, source: str, content: str) -> None:
        self._sums |= {checksum(f"source {source}"), *_runs(content)}

    def save(self) -> None:
        files.write(self._path, " ".join(self._sums).encode())


def add_block(vault: Vault, session: str, block: str) -> None:
    """Note that a session has had a block, and drop the records of all but the latest sessions."""
    given = Given(vault, session)
    given.add("the block", block)
    given.save()
    folder = vault.private(FOLDER)
    paths = [os.path.join(folder, name) for name in files.names(folder)]
    if len(paths) > 2 * KEPT_SESSIONS:
        for path in sorted(paths, key=os.path.getmtime)[:-KEPT_SESSIONS]:
            files.remove(path)


def clear(vault: Vault, session: str) -> None:
    files.remove(_path(vault, session))


def clear_all(vault: Vault) -> None:
    folder = vault.private(FOLDER)
    for name in files.names(folder):
        files.remove(os.path.join(folder, name))


def _path(vault: Vault, session: str) -> str:
    return vault.private(f"{FOLDER}/{journal.key(session)}")


def _runs(content: str) -> set[str]:
    """Return a checksum of the letters that follow the start of each word."""
    words = re.findall(r"\w+", content.lower())
    letters = "".join(words)
    runs = set()
    start = 0
    for word in words:
        if start + RUN_CHARS <= len(letters):
            runs.add(checksum(letters[start : start + RUN_CHARS]))
        start += len(word)
    return runs
