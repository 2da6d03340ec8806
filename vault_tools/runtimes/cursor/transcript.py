"""Cursor's `agent-transcripts/<id>.jsonl`, which holds no id, folder, time or tool result."""

import os
from collections.abc import Iterator

from vault_tools.runtimes import tools
from vault_tools.runtimes.reader import WORKING, Event, Reader, objects
from vault_tools.runtimes.records import Record
from vault_tools.runtimes.tools import mapping, pick, text_of


class Cursor(Reader):
    runtime = "cursor"
    dated = False

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.native = os.path.splitext(os.path.basename(path))[0]
        self.subagent = os.path.basename(os.path.dirname(path)) == "subagents"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("role") == "user" and "content" in mapping(record.get("message"))

    def read(self, record: Record) -> Iterator[Event]:
        content = mapping(record.get("message")).get("content")
        text = text_of(content)
        if record.get("role") == "user":
            query = text.partition("<user_query>")[2].partition("</user_query>")[0]
            yield {"event": "prompt", "text": query or ("" if text[:1] == "<" else text)}
        elif record.get("role") == "assistant":
            # Cursor writes this marker where the reasoning was.
            yield {"event": "said", "text": text.strip().removesuffix("[REDACTED]")}
            for block in objects(content):
                if block.get("type") == "tool_use":
                    yield WORKING
                    yield from tools.events(pick(block, "name"), block.get("input"))
