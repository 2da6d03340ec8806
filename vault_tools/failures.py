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
MARK = "failed "  # Starts the name of an empty file that stands in for a line of the log.


def is_bug(error: BaseException) -> bool:
    """Return whether an error is anything but a refusal by us, the system or SQLite."""
    return not isinstance(error, VaultError | OSError) and not hasattr(error, "sqlite_errorname")


def describe(error: BaseException) -> str:
    """Return an error's cause. A bug's message is left out, as it may quote what was captured."""
    if isinstance(error, VaultError):
        return str(error)
    if isinstance(error, OSError):
        return error.strerror or type(error).__name__
    reason = getattr(error, "sqlite_errorname", None)
    if reason:
        return f"the index cannot be used ({reason})"
    place = ""
    trace = error.__traceback__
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
    """Log a failure unless it is the last one logged, for one that every later reader meets."""
    logged = recent(vault)
    if logged:
        _, last_cause = logged[-1]
        if last_cause == cause:
            return
    log(vault, cause)


def log_error(vault: Vault, doing: str, error: Exception) -> None:
    """Log what failed and why, with the traceback if it is a bug."""
    log(vault, f"{doing}: {describe(error)}")
    if is_bug(error):
        with suppress(OSError, VaultError):
            _append(vault.private(LOG), _traceback(error))


def report_bug(error: Exception) -> str:
    """Save the traceback of a bug that stops a command, and return one line for the user."""
    import tempfile

    line = f"stopped by {describe(error)}; please report it"
    with suppress(OSError, VaultError):
        vault = vaults.project()
        if vault and vault.ready:
            path = vault.private(LOG)
        else:
            descriptor, path = tempfile.mkstemp(".log", "vault-memory-")
            os.close(descriptor)
        _append(path, _traceback(error))
        line += f", with the traceback in {path}"
    return line


def _traceback(error: Exception) -> str:
    """Return an indented traceback without the error's message.

    No redaction could tell that the message quotes a private text.
    """
    import textwrap
    import traceback

    versions = f"vault-memory {__version__}, Python {sys.version.split()[0]}, {sys.platform}"
    frames = "".join(traceback.format_tb(error.__traceback__, -40))
    heading = f"{clock.stamp()} {versions}\nTraceback (most recent call last):"
    return textwrap.indent(redact(f"{heading}\n{frames}{type(error).__name__}"), "    ")


def _append(path: str, entry: str) -> None:
    """Add an entry to a log, which starts afresh once it is full."""
    is_full = files.size(path) > MAX_BYTES
    flags = os.O_WRONLY | (os.O_TRUNC if is_full else os.O_APPEND)
    with open(files.create(path, flags), "wb") as file:
        file.write(f"\n{entry}".encode(errors="replace"))


def _marks(vault: Vault) -> list[str]:
    names = [name for name in files.names(vault.state) if name.startswith(MARK)]
    return [os.path.join(vault.state, name) for name in names]


def recent(vault: Vault) -> list[tuple[str, str]]:
    """Return the (time, cause) of each failure in the last week, oldest first."""
    logged = []
    for path in _marks(vault):
        time = clock.stamp(os.path.getmtime(path))
        logged.append((time, os.path.basename(path).removeprefix(MARK)))
    with suppress(OSError, VaultError):
        for line in files.decode(files.read(vault.private(LOG))).split("\n"):
            time, _, cause = line.partition(" ")
            if cause and clock.parse(time):
                logged.append((clock.parse(time), cause))
    return sorted((time, cause) for time, cause in logged if clock.age(time) < 7 * clock.DAY)


def clear(vault: Vault) -> None:
    for path in [vault.private(LOG), *_marks(vault)]:
        files.remove(path)
