"""Bringing a store of format 1 up to format 2. Code that knows only of old data belongs here.

Each step may be repeated, and changes each file in one write. So after a kill, a full disk or a
hook's deadline, the next run goes on from there. The file `format` is written once all are done.
"""

import sqlite3
from collections.abc import Callable

from vault_tools import failures
from vault_tools.formats import notes
from vault_tools.memory import store
from vault_tools.memory.catalog import Catalog
from vault_tools.migration import review
from vault_tools.system import files
from vault_tools.system.deadline import NEVER, Deadline
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

# A session's note needs no step. It has no checksum, so the store takes it for an edited one, and
# gives it its tags. The same goes for one that comes later, from a backup or from the remote.
STEPS: tuple[Callable[[Catalog], None], ...] = (
    review.renew_inboxes,
    review.number_replies,
    review.keep_promoted_rules,
    review.rename_drafts_made_again,
)


def run(vault: Vault, deadline: Deadline = NEVER) -> None:
    """Migrate the store. If that fails, it can still be read, and the next run tries again."""
    try:
        with store.opened(vault, deadline) as catalog:
            for step in STEPS:
                step(catalog)
            files.write(vault.format_file, f"{notes.FORMAT}\n".encode())
    except (files.Busy, PermissionError):  # Another process may be at it, or this is a sandbox.
        pass
    except (OSError, sqlite3.Error) as error:
        failures.log_error(vault, "the store was not brought up to format 2", error)
    except VaultError:  # Whatever was asked for meets the same refusal, and reports it.
        pass
