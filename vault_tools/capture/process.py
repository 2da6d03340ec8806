"""Is the agent behind a session still running? Its process says so; its silence does not."""

import os
import sys

from vault_tools import files


def _describe(pid: int) -> tuple[int, str, list[str]] | None:
    """(parent, start time, first arguments) of a live process."""
    if sys.platform == "linux":
        try:
            stat = files.read(f"/proc/{pid}/stat").rpartition(b")")[2].decode().split()
            command = files.read(f"/proc/{pid}/cmdline", 4096).decode(errors="replace")
        except OSError:
            return None
        alive = stat and stat[0] != "Z"
        return (int(stat[1]), stat[19], command.split("\0")[:4]) if alive else None
    if sys.platform == "win32":  # No cheap way to ask: callers go by the time of the last event.
        return None
    import subprocess

    ask = ["/bin/ps", "-o", "ppid=,lstart=,command=", "-p", str(pid)]
    words = subprocess.run(ask, capture_output=True, env={}).stdout.decode(errors="replace").split()
    return (int(words[0]), words[4], words[6:10]) if words else None


def agent(runtime: str) -> str:
    """`pid/start time` of the agent that called this hook; nothing if we cannot tell."""
    told = os.environ.get(f"{runtime.upper()}_PID", "")
    pid = int(told) if told.isdecimal() else os.getppid()
    for _ in range(3):
        if not (described := _describe(pid)):
            return f"{told}/gone" if told.isdecimal() and sys.platform != "win32" else ""
        parent, started, command = described
        programs = (os.path.basename(word).partition(".")[0] for word in command if " " not in word)
        if told.isdecimal() or (runtime in programs and "hook" not in command):
            return f"{pid}/{started}"
        pid = parent
    return ""


def running(process: str) -> bool | None:
    pid, _, started = process.partition("/")
    if not pid.isdecimal() or sys.platform == "win32":
        return None
    described = _describe(int(pid))
    return bool(described and described[1] == started)
