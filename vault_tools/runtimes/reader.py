"""What every transcript reader does: turn a client's records into events and signals."""

import glob
import os
from collections.abc import Callable, Iterator
from enum import Enum
from typing import ClassVar, NamedTuple

from vault_tools import clock
from vault_tools.raw import RawEvent
from vault_tools.runtimes.payload import Json

MAX_CALLS = 64
Source = Callable[[], Iterator[Json | None]]  # A transcript's records; None for an unreadable one.


class Said(NamedTuple):
    """Any text of the agent's. What follows it tells whether it was the turn's answer."""

    text: str
    message: str = ""  # Texts with the same id are parts of one message.


class Signal(Enum):
    WORKING = "working"  # The agent went on, so what it said last was not its answer.
    DONE = "done"  # The turn is over, so it was.


Reading = Iterator[RawEvent | Said | Signal]


class Reader:
    """Takes one transcript's records in order, and keeps track of where and when they happened."""

    dated: ClassVar[bool] = True  # Its records have times.
    copies_sessions: ClassVar[bool] = False  # A resumed session starts with a copy of the old one.

    def __init__(self, path: str) -> None:
        self.path = path
        self.session = ""  # The client's own id for it.
        self.cwd = self.branch = self.time = ""
        self.subagent = False
        self.calls: dict[str, tuple[str, object]] = {}

    @staticmethod
    def files() -> Iterator[str]:
        """The transcripts that the client keeps on this machine, of any project."""
        raise NotImplementedError

    @staticmethod
    def recognises(record: Json) -> bool:
        """Is this record, from near the start of a file, one that only this client writes?"""
        raise NotImplementedError

    def read(self, record: Json) -> Reading:
        raise NotImplementedError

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


def files_under(variable: str, default: str, *patterns: str) -> Iterator[str]:
    """The matching files in a client's own folder, which a variable may move."""
    folder = glob.escape(os.path.expanduser(os.environ.get(variable) or default))
    for pattern in patterns:
        yield from sorted(glob.glob(os.path.join(folder, pattern)))
