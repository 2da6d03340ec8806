"""The catalog's table of wiki notes, which spares `promoted` from reading them all again.

Each worktree has its own version of the wiki, and so its own rows.
"""

import sqlite3

SCHEMA = "CREATE TABLE wiki (worktree, path, fingerprint, marked, PRIMARY KEY (worktree, path))"


class WikiTable:
    def __init__(self, database: sqlite3.Connection, worktree: str) -> None:
        self._db, self._worktree = database, worktree

    def seen(self) -> dict[str, int]:
        """The fingerprint of each note when it was last read."""
        query = "SELECT path, fingerprint FROM wiki WHERE worktree = ?"
        return dict(self._db.execute(query, (self._worktree,)))

    def see(self, path: str, fingerprint: int, marked: bool) -> None:
        """`marked`: it holds something promoted, a decision, a rule or a skill."""
        row = (self._worktree, path, fingerprint, marked)
        self._db.execute("REPLACE INTO wiki VALUES (?,?,?,?)", row)

    def drop(self, path: str) -> None:
        self._db.execute("DELETE FROM wiki WHERE worktree = ? AND path = ?", (self._worktree, path))

    def marked(self) -> list[str]:
        query = "SELECT path FROM wiki WHERE worktree = ? AND marked ORDER BY path"
        return [path for (path,) in self._db.execute(query, (self._worktree,))]
