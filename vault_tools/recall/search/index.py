"""The full-text index. It follows the notes by their fingerprints, and rebuilds itself."""

import binascii
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from vault_tools.memory import database
from vault_tools.recall.search import documents, lineage, terms
from vault_tools.recall.search.documents import MAX_PASSAGES, Document, Filters
from vault_tools.recall.search.lineage import Lineage, Link
from vault_tools.system import files, text
from vault_tools.system.errors import VaultError
from vault_tools.vault import STORE, Vault
from vault_tools.work import corrections

# Raise it with any change to `terms` or `documents.passages`, since rows are deleted by their
# words; and with any to `lineage.links` or `work/corrections.py`, since a note is read again only
# when it changes.
_VERSION = 6
_FTS = "fts5(words, forms, labels, content='', tokenize='porter unicode61 remove_diacritics 2')"
_COLUMNS = "rowid, words, forms, labels"
_SCHEMA = f"""
CREATE TABLE files (path TEXT PRIMARY KEY, stamp) WITHOUT ROWID;
CREATE TABLE documents (number INTEGER PRIMARY KEY, {", ".join(Document._fields)});
CREATE INDEX documents_by_path ON documents (path);
CREATE INDEX denials ON documents (time) WHERE denies;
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
    limit: int
    paths: list[str] | None = None  # The only notes to look in.
    given: list[Document] | None = None  # The answer, where no words are asked for.


class Found(NamedTuple):
    document: Document
    passage: str  # The part of its text that matches best.
    superseded_by: str | None  # As `Lineage.superseded_by` returns it.


def best(
    vault: Vault, fingerprints: dict[str, int], query: Query, progress: Progress, *, on_disk: bool
) -> list[Found]:
    """Bring the index up to date, and return the best results. A damaged index is made anew.

    `fingerprints` has that of each note to search, by its path.
    """
    path = ":memory:"
    lock: files.Lock = nullcontext()
    if on_disk:
        path = vault.private(database.SEARCH_FILE)
        lock = files.locked(f"{path}.lock", database.INDEX_WAIT)

    def attempt() -> list[Found]:
        with closing(database.connect(path, _SCHEMA, _version(vault))) as db:
            _refresh(vault, db, fingerprints, progress)
            return _answer(db, query)

    with lock:
        try:
            return attempt()
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
            database.discard(path)
            return attempt()


def matching(words: list[str], expression: str) -> set[str]:
    """Return the words that a full-text expression matches. Only SQLite knows its stems."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE t USING {_FTS}")
        rows = [(row, *terms.columns(word, french=True)) for row, word in enumerate(words)]
        db.executemany("INSERT INTO t (rowid, words, forms) VALUES (?,?,?)", rows)
        matched = db.execute("SELECT rowid FROM t WHERE t MATCH ?", (expression,))
        return {words[row] for (row,) in matched}


# Erasing


@contextmanager
def set_aside(vault: Vault) -> Iterator[None]:
    """Take the index off the disk during an erasure, and put it back without the changed notes.

    Meanwhile it is in a temporary database, which ends with this process. So a kill or a full disk
    can cost the index, and never leaves erased text in it. The next search adds the changed notes.
    """
    path = vault.private(database.SEARCH_FILE)
    with closing(sqlite3.connect("")) as db:
        with files.locked(f"{path}.lock", database.INDEX_WAIT):
            is_held = _copy_into(db, path, _version(vault))
            _discard_with_copies(path)
        try:
            yield
        finally:
            with files.locked(f"{path}.lock", database.INDEX_WAIT):
                _discard_with_copies(path)  # A search may have been building one meanwhile.
                if is_held:
                    _put_back(vault, db, path)


def _copy_into(db: sqlite3.Connection, path: str, version: int) -> bool:
    """Copy the index into a database, and return whether there was one that can be used."""
    if not os.path.isfile(path):
        return False
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as original:
        original.backup(db)
        return bool(db.execute("PRAGMA user_version").fetchone()[0] == version)
    return False


def _discard_with_copies(path: str) -> None:
    """Delete the index, SQLite's journal for it, and the copies that a sync service has made."""
    folder, file_name = os.path.split(path)
    stem, _ = os.path.splitext(file_name)
    for name in files.names(folder):
        if name.startswith(stem) and not name.endswith(".lock"):
            files.remove(os.path.join(folder, name))


