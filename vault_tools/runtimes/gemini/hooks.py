"""Gemini CLI. It drops the block at a compression and ignores it after `/clear`."""

from __future__ import annotations

from collections.abc import Iterator

from vault_tools import files
from vault_tools.runtimes import tools
from vault_tools.runtimes.tools import mapping, pick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.capture.events import Event

# No hook follows an automatic compression, but this reply to its summary is in the transcript.
_COMPRESSED = b'"text":"Got it. Thanks for the additional context!"'


def read(payload: Event, name: str) -> Iterator[Event]:
    source = pick(payload, "source")
    if name == "SessionStart":
        yield {"event": "start", "source": source, "block": "later" if source == "clear" else "now"}
    elif name == "BeforeAgent":
        yield {"event": "prompt", "text": pick(payload, "prompt"), "block": "if owed"}
    elif name == "AfterTool":
        response = mapping(payload.get("tool_response"))
        output = tools.text_of(response.get("llmContent"))
        yield from tool(
            pick(payload, "tool_name"),
            payload.get("tool_input"),
            output,
            bool(response.get("error")),
        )
    elif name == "AfterAgent":
        transcript = pick(payload, "transcript_path")
        yield from _own_todos(transcript)
        yield {"event": "answer", "text": _final_answer(payload)}
        if _lost_block(transcript):
            yield {"event": "compact", "block": "later"}
    elif name == "PreCompress" and payload.get("trigger") == "manual":
        yield {"event": "compact", "block": "later"}
    elif name == "SessionEnd":
        yield {"event": "end"}


def tool(name: str, arguments: object, output: str, failed: bool) -> Iterator[Event]:
    ran = "Output:" in output[:200] and "\nSignal: " not in output.replace("Signal: (none)", "")
    code, output = tools.exit_code(output, "Exit Code:", 1 if failed else 0 if ran else None)
    frame = ("<untrusted_context>", "</untrusted_context>", "Process Group PGID:")
    lines = (line for line in output[-50_000:].split("\n") if not line.startswith(frame))
    output = "\n".join(lines).removeprefix("Output: ").removeprefix("(empty)")
    return tools.events(name, arguments, output, code if name in tools.SHELLS else int(failed))


def _own_todos(transcript: str) -> Iterator[Event]:
    """A subagent's list looks like the session's to a hook, and may have replaced it."""
    for line in tools.last_lines(transcript, '"name":"write_todos"'):
        calls = line.get("toolCalls")
        for call in map(mapping, reversed(calls) if isinstance(calls, list) else ()):
            if call.get("name") == "write_todos" and call.get("status") == "success":
                yield from tools.events("write_todos", call.get("args"))
                return


def _lost_block(transcript: str) -> bool:
    """Asked once a turn: a tool event may be a subagent's, and cannot take the block back."""
    recent = files.tail(transcript, 8_000_000)
    return recent.rfind(_COMPRESSED) > recent.rfind(b"</hook_context>")


def _final_answer(payload: Event) -> str:
    """`prompt_response` starts with the remarks between tool calls; the transcript parts them."""
    whole = pick(payload, "prompt_response")
    lines = tools.last_lines(pick(payload, "transcript_path"), '"gemini"')
    last = next((line for line in lines if line.get("type") == "gemini"), {})
    answer = tools.text_of(last.get("content")).strip()
    return answer if answer and whole.strip().endswith(answer) else whole


def reply(block: str, moment: str) -> Event:
    name = "SessionStart" if moment == "start" else "BeforeAgent"
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": block}}
