"""The versions of files that this machine has merged and since moved on from, by their blob ids.

A remote that was restored, or filled again by a machine that was behind, shares no history with
us. If it offers one of these, we still know that ours is the later version.
"""

import os

from vault_tools.sync.repository import Tree
from vault_tools.sync.state import FOLDER
from vault_tools.system import files
from vault_tools.vault import Vault

_FILE = f"{FOLDER}/past"
_ID_CHARS = 12
_MAX_BYTES = 13_000_000  # The latest million.


def add(vault: Vault, old: Tree, new: Tree) -> None:
    """Remember what one state of the remote held and the next does not."""
    replaced = old.blobs.items() - new.blobs.items()
    if replaced:
        with open(files.create(vault.private(_FILE), os.O_WRONLY | os.O_APPEND), "wb") as file:
            file.write("".join(f"\n{blob[:_ID_CHARS]}" for _, blob in replaced).encode())


def within(vault: Vault, remote: Tree) -> Tree:
    """Return the remote's files that we have merged before. They serve as a base."""
    known = set(files.decode(files.tail(vault.private(_FILE), _MAX_BYTES)).split())
    blobs = {name: blob for name, blob in remote.blobs.items() if blob[:_ID_CHARS] in known}
    return Tree("", blobs, 0)
