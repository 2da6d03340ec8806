"""What every entry point sees to before and after its own work. Usually that is two file checks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from vault_tools.system.deadline import NEVER, Deadline
from vault_tools.vault import Vault


@contextmanager
def around(vault: Vault | None, deadline: Deadline = NEVER) -> Iterator[None]:
    """Migrate an old store first, and afterwards clear what a person's edits have left behind."""
    if vault and vault.ready and not os.path.exists(vault.format_file):
        from vault_tools import migration

        migration.run(vault, deadline)
    yield
    if vault and os.path.exists(vault.leftovers_mark) and os.access(vault.store, os.W_OK):
        from vault_tools.erasure import leftovers

        leftovers.clear(vault)
