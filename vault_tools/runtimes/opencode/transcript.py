"""What `opencode export` prints, and the database that it is printed from."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.opencode import database, hooks
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of
from vault_tools.runtimes.reader import (
    BY_THE_USER,
    Reader,
    Reading,
    Said,
    Signal,
    Source,
    files_under,
    stopped_by_error,
)


class TranscriptReader(Reader):
    @staticmethod
    def stored() -> Iterator[str]:
        return files_under("XDG_DATA_HOME", "~/.local/share", "opencode/opencode*.db")

    @staticmethod
    def recognises(record: Json) -> bool:
        info = mapping(record.get("info"))
        return "id" in info and "directory" in info

    @staticmethod
    def in_database(path: str) -> list[Source]:
        return [partial(database.records, path, session) for session in database.sessions(path)]

    def read(self, record: Json) -> Reading:
        info = mapping(record.get("info"))
        parts = objects(record.get("parts"))
        times = mapping(info.get("time"))
        self.at(times.get("created"))
        texts = [part for part in parts if part.get("type") == "text" and not part.get("ignored")]
        if self.recognises(record):
            self.session = pick(info, "id")
            self.cwd = pick(info, "directory")
            self.subagent = bool(info.get("parentID"))
        elif info.get("role") == "user":
            yield raw.Wake() if hooks.is_wake_up(texts) else hooks.prompt(texts)
        elif info.get("summary") is True:
            yield raw.Summary(text_of(texts))
        elif info.get("role") == "assistant":
            self.at(times.get("completed"))
            yield Said(text_of(texts))
            yield from _tool_calls(parts)
            yield from _how_it_ended(info, parts)

    def records_from(self, offset: int, *, with_remarks: bool) -> tuple[Iterator[Json | None], int]:
        records: list[Json | None] = []
        now = hooks.milliseconds_now()
        with suppress(sqlite3.Error):
            records += database.records(self.path, {"info": {"id": self.session}}, offset)
        return iter(records), now


def _tool_calls(parts: list[Json]) -> Reading:
    for part in parts:
        state = mapping(part.get("state"))
        if part.get("type") == "tool" and state.get("status") == "completed":
            yield from hooks.tool(pick(part, "tool"), state.get("input"), state)
            yield from tools.reads(pick(part, "tool"), state.get("input"))


def _how_it_ended(info: Json, parts: list[Json]) -> Reading:
    """Yield what stopped an agent's message, or the signal that more work follows it."""
    kinds = [part["type"] for part in parts if part.get("type") in ("text", "tool")]
    error = str(info.get("error") or "")
    if "Aborted" in error:
        yield BY_THE_USER
    elif error:
        yield stopped_by_error(error)
    elif kinds[-1:] == ["tool"] or info.get("finish") == "tool-calls":
        yield Signal.WORKING
