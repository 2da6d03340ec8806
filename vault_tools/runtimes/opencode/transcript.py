"""What `opencode export` prints, and the database that it is printed from."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from vault_tools.runtimes import plans, raw, tools
from vault_tools.runtimes.opencode import database, hooks, kinds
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

# OpenCode says this in the user's name when they have approved a plan.
_APPROVED = r"The plan at (.+) has been approved"


class TranscriptReader(Reader):
    unknown_in = staticmethod(kinds.unknown_in)

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.pages = plans.Pages()
        self.root = ""  # Of the worktree.

    @staticmethod
    def stored() -> Iterator[str]:
        return files_under("XDG_DATA_HOME", "~/.local/share", "opencode/opencode*.db")

    @staticmethod
    def recognises(record: Json) -> bool:
        info = mapping(record.get("info"))
        return "id" in info and "directory" in info

    @staticmethod
    def recognises_later(record: Json) -> bool:
        return "role" in mapping(record.get("info")) and "parts" in record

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
            yield from self._user_message(texts)
        elif info.get("summary") is True:
            yield raw.Summary(text_of(texts))
        elif info.get("role") == "assistant":
            self.at(times.get("completed"))
            yield Said(text_of(texts))
            self.root = pick(mapping(info.get("path")), "root") or self.root
            yield from self._tool_calls(parts)
            yield from _how_it_ended(info, parts)

    def records_from(self, offset: int, *, with_remarks: bool) -> tuple[Iterator[Json | None], int]:
        records: list[Json | None] = []
        now = hooks.milliseconds_now()
        with suppress(sqlite3.Error):
            records += database.records(self.path, {"info": {"id": self.session}}, offset)
        return iter(records), now

    def _user_message(self, texts: list[Json]) -> Reading:
        if not hooks.is_wake_up(texts):
            yield hooks.prompt(texts)
        elif approved := re.match(_APPROVED, pick(texts[0], "text")):
            yield from self.pages.approved(os.path.join(self.root, approved[1]))
        else:
            yield raw.Wake()

    def _tool_calls(self, parts: list[Json]) -> Reading:
        for part in parts:
            state = mapping(part.get("state"))
            if part.get("type") != "tool" or state.get("status") != "completed":
                continue
            name = pick(part, "tool")
            arguments = mapping(state.get("input"))
            yield from hooks.tool(name, arguments, state)
            yield from tools.reads(name, arguments)
            if name in ("write", "edit", "apply_patch"):
                self.pages.follow(arguments)
            elif name == "question":
                yield from _answers(arguments, mapping(state.get("metadata")).get("answers"))


def _answers(arguments: Json, answers: object) -> Iterator[raw.Decision]:
    """Yield the answers, which come as a list of the chosen labels for each question."""
    if not isinstance(answers, list):
        return
    for question, labels in zip(objects(arguments.get("questions")), answers, strict=False):
        if labels and isinstance(labels, list):
            yield tools.answered_question(pick(question, "question"), "; ".join(map(str, labels)))


def _how_it_ended(info: Json, parts: list[Json]) -> Reading:
    """Yield what stopped an agent's message, or the signal that more work follows it."""
    types = [part["type"] for part in parts if part.get("type") in ("text", "tool")]
    error = str(info.get("error") or "")
    if "Aborted" in error:
        yield BY_THE_USER
    elif error:
        yield stopped_by_error(error)
    elif types[-1:] == ["tool"] or info.get("finish") == "tool-calls":
        yield Signal.WORKING
