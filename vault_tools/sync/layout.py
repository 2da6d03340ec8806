"""Which of the store's files travel, and the name that each has on the remote.

A session goes by its id there, wherever a person has moved its note. Caches, locks, errors and
`off` have no name, and so can be neither sent nor received.
"""

import hashlib
import json
import os
import re
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from vault_tools.capture import events, journal
from vault_tools.formats import notes
from vault_tools.memory import kept_rules, machines, tombstones
from vault_tools.sync.state import FOLDER
from vault_tools.system import files
from vault_tools.vault import Vault

MAX_NAME_BYTES = 200  # Most file systems allow 255.
MAX_JOURNAL_BYTES = 50_000_000  # Hosts refuse much more in one file.
IMPORTED = "imported"
_NOTE_FOLDERS = (
    "feedback", "drafts", "drafts/reviewed", "profiles", "runs", kept_rules.FOLDER, machines.FOLDER
)  # fmt: skip
_NOUNS = {
    "sessions": "session", "feedback": "candidate", "drafts": "draft", kept_rules.FOLDER: "rule",
    "profiles": "profile", "runs": "checkpoint", tombstones.FOLDER: "erasure",
}  # fmt: skip
_SESSION = re.compile(r"sessions/([0-9a-f]{2})/([a-z0-9][a-z0-9-]{0,60}\1)\.(?:md|jsonl)")
_DEVICES = r"(?:con|prn|aux|nul|com\d|lpt\d) *\."  # Windows has no file of such a name.
_OTHER = re.compile(
    rf"(?:{'|'.join(_NOTE_FOLDERS)})/(?!{_DEVICES})[\w-][\w. -]{{0,80}}\.md"
    rf"|{tombstones.FOLDER}/[0-9a-f]{{24}}|{IMPORTED}"
)


class Entry(NamedTuple):
    path: str  # In the store.
    fingerprint: int
    blob: str = ""  # What it was sent or received as, if it has not changed since.


def is_known(name: str) -> bool:
    if _SESSION.fullmatch(name):
        return True
    is_allowed = _OTHER.fullmatch(name) and name == name.lower()
    return bool(is_allowed) and len(name.encode()) <= MAX_NAME_BYTES


def is_session(name: str) -> bool:
    """Its note or its journal."""
    return name.startswith("sessions/")


def is_tombstone(name: str) -> bool:
    return name.startswith(f"{tombstones.FOLDER}/")


def size_limit(name: str) -> int:
    return notes.MAX_BYTES if name.endswith(".md") else MAX_JOURNAL_BYTES


def session_names(key: str) -> tuple[str, str]:
    """Of a note and its journal. Many small folders make a change cheaper to send."""
    return f"sessions/{key[-2:]}/{key}.md", f"sessions/{key[-2:]}/{key}.jsonl"


def stem(name: str) -> str:
    return os.path.splitext(os.path.basename(name))[0]


def counted(names: Iterable[str]) -> dict[str, int]:
    """How many of each kind of thing some files are. A session is two files."""
    things = {(name.partition("/")[0], stem(name)) for name in names}
    counts = Counter(folder for folder, _ in things)
    return {noun: counts[folder] for folder, noun in _NOUNS.items() if counts[folder]}


def id_in(note: bytes) -> str:
    """Also of a note that does not parse."""
    header = notes.split(files.decode(note[:100_000]))[0]
    line = re.search(r"(?im)^id *:.*", header)
    return notes.Note(f"---\n{line[0]}\n---\n", lenient=True).get("id") if line else ""


class Manifest:
    """The store's files by their names on the remote. What has not changed is not read again."""

    def __init__(self, vault: Vault) -> None:
        self.vault, self._path = vault, vault.private(f"{FOLDER}/manifest.json")
        self.entries: dict[str, Entry] = {}
        self._patterns = events.checksum(repr(list(vault.settings.redact)))
        with suppress(ValueError, TypeError):
            patterns, stored = json.loads(files.read(self._path))
            if patterns == self._patterns:  # Else everything is redacted anew.
                self.entries = {name: Entry(*entry) for name, entry in stored.items()}
        self._saved = dict(self.entries)

    def scan(self) -> None:
        known = {entry.path: (name, entry) for name, entry in self.entries.items()}
        self.entries = {}
        for path, fingerprint in self._files():
            name, entry = known.get(path, ("", None))
            if not entry or entry.fingerprint != fingerprint:
                name, entry = self._name(path), Entry(path, fingerprint)
            # A sync service's copy of a note has its id, and another file name.
            if name and (name not in self.entries or stem(path) == stem(name)):
                self.entries[name] = entry

    def see(self, name: str, path: str, blob: str) -> None:
        """A file that holds just what a blob does."""
        relative = path[len(self.vault.store) + 1 :].replace(os.sep, "/")
        self.entries[name] = Entry(relative, files.fingerprint(os.lstat(path)), blob)

    def save(self) -> None:
        if self.entries != self._saved:
            files.write(self._path, json.dumps([self._patterns, self.entries]).encode())

    def _files(self) -> Iterator[tuple[str, int]]:
        top = self.vault.private("sessions")
        months = (
            f"sessions/{year}/{month}"
            for year in files.names(top)
            for month in files.names(os.path.join(top, year))
        )
        for folder in (*months, "journal", tombstones.FOLDER, *_NOTE_FOLDERS, ""):
            place = os.path.join(self.vault.private(folder), "")
            for name in files.names(place):
                with suppress(FileNotFoundError):
                    status = files.status(place + name)
                    if stat.S_ISREG(status.st_mode):
                        yield f"{folder}/{name}".lstrip("/"), files.fingerprint(status)

    def _name(self, path: str) -> str:
        name = path.lower()
        if path.startswith("journal/"):
            name = session_names(stem(path))[1] if path.endswith(".jsonl") else ""
        elif path.startswith(("sessions/", "feedback/")) and path.endswith(".md"):
            own_id = id_in(files.read(os.path.join(self.vault.store, path), 100_000))
            if path.startswith("feedback/"):
                name = f"feedback/{own_id or stem(path)}.md"
            else:
                name = session_names(journal.key(own_id) if own_id else stem(path))[0]
        folder = path.rpartition("/")[0]
        if folder in _NOTE_FOLDERS and path.endswith(".md") and not is_known(name):
            # A person has named it in a way that not every system allows.
            name = f"{folder}/{hashlib.sha256(os.fsencode(path)).hexdigest()[:10]}.md"
        return name if is_known(name) else ""
