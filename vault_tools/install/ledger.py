"""What `init` did in this clone, kept in git's own folder for `status` and `uninstall`."""

import json
import os
from contextlib import suppress

from vault_tools.system import files
from vault_tools.vault import Vault


class Ledger:
    def __init__(self, vault: Vault) -> None:
        self._path = os.path.join(vault.state, "installed.json")
        self._root = vault.root
        self.program = ""
        self.agents: list[str] = []
        self.mcp: list[str] = []  # The agents that were given the MCP server.
        self.own: list[str] = []  # Settings files that are this clone's alone: git ignores them.
        with suppress(ValueError):
            vars(self).update(json.loads(files.read(self._path)))

    def lacks_files(self) -> bool:
        return not all(os.path.lexists(os.path.join(self._root, file)) for file in self.own)

    def save(self) -> None:
        values = {key: value for key, value in vars(self).items() if key[0] != "_"}
        files.write(self._path, json.dumps(values, indent=2).encode())
