"""Opening the SQLite files of `.memory/cache/`. They hold nothing that cannot be made again."""

import binascii
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress

from vault_tools.system import files

SEARCH_FILE = "cache/search.sqlite"
INDEX_WAIT = 600  # Seconds to wait for another process that is building an index.

# These errors tell of the disk or of another process, and not of the file's contents.
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")


def connect(path: str, schema: str, version: int) -> sqlite3.Connection:
    """Open a cache, starting it afresh if it is missing, damaged or from another version."""
    on_disk = path != ":memory:"
    if on_disk:
        files.touch(path)
    database = sqlite3.connect(path, timeout=30)
    try:
        database.execute("PRAGMA synchronous = OFF")
        if database.execute("PRAGMA user_version").fetchone()[0] == version:
            return database
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    if on_disk and os.path.getsize(path):
        database.close()
        discard(path)
        return connect(path, schema, version)
    database.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")
    return database


def is_damage(error: sqlite3.Error) -> bool:
    """Return whether an error means that the file must be made anew."""
    name = getattr(error, "sqlite_errorname", "")
    return not name.startswith(_NOT_DAMAGE)


def discard(path: str) -> None:
    """Delete a cache, with SQLite's journal for it."""
    files.remove(path)
    files.remove(f"{path}-journal")


def version_under(version: int, patterns: Iterable[str]) -> int:
    """Return a number that changes with an index's version and with the patterns for redaction.

    An index that was made under other patterns holds what these would have redacted.
    """
    checksum = binascii.crc32(repr((version, *patterns)).encode())
    return checksum // 2 or 1  # SQLite keeps a signed 32-bit number, and a new file has 0.


@contextmanager
def set_aside(
    path: str, version: int, clean: Callable[[sqlite3.Connection], None]
) -> Iterator[None]:
    """Take an index off the disk during an erasure, and put it back once `clean` has been over it.

    Meanwhile it is in a temporary database, which ends with this process. So a kill or a full disk
    can cost the index, and never leaves erased text in it.
    """
    with closing(sqlite3.connect("")) as database:
        with files.locked(f"{path}.lock", INDEX_WAIT):
            is_held = _copy_into(database, path, version)
            _discard_with_copies(path)
        try:
            yield
        finally:
            with files.locked(f"{path}.lock", INDEX_WAIT):
                _discard_with_copies(path)  # Another process may have been building one meanwhile.
                if is_held:
                    _put_back(database, path, clean)


def _copy_into(database: sqlite3.Connection, path: str, version: int) -> bool:
    """Copy an index into a database, and return whether there was one that can be used."""
    if not os.path.isfile(path):
        return False
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as original:
        original.backup(database)
        return bool(database.execute("PRAGMA user_version").fetchone()[0] == version)
    return False


def _discard_with_copies(path: str) -> None:
    """Delete an index, SQLite's journal for it, and the copies that a sync service has made."""
    folder, file_name = os.path.split(path)
    stem, _ = os.path.splitext(file_name)
    for name in files.names(folder):
        if name.startswith(stem) and not name.endswith(".lock"):
            files.remove(os.path.join(folder, name))


def _put_back(
    database: sqlite3.Connection, path: str, clean: Callable[[sqlite3.Connection], None]
) -> None:
    """Write a cleaned index afresh, as SQLite keeps old bytes in the unused parts of pages."""
    new_path = f"{path}.new"
    with suppress(sqlite3.Error, OSError):  # It is made anew when it is next needed.
        clean(database)
        database.commit()
        files.touch(new_path)  # For its owner alone.
        database.execute("VACUUM INTO ?", (new_path,))
        os.replace(new_path, path)
    files.remove(new_path)
