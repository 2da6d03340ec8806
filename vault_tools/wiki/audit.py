"""Can a promoted note still be traced to the events it came from?"""

import re
from typing import Any

from vault_tools.capture import events, journal
from vault_tools.memory import fold, promoted, tombstones
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.promoted import Source
from vault_tools.system import files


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
