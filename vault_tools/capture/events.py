"""The neutral event. Adapters hand over raw fields; only what leaves `prepare` is ever stored."""

from __future__ import annotations

import binascii
import os
import re
import time

from vault_tools import clock, git
from vault_tools.capture import shell
from vault_tools.redact import excerpt
from vault_tools.vault import STORE, Vault

TYPE_CHECKING = False  # Importing typing would cost the tool hook a tenth of its budget.
if TYPE_CHECKING:
    from typing import Any

    Event = dict[str, Any]
else:
    Event = dict

REQUEST_CHARS = 500
REPORT_CHARS = 4000
NOTE_CHARS = 2000
LINE_CHARS = 200
FEEDBACK_CHARS = 100_000
MAX_ITEMS = 100

# What runtimes put in a prompt on their own: around the user's words, or in their place.
_WRAPPERS = (
    "hook_context", "system-reminder", "system_reminder", "ide_opened_file", "ide_selection",
    "environment_context", "session_context", "user_instructions", "current_datetime",
)  # fmt: skip
_NOT_THE_USER = (
    "<task-notification", "<subagent_notification", "<system_notification", "<teammate-message",
    "<command-", "<local-command", "<bash-", "<turn_aborted", "<user_shell_command",
    "[Request interrupted by user", "# AGENTS.md instructions",
    "This session is being continued from a previous conversation",
)  # fmt: skip
_last_tick = 0


def session_id(vault: Vault, runtime: str, native: str) -> str:
    """`<runtime>:<native id>`. An id that had to be redacted or cut keeps a sum of the original."""
    safe = native
    if len(native) > 64 or native.strip("0123456789abcdef-"):
        safe = one_line(vault, f"id: {native}", 120).removeprefix("id:").strip()
    return f"{runtime}:{safe}" if safe == native else f"{runtime}:{safe}-{checksum(native)}"


def checksum(text: str) -> str:
    return f"{binascii.crc32(text.encode(errors='replace')):08x}"


def one_line(vault: Vault, value: object, limit: int = LINE_CHARS) -> str:
    return " ".join(excerpt(str(value or ""), limit, vault.settings.redact).split())


def branch(vault: Vault, *, ask: bool = True) -> str:
    return one_line(vault, git.branch(vault, ask=ask))


def spoken(prompt: str) -> str:
    """The user's own words in a prompt; nothing when a runtime or a subagent wrote it."""
    for tag in _WRAPPERS:
        if f"<{tag}>" in prompt:
            first, *rest = prompt.split(f"<{tag}>")
            prompt = first + "".join(piece.partition(f"</{tag}>")[2] for piece in rest)
    prompt = prompt.strip()
    slash_command = prompt[:1] == "/" and len(prompt) < 40 and prompt[1:].isalpha()
    return "" if slash_command or prompt.startswith(_NOT_THE_USER) else prompt


def prepare(vault: Vault, raw: Event, *, first: bool = False) -> Event | None:
    """The redacted event, or None if nothing is left of it. `first`: nothing was said before."""
    global _last_tick
    _last_tick = max(time.time_ns() // 1000, _last_tick + 1)
    kind = raw["event"]
    event = {
        "id": f"{_last_tick:014x}{os.getpid() % 65536:04x}",
        "time": raw.get("time") or clock.stamp(),
        "event": kind,
        "branch": one_line(vault, raw.get("branch")),
    }
    talk = vault.settings.capture == "full"
    if kind == "prompt":
        if not (words := spoken(raw.get("text") or "")):
            return None
        event |= _request(vault, words, first) if talk else {}
    elif kind == "answer":
        if talk:
            event["text"] = excerpt(raw.get("text") or "", REPORT_CHARS, vault.settings.redact)
    elif kind == "command":
        event |= _command(vault, raw)
    elif kind == "todos":
        todos = raw["todos"][:MAX_ITEMS]
        event["todos"] = [[one_line(vault, t["text"]), _status(t.get("status"))] for t in todos]
    elif kind == "todo":
        event["text"] = one_line(vault, raw.get("text"))
        event["status"] = raw.get("status") and _status(raw["status"])
    elif kind == "note":
        event["text"] = one_line(vault, raw["text"], NOTE_CHARS)
    if raw.get("paths"):
        paths = (_path(vault, path, raw.get("cwd")) for path in raw["paths"][:MAX_ITEMS])
        event["paths"] = [path for path in paths if path]
    if kind == "edit" and not event.get("paths"):
        return None
    for key in ("source", "process", "task", "commit", "subject", "old", "new", "backup"):
        if raw.get(key):
            event[key] = one_line(vault, raw[key])
    return {key: value for key, value in event.items() if value or key == "todos"}


def _request(vault: Vault, words: str, first: bool) -> Event:
    """Feedback is looked for now, in the whole prompt: only an excerpt of it will be kept."""
    from vault_tools.capture import feedback
    from vault_tools.text import cut

    whole = excerpt(words, FEEDBACK_CHARS, vault.settings.redact)
    kind, said = feedback.classify(whole, first=first) or ("", "")
    return {"text": cut(whole, REQUEST_CHARS), "feedback": kind, "said": said}


def _command(vault: Vault, raw: Event) -> Event:
    command, output = raw["command"], raw.get("output") or ""
    outcome = shell.outcome(command, raw.get("exit"), output)
    why = shell.reason(output) if outcome == "failed" else ""
    return {
        "command": one_line(vault, shell.without_input(command)),
        "outcome": outcome,
        "why": one_line(vault, why),
    }


def _status(status: object) -> str:
    word = str(status).lower()
    if word in ("completed", "done"):
        return "done"
    return "dropped" if word in ("cancelled", "canceled", "deleted", "dropped") else "open"


def _path(vault: Vault, path: str, cwd: str | None) -> str:
    """Relative to the root. A file outside the project is not this project's memory."""
    if "\0" in path or len(path) > 4096:
        return ""
    folder, name = os.path.split(os.path.join(vault.root, cwd or "", path))
    real = os.path.join(os.path.realpath(folder), name)
    root = next((r for r in (vault.root, vault.home) if real.startswith(r + os.sep)), None)
    relative = os.path.relpath(real, root).replace(os.sep, "/") if root else ""
    return "" if relative.startswith((".git/", f"{STORE}/")) else one_line(vault, relative, 400)


def valid_runtime(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,39}", name))
