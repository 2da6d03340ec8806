"""A file as a list of lines, free of the spacing and accents that must not sway a verdict."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

# Accented letters are dropped, not flattened, so that U+FFFD in their place reads the same.
_ACCENTED = re.compile("[\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff\ufffd]")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufe0f\ufeff]")
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,20}[a-zA-Z]")
_FENCE = re.compile(r"(?:- )?(`{3,}+|~{3,}+) ?([^`]*)$")
_HTML_LINE = re.compile(r"<(?:!doctype|html|body|div|p|h\d|section|article|li|details|dt|tr|pre)\b")
_HTML_BLOCK = re.compile(r"(?=<(?:div|p|h\d|section|article|li|br|d[td]|tr)\b)|(?<=</summary>)")


class Line(NamedTuple):
    number: int
    text: str  # without quote marks in front
    plain: str  # the same, in its plain form
    quoted: bool
    block: int  # 0, FRONTMATTER, or 1 + the index of the line that opens its fence or comment


FRONTMATTER = -1


def drop_accents(text: str) -> str:
    return _ACCENTED.sub("", text)


def plain_form(text: str) -> str:
    """Lower the case of composed text and drop its accented letters."""
    return text.lower() if text.isascii() else drop_accents(text).lower().replace("’", "'")


class Page:
    """Text that is split into lines only when a reader's quick test finds cause to."""

    def __init__(self, text: str, numbers: list[int] | None = None) -> None:
        text = _COLOUR.sub("", text)
        if not text.isascii():
            text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ")
        self.text = text
        self.plain = plain_form(text)
        self._numbers = numbers

    @cached_property
    def lines(self) -> list[Line]:
        """The lines that are not blank."""
        lines: list[Line] = []
        block, closer, depth = 0, "", 0
        for number, raw in self._split():
            text = raw.lstrip("> ")
            if not text:
                continue
            fence = _FENCE.match(text) if text[0] in "`~-" else None
            closes = False
            if not lines and text == "---" and self.text.count("---") > 1:
                block, closer = FRONTMATTER, "---"
            elif not block:
                if fence:
                    block, closer, depth = len(lines) + 1, fence[1], 1
                elif text.startswith("<!--") and "-->" not in text:
                    block, closer = len(lines) + 1, "-->"
                elif text.startswith("%%") and text.count("%%") == 1:
                    block, closer = len(lines) + 1, "%%"
            elif closer[0] not in "`~":
                closes = text == closer if block == FRONTMATTER else closer in text
            elif fence and fence[1].startswith(closer):
                # People paste replies that hold fences into a fence of the same length.
                depth += 1 if fence[2] else -1
                closes = not depth
            lines.append(Line(number, text, plain_form(text), raw[0] == ">", block))
            if closes:
                block = 0
        return lines

    @cached_property
    def body(self) -> int:
        """The index of the first line after the frontmatter."""
        return next((i for i, line in enumerate(self.lines) if line.block != FRONTMATTER), 0)

    def language(self, at: int) -> str:
        """What the fence around line `at` says that it holds, if anything."""
        block = self.lines[at].block
        fence = _FENCE.match(self.lines[block - 1].plain) if block > 0 else None
        return re.split(r"[^\w+#-]", fence[2])[0] if fence else ""

    @property
    def unclosed(self) -> int:
        """The number of the block that is still open at the end of the file, or 0."""
        last = self.lines[-1]
        return 0 if last.text.endswith(("```", "~~~", "-->", "%%")) else last.block

    def _split(self) -> Iterator[tuple[int, str]]:
        for index, raw in enumerate(self.text.split("\n")):
            number = self._numbers[index] if self._numbers else index + 1
            line = " ".join(raw.split())
            if line.startswith("<") and _HTML_LINE.match(line):
                for part in _HTML_BLOCK.split(line):
                    yield number, _unescape(part).strip()
            else:
                yield number, line


def _unescape(text: str) -> str:
    return re.sub(r"&#?\w{2,8};", lambda entity: html.unescape(entity[0]), text)
