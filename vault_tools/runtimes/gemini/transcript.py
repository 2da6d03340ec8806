"""Gemini's `chats/session-*`: a log in which messages repeat as they grow, or one older object."""

import hashlib
import os
from collections.abc import Iterator

from vault_tools.runtimes import pages, raw
from vault_tools.runtimes.gemini import hooks, prompts
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of
from vault_tools.runtimes.reader import (
    BY_THE_USER,
    Reader,
    Reading,
    Said,
    Signal,
    files_under,
    stopped_by_error,
)
from vault_tools.runtimes.records import parse
from vault_tools.system import files


class TranscriptReader(Reader):
    telltales = (b'"web_fetch"', *pages.TELLTALES)

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.seen: set[int] = set()
        self.latest = self.project_hash = ""
        self.cwd = _project(os.path.dirname(os.path.dirname(os.path.abspath(path))))

    @staticmethod
    def stored() -> Iterator[str]:
        return files_under("GEMINI_CLI_HOME", "~", ".gemini/tmp/*/chats/*.json*")

    @staticmethod
    def recognises(record: Json) -> bool:
        return "sessionId" in record and ("projectHash" in record or "startTime" in record)

    def read(self, record: Json) -> Reading:
        if not self.session and self.recognises(record):
            self.session, self.project_hash = pick(record, "sessionId"), pick(record, "projectHash")
            self.subagent = record.get("kind") == "subagent"
            self.at(record.get("startTime"))
        snapshot = objects(mapping(record.get("$set", record)).get("messages"))
        # A later snapshot is the same history again, or the summary that compression made of it.
        for message in snapshot if snapshot and not (self.latest or self.offset) else [record]:
            yield from self._message(message)

    def began_in(self, root: str) -> bool:
        return self.project_hash == hashlib.sha256(os.fsencode(root)).hexdigest()

    def _is_new(self, *key: str) -> bool:
        new = not all(key) or hash(key) not in self.seen
        self.seen.add(hash(key))
        return new

    def _message(self, message: Json) -> Reading:
        kind, name = message.get("type"), pick(message, "id")
        if kind == "error":
            yield stopped_by_error(text_of(message.get("content")))
        elif kind == "info" and text_of(message.get("content")).startswith("Request cancelled"):
            yield BY_THE_USER
        elif kind in ("user", "gemini"):
            yield from self._talk(message, kind, name)

    def _talk(self, message: Json, kind: str, name: str) -> Reading:
        new, content = self._is_new(name), message.get("content")
        if new:
            self.latest = name
            self.at(message.get("timestamp"))
        if kind == "user":
            if new and not any("functionResponse" in part for part in objects(content)):
                # With an `@file`, only the displayed form is free of that file's contents.
                text = text_of(message.get("displayContent") or content)
                text = prompts.as_typed(text, self.cwd)
                yield raw.Prompt("" if "<state_snapshot>" in text else text)
            return
        calls = objects(message.get("toolCalls"))
        if name == self.latest:
            yield Said(text_of(content))
        if name == self.latest and calls:
            yield Signal.WORKING
        for index, call in enumerate(calls):
            status = call.get("status")
            if status in ("success", "error") and self._is_new(name, str(index)):
                self.at(call.get("timestamp"))
                parts = (mapping(p.get("functionResponse")) for p in objects(call.get("result")))
                output = "".join(pick(mapping(p.get("response")), "output", "error") for p in parts)
                failed = status == "error"
                yield from hooks.tool(pick(call, "name"), call.get("args"), output, failed)
                if not failed:
                    yield from pages.events(pick(call, "name"), call.get("args"))


def _project(folder: str) -> str:
    """A transcript names no folder. Gemini notes it beside the chats, and in a list of projects."""
    if marked := files.read(os.path.join(folder, ".project_root"), 4096).strip():
        return os.fsdecode(marked)
    home, name = os.path.dirname(os.path.dirname(folder)), os.path.basename(folder)
    listed = parse(files.read(os.path.join(home, "projects.json"), 1_000_000)) or {}
    return next(
        (path for path, slug in mapping(listed.get("projects")).items() if slug == name), ""
    )
