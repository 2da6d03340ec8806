"""OpenCode's database, read as the records that `opencode export` would print."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from vault_tools.runtimes.payload import Json, parse
from vault_tools.system import files

_SESSION = "SELECT directory, parent_id, time_created FROM session WHERE id = ?"
_MESSAGES = (
    "SELECT id, time_created FROM message WHERE session_id = ? AND time_created >= ? "
    "ORDER BY time_created, id"
)
_MESSAGE = "SELECT data FROM message WHERE id = ?"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
_AGENTS_PARTS = ("step-start", "step-finish", "reasoning", "tool")


def _connect(path: str) -> closing[sqlite3.Connection]:
    database = sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True, timeout=5)
    database.text_factory = lambda data: files.decode(data, keep_line_ends=True)
    return closing(database)


def sessions(path: str) -> list[Json]:
    """Return the header of each session, which is the first record of its export."""
    headers = []
    with _connect(path) as database:
        for (name,) in database.execute("SELECT id FROM session").fetchall():
            for cwd, parent, time in filter(None, _rows(database, _SESSION, name)):
                info = {"id": name, "directory": cwd, "parentID": parent, "time": {"created": time}}
                headers.append({"info": info})
    return headers


def records(path: str, header: Json, since: int = 0) -> Iterator[Json | None]:
    """Yield a session's header and its messages from a time on, and None for each damaged row."""
    yield header
    with _connect(path) as database:
        for row in _rows(database, _MESSAGES, header["info"]["id"], since):
            if row is None:
                yield None
                continue
            key, time = row
            info = next(_objects(database, _MESSAGE, key), None)
            parts = list(_objects(database, _PARTS, key))
            for record in (info, *parts):
                if record is None:
                    yield None
            info = info or {"role": _role(parts), "time": {"created": time}}
            yield {"info": info, "parts": parts}


def _rows(database: sqlite3.Connection, query: str, *values: object) -> list[Any]:
    """Return a query's rows. At a damaged page they end, with None."""
    rows: list[Any] = []
    try:
        rows.extend(database.execute(query, values))
    except sqlite3.DatabaseError as error:
        if not error.sqlite_errorname.startswith("SQLITE_CORRUPT"):
            raise
        rows.append(None)
    return rows


def _objects(database: sqlite3.Connection, query: str, key: object) -> Iterator[Json | None]:
    for row in _rows(database, query, key):
        yield parse(row[0]) if row else None


def _role(parts: list[Json | None]) -> str:
    """Return who wrote a message whose own row is damaged, if its parts leave no doubt."""
    if any(part and part.get("type") in _AGENTS_PARTS for part in parts):
        return "assistant"
    if all(part and "time" not in part for part in parts):  # The agent's texts are timed.
        return "user"
    return ""
