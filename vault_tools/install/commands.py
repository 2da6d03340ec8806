"""The commands that agents' settings hold, for each shell that a client may run them in.

A hook's command prints nothing and exits with 0 when the program is gone: in some client, any
other code blocks the prompt.
"""

import re
import shlex
from typing import NamedTuple

from vault_tools.runtimes.payload import Json
from vault_tools.runtimes.runtime import Runtime

# This shell test succeeds if the entries that carry long project notes have nothing to print.
_NOTES_FIT = '"${{{folder}:-.}}/.git/vault-memory/run" notes-fit 2>/dev/null'


def through_git(arguments: str) -> list[str]:
    """Return a command that starts this clone's launcher on any system.

    It works because git runs an alias in a shell of its own. It holds no double quote, which
    Windows PowerShell would drop, and no variable, which some clients would expand.
    """
    launcher = "$(git rev-parse --git-common-dir)/vault-memory/run"
    script = f"exec 2>/dev/null; IFS=; exec {launcher} {arguments}"
    return ["git", "-c", f"alias.vault-memory=!{script}", "vault-memory"]


def in_powershell(path: str, arguments: str) -> str:
    """Return a PowerShell line that calls the program by its path, or else through git."""
    quoted = re.sub("['‘’‚‛]", r"\g<0>\g<0>", path)  # PowerShell takes each of these for a quote.
    otherwise = shlex.join(through_git(arguments))
    call = f"& '{quoted}' {arguments} 2>$null; if ($LASTEXITCODE) {{ throw }}"
    return f"try {{ {call} }} catch {{ {otherwise} }}; exit 0"


class Commands(NamedTuple):
    """The commands in one of a runtime's files."""

    runtime: Runtime
    path: str | None  # The program's, or None for a file that a team shares.

    def hook(self, extra: str = "", *, for_long_notes: bool = False, **options: object) -> Json:
        """Return an entry that calls `hook RUNTIME`. It tries the path first, as that is quick."""
        arguments = f"hook {self.runtime.name} {extra}".strip()
        # This line means the same to a POSIX shell and to PowerShell.
        posix = powershell = f"{shlex.join(through_git(arguments))}; exit 0"
        if self.path and self.path.startswith("/"):
            posix = f"{shlex.quote(self.path)} {arguments} 2>/dev/null || {posix}"
            if for_long_notes:
                posix = f"{_NOTES_FIT.format(folder=self.runtime.project_variable)} || {posix}"
        elif self.path:
            powershell = in_powershell(self.path, arguments)
        entry = {"type": "command", "command": posix}
        setup = self.runtime.setup
        if setup.powershell_key:
            entry[setup.powershell_key] = powershell
        if setup.names_hooks:
            entry["name"] = "vault-memory"
        return entry | options

    def server(self) -> Json:
        """Return the entry that starts our MCP server."""
        arguments = f"mcp --runtime {self.runtime.name}"
        command = [self.path, *arguments.split()] if self.path else through_git(arguments)
        return self.runtime.setup.server(command)