def _put_back(vault: Vault, db: sqlite3.Connection, path: str) -> None:
    """Write an index to the disk, with no trace of the notes that have changed since.

    FTS5 keeps a deleted row's words until its segments are merged, and SQLite keeps old bytes in
    the unused parts of its pages. So the segments are merged, and the file is written afresh.
    """
    new_path = f"{path}.new"
    with suppress(sqlite3.Error, OSError):  # The next search makes it anew.
        for indexed, fingerprint in db.execute("SELECT path, stamp FROM files").fetchall():
            if _fingerprint_now(vault, indexed) != fingerprint:
                _remove(db, indexed)
        for table in ("whole", "passages"):
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        db.commit()
        files.touch(new_path)  # For its owner alone.
        db.execute("VACUUM INTO ?", (new_path,))
        os.replace(new_path, path)
    files.remove(new_path)


def _fingerprint_now(vault: Vault, path: str) -> int | None:
    top = vault.home if path.startswith(f"{STORE}/") else vault.root
    try:
        return files.fingerprint(os.lstat(os.path.join(top, path)))
    except OSError:
        return None


# Keeping it up to date


def _version(vault: Vault) -> int:
    """Return a number that changes with our version and with the user's patterns for redaction.

    An index that was made under other patterns holds what these would have redacted.
    """
    checksum = binascii.crc32(repr((_VERSION, *vault.settings.redact)).encode())
    return checksum // 2 or 1  # SQLite keeps a signed 32-bit number, and a new file has 0.


def _refresh(
    vault: Vault, db: sqlite3.Connection, fingerprints: dict[str, int], progress: Progress
) -> None:
    """Index the notes that are new or changed, and remove those that are gone."""
    indexed = dict(db.execute("SELECT path, stamp FROM files"))
    if indexed == fingerprints:
        return
    every_path = indexed.keys() | fingerprints.keys()
    changed = [path for path in every_path if indexed.get(path) != fingerprints.get(path)]
    for path in progress(sorted(changed)):
        _remove(db, path)
        if path in fingerprints:
            with suppress(OSError, VaultError):  # Deleted this instant, or a link that leads out.
                _add(vault, db, path)
            db.execute("INSERT INTO files VALUES (?, ?)", (path, fingerprints[path]))
    db.commit()


def _remove(db: sqlite3.Connection, path: str) -> None:
    """Remove a note. The full-text tables keep no text, so they must be told each row's words."""
    indexed = db.execute("SELECT * FROM documents WHERE path = ?", (path,)).fetchall()
    for number, *fields in indexed:
        for table, row in _rows(number, Document(*fields)):
            db.execute(f"INSERT INTO {table} ({table}, {_COLUMNS}) VALUES ('delete',?,?,?,?)", row)
    for table in ("documents", "links", "files"):
        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def _add(vault: Vault, db: sqlite3.Connection, path: str) -> None:
    """Add a note's documents, and the links of one in the wiki."""
    for document in documents.read(vault, path):
        added = db.execute(f"INSERT INTO documents VALUES (NULL{',?' * len(document)})", document)
        for table, row in _rows(added.lastrowid or 0, document):
            db.execute(f"INSERT INTO {table} ({_COLUMNS}) VALUES (?,?,?,?)", row)
    if not path.startswith(f"{STORE}/"):
        db.executemany("INSERT INTO links VALUES (?,?,?,?,?,?)", lineage.links(vault, path))


def _rows(number: int, document: Document) -> Iterator[tuple[str, tuple[int, str, str, str]]]:
    """Yield a document's full-text rows, each with its table: one whole, and one a passage.

    A passage's row number is its document's times MAX_PASSAGES, plus its own.
    """
    french = terms.is_french(document.text or document.labels)
    labels = " ".join([*terms.columns(document.labels, french), terms.date_words(document.date)])
    words = []
    forms = []
    for paragraph in documents.paragraphs(document.text):
        its_words, its_forms = terms.columns(paragraph, french)
        words.append(its_words)
        forms.append(its_forms)
    yield "whole", (number, "\n".join(words), "\n".join(forms), labels)
    passages = zip(documents.passages(words), documents.passages(forms), strict=True)
    for index, passage in enumerate(passages):
        yield "passages", (number * MAX_PASSAGES + index, *passage, labels)


# Asking it


