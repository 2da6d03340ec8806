"""Tool calls as neutral events. Runtimes differ in names more than in substance."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from vault_tools import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from vault_tools.capture.events import Event

SHELLS = ("bash", "shell", "powershell", "run_shell_command", "exec_command", "shell_command")
_EDITORS = (
    "write", "edit", "multiedit", "notebookedit", "write_file", "replace", "create", "strreplace",
    "delete",
)  # fmt: skip
_PATCH_LINES = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def mapping(value: Any) -> Event:
    """An object, which some clients send as a JSON string. Anything else counts as empty."""
    if isinstance(value, str) and value[:1] == "{":
        try:
            value = json.loads(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def pick(fields: Event, *names: str) -> str:
    return next((fields[name] for name in names if isinstance(fields.get(name), str)), "")


def text_of(content: Any) -> str:
    """The text of a message, whether it is a string or a list of blocks."""
    if isinstance(content, list):
        blocks = (mapping(block) for block in content)
        shown = (b for b in blocks if not b.get("thought") and b.get("type") != "reasoning")
        return "\n".join(filter(None, (pick(b, "text") for b in shown if not b.get("synthetic"))))
    return content if isinstance(content, str) else ""


def exit_code(text: str, label: str, default: int | None = None) -> tuple[int | None, str]:
    """(the number after the last `label`, the text without that line)."""
    before, found, after = text.rpartition(label)
    code = after[:12].partition("\n")[0].strip(" >")
    if not found or not code.lstrip("-").isdecimal():
        return default, text
    return int(code), before.rpartition("\n")[0] + "\n" + after.partition("\n")[2]


def events(name: str, arguments: Any, output: str = "", code: int | None = None) -> Iterator[Event]:
    """What a finished call means to memory. `code` is its exit code, where that is known."""
    name, args = name.lower(), mapping(arguments)
    if name in SHELLS:
        command = args.get("command") or args.get("cmd")
        if isinstance(command, list):
            words = list(map(str, command))
            command = words[-1] if {"-c", "-lc"} & set(words) else " ".join(words)
        if command and isinstance(command, str):
            code = None if args.get("run_in_background") or args.get("is_background") else code
            yield {"event": "command", "command": command, "output": output, "exit": code}
    elif code:
        return
    elif name in _EDITORS:
        if path := pick(args, "file_path", "filePath", "path", "notebook_path"):
            yield {"event": "edit", "paths": [path]}
    elif name in ("apply_patch", "patch"):
        patch = pick(args, "command", "patch", "patchText", "input") or text_of(arguments)
        lines = (line for line in patch.split("\n") if line.startswith(_PATCH_LINES))
        yield {"event": "edit", "paths": [line.partition(":")[2].strip() for line in lines]}
    elif name in ("todowrite", "write_todos", "update_plan"):
        yield todos(args.get("todos") or args.get("plan"))


def todos(items: Any) -> Event:
    rows = map(mapping, items if isinstance(items, list) else [])
    names = ("content", "step", "description", "text")
    listed = [{"text": pick(row, *names), "status": row.get("status")} for row in rows]
    return {"event": "todos", "todos": listed}


def last_lines(transcript: str, holding: str) -> Iterator[Event]:
    """The lines near the end of a client's transcript that hold some text, last first."""
    lines = files.tail(os.path.expanduser(transcript), 2_000_000).split(b"\n")
    wanted = holding.encode(errors="replace")
    return (mapping(line.decode(errors="replace")) for line in reversed(lines) if wanted in line)
