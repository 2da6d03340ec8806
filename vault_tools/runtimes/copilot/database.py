"""Copilot keeps its todos in a database beside the transcript."""

import os
from collections.abc import Iterator

from vault_tools.runtimes import raw


def todos(transcript: str) -> Iterator[raw.Todos]:
    if not os.path.isfile(path := os.path.join(os.path.dirname(transcript), "session.db")):
        return
    import sqlite3
    from contextlib import closing, suppress

    with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=1)) as database:
        if rows := database.execute("SELECT title, status FROM todos").fetchall():
            yield raw.Todos([(str(title or ""), str(status)) for title, status in rows])
