"""Telling from its process whether a session's agent still runs, as silence does not show it.

A process is stored as `pid/start time/namespace`.
"""

import os
import sys
from collections import namedtuple

from vault_tools.system import files

# On Windows a launcher, a virtualenv's Python and Git's bash are two processes each.
MAX_ANCESTORS = 12 if sys.platform == "win32" else 6

Process = namedtuple("Process", ["parent", "started", "command"])


def agent(runtime: str) -> str:
    """Return the process of the agent that called this hook, or "" if we cannot tell."""
    stated_pid = os.environ.get(f"{runtime.upper()}_PID", "")
    is_stated = _is_pid(stated_pid)
    pid = int(stated_pid) if is_stated else os.getppid()
    try:
        for _ in range(MAX_ANCESTORS):
            process = _describe(pid)
            if not process:
                break
            if is_stated or _runs(runtime, process.command):
                return f"{pid}/{process.started}/{_namespace()}"
            pid = process.parent
    except OSError:  # A sandbox has refused.
        pass
    return ""


def running(stored: str) -> bool | None:
    """Return whether a stored process still runs, or None if we cannot tell."""
    pid, _, rest = stored.partition("/")
    started, _, namespace = rest.partition("/")
    if not _is_pid(pid):
        return None
    try:
        process = _describe(int(pid))
        if process and process.started == started:
            return True
        if namespace != _namespace():
            return None  # It may run where we cannot see it.
        return False
    except OSError:
        return None


def command_line(stored: str) -> list[str]:
    """Return the words with which a stored process was started, or none if we cannot tell."""
    pid = stored.partition("/")[0]
    try:
        process = _describe(int(pid)) if _is_pid(pid) else None
    except OSError:
        return []
    return process.command if process else []


def _is_pid(word: str) -> bool:
    return word.isdecimal() and len(word) < 10


def _runs(runtime: str, command: list[str]) -> bool:
    """Return whether a command line starts the runtime, and not one of our hooks for it."""
    first_words = command[:4]
    if "hook" in first_words:
        return False
    for word in first_words:
        if " " in word and not os.path.isfile(word):
            continue  # It is a script, which may just mention the runtime.
        if os.path.basename(word).partition(".")[0] == runtime:
            return True
    return False


def _namespace() -> str:
    """Return the name of our pid namespace. A container or a sandbox may have its own."""
    if sys.platform == "linux":
        return os.readlink("/proc/self/ns/pid").strip("pid:[]")
    else:
        return sys.platform


def _describe(pid: int) -> Process | None:
    """Return a live process, or None. Raises OSError if the system will not say."""
    if sys.platform == "linux":
        return _from_proc(pid)
    else:
        return _from_psutil(pid)


def _from_proc(pid: int) -> Process | None:
    try:
        stat = files.read(f"/proc/{pid}/stat")
        command = files.read(f"/proc/{pid}/cmdline", 200_000).decode(errors="replace")
    except ProcessLookupError:
        return None
    fields = stat.rpartition(b")")[2].decode().split()  # They follow the name, in brackets.
    if not fields or fields[0] == "Z":  # It is gone, or a zombie.
        return None
    return Process(parent=int(fields[1]), started=fields[19], command=command.split("\0"))


def _from_psutil(pid: int) -> Process | None:
    import psutil

    try:
        # What is refused comes as None.
        known = psutil.Process(pid).as_dict(["ppid", "create_time", "cmdline", "status"])
    except psutil.NoSuchProcess:
        if psutil.pid_exists(pid):
            raise PermissionError(f"process {pid} is hidden") from None
        return None
    except psutil.Error as error:
        raise PermissionError(str(error)) from None
    if known["status"] == psutil.STATUS_ZOMBIE:
        return None
    if known["create_time"] is None:
        raise PermissionError(f"process {pid} is hidden")
    return Process(known["ppid"] or 0, f"{known['create_time']:.2f}", known["cmdline"] or [])
