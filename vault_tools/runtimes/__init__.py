"""The agent clients that we work with. Each is one folder here, and one line in NAMES.

`runtime.Runtime` says what a folder holds.
"""

from __future__ import annotations

import os

from vault_tools.runtimes.runtime import Runtime, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.runtimes.payload import Json

NAMES = (
    "claude",
    "codex",
    "gemini",
    "copilot",
    "opencode",
    "cursor",
)


def get(name: str) -> Runtime:
    runtime: Runtime = load(name).RUNTIME
    return runtime


def every() -> list[Runtime]:
    return [get(name) for name in NAMES]


def sender(called_as: str, payload: Json) -> Runtime:
    """Return the runtime that really sent a payload. Some clients also run another's hooks.

    Such a client has its name in a field, a variable or its transcript's path, which spares us
    loading all the others.
    """
    signs = " ".join([*payload, *os.environ, str(payload.get("transcript_path"))]).lower()
    for name in NAMES:
        if name in signs and get(name).poses_as(called_as, payload):
            return get(name)
    return get(called_as)


def mcp_caller(meta: Json) -> tuple[Runtime, str] | None:
    """Return the runtime behind an MCP call and its own id for the session, if the call tells."""
    for runtime in every():
        session = runtime.session_in_mcp_call(meta)
        if session:
            return runtime, session
    return None
