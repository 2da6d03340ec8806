"""Which note holds what, so that no hook has to read them all. It stores none of their text."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from vault_tools import files
from vault_tools.capture import journal
from vault_tools.errors import VaultError
from vault_tools.memory import candidates, database
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.session import model
from vault_tools.memory.session.model import Session
from vault_tools.notes import Unreadable
from vault_tools.vault import Vault

FILE = "cache/catalog.sqlite"
VERSION = 1
SCHEMA = """
CREATE TABLE notes (
    path TEXT PRIMARY KEY, folder, stamp, kind, id, review, started, sort, weight, remark
);
CREATE INDEX notes_by_id ON notes (id);
CREATE INDEX notes_by_folder ON notes (folder);
CREATE INDEX notes_by_time ON notes (sort);
CREATE INDEX notes_by_review ON notes (review, kind, started);
CREATE TABLE parts (path, branch, sort, agent, reports);
CREATE INDEX parts_by_path ON parts (path);
CREATE INDEX parts_by_branch ON parts (branch, agent, sort, reports);
CREATE TABLE commits (path, id, branch, current, sort);
CREATE INDEX commits_by_path ON commits (path);
CREATE INDEX commits_by_id ON commits (id);
CREATE INDEX commits_by_branch ON commits (branch, current, sort);
CREATE TABLE folders (path TEXT PRIMARY KEY, stamp);
CREATE TABLE wiki (root, path, stamp, facts, PRIMARY KEY (root, path))
"""
RECENT = 60
HOOK_SECONDS = 3.0


class Catalog:
    """Paths in its tables are relative to the store, so that the project can be moved."""

    def __init__(self, vault: Vault, connection: sqlite3.Connection, writable: bool = True) -> None:
        self.vault, self.db, self.writable = vault, connection, writable

    @classmethod
    def scratch(cls, vault: Vault) -> "Catalog":
        """An empty one in memory, for when nothing may be written."""
        return cls(vault, database.connect(":memory:", SCHEMA, VERSION), writable=False)

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.db.execute(query, values).fetchall()

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, values)]

    def sessions(self, query: str, *values: object) -> Iterator[Session]:
        """The sessions at the paths that a query selects, read from their notes."""
        for path in self.column(query, *values):
            with suppress(Unreadable):
                yield model.load(self.vault.private(path))

    def candidates(self, query: str, *values: object) -> Iterator[Candidate]:
        for path in self.column(query, *values):
            with suppress(Unreadable):
                yield candidates.load(self.vault.private(path))

    def feedback(self) -> Iterator[Candidate]:
        return self.candidates("SELECT path FROM notes WHERE folder = 'feedback'")

    def problems(self) -> list[tuple[str, str]]:
        """(path, cause) of the notes that are left alone."""
        return self.rows("SELECT path, remark FROM notes WHERE review = 'problem' ORDER BY path")

    def locate(self, session_id: str) -> str | None:
        """A session's note, found by its name if the catalog does not know it."""
        query = "SELECT path FROM notes WHERE id = ? AND kind = 'session'"
        if not all(map(self._stamp, known := self.column(query, session_id))):  # Renamed, perhaps.
            self.refresh(seconds=HOOK_SECONDS)
            known = self.column(query, session_id)
        named = (f"{folder}/{journal.key(session_id)}.md" for folder in self._folders())
        for paths in (known, named):
            for path in paths:
                if os.path.exists(os.path.join(self.vault.store, path)):
                    return self.vault.private(path)
        return None

    def _folders(self) -> Iterator[str]:
        """Those that hold notes, the most recent first."""
        yield "feedback"
        top = self.vault.private("sessions")
        for year in reversed(files.names(top)):
            for month in reversed(files.names(os.path.join(top, year))):
                yield f"sessions/{year}/{month}"

    def refresh(self, *, seconds: float | None = None) -> None:
        """Notice what people changed. Given `seconds`, as in hooks, look only where it is likely.

        That is in folders whose listing changed, and at the newest and the unreadable notes.
        """
        deadline = time.monotonic() + (seconds or 1e9)
        listed = dict(self.rows("SELECT path, stamp FROM folders"))
        for folder in dict.fromkeys([*self._folders(), *listed]):
            stamp = self._stamp(folder)
            if (not seconds or listed.get(folder) != stamp) and self._scan(folder, deadline):
                self.db.execute("REPLACE INTO folders VALUES (?, ?)", (folder, stamp))
        if seconds:
            likely = self.rows("SELECT path, stamp FROM notes ORDER BY sort DESC LIMIT ?", RECENT)
            likely += self.rows("SELECT path, stamp FROM notes WHERE review = 'problem' LIMIT 20")
            for path, stamp in likely:
                if self._stamp(path) != stamp:
                    self.read(os.path.join(self.vault.store, path))

    def _stamp(self, path: str) -> int:
        try:
            return database.stamp(os.lstat(os.path.join(self.vault.store, path)))
        except OSError:
            return 0

    def _scan(self, folder: str, deadline: float) -> bool:
        known = dict(self.rows("SELECT path, stamp FROM notes WHERE folder = ?", folder))
        changed = []
        with suppress(VaultError, FileNotFoundError):  # A link that leads out of the store.
            for entry in database.markdown(self.vault.private(folder)):
                status = entry.stat()
                if known.pop(f"{folder}/{entry.name}", "") != database.stamp(status):
                    changed.append((status.st_mtime_ns, entry.path))
        for path in known:
            self._drop(path)
        for _, path in sorted(changed, reverse=True):
            if time.monotonic() > deadline:
                return False
            self.read(path)
        return True

    @contextmanager
    def changing(self, path: str) -> Iterator[None]:
        """Around our own write to a folder, so that it does not look like a person's."""
        folder = self._relative(os.path.dirname(path))
        before = self._stamp(folder)
        yield
        change = "UPDATE folders SET stamp = ? WHERE path = ? AND stamp = ?"
        self.db.execute(change, (self._stamp(folder), folder, before))

    def _relative(self, path: str) -> str:
        return path[len(self.vault.store) + 1 :].replace(os.sep, "/")

    def _drop(self, path: str) -> None:
        for table in ("notes", "parts", "commits"):
            self.db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))

    def read(self, path: str) -> None:
        """Take in a note as it now is on disk."""
        relative = self._relative(path)
        if not os.path.isfile(path) or os.path.islink(path):
            return self._drop(relative)
        try:
            if relative.startswith("feedback/"):
                said = candidates.load(path)
                self._check_unique(path, said.id)
                started = said.note.get("started") or said.updated
                return self._put(
                    relative, said.kind, said.id, said.review, started, said.updated, said.count
                )
            found = model.load(path)
            name = journal.key(found.id)
            self._check_unique(path, name)
            # An editor that had the note open may have saved an older version over ours.
            if self.column(
                "SELECT 1 FROM notes WHERE path = ? AND remark > ?", relative, found.cursor
            ):
                with suppress(OSError):
                    files.touch(journal.marker(self.vault, name))
            self.put_session(found)
        except Unreadable as error:
            self._put(relative, "", "", "problem", remark=str(error))

    def _check_unique(self, path: str, name: str) -> None:
        original = os.path.join(os.path.dirname(path), f"{name}.md")
        if original != path and os.path.exists(original):
            raise Unreadable(f"it is a copy of {name}.md; move what matters there and delete it")

    def _put(
        self,
        path: str,
        kind: str,
        item: str,
        review: str,
        started: str = "",
        sort: str = "",
        weight: int = 0,
        remark: str = "",
    ) -> None:
        self._drop(path)
        row = (path, path.rpartition("/")[0], self._stamp(path), kind, item, review, started, sort)
        self.db.execute("INSERT INTO notes VALUES (?,?,?,?,?,?,?,?,?,?)", (*row, weight, remark))

    def put_session(self, found: Session) -> None:
        path, parts = self._relative(found.path), found.parts
        weight = sum(3 * len(part.remarks) + len(part.commits) + part.has_report for part in parts)
        worth = found.moved or any(part.remarks or part.has_report for part in parts)
        review = found.note.get("review").lower() or ("pending" if worth else "")
        self._put(
            path, "session", found.id, review, found.updated, found.order, weight, found.cursor
        )
        for part in parts:
            if part.works:
                agent = found.runtime != "git" or bool(part.remarks or part.todos or part.goal)
                row = (path, part.branch, found.order, agent, part.report_count)
                self.db.execute("INSERT INTO parts VALUES (?,?,?,?,?)", row)
            for index, commit in enumerate(part.commits):
                sort = f"{commit.time} {index:06}"
                ids = [(commit.id, True), *((old, False) for old in commit.was)]
                rows = [(path, name, part.branch, current, sort) for name, current in ids]
                self.db.executemany("INSERT INTO commits VALUES (?,?,?,?,?)", rows)
