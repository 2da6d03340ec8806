"""The catalog's list of the marks in `capture/failure_marks.py`, by which they go with a note."""

import sqlite3
from itertools import islice

from vault_tools.capture import failure_marks, journal
from vault_tools.vault import Vault

SCHEMA = """
CREATE TABLE failure_marks (path, name);
CREATE INDEX failure_marks_by_path ON failure_marks (path);
CREATE INDEX failure_marks_by_name ON failure_marks (name);
"""
MOST = 60  # Of one session's failures, the latest. They are read anew at each fold.


class FailureTable:
    def __init__(self, db: sqlite3.Connection, vault: Vault, *, writable: bool) -> None:
        self._db = db
        self._vault = vault
        self._writable = writable

    def put(self, path: str, session: str) -> None:
        """Mark the failures that a session's journal holds now, and no others."""
        if self._writable:
            failures = islice(journal.failures(journal.data(self._vault, session)), MOST)
            self._replace(path, {failure_marks.name_of(event) for event, _ in failures} - {""})

    def drop(self, path: str) -> None:
        self._replace(path, set())

    def _replace(self, path: str, names: set[str]) -> None:
        rows = self._db.execute("SELECT name FROM failure_marks WHERE path = ?", (path,))
        marked = {name for (name,) in rows}
        for name in marked - names:
            self._db.execute("DELETE FROM failure_marks WHERE path = ? AND name = ?", (path, name))
            # A note that was renamed has its marks under two paths for a moment.
            others = self._db.execute("SELECT 1 FROM failure_marks WHERE name = ?", (name,))
            if not others.fetchone():
                failure_marks.remove(self._vault, name)
        for name in names - marked:
            self._db.execute("INSERT INTO failure_marks VALUES (?, ?)", (path, name))
            failure_marks.add(self._vault, name)
