"""Codex CLI. Its hooks carry no exit code, but its transcript does."""

from __future__ import annotations

from collections.abc import Iterator

from vault_tools.runtimes import tools
from vault_tools.runtimes.claude import hooks
from vault_tools.runtimes.tools import mapping, pick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.capture.events import Event

reply = hooks.reply


def read(payload: Event, name: str) -> Iterator[Event]:
    if name != "PostToolUse":
        yield from hooks.lifecycle(payload, name)
        return
    if hooks.subagent_plan(payload):
        return
    tool, output = pick(payload, "tool_name"), pick(payload, "tool_response")
    if tool.lower() in tools.SHELLS:
        code = _exit_code(pick(payload, "transcript_path"), pick(payload, "tool_use_id"))
    else:
        code = tools.exit_code(output.partition("\n")[0], "Exit code:")[0]
    yield from tools.events(tool, payload.get("tool_input"), output, code)


def _exit_code(transcript: str, call: str) -> int | None:
    for line in tools.last_lines(transcript, call) if call else ():
        item = mapping(mapping(line.get("payload")).get("item"))
        if item.get("id") == call and isinstance(code := item.get("exit_code"), int):
            return code
    return None
