"""One adapter per runtime, each a module with two functions.

`read(payload, event_name)` gives the raw neutral events of one hook call.
`reply(block, moment)` gives the JSON that hands a block to the model at `start` or `prompt`.
"""

from __future__ import annotations

import os

from vault_tools.runtimes.tools import pick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from vault_tools.capture.events import Event

NAMES = ("claude", "codex", "gemini", "copilot", "opencode", "cursor")
# Where these runtimes keep their own hooks. They also run Claude Code's.
OWN_HOOKS = {"copilot": ".github/hooks/vault-memory.json", "cursor": ".cursor/hooks.json"}


def adapter(name: str) -> Any:
    return __import__(f"{__name__}.{name}.hooks", fromlist=["read"])


def sender(called_as: str, payload: Event) -> str:
    """Go by the payload first: variables leak from an agent into the ones it launches."""
    if "cursor_version" in payload:
        return "cursor"
    if called_as == "claude" and "timestamp" in payload:  # Claude Code itself sends none.
        itself = os.environ.get("CLAUDE_CODE_SESSION_ID") == payload.get("session_id")
        return "copilot" if os.environ.get("COPILOT_CLI") and not itself else "claude"
    return called_as


def native_id(payload: Event, *, parent: bool = True) -> str:
    """A subagent's work belongs to its parent's session."""
    parents = ("parentAgentId", "parent_agent_id", "parent_conversation_id") if parent else ()
    return pick(payload, *parents, "conversation_id", "session_id", "sessionId")


def folder(payload: Event) -> str:
    roots = payload.get("workspace_roots")
    return pick(payload, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else "")
