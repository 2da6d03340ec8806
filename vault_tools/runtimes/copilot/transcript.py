"""GitHub Copilot CLI's `session-state/<session>/events.jsonl`."""

from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.copilot import choices, database, hooks, kinds
from vault_tools.runtimes.payload import Json, mapping, pick
from vault_tools.runtimes.raw import RawEvent
from vault_tools.runtimes.reader import (
    BY_THE_USER,
    PAGE_SEARCH_TERMS,
    Reader,
    Reading,
    Said,
    Signal,
    files_under,
    stopped_by_error,
)


class TranscriptReader(Reader):
    unknown_in = staticmethod(kinds.unknown_in)
    search_terms = (
        b"session.compaction_complete", b'"web_fetch"', *choices.SEARCH_TERMS, *PAGE_SEARCH_TERMS,
    )  # fmt: skip

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.demand = ""  # With which a turn-end hook has asked for one more step.

    @staticmethod
    def stored() -> Iterator[str]:
        return files_under("COPILOT_HOME", "~/.copilot", "session-state/*/events.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session.start" and "data" in record

    @staticmethod
    def recognises_later(record: Json) -> bool:
        return record.get("type") in ("user.message", "assistant.message") and "data" in record

    def read(self, record: Json) -> Reading:
        kind = record.get("type")
        data = mapping(record.get("data"))
        by_subagent = record.get("agentId") or data.get("parentToolCallId")
        self.at(record.get("timestamp"))
        if kind in ("session.start", "session.resume", "session.context_changed"):
            context = mapping(data.get("context")) or data
            self.session = self.session or pick(data, "sessionId")
            self.cwd = pick(context, "cwd") or self.cwd
            self.branch = pick(context, "branch") or self.branch
        elif kind == "session.task_complete":
            yield Said(pick(data, "summary"))
        elif kind == "session.compaction_complete":
            yield raw.Summary(pick(data, "summaryContent"))
        elif kind == "abort":
            yield BY_THE_USER
        elif kind == "session.error":
            yield stopped_by_error(str(data))
        elif kind == "tool.execution_start":
            yield from self._tool_start(data)
        elif kind == "tool.execution_complete":
            for item in self._tool_result(data):
                if by_subagent and isinstance(item, RawEvent):
                    item.source = raw.SUBAGENT
                yield item
        elif not by_subagent:
            yield from self._conversation(record, data)

    def _conversation(self, record: Json, data: Json) -> Reading:
        kind = record.get("type")
        if kind == "user.message":
            yield self._user_message(data)
        elif kind == "assistant.message":
            yield Said(pick(data, "content"))
            if data.get("toolRequests"):
                yield Signal.WORKING
        elif kind == "system.notification":
            yield raw.Wake()
        elif kind == "hook.end":
            self.demand = hooks.demand_in(record) or self.demand

    def _user_message(self, data: Json) -> RawEvent:
        text = pick(data, "content")
        if self.demand and text.strip() == self.demand:
            self.demand = ""
            return raw.Wake(text)
        if data.get("source") not in (None, "", "user"):
            return raw.Wake(text)
        return hooks.prompt(text)

    def _tool_start(self, data: Json) -> Reading:
        name = pick(data, "toolName")
        self.hold_call(pick(data, "toolCallId"), name, data.get("arguments"))
        # Its result names no tool, so the search terms of a hook would not find that line.
        yield from tools.reads(name, data.get("arguments"))

    def _tool_result(self, data: Json) -> Reading:
        call = pick(data, "toolCallId")
        if call not in self.calls:
            return
        name, arguments = self.calls.pop(call)
        if data.get("success") is not False:
            output = pick(mapping(data.get("result")), "content", "text_result_for_llm")
            yield from hooks.tool(name, arguments, output)
            yield from choices.events(name, mapping(arguments), output)

    def finish(self) -> Iterator[RawEvent]:
        return database.todos(self.path)
