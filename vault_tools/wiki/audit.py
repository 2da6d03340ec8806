"""Checking how far each promoted note can still be traced to the events that it came from."""

import re
from typing import Any

from vault_tools.capture import events, journal
from vault_tools.memory import fold, promoted, tombstones
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.promoted import Promoted, Source
from vault_tools.system import files


def audit(catalog: Catalog) -> list[dict[str, Any]]:
    """Return a row for each promoted note, which says how far it can be traced."""
    return [_row(catalog, entry) for entry in promoted.everything(catalog) if entry.source]


def _row(catalog: Catalog, entry: Promoted) -> dict[str, Any]:
    sources = [{"id": one.id, "provenance": _provenance(catalog, one)} for one in entry.sources]
    states = {source["provenance"] for source in sources}
    return {
        "path": entry.path,
        "provenance": states.pop() if len(states) == 1 else "partial",
        "id": entry.source,
        "kind": entry.kind,
        "sources": sources,
    }


def is_from_elsewhere(catalog: Catalog, row: dict[str, Any]) -> bool:
    """Return whether a note's sources are not here, and were not forgotten or pruned here."""
    if row["provenance"] != "missing":
        return False
    for source in row["sources"]:
        if any(tombstones.has(catalog.vault, name) for name in _id_and_session(source["id"])):
            return False
    return True


def _provenance(catalog: Catalog, source: Source) -> str:
    """Return "replayable", "partial" or "missing"."""
    lines = []
    state = re.fullmatch(r"([a-z0-9-]{1,80}):(\d{1,9}):(\w+)", source.journal)
    if state:
        key, event_count, digest = state.groups()
        lines = journal.lines(files.read(journal.path(catalog.vault, key)))
        is_unaltered = fold.digest(lines[: int(event_count)]) == digest
        if is_unaltered and all(events.decode(line) for line in lines):
            return "replayable"
    if lines or any(catalog.paths_of(name) for name in _id_and_session(source.id)):
        return "partial"
    return "missing"


def _id_and_session(item_id: str) -> list[str]:
    """Return an id, and if it names turns, also the id of their session."""
    session = item_id.rpartition("#")[0]
    return [item_id, session] if session else [item_id]
