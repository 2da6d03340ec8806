"""A file as a list of lines, free of the spacing and accents that must not sway a verdict."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

# Accented letters are dropped, not flattened, so that U+FFFD in their place reads the same.
_ACCENTED = re.compile("[\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff\ufffd]")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufe0f\ufeff]")
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,20}[a-zA-Z]")
# A fence, perhaps as the item of a list. The groups are its marks and what follows them.
_FENCE = re.compile(r"(?:- )?(`{3,}+|~{3,}+) ?([^`]*)$")
# A saved web page may be one line. Such a line is cut before each block that it holds.
_HTML_LINE = re.compile(r"<(?:!doctype|html|body|div|p|h\d|section|article|li|details|dt|tr|pre)\b")
_HTML_BLOCK = re.compile(r"(?=<(?:div|p|h\d|section|article|li|br|d[td]|tr)\b)|(?<=</summary>)")

FRONTMATTER = -1  # The `block` of a line in the frontmatter.


class Line(NamedTuple):
    number: int
    text: str  # without quote marks in front
    plain: str  # the same, in its plain form
    quoted: bool
    block: int  # 0, FRONTMATTER, or 1 + the index of the line that opens its fence or comment


def drop_accents(text: str) -> str:
    return _ACCENTED.sub("", text)


def plain_form(text: str) -> str:
    """Lower the case of composed text and drop its accented letters."""
    if text.isascii():
        return text.lower()
    return drop_accents(text).lower().replace("’", "'")


def plain_text(lines: Iterable[Line]) -> str:
    """Return some lines as one text, in its plain form."""
    return "\n".join(line.plain for line in lines)


class Page:
    """Text that is split into lines only when a reader's quick test finds cause to."""

    def __init__(self, text: str, numbers: list[int] | None = None) -> None:
        text = _COLOUR.sub("", text)
        if not text.isascii():
            text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ")
        self.text = text
        self.plain = plain_form(text)
        self._numbers = numbers  # Each line's number in the file, if the text is only a part of it.

    @cached_property
    def lines(self) -> list[Line]:
        """The lines that are not blank."""
        lines: list[Line] = []
        block = 0
        closer = ""  # The marks that end the block.
        depth = 0  # How many fences are open.
        for number, raw in self._split():
            text = raw.lstrip("> ")
            if not text:
                continue
            fence = _FENCE.match(text) if text[0] in "`~-" else None
            closes = False
            if not lines and text == "---" and self.text.count("---") > 1:
                block = FRONTMATTER
                closer = "---"
            elif not block:
                closer = fence[1] if fence else _comment_closer(text)
                if closer:
                    block = len(lines) + 1
                    depth = 1
            elif block == FRONTMATTER:
                closes = text == closer
            elif closer in ("-->", "%%"):
                closes = closer in text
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
        for at, line in enumerate(self.lines):
            if line.block != FRONTMATTER:
                return at
        return 0

    def language(self, at: int) -> str:
        """Return what the fence around line `at` says that it holds, or an empty string."""
        block = self.lines[at].block
        if block <= 0:
            return ""
        fence = _FENCE.match(self.lines[block - 1].plain)
        if not fence:
            return ""
        return re.split(r"[^\w+#-]", fence[2])[0]

    @property
    def unclosed(self) -> int:
        """The number of the block that is still open at the end of the file, or 0."""
        last = self.lines[-1]
        return 0 if last.text.endswith(("```", "~~~", "-->", "%%")) else last.block

    def end_of_block(self, block: int, start: int, limit: int) -> int:
        """Return the first line from `start` on that is outside a block, or else `limit`."""
        while start < limit and self.lines[start].block == block:
            start += 1
        return start

    def end_of_quotation(self, start: int, limit: int) -> int:
        """Return the first line from `start` on that is not quoted, or else `limit`."""
        while start < limit and self.lines[start].quoted:
            start += 1
        return start

    def _split(self) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each line, with single spaces."""
        for index, raw in enumerate(self.text.split("\n")):
            number = self._numbers[index] if self._numbers else index + 1
            line = " ".join(raw.split())
            if line.startswith("<") and _HTML_LINE.match(line):
                for part in _HTML_BLOCK.split(line):
                    yield number, _unescape(part).strip()
            else:
                yield number, line


def _comment_closer(line: str) -> str:
    """Return the marks that end the comment which a line leaves open, or an empty string."""
    if line.startswith("<!--") and "-->" not in line:
        return "-->"
    if line.startswith("%%") and line.count("%%") == 1:
        return "%%"
    return ""


def _unescape(text: str) -> str:
    return re.sub(r"&#?\w{2,8};", lambda entity: html.unescape(entity[0]), text)
