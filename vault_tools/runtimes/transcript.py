"""One session's transcript: whose it is, and its events with each turn's final answer."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import islice

from vault_tools import runtimes
from vault_tools.runtimes import raw, records
from vault_tools.runtimes.raw import RawEvent
from vault_tools.runtimes.reader import Item, Source
from vault_tools.runtimes.runtime import Runtime
from vault_tools.runtimes.turns import Turns
from vault_tools.system import clock, files

HEAD_RECORDS = 500


class Transcript:
    """Made from the head of a file. `events` reads all of it, afresh each time."""

    def __init__(self, path: str, source: Source, runtime: Runtime) -> None:
        self.path, self.source, self.runtime = path, source, runtime
        self.modified, self.size = os.path.getmtime(path), os.path.getsize(path)
        self.unreadable = 0
        self.head = head = runtime.reader(path)
        for record in islice(source(), HEAD_RECORDS):
            head.items(record)
            if head.session and (head.time or not head.dated):
                break
        self.session, self.subagent, self.folder = head.session, head.subagent, head.cwd
        self.started = head.time or clock.stamp(self.modified)

    @property
    def talks(self) -> bool:
        """Does the user say anything near its start?"""
        return any(isinstance(event, raw.Prompt) for event in self.events(HEAD_RECORDS))

    def events(self, limit: int | None = None) -> Iterator[RawEvent]:
        reader = self.runtime.reader(self.path)

        def items() -> Iterator[Item]:
            for record in islice(self.source(), limit):
                yield from reader.items(record)
            yield from reader.finish()

        for event in Turns(reader).events(items(), ended=True):
            event.time, event.cwd = event.time or self.started, event.cwd or self.folder
            yield event
        self.unreadable = reader.unreadable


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
