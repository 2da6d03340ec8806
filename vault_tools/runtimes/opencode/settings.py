"""OpenCode's project settings. It has plugins instead of hooks."""

from vault_tools.runtimes.payload import Json
from vault_tools.runtimes.setup import Setup


class Settings(Setup):
    hooks_file = ".opencode/plugins/vault-memory.js"
    plugin = "opencode.js"
    mcp_file = "opencode.json"
    servers_key = "mcp"
    signs = (".opencode", "opencode.json", "opencode.jsonc")

    def server(self, command: list[str]) -> Json:
        return {"type": "local", "command": command}
