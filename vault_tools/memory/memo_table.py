"""The catalog's list of the memos that await review, by time and by the words that they hold."""

import re
import sqlite3
import zlib
from typing import NamedTuple

from vault_tools.language import lexicon
from vault_tools.memory.session.model import Session
from vault_tools.system import text

SCHEMA = """
CREATE TABLE memos (path, name, time);
CREATE INDEX memos_by_path ON memos (path);
CREATE INDEX memos_by_time ON memos (time);
CREATE TABLE memo_words (path, name, time, word);
CREATE INDEX memo_words_by_path ON memo_words (path);
CREATE INDEX memo_words_by_word ON memo_words (word, time);
"""
WORD_CHARS = 4  # A word's other forms mostly share so long a start.
READ_CHARS = 300  # A memo says what it is about near its start.
MOST_WITH_WORDS = 30  # Of one session's memos, the latest. They are listed anew at each fold.


class Row(NamedTuple):
    path: str  # Of its session's note.
    name: str
    time: str


class MemoTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(self, path: str, session: Session) -> None:
        """List a session's memos that have a name, and await review."""
        named = [memo for part in session.parts for memo in part.listed_memos if memo.name]
        pending = [memo for memo in named if not (memo.is_fact or session.has_reviewed(memo))]
        for index, memo in enumerate(pending):
            row = Row(path, memo.name, memo.time or session.updated)
            self._db.execute("INSERT INTO memos VALUES (?, ?, ?)", row)
            if index >= len(pending) - MOST_WITH_WORDS:
                rows = [(*row, word) for word in _word_sums(memo.text)]
                self._db.executemany("INSERT INTO memo_words VALUES (?, ?, ?, ?)", rows)

    def drop(self, path: str) -> None:
        self._db.execute("DELETE FROM memos WHERE path = ?", (path,))
        self._db.execute("DELETE FROM memo_words WHERE path = ?", (path,))

    def newest(self, limit: int) -> list[Row]:
        query = "SELECT path, name, time FROM memos ORDER BY time DESC, rowid DESC LIMIT ?"
        return [Row(*row) for row in self._db.execute(query, (limit,))]

    def newest_with(self, word: str, limit: int) -> list[Row]:
        """Return the newest that have a word which starts as this one does."""
        query = "SELECT path, name, time FROM memo_words WHERE word = ? ORDER BY time DESC LIMIT ?"
        return [Row(*row) for row in self._db.execute(query, (_sum(word), limit))]


def _word_sums(said: str) -> set[int]:
    """Return a checksum for each word. In a script with no spaces, any pair may be one."""
    plain = text.comparable(said[:READ_CHARS])
    words = re.findall(r"[^\W_]{3,}", plain)
    if not plain.isascii():
        words += re.findall(r"[a-z]{3,}", plain)
        words += [plain[at : at + 2] for at, char in enumerate(plain) if lexicon.is_unspaced(char)]
    return set(map(_sum, words))


def _sum(word: str) -> int:
    return zlib.crc32(word[:WORD_CHARS].removesuffix("s").encode()) & 0xFFFFF
