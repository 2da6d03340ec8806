"""Captured text that does nothing in Obsidian. A code fence is no protection there."""

import re

from vault_tools.formats import markdown

_ACTIVE_FENCES = (
    r"dataview\w*|datacore\w*|query|tasks|base|button|meta-bind[\w-]*|js-engine|run-\w+"
)
_ACTIVE_TAGS = (
    "img|image|iframe|frame|video|audio|source|track|embed|object|link|style|script|svg|input|code"
)
_CHANGES = (
    (r"<(?=%|!--)", "< "),  # Templater, and comments that would hide what follows.
    (r"%(?=%)", "% "),
    (rf"(?i)(```|~~~)[ \t]*(?:{_ACTIVE_FENCES})\b", r"\1text"),
    (r"((?:`|(?:```|~~~).{0,40}\n)[\s>]{0,80})(?=\$?=)", r"\1\\"),  # Dataview's inline forms.
    (
        rf"(?i)<(?=(?:{_ACTIVE_TAGS})\b|\w+[\s/][^<]{{0,2000}}?\b(?:style|src\w*|background)\s*=)",
        "< ",
    ),
    (r"(?<![^\s(>*_\[])!+\[", "["),  # An image becomes a link to it.
    (r"!\[", "! ["),
    (r"\[\[((?:[^\s\[\]]{0,200}/)?\.memory/[^\[\]\n]*)\]\]", r"\1"),
    (r"\[([^\[\]\n]*)\]\(<?(?:[^\s()]{0,200}/)?\.memory/[^()\n]*\)", r"\1"),
)


def inert(text: str) -> str:
    for pattern, replacement in _CHANGES:
        text = re.sub(pattern, replacement, text)
    return text


def nested(text: str, top: int) -> str:
    """Text fit to stand under a heading: its own start at level `top`; its fences are closed."""
    lines = text.split("\n")
    levels = markdown.headings(lines)
    for index, level in levels.items():
        new_level = min(level - min(levels.values()) + top, 6)
        lines[index] = "#" * new_level + lines[index].lstrip()[level:]
    if unclosed := markdown.open_fence(lines):
        lines.append(unclosed[1])
    return "\n".join(lines)
