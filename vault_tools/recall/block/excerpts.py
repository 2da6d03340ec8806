"""One line of the resume block, and how stored text is fitted into it."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from vault_tools.recall.block import project_notes
from vault_tools.system import text
from vault_tools.system.text import cut

PROJECT_NOTES = "\ue000standing\ue000"  # Marks their place in the block. No stored text holds it.
# Markdown's layout, as punctuation that survives on one line.
_FLATTENING = (
    (r"(?m)^[ \t]*(```\w*|[-|: ]{3,})$", ""),
    (r"(?<![\w/(])\*\*(?=\S)([^*\n]{1,300})(?<=\S)\*\*(?!\w)", r"\1"),
    (r"(?m)^[ \t]*#+ +(.*[^\s:]).*", r"\1:"),
    (r"(?m)(?<=[^\s.:;!?])\n[ \t]*[-*] +", "; "),
    (r"\n[ \t]*[-*] +", " "),
)
Shorten = Callable[[str, int], str]


class Line(NamedTuple):
    """Stored text between words of ours."""

    text: str
    before: str = ""
    after: str = ""
    place: int = 0  # For lines that keep an order of their own, whatever their ranks.
    shorten: Shorten = cut


@lru_cache(maxsize=1024)
def shown(content: str, limit: int, shorten: Shorten = cut) -> str:
    """On one line, behind a label of ours: stored text cannot start a heading or a section."""
    if len(content) <= 2 * limit and len(flat := _flat(content)) <= limit:
        return project_notes.defused(flat)
    return project_notes.defused(cut(_flat(shorten(content, limit)), limit))


def _flat(content: str) -> str:
    content = content[:20_000].replace("\ue000", "")
    for pattern, replacement in _FLATTENING if "\n" in content else ():
        content = re.sub(pattern, replacement, content)
    return text.line(content)
