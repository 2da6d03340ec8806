"""What an agent's sandbox keeps it from doing: a note, a draft, `off`, or forgetting its session.

Its next hook does them. They wait, redacted, in the topmost folder that the sandbox may write. Git
ignores the file, and its name holds the session's id, which no commit can know.
"""

import json
import os
from contextlib import suppress

from vault_tools.capture import journal
from vault_tools.system import files
from vault_tools.vault import Vault

MAX_BYTES = 1_000_000


def is_refusal(error: BaseException) -> bool:
    """Is it how a sandbox refuses a write?"""
    import errno

    return isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)


def _path(folder: str, session: str) -> str:
    return os.path.join(folder, files.TEMPORARY.replace("*", journal.key(session)))


def leave_or_raise(
    vault: Vault, session: str | None, entry: dict[str, object], refusal: OSError
) -> None:
    """Raises the store's `refusal` again unless it is a sandbox's, and a folder can be written."""
    line = json.dumps(entry).encode() + b"\n"
    names = vault.relative(os.path.realpath(".")).split("/")
    if session and is_refusal(refusal):
        for depth in range(len(names) + 1):
            path = _path(os.path.join(vault.root, *names[:depth]), session)
            with suppress(OSError):
                return files.update(path, lambda earlier: earlier + line, limit=MAX_BYTES)
    raise refusal


def waiting(vault: Vault, session: str, folder: str) -> list[str]:
    """The files that a session has left. `folder` is the one where its agent works."""
    places = dict.fromkeys([vault.root, os.path.realpath(folder or vault.root)])
    paths = (_path(place, session) for place in places)
    return [path for path in paths if os.path.isfile(path) and not os.path.islink(path)]
