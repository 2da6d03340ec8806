"""Erasing exactly what was named, by where each copy came from and never by its words.

An erasure takes the copies first and the original last. So whatever stops it, the item can still
be found, and the same command finishes the job.
"""

from vault_tools import notes
from vault_tools.capture import journal
from vault_tools.errors import VaultError
from vault_tools.memory import items, promoted, stale, tombstones
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.forget.erasure import Erasure
from vault_tools.memory.forget.kinds import CandidateErasure, SessionErasure, TurnErasure
from vault_tools.memory.items import Item, Report
from vault_tools.memory.session.model import Session


def find(catalog: Catalog, name: str) -> Item:
    """Also a session whose note is unreadable or gone, since its journal may still hold it all."""
    try:
        return items.find(catalog, name)
    except VaultError:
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


def erasure(catalog: Catalog, item: Item) -> Erasure:
    if isinstance(item, Session):
        return SessionErasure(catalog, item)
    if isinstance(item, Report):
        return TurnErasure(catalog, item)
    if isinstance(item, Candidate):
        return CandidateErasure(catalog, item)
    raise VaultError(f"a commit cannot be forgotten alone; forget {item.session.id}")


def backing(catalog: Catalog, item: Item, others: set[str]) -> list[str]:
    """The wiki notes that were promoted from an item, from a part of it, or from some others."""
    made = promoted.everything(catalog)
    sources = {item.id, *others}
    return sorted(
        {n.path for n in made if n.source in sources or n.source.startswith(f"{item.id}#")}
    )
