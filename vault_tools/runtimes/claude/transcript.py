"""Claude Code's `projects/<folder>/<session>.jsonl`."""

import re
from collections.abc import Iterator

from vault_tools import files, raw
from vault_tools.runtimes.claude import hooks
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of
from vault_tools.runtimes.reader import Reader, Reading, Said, Signal, files_under
from vault_tools.runtimes.records import parse
from vault_tools.runtimes.transcript import MESSAGE_CHARS

_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_SKILL = re.compile(r"<command-message>.*?<command-name>(.*?)</.*?<command-args>(.*)</", re.DOTALL)


class TranscriptReader(Reader):
    copies_sessions = True

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.seen: set[int] = set()
        # A resumed copy begins with lines that still name the session it was copied from.
        last = map(parse, reversed(files.tail(path, 65_536).split(b"\n")))
        self.session = next(filter(None, (pick(r, "sessionId") for r in last if r)), "")

    @staticmethod
    def files() -> Iterator[str]:
        return files_under("CLAUDE_CONFIG_DIR", "~/.claude", "projects/*/*.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        talk = record.get("type") in ("user", "assistant")
        return talk and "sessionId" in record and "message" in record

    def read(self, record: Json) -> Reading:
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
        self.session = self.session or pick(record, "sessionId")
        self.cwd = pick(record, "cwd") or self.cwd
        self.branch = pick(record, "gitBranch") or self.branch
        self.at(record.get("timestamp"))
        yield from (self._user if kind == "user" else self._assistant)(record, message)

    def _repeats(self, record: Json) -> bool:
        """A compaction may write the lines that it keeps a second time."""
        key = hash((pick(record, "uuid"), pick(record, "timestamp")))
        again = "uuid" in record and key in self.seen
        self.seen.add(key)
        return again

    def _assistant(self, record: Json, message: Json) -> Reading:
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        if text := text_of(message.get("content")):
            yield Said(text, pick(message, "id"))
        for block in objects(message.get("content")):
            if block.get("type") == "tool_use":
                self.hold_call(pick(block, "id"), pick(block, "name"), block.get("input"))
                yield Signal.WORKING
        if message.get("stop_reason") == "tool_use":
            yield Signal.WORKING

    def _user(self, record: Json, message: Json) -> Reading:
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
            yield Signal.WORKING
        elif mapping(record.get("origin")).get("kind", "human") != "human":
            yield Signal.DONE
        else:
            if skill := _SKILL.match(text[:MESSAGE_CHARS]):
                text = f"{skill[1]} {skill[2]}"
            origin = pick(record, "uuid") and pick(record, "uuid") + pick(record, "timestamp")
            yield raw.Prompt(text, origin)
