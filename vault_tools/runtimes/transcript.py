"""One session's transcript: whose it is, and its events with each turn's final answer."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import islice

from vault_tools import clock, files, raw, runtimes
from vault_tools.raw import RawEvent
from vault_tools.runtimes import records, typed
from vault_tools.runtimes.reader import Reader, Reading, Said, Signal, Source
from vault_tools.runtimes.runtime import Runtime

HEAD_RECORDS = 500
MESSAGE_CHARS = 100_000


class Transcript:
    """CommitItem from the head of a file. `events` reads all of it, afresh each time."""

    def __init__(self, path: str, source: Source, runtime: Runtime) -> None:
        self.path, self.source, self.runtime = path, source, runtime
        self.modified, self.size = os.path.getmtime(path), os.path.getsize(path)
        self.unreadable = 0
        self.head = head = runtime.reader(path)
        for _ in self._readings(head, HEAD_RECORDS):
            if head.session and (head.time or not head.dated):
                break
        self.session, self.subagent, self.folder = head.session, head.subagent, head.cwd
        self.started = head.time or clock.stamp(self.modified)

    def _readings(self, reader: Reader, limit: int | None) -> Iterator[Reading]:
        """What each record says."""
        self.unreadable = 0
        for record in islice(self.source(), limit):
            if record is None:
                self.unreadable += 1
                continue
            try:
                yield iter(list(reader.read(record)))
            except (TypeError, ValueError, RecursionError):  # A field of an unexpected shape.
                self.unreadable += 1
        yield reader.finish()

    @property
    def talks(self) -> bool:
        """Does the user say anything near its start?"""
        return any(isinstance(event, raw.Prompt) for event in self.events(HEAD_RECORDS))

    def events(self, limit: int | None = None) -> Iterator[RawEvent]:
        reader = self.runtime.reader(self.path)
        last_said, answer = Said(""), raw.Answer()
        for item in (item for reading in self._readings(reader, limit) for item in reading):
            if isinstance(item, Said):
                if item.text.strip():
                    last_said = _continued(last_said, item)
                    self._place(answer := raw.Answer(last_said.text), reader)
                continue
            if item is Signal.DONE or isinstance(item, raw.Prompt):
                if last_said.text:
                    yield answer
                last_said = Said("")
            if isinstance(item, Signal):
                last_said = Said("")
                continue
            self._place(item, reader)
            if isinstance(item, raw.Prompt):
                item.text = typed.own_words(item.text)
                if not item.text:
                    continue
            yield item
        if last_said.text:
            yield answer

    def _place(self, event: RawEvent, reader: Reader) -> None:
        event.time = event.time or reader.time or self.started
        event.branch, event.cwd = reader.branch, reader.cwd or self.folder


def _continued(earlier: Said, said: Said) -> Said:
    """A client may write each block of one message on a line of its own."""
    if said.message and said.message == earlier.message and said.text != earlier.text:
        return Said(f"{earlier.text}\n\n{said.text}"[:MESSAGE_CHARS], said.message)
    return said


def is_database(path: str) -> bool:
    return files.read(path, 16) == b"SQLite format 3\0"


def in_file(path: str) -> list[Transcript]:
    """The sessions in a file, going by its content. Raises OSError or sqlite3.Error."""
    if is_database(path):
        transcripts = [
            Transcript(path, source, runtime)
            for runtime in runtimes.every()
            for source in runtime.reader.in_database(path)
        ]
    else:
        writer = _writer_of(path)
        transcripts = [Transcript(path, partial(records.read, path), writer)] if writer else []
    return [one for one in transcripts if one.session or one.subagent]


def _writer_of(path: str) -> Runtime | None:
    readers = {runtime: runtime.reader for runtime in runtimes.every()}
    for record in filter(None, islice(records.read(path), HEAD_RECORDS)):
        for runtime, reader in readers.items():
            if reader.recognises(record):
                return runtime
    return None