def _answer(db: sqlite3.Connection, query: Query) -> list[Found]:
    links = Lineage(partial(_links_to, db))
    if query.given is not None:
        return [Found(given, given.text, links.superseded_by(given)) for given in query.given]
    if not query.expression:
        return []
    best_passages = _rank(db, query)
    passage_numbers: dict[Document, int] = {}

    def load(number: int) -> Document:
        _, *fields = db.execute("SELECT * FROM documents WHERE number = ?", (number,)).fetchone()
        document = Document(*fields)
        passage_numbers[document] = best_passages[number]
        return document

    def match_in(path: str) -> Document | None:
        numbers = db.execute("SELECT number FROM documents WHERE path = ?", (path,)).fetchall()
        for (number,) in numbers:
            if number in best_passages:
                return load(number)
        return None

    ranked = map(load, best_passages)  # Only those that are reached get loaded.
    rows = db.execute("SELECT * FROM documents WHERE denies ORDER BY time")
    denying = [Document(*fields) for _, *fields in rows]
    found = []
    for document in islice(links.ordered(ranked, match_in), query.limit):
        passages = documents.passages(documents.paragraphs(document.text))
        passage = passages[passage_numbers[document]]
        found.append(_corrected(Found(document, passage, links.superseded_by(document)), denying))
    return found


def _corrected(found: Found, denying: list[Document]) -> Found:
    """Put right the figures in a result that other sessions' later requests have called wrong."""
    document, passage, _ = found
    for request in denying:
        if request.session == document.session or not "" < document.time < request.time:
            continue
        for denial in corrections.denials_in(request.text):
            mended = denial.mend(passage, corrections.SHARED_ACROSS_SESSIONS)
            if mended != passage:
                passage = mended or request.text
                document = document._replace(corrected_by=request.id)
    return found._replace(document=document, passage=passage)


def _links_to(db: sqlite3.Connection, relation: str, target: str) -> list[Link]:
    rows = db.execute("SELECT * FROM links WHERE relation = ? AND target = ?", (relation, target))
    return [Link(*row) for row in rows]


def _rank(db: sqlite3.Connection, query: Query) -> dict[int, int]:
    """Return the number of each matching document's best passage, from the best document down.

    A document gets a score for its best passage and one for its whole text. Each counts as a
    share of the best score of its kind, and the two are added.
    """
    scores: dict[int, float] = {}
    best_passages: dict[int, int] = {}
    for table, rows_per_document in (("passages", MAX_PASSAGES), ("whole", 1)):
        rows = _best_rows(db, query, table, rows_per_document)
        if not rows:
            continue
        _, best_score = rows[0]
        scored = set()
        for row, score in rows:
            number, passage = divmod(row, rows_per_document)
            if number not in scored:
                scored.add(number)
                best_passages.setdefault(number, passage)
                scores[number] = scores.get(number, 0) + score / (best_score or 1)
    ranked = sorted(scores, key=lambda number: -scores[number])
    return {number: best_passages[number] for number in ranked}


def _best_rows(
    db: sqlite3.Connection, query: Query, table: str, rows_per_document: int
) -> list[tuple[int, float]]:
    """Return the number and score of a full-text table's best rows, best first."""
    condition, values = _condition(query)
    select = f"SELECT rowid, bm25({table}) AS score FROM {table} WHERE {table} MATCH ?"
    if condition:
        allowed = f"SELECT number FROM documents WHERE {condition}"
        select += f" AND rowid / {rows_per_document} IN ({allowed})"
    select += " ORDER BY score, rowid DESC LIMIT ?"
    row_limit = 400 + 20 * query.limit  # Many rows may belong to one hit.
    return db.execute(select, [query.expression, *values, row_limit]).fetchall()


def _condition(query: Query) -> tuple[str, list[str]]:
    """Return a query's filters as an SQL condition on documents, and the values for it."""
    filters = query.filters
    comparisons = {
        "branch = ?": filters.branch,
        "runtime = lower(?)": filters.runtime,
        "date >= ?": filters.since,
        "date <= ?": filters.until,
    }
    clauses = []
    values = []
    for clause, value in comparisons.items():
        if value:
            clauses.append(clause)
            values.append(text.clean(value))
    for column, allowed in (("kind", filters.kinds or None), ("path", query.paths)):
        if allowed is not None:
            placeholders = ",".join("?" * len(allowed))
            clauses.append(f"{column} IN ({placeholders})")
            values += allowed
    return " AND ".join(clauses), values
