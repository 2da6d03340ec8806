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
    """Who really sent a payload: some clients also run another's hooks.

    Such a guest has its name in a field, a variable or its transcript's path, which spares us
    loading all the others.
    """
    signs = " ".join([*payload, *os.environ, str(payload.get("transcript_path"))]).lower()
    named = (get(name) for name in NAMES if name in signs)
    guests = (runtime for runtime in named if runtime.poses_as(called_as, payload))
    return next(guests, get(called_as))


def mcp_caller(meta: Json) -> tuple[Runtime, str] | None:
    """The runtime behind an MCP call and its own id for the session, where the call tells."""
    named = ((runtime, runtime.session_in_mcp_call(meta)) for runtime in every())
    return next(((runtime, session) for runtime, session in named if session), None)
