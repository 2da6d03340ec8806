"""Erasing exactly what was named, by where each copy came from and never by its words.

An erasure takes the copies first and the original last. So whatever stops it, the item can still
be found, and the same command finishes the job.
"""

import re

from vault_tools.capture import journal, pauses
from vault_tools.erasure import copies, kinds, turns, views
from vault_tools.erasure.copies import Erasure, Unfinished
from vault_tools.formats import notes
from vault_tools.memory import checkpoints, drafts, items, promoted, store, tombstones
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import Item, Report
from vault_tools.memory.session.model import Session
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault


def item(vault: Vault, item_id: str) -> list[str]:
    """Erase an item, and return the wiki notes that were promoted from it and remain."""
    with store.opened(vault) as catalog:
        target = find(catalog, item_id)
        erasure = kinds.erasure_of(catalog, target)
        remaining = _promoted_notes(erasure)
        for name, mark in erasure.marks.items():
            tombstones.mark(vault, name, mark)
        carry_out(erasure)
    views.refresh_inboxes(vault)
    return remaining


def whole_conversation(vault: Vault, session: str) -> list[str]:
    """Erase a session with the checkpoints and drafts that it wrote, and record no more of it.

    Returns the wiki notes that were promoted from it, and remain.
    """
    pauses.seal(vault, session)
    checkpoints.erase_those_of(vault, session)
    for draft in drafts.pending(vault):
        if draft.session == session:
            item(vault, draft.id)
    tombstones.add(vault, session)  # By this it is found, even if nothing of it was stored.
    return item(vault, session)


def carry_out(erasure: Erasure) -> None:
    """Run the steps of an erasure in order. Raises Unfinished if some of the text may remain."""
    drafted = {draft.id for draft in erasure.derived_drafts()}
    views.drop_cards(erasure.catalog, erasure.affected, drafted, subject=erasure.item.id)
    views.discard_index(erasure.vault)
    erasure.erase_copies()
    erasure.erase_rules_and_drafts()
    erasure.erase_original()
    views.discard_index(erasure.vault)  # A search may have been building it meanwhile.
    if erasure.problems:
        raise Unfinished(erasure.item.id, erasure.problems)


def _promoted_notes(erasure: Erasure) -> list[str]:
    """Return the wiki notes that were promoted from an item, a part of it, or a copy of it."""
    item_id = erasure.item.id
    erased = {item_id, *erasure.affected}
    paths = set()
    for note in promoted.everything(erasure.catalog):
        for source in note.sources:
            owner, _ = items.turn_range(source.id)
            if source.id in erased or owner in erased or source.id.startswith(f"{item_id}#"):
                paths.add(note.path)
    return sorted(paths)


def find(catalog: Catalog, name: str) -> Item | Draft:
    """Return the item that an id names.

    It also finds a session or a turn that no note shows, since its journal may still hold it all.
    """
    if drafts.is_id(name):
        return drafts.find(catalog.vault, name)
    if (owner := items.turn_range(name)[0]) and not catalog.paths_of(name):
        raise VaultError(f"forget one turn at a time, or the whole of {owner}")
    try:
        return items.find(catalog, name)
    except VaultError:
        if report := _report_in_journal(catalog, name):
            return report
        known = ":" in name and (
            journal.exists(catalog.vault, name) or tombstones.has(catalog.vault, name)
        )
        if known and "#" not in name:
            note = notes.Note()
            note.set(id=name)
            return Session(note)
        named = [orphan for orphan in copies.orphans(catalog) if orphan.id.startswith(name)]
        if len(named) != 1:
            raise
        return named[0]


def _report_in_journal(catalog: Catalog, name: str) -> Report | None:
    parts = re.fullmatch(r"(.+)#(\d{1,9})", name)
    if parts and isinstance(session := items.find(catalog, parts[1]), Session):
        timeline = journal.read(catalog.vault, session.id)
        turn = turns.find_in_journal(timeline, int(parts[2]), session.turn_count)
        return Report(session, turn) if turn else None
    return None


def comes_only_from(vault: Vault, item: Item | Draft, session: str) -> bool:
    """Return whether an item is a session's own capture, or a draft of its own that still waits."""
    if isinstance(item, Draft):
        return item.is_pending and item.session == session
    if isinstance(item, Candidate):
        own_events = {event.id for event in journal.read(vault, session)}
        return item.review == "pending" and bool(item.seen) and own_events.issuperset(item.seen)
    return items.session_id_of(item) == session
