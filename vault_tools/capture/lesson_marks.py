"""Who has written a file in a client's own memory, and whether they were being recorded.

A tool event leaves these marks for `importing/lessons.py`. They are named by a checksum of the
file's path, hold no text, and are in git's folder, as pauses are.
"""

import os
from collections.abc import Iterable

from vault_tools.capture import events
from vault_tools.system import files, pathnames
from vault_tools.vault import Vault

WRITER = ".by"  # Holds a checksum of the session that has written the file since it was read.
UNRECORDED = ".off"  # What the file has gained since it was read must stay out.
RECORD = ".json"  # What has been read of it.


def folder(vault: Vault) -> str:
    return os.path.join(vault.state, "lessons")


def stem(vault: Vault, path: str) -> str:
    """Return the path of a file's marks, less their suffix."""
    return os.path.join(folder(vault), events.checksum(os.path.normcase(os.path.realpath(path))))


def leave(vault: Vault, session: str, edited: Iterable[str], *, recorded: bool) -> None:
    """Mark each edited page that is outside the project, as it may be such a file."""
    for path in edited:
        is_page = path.endswith(".md") and os.path.isabs(path) and os.path.isfile(path)
        if not is_page or pathnames.below(vault.root, os.path.realpath(path)):
            continue
        if recorded:
            files.write(stem(vault, path) + WRITER, events.checksum(session).encode())
        else:
            files.touch(stem(vault, path) + UNRECORDED)
