"""What the readers of all clients have in common."""

from collections.abc import Iterator
from typing import Any, ClassVar

from vault_tools import clock
from vault_tools.runtimes.records import Record
from vault_tools.runtimes.tools import mapping

Event = dict[str, Any]
# The agent went on working, so what it said last was a remark and not its answer.
WORKING: Event = {"event": "working"}
# The turn is over: what the agent said last was its answer.
DONE: Event = {"event": "done"}
MAX_CALLS = 64


class Reader:
    """Takes a transcript's records in order, and keeps track of where and when they happened.

    Besides neutral events, `read` gives WORKING, DONE and `said`: any text of the agent's.
    """

    runtime: ClassVar[str]
    dated: ClassVar[bool] = True

    def __init__(self, path: str) -> None:
        self.path = path
        self.native = self.cwd = self.branch = self.time = ""
        self.subagent = False
        self.calls: dict[str, tuple[str, Any]] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        raise NotImplementedError

    def read(self, record: Record) -> Iterator[Event]:
        raise NotImplementedError

    def finish(self) -> Iterator[Event]:
        return iter(())

    def at(self, moment: object) -> None:
        """Move to an ISO time, or to milliseconds since 1970."""
        if isinstance(moment, str):
            self.time = clock.normal(moment, self.time)
        elif isinstance(moment, int | float) and 0 < moment < 3e13:
            self.time = clock.stamp(moment / 1000)

    def called(self, call: str, name: str, arguments: object) -> Event:
        """Hold a tool call until its result comes. Some never get one."""
        self.calls[call] = (name, arguments)
        if len(self.calls) > MAX_CALLS:
            del self.calls[next(iter(self.calls))]
        return WORKING


def objects(value: object) -> list[Record]:
    return [mapping(item) for item in value] if isinstance(value, list) else []
