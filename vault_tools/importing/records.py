"""The JSON objects in a file of any size, one at a time. None stands for one that is unreadable."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from vault_tools.redact import PRIVATE_TAG
from vault_tools.runtimes.payload import Json, parse

CHUNK_CHARS = 131_072
RECORD_CHARS = 8_000_000
# One indented object, or a whole conversation on one line, as opposed to JSON Lines.
_DOCUMENT = re.compile(r'[^{]{0,200}\{\s*\n|\s*\{"(info|sessionId)".*?"messages": ?\[\{"(id|info)"')
_WHOLE_ESCAPES = re.compile(r"(?:[^\\]++|\\u.{4}|\\[^u])*+")
_NO_QUOTE = re.compile(r'(?:[^"\\\n]++|\\.)*+')
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


def read(path: str) -> Iterator[Json | None]:
    """Yield the records of a file, which is either JSON Lines or one JSON document."""
    with open(path, "rb") as binary:
        encoding = json.detect_encoding(binary.peek(4))
        file = io.TextIOWrapper(binary, encoding, errors="replace")
        is_document = _DOCUMENT.match(file.read(16_384))
        file.seek(0)
        if is_document:
            yield from _Document(_chunks(file)).records()
        else:
            yield from _lines(_chunks(file))


def _chunks(file: TextIO) -> Iterator[str]:
    """Yield a file's lines: long ones in chunks, and without the middle of their huge strings.

    Only the start of a message and the end of a command's output are ever looked at.
    """
    cut_escape = ""  # The start of an escape, in which the last chunk ended.
    was_inside_string = False  # The whole of the last chunk lay inside one string.
    held = ""  # Such a chunk after the first. It is dropped if another follows it.
    while chunk := file.readline(CHUNK_CHARS):
        is_full = len(chunk) == CHUNK_CHARS
        chunk = cut_escape + chunk
        cut_escape = ""
        if is_full:
            chunk, cut_escape = _split_off_cut_escape(chunk)
        is_inside_string = is_full and not chunk.endswith("\n") and bool(_NO_QUOTE.fullmatch(chunk))
        if is_inside_string and was_inside_string:
            yield "".join(tag[0] for tag in re.finditer(PRIVATE_TAG, held))  # Its tags must stay.
            held = chunk
            continue
        if not is_inside_string and cut_escape.endswith("\n"):  # The line was torn in an escape.
            chunk += cut_escape
            cut_escape = ""
        was_inside_string = is_inside_string
        yield held + chunk
        held = ""


def _split_off_cut_escape(chunk: str) -> tuple[str, str]:
    whole = _WHOLE_ESCAPES.match(chunk)
    if whole and len(chunk) - whole.end() < len(r"\u0000"):
        return chunk[: whole.end()], chunk[whole.end() :]
    return chunk, ""


def _lines(chunks: Iterator[str]) -> Iterator[Json | None]:
    line = []
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size <= RECORD_CHARS:
            line.append(chunk)
        if chunk.endswith("\n"):
            yield from _line(line, size)
            line = []
            size = 0
    yield from _line(line, size)


def _line(chunks: list[str], size: int) -> Iterator[Json | None]:
    if size > RECORD_CHARS:
        yield None
        return
    text = "".join(chunks).strip().lstrip("\ufeff")
    if text:
        yield parse(text)


class _Document:
    """A JSON document. An object with a list of `messages` gives its other fields, then those."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self.chunks = chunks
        self.text = ""  # The part of the file that is in memory,
        self.position = 0  # and how much of it has been used.

    def records(self) -> Iterator[Json | None]:
        try:
            self._read_more()
            # Skip a bracket, or a line that the exporting command printed.
            self.position = self.text.index("{")
            while self._take("{"):
                yield from self._object()
            if self._peek() not in ("", "]"):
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

    def _read_more(self) -> bool:
        """Replace the used text with more of the file, and return whether there was any."""
        unused = self.text[self.position :]
        wanted = max(min(len(unused), 2_000_000), CHUNK_CHARS)
        added = []
        size = 0
        if len(unused) < RECORD_CHARS:
            for chunk in self.chunks:
                added.append(chunk)
                size += len(chunk)
                if size > wanted:
                    break
        self.text = "".join([unused, *added])
        self.position = 0
        return size > 0

    def _peek(self) -> str:
        """Skip blanks and separators, and return the next character; nothing at the end."""
        while True:
            if between := _BETWEEN_VALUES.match(self.text, self.position):
                self.position = between.end()
            if self.position < len(self.text):
                return self.text[self.position]
            if not self._read_more():
                return ""

    def _take(self, bracket: str) -> bool:
        """Move past a bracket if it comes next, and return whether it did."""
        if self._peek() != bracket:
            return False
        self.position += 1
        return True

    def _value(self) -> Any:
        self._peek()
        decoder = json.JSONDecoder(strict=False)
        while True:
            try:
                value, self.position = decoder.raw_decode(self.text, self.position)
                return value
            except ValueError:
                if not self._read_more():
                    raise
