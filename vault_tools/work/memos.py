"""Memos as lasting decisions: which await review, and which bear on some work."""

from collections.abc import Iterable, Iterator
from functools import cache

from vault_tools.memory.catalog import ALL, Catalog
from vault_tools.memory.memo_table import Row
from vault_tools.memory.session.model import Session
from vault_tools.work.items import MemoItem


def of(session: Session) -> list[MemoItem]:
    """Return the memos of a session that are items of their own."""
    found = []
    for part in session.parts:
        found += [MemoItem(part, memo) for memo in part.listed_memos if memo.name]
    return found


def pending(catalog: Catalog, limit: int = ALL) -> Iterator[MemoItem]:
    """Yield the memos that await review, newest first."""
    return _read(catalog, catalog.memos.newest(limit))


def _read(catalog: Catalog, rows: Iterable[Row]) -> Iterator[MemoItem]:
    """Yield the memos that some rows of the catalog name. Each note is read once."""

    @cache
    def in_note(path: str) -> dict[str, MemoItem]:
        by_name = {}
        for session in catalog.sessions_at([path]):
            by_name = {item.memo.name: item for item in of(session)}
        return by_name

    for row in rows:
        if row.name in in_note(row.path):
            yield in_note(row.path)[row.name]
