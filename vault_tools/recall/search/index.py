"""The full-text index. It follows the notes by their fingerprints, and rebuilds itself."""

import binascii
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext, suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from vault_tools.memory import database
from vault_tools.recall.search import documents, lineage, terms
from vault_tools.recall.search.documents import MAX_PASSAGES, Document, Filters
from vault_tools.recall.search.lineage import Found, Lineage, Link
from vault_tools.system import files, text
from vault_tools.system.errors import VaultError
from vault_tools.vault import STORE, Vault

# Raise it with any change to `terms` or `documents.passages`, since rows are deleted by their
# words; and with any to `lineage.links`, since a note is read again only when it changes.
_VERSION = 4
_FTS = "fts5(words, forms, labels, content='', tokenize='porter unicode61 remove_diacritics 2')"
_COLUMNS = "rowid, words, forms, labels"
_SCHEMA = f"""
CREATE TABLE files (path TEXT PRIMARY KEY, stamp) WITHOUT ROWID;
CREATE TABLE documents (number INTEGER PRIMARY KEY, {", ".join(Document._fields)});
CREATE INDEX documents_by_path ON documents (path);
CREATE TABLE links ({", ".join(Link._fields)});
CREATE INDEX links_by_target ON links (target);
CREATE INDEX links_by_path ON links (path);
CREATE VIRTUAL TABLE whole USING {_FTS};
CREATE VIRTUAL TABLE passages USING {_FTS}
"""
Progress = Callable[[list[str]], Iterable[str]]


class Query(NamedTuple):
    expression: str  # For FTS5.
    filters: Filters
    paths: list[str] | None  # The only notes to look in.
    limit: int
    given: list[Document] | None = None  # The answer, where no words are asked for.


def best(
    vault: Vault, present: dict[str, int], query: Query, progress: Progress, *, on_disk: bool
) -> list[Found]:
    """`present` has the fingerprint of each note to search."""
    path = vault.private(database.SEARCH_FILE) if on_disk else ":memory:"
    # With other patterns it is another index: the old one holds what they would have redacted.
    version = binascii.crc32(repr((_VERSION, *vault.settings.redact)).encode()) // 2 or 1

    def attempt() -> list[Found]:
        with closing(database.connect(path, _SCHEMA, version)) as db:
            _refresh(vault, db, present, progress)
            ancestry = Lineage(partial(_links_to, db))
            if query.given is not None:
                return [Found(one, one.text, ancestry.superseded_by(one)) for one in query.given]
            return list(_ranked(db, query, ancestry)) if query.expression else []

    with files.locked(f"{path}.lock", database.INDEX_WAIT) if on_disk else nullcontext():
        try:
            return attempt()
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
            database.discard(path)
            return attempt()


def _refresh(
    vault: Vault, db: sqlite3.Connection, present: dict[str, int], progress: Progress
) -> None:
    known = dict(db.execute("SELECT path, stamp FROM files"))
    if known == present:
        return
    changed = [
        path for path in known.keys() | present.keys() if known.get(path) != present.get(path)
    ]
    for path in progress(sorted(changed)):
        _remove(db, path)
        if path in present:
            with suppress(OSError, VaultError):  # Deleted this instant, or a link that leads out.
                _add(db, documents.read(vault, path))
                if not path.startswith(f"{STORE}/"):
                    links = lineage.links(vault, path)
                    db.executemany("INSERT INTO links VALUES (?,?,?,?,?,?)", links)
            db.execute("INSERT INTO files VALUES (?, ?)", (path, present[path]))
    db.commit()


def _remove(db: sqlite3.Connection, path: str) -> None:
    indexed = db.execute("SELECT * FROM documents WHERE path = ?", (path,)).fetchall()
    for number, *fields in indexed:
        for table, row in _rows(number, Document(*fields)):
            db.execute(f"INSERT INTO {table} ({table}, {_COLUMNS}) VALUES ('delete',?,?,?,?)", row)
    for table in ("documents", "links", "files"):
        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def _add(db: sqlite3.Connection, new: list[Document]) -> None:
    for document in new:
        added = db.execute(f"INSERT INTO documents VALUES (NULL{',?' * len(document)})", document)
        for table, row in _rows(added.lastrowid or 0, document):
            db.execute(f"INSERT INTO {table} ({_COLUMNS}) VALUES (?,?,?,?)", row)


