"""Opening the SQLite files of `.memory/cache/`. They hold nothing that cannot be made again."""

import os
import sqlite3

from vault_tools.system import files

SEARCH_FILE = "cache/search.sqlite"
INDEX_WAIT = 600  # Seconds to wait for another process that is building the search index.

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
