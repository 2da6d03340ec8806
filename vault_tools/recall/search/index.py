"""The full-text index. It follows the notes by their size and time, and rebuilds itself."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from vault_tools.errors import VaultError
from vault_tools.recall.search import documents, terms
from vault_tools.recall.search.documents import MAX_PASSAGES, Document
from vault_tools.vault import Vault

# Raise it with any change to `terms` or `documents.passages`: rows are deleted by their words.
VERSION = 1
FTS = "fts5(words, forms, labels, content='', tokenize='porter unicode61 remove_diacritics 2')"
COLUMNS = "rowid, words, forms, labels"
SCHEMA = f"""
CREATE TABLE files (path TEXT PRIMARY KEY, stamp) WITHOUT ROWID;
CREATE TABLE documents (number INTEGER PRIMARY KEY, {", ".join(Document._fields)});
CREATE INDEX documents_by_path ON documents (path);
CREATE VIRTUAL TABLE whole USING {FTS};
CREATE VIRTUAL TABLE passages USING {FTS}
"""
Progress = Callable[[list[str]], Iterable[str]]


def refresh(
    vault: Vault, db: sqlite3.Connection, present: dict[str, int], progress: Progress
) -> None:
    """`present` maps every path that should be indexed to its stamp."""
    known = dict(db.execute("SELECT path, stamp FROM files"))
    if known == present:
        return
    changed = [
        path for path in known.keys() | present.keys() if known.get(path) != present.get(path)
    ]
    for path in progress(sorted(changed)):
        db.execute("DELETE FROM files WHERE path = ?", (path,))
        for number, *fields in db.execute(
            "SELECT * FROM documents WHERE path = ?", (path,)
        ).fetchall():
            for table, row in _rows(number, Document(*fields)):
                db.execute(
                    f"INSERT INTO {table} ({table}, {COLUMNS}) VALUES ('delete',?,?,?,?)",
                    row,
                )
        db.execute("DELETE FROM documents WHERE path = ?", (path,))
        if path in present:
            with suppress(OSError, VaultError):  # Deleted this instant, or a link that leads out.
                _add(db, documents.read(vault, path))
            db.execute("INSERT INTO files VALUES (?, ?)", (path, present[path]))
    db.commit()


def _add(db: sqlite3.Connection, found: list[Document]) -> None:
    for document in found:
        added = db.execute(f"INSERT INTO documents VALUES (NULL{',?' * len(document)})", document)
        for table, row in _rows(added.lastrowid or 0, document):
            db.execute(f"INSERT INTO {table} ({COLUMNS}) VALUES (?,?,?,?)", row)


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
