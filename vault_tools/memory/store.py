"""The way in for everything that reads or changes notes: one at a time, and up to date."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import partial

from vault_tools import failures
from vault_tools.capture import caller, journal, outbox
from vault_tools.memory import database, fold, scan
from vault_tools.memory.catalog import FILE, Catalog
from vault_tools.system import files
from vault_tools.system.deadline import NEVER, Deadline
from vault_tools.vault import Vault

HOOK_LOCK_SECONDS = 5
COMMAND_LOCK_SECONDS = 60


@contextmanager
def opened(vault: Vault, deadline: Deadline = NEVER, *, reading: bool = False) -> Iterator[Catalog]:
    """Lock the store, notice people's edits, fold pending events, and give its catalog.

    With `reading`, a store that is locked, full or read-only is read as it stands.
    """
    if reading or not deadline.is_set:  # A hook that only adds to the store can spare the call.
        vault.require_untracked_store()

    def catch_up(catalog: Catalog) -> None:
        scan.refresh(catalog, deadline)
        fold_pending(catalog, deadline.step(scan.HOOK_SECONDS) if reading else deadline)

    with ExitStack() as stack:
        try:
            catalog = stack.enter_context(_locked(vault, deadline, catch_up))
        except (OSError, sqlite3.Error, files.Busy) as error:
            if not reading:
                raise
            in_sandbox = not deadline.is_set and outbox.is_refusal(error) and caller.agents()
            if not isinstance(error, files.Busy) and not in_sandbox:
                failures.log_error(vault, "notes could not be updated", error)
            catalog = stack.enter_context(closing(Catalog.scratch(vault)))
            scan.refresh(catalog, deadline)
        yield catalog


def as_it_stands(vault: Vault, deadline: Deadline) -> AbstractContextManager[Catalog]:
    """Lock the store and give its catalog, for a caller that has just had it brought up to date."""
    return _locked(vault, deadline, lambda _: None)


def fold_session(vault: Vault, session: str, deadline: Deadline) -> None:
    """Bring one session's note up to date. Under a deadline, a busy store is left for later."""
    try:
        with _locked(vault, deadline, lambda catalog: fold.fold(catalog, journal.key(session))):
            return
    except files.Busy:
        if not deadline.is_set:
            raise


def fold_all(vault: Vault, deadline: Deadline) -> None:
    """Fold every pending event, unless the store is busy: then the next reader will.

    The deadline limits only the wait for the store, and the look for people's edits.
    """
    with suppress(files.Busy), opened(vault, deadline) as catalog:
        fold_pending(catalog)


def fold_pending(catalog: Catalog, deadline: Deadline = NEVER) -> None:
    """Fold each session that has new events or edits. What there is no time for stays pending."""
    vault = catalog.vault
    for name in journal.pending(vault):
        if deadline.has_passed:
            return
        if not _succeeds(vault, f"journal/{name}.jsonl", partial(fold.fold, catalog, name)):
            files.remove(journal.marker(vault, name))  # Its next event brings another try.
    for relative in catalog.edited_paths(only_unchecked=True):
        if deadline.has_passed:
            return
        path = vault.private(relative)
        if not _succeeds(vault, relative, partial(fold.take_in_edits, catalog, path)):
            catalog.see_unchecked(path, False)


def save_edits(catalog: Catalog, item_id: str = "") -> None:
    """Fold and save the edited notes, or one session's, so that older copies can be told apart."""
    fold_pending(catalog)
    for relative in catalog.edited_paths(only_unchecked=False):
        if not item_id or relative in catalog.paths_of(item_id):
            path = catalog.vault.private(relative)
            save = partial(fold.take_in_edits, catalog, path, must_save=True)
            _succeeds(catalog.vault, relative, save)


def _succeeds(vault: Vault, file: str, step: Callable[[], None]) -> bool:
    """Run one session's fold, and log any bug in it: one session must not stop them all."""
    try:
        step()
    except Exception as error:
        if not failures.is_bug(error):
            raise
        failures.log_error(vault, f"{file} was not folded", error)
        return False
    return True


@contextmanager
def _locked(
    vault: Vault, deadline: Deadline, prepare: Callable[[Catalog], None]
) -> Iterator[Catalog]:
    """Hold the store's lock and give its prepared catalog. A damaged one is made anew."""
    path = vault.private(FILE)
    wait = HOOK_LOCK_SECONDS if deadline.is_set else COMMAND_LOCK_SECONDS
    with files.locked(vault.private("cache/lock"), wait):
        try:
            catalog = _prepared(vault, prepare)
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
            database.discard(path)
            catalog = _prepared(vault, prepare)
        try:
            with closing(catalog):
                yield catalog
                catalog.save()
        except sqlite3.DatabaseError as error:
            if database.is_damage(error):
                database.discard(path)
            raise


def _prepared(vault: Vault, prepare: Callable[[Catalog], None]) -> Catalog:
    catalog = Catalog(vault, vault.private(FILE))
    try:
        prepare(catalog)
        catalog.save()
    except BaseException:
        catalog.close()  # Windows cannot discard a damaged catalog that is still open.
        raise
    return catalog
