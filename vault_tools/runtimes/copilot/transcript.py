"""GitHub Copilot CLI's `session-state/<session>/events.jsonl`."""

import os
from collections.abc import Iterator

from vault_tools.runtimes.copilot import hooks
from vault_tools.runtimes.reader import WORKING, Event, Reader
from vault_tools.runtimes.records import Record
from vault_tools.runtimes.tools import mapping, pick


class Copilot(Reader):
    runtime = "copilot"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") == "session.start" and "data" in record

    def read(self, record: Record) -> Iterator[Event]:
        kind, data = record.get("type"), mapping(record.get("data"))
        call = pick(data, "toolCallId")
        own = not (record.get("agentId") or data.get("parentToolCallId"))
        self.at(record.get("timestamp"))
        if kind in ("session.start", "session.resume", "session.context_changed"):
            context = mapping(data.get("context")) or data
            self.native = self.native or pick(data, "sessionId")
            self.cwd = pick(context, "cwd") or self.cwd
            self.branch = pick(context, "branch") or self.branch
        elif kind == "user.message" and own:
            typed = data.get("source") in (None, "", "user")
            yield {"event": "prompt", "text": pick(data, "content") if typed else ""}
        elif kind == "assistant.message" and own:
            said = {"event": "said", "text": pick(data, "content")}
            yield WORKING if data.get("toolRequests") else said
        elif kind == "tool.execution_start":
            self.called(call, pick(data, "toolName"), data.get("arguments"))
        elif kind == "tool.execution_complete" and call in self.calls:
            name, arguments = self.calls.pop(call)
            if data.get("success") is not False:
                output = pick(mapping(data.get("result")), "content", "text_result_for_llm")
                yield from hooks.tool(name, arguments, output)

    def finish(self) -> Iterator[Event]:
        return hooks.todos(os.path.dirname(self.path))
