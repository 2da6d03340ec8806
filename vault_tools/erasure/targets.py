"""Erasing exactly what was named, by where each copy came from and never by its words.

An erasure takes the copies first and the original last. So whatever stops it, the item can still
be found, and the same command finishes the job.
"""

import re

from vault_tools.capture import journal
from vault_tools.erasure import stale
from vault_tools.erasure.copies import Erasure
from vault_tools.erasure.derived import DraftErasure
from vault_tools.erasure.kinds import CandidateErasure, SessionErasure, TurnErasure
from vault_tools.erasure.origins import turn_in
from vault_tools.formats import notes
from vault_tools.memory import drafts, items, promoted, tombstones
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import Item, Report
from vault_tools.memory.session.model import Session
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault


def find(catalog: Catalog, name: str) -> Item | Draft:
    """Also a session or a turn that no note shows, since its journal may still hold it all."""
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
        named = [orphan for orphan in stale.orphans(catalog) if orphan.id.startswith(name)]
        if len(named) != 1:
            raise
        return named[0]


def _report_in_journal(catalog: Catalog, name: str) -> Report | None:
    parts = re.fullmatch(r"(.+)#(\d{1,9})", name)
    if parts and isinstance(session := items.find(catalog, parts[1]), Session):
        turn = turn_in(journal.read(catalog.vault, session.id), int(parts[2]), session.turn_count)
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


def erasure(catalog: Catalog, item: Item | Draft) -> Erasure:
    if isinstance(item, Draft):
        return DraftErasure(catalog, item)
    if isinstance(item, Session):
        return SessionErasure(catalog, item)
    if isinstance(item, Report):
        return TurnErasure(catalog, item)
    if isinstance(item, Candidate):
        return CandidateErasure(catalog, item)
    raise VaultError(f"a commit cannot be forgotten alone; forget {item.session.id}")


def backing(catalog: Catalog, item: Item | Draft, others: set[str]) -> list[str]:
    """The wiki notes that were promoted from an item, from a part of it, or from some others."""
    gone = {item.id, *others}

    def is_gone(name: str) -> bool:
        return name in gone or name.startswith(f"{item.id}#") or items.turn_range(name)[0] in gone

    made = promoted.everything(catalog)
    return sorted({note.path for note in made if any(is_gone(one.id) for one in note.sources)})
