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
    """Return an object, which some clients send as a JSON string. Anything else counts as empty."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Json]:
    """Return the items of a list as objects. Anything but a list counts as empty."""
    if not isinstance(value, list):
        return []
    return [mapping(item) for item in value]


def pick(fields: Json, *names: str) -> str:
    """Return the first of the named fields that is a string, or nothing."""
    for name in names:
        value = fields.get(name)
        if isinstance(value, str):
            return value
    return ""


def whole_number(value: object) -> int | None:
    return value if isinstance(value, int) else None


def text_of(content: object) -> str:
    """Return the text of a message, whether it is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    texts = []
    for block in objects(content):
        if block.get("thought") or block.get("synthetic") or block.get("type") == "reasoning":
            continue
        if text := pick(block, "text"):
            texts.append(text)
    return "\n".join(texts)


def parse(record: str | bytes) -> Json | None:
    """Return the object in one record of a client's file, or None if it is unreadable."""
    if isinstance(record, bytes):
        record = files.decode(record, keep_line_ends=True)
    try:
        value = json.loads(record, strict=False)
    except (ValueError, TypeError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def last_lines(transcript: str, holding: str, length: int = 2_000_000) -> Iterator[Json]:
    """Yield the lines near the end of a client's transcript that hold some text, last first."""
    lines = files.tail(os.path.expanduser(transcript), length).split(b"\n")
    wanted = holding.encode(errors="replace")
    for line in reversed(lines):
        if wanted in line:
            yield parse(line) or {}
