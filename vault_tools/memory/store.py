"""The way in for everything that reads or changes notes: one at a time, and up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import takewhile

from vault_tools import failures, files, git
from vault_tools.capture import caller, journal, outbox
from vault_tools.memory import database, scan
from vault_tools.memory.catalog import FILE, Catalog
from vault_tools.memory.session import fold
from vault_tools.vault import Vault


@contextmanager
def opened(
    vault: Vault, *, quick: bool = False, only: str | None = None, reading: bool = False
) -> Iterator[Catalog]:
    """Lock the store, notice people's edits and fold pending events.

    `quick` is for hooks, whose cost must not grow with the store; `only` folds a single session.
    With `reading`, a store that is locked, full or read-only is read as it stands.
    """
    if not quick:
        git.check_memory_untracked(vault)
    path, hurried = vault.private(FILE), quick and reading
    with ExitStack() as stack:
        try:
            stack.enter_context(files.locked(vault.private("cache/lock"), 5 if quick else 60))
            try:
                catalog = _caught_up(vault, stack, quick, only, hurried)
            except sqlite3.DatabaseError as error:
                if not database.is_damage(error):
                    raise
                database.discard(path)
                catalog = _caught_up(vault, stack, quick, only, hurried)
        except (OSError, sqlite3.Error, files.Busy) as error:
            if not reading:
                raise
            in_sandbox = not quick and outbox.is_refusal(error) and caller.agents()
            if not isinstance(error, files.Busy) and not in_sandbox:
                failures.log_error(vault, "notes could not be updated", error)
            catalog = stack.enter_context(closing(Catalog.scratch(vault)))
            scan.refresh(catalog, quick=quick)
        try:
            yield catalog
            catalog.save()
        except sqlite3.DatabaseError as error:
            if database.is_damage(error):
                catalog.close()
                database.discard(path)
            raise


def _caught_up(
    vault: Vault, stack: ExitStack, quick: bool, only: str | None, hurried: bool
) -> Catalog:
    with ExitStack() as attempt:  # Windows cannot discard a damaged catalog that is still open.
        catalog = attempt.enter_context(closing(Catalog(vault, vault.private(FILE))))
        if only:
            fold.fold(catalog, journal.key(only))
        else:
            scan.refresh(catalog, quick=quick)
            fold_pending(catalog, scan.HOOK_SECONDS if hurried else float("inf"))
        catalog.save()
        stack.push(attempt.pop_all())
    return catalog


def fold_pending(catalog: Catalog, seconds: float = float("inf")) -> None:
    """What there is no time for stays pending."""
    deadline = time.monotonic() + seconds
    for name in takewhile(lambda _: time.monotonic() < deadline, journal.pending(catalog.vault)):
        try:
            fold.fold(catalog, name)
        except Exception as error:
            if not failures.is_bug(error):
                raise
            # One session must not stop them all. Its next event brings another try.
            failures.log_error(catalog.vault, f"journal/{name}.jsonl was not folded", error)
            files.remove(journal.marker(catalog.vault, name))


def settle(vault: Vault, session: str | None = None) -> None:
    """Bring one session's note up to date, or all. If the store is busy, the next reader will."""
    with suppress(files.Busy), opened(vault, quick=True, only=session):
        pass
