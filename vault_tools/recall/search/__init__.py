"""Ranked search over memory and the wiki."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, nullcontext
from typing import NamedTuple

from vault_tools import files, text
from vault_tools.errors import UsageError
from vault_tools.memory import database, promoted, store
from vault_tools.recall.search import documents, hits, index, terms, touched
from vault_tools.recall.search.documents import MAX_PASSAGES, Document
from vault_tools.recall.search.hits import Hit
from vault_tools.vault import STORE, Vault

MAX_QUERY_CHARS = 2000
Where = tuple[str, list[str]]  # A condition on documents, and its values.


class Filters(NamedTuple):
    kinds: tuple[str, ...] = ()
    branch: str | None = None
    runtime: str | None = None
    since: str | None = None
    until: str | None = None
    file: str | None = None  # Relative to the root.


def search(
    vault: Vault, question: str, filters: Filters, limit: int, progress: index.Progress = iter
) -> list[Hit]:
    if len(question) > MAX_QUERY_CHARS:
        raise UsageError(f"a query holds at most {MAX_QUERY_CHARS:,} characters")
    with store.opened(vault, reading=True) as found:
        readable = f"SELECT '{STORE}/' || path, stamp FROM notes WHERE review != 'problem'"
        present = dict(found.rows(readable))
        stories = list(touched.sessions(found, filters.file)) if filters.file else None
    if stories is not None and not question.strip():
        return [hits.make(vault, one, one.text) for one in stories if _allows(filters, one)][:limit]
    present |= promoted.wiki_files(vault, documents.SUFFIXES)
    where = _where(filters, None if stories is None else [one.path for one in stories])
    expression, any_word = terms.query(text.clean(question))
    path = vault.private(database.SEARCH_FILE) if found.writable else ":memory:"

    def attempt() -> list[Hit]:
        with closing(database.connect(path, index.SCHEMA, index.VERSION)) as db:
            index.refresh(vault, db, present, progress)
            best = _ranked(db, expression, where, limit) if expression else ()
            return [hits.make(vault, document, passage, any_word) for document, passage in best]

    with files.locked(f"{path}.lock", database.INDEX_WAIT) if found.writable else nullcontext():
        try:
            return attempt()
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
            database.discard(path)
            return attempt()


def _where(filters: Filters, paths: list[str] | None) -> Where:
    tests = {
        "branch = ?": filters.branch,
        "runtime = lower(?)": filters.runtime,
        "date >= ?": filters.since,
        "date <= ?": filters.until,
    }
    clauses = [clause for clause, value in tests.items() if value]
    values = [text.clean(value) for value in tests.values() if value]
    for column, allowed in (("kind", filters.kinds or None), ("path", paths)):
        if allowed is not None:
            clauses.append(f"{column} IN ({','.join('?' * len(allowed))})")
            values += allowed
    return " AND ".join(clauses), values


def _allows(filters: Filters, document: Document) -> bool:
    """The same condition, for a document that is not in the index."""
    condition, values = _where(filters, None)
    columns = ", ".join(f"? AS {name}" for name in Document._fields)
    query = f"SELECT 1 FROM (SELECT {columns}) WHERE {condition or 1}"
    with closing(sqlite3.connect(":memory:")) as db:
        return bool(db.execute(query, [*document, *values]).fetchone())


def _ranked(
    db: sqlite3.Connection, expression: str, where: Where, limit: int
) -> Iterator[tuple[Document, str]]:
    """Documents with their best passage. Its score and the whole's count as shares of the best."""
    scores, best = dict[int, float](), dict[int, int]()
    for table, per_document in (("passages", MAX_PASSAGES), ("whole", 1)):
        allowed = f"AND rowid / {per_document} IN (SELECT number FROM documents WHERE {where[0]})"
        query = (
            f"SELECT rowid, bm25({table}) AS score FROM {table} WHERE {table} MATCH ? "
            f"{allowed if where[0] else ''} ORDER BY score, rowid DESC LIMIT ?"
        )
        rows = db.execute(query, [expression, *where[1], 400 + 20 * limit]).fetchall()
        seen = set()
        for row, score in rows:
            number, passage = divmod(row, per_document)
            if number not in seen:
                seen.add(number)
                best.setdefault(number, passage)
                scores[number] = scores.get(number, 0) + score / (rows[0][1] or 1)
    for number in sorted(scores, key=lambda number: -scores[number])[:limit]:
        _, *fields = db.execute("SELECT * FROM documents WHERE number = ?", (number,)).fetchone()
        document = Document(*fields)
        yield document, documents.passages(documents.paragraphs(document.text))[best[number]]
