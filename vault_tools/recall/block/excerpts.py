"""One line of the resume block, and how stored text is fitted into it."""

import re
from typing import NamedTuple

from vault_tools import text
from vault_tools.recall.block import project_notes

PROJECT_NOTES = "\ue000standing\ue000"  # Marks their place in the block. No stored text holds it.
# Markdown's layout, as punctuation that survives on one line.
_FLATTENING = (
    (r"(?m)^[ \t]*(```\w*|[-|: ]{5,})$", ""),
    (r"(?m)^[ \t]*#+ +(.*[^\s:]).*", r"\1:"),
    (r"(?m)(?<=[^\s.:;!?])\n[ \t]*[-*] +", "; "),
    (r"\n[ \t]*[-*] +", " "),
)


class Line(NamedTuple):
    """Stored text between words of ours."""

    text: str
    before: str = ""
    after: str = ""
    place: int = 0  # For lines that keep an order of their own, whatever their ranks.
    keeps_end: bool = False


def shown(content: str, limit: int, *, keep_end: bool = False) -> str:
    """On one line, behind a label of ours: stored text cannot start a heading or a section.

    `keep_end` cuts the middle instead, since a report ends on what is left to do.
    """
    content = content[: 3 * limit + 8000].replace("\ue000", "")
    for pattern, replacement in _FLATTENING if "\n" in content else ():
        content = re.sub(pattern, replacement, content)
    flat = text.line(content)
    if keep_end and len(flat) > limit >= 250:
        end = flat[-limit * 2 // 5 :]
        end = end.partition(" ")[2]
        flat = f"{text.cut(flat, limit - len(end) - 1)} {end}"
    return project_notes.defused(text.cut(flat, limit))
