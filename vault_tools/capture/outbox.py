"""Notes that an agent's sandbox keeps from reaching the store. Its next hook carries them in.

They wait, redacted, in the topmost folder that the sandbox may write. Git ignores the file, and
its name holds the session's id, which no commit can know.
"""

import json
import os
from contextlib import suppress

from vault_tools import files, raw
from vault_tools.capture import events, journal
from vault_tools.vault import Vault

MAX_BYTES = 1_000_000


def is_refusal(error: BaseException) -> bool:
    """Is it how a sandbox refuses a write?"""
    import errno

    return isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)


def _path(folder: str, session: str) -> str:
    return os.path.join(folder, files.TEMPORARY.replace("*", journal.key(session)))


def leave(vault: Vault, session: str, memo: raw.Memo) -> bool:
    """False if no folder from the root down to this one can be written."""
    line = json.dumps([memo.branch, events.one_line(vault, memo.text, events.MEMO_CHARS)])
    names = vault.relative(os.path.realpath(".")).split("/")
    for depth in range(len(names) + 1):
        path = _path(os.path.join(vault.root, *names[:depth]), session)
        with suppress(OSError):
            files.update(path, lambda waiting: waiting + f"{line}\n".encode(), limit=MAX_BYTES)
            return True
    return False


def carry_in(vault: Vault, session: str, folder: str) -> None:
    """`folder` is the one where the agent works."""
    for path in {_path(place, session) for place in (vault.root, folder or vault.root)}:
        if os.path.isfile(path) and not os.path.islink(path):
            journal.record(vault, session, _memos(files.read(path, MAX_BYTES)))
            files.remove(path)


def _memos(data: bytes) -> list[raw.Memo]:
    memos = []
    for line in journal.lines(data):
        with suppress(ValueError, TypeError):
            branch, words = map(str, json.loads(line))
            memo = raw.Memo(words)
            memo.branch = branch
            memos.append(memo)
    return memos
