"""Running an agent's hook commands as its client would, to see that they reach the program."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from vault_tools.install.commands import Commands
from vault_tools.runtimes.adapter import TRIAL
from vault_tools.runtimes.payload import Json
from vault_tools.runtimes.setup import HOOK_SECONDS, Setup
from vault_tools.system import files, text
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

_SIGN_OF_LIFE = "started"


class NoShell(VaultError):
    """The client's shell cannot be run from here, so nothing is known of the commands."""


def failure(vault: Vault, commands: Commands) -> str:
    """Why some of the hooks' commands do not reach us; nothing if all do."""
    setup = commands.runtime.setup
    shell = _shell(setup)
    key = setup.powershell_key if "-Command" in shell else "command"
    lines: set[str] = set()

    def note_its_line(extra: str = "", **options: object) -> Json:
        entry = commands.hook(extra)
        lines.add(entry.get(key) or entry["command"])
        return entry

    setup.hooks(note_its_line)
    with ThreadPoolExecutor() as pool:
        return max(pool.map(partial(_failure_of, vault, shell), lines), default="")


def _shell(setup: Setup) -> list[str]:
    if sys.platform != "win32":
        return [files.executable(setup.posix_shell), "-c"]
    git_home = os.path.dirname(os.path.dirname(files.executable("git")))
    git_bash = os.path.join(git_home, "bin", "bash.exe")
    if setup.prefers_git_bash and os.path.isabs(git_bash) and os.path.isfile(git_bash):
        return [git_bash, "-c"]
    powershell = files.executable("pwsh") or files.executable("powershell")
    return [powershell, "-NoProfile", "-NonInteractive", "-Command"]


def _failure_of(vault: Vault, shell: list[str], command: str) -> str:
    word = os.urandom(4).hex()
    done = _run(vault, shell, command, json.dumps({TRIAL: word}))
    if word.encode() in done.stdout and not done.returncode:
        return ""
    if _SIGN_OF_LIFE.encode() not in _run(vault, shell, f"echo {_SIGN_OF_LIFE}", "").stdout:
        raise NoShell("its shell does not run here")
    said = text.line(files.decode(done.stderr), 200) or "it gives no answer"
    return f"in {os.path.basename(shell[0])}, {said}"


def _run(
    vault: Vault, shell: list[str], command: str, stdin: str
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            [*shell, command],
            cwd=vault.root,
            input=stdin.encode(),
            capture_output=True,
            timeout=HOOK_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(shell, 1, b"", type(error).__name__.encode())
