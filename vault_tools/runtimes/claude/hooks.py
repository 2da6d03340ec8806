"""Claude Code's hook payloads."""

from collections.abc import Iterator

from vault_tools import raw
from vault_tools.raw import RawEvent
from vault_tools.runtimes import tools
from vault_tools.runtimes.adapter import Adapter
from vault_tools.runtimes.payload import Json, mapping, pick

# These send a whole list, so a subagent's would replace the session's.
_WHOLE_LIST_TOOLS = ("TodoWrite", "update_plan")


class Hooks(Adapter):
    def events(self) -> Iterator[RawEvent]:
        payload, subagent = self.payload, self.payload.get("agent_id")
        if self.hook_name.startswith("PostToolUse"):
            if not (subagent and payload.get("tool_name") in _WHOLE_LIST_TOOLS):
                yield from self.after_tool(pick(payload, "tool_name"), payload.get("tool_input"))
        elif subagent:  # Its task and its answer are not the user's conversation.
            return
        elif self.hook_name == "SessionStart":
            yield raw.Start(pick(payload, "source"))
        elif self.hook_name == "UserPromptSubmit":
            yield raw.Prompt(pick(payload, "prompt"))
        elif self.hook_name == "Stop":
            yield raw.Answer(pick(payload, "last_assistant_message"))
        elif self.hook_name == "PreCompact":
            yield raw.Compact()
        elif self.hook_name == "SessionEnd":
            yield raw.End()

    def after_tool(self, name: str, arguments: object) -> Iterator[RawEvent]:
        if self.hook_name == "PostToolUse":
            yield from tool(name, arguments, mapping(self.payload.get("tool_response")))
        elif not self.payload.get("is_interrupt"):
            yield from failure(name, arguments, pick(self.payload, "error"))

    def reply(self, block: str, last: RawEvent) -> Json:
        return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": block}}


def tool(name: str, arguments: object, result: Json) -> Iterator[RawEvent]:
    args = mapping(arguments)
    if name in ("TaskCreate", "TaskUpdate"):
        task = mapping(result.get("task")).get("id") or args.get("taskId") or ""
        yield raw.Todo(str(task), pick(args, "subject"), pick(args, "status"))
    else:
        unfinished = result.get("interrupted") or result.get("backgroundTaskId")
        output = f"{pick(result, 'stdout')[-50_000:]}\n{pick(result, 'stderr')[-50_000:]}"
        yield from tools.events(name, args, output, None if unfinished else 0)


def failure(name: str, arguments: object, error: str) -> Iterator[RawEvent]:
    """A command that ran and failed; a call that was refused or cancelled never ran."""
    first, _, output = error.partition("\n")
    if first.startswith(("Exit code", "Command timed out", "Command failed")):
        yield from tools.events(name, arguments, output.strip() or first, 1)
