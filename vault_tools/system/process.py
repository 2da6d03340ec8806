"""Is the agent behind a session still running? Its process says so; its silence does not.

A process is stored as `pid/start time/namespace`. Older journals lack the namespace.
"""

import os
import sys
from collections import namedtuple

from vault_tools.system import files

# On Windows a launcher, a virtualenv's Python and Git's bash are two processes each.
MAX_ANCESTORS = 12 if sys.platform == "win32" else 6

Process = namedtuple("Process", ["parent", "started", "command"])


def agent(runtime: str) -> str:
    """The process of the agent that called this hook; nothing if we cannot tell."""
    told = os.environ.get(f"{runtime.upper()}_PID", "")
    pid = int(told) if _is_pid(told) else os.getppid()
    try:
        for _ in range(MAX_ANCESTORS):
            if not (process := _describe(pid)):
                break
            if _is_pid(told) or _runs(runtime, process.command):
                return f"{pid}/{process.started}/{_namespace()}"
            pid = process.parent
    except OSError:  # A sandbox has refused.
        pass
    return ""


def running(stored: str) -> bool | None:
    """None if we cannot tell."""
    pid, started, namespace = f"{stored}//".split("/")[:3]
    if not _is_pid(pid):
        return None
    try:
        process = _describe(int(pid))
        if process and process.started == started:
            return True
        if namespace:
            return False if namespace == _namespace() else None
        if ":" in started:  # A time of day from `ps`, which psutil's cannot be compared with.
            return None if process else False
        return None if _predates_namespace(started) else False
    except OSError:
        return None


def _is_pid(word: str) -> bool:
    return word.isdecimal() and len(word) < 10


def _runs(runtime: str, command: list[str]) -> bool:
    """A word with a space is a path, or else a script that may just mention the runtime."""
    paths = (word for word in command[:4] if " " not in word or os.path.isfile(word))
    programs = (os.path.basename(path).partition(".")[0] for path in paths)
    return runtime in programs and "hook" not in command[:4]


def _namespace() -> str:
    """Where pids mean what they mean here. A container or a sandbox may have its own."""
    if sys.platform == "linux":
        return os.readlink("/proc/self/ns/pid").strip("pid:[]")
    else:
        return sys.platform


def _predates_namespace(started: str) -> bool:
    """If so, it cannot be seen from here: nothing in a namespace is older than its first pid."""
    if sys.platform != "linux" or not started.isdecimal():
        return False
    first = _describe(1)
    return not first or int(started) < int(first.started)


def _describe(pid: int) -> Process | None:
    """None if no such process lives. Raises OSError if the system will not say."""
    return _from_proc(pid) if sys.platform == "linux" else _from_psutil(pid)


def _from_proc(pid: int) -> Process | None:
    try:
        stat = files.read(f"/proc/{pid}/stat").rpartition(b")")[2].decode().split()
        command = files.read(f"/proc/{pid}/cmdline", 4096).decode(errors="replace")
    except ProcessLookupError:
        return None
    alive = stat and stat[0] != "Z"
    return Process(int(stat[1]), stat[19], command.split("\0")) if alive else None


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
