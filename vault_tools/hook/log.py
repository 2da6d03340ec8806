"""Where a hook's failures go: to the error log of the project that the hook is for."""

from contextlib import suppress

from vault_tools import vault as vaults
from vault_tools.vault import Vault


class Log:
    def __init__(self, hook: str) -> None:
        self.hook = hook
        self.vault: Vault | None = None  # Until the hook sets it, the current folder decides.

    def failure(self, error: Exception) -> None:
        """Log an error if that is possible and capture is on. This never fails in its turn."""
        from vault_tools import failures

        with suppress(Exception):
            vault = self.vault or vaults.project()
            if vault and vault.ready and not vault.off:
                failures.log_error(vault, f"{self.hook} hook", error)
