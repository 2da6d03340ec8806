"""What waits for a person's review."""

from collections.abc import Iterator

from vault_tools import clock, text
from vault_tools.errors import VaultError
from vault_tools.memory import store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.items import Item
from vault_tools.memory.session.model import Session

OLD_DAYS = 14
_PENDING = "FROM notes WHERE review = 'pending'"


def size(found: Catalog) -> tuple[int, int]:
    """(how many items wait, how many days the oldest has)."""
    total, oldest = found.rows(f"SELECT count(*), min(started) {_PENDING}")[0]
    oldest = clock.normal(oldest or "")
    return total, int(clock.age(oldest) // clock.DAY) if oldest else 0


def summary(found: Catalog) -> str:
    total, days = size(found)
    old = f" The backlog is growing old: the oldest is {days} days." if days >= OLD_DAYS else ""
    verb = "awaits" if total == 1 else "await"
    return f"{text.count(total, 'item')} {verb} `vault-memory review`.{old}" if total else ""


def queue(found: Catalog, limit: int = -1) -> Iterator[Candidate | Session]:
    """The most valuable first: rules by how often they were said, sessions, then validations."""
    said = f"SELECT path {_PENDING} AND kind IN (?, ?) ORDER BY weight DESC, sort DESC LIMIT ?"
    yield from found.candidates(said, "correction", "preference", limit)
    yield from found.sessions(said, "session", "session", limit)
    yield from found.candidates(said, "validation", "validation", limit)


def dismiss(found: Catalog, item: Item) -> None:
    if not isinstance(item, Session | Candidate):
        raise VaultError("only a session or a feedback candidate can be dismissed")
    store.mark(found, item.path, review="dismissed")
