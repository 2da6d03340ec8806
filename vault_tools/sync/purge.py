"""Taking erased text out of our own git objects at once, with no need for the remote."""

import os

from vault_tools import failures
from vault_tools.sync import run
from vault_tools.sync.state import FOLDER, OBJECTS
from vault_tools.system.errors import VaultError
from vault_tools.vault import STORE, Vault


def now(vault: Vault) -> None:
    """Take out of `.memory/sync/` all text that the store no longer holds.

    Call it after an erasure, once the store is unlocked. It does nothing in a clone with no sync.
    """
    if not os.path.isdir(vault.private(FOLDER)):
        return
    try:
        run.purge(vault)
    except (VaultError, OSError) as error:
        if not os.path.isdir(vault.private(OBJECTS)):  # It was damaged, and has been deleted.
            return
        raise VaultError(
            f"the text has left the notes, but may remain in {STORE}/{FOLDER}/ "
            f"({failures.describe(error)}); run `vault-memory sync`, or delete that folder"
        ) from None
