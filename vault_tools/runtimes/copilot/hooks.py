"""Copilot CLI and VS Code's agent, through their own hooks or Claude Code's (snake_case)."""

import os
import time
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.adapter import Adapter, Delivery
from vault_tools.runtimes.copilot import database, editor
from vault_tools.runtimes.payload import Json, last_lines, mapping, pick
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import files

# Its own payloads do not name their event, but each has a field that no other has.
_MOMENT_BY_FIELD = {
    "source": "sessionStart", "prompt": "userPromptSubmitted", "toolResult": "postToolUse",
    "trigger": "preCompact", "stopReason": "agentStop", "reason": "sessionEnd",
}  # fmt: skip
_PROMPT_MOMENTS = ("userpromptsubmitted", "userpromptsubmit")
_FLUSH_SECONDS = 2
# Copilot cuts what a tool's hook adds, but not what a start's or a prompt's does.
_TOOL_CHARS = 10_000
_CUT = "Copilot cuts the memory below short. All of it comes with the next request."


class Hooks(Adapter):
    def __init__(self, payload: Json, hook_name: str) -> None:
        told = (name for field, name in _MOMENT_BY_FIELD.items() if field in payload)
        super().__init__(payload, pick(payload, "hookEventName") or hook_name or next(told, ""))
        self._in_editor = editor.has_sent(payload)
        self.later_chances = ("posttooluse",) if self._in_editor else _PROMPT_MOMENTS

    @property
    def parent_session(self) -> str:
        return pick(self.payload, "parentAgentId", "parent_agent_id")

    @property
    def _is_subagent(self) -> bool:
        return bool(pick(self.payload, "agentId", "agent_id"))

    @property
    def transcript(self) -> str:
        home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
        usual = os.path.join(home, "session-state", os.path.basename(self.session), "events.jsonl")
        return pick(self.payload, "transcriptPath", "transcript_path") or usual

    @property
    def mark_in_transcript(self) -> str:
        """It logs each call of its own hooks, with the payload."""
        time_sent = self.payload.get("timestamp")
        is_logged = "toolResult" in self.payload and isinstance(time_sent, int)
        return f'"timestamp":{time_sent}' if is_logged and not self._is_subagent else ""

    def events(self) -> Iterator[RawEvent]:
        name = self.hook_name.lower()
        if name == "posttooluse":
            yield from self._after_tool()
        elif self._is_subagent:
            return
        elif name == "sessionstart":
            yield raw.Start(pick(self.payload, "source"))
        elif name in _PROMPT_MOMENTS:
            yield raw.Prompt(pick(self.payload, "prompt"))
        elif name in ("agentstop", "stop"):
            yield from database.todos(self.transcript)
            if not self._in_editor:
                _await_flush(self.transcript)
            yield raw.Answer(_final_answer(self.transcript))
        elif name == "precompact":
            yield raw.Compact()
        elif name == "sessionend":
            yield raw.End()

    def _after_tool(self) -> Iterator[RawEvent]:
        payload = self.payload
        result = mapping(payload.get("toolResult") or payload.get("tool_result"))
        output = pick(result, "textResultForLlm", "text_result_for_llm")
        output = output or pick(payload, "tool_response")
        called = pick(payload, "toolName", "tool_name")
        if called == "sql":
            yield from database.todos(self.transcript)
        yield from tool(called, payload.get("toolArgs") or payload.get("tool_input"), output)

    def delivery(self, last: Kind | None) -> Delivery:
        if last in (Kind.COMMAND, Kind.EDIT, Kind.TODOS) and not self._in_editor:
            dropped = not self._is_subagent and _just_compacted(self.transcript)
            return Delivery.IF_OWED if dropped else Delivery.NONE
        if last == Kind.ANSWER and _was_cut(self.transcript):
            return Delivery.LATER
        return Delivery.NONE if self._is_subagent else super().delivery(last)

    def reply(self, block: str) -> Json:
        after_tool = self.hook_name.lower() == "posttooluse"
        if self._in_editor:
            moment = "PostToolUse" if after_tool else "SessionStart"
            return {"hookSpecificOutput": {"hookEventName": moment, "additionalContext": block}}
        cut = after_tool and len(block) > _TOOL_CHARS
        return {"additionalContext": f"{_CUT}\n\n{block}" if cut else block}


def tool(name: str, arguments: object, output: str) -> Iterator[RawEvent]:
    if name in editor.TOOLS:
        return editor.tool(name, arguments, output)
    code, output = tools.exit_code(output, "with exit code")
    shell = pick(mapping(arguments), "shellId")
    if name in ("read_bash", "read_powershell") and code is not None:
        return iter([raw.Outcome(shell, code, output)])
    running = shell or output.partition("shellId: ")[2].partition(">")[0].partition(" ")[0]
    events = tools.events(name, arguments, output, code)
    return tools.in_background(events, running if code is None else "")


def _just_compacted(transcript: str) -> bool:
    """It compacts in the background, and no hook tells when that has dropped the block."""
    return b'"session.compaction_complete"' in files.tail(transcript, 200_000)


def _was_cut(transcript: str) -> bool:
    """Whether the last block given in this session was too long for a tool's hook."""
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
        if line.get("type") == "assistant.message" and (answer := pick(data, "content")):
            return answer
    return ""


def _await_flush(transcript: str) -> None:
    """Lines reach the disk a tenth of a second late. This hook's own start follows the answer."""
    deadline = time.monotonic() + _FLUSH_SECONDS
    while os.path.isdir(os.path.dirname(transcript)) and time.monotonic() < deadline:
        last = next(last_lines(transcript, '"hookType":"agentStop"'), {})
        subagent = mapping(mapping(last.get("data")).get("input")).get("agentId")
        if last.get("type") == "hook.start" and not subagent:
            return
        time.sleep(0.02)
