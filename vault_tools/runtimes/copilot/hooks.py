"""GitHub Copilot CLI, through its own hooks (camelCase) or Claude Code's (snake_case)."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from vault_tools import files
from vault_tools.runtimes import tools
from vault_tools.runtimes.tools import mapping, pick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.capture.events import Event

# Its own payloads do not name their event, but each has a field that no other has.
_TELLTALES = {
    "source": "sessionStart", "prompt": "userPromptSubmitted", "toolResult": "postToolUse",
    "trigger": "preCompact", "stopReason": "agentStop", "reason": "sessionEnd",
}  # fmt: skip
_FLUSH_SECONDS = 2
# Copilot cuts what a tool's hook adds, but not what a start's or a prompt's does.
_TOOL_CHARS = 10_000
_CUT = "Copilot cuts the memory below short. All of it comes with the next request."


def read(payload: Event, name: str) -> Iterator[Event]:
    name = name or next((event for field, event in _TELLTALES.items() if field in payload), "")
    name, subagent = name.lower(), pick(payload, "agentId", "agent_id")
    if name == "posttooluse":
        raws = list(_after_tool(payload))
        if raws and not subagent and _just_compacted(_transcript(payload)):
            raws[-1]["block"] = "if owed"
        yield from raws
    elif subagent:
        return
    elif name == "sessionstart":
        yield {"event": "start", "source": pick(payload, "source"), "block": "now"}
    elif name in ("userpromptsubmitted", "userpromptsubmit"):
        yield {"event": "prompt", "text": pick(payload, "prompt"), "block": "if owed"}
    elif name in ("agentstop", "stop"):
        transcript = _transcript(payload)
        yield from todos(os.path.dirname(transcript))
        answer = {"event": "answer", "text": _final_answer(transcript)}
        yield answer | {"block": "later"} if _was_cut(transcript) else answer
    elif name == "precompact":
        yield {"event": "compact", "block": "later"}
    elif name == "sessionend":
        yield {"event": "end"}


def _after_tool(payload: Event) -> Iterator[Event]:
    result = mapping(payload.get("toolResult") or payload.get("tool_result"))
    output = pick(result, "textResultForLlm", "text_result_for_llm")
    called = pick(payload, "toolName", "tool_name")
    if called == "sql":
        yield from todos(os.path.dirname(_transcript(payload)))
    yield from tool(called, payload.get("toolArgs") or payload.get("tool_input"), output)


def tool(name: str, arguments: object, output: str) -> Iterator[Event]:
    code, output = tools.exit_code(output, "with exit code")
    return tools.events(name, arguments, output, code)


def home() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")


def _transcript(payload: Event) -> str:
    session = os.path.basename(pick(payload, "sessionId", "session_id"))
    told = pick(payload, "transcriptPath", "transcript_path")
    return told or os.path.join(home(), "session-state", session, "events.jsonl")


def _just_compacted(transcript: str) -> bool:
    """It compacts in the background, and no hook tells when that has dropped the block."""
    return b'"session.compaction_complete"' in files.tail(transcript, 200_000)


def _was_cut(transcript: str) -> bool:
    """Whether the last block given in this session was too long for a tool's hook."""
    last = next(tools.last_lines(transcript, '"additionalContext":"'), {})
    output = mapping(mapping(last.get("data")).get("output"))
    return pick(output, "additionalContext").startswith(_CUT)


def _final_answer(transcript: str) -> str:
    _await_flush(transcript)
    for line in tools.last_lines(transcript, '.message"'):
        data = mapping(line.get("data"))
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
        last = next(tools.last_lines(transcript, '"hookType":"agentStop"'), {})
        subagent = mapping(mapping(last.get("data")).get("input")).get("agentId")
        if last.get("type") == "hook.start" and not subagent:
            return
        time.sleep(0.02)


def todos(folder: str) -> Iterator[Event]:
    """Copilot keeps its todos in a database beside the transcript."""
    if not os.path.isfile(path := os.path.join(folder, "session.db")):
        return
    import sqlite3
    from contextlib import closing, suppress

    with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=1)) as database:
        if rows := database.execute("SELECT title, status FROM todos").fetchall():
            yield tools.todos([{"text": title, "status": status} for title, status in rows])


def reply(block: str, moment: str) -> Event:
    cut = moment not in ("start", "prompt") and len(block) > _TOOL_CHARS
    return {"additionalContext": f"{_CUT}\n\n{block}" if cut else block}
