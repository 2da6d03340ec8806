"""Gemini CLI's hook payloads. It gets the block with a prompt, and drops it at a compression."""

from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.adapter import Adapter, Delivery
from vault_tools.runtimes.gemini import prompts
from vault_tools.runtimes.payload import Json, last_lines, mapping, objects, pick, text_of
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import files

# No hook follows an automatic compression, but this reply to its summary is in the transcript.
_COMPRESSED = b'"text":"Got it. Thanks for the additional context!"'


class Hooks(Adapter):
    later_chances = ("beforeagent",)

    def events(self) -> Iterator[RawEvent]:
        payload = self.payload
        if self.hook_name == "SessionStart":
            yield raw.Start(pick(payload, "source"))
        elif self.hook_name == "BeforeAgent":
            yield raw.Prompt(prompts.as_typed(pick(payload, "prompt"), self.folder))
        elif self.hook_name == "AfterTool":
            response = mapping(payload.get("tool_response"))
            output, failed = text_of(response.get("llmContent")), bool(response.get("error"))
            yield from tool(pick(payload, "tool_name"), payload.get("tool_input"), output, failed)
        elif self.hook_name == "AfterAgent":
            transcript = self.transcript
            yield from _own_todos(transcript)
            yield raw.Answer(_final_answer(transcript, pick(payload, "prompt_response")))
            if _lost_block(transcript):
                yield raw.Compact()
        elif self.hook_name == "PreCompress" and payload.get("trigger") == "manual":
            yield raw.Compact()
        elif self.hook_name == "SessionEnd":
            yield raw.End()

    def delivery(self, last: Kind | None) -> Delivery:
        """What a start gives is put before the prompt: `/command` breaks, and `@file` attaches."""
        return Delivery.LATER if last == Kind.START else super().delivery(last)

    def reply(self, block: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": self.hook_name, "additionalContext": block}}

    def notice(self, message: str) -> Json:
        return {"systemMessage": message}


def tool(name: str, arguments: object, output: str, failed: bool) -> Iterator[RawEvent]:
    if name not in tools.SHELLS:
        return iter(()) if failed else tools.events(name, arguments)
    # It names the exit code only when that is not 0.
    killed = "\nSignal: " in output.replace("Signal: (none)", "")
    finished = "Output:" in output[:200] and not killed
    code, output = tools.exit_code(output, "Exit Code:")
    if code is None and (failed or finished):
        code = 1 if failed else 0
    frame = ("<untrusted_context>", "</untrusted_context>", "Process Group PGID:")
    lines = (line for line in output.split("\n") if not line.startswith(frame))
    output = "\n".join(lines).removeprefix("Output: ").removeprefix("(empty)")
    return tools.events(name, arguments, output, code)


def _own_todos(transcript: str) -> Iterator[RawEvent]:
    """A subagent's list looks like the session's to a hook, and may have replaced it."""
    for line in last_lines(transcript, '"name":"write_todos"'):
        for call in reversed(objects(line.get("toolCalls"))):
            if call.get("name") == "write_todos" and call.get("status") == "success":
                yield from tools.events("write_todos", call.get("args"))
                return


def _lost_block(transcript: str) -> bool:
    """Asked once a turn: a tool event may be a subagent's, and cannot take the block back."""
    recent = files.tail(transcript, 8_000_000)
    return recent.rfind(_COMPRESSED) > recent.rfind(b"</hook_context>")


def _final_answer(transcript: str, response: str) -> str:
    """The hook's response starts with the remarks between tool calls; the transcript parts them."""
    lines = last_lines(transcript, '"gemini"')
    last = next((line for line in lines if line.get("type") == "gemini"), {})
    answer = text_of(last.get("content")).strip()
    return answer if answer and response.strip().endswith(answer) else response
