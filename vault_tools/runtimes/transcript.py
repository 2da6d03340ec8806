"""One session's transcript: whose it is, and its events with each turn's final answer."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from vault_tools import clock, files
from vault_tools.capture import events
from vault_tools.runtimes import records
from vault_tools.runtimes.claude.transcript import Claude
from vault_tools.runtimes.codex.transcript import Codex
from vault_tools.runtimes.copilot.transcript import Copilot
from vault_tools.runtimes.cursor.transcript import Cursor
from vault_tools.runtimes.gemini.transcript import Gemini
from vault_tools.runtimes.opencode import transcript
from vault_tools.runtimes.reader import Event, Reader
from vault_tools.runtimes.records import Record

Source = Callable[[], Iterator[Record | None]]
READERS = (Claude, Codex, Gemini, Copilot, transcript.OpenCode, Cursor)
HEAD_RECORDS = 500


class Transcript:
    """Made from the head of a file. `events` reads all of it, afresh each time."""

    def __init__(self, path: str, source: Source, kind: type[Reader]) -> None:
        self.path, self.source, self.kind = path, source, kind
        self.runtime, self.modified = kind.runtime, os.path.getmtime(path)
        self.size, self.unreadable = os.path.getsize(path), 0
        head = kind(path)
        for _ in self._read(head, HEAD_RECORDS):
            if head.native and (head.time or not kind.dated):
                break
        self.native, self.subagent, self.folder = head.native, head.subagent, head.cwd
        self.started = head.time or clock.stamp(self.modified)
        self.project_hash = head.project_hash if isinstance(head, Gemini) else ""

    def _read(self, reader: Reader, limit: int | None = None) -> Iterator[list[Event]]:
        self.unreadable = 0
        for record in islice(self.source(), limit):
            try:
                yield list(reader.read(record)) if record is not None else self._skip()
            except (TypeError, ValueError, RecursionError):  # A field of an unexpected shape.
                self._skip()
        yield list(reader.finish())

    def _skip(self) -> list[Event]:
        self.unreadable += 1
        return []

    @property
    def talks(self) -> bool:
        """Does the user say anything near its start?"""
        return any(event["event"] == "prompt" for event in self.events(HEAD_RECORDS))

    def events(self, limit: int | None = None) -> Iterator[Event]:
        reader = self.kind(self.path)
        answer: Event = {}
        for found in self._read(reader, limit):
            place = {"branch": reader.branch, "cwd": reader.cwd or self.folder}
            for raw in found:
                event = {**place, **raw, "time": raw.get("time") or reader.time or self.started}
                kind = event["event"]
                if kind == "said":
                    answer = _continued(answer, event) if event["text"].strip() else answer
                elif kind == "working":
                    answer = {}
                elif kind in ("prompt", "done"):
                    if answer:
                        yield answer
                    answer = {}
                    if words := events.spoken(event.get("text", "")):
                        yield {**event, "text": words}
                else:
                    yield event
        if answer:
            yield answer


def _continued(answer: Event, said: Event) -> Event:
    """Claude Code writes each block of one message on a line of its own."""
    same = said.get("message") and said["message"] == answer.get("message")
    if same and said["text"] != answer["text"]:
        said["text"] = f"{answer['text']}\n\n{said['text']}"[: events.FEEDBACK_CHARS]
    return {**said, "event": "answer"}


def is_database(path: str) -> bool:
    return files.read(path, 16) == b"SQLite format 3\0"


def in_file(path: str) -> list[Transcript]:
    """The sessions in a file, going by its content. Raises OSError or sqlite3.Error."""
    if is_database(path):
        sources = (partial(transcript.records, path, row) for row in transcript.sessions(path))
        found = [Transcript(path, source, transcript.OpenCode) for source in sources]
    else:
        head = filter(None, islice(records.read(path), HEAD_RECORDS))
        kind = next((kind for record in head for kind in READERS if kind.recognises(record)), None)
        found = [Transcript(path, partial(records.read, path), kind)] if kind else []
    return [transcript for transcript in found if transcript.native or transcript.subagent]
