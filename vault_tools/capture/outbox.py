"""What an agent's sandbox keeps it from doing: a note, a rule, a draft, `off` or `forget`.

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
    """Return whether an error is one with which a sandbox refuses a write."""
    import errno

    return isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)


def _path(folder: str, session: str) -> str:
    return os.path.join(folder, files.TEMPORARY.replace("*", journal.key(session)))


def leave_or_raise(
    vault: Vault, session: str | None, entry: dict[str, object], refusal: OSError
) -> None:
    """Leave an entry for the session's next hook, after the store has refused a write.

    Raises `refusal` again if it is not a sandbox's, or if no folder can be written.
    """
    if not session or not is_refusal(refusal):
        raise refusal
    line = json.dumps(entry).encode() + b"\n"
    names = vault.relative(os.path.realpath(".")).split("/")
    for depth in range(len(names) + 1):
        folder = os.path.join(vault.root, *names[:depth])
        with suppress(OSError):
            files.update(_path(folder, session), lambda earlier: earlier + line, limit=MAX_BYTES)
            return
    raise refusal


def waiting(vault: Vault, session: str, folder: str) -> list[str]:
    """Return the files that a session has left. `folder` is the one where its agent works."""
    paths = []
    for place in dict.fromkeys([vault.root, os.path.realpath(folder or vault.root)]):
        path = _path(place, session)
        if os.path.isfile(path) and not os.path.islink(path):
            paths.append(path)
    return paths
