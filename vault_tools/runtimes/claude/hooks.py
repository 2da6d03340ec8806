"""Claude Code."""

from __future__ import annotations

from collections.abc import Iterator

from vault_tools.runtimes import tools
from vault_tools.runtimes.tools import mapping, pick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.capture.events import Event


def read(payload: Event, name: str) -> Iterator[Event]:
    if subagent_plan(payload):
        return
    if name == "PostToolUse":
        yield from tool(
            pick(payload, "tool_name"),
            payload.get("tool_input"),
            mapping(payload.get("tool_response")),
        )
    elif name == "PostToolUseFailure" and not payload.get("is_interrupt"):
        yield from failure(
            pick(payload, "tool_name"), payload.get("tool_input"), pick(payload, "error")
        )
    else:
        yield from lifecycle(payload, name)


def subagent_plan(payload: Event) -> bool:
    """These tools send a whole list, so a subagent's would replace the session's."""
    whole_list = payload.get("tool_name") in ("TodoWrite", "update_plan")
    return whole_list and bool(payload.get("agent_id"))


def lifecycle(payload: Event, name: str) -> Iterator[Event]:
    """The events that Codex names and shapes in the same way."""
    if payload.get("agent_id"):  # A subagent's task and answer are not the user's conversation.
        return
    if name == "SessionStart":
        yield {"event": "start", "source": pick(payload, "source"), "block": "now"}
    elif name == "UserPromptSubmit":
        yield {"event": "prompt", "text": pick(payload, "prompt")}
    elif name == "Stop":
        yield {"event": "answer", "text": pick(payload, "last_assistant_message")}
    elif name == "PreCompact":
        yield {"event": "compact"}
    elif name == "SessionEnd":
        yield {"event": "end"}


def tool(name: str, arguments: object, result: Event) -> Iterator[Event]:
    args = mapping(arguments)
    if name in ("TaskCreate", "TaskUpdate"):
        task = mapping(result.get("task")).get("id") or args.get("taskId")
        yield {
            "event": "todo",
            "task": task,
            "text": args.get("subject"),
            "status": args.get("status"),
        }
    else:
        unfinished = result.get("interrupted") or result.get("backgroundTaskId")
        output = f"{pick(result, 'stdout')[-50_000:]}\n{pick(result, 'stderr')[-50_000:]}"
        yield from tools.events(name, args, output, None if unfinished else 0)


def failure(name: str, arguments: object, error: str) -> Iterator[Event]:
    """A command that ran and failed; a call that was refused or cancelled never ran."""
    first, _, output = error.partition("\n")
    if first.startswith(("Exit code", "Command timed out", "Command failed")):
        yield from tools.events(name, arguments, output.strip() or first, 1)


def reply(block: str, moment: str) -> Event:
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": block}}
