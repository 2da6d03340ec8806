"""Lessons: what a client has written in a memory of its own, kept as memos.

Each of its files has a session note to itself, so lessons are searched, reviewed, edited, erased
and synced as any memo is. `importing/lessons.py` reads the files.
"""

import hashlib
import os
from collections.abc import Collection

from vault_tools.capture import events, journal, lesson_marks
from vault_tools.capture.lesson_marks import RECORD, UNRECORDED, WRITER
from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import fold, scan, tombstones
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session import erase
from vault_tools.memory.session.lines import Memo
from vault_tools.memory.session.model import LESSONS_MARK, Session
from vault_tools.system import files, state
from vault_tools.vault import Vault

_UNRECORDED_LINES = "unrecorded"
_EMPTY_RECORD = {
    "session": "", "fingerprint": 0, "lines": [], "withheld": [], "lessons": {}, "writers": {}
}  # fmt: skip


class Record:
    """What this clone has read of one file, as checksums."""

    def __init__(self, stem: str) -> None:
        self._path = stem + RECORD
        stored = state.load(self._path, _EMPTY_RECORD)
        self.session: str = stored["session"]  # The id of the note that holds its lessons.
        self.fingerprint: int = stored["fingerprint"]
        self.lines = set(stored["lines"])  # Those that it had when it was last read.
        self.withheld = set(stored["withheld"])  # The lines that were written unrecorded.
        # Each lesson as it was stored, by what it is without the project's `redact` patterns.
        self.lessons: dict[str, str] = dict(stored["lessons"])
        self.writers: dict[str, str] = dict(stored["writers"])  # By stored lesson, its session.

    def save(self) -> None:
        values = {
            "session": self.session,
            "fingerprint": self.fingerprint,
            "lines": sorted(self.lines),
            "withheld": sorted(self.withheld),
            "lessons": self.lessons,
            "writers": self.writers,
        }
        state.save(self._path, values)


def session_id(runtime: str, file_name: str) -> str:
    """Return the id of the note that holds a file's lessons. It is the same on every machine."""
    return f"{runtime}{LESSONS_MARK}{events.checksum(file_name)}"


def sum_of(lesson: str) -> str:
    return hashlib.sha256(" ".join(lesson.split()).encode()).hexdigest()[:16]


def unrecorded_lines(vault: Vault) -> set[str]:
    """Return the sums of the lines that were written unrecorded, in whichever file."""
    return set(state.load(os.path.join(lesson_marks.folder(vault), _UNRECORDED_LINES), []))


def save_unrecorded_lines(vault: Vault, sums: set[str]) -> None:
    state.save(os.path.join(lesson_marks.folder(vault), _UNRECORDED_LINES), sorted(sums))


def keep_out(vault: Vault, session: Session, memo: Memo) -> None:
    """Keep a lesson that is being forgotten from being read again, on any machine."""
    texts = [memo.text]  # A person may have reworded it.
    texts += [event.text for event in journal.read(vault, session.id) if event.id == memo.tag.id]
    for lesson in texts:
        tombstones.add(vault, f"lesson {sum_of(lesson)}")


def is_kept_out(vault: Vault, lesson: str) -> bool:
    return tombstones.has(vault, f"lesson {sum_of(lesson)}")


def remove(catalog: Catalog, session: Session, memos: Collection[Memo]) -> None:
    """Take some lessons out of their note as a person would, so that they go everywhere."""

    def without(note: Note) -> Note:
        current = Session(note)
        erase.erase(current.outline, {memo.tag.id for memo in memos})
        return current.note_with_new_body()

    notes.update(session.path, without)
    scan.take_in(catalog, session.path)
    fold.take_in_edits(catalog, session.path, must_save=True)


def disown(catalog: Catalog, writer: str) -> list[str]:
    """Keep out what a session has written and is not yet read. Return the ids of what is."""
    folder = lesson_marks.folder(catalog.vault)
    writer_sum = events.checksum(writer)
    ids: list[str] = []
    for name in files.names(folder):
        stem, suffix = os.path.splitext(os.path.join(folder, name))
        if suffix == WRITER and files.read(stem + WRITER).decode() == writer_sum:
            files.touch(stem + UNRECORDED)
        record = Record(stem)
        is_its = suffix == RECORD and writer_sum in record.writers.values()
        session = catalog.session(record.session) if is_its else None
        if session:
            its_own = [m for m in session.memos if record.writers.get(sum_of(m.text)) == writer_sum]
            ids += map(session.id_of, its_own)
    return ids
