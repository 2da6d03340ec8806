"""Making captured text harmless in Obsidian, where not even a code fence keeps it from running."""

import re
from functools import lru_cache

from vault_tools.formats import markdown
from vault_tools.redact import redact
from vault_tools.system import text
from vault_tools.vault import Vault

_ACTIVE_FENCES = (
    r"dataview\w*|datacore\w*|query|tasks|base|button|meta-bind[\w-]*|js-engine|run-\w+"
)
_ACTIVE_TAGS = (
    "img|image|iframe|frame|video|audio|source|track|embed|object|link|style|script|svg|input|code"
)
_CHANGES = (
    (r"<(?=%|!--)", "< "),  # Templater, and comments that would hide what follows.
    (r"%(?=%)", "% "),  # Obsidian's own comments.
    (rf"(?i)(```|~~~)[ \t]*(?:{_ACTIVE_FENCES})\b", r"\1text"),  # Fences that plugins run.
    (r"((?:`|(?:```|~~~).{0,40}\n)[\s>]{0,80})(?=\$?=)", r"\1\\"),  # Dataview's inline forms.
    (  # HTML that loads or runs something.
        rf"(?i)<(?=(?:{_ACTIVE_TAGS})\b|\w+[\s/][^<]{{0,2000}}?\b(?:style|src\w*|background)\s*=)",
        "< ",
    ),
    (r"(?<![^\s(>*_\[])!+\[", "["),  # An image becomes a link to it.
    (r"!\[", "! ["),
    # A link into the store becomes its text.
    (r"\[\[((?:[^\s\[\]]{0,200}/)?\.memory/[^\[\]\n]*)\]\]", r"\1"),
    (r"\[([^\[\]\n]*)\]\(<?(?:[^\s()]{0,200}/)?\.memory/[^()\n]*\)", r"\1"),
)


@lru_cache(maxsize=64)
def safe(vault: Vault, content: str) -> str:
    """Return text from memory as it may stand in the wiki: redacted, and inert."""
    return inert(_redact(vault, content)).strip()


def redacted(vault: Vault, content: str) -> str:
    """Return text without secrets, control characters or blanks around it."""
    return _redact(vault, content).strip()


def _redact(vault: Vault, content: str) -> str:
    # Even text from memory needs it, since a person may have edited it there.
    return redact(text.clean(content), vault.settings.redact)


def inert(content: str) -> str:
    """Return text with everything defused that Obsidian or a plugin would run, load or hide."""
    for pattern, replacement in _CHANGES:
        content = re.sub(pattern, replacement, content)
    return content


def nested(content: str, top: int) -> str:
    """Return text that can stand under a heading.

    Its own headings start at level `top`, and a code fence that it leaves open is closed.
    """
    lines = content.split("\n")
    levels = markdown.headings(lines)
    shift = top - min(levels.values(), default=top)
    for index, level in levels.items():
        lines[index] = "#" * min(level + shift, 6) + lines[index].lstrip()[level:]
    unclosed = markdown.open_fence(lines)
    if unclosed:
        lines.append(unclosed[1])
    return "\n".join(lines)
