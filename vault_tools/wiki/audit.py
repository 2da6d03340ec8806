"""Can a promoted note still be traced to the events it came from?"""

import re

from vault_tools import files
from vault_tools.capture import journal
from vault_tools.memory import promoted
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.items import Item
from vault_tools.memory.session import fold
from vault_tools.memory.session.model import Session


def trail(found: Catalog, item: Item) -> str:
    """`<journal>:<events>:<digest>` of the session behind an item, as it now stands."""
    if isinstance(item, Candidate):
        session = next(found.sessions("SELECT path FROM notes WHERE id = ?", item.session), None)
    else:
        session = item if isinstance(item, Session) else item.session
    if not session or not session.digest:
        return ""
    return f"{journal.key(session.id)}:{session.note.number('events')}:{session.digest}"


def audit(found: Catalog) -> list[dict[str, str]]:
    entries = (entry for entry in promoted.everything(found) if entry.source)
    return [
        {"path": e.path, "provenance": _provenance(found, e), "id": e.source, "kind": e.kind}
        for e in entries
    ]


def _provenance(found: Catalog, entry: promoted.Promoted) -> str:
    lines = []
    if mark := re.fullmatch(r"([a-z0-9-]{1,80}):(\d{1,9}):(\w+)", entry.journal):
        data = files.read(journal.path(found.vault, mark[1]))
        lines = [line for line in data.split(b"\n") if line]
        if fold.digest(lines[: int(mark[2])]) == mark[3] and all(map(journal.decode, lines)):
            return "replayable"
    ids = (entry.source, entry.source.rpartition("#")[0] or entry.source)
    return (
        "partial"
        if lines or found.rows("SELECT 1 FROM notes WHERE id IN (?, ?)", *ids)
        else "missing"
    )
