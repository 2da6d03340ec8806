"""What a client must find in a project's settings to call our hooks and start our MCP server."""

from typing import Any

from vault_tools.runtimes.payload import Json

HOOK_SECONDS = 30
HookEntries = dict[str, list[Any]]  # By the client's name for each moment.


class Setup:
    """Paths are relative to the root. The MCP file may be JSON or TOML; the hooks file is JSON."""

    hooks_file: str
    mcp_file: str
    signs: tuple[str, ...]  # Files that show that a project uses this client.

    plugin = ""  # A file of hooks/, which then is the whole hooks file.
    hooks_version = 0  # The `version` that the hooks file must state, if any.
    servers_key = "mcpServers"
    left = ""  # What only the user can do.
    keeps_reminding = False  # `status` repeats `left` even after events have come.

    def hooks(self, call: str) -> HookEntries:
        """`call` is the shell command `PROGRAM hook RUNTIME`."""
        return {}

    def server(self, command: list[str]) -> Json:
        return {"command": command[0], "args": command[1:]}


def handler(call: str, **options: object) -> Json:
    """Any exit code but 0, even that of a missing program, blocks the prompt in some client."""
    return {"type": "command", "command": f"{call} 2>/dev/null || true", **options}
