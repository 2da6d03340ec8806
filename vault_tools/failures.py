"""The error log: capture's failures, which `status` and the next block show, and bugs' tracebacks.

A failure is one line that starts with its time. The lines of a traceback are indented.
"""

import os
import sys
from contextlib import suppress

from vault_tools import __version__
from vault_tools import vault as vaults
from vault_tools.redact import excerpt, redact
from vault_tools.system import clock, files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

LOG = "errors.log"
MAX_BYTES = 100_000
MARK = "failed "


def is_bug(error: BaseException) -> bool:
    """A refusal of ours, or one of the system's or of SQLite's, is not."""
    return not isinstance(error, VaultError | OSError) and not hasattr(error, "sqlite_errorname")


def describe(error: BaseException) -> str:
    """A cause without the payload: the message of a bug may quote what was captured."""
    if isinstance(error, VaultError):
        return str(error)
    if isinstance(error, OSError):
        return error.strerror or type(error).__name__
    if reason := getattr(error, "sqlite_errorname", None):
        return f"the index cannot be used ({reason})"
    place, trace = "", error.__traceback__
    while trace:
        place = f" at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    return f"a bug in vault-memory ({type(error).__name__}{place})"


def log(vault: Vault, cause: str) -> None:
    cause = excerpt(" ".join(cause.split()), 300)
    try:
        _append(vault.private(LOG), f"{clock.stamp()} {cause}")
    except (OSError, VaultError):
        # An empty file needs no disk block, and git's folder may be writable when ours is not.
        name = "".join(c for c in cause if c.isascii() and (c.isalnum() or c == " "))[:80]
        with suppress(OSError):
            files.touch(os.path.join(vault.state, MARK + name.strip()))


def log_once(vault: Vault, cause: str) -> None:
    """For a failure that every later reader would meet again."""
    if cause not in (logged for _, logged in recent(vault)[-1:]):
        log(vault, cause)


def log_error(vault: Vault, doing: str, error: Exception) -> None:
    log(vault, f"{doing}: {describe(error)}")
    if is_bug(error):
        with suppress(OSError, VaultError):
            _append(vault.private(LOG), _traceback(error))


def report_bug(error: Exception) -> str:
    """Save the traceback of a bug that stops a command. Returns the one line for the user."""
    import tempfile

    line = f"stopped by {describe(error)}; please report it"
    with suppress(OSError, VaultError):
        vault = vaults.find()
        if vault and vault.ready:
            path = vault.private(LOG)
        else:
            descriptor, path = tempfile.mkstemp(".log", "vault-memory-")
            os.close(descriptor)
        _append(path, _traceback(error))
        line += f", with the traceback in {path}"
    return line


def _traceback(error: Exception) -> str:
    """Without the error's message: no redaction could tell that it quotes a private text."""
    import textwrap
    import traceback

    versions = f"vault-memory {__version__}, Python {sys.version.split()[0]}, {sys.platform}"
    frames = "".join(traceback.format_tb(error.__traceback__, -40))
    heading = f"{clock.stamp()} {versions}\nTraceback (most recent call last):"
    return textwrap.indent(redact(f"{heading}\n{frames}{type(error).__name__}"), "    ")


def _append(path: str, entry: str) -> None:
    full = os.path.exists(path) and os.path.getsize(path) > MAX_BYTES
    flags = os.O_WRONLY | (os.O_TRUNC if full else os.O_APPEND)
    with open(files.create(path, flags), "wb") as file:
        file.write(f"\n{entry}".encode(errors="replace"))


def _marks(vault: Vault) -> list[str]:
    return [os.path.join(vault.state, n) for n in files.names(vault.state) if n.startswith(MARK)]


def recent(vault: Vault) -> list[tuple[str, str]]:
    """(time, cause) for the last week, oldest first."""
    logged = [
        (clock.stamp(os.path.getmtime(path)), os.path.basename(path).removeprefix(MARK))
        for path in _marks(vault)
    ]
    with suppress(OSError, VaultError):
        for line in files.decode(files.read(vault.private(LOG))).split("\n"):
            time, _, cause = line.partition(" ")
            if cause and clock.parse(time):
                logged.append((clock.parse(time), cause))
    return sorted((time, cause) for time, cause in logged if clock.age(time) < 7 * clock.DAY)


def clear(vault: Vault) -> None:
    for path in [vault.private(LOG), *_marks(vault)]:
        files.remove(path)
