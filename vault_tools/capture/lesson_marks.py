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
DELETED = ".gone"  # A hook has seen an agent delete it.
_DELETERS = ("rm", "unlink", "trash", "del", "remove-item")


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


def note_deletions(vault: Vault, command: str, cwd: str) -> None:
    """Mark each file that has been read, and that a command has deleted by its name."""
    if not any(f"{program} " in command.lower() for program in _DELETERS):
        return
    from vault_tools.formats import shell

    for step in shell.steps(command):
        if step.program.lower() not in _DELETERS:
            continue
        for word in step.words[1:]:
            parts = [os.path.expanduser(part.replace("\0", "")) for part in (step.folder, word)]
            path = os.path.join(cwd, *parts)
            if not os.path.lexists(path) and os.path.exists(stem(vault, path) + RECORD):
                files.touch(stem(vault, path) + DELETED)


def deleted(vault: Vault) -> list[str]:
    """Return the stems of the files that are marked as deleted."""
    names = [name for name in files.names(folder(vault)) if name.endswith(DELETED)]
    return [os.path.join(folder(vault), name.removesuffix(DELETED)) for name in names]
