"""Copilot CLI and VS Code's agent, through their own hooks or Claude Code's (snake_case).

VS Code's agent has tools of its own. What concerns it was built from its documentation.
"""

import os
import time
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.adapter import Adapter, Delivery, context_reply
from vault_tools.runtimes.copilot import database, is_from_editor
from vault_tools.runtimes.payload import Json, last_lines, mapping, objects, pick
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import files
from vault_tools.system.deadline import Deadline

# Hooks' names are in lower case here, as the two kinds of hook spell them differently.
_SESSION_HOOKS = {
    "sessionstart": Kind.START,
    "userpromptsubmitted": Kind.PROMPT,
    "userpromptsubmit": Kind.PROMPT,
    "agentstop": Kind.ANSWER,
    "stop": Kind.ANSWER,
    "precompact": Kind.COMPACT,
    "sessionend": Kind.END,
}
# Its own payloads do not name their hook, but each has a field that no other has.
_HOOK_BY_FIELD = {
    "source": "sessionstart",
    "prompt": "userpromptsubmitted",
    "toolResult": "posttooluse",
    "trigger": "precompact",
    "stopReason": "agentstop",
    "reason": "sessionend",
}
_FLUSH_SECONDS = 2
# Copilot cuts what a tool's hook adds, but not what a start's or a prompt's does.
_TOOL_CHARS = 10_000
_CUT = "Copilot cuts the memory below short. All of it comes with the next request."
_GUIDANCE = "Additional guidance from postToolUse hooks:"

_EDITOR_TERMINALS = ("run_in_terminal", "runTerminalCommand")
_EDITOR_WRITERS = (
    "create_file", "createFile", "replace_string_in_file", "multi_replace_string_in_file",
    "insert_edit_into_file", "edit_notebook_file", "editFiles",
)  # fmt: skip


class Hooks(Adapter):
    session_hooks = _SESSION_HOOKS
    tool_hooks = ("posttooluse",)
    aside_hooks: tuple[str, ...] = (
        "userpromptsubmitted", "userpromptsubmit", "subagentstart", "posttooluse",
        "posttoolusefailure",
    )  # fmt: skip
    subagent_hook = "subagentstart"

    def __init__(self, payload: Json, hook_name: str) -> None:
        hook_name = pick(payload, "hookEventName") or hook_name or _hook_by_field(payload)
        super().__init__(payload, hook_name.lower())
        self._in_editor = is_from_editor(payload)
        if self._in_editor:
            self.redelivery_hooks = self.aside_hooks = self.tool_hooks
        else:
            self.redelivery_hooks = ("userpromptsubmitted", "userpromptsubmit")

    @property
    def parent_session(self) -> str:
        return pick(self.payload, "parentAgentId", "parent_agent_id")

    @property
    def subagent(self) -> str:
        return pick(self.payload, "agentId", "agent_id")

    @property
    def transcript(self) -> str:
        home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
        usual = os.path.join(home, "session-state", os.path.basename(self.session), "events.jsonl")
        return pick(self.payload, "transcriptPath", "transcript_path") or usual

    @property
    def mark_in_transcript(self) -> str:
        # It logs each call of its own hooks, with the payload.
        time_sent = self.payload.get("timestamp")
        if "toolResult" in self.payload and isinstance(time_sent, int) and not self.is_subagent:
            return f'"timestamp":{time_sent}'
        return ""

    def prompt_events(self) -> Iterator[RawEvent]:
        yield prompt(pick(self.payload, "prompt"))

    def answer_events(self) -> Iterator[RawEvent]:
        yield from database.todos(self.transcript)
        if not self._in_editor:
            _wait_for_answer(self.transcript)
        if self.payload.get("stop_hook_active"):
            # Another hook's demand for one more step came as a prompt, with nothing to mark it.
            yield raw.Wake(_last_demand(self.transcript))
        yield raw.Answer(_final_answer(self.transcript))

    def tool_events(self) -> Iterator[RawEvent]:
        payload = self.payload
        result = mapping(payload.get("toolResult") or payload.get("tool_result"))
        output = pick(result, "textResultForLlm", "text_result_for_llm")
        output = output or pick(payload, "tool_response")
        name = pick(payload, "toolName", "tool_name")
        if name == "sql":
            yield from database.todos(self.transcript)
        yield from tool(name, payload.get("toolArgs") or payload.get("tool_input"), output)

    def delivery(self, last: Kind | None) -> Delivery:
        if self.is_subagent:
            return Delivery.NONE
        if last in (Kind.COMMAND, Kind.EDIT, Kind.TODOS) and not self._in_editor:
            return Delivery.IF_OWED if _has_just_compacted(self.transcript) else Delivery.NONE
        if last == Kind.ANSWER and _block_was_cut(self.transcript):
            return Delivery.LATER
        return super().delivery(last)

    def announced(self, reply: Json, line: str) -> list[Json]:
        return [{"type": "progress", "message": line}, reply]

    def reply(self, block: str) -> Json:
        after_tool = self.hook_name in self.tool_hooks
        if self._in_editor:
            return context_reply("PostToolUse" if after_tool else "SessionStart", block)
        if after_tool and len(block) > _TOOL_CHARS:
            block = f"{_CUT}\n\n{block}"
        return {"additionalContext": block}

    def briefing(self, text: str) -> Json:
        if self._in_editor:
            return context_reply("SubagentStart", text)
        return self.reply(text)


