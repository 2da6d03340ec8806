"""Finding transcripts: this project's among the clients' own folders, or those at given paths."""

import copy
import os
import sqlite3
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice

from vault_tools import runtimes
from vault_tools.importing import header, records
from vault_tools.importing.place import Project
from vault_tools.runtimes import raw
from vault_tools.runtimes.known import Unknown
from vault_tools.runtimes.raw import RawEvent
from vault_tools.runtimes.reader import Item, Reader, Source, Turns
from vault_tools.runtimes.runtime import Runtime
from vault_tools.system import clock, files

HEAD_RECORDS = 500
SUBAGENT = "a subagent's transcript; import that of the session which started it"


class Transcript:
    """One session's transcript. Its fields come from its first records."""

    def __init__(self, path: str, source: Source, runtime: Runtime) -> None:
        self.path = path
        self.source = source
        self.runtime = runtime
        self.modified = os.path.getmtime(path)
        self.size = os.path.getsize(path)
        self.subagent_logs = runtime.reader.subagent_logs(path)
        # SQLite writes to a log beside a database first.
        self.fingerprints = fingerprints([path, f"{path}-wal", *self.subagent_logs])
        self.unreadable = 0  # How many records `events` has skipped.
        self.unknown: Counter[Unknown] = Counter()  # What it has met that its reader does not know.
        self.has_header = True
        self.head = self._read_head()
        if not self.head.session and not self.head.subagent:
            self.has_header = False
            self.head = self._read_head()
        self.session = self.head.session
        self.subagent = self.head.subagent
        self.folder = self.head.cwd
        self.started = self.head.time or clock.stamp(self.modified)

    def _reader(self) -> Reader:
        reader = self.runtime.reader(self.path)
        if not self.has_header:
            header.restore(reader)
        return reader

    def _read_head(self) -> Reader:
        """Return a reader that has read just enough to know the session and when it began."""
        reader = self._reader()
        for record in islice(self.source(), HEAD_RECORDS):
            reader.items(record)
            if reader.session and (reader.time or not reader.dated):
                break
        return reader

    @property
    def has_request(self) -> bool:
        """Whether the user says anything near its start."""
        return any(isinstance(event, raw.Prompt) for event in self.events(HEAD_RECORDS))

    def events(self, limit: int | None = None) -> Iterator[RawEvent]:
        """Yield the events of all its records, or of the first few. Each call reads them afresh."""
        reader = self._reader()
        events = Turns(reader).events(self._items(reader, limit), ended=True)
        for event in events if limit else _interleaved(events, self._subagents_edits):
            if isinstance(event, raw.Wake):  # The answer that follows it is marked as woken.
                continue
            event.time = event.time or self.started
            event.cwd = event.cwd or self.folder
            yield event

    @cached_property
    def _subagents_edits(self) -> list[raw.Edit]:
        """The edits in its subagents' own logs, oldest first."""
        edits: list[raw.Edit] = []
        for path in self.subagent_logs:
            with suppress(OSError):
                edits += self.runtime.reader(path).subagent_edits(records.read(path))
        return sorted(edits, key=lambda edit: edit.time)

    def _items(self, reader: Reader, limit: int | None) -> Iterator[Item]:
        unknown: Counter[Unknown] = Counter()
        for record in islice(self.source(), limit):
            yield from reader.items(record)
            with suppress(RecursionError):
                unknown.update(reader.unknown_in(record or {}))
        yield from reader.finish()
        if limit is None:
            self.unreadable = reader.unreadable
            self.unknown = unknown


