"""What a client must find in a project's settings to call our hooks and start our MCP server."""

from typing import Any, Protocol

from vault_tools.runtimes.payload import Json

HOOK_SECONDS = 30
HookEntries = dict[str, list[Any]]  # By the client's name for each moment.


class Handler(Protocol):
    """A function that makes an entry which runs `vault-memory hook RUNTIME EXTRA`.

    An entry that is `for_long_notes` does not start the program while the project notes are short.
    """

    def __call__(
        self, extra: str = "", *, for_long_notes: bool = False, **options: object
    ) -> Json: ...


class Setup:
    """The base class of each runtime's `Settings`.

    Paths are relative to the root. The MCP file may be JSON or TOML; the hooks file is JSON.
    """

    hooks_file: str
    mcp_file: str
    signs: tuple[str, ...]  # Files that show that a project uses this client.

    plugin = ""  # A file of hooks/, which then is the whole hooks file.
    hooks_version = 0  # The `version` that the hooks file must state, if any.
    servers_key = "mcpServers"
    skills_folder = ".agents/skills"
    left = ""  # The step of the setup that is left to the user, as `init` prints it.
    keeps_reminding = False  # `status` repeats `left` even after events have come.
    approves_commands = False  # A command that changes is skipped until the user approves it.
    transcript_days = 0  # It deletes a transcript after this many days, if at all.

    takes_comments = True  # If not, it ignores a whole JSON file that holds one.
    names_hooks = False  # It shows an entry's `name` while that runs, or else the whole command.

    posix_shell = "sh"
    prefers_git_bash = False  # On Windows, it prefers that to PowerShell.
    powershell_key = ""  # Where an entry may hold a command for Windows alone.

    def hooks(self, handler: Handler) -> HookEntries:
        """Return our entries for the hooks file."""
        return {}

    def server(self, command: list[str]) -> Json:
        """Return the entry of the MCP file that starts a command."""
        return {"command": command[0], "args": command[1:]}
