"""The JSON objects in a file of any size, one at a time. None stands for one that is unreadable."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from vault_tools.redact import PRIVATE_TAG
from vault_tools.runtimes.payload import Json

PIECE_CHARS = 131_072
RECORD_CHARS = 8_000_000
# One indented object, or a whole conversation on one line, as opposed to JSON Lines.
_DOCUMENT = re.compile(r'[^{]{0,200}\{\s*\n|\s*\{"(info|sessionId)".*?"messages": ?\[\{"(id|info)"')
_WHOLE_ESCAPES = re.compile(r"(?:[^\\]++|\\u.{4}|\\[^u])*+")
_NO_QUOTE = re.compile(r'(?:[^"\\\n]++|\\.)*+')
_BETWEEN = re.compile(r"[\s,:]*")


def read(path: str) -> Iterator[Json | None]:
    with open(path, "rb") as binary:
        encoding = json.detect_encoding(binary.peek(4))
        file = io.TextIOWrapper(binary, encoding, errors="replace")
        whole = _DOCUMENT.match(file.read(16_384))
        file.seek(0)
        yield from _Document(_pieces(file)).records() if whole else _lines(_pieces(file))


def parse(text: str | bytes) -> Json | None:
    try:
        value = json.loads(text, strict=False)
    except (ValueError, TypeError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _pieces(file: TextIO) -> Iterator[str]:
    """Lines, long ones in pieces and without the middle of their huge strings.

    Only the start of a message and the end of a command's output are ever looked at.
    """
    rest, run, held = "", 0, ""
    while piece := file.readline(PIECE_CHARS):
        full, piece, rest = len(piece) == PIECE_CHARS, rest + piece, ""
        if full and (whole := _WHOLE_ESCAPES.match(piece)) and len(piece) - whole.end() < 6:
            piece, rest = piece[: whole.end()], piece[whole.end() :]
        if piece[-1:] != "\n" and full and _NO_QUOTE.fullmatch(piece):
            run += 1
            if run > 1:
                yield "".join(tag[0] for tag in re.finditer(PRIVATE_TAG, held))
                held = piece
                continue
        elif rest[-1:] == "\n":  # The line was torn inside an escape.
            piece, rest, run = piece + rest, "", 0
        else:
            run = 0
        yield held + piece
        held = ""


def _lines(pieces: Iterator[str]) -> Iterator[Json | None]:
    line, size = [], 0
    for piece in pieces:
        size += len(piece)
        if size <= RECORD_CHARS:
            line.append(piece)
        if piece[-1:] == "\n":
            yield from _line(line, size)
            line, size = [], 0
    yield from _line(line, size)


def _line(pieces: list[str], size: int) -> Iterator[Json | None]:
    if size > RECORD_CHARS:
        yield None
    elif text := "".join(pieces).strip().lstrip("\ufeff"):
        yield parse(text)


class _Document:
    """An object with a list of `messages` gives its other fields, then each message."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self.pieces, self.text, self.at = pieces, "", 0

    def records(self) -> Iterator[Json | None]:
        try:
            self._more()
            self.at = self.text.index("{")  # Past a bracket, or a line of the exporting command's.
            while self._take("{"):
                yield from self._object()
            if self._next() not in ("", "]"):
                yield None
        except (ValueError, RecursionError):  # Nothing says where the next value would begin.
            yield None

    def _object(self) -> Iterator[Json | None]:
        fields: Json = {}
        while not self._take("}"):
            key = str(self._value())
            if key == "messages" and self._take("["):
                yield fields
                fields = {}
                while not self._take("]"):
                    message = self._value()
                    yield message if isinstance(message, dict) else None
            else:
                fields[key] = self._value()
        yield fields

    def _more(self) -> bool:
        added, size, left = [], 0, self.text[self.at :]
        for piece in self.pieces if len(left) < RECORD_CHARS else ():
            added.append(piece)
            if (size := size + len(piece)) > max(min(len(left), 2_000_000), PIECE_CHARS):
                break
        self.text, self.at = "".join([left, *added]), 0
        return size > 0

    def _next(self) -> str:
        while True:
            between = _BETWEEN.match(self.text, self.at)
            self.at = between.end() if between else self.at
            if self.at < len(self.text) or not self._more():
                return self.text[self.at : self.at + 1]

    def _take(self, mark: str) -> bool:
        if self._next() != mark:
            return False
        self.at += 1
        return True

    def _value(self) -> Any:
        self._next()
        while True:
            try:
                value, self.at = json.JSONDecoder(strict=False).raw_decode(self.text, self.at)
                return value
            except ValueError:
                if not self._more():
                    raise
