"""One line of the resume block, and how stored text is fitted into it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools import text
from vault_tools.recall.block import project_notes

# Markdown's layout, as punctuation that survives on one line.
_FLATTENING = (
    (r"(?m)^[ \t]*(```\w*|[-|: ]{5,})$", ""),
    (r"(?m)^[ \t]*#+ +(.*[^\s:]).*", r"\1:"),
    (r"(?m)(?<=[^\s.:;!?])\n[ \t]*[-*] +", "; "),
    (r"\n[ \t]*[-*] +", " "),
)


class Entry(NamedTuple):
    """Stored text between words of ours. When space runs out, the highest `rank` goes first."""

    slot: str
    rank: float
    text: str
    limit: int = 200
    before: str = ""
    after: str = ""


def ranked(
    slot: str, texts: list[str], rank: float, step: float, limit: int = 200
) -> Iterator[Entry]:
    return (Entry(slot, rank + step * n, entry, limit) for n, entry in enumerate(texts[:60]))


def shown(content: str, limit: int, *, with_end: bool = False) -> str:
    """On one line, behind a label of ours: stored text cannot start a heading or a section.

    `with_end` cuts the middle instead, since a report ends on what is left to do.
    """
    content = content[: 3 * limit + 8000].replace("\ue000", "")
    for pattern, replacement in _FLATTENING if "\n" in content else ():
        content = re.sub(pattern, replacement, content)
    flat = text.line(content)
    if with_end and len(flat) > limit >= 250:
        end = flat[-limit * 2 // 5 :]
        end = end[re.search(r"(?<=[.:;!?]) (?=.{60})| |$", end).end() :]  # type: ignore[union-attr]
        flat = f"{text.cut(flat, limit - len(end) - 1)} {end}"
    return project_notes.defused(text.cut(flat, limit))
