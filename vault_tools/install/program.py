"""How hooks find the program: Obsidian and editors run them with no virtualenv on PATH."""

import json
import os
import re
import shlex
import sys

from vault_tools import runtimes
from vault_tools.system import files
from vault_tools.vault import Vault

CANNOT_START = (
    "vault-memory cannot start, as happens after an upgrade of Python, so this session has no "
    "memory and is not recorded. The user must install it again, and then run `vault-memory init`."
)
_VERSION = rb"(?m)^# Version (\d+)\."


def location() -> str:
    """Return the running command, by the name it was called: pipx and uv keep that link stable."""
    import shutil
    import sysconfig

    path = sys.argv[0]
    if not os.path.basename(path).startswith("vault-memory"):
        path = os.path.join(sysconfig.get_path("scripts"), "vault-memory")
    return os.path.abspath(shutil.which(path) or path).replace(os.sep, "/")


def script(name: str, **values: str) -> bytes:
    """Return a file from hooks/, with its @NAMES@ filled in."""
    content = files.packaged("hooks", name)
    for key, value in values.items():
        content = content.replace(f"@{key.upper()}@", value)
    return os.fsencode(content)


def launcher(vault: Vault) -> str:
    """Return the path of this clone's copy of hooks/run.sh, which starts the program."""
    return os.path.join(vault.state, "run")


def _launcher_for(program: str) -> bytes:
    """Return the launcher, with each runtime's way to say that the program cannot start."""
    cases = []
    for runtime in runtimes.every():
        notice = json.dumps(runtime.adapter({}, "SessionStart").notice(CANNOT_START))
        cases.append(f"\t{runtime.name}) printf '%s\\n' {shlex.quote(notice)} ;;")
    return script("run.sh", notices="\n".join(cases), program=shlex.quote(program))


def write_launcher(vault: Vault, program: str) -> None:
    files.write(launcher(vault), _launcher_for(program), 0o755)
    os.chmod(launcher(vault), 0o755)


def is_outdated(vault: Vault) -> bool:
    """Return whether the launcher states another version than ours. Every commit asks this."""
    content = files.read(launcher(vault))
    current = re.findall(_VERSION, script("run.sh"))
    return bool(content) and re.findall(_VERSION, content) != current


def has_current_launcher(vault: Vault, program: str) -> bool:
    return files.read(launcher(vault)) == _launcher_for(program)


def on_path(vault: Vault) -> str:
    """Return the copy that the launcher takes when the recorded one is gone, or "" if none."""
    path = files.executable("vault-memory")
    folder = os.path.join(os.path.realpath(os.path.dirname(path)), "")
    if folder.startswith((vault.root + os.sep, vault.home + os.sep)):
        return ""  # It may have come with a pull.
    return path
