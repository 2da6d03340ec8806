"""The calls that our plugin in hooks/ forwards, with the session id and the folder added."""

import os
import time
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.adapter import Adapter
from vault_tools.runtimes.payload import Json, mapping, pick, text_of, whole_number
from vault_tools.runtimes.raw import RawEvent


class Hooks(Adapter):
    def events(self) -> Iterator[RawEvent]:
        given, result = mapping(self.payload.get("input")), mapping(self.payload.get("output"))
        if self.hook_name == "start":
            yield raw.Start(pick(self.payload, "source"))
        elif self.hook_name == "chat.message":
            yield prompt(pick(self.payload, "typed") or result.get("parts"))
        elif self.hook_name == "tool.execute.after":
            yield from tool(pick(given, "tool"), given.get("args"), result)
        elif self.hook_name == "session.idle":
            yield raw.Answer(pick(self.payload, "text"))
        elif self.hook_name == "session.compacted":
            yield raw.Compact()
        elif self.hook_name == "dispose":
            yield raw.End()

    @property
    def transcript(self) -> str:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        return os.path.join(data, "opencode", "opencode.db")

    @property
    def remarks(self) -> list[str] | None:
        sent = self.payload.get("remarks")
        return list(map(str, sent)) if isinstance(sent, list) else None

    def transcript_offset(self) -> int:
        """In a database, it is the time in milliseconds."""
        return time.time_ns() // 1_000_000

    def reply(self, block: str) -> Json:
        return {"context": block}


def prompt(parts: object) -> raw.Prompt:
    """`opencode run` puts literal quotes around an argument that has spaces."""
    text = text_of(parts).strip()  # Older versions add a line break after the quotes.
    return raw.Prompt(text[1:-1].replace('\\"', '"') if text[:1] == text[-1:] == '"' else text)


def tool(name: str, arguments: object, result: Json) -> Iterator[RawEvent]:
    code = whole_number(mapping(result.get("metadata")).get("exit"))
    return tools.events(name, arguments, pick(result, "output").removeprefix("(no output)"), code)
