"""The catalog's table of wiki notes, which spares `promoted` from reading them all again.

Each worktree has its own version of the wiki, and so its own rows.
"""

import sqlite3

SCHEMA = "CREATE TABLE wiki (worktree, path, fingerprint, marked, PRIMARY KEY (worktree, path))"


class WikiTable:
    def __init__(self, database: sqlite3.Connection, worktree: str) -> None:
        self._db = database
        self._worktree = worktree
        self.is_whole = False  # Whether `promoted.everything` has just read all that it had to.

    def seen(self) -> dict[str, int]:
        """Return the fingerprint that each note had when it was last read."""
        query = "SELECT path, fingerprint FROM wiki WHERE worktree = ?"
        return dict(self._db.execute(query, (self._worktree,)))

    def has(self, path: str) -> bool:
        query = "SELECT 1 FROM wiki WHERE worktree = ? AND path = ?"
        return bool(self._db.execute(query, (self._worktree, path)).fetchone())

    def see(self, path: str, fingerprint: int, marked: bool) -> None:
        """Record that a note was read.

        It is `marked` if it holds something promoted, a decision, a rule or a skill.
        """
        row = (self._worktree, path, fingerprint, marked)
        self._db.execute("REPLACE INTO wiki VALUES (?,?,?,?)", row)

    def drop(self, path: str) -> None:
        self._db.execute("DELETE FROM wiki WHERE worktree = ? AND path = ?", (self._worktree, path))

    def marked(self) -> list[str]:
        """Return the paths of the marked notes."""
        query = "SELECT path FROM wiki WHERE worktree = ? AND marked ORDER BY path"
        return [path for (path,) in self._db.execute(query, (self._worktree,))]
