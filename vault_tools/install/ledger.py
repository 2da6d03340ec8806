"""What `init` did in this clone, kept in git's own folder for `status` and `uninstall`."""

import os

from vault_tools.system import state
from vault_tools.vault import Vault


class Ledger:
    def __init__(self, vault: Vault) -> None:
        self._path = os.path.join(vault.state, "installed.json")
        self._root = vault.root
        stored = state.load(self._path, {"program": "", "agents": [], "mcp": [], "own": []})
        self.program: str = stored["program"]  # The path that hooks call; empty if none do.
        self.agents: list[str] = stored["agents"]  # The runtimes that were given hooks.
        self.mcp: list[str] = stored["mcp"]  # The runtimes that were given the MCP server.
        self.own: list[str] = stored["own"]  # Files that are this clone's alone: git ignores them.

    def lacks_files(self) -> bool:
        """Return whether one of this clone's own files is missing from this worktree."""
        return not all(os.path.lexists(os.path.join(self._root, file)) for file in self.own)

    def save(self) -> None:
        values = {"program": self.program, "agents": self.agents, "mcp": self.mcp, "own": self.own}
        state.save(self._path, values)
