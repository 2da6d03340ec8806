"""Replace secrets with a marker that names their kind, such as `[REDACTED:password]`.

Each finder runs in linear time, and compiles its patterns only when the text holds one of its
trigger words: compiling them all would cost more than the rest of a tool hook.
"""

import os
import re
from collections.abc import Iterator, Sequence

from vault_tools.redact import named, tokens
from vault_tools.redact.values import MARKER, Span
from vault_tools.text import clean, cut

# How far past an excerpt's end we read, so that a secret across the cut is seen whole.
LOOKAHEAD = 4000
# Files that are named like an e-mail address, such as `logo@2x.png` and `getty@tty1.service`.
_FILE_EXTENSIONS = ("png", "jpg", "jpeg", "svg", "webp", "js", "service", "timer", "tgz")
# Commands that take `user@host`.
_REMOTE_COMMANDS = ("ssh", "scp", "sftp", "mosh")
# Agents name folders after paths, with dashes for slashes.
_DASHED_HOMES = ("-home-", "-Users-")


def redact(text: str, patterns: Sequence[str] = ()) -> str:
    text = without_private(text)
    for _ in range(8):  # A marker changes the context of its neighbours: go on until stable.
        before, text = text, _replaced(text, _spans(text, patterns))
        if text == before:
            break
    return _without_home(text)


def excerpt(text: str, limit: int, patterns: Sequence[str] = ()) -> str:
    """The start of a text, redacted before it is cut so that no half of a secret is left."""
    text = without_private(text).strip()
    if len(text) > limit + LOOKAHEAD:
        window = redact(clean(text[: limit + LOOKAHEAD]), patterns)
        # The window's own last word may be half of a secret, which no rule would recognise.
        whole = window[: -min(len(window.split()[-1]), 600)] if window.split() else ""
        return cut(whole.rstrip() + "…", limit)
    return cut(redact(clean(text), patterns).strip(), limit)


def _spans(text: str, patterns: Sequence[str]) -> Iterator[Span]:
    yield from tokens.find(text)
    yield from named.find(text)
    yield from _emails(text)
    for pattern in patterns:
        yield from ((*m.span(), "custom") for m in re.finditer(pattern, text) if m[0])


def _replaced(text: str, secrets: Iterator[Span]) -> str:
    spans = sorted(secrets, key=lambda span: span[0])
    if not spans:
        return text
    markers = re.finditer(r"\[REDACTED:[a-z-]+\]", text) if MARKER in text else ()
    marked = {index for marker in markers for index in range(*marker.span())}
    pieces, position = [], 0
    for start, end, kind in spans:
        if start in marked or end - 1 in marked:
            continue
        if start >= position:
            pieces += [text[position:start], f"{MARKER}{kind}]"]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def without_private(text: str) -> str:
    """Spans nest, and one that is never closed runs to the end."""
    if "<" not in text:
        return text
    pieces, position, depth = [], 0, 0
    for tag in re.finditer(r"(?i)<(/?)private ?>", text):
        opens = not tag[1]
        if opens:
            if depth == 0:
                pieces += [text[position : tag.start()], f"{MARKER}private]"]
            depth += 1
        elif depth > 0:
            depth -= 1
            position = tag.end()
    return "".join(pieces) + ("" if depth else text[position:])


def _emails(text: str) -> Iterator[Span]:
    if "@" not in text and "%40" not in text:
        return
    address = (
        r"(?<![\w.+%-])(?P<user>[\w.+%-]{1,64})(?:@|%40)"
        r"(?:[\w-]{1,63}\.){1,8}(?P<ending>[^\W\d_]{2,24})(?![\w-])"
    )
    for match in re.finditer(address, text):
        if match["ending"] not in _FILE_EXTENSIONS and not _is_login(text, match):
            yield *match.span(), "email"


def _is_login(text: str, address: re.Match[str]) -> bool:
    """`user@host` in a git remote, before a remote path, in a URL or after ssh."""
    start, end = address.span()
    if address["user"] == "git" or re.match(r":[\w/~]", text[end : end + 2]):
        return True
    command = rf"\b({'|'.join(_REMOTE_COMMANDS)}) (-\S+ ([^\s-]\S* )?)*"
    return bool(re.search(rf"(://[^\s/]*|{command})$", text[max(start - 200, 0) : start]))


def _without_home(text: str) -> str:
    """`~` for this user's home folder, and a marker for the name in anyone else's."""
    home = os.path.expanduser("~").rstrip("/\\")
    if len(home) > 3 and home in text:
        text = re.sub(rf"(?<![\w.~\]-]){re.escape(home)}(?![\w-])", "~", text)
    name = os.path.basename(home)
    if "home" in text or "Users" in text:
        folder = r"(?<![\w.~\]])((?:(?:/mnt)?/[a-z])?/(?:home|Users)/|[A-Za-z]:\\{1,2}Users\\{1,2})"
        text = re.sub(folder + r"(?!Shared\b|Public\b)\w[\w.-]*", rf"\1{MARKER}user]", text)
        for parent in _DASHED_HOMES:
            text = text.replace(f"{parent}{name}-", f"{parent}{MARKER}user]-")
    return text
