"""What `opencode export` prints, and the database that it is printed from."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from vault_tools.runtimes import pages, raw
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
        info, parts = mapping(record.get("info")), objects(record.get("parts"))
        times = mapping(info.get("time"))
        self.at(times.get("created"))
        texts = [part for part in parts if part.get("type") == "text" and not part.get("ignored")]
        if self.recognises(record):
            self.session, self.cwd = pick(info, "id"), pick(info, "directory")
            self.subagent = bool(info.get("parentID"))
        elif info.get("role") == "user":
            yield hooks.prompt(texts)
        elif info.get("summary") is True:
            yield raw.Summary(text_of(texts))
        elif info.get("role") == "assistant":
            self.at(times.get("completed"))
            yield Said(text_of(texts))
            yield from _after_text(info, parts)

    def records_from(self, offset: int, *, with_remarks: bool) -> tuple[Iterator[Json | None], int]:
        records: list[Json | None] = []
        now = time.time_ns() // 1_000_000
        with suppress(sqlite3.Error):
            records += database.records(self.path, {"info": {"id": self.session}}, offset)
        return iter(records), now


def _after_text(info: Json, parts: list[Json]) -> Reading:
    for part in parts:
        state = mapping(part.get("state"))
        if part.get("type") == "tool" and state.get("status") == "completed":
            yield from hooks.tool(pick(part, "tool"), state.get("input"), state)
            yield from pages.events(pick(part, "tool"), state.get("input"))
    kinds = [part["type"] for part in parts if part.get("type") in ("text", "tool")]
    if error := info.get("error"):
        yield BY_THE_USER if "Aborted" in str(error) else stopped_by_error(str(error))
    elif kinds[-1:] == ["tool"] or info.get("finish") == "tool-calls":
        yield Signal.WORKING
