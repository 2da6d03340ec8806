"""The calls that our plugin in hooks/ forwards, with the session id and the folder added."""

import os
import time
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.adapter import Adapter
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of, whole_number
from vault_tools.runtimes.raw import Kind, RawEvent

_SESSION_HOOKS = {
    "start": Kind.START,
    "chat.message": Kind.PROMPT,
    "session.idle": Kind.ANSWER,
    "session.compacted": Kind.COMPACT,
    "dispose": Kind.END,
}
# Plugins such as oh-my-opencode end the messages that they send with such a comment.
_PLUGIN_MARK = "_INTERNAL_INITIATOR -->"
# An aside becomes part of a prompt or of a tool's output, and is stored with it.
_ASIDE_START = "\n\n<vault-memory>\n"


class Hooks(Adapter):
    session_hooks = _SESSION_HOOKS
    tool_hooks = ("tool.execute.after",)
    aside_hooks = ("chat.message", "tool.execute.after")
    subagent_hook = "subagent.start"

    def prompt_events(self) -> Iterator[RawEvent]:
        parts = mapping(self.payload.get("output")).get("parts")
        yield prompt(pick(self.payload, "typed") or parts)

    def tool_events(self) -> Iterator[RawEvent]:
        call = mapping(self.payload.get("input"))
        return tool(pick(call, "tool"), call.get("args"), mapping(self.payload.get("output")))

    @property
    def subagent(self) -> str:
        caller = pick(mapping(self.payload.get("input")), "sessionID")
        return caller if caller != self.session else ""

    @property
    def is_woken(self) -> bool:
        is_command = bool(self.payload.get("typed"))
        return not is_command and is_wake_up(mapping(self.payload.get("output")).get("parts"))

    @property
    def transcript(self) -> str:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        return os.path.join(data, "opencode", "opencode.db")

    @property
    def remarks(self) -> list[str] | None:
        sent = self.payload.get("remarks")
        if not isinstance(sent, list):
            return None
        return [str(remark) for remark in sent]

    def transcript_offset(self) -> int:
        return milliseconds_now()

    def reply(self, block: str) -> Json:
        return {"context": block}

    def briefing(self, text: str) -> Json:
        return self.reply(text)

    def aside(self, text: str) -> Json:
        return {"aside": f"{_ASIDE_START}{text}\n</vault-memory>"}


def milliseconds_now() -> int:
    """Return the time as its database has it. That serves as the offset in a transcript."""
    return time.time_ns() // 1_000_000


def is_wake_up(parts: object) -> bool:
    """Return whether OpenCode or a plugin wrote all the text of a message in the user's place."""
    texts = [part for part in objects(parts) if part.get("type") == "text"]
    if texts and all(part.get("synthetic") for part in texts):
        return True
    return text_of(texts).rstrip().endswith(_PLUGIN_MARK)


def prompt(parts: object) -> raw.Prompt:
    """Return a prompt, less the quotes that `opencode run` puts around an argument with spaces."""
    text = text_of(parts).strip()  # Older versions add a line break after the quotes.
    if text.startswith('"') and text.endswith('"'):
        text = text[1:-1].replace('\\"', '"')
    return raw.Prompt(text)


def tool(name: str, arguments: object, result: Json) -> Iterator[RawEvent]:
    """Yield the events of a finished tool call."""
    code = whole_number(mapping(result.get("metadata")).get("exit"))
    output = pick(result, "output").partition(_ASIDE_START)[0].removeprefix("(no output)")
    return tools.events(name, arguments, output, code)
