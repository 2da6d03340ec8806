"""Replace secrets with a marker that names their kind, such as `[REDACTED:password]`.

There are three finders. `tokens` knows a secret by its own shape, `named` by a name, a flag or a
sentence beside it, and `scripts` by a noun in a script that is written without spaces. `values`
and `labels` tell them what a value looks like and what a name promises.

Each finder runs in linear time, and compiles its patterns only when the text holds one of its
trigger words: compiling them all would cost more than the rest of a tool hook.
"""

import os
import re
from collections.abc import Iterator, Sequence

from vault_tools.redact import named, scripts, tokens
from vault_tools.redact.private import PRIVATE_TAG, without_private
from vault_tools.redact.spans import MARKER, Span, contains_any, replace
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
_MOST_PASSES = 8

# `zoe@example.org`, or `zoe%40example.org` in a URL.
_EMAIL = (
    r"(?<![\w.+%-])(?P<user>[\w.+%-]{1,64})(?:@|%40)"
    r"(?:[\w-]{1,63}\.){1,8}(?P<ending>[^\W\d_]{2,24})(?![\w-])"
)
# `ssh -p 22 `, up to the end of the text.
_REMOTE_COMMAND = rf"\b({'|'.join(_REMOTE_COMMANDS)}) (-\S++ ([^\s-]\S*+ )?)*$"

_POSIX_HOMES = r"(?:(?:/mnt)?/[a-z])?/(?:home|Users)/"  # `/home/`, `/mnt/c/Users/`
_WINDOWS_HOMES = r"[A-Za-z]:(?:\\{1,2}[Uu]sers\\{1,2}|/users/)"  # `C:\Users\`
# On Windows a name may have spaces. Only a separator or a quote shows where it then ends.
_SURNAMES = r"""(?:(?: [a-z]{2,3})? [^\W\da-z][\w.'-]*+){1,3}(?=[\\/"])"""
_UNSPACED_NAME = r"\x1f{1,20}+(?=[\\/]|$| )|\x1f{1,4}"  # See `scripts.UNSPACED`.
# The group is the user's name.
_HOME = (
    rf"(?<![\w.~\]])(?:{_POSIX_HOMES}|{_WINDOWS_HOMES})"
    rf"(?!Shared\b|Public\b)(\w[\w.-]*+(?:{_SURNAMES})?|{_UNSPACED_NAME})"
)


def redact(text: str, patterns: Sequence[str] = ()) -> str:
    """Return the text without secrets, private spans, e-mail addresses and users' names in paths.

    `patterns` are the user's own regular expressions for further secrets.
    """
    # A marker changes the context of its neighbours, so go on until nothing changes.
    for _ in range(_MOST_PASSES):
        before = without_private(text)
        text = replace(before, _find_secrets(before, patterns))
        text = _without_home(text)
        if text == before:
            break
    return text


def excerpt(text: str, limit: int, patterns: Sequence[str] = ()) -> str:
    """Return the start of a text, redacted before it is cut so that no half of a secret is left."""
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


def _find_secrets(text: str, patterns: Sequence[str]) -> Iterator[Span]:
    # The built-in rules read a copy of the same length, in which a continued line is one line.
    plain = scripts.spaced(text).replace("\\\n", "  ").replace("\\\r\n", "   ")
    yield from tokens.find(plain)
    yield from named.find(plain)
    yield from scripts.find(text)
    yield from _emails(plain)
    for pattern in patterns:
        for match in re.finditer(pattern, text):
            if match[0]:
                yield *match.span(), "custom"


def _emails(text: str) -> Iterator[Span]:
    if "@" not in text and "%40" not in text:
        return
    for match in re.finditer(_EMAIL, text):
        if match["ending"] not in _FILE_EXTENSIONS and not _is_login(text, match):
            yield *match.span(), "email"


def _is_login(text: str, address: re.Match[str]) -> bool:
    """Return whether `user@host` is in a git remote or a URL, before a path or after ssh."""
    start, end = address.span()
    if address["user"] == "git" or re.match(r":[\w/~]", text[end : end + 2]):
        return True
    before = text[max(start - 200, 0) : start]
    if "://" in before.rpartition(" ")[2] and re.search(r"://[^\s/]*+$", before):
        return True
    return contains_any(before, _REMOTE_COMMANDS) and bool(re.search(_REMOTE_COMMAND, before))


def _without_home(text: str) -> str:
    """Write `~` for this user's home folder, and a marker for the name in anyone else's."""
    home = os.path.expanduser("~").rstrip("/\\")
    if len(home) > 3 and home in text:
        text = re.sub(rf"(?a)(?<![\w.~\]-]){re.escape(home)}(?![\w-])", "~", text)
    name = os.path.basename(home)
    if contains_any(text, ("home", "Users", "\\users\\", ":/users/")):
        text = replace(text, _user_names(text))
        for parent in _DASHED_HOMES:
            text = text.replace(f"{parent}{name}-", f"{parent}{MARKER}user]-")
    return text


def _user_names(text: str) -> Iterator[Span]:
    for match in re.finditer(_HOME, scripts.spaced(text)):
        yield *match.span(1), "user"
