"""GitHub Copilot CLI's `session-state/<session>/events.jsonl`."""

from collections.abc import Iterator

from vault_tools.runtimes import pages, raw
from vault_tools.runtimes.copilot import database, hooks
from vault_tools.runtimes.payload import Json, mapping, pick
from vault_tools.runtimes.raw import RawEvent
from vault_tools.runtimes.reader import (
    BY_THE_USER,
    Reader,
    Reading,
    Said,
    Signal,
    files_under,
    stopped_by_error,
)


class TranscriptReader(Reader):
    telltales = (b"session.compaction_complete", b'"web_fetch"', *pages.TELLTALES)

    @staticmethod
    def stored() -> Iterator[str]:
        return files_under("COPILOT_HOME", "~/.copilot", "session-state/*/events.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session.start" and "data" in record

    def read(self, record: Json) -> Reading:
        kind, data = record.get("type"), mapping(record.get("data"))
        own = not (record.get("agentId") or data.get("parentToolCallId"))
        self.at(record.get("timestamp"))
        if kind in ("session.start", "session.resume", "session.context_changed"):
            context = mapping(data.get("context")) or data
            self.session = self.session or pick(data, "sessionId")
            self.cwd = pick(context, "cwd") or self.cwd
            self.branch = pick(context, "branch") or self.branch
        elif kind == "user.message" and own:
            by_user = data.get("source") in (None, "", "user")
            yield raw.Prompt(pick(data, "content") if by_user else "")
        elif kind == "assistant.message" and own:
            yield Said(pick(data, "content"))
            if data.get("toolRequests"):
                yield Signal.WORKING
        elif kind == "session.task_complete":
            yield Said(pick(data, "summary"))
        elif kind == "session.compaction_complete":
            yield raw.Summary(pick(data, "summaryContent"))
        elif kind in ("abort", "session.error"):
            yield BY_THE_USER if kind == "abort" else stopped_by_error(str(data))
        else:
            yield from self._tool(kind, data)

    def _tool(self, kind: object, data: Json) -> Reading:
        call = pick(data, "toolCallId")
        if kind == "tool.execution_start":
            self.hold_call(call, pick(data, "toolName"), data.get("arguments"))
            # Its result names no tool, so a hook that looks for telltales would not find it.
            yield from pages.events(*self.calls[call])
        elif kind == "tool.execution_complete" and call in self.calls:
            name, arguments = self.calls.pop(call)
            if data.get("success") is not False:
                output = pick(mapping(data.get("result")), "content", "text_result_for_llm")
                yield from hooks.tool(name, arguments, output)

    def finish(self) -> Iterator[RawEvent]:
        return database.todos(self.path)
