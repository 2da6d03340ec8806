"""The catalog's table of stretches, which says which of them make one piece of work.

The stretches on a branch stand in a lane, by time. Each either carries on the one before it or
begins a piece. That depends on those two alone, so the order in which notes are read does not
matter, and a change to one note touches only its neighbours.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from vault_tools.memory.session.model import Session
from vault_tools.system import clock
from vault_tools.work import stretches, wording
from vault_tools.work.stretches import Stretch

FEATURE_DAYS = 30  # After a longer pause, a branch's name is being used again.
TRUNK_DAYS = 7
SHARED_SUBJECTS = 3  # That make two stretches one piece. With a file in common, one does.
MAX_FILES = 40
MAX_MEMBERS = 50  # Of a longer piece, so many are reviewed at a time: each note must be read.
SCHEMA = """
CREATE TABLE stretches (
    piece, lane, sort, follows, subjects, files, path, session, position, is_last,
    unreviewed, due, updated, weight
);
CREATE INDEX stretches_by_path ON stretches (path);
CREATE INDEX stretches_by_lane ON stretches (lane, sort);
CREATE INDEX stretches_by_piece ON stretches (piece, sort);
CREATE INDEX stretches_due ON stretches (piece, updated, weight) WHERE due
"""


class Member(NamedTuple):
    """Where a stretch is: its note, and its position there."""

    path: str
    session: str
    position: int
    is_last: bool


class _Link(NamedTuple):
    piece: str  # A label that means nothing.
    lane: str
    sort: str
    follows: bool  # It sets no work of its own.
    subjects: str  # As checksums, since the catalog holds no text.
    files: str


class Lanes:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database

    def put(self, path: str, session: Session) -> None:
        own = stretches.of(session)
        for position, stretch in enumerate(own):
            if stretch.is_work:
                self._insert(Member(path, session.id, position, stretch is own[-1]), stretch)

    def _insert(self, member: Member, stretch: Stretch) -> None:
        """It takes the piece of a neighbour that it joins, and may cut another piece in two."""
        link = _link(stretch, member.position)
        before, after = self._neighbours(link)
        joins_after = after and _carries_on(link, after)
        if before and _carries_on(before, link):
            link = link._replace(piece=before.piece)
        elif before and after and before.piece == after.piece:
            after = self._relabel(after, _label())
        if after and joins_after and link.piece != (before.piece if before else ""):
            link = link._replace(piece=after.piece)
        rest = stretch.unreviewed
        weight = 1 + 3 * len(rest.memos) + len(rest.commits) + sum(bool(t.plan) for t in rest.turns)
        row = (*link, *member, not rest.is_empty, stretch.is_due, stretch.time, weight)
        self._db.execute("INSERT INTO stretches VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)", row)
        self._join_or_part(link, after)

    def drop(self, path: str) -> None:
        query = f"SELECT rowid, {', '.join(_Link._fields)} FROM stretches WHERE path = ?"
        for rowid, *link in self._db.execute(query, (path,)).fetchall():
            self._db.execute("DELETE FROM stretches WHERE rowid = ?", (rowid,))
            self._join_or_part(*self._neighbours(_Link(*link)))

    def due_count_and_start(self) -> tuple[int, str]:
        query = "SELECT count(DISTINCT piece), min(updated) FROM stretches WHERE due"
        count, oldest = self._db.execute(query).fetchone()
        return count, oldest or ""

    def due(self, limit: int) -> list[list[Member]]:
        """The pieces that await review, the weightiest first; of each, the latest unreviewed."""
        query = """
            SELECT piece, path, session, position, is_last FROM stretches JOIN (
                SELECT piece, total(weight) AS whole, max(sort) AS latest FROM stretches WHERE due
                GROUP BY piece ORDER BY whole DESC, latest DESC LIMIT ?
            ) USING (piece) WHERE unreviewed ORDER BY whole DESC, latest DESC, piece, sort
        """
        pieces = groupby(self._db.execute(query, (limit,)), lambda row: row[0])
        return [[Member(*row[1:]) for row in rows][-MAX_MEMBERS:] for _, rows in pieces]

    def piece_of(self, path: str, position: int) -> list[Member]:
        """Oldest first. If it is due, only those on the same side of its last review."""
        query = """
            SELECT other.path, other.session, other.position, other.is_last
            FROM stretches AS own JOIN stretches AS other USING (piece)
            WHERE own.path = ? AND own.position = ? AND (
                other.unreviewed = own.unreviewed
                OR NOT EXISTS (SELECT 1 FROM stretches WHERE piece = own.piece AND due)
            ) ORDER BY other.sort
        """
        members = [Member(*row) for row in self._db.execute(query, (path, position))]
        for end in range(len(members), 0, -MAX_MEMBERS):
            share = members[max(end - MAX_MEMBERS, 0) : end]
            if any((one.path, one.position) == (path, position) for one in share):
                return share
        return []

    def sessions_due(self) -> set[str]:
        """Those with a share in a piece that awaits review."""
        query = (
            "SELECT session FROM stretches WHERE piece IN (SELECT piece FROM stretches WHERE due)"
        )
        return {row[0] for row in self._db.execute(query)}

    def sessions_beside(self, path: str) -> set[str]:
        """Those that share a piece with the session in a note."""
        query = (
            "SELECT session FROM stretches "
            "WHERE piece IN (SELECT piece FROM stretches WHERE path = ?)"
        )
        return {row[0] for row in self._db.execute(query, (path,))}

    def _neighbours(self, link: _Link) -> tuple[_Link | None, _Link | None]:
        def nearest(side: str) -> _Link | None:
            query = f"SELECT {', '.join(_Link._fields)} FROM stretches WHERE lane = ? AND {side}"
            row = self._db.execute(f"{query} LIMIT 1", (link.lane, link.sort)).fetchone()
            return _Link(*row) if row else None

        return nearest("sort < ? ORDER BY sort DESC"), nearest("sort > ? ORDER BY sort")

    def _join_or_part(self, before: _Link | None, after: _Link | None) -> None:
        if not before or not after:
            return
        joins, is_joined = _carries_on(before, after), before.piece == after.piece
        if joins != is_joined:
            self._relabel(after, before.piece if joins else _label())

    def _relabel(self, first: _Link, piece: str) -> _Link:
        """It and the rest of its piece."""
        change = "UPDATE stretches SET piece = ? WHERE piece = ? AND sort >= ?"
        self._db.execute(change, (piece, first.piece, first.sort))
        return first._replace(piece=piece)


def _label() -> str:
    return os.urandom(8).hex()


def _link(stretch: Stretch, position: int) -> _Link:
    session = stretch.session
    return _Link(
        _label(),
        f"{session.id} " if session.moved else stretch.branch,
        f"{stretch.time} {session.last_work} {session.id} {position:06}",
        follows=not position and _follows(stretch),
        subjects=_checksums(wording.subjects(stretch.task)),
        files="" if position else _checksums(stretch.files[:MAX_FILES]),
    )


def _follows(stretch: Stretch) -> bool:
    """It opens with "carry on", or only commits what was there."""
    only_commits = not stretch.task and wording.is_chore(stretch.opening)
    return only_commits or stretch.continues


def _checksums(words: Iterable[str]) -> str:
    return " ".join(f"{zlib.crc32(word.encode(errors='replace')) & 0xFFFFF:x}" for word in words)


def _carries_on(earlier: _Link, later: _Link) -> bool:
    start, end = (clock.seconds(link.sort.partition(" ")[0]) for link in (earlier, later))
    days = (end - start) / clock.DAY
    if stretches.is_feature(later.lane):
        return days <= FEATURE_DAYS
    subjects = set(earlier.subjects.split()) & set(later.subjects.split())
    files = set(earlier.files.split()) & set(later.files.split())
    is_related = len(subjects) >= (1 if files else SHARED_SUBJECTS)
    return days <= TRUNK_DAYS and (later.follows or is_related)
