"""OpenCode's database, read as the records that `opencode export` would print."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from vault_tools.runtimes.payload import Json, parse
from vault_tools.system import files


def _connect(path: str) -> closing[sqlite3.Connection]:
    database = sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True, timeout=5)
    database.text_factory = lambda data: files.decode(data, keep_line_ends=True)
    return closing(database)


def sessions(path: str) -> list[Json]:
    """Return the header of each session, which is the first record of its export."""
    query = "SELECT id, directory, parent_id, time_created FROM session"
    headers = []
    with _connect(path) as database:
        for name, cwd, parent, time in database.execute(query):
            info = {"id": name, "directory": cwd, "parentID": parent, "time": {"created": time}}
            headers.append({"info": info})
    return headers


def records(path: str, header: Json, since: int = 0) -> Iterator[Json | None]:
    """Yield a session's header and its messages from a time on, and None for each damaged row."""
    yield header
    query = (
        "SELECT id FROM message WHERE session_id = ? AND time_created >= ? "
        "ORDER BY time_created, id"
    )
    with _connect(path) as database:
        for key in database.execute(query, (header["info"]["id"], since)).fetchall():
            row = database.execute("SELECT data FROM message WHERE id = ?", key).fetchone()
            info = parse(row[0]) if row else None
            rows = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", key)
            parts = [parse(data) for (data,) in rows]
            for record in (info, *parts):
                if record is None:
                    yield None
            yield {"info": info, "parts": parts}
