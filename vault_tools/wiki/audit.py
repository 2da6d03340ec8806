"""Can a promoted note still be traced to the events it came from?"""

import re
from typing import Any

from vault_tools.capture import events, journal
from vault_tools.memory import fold, promoted, tombstones
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import Item
from vault_tools.memory.promoted import Source
from vault_tools.memory.session.model import Session
from vault_tools.system import files
from vault_tools.work.grouping import Thread, source_id
from vault_tools.work.queue import Subject


def sources(catalog: Catalog, item: Subject) -> list[Source]:
    """What a note made of an item comes from. For a piece of work, the newest session first."""
    if isinstance(item, Draft):
        return [Source(item.id, "".join(one.journal for one in item.sources[:1])), *item.sources]
    if not isinstance(item, Thread):
        return [Source(item.id, trail(catalog, item))]
    return [Source(source_id(one), trail(catalog, one.session)) for one in item.shares[::-1]]


def trail(catalog: Catalog, item: Item) -> str:
    """`<journal>:<events>:<digest>` of the session behind an item, as it now stands."""
    if isinstance(item, Candidate):
        session = catalog.session(item.session)
    else:
        session = item if isinstance(item, Session) else item.session
    if not session or not session.digest:
        return ""
    return f"{journal.key(session.id)}:{session.event_count}:{session.digest}"


def audit(catalog: Catalog) -> list[dict[str, Any]]:
    """A row for each note. One whose sources differ in how far they can be traced is partial."""
    rows: list[dict[str, Any]] = []
    for entry in (entry for entry in promoted.everything(catalog) if entry.source):
        each = [{"id": one.id, "provenance": _provenance(catalog, one)} for one in entry.sources]
        states = {one["provenance"] for one in each}
        row = {"path": entry.path, "provenance": states.pop() if len(states) == 1 else "partial"}
        rows.append(row | {"id": entry.source, "kind": entry.kind, "sources": each})
    return rows


def is_from_elsewhere(catalog: Catalog, row: dict[str, Any]) -> bool:
    """Nothing of it is here, and nothing of it was forgotten or pruned here."""
    names = (name for one in row["sources"] for name in (one["id"], one["id"].rpartition("#")[0]))
    if row["provenance"] != "missing":
        return False
    return not any(tombstones.has(catalog.vault, name) for name in names)


def _provenance(catalog: Catalog, source: Source) -> str:
    lines = []
    if mark := re.fullmatch(r"([a-z0-9-]{1,80}):(\d{1,9}):(\w+)", source.journal):
        lines = journal.lines(files.read(journal.path(catalog.vault, mark[1])))
        if fold.digest(lines[: int(mark[2])]) == mark[3] and all(map(events.decode, lines)):
            return "replayable"
    ids = (source.id, source.id.rpartition("#")[0] or source.id)
    return "partial" if lines or any(map(catalog.paths_of, ids)) else "missing"
