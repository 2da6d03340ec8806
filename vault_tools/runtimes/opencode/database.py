"""OpenCode's database, read as the records that `opencode export` would print."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from vault_tools.runtimes.payload import Json
from vault_tools.runtimes.records import parse


def _connect(path: str) -> closing[sqlite3.Connection]:
    database = sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True, timeout=5)
    database.text_factory = lambda data: data.decode(errors="replace")
    return closing(database)


def sessions(path: str) -> list[Json]:
    """Each as the first record of its export."""
    query = "SELECT id, directory, parent_id, time_created FROM session"
    with _connect(path) as database:
        return [
            {"info": {"id": name, "directory": cwd, "parentID": parent, "time": {"created": time}}}
            for name, cwd, parent, time in database.execute(query)
        ]


def records(path: str, session: Json, since: int = 0) -> Iterator[Json | None]:
    yield session
    own = "SELECT id FROM message WHERE session_id = ? AND time_created >= ?"
    values = (session["info"]["id"], since)
    with _connect(path) as database:
        for key in database.execute(f"{own} ORDER BY time_created, id", values).fetchall():
            row = database.execute("SELECT data FROM message WHERE id = ?", key).fetchone()
            rows = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", key)
            info, parts = parse(row[0]) if row else None, [parse(data) for (data,) in rows]
            yield from (None for record in (info, *parts) if record is None)
            yield {"info": info, "parts": parts}
