"""What waits for a person's review, and marking what has had it."""

from vault_tools import clock, notes, text
from vault_tools.errors import VaultError
from vault_tools.memory import items, scan, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.items import Item, Report
from vault_tools.memory.session.model import Session
from vault_tools.notes import Note
from vault_tools.vault import Vault

OLD_DAYS = 14


def size(catalog: Catalog) -> tuple[int, int]:
    """(how many items wait, how many days the oldest has)."""
    total, oldest = catalog.pending_count_and_start()
    return total, int(clock.age(oldest) // clock.DAY) if oldest else 0


def summary(catalog: Catalog) -> str:
    total, days = size(catalog)
    old = f" The backlog is growing old: the oldest is {days} days." if days >= OLD_DAYS else ""
    verb = "awaits" if total == 1 else "await"
    return f"{text.count(total, 'item')} {verb} `vault-memory review`.{old}" if total else ""


def dismiss(vault: Vault, names: list[str]) -> list[str]:
    """Returns the items' whole ids."""
    with store.opened(vault) as catalog:
        named = [items.find(catalog, name) for name in names]
        if not all(isinstance(item, Session | Candidate) for item in named):
            raise VaultError("only a session or a feedback candidate can be dismissed")
        for item in named:
            mark(catalog, item, "dismissed")
    return [item.id for item in named]


def mark(catalog: Catalog, item: Item, review: str) -> None:
    """`review` is promoted or dismissed. A single turn can only be promoted."""

    def marked(note: Note) -> Note:
        if isinstance(item, Report):
            numbers = dict.fromkeys([*Session(note).promoted_turns, item.turn.number])
            note.set(promoted_turns=" ".join(map(str, numbers)))
        else:
            note.set(review=review)
        return note

    notes.update(item.path, marked)
    scan.take_in(catalog, item.path)
