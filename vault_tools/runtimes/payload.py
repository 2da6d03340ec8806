"""Taking what we need from a client's JSON, whose fields may be missing or of any type."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from vault_tools.system import files

TYPE_CHECKING = False  # Importing typing would cost the tool hook a tenth of its budget.
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
else:
    Json = dict


def mapping(value: object) -> Json:
    """An object, which some clients send as a JSON string. Anything else counts as empty."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Json]:
    return [mapping(item) for item in value] if isinstance(value, list) else []


def pick(fields: Json, *names: str) -> str:
    """The first of some fields that is a string."""
    return next((fields[name] for name in names if isinstance(fields.get(name), str)), "")


def whole_number(value: object) -> int | None:
    return value if isinstance(value, int) else None


def text_of(content: object) -> str:
    """The text of a message, whether it is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    shown = (
        block
        for block in objects(content)
        if not (block.get("thought") or block.get("synthetic") or block.get("type") == "reasoning")
    )
    return "\n".join(filter(None, (pick(block, "text") for block in shown)))


def last_lines(transcript: str, holding: str) -> Iterator[Json]:
    """The lines near the end of a client's transcript that hold some text, last first."""
    lines = files.tail(os.path.expanduser(transcript), 2_000_000).split(b"\n")
    wanted = holding.encode(errors="replace")
    return (mapping(line.decode(errors="replace")) for line in reversed(lines) if wanted in line)
