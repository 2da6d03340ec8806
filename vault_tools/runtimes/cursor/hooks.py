"""Cursor, through its own hooks or Claude Code's. Written from its documentation."""

from __future__ import annotations

from collections.abc import Iterator

from vault_tools.runtimes import tools
from vault_tools.runtimes.tools import mapping, pick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.capture.events import Event


def read(payload: Event, name: str) -> Iterator[Event]:
    name = name.lower()
    called, arguments = pick(payload, "tool_name"), payload.get("tool_input")
    if name == "posttooluse":
        result = mapping(payload.get("tool_output"))
        code = result.get("exitCode", result.get("exit_code"))
        output = pick(result, "output", "stdout") if result else pick(payload, "tool_output")
        yield from tools.events(called, arguments, output, code if isinstance(code, int) else None)
    elif name == "posttoolusefailure" and payload.get("failure_type") != "permission_denied":
        if not payload.get("is_interrupt"):
            yield from tools.events(called, arguments, pick(payload, "error_message"), 1)
    elif name == "afterfileedit":
        yield from tools.events("edit", payload)
    elif name == "aftershellexecution":
        yield from tools.events("shell", payload, pick(payload, "output"))
    elif payload.get("subagent_id") or payload.get("parent_conversation_id"):
        return
    elif name == "sessionstart":
        yield {"event": "start", "block": "now"}
    elif name in ("beforesubmitprompt", "userpromptsubmit"):
        yield {"event": "prompt", "text": pick(payload, "prompt"), "block": "if owed"}
    elif name == "afteragentresponse":
        yield {"event": "answer", "text": pick(payload, "text")}
    elif name == "stop" and payload.get("status") == "completed":
        yield {"event": "answer"}  # Closes the turn where `afterAgentResponse` is not hooked.
    elif name == "precompact":
        yield {"event": "compact", "block": "later"}
    elif name == "sessionend":
        yield {"event": "end"}


def reply(block: str, moment: str) -> Event:
    return {"additional_context": block}
