"""The rig's `sh.exe`, which is no shell. It knows what our own hooks would call, and how git
reaches a remote that is a path.

So real git starts vault-memory at the real moments, though no line of the hook files runs.
Asked for anything else, it leaves a mark by which the test is skipped.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

MARK = "needs-a-shell"
_AGENT_HOOK = r"vault-memory.* (hook \w+(?: --part \d+| \w+)?)"


def _call(args: list[str]) -> list[str]:
    """The arguments that vault-memory would get."""
    if args[0] == "-c":
        match = re.search(_AGENT_HOOK, args[1])
        return match[1].split() if match else []
    hook = Path(args[0])
    is_only_ours = hook.read_bytes().endswith(b"vault-memory added.\n")
    chains = (hook.parent.with_name("earlier-hooks") / hook.name).exists()
    return ["hook", "git", hook.name, *args[1:]] if is_only_ours and not chains else []


def sh() -> int:
    if sys.argv[1] == "-c" and sys.argv[2].startswith(("git-upload-pack ", "git-receive-pack ")):
        server, path = shlex.split(sys.argv[2])
        return subprocess.call(["git", server.removeprefix("git-"), path])
    from vault_tools.__main__ import main as vault_memory

    if call := _call(sys.argv[1:]):
        sys.argv = [str(Path(sys.prefix, "Scripts", "vault-memory.exe")), *call]
        return vault_memory()
    (Path.home() / MARK).touch()
    return 127


def cat() -> None:
    """For the tests, a process that lives until its input ends."""
    sys.stdout.buffer.write(sys.stdin.buffer.read())


def true() -> None:
    """An editor that changes nothing."""