def _rows(number: int, document: Document) -> Iterator[tuple[str, tuple[int, str, str, str]]]:
    """A passage's row number is its document's, times MAX_PASSAGES, plus its own."""
    french = terms.is_french(document.text or document.labels)
    labels = " ".join([*terms.columns(document.labels, french), terms.date_words(document.date)])
    columns = (terms.columns(part, french) for part in documents.paragraphs(document.text))
    words, forms = zip(*columns, strict=True)
    yield "whole", (number, "\n".join(words), "\n".join(forms), labels)
    passages = zip(documents.passages(words), documents.passages(forms), strict=True)
    for index, passage in enumerate(passages):
        yield "passages", (number * MAX_PASSAGES + index, *passage, labels)


def _condition(query: Query) -> tuple[str, list[str]]:
    """On documents, with its values."""
    filters = query.filters
    tests = {
        "branch = ?": filters.branch,
        "runtime = lower(?)": filters.runtime,
        "date >= ?": filters.since,
        "date <= ?": filters.until,
    }
    clauses = [clause for clause, value in tests.items() if value]
    values = [text.clean(value) for value in tests.values() if value]
    for column, allowed in (("kind", filters.kinds or None), ("path", query.paths)):
        if allowed is not None:
            clauses.append(f"{column} IN ({','.join('?' * len(allowed))})")
            values += allowed
    return " AND ".join(clauses), values


def _links_to(db: sqlite3.Connection, relation: str, target: str) -> list[Link]:
    rows = db.execute("SELECT * FROM links WHERE relation = ? AND target = ?", (relation, target))
    return [Link(*row) for row in rows]


def _ranked(db: sqlite3.Connection, query: Query, ancestry: Lineage) -> Iterator[Found]:
    best_passage = _matches(db, query)
    passage_of: dict[Document, int] = {}

    def load(number: int) -> Document:
        _, *fields = db.execute("SELECT * FROM documents WHERE number = ?", (number,)).fetchone()
        passage_of[document := Document(*fields)] = best_passage[number]
        return document

    def match_in(path: str) -> Document | None:
        numbers = db.execute("SELECT number FROM documents WHERE path = ?", (path,)).fetchall()
        return next((load(number) for (number,) in numbers if number in best_passage), None)

    for document in islice(ancestry.ordered(map(load, best_passage), match_in), query.limit):
        passages = documents.passages(documents.paragraphs(document.text))
        yield Found(document, passages[passage_of[document]], ancestry.superseded_by(document))


def _matches(db: sqlite3.Connection, query: Query) -> dict[int, int]:
    """The best passage of each document, from the best document down.

    A document's score and its best passage's each count as a share of the best of their kind.
    """
    scores, best_passage = dict[int, float](), dict[int, int]()
    condition, values = _condition(query)
    for table, per_document in (("passages", MAX_PASSAGES), ("whole", 1)):
        allowed = f"AND rowid / {per_document} IN (SELECT number FROM documents WHERE {condition})"
        select = (
            f"SELECT rowid, bm25({table}) AS score FROM {table} WHERE {table} MATCH ? "
            f"{allowed if condition else ''} ORDER BY score, rowid DESC LIMIT ?"
        )
        rows = db.execute(select, [query.expression, *values, 400 + 20 * query.limit]).fetchall()
        seen = set()
        for row, score in rows:
            number, passage = divmod(row, per_document)
            if number not in seen:
                seen.add(number)
                best_passage.setdefault(number, passage)
                scores[number] = scores.get(number, 0) + score / (rows[0][1] or 1)
    ranked = sorted(scores, key=lambda number: -scores[number])
    return {number: best_passage[number] for number in ranked}


def matching(words: list[str], expression: str) -> set[str]:
    """Those of some words that a full-text expression matches. Only SQLite knows its stems."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE t USING {_FTS}")
        rows = ((row, *terms.columns(word, french=True)) for row, word in enumerate(words))
        db.executemany("INSERT INTO t (rowid, words, forms) VALUES (?,?,?)", rows)
        matched = db.execute("SELECT rowid FROM t WHERE t MATCH ?", (expression,))
        return {words[row] for (row,) in matched}
