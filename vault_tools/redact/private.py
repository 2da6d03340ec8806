"""Text between `<private>` and `</private>`, however the tags are spelled."""

import json
import re

from vault_tools.redact.spans import MARKER, contains_any

# As typed, as escaped for HTML, JSON or a URL, and as a keyboard for another script gives them.
# Composing accents makes "≮" of a bracket and a combining stroke.
_BRACKETS = {
    "<": ">", "&lt;": "&gt;", "&amp;lt;": "&amp;gt;", "&#60;": "&#62;", "&#x3c;": "&#x3e;",
    "\\u003c": "\\u003e", "\\x3c": "\\x3e", "%3c": "%3e", "＜": "＞", "﹤": "﹥", "〈": "〉",
    "《": "》", "‹": "›", "⟨": "⟩", "≮": "≯",
}  # fmt: skip
_SLASHES = ("/", "／", "%2f", "&#47;", "&#x2f;", "&sol;")
_INVISIBLE = (
    r"\x00-\x1f\x7f-\x9f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\ufe00-\ufe0f\ufeff\ufffe\uffff\U000e0000-\U000e007f"
)
_FULL_WIDTH = "ｐｒｉｖａｔｅ"
# Words that make a placeholder of a tag, as in `ssh -i <private key>`.
_PLACEHOLDERS = ("key", "ip", "token", "repo", "url", "host", "address", "registry")
_HIDDEN = f"{MARKER}private]"
_OPENINGS_IN_JSON = (*_BRACKETS, *(json.dumps(bracket).strip('"') for bracket in _BRACKETS))
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())

_OPEN = "|".join(map(re.escape, _BRACKETS))
_CLOSE = "|".join(map(re.escape, _BRACKETS.values()))
_SLASH = "|".join(_SLASHES)
_BLANK = rf"[\s{_INVISIBLE}]"
# What may stand between the parts of a tag: a terminal's colour, a blank, or an escape.
_GAP = rf"(?:\x1b\[[\d;]*m|{_BLANK}|\\[nrt]|\\(?![ux]\d)|&nbsp;|%20)"
# Any character that is neither ASCII nor a letter passes between two letters: naming the
# invisible ones six more times would double what the pattern takes to compile.
_NAME = r"[^\w!-~]*+".join(f"[{a}{b}]" for a, b in zip("private", _FULL_WIDTH, strict=True))
# ` reason="salary"`, up to the closing bracket.
_ATTRIBUTES = rf"""(?:(?<!\w)\w(?:"[^"]{{0,400}}"|'[^']{{0,400}}'|(?!{_OPEN}|{_CLOSE}).)*+)?"""
# `<private>` or `</private>`. Group 1, the slash, is set for a closing tag.
PRIVATE_TAG = (
    rf"(?is:(?:{_OPEN}){_GAP}*+(?:({_SLASH}){_GAP}*+)?{_NAME}{_GAP}*+{_ATTRIBUTES}/?(?:{_CLOSE}))"
)


def without_private(text: str) -> str:
    """Replace each private span with a marker.

    Spans nest, and one that is never closed runs to the end.
    """
    hidden, _ = _hide(text, 0, may_be_continued=False)
    return hidden


class Remarks:
    """What an agent says in one turn, where a span may run from one text into the next."""

    def __init__(self, depth: int = 0) -> None:
        self.depth = depth  # How many spans are open.
        self._last = ""
        self._last_hidden = ""

    def hidden(self, text: str) -> str:
        """Return the next text, with a marker for each private span.

        A closing tag that nothing is known to have opened hides all that stands before it.
        """
        if not text.strip():
            return ""
        if text.strip() != self._last:  # Some clients write each text twice.
            self._last = text.strip()
            self._last_hidden, self.depth = _hide(text, self.depth, may_be_continued=True)
        return self._last_hidden


def _hide(text: str, depth: int, *, may_be_continued: bool) -> tuple[str, int]:
    """Return the text with markers, and how many spans are open at its end.

    `depth` is how many are open at its start. If the text `may_be_continued` from one that we
    have not seen, a closing tag with no partner hides all that stands before it.
    """
    tags = list(re.finditer(PRIVATE_TAG, text)) if _may_hold_a_tag(text) else []
    last_closing = max((tag.start() for tag in tags if tag[1]), default=-1)
    parts = [_HIDDEN] if depth else []
    position = 0  # Where the text that is shown resumes.
    for tag in tags:
        is_closing = bool(tag[1])
        if is_closing and depth > 0:
            depth -= 1
            position = tag.end()
        elif is_closing:
            if may_be_continued and not _is_mention(text, tag):
                parts = [_HIDDEN]
                position = tag.end()
        elif depth > 0:
            depth += 1
        elif tag.start() < last_closing or not _is_mention(text, tag):
            parts += [text[position : tag.start()].removesuffix("\\"), _HIDDEN]
            depth = 1
    if not depth:
        parts.append(text[position:])
    return "".join(parts), depth


def places_of_tags(data: bytes) -> list[int]:
    """Return where tags may stand in some lines of JSON. It is quick, as each hook asks."""
    lower = data.lower()
    places = []
    at = lower.find(b"private")
    while at >= 0:
        before = lower[max(at - 24, 0) : at].decode(errors="ignore")
        if before.rstrip(" /\\／").endswith(_OPENINGS_IN_JSON):
            places.append(at)
        at = lower.find(b"private", at + 1)
    return places


def _may_hold_a_tag(text: str) -> bool:
    """Return whether the text is worth compiling `PRIVATE_TAG` for."""
    lower = text.lower()
    if not contains_any(lower, _BRACKETS):
        return False
    letters = lower.encode("ascii", "ignore").translate(None, _NOT_LETTERS)
    return b"private" in letters or contains_any(lower, _FULL_WIDTH)


def _is_mention(text: str, tag: re.Match[str]) -> bool:
    """Return whether a tag with no partner is a placeholder, or stands alone in inline code."""
    if re.fullmatch(rf"(?i)<private (?:{'|'.join(_PLACEHOLDERS)})(?: [a-z ]+)?>", tag[0]):
        return True
    before = text[max(tag.start() - 2, 0) : tag.start()]
    after = text[tag.end() : tag.end() + 2]
    return bool(re.fullmatch(r"[\s(*]?`", before) and re.fullmatch(r"`[\s.,;:!?)*]?", after))
