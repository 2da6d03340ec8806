"""Claude Code's `projects/<folder>/<session>.jsonl`."""

import re
from collections.abc import Iterator

from vault_tools import files
from vault_tools.capture import events
from vault_tools.runtimes.claude import hooks
from vault_tools.runtimes.reader import DONE, WORKING, Event, Reader, objects
from vault_tools.runtimes.records import Record, parse
from vault_tools.runtimes.tools import mapping, pick, text_of

_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_SKILL = re.compile(r"<command-message>.*?<command-name>(.*?)</.*?<command-args>(.*)</", re.DOTALL)


class Claude(Reader):
    runtime = "claude"

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.seen: set[int] = set()
        # A resumed copy begins with lines that still name the session it was copied from.
        last = map(parse, reversed(files.tail(path, 65_536).split(b"\n")))
        self.native = next(filter(None, (pick(r, "sessionId") for r in last if r)), "")

    @staticmethod
    def recognises(record: Record) -> bool:
        talk = record.get("type") in ("user", "assistant")
        return talk and "sessionId" in record and "message" in record

    def read(self, record: Record) -> Iterator[Event]:
        if record.get("isSidechain"):
            self.subagent = self.subagent or not self.time
            return
        kind, message = record.get("type"), mapping(record.get("message"))
        queued = mapping(record.get("attachment"))
        if queued.get("type") == "queued_command" and queued.get("commandMode") == "prompt":
            kind, message = "user", {"content": queued.get("prompt")}  # Typed during a turn.
            record = {**queued, **record}
        if kind not in ("user", "assistant") or self._repeats(record):
            return
        self.subagent = False
        self.native = self.native or pick(record, "sessionId")
        self.cwd = pick(record, "cwd") or self.cwd
        self.branch = pick(record, "gitBranch") or self.branch
        self.at(record.get("timestamp"))
        yield from (self._user if kind == "user" else self._assistant)(record, message)

    def _repeats(self, record: Record) -> bool:
        """A compaction may write the lines that it keeps a second time."""
        key = hash((pick(record, "uuid"), pick(record, "timestamp")))
        again = "uuid" in record and key in self.seen
        self.seen.add(key)
        return again

    def _assistant(self, record: Record, message: Record) -> Iterator[Event]:
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        if text := text_of(message.get("content")):
            yield {"event": "said", "text": text, "message": message.get("id")}
        for block in objects(message.get("content")):
            if block.get("type") == "tool_use":
                yield self.called(pick(block, "id"), pick(block, "name"), block.get("input"))
        if message.get("stop_reason") == "tool_use":
            yield WORKING

    def _user(self, record: Record, message: Record) -> Iterator[Event]:
        content = message.get("content")
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        for block in results:
            name, arguments = self.calls.pop(pick(block, "tool_use_id"), ("", None))
            output = text_of(block.get("content"))
            if block.get("is_error"):
                yield from hooks.failure(name, arguments, output)
            else:
                told = mapping(record.get("toolUseResult"))
                yield from hooks.tool(name, arguments, {"stdout": output, **told})
        if results or any(record.get(flag) for flag in _NOT_TYPED):
            return
        text = text_of(content)
        if text.startswith("[Request interrupted"):
            yield WORKING
        elif mapping(record.get("origin")).get("kind", "human") != "human":
            yield DONE
        else:
            if skill := _SKILL.match(text[: events.FEEDBACK_CHARS]):
                text = f"{skill[1]} {skill[2]}"
            origin = pick(record, "uuid") and pick(record, "uuid") + pick(record, "timestamp")
            yield {"event": "prompt", "text": text, "origin": origin}
