"""Running the command in the test's own process, as starting Python costs more than most commands.

`run` calls the real entry point with what a new process would have. `serve` starts a real program,
such as git, and answers the calls that its hooks make to `stand_in.sh` in the same way.
"""

import functools
import gc
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path

import pytest

from vault_tools.__main__ import main

QUEUE_VARIABLE = "VAULT_TEST_QUEUE"
TIMEOUT_SECONDS = 120


class AbruptExit(BaseException):
    """What `os._exit` raises here."""


def write_stand_in(folder):
    """Write the stand-in and its queue in a folder, and return the stand-in's path."""
    script = Path(__file__).with_name("stand_in.sh").read_text()
    program = folder / "vault-memory"
    program.write_text(script.replace("@PYTHON@", shlex.quote(sys.executable)))
    program.chmod(0o755)
    os.mkfifo(folder / "queue")
    return str(program)


def is_possible(command, env):
    """Return whether this process can do for a new one."""
    if threading.current_thread() is not threading.main_thread():
        return False  # Threads share one environment and one working folder.
    if command[1:2] == ["mcp"]:
        return False  # The server takes the standard streams for good.
    # Python reads these only as it starts.
    has_options = any(name.startswith(("PYTHON", "LC_")) for name in env)
    return not has_options and env.get("LANG") == "C.UTF-8"


def run(command, cwd, env, stdin, parent=None):
    """Run the command here, and return what `subprocess.run` would."""
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setattr(sys, "argv", command)
        patch.setattr(os, "getppid", lambda: parent or os.getpid())
        patch.setattr(os, "_exit", _exit_abruptly)
        patch.setattr(tempfile, "tempdir", tempfile.gettempdir())
        stdout, stderr = stack.enter_context(_standard_streams(stdin, patch))
        stack.enter_context(chdir(cwd))
        stack.enter_context(_environment(env))
        stack.enter_context(_alarm())
        stack.enter_context(_own_memory(patch))
        tempfile.tempdir = None
        code = _call_main()
        return subprocess.CompletedProcess(command, code, _written(stdout), _written(stderr))


def serve(stand_in, command, cwd, env, stdin):
    """Run a real program to its end, and meanwhile answer each call to the stand-in."""
    queue_path = Path(stand_in).with_name("queue")
    env = {**env, QUEUE_VARIABLE: str(queue_path)}
    with open(queue_path, "r+b", buffering=0) as queue, ThreadPoolExecutor(1) as pool:
        running = pool.submit(spawn, command, cwd, env, stdin)
        running.add_done_callback(lambda _: queue.write(b"\n"))
        while call := queue.readline().strip():
            _answer(stand_in, os.fsdecode(call))
    return running.result()


def spawn(command, cwd, env, stdin):
    return subprocess.run(
        command, cwd=cwd, env=env, input=stdin, capture_output=True, timeout=TIMEOUT_SECONDS
    )


def _answer(stand_in, call):
    """Carry out the request that the stand-in wrote, and give it the output and the exit code."""
    request = os.fsdecode(Path(f"{call}.request").read_bytes())
    cwd, parent, count, *words = request.split("\0")[:-1]
    args, variables = words[: int(count)], words[int(count) :]
    env = dict(variable.split("=", 1) for variable in variables)
    del env[QUEUE_VARIABLE]  # This process is busy, so what the command starts gets a real one.
    code = 1
    try:
        done = run([stand_in, *args], cwd, env, Path(f"{call}.stdin").read_bytes(), int(parent))
        Path(f"{call}.stdout").write_bytes(done.stdout)
        Path(f"{call}.stderr").write_bytes(done.stderr)
        code = done.returncode
    finally:
        Path(f"{call}.status").write_text(f"{code}\n")
        os.remove(f"{call}.status")


def _call_main():
    """Call the entry point, end as Python would, and return the exit code."""
    try:
        code = main()
    except AbruptExit as stop:
        return stop.args[0]  # What was not flushed is lost.
    except SystemExit as stop:
        code = stop.code or 0
    except Exception:
        traceback.print_exc()
        code = 1
    sys.stdout.flush()
    sys.stderr.flush()
    return code


def _exit_abruptly(code):
    raise AbruptExit(code)


def _written(file):
    file.seek(0)
    return file.read()


@contextmanager
def _standard_streams(stdin, patch):
    """Put files behind descriptors 0 to 2 and `sys`'s streams, and yield the two for output."""
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(3)]
        files[0].write(stdin)
        files[0].seek(0)
        streams = (
            ("stdin", "r", "surrogateescape"),
            ("stdout", "w", "surrogateescape"),
            ("stderr", "w", "backslashreplace"),
        )
        for number, (name, mode, errors) in enumerate(streams):
            original = os.dup(number)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, number)
            os.dup2(files[number].fileno(), number)
            options = {"encoding": "utf-8", "errors": errors, "closefd": False}
            patch.setattr(sys, name, stack.enter_context(open(number, mode, **options)))
        yield files[1:]


@contextmanager
def _environment(env):
    original = dict(os.environ)
    _set_environment(env)
    try:
        yield
    finally:
        _set_environment(original)


def _set_environment(env):
    os.environ.clear()
    os.environ.update(env)
    time.tzset()


@contextmanager
def _alarm():
    """Fail a command that hangs. A hook sets an alarm of its own, which must not outlive it."""
    original = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the command hangs"))
    signal.alarm(TIMEOUT_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, original)


@contextmanager
def _own_memory(patch):
    """Start with empty caches, and at the end close the files that the command left open."""
    thresholds = gc.get_threshold()
    _clear_caches()
    gc.freeze()  # The collection below then looks only at what the command made.
    patch.setattr(gc, "freeze", lambda: None)
    try:
        yield
    finally:
        _clear_caches()
        gc.collect()
        gc.unfreeze()
        gc.set_threshold(*thresholds)


def _clear_caches():
    for function in _cached_functions(len(sys.modules)):
        function.cache_clear()


@functools.lru_cache(maxsize=1)
def _cached_functions(_module_count):
    """Return the package's cached functions. They are looked for again after any import."""
    found = set()
    for name, module in list(sys.modules.items()):
        if name.startswith("vault_tools."):
            found.update(value for value in vars(module).values() if hasattr(value, "cache_clear"))
    return found
