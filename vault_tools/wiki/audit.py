"""Can a promoted note still be traced to the events it came from?"""

import re

from vault_tools import files
from vault_tools.capture import events, journal
from vault_tools.memory import promoted
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.items import Item
from vault_tools.memory.session import fold
from vault_tools.memory.session.model import Session


def trail(catalog: Catalog, item: Item) -> str:
    """`<journal>:<events>:<digest>` of the session behind an item, as it now stands."""
    if isinstance(item, Candidate):
        session = catalog.session(item.session)
    else:
        session = item if isinstance(item, Session) else item.session
    if not session or not session.digest:
        return ""
    return f"{journal.key(session.id)}:{session.event_count}:{session.digest}"


def audit(catalog: Catalog) -> list[dict[str, str]]:
    entries = (entry for entry in promoted.everything(catalog) if entry.source)
    return [
        {"path": e.path, "provenance": _provenance(catalog, e), "id": e.source, "kind": e.kind}
        for e in entries
    ]


def _provenance(catalog: Catalog, entry: promoted.Promoted) -> str:
    lines = []
    if mark := re.fullmatch(r"([a-z0-9-]{1,80}):(\d{1,9}):(\w+)", entry.journal):
        lines = journal.lines(files.read(journal.path(catalog.vault, mark[1])))
        if fold.digest(lines[: int(mark[2])]) == mark[3] and all(map(events.decode, lines)):
            return "replayable"
    ids = (entry.source, entry.source.rpartition("#")[0] or entry.source)
    return "partial" if lines or any(map(catalog.paths_of, ids)) else "missing"
