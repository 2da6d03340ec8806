"""What every transcript reader does: turn a client's records into events and signals."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from typing import ClassVar, NamedTuple

from vault_tools.redact import private
from vault_tools.runtimes.adapter import TURN_BYTES
from vault_tools.runtimes.payload import Json, mapping
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import clock, files

MAX_CALLS = 64
EDGE_BYTES = 500_000  # How much of its end is read whole.
Source = Callable[[], Iterator[Json | None]]  # A transcript's records; None for an unreadable one.


class Said(NamedTuple):
    """Any text of the agent's. What follows it tells whether it was the turn's answer."""

    text: str
    message: str = ""  # Texts with the same id are parts of one message.


class Signal(Enum):
    WORKING = "working"  # The agent went on, so what it said last was not its answer.
    DONE = "done"  # The turn is over, so it was.


class Stopped(NamedTuple):
    """The turn was cut short."""

    by: str  # Completes "stopped by".


BY_THE_USER = Stopped("the user")
Item = RawEvent | Said | Signal | Stopped
Reading = Iterator[Item]


def stopped_by_error(message: str) -> Stopped:
    """The error's own words are not kept."""
    limit = re.search(
        r"(?i)rate.?limit|usage.?limit|your \w* ?limit|limit reached|quota|429", message
    )
    return Stopped("a rate limit" if limit else "an API error")


class Reader:
    """Takes one transcript's records in order, and keeps track of where and when they happened."""

    dated: ClassVar[bool] = True  # Its records have times.
    copies_sessions: ClassVar[bool] = False  # A resumed session starts with a copy of the old one.
    # What the lines hold that tell of something which no hook carries. Hooks skip the others.
    telltales: ClassVar[tuple[bytes, ...]] = ()

    def __init__(self, path: str) -> None:
        self.path = path
        self.session = ""  # The client's own id for it.
        self.cwd = self.branch = self.time = ""
        self.subagent = self.scripted = False
        self.unreadable = 0
        self.offset = 0  # Where reading began.
        self.calls: dict[str, tuple[str, object]] = {}

    @staticmethod
    def stored() -> Iterator[str]:
        """The transcripts that the client keeps on this machine, of any project."""
        raise NotImplementedError

    @staticmethod
    def recognises(record: Json) -> bool:
        """Is this record, from near the start of a file, one that only this client writes?"""
        raise NotImplementedError

    def read(self, record: Json) -> Reading:
        raise NotImplementedError

    def items(self, record: Json | None) -> list[Item]:
        """What a record says. One with a field of an unexpected shape is counted and skipped."""
        if record is not None:
            with suppress(TypeError, ValueError, RecursionError):
                return list(self.read(record))
        self.unreadable += 1
        return []

    def records_from(self, offset: int, *, with_remarks: bool) -> tuple[Iterator[Json | None], int]:
        """For a hook: (the records after an offset that may matter, the offset after them)."""
        self.offset, size = offset, files.size(self.path)
        start = max(offset, size - TURN_BYTES)
        data = files.read_span(self.path, start, size)
        end = data.rfind(b"\n") + 1  # The client may be in the middle of a line.
        starts = set(_line_starts(data, b"\n", 0, 20_000))
        if with_remarks:
            starts.update(_line_starts(data, b"\n", max(end - EDGE_BYTES, 0), end))
        for telltale in self.telltales:
            starts.update(_line_starts(data, telltale, 0, end))
        starts.update(data.rfind(b"\n", 0, at) + 1 for at in private.places_of_tags(data))
        lines = (data[at : data.find(b"\n", at)] for at in sorted(starts) if at < end)
        return (mapping(line.decode(errors="replace")) for line in lines), start + end

    def finish(self) -> Iterator[RawEvent]:
        """What is left after the last record."""
        return iter(())

    @staticmethod
    def in_database(path: str) -> list[Source]:
        """For a client that keeps its sessions in SQLite. Raises sqlite3.Error."""
        return []

    def began_in(self, root: str) -> bool:
        """For a client that records no folder, only a name that it derives from one."""
        return False

    def at(self, moment: object) -> None:
        """Move to an ISO time, or to milliseconds since 1970."""
        if isinstance(moment, str):
            self.time = clock.parse(moment, self.time)
        elif isinstance(moment, int | float) and 0 < moment < 3e13:
            self.time = clock.stamp(moment / 1000)

    def hold_call(self, call: str, name: str, arguments: object) -> None:
        """Keep a tool call until its result comes. Some never get one."""
        self.calls[call] = (name, arguments)
        if len(self.calls) > MAX_CALLS:
            del self.calls[next(iter(self.calls))]


def _line_starts(data: bytes, holding: bytes, start: int, end: int) -> Iterator[int]:
    while (at := data.find(holding, start, end)) >= 0:
        yield data.rfind(b"\n", 0, at) + 1
        start = data.find(b"\n", at) + 1 or end


def files_under(variable: str, default: str, *patterns: str) -> Iterator[str]:
    """The matching files in a client's own folder, which a variable may move."""
    import glob

    folder = glob.escape(os.path.expanduser(os.environ.get(variable) or default))
    for pattern in patterns:
        yield from sorted(glob.glob(os.path.join(folder, pattern)))
