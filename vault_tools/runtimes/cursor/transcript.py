"""Cursor's `agent-transcripts/<id>.jsonl`, which holds no id, folder, time or tool result."""

import os
import re
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.cursor import hooks, kinds
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of
from vault_tools.runtimes.reader import (
    PAGE_SEARCH_TERMS,
    Reader,
    Reading,
    Said,
    Signal,
    files_under,
)

_CHATS = "agent-transcripts"


class TranscriptReader(Reader):
    unknown_in = staticmethod(kinds.unknown_in)
    dated = False
    search_terms = (b'"WebFetch"', *PAGE_SEARCH_TERMS)

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.session = os.path.splitext(os.path.basename(path))[0]
        self.subagent = os.path.basename(os.path.dirname(path)) == "subagents"
        self.plan = ""  # The last that was proposed.

    @staticmethod
    def stored() -> Iterator[str]:
        return files_under("", "~/.cursor/projects", f"*/{_CHATS}/*.jsonl", f"*/{_CHATS}/*/*.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("role") == "user" and "content" in mapping(record.get("message"))

    def began_in(self, root: str) -> bool:
        slug = re.sub("[^A-Za-z0-9]+", "-", root).strip("-")
        return os.path.join(os.sep, slug, _CHATS) in self.path

    def read(self, record: Json) -> Reading:
        content = mapping(record.get("message")).get("content")
        text = text_of(content)
        if record.get("role") == "user":
            query = text.partition("<user_query>")[2].partition("</user_query>")[0]
            if not query and not text.startswith("<"):
                query = text
            yield hooks.prompt(query)
            if self.plan and hooks.BUILD_ORDER in query:
                yield raw.Plan(self.plan)
        elif record.get("role") == "assistant":
            self.plan = hooks.plan_in(record) or self.plan
            # Cursor writes this marker where the reasoning was.
            yield Said(text.strip().removesuffix("[REDACTED]"))
            for block in objects(content):
                if block.get("type") == "tool_use":
                    yield Signal.WORKING
                    yield from tools.events(pick(block, "name"), block.get("input"))
                    yield from tools.reads(pick(block, "name"), block.get("input"))
