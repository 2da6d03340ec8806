"""Copilot keeps its todos in a database beside the transcript."""

import os
from collections.abc import Iterator

from vault_tools.runtimes import raw


def todos(transcript: str) -> Iterator[raw.Todos]:
    """Yield the session's list of todos, if it has one."""
    path = os.path.join(os.path.dirname(transcript), "session.db")
    if not os.path.isfile(path):
        return
    import sqlite3
    from contextlib import closing, suppress

    with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=1)) as database:
        rows = database.execute("SELECT title, status FROM todos").fetchall()
        if rows:
            yield raw.Todos([(str(title or ""), str(status)) for title, status in rows])
