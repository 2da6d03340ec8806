"""Claude Code's hook payloads."""

import os
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.adapter import Adapter
from vault_tools.runtimes.payload import Json, mapping, pick
from vault_tools.runtimes.raw import RawEvent

# These send a whole list, so a subagent's would replace the session's.
_WHOLE_LIST_TOOLS = ("TodoWrite", "update_plan")
_PLAN_PROMPT = "Implement the following plan:"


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
            yield from self.prompted(pick(payload, "prompt"))
        elif self.hook_name == "Stop":
            yield raw.Answer(self.answer())
        elif self.hook_name == "PreCompact":
            yield raw.Compact()
        elif self.hook_name == "SessionEnd":
            yield raw.End()

    @property
    def is_scripted(self) -> bool:
        attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
        return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk") and not attended

    @property
    def mark_in_transcript(self) -> str:
        return "" if self.payload.get("agent_id") else pick(self.payload, "tool_use_id")

    def prompted(self, text: str) -> Iterator[RawEvent]:
        return prompt(text)

    def answer(self) -> str:
        return pick(self.payload, "last_assistant_message")

    def after_tool(self, name: str, arguments: object) -> Iterator[RawEvent]:
        if self.hook_name == "PostToolUse":
            yield from tool(name, arguments, mapping(self.payload.get("tool_response")))
        elif not self.payload.get("is_interrupt"):
            yield from failure(name, arguments, pick(self.payload, "error"))

    def reply(self, block: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": block}}

    def notice(self, message: str) -> Json:
        return {"systemMessage": message, **self.reply(message)}


def prompt(text: str) -> Iterator[RawEvent]:
    if text.startswith(_PLAN_PROMPT):
        plan = text.removeprefix(_PLAN_PROMPT).partition("If you need specific details from")[0]
        yield from tools.approved_plan(plan)
        return
    if text.startswith("<task-notification"):
        task = text.partition("<task-id>")[2].partition("<")[0]
        code = text.partition("</summary>")[0].rpartition("exit code ")[2].strip(")")
        if task and code.isdecimal():
            yield raw.Outcome(task, int(code[:9]))
    yield raw.Prompt(text)


def tool(name: str, arguments: object, result: Json) -> Iterator[RawEvent]:
    args = mapping(arguments)
    if name in ("TaskCreate", "TaskUpdate"):
        task = mapping(result.get("task")).get("id") or args.get("taskId") or ""
        yield raw.Todo(str(task), pick(args, "subject"), pick(args, "status"))
    else:
        unfinished = result.get("interrupted") or result.get("backgroundTaskId")
        output = f"{pick(result, 'stdout')}\n{pick(result, 'stderr')}"
        events = tools.events(name, args, output, None if unfinished else 0)
        yield from tools.in_background(events, pick(result, "backgroundTaskId"))


def failure(name: str, arguments: object, error: str) -> Iterator[RawEvent]:
    """A command that ran and failed; a call that was refused or cancelled never ran."""
    first, _, output = error.partition("\n")
    if first.startswith(("Exit code", "Command timed out", "Command failed")):
        yield from tools.events(name, arguments, output.strip() or first, 1)