def _interleaved(events: Iterable[RawEvent], edits: list[raw.Edit]) -> Iterator[RawEvent]:
    """Yield a session's events, with copies of its subagents' edits among them by their times."""
    waiting = deque(edits)
    branch = ""

    def next_edit() -> raw.Edit:
        edit = copy.copy(waiting.popleft())  # Whoever reads an event may change it.
        edit.source = raw.SUBAGENT
        edit.apart = edit.branch != branch
        return edit

    for event in events:
        # Within one second, a request comes before the work, and an answer after it.
        is_request = isinstance(event, raw.Prompt)
        while waiting and waiting[0].time <= event.time:
            if is_request and waiting[0].time == event.time:
                break
            yield next_edit()
        branch = event.branch
        yield event
    while waiting:
        yield next_edit()


def fingerprints(paths: list[str]) -> list[int]:
    """Return the fingerprint of each of some files that has any content."""
    found = []
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            if status.st_size:
                found.append(files.fingerprint(status))
    return found


def own(project: Project, among: Iterable[Runtime] = ()) -> Iterator[Transcript]:
    """Yield the sessions that began in this repository or one of its worktrees."""
    for runtime in among or runtimes.every():
        for path in runtime.reader.stored():
            with suppress(OSError, sqlite3.Error):
                for transcript in _in_file(project, path):
                    if not transcript.subagent and project.root_of(transcript.folder):
                        yield transcript


def named(project: Project, path: str) -> tuple[list[Transcript], str]:
    """Return the sessions in a file, wherever they were recorded, or else why there are none.

    A database holds every project's sessions, so of those only ours count.
    """
    if not os.path.isfile(path):
        return [], "not a regular file; save the transcript to one first"
    try:
        transcripts = _in_file(project, path)
        is_shared = bool(transcripts) and _is_database(path)
    except OSError as error:
        return [], f"cannot be read: {error.strerror}"
    except sqlite3.Error as error:
        return [], f"cannot be read as a client's database: {error}"
    if not transcripts and not _is_database(path) and _writer_of(path):
        return [], "its first record is missing or damaged, and no other names its session"
    if not transcripts:
        titles = ", ".join(runtime.title for runtime in runtimes.every())
        return [], f"not a transcript of any of {titles}"
    sessions = [transcript for transcript in transcripts if not transcript.subagent]
    if is_shared:
        sessions = [transcript for transcript in sessions if project.root_of(transcript.folder)]
    if sessions:
        return sessions, ""
    if is_shared:
        return [], "holds no session of this project; for another, import its export"
    return [], SUBAGENT


def files_in(folder: str) -> Iterator[str]:
    """Yield the files under a folder that could be transcripts."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {".git", ".memory", "node_modules"})
        for name in sorted(names):
            if name.lower().endswith((".jsonl", ".json", ".db")) and not files.is_sidecar(name):
                yield os.path.join(parent, name)


def _in_file(project: Project, path: str) -> list[Transcript]:
    """Return the sessions in a file, going by its content. Raises OSError or sqlite3.Error."""
    if not os.path.isfile(path):
        return []
    transcripts = []
    for runtime, source in _sources(path):
        transcript = Transcript(path, source, runtime)
        if transcript.session or transcript.subagent:
            transcript.folder = transcript.folder or _root_where_it_began(project, transcript)
            transcripts.append(transcript)
    return transcripts


def _sources(path: str) -> Iterator[tuple[Runtime, Source]]:
    """Yield the runtime and the records of each session in a file."""
    if _is_database(path):
        for runtime in runtimes.every():
            for source in runtime.reader.in_database(path):
                yield runtime, source
    elif writer := _writer_of(path):
        yield writer, partial(records.read, path)


def _root_where_it_began(project: Project, transcript: Transcript) -> str:
    for root in project.roots:
        if transcript.head.began_in(root):
            return root
    return ""


def _is_database(path: str) -> bool:
    return files.read(path, 16) == b"SQLite format 3\0"


def _writer_of(path: str) -> Runtime | None:
    readers = {runtime: runtime.reader for runtime in runtimes.every()}
    for record in islice(records.read(path), HEAD_RECORDS):
        for runtime, reader in readers.items():
            if record and (reader.recognises(record) or reader.recognises_later(record)):
                return runtime
    return None
