"""Replace secrets with a marker that names their kind, such as `[REDACTED:password]`.

Each finder runs in linear time, and compiles its patterns only when the text holds one of its
trigger words: compiling them all would cost more than the rest of a tool hook.
"""

import os
import re
from collections.abc import Iterator, Sequence

from vault_tools.redact import named, scripts, tokens
from vault_tools.redact.private import PRIVATE_TAG, without_private
from vault_tools.redact.values import MARKER, Span
from vault_tools.system.text import clean, cut

__all__ = ["LOOKAHEAD", "PRIVATE_TAG", "excerpt", "redact", "without_private"]

# How far past an excerpt's end we read, so that a secret across the cut is seen whole.
LOOKAHEAD = 4000
# Files that are named like an e-mail address, such as `logo@2x.png` and `getty@tty1.service`.
_FILE_EXTENSIONS = ("png", "jpg", "jpeg", "svg", "webp", "js", "service", "timer", "tgz")
# Commands that take `user@host`.
_REMOTE_COMMANDS = ("ssh", "scp", "sftp", "mosh")
# Agents name folders after paths, with dashes for slashes.
_DASHED_HOMES = ("-home-", "-Users-")


def redact(text: str, patterns: Sequence[str] = ()) -> str:
    for _ in range(8):  # A marker changes the context of its neighbours: go on until stable.
        before = without_private(text)
        text = _without_home(_replaced(before, _spans(before, patterns)))
        if text == before:
            break
    return text


def excerpt(text: str, limit: int, patterns: Sequence[str] = ()) -> str:
    """The start of a text, redacted before it is cut so that no half of a secret is left."""
    text = without_private(clean(text)).strip()  # Cleaning may reveal a tag or a secret.
    read = limit + LOOKAHEAD
    while read < len(text):
        window = redact(text[:read], patterns)
        # Markers shorten the window. What is shown must stay far from its edge, where a secret
        # may be cut in half or parted from the words that announce it.
        if len(window) >= limit + LOOKAHEAD // 2:
            return cut(window, limit)
        read *= 2
    return cut(redact(text, patterns).strip(), limit)


def _spans(text: str, patterns: Sequence[str]) -> Iterator[Span]:
    # The built-in rules read a copy of the same length, in which a continued line is one line.
    plain = scripts.spaced(text).replace("\\\n", "  ").replace("\\\r\n", "   ")
    yield from tokens.find(plain)
    yield from named.find(plain)
    yield from scripts.find(text)
    yield from _emails(plain)
    for pattern in patterns:
        yield from ((*m.span(), "custom") for m in re.finditer(pattern, text) if m[0])


def _replaced(text: str, secrets: Iterator[Span]) -> str:
    spans = sorted(secrets, key=lambda span: span[0])
    if not spans:
        return text
    marked = _marked(text)
    pieces, position = [], 0
    for start, end, kind in spans:
        if marked[start] or marked[end - 1]:
            continue
        if start >= position:
            pieces += [text[position:start], f"{MARKER}{kind}]"]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _marked(text: str) -> bytearray:
    """For each character, whether it is part of a marker."""
    marked = bytearray(len(text))
    if MARKER in text:
        for marker in re.finditer(r"\[REDACTED:[a-z-]+\]", text):
            marked[marker.start() : marker.end()] = b"\1" * len(marker[0])
    return marked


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
    before = text[max(start - 200, 0) : start]
    if "://" in before.rpartition(" ")[2] and re.search(r"://[^\s/]*+$", before):
        return True
    if not any(map(before.__contains__, _REMOTE_COMMANDS)):
        return False
    return bool(re.search(rf"\b({'|'.join(_REMOTE_COMMANDS)}) (-\S++ ([^\s-]\S*+ )?)*$", before))


def _without_home(text: str) -> str:
    """`~` for this user's home folder, and a marker for the name in anyone else's."""
    home = os.path.expanduser("~").rstrip("/\\")
    if len(home) > 3 and home in text:
        text = re.sub(rf"(?a)(?<![\w.~\]-]){re.escape(home)}(?![\w-])", "~", text)
    name = os.path.basename(home)
    if "home" in text or "Users" in text or "\\users\\" in text or ":/users/" in text:
        text = _replaced(text, _user_names(text))
        for parent in _DASHED_HOMES:
            text = text.replace(f"{parent}{name}-", f"{parent}{MARKER}user]-")
    return text


def _user_names(text: str) -> Iterator[Span]:
    on_windows = r"[A-Za-z]:(?:\\{1,2}[Uu]sers\\{1,2}|/users/)"
    folder = rf"(?<![\w.~\]])(?:(?:(?:/mnt)?/[a-z])?/(?:home|Users)/|{on_windows})"
    # On Windows a name may have spaces. Only a separator or a quote shows where it then ends.
    more_words = r"""(?:(?: [a-z]{2,3})? [^\W\da-z][\w.'-]*+){1,3}(?=[\\/"])"""
    unspaced = r"\x1f{1,20}+(?=[\\/]|$| )|\x1f{1,4}"
    name = rf"(?!Shared\b|Public\b)(\w[\w.-]*+(?:{more_words})?|{unspaced})"
    for match in re.finditer(folder + name, scripts.spaced(text)):
        yield *match.span(1), "user"