def _hook_by_field(payload: Json) -> str:
    for field, hook_name in _HOOK_BY_FIELD.items():
        if field in payload:
            return hook_name
    return ""


def prompt(text: str) -> raw.Prompt:
    """Return a prompt, less the mark and the orders that plan mode puts before it."""
    if text.startswith("[[PLAN]] I want to create an implementation plan."):
        text = text.partition("\nMy request: ")[2] or text
    return raw.Prompt(text.removeprefix("[[PLAN]] "))


def demand_in(record: Json) -> str:
    """Return the words with which a turn-end hook asked for one more step, if a line logs that."""
    data = mapping(record.get("data"))
    output = mapping(data.get("output"))
    is_demand = data.get("hookType") == "agentStop" and output.get("decision") == "block"
    return pick(output, "reason").strip() if is_demand else ""


def _last_demand(transcript: str) -> str:
    for line in last_lines(transcript, '"agentStop"'):
        if demand := demand_in(line):
            return demand
    return ""


def tool(name: str, arguments: object, output: str) -> Iterator[RawEvent]:
    """Yield the events of a finished tool call, of the CLI or of VS Code."""
    args = mapping(arguments)
    if name in _EDITOR_TERMINALS:
        # It names the exit code only when that is not 0, and only in a shell that tells it.
        code, output = tools.exit_code(output, "Command exited with code")
        yield from tools.events("shell", args, output, code)
    elif name in _EDITOR_WRITERS:
        yield raw.Edit(_edited_paths(args))
    elif name == "manage_todo_list":
        if rows := objects(args.get("todoList")):
            yield raw.Todos([(pick(row, "title"), pick(row, "status")) for row in rows])
    else:
        yield from _cli_tool(name, arguments, output)


def _edited_paths(args: Json) -> list[str]:
    changes = [args, *objects(args.get("replacements"))]
    paths = [pick(change, "filePath", "path") for change in changes]
    if isinstance(args.get("files"), list):
        paths += args["files"]
    return [path for path in paths if path and isinstance(path, str)]


def _cli_tool(name: str, arguments: object, output: str) -> Iterator[RawEvent]:
    if _GUIDANCE in output:  # Its transcript has what hooks added, from that line on.
        output = output.partition(_GUIDANCE)[0].rpartition("\n")[0]
    code, output = tools.exit_code(output, "with exit code")
    shell_id = pick(mapping(arguments), "shellId")
    if code is None:  # A command is still running.
        stated_id = output.partition("shellId: ")[2].partition(">")[0].partition(" ")[0]
        yield from tools.in_background(tools.events(name, arguments, output), shell_id or stated_id)
    elif name in ("read_bash", "read_powershell"):
        yield raw.Outcome(shell_id, code, output)
    else:
        yield from tools.events(name, arguments, output, code)


def _has_just_compacted(transcript: str) -> bool:
    """Return whether a compaction has dropped the block. No hook tells when one has finished."""
    return b'"session.compaction_complete"' in files.tail(transcript, 200_000)


def _block_was_cut(transcript: str) -> bool:
    """Return whether the last block given in this session was too long for a tool's hook."""
    last = next(last_lines(transcript, '"additionalContext":"'), {})
    output = mapping(mapping(last.get("data")).get("output"))
    return pick(output, "additionalContext").startswith(_CUT)


def _final_answer(transcript: str) -> str:
    for line in last_lines(transcript, '"type":"'):
        data = mapping(line.get("data"))
        if line.get("type") == "session.task_complete":  # How autopilot reports.
            return pick(data, "summary")
        if line.get("agentId") or data.get("source"):
            continue
        # Anything earlier answers another request, or is a remark between tool calls.
        if line.get("type") == "user.message" or data.get("toolRequests"):
            break
        if line.get("type") == "assistant.message" and pick(data, "content"):
            return pick(data, "content")
    return ""


def _wait_for_answer(transcript: str) -> None:
    """Wait for this hook's own start, which follows the answer in the transcript.

    Lines reach the disk a tenth of a second late.
    """
    deadline = Deadline(_FLUSH_SECONDS)
    while os.path.isdir(os.path.dirname(transcript)) and not deadline.has_passed:
        last = next(last_lines(transcript, '"hookType":"agentStop"'), {})
        subagent = mapping(mapping(last.get("data")).get("input")).get("agentId")
        if last.get("type") == "hook.start" and not subagent:
            return
        time.sleep(0.02)
