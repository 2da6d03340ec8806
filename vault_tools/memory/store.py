"""The way in for everything that reads or changes notes: one at a time, and up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from vault_tools import failures, files, git, notes
from vault_tools.capture import journal
from vault_tools.memory import catalog, database
from vault_tools.memory.catalog import HOOK_SECONDS, Catalog
from vault_tools.memory.session import fold
from vault_tools.notes import Value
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
    path = vault.private(catalog.FILE)
    with ExitStack() as stack:
        try:
            stack.enter_context(files.locked(vault.private("cache/lock"), 5 if quick else 60))
            try:
                found = _caught_up(vault, path, stack, quick, only)
            except sqlite3.DatabaseError as error:
                if not database.is_damage(error):
                    raise
                database.discard(path)
                found = _caught_up(vault, path, stack, quick, only)
        except (OSError, sqlite3.Error, files.Busy) as error:
            if not reading:
                raise
            if not isinstance(error, files.Busy):
                failures.log(vault, f"notes could not be updated: {failures.describe(error)}")
            found = Catalog.scratch(vault)
            stack.enter_context(closing(found.db))
            found.refresh(seconds=HOOK_SECONDS if quick else None)
        try:
            yield found
            found.db.commit()
        except sqlite3.DatabaseError as error:
            if database.is_damage(error):
                database.discard(path)
            raise


def _caught_up(vault: Vault, path: str, stack: ExitStack, quick: bool, only: str | None) -> Catalog:
    connection = database.connect(path, catalog.SCHEMA, catalog.VERSION)
    found = Catalog(vault, stack.enter_context(closing(connection)))
    if only:
        fold.fold(found, journal.key(only))
    else:
        found.refresh(seconds=HOOK_SECONDS if quick else None)
        fold_pending(found)
    connection.commit()
    return found


def fold_pending(found: Catalog) -> None:
    for name in journal.pending(found.vault):
        try:
            fold.fold(found, name)
        except (KeyError, TypeError, ValueError, AttributeError):  # One session, not all of them.
            failures.log(found.vault, f"journal/{name}.jsonl holds an event that was altered")
            files.remove(journal.marker(found.vault, name))


def settle(vault: Vault, session: str) -> None:
    """Bring one session's note up to date. If another process is busy, the next reader will."""
    try:
        with opened(vault, quick=True, only=session):
            pass
    except files.Busy:
        pass


def mark(found: Catalog, path: str, **values: Value) -> None:
    """Set properties of a note."""
    while True:
        data = notes.read(path)
        note = notes.parse(data)
        note.set(**values)
        if files.write(path, note.text().encode(), expect=data):
            return found.read(path)
