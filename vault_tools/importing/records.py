"""The JSON objects in a file of any size, one at a time. None stands for one that is unreadable.

After damage, reading goes on at the next record that is whole. A damaged one is never repaired:
a guess could take a tool's output for a message, or lose the tag that makes a text private.
"""

import io
import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

from vault_tools.redact import PRIVATE_TAG
from vault_tools.runtimes.payload import Json, parse

CHUNK_CHARS = 131_072
RECORD_CHARS = 8_000_000
MAX_TRIES = 1000  # At finding a whole record in one damaged line.
# Signs of one document, as opposed to JSON Lines. Damage may take any one of them.
_SIGNS_OF_A_DOCUMENT = (
    r"[^{]{0,200}\{\s*\n",  # A bracket ends its line.
    r'(?s:.*?)\n[ \t]+"\w+": ',  # A field is indented.
    r'(?!.{0,9}"\$set").*?"messages": ?\[\{"(?:id|info)"',  # The first line lists the messages.
    r'\{"(?:info|sessionId)".*?\}, ?\{"(?:id|info)"',  # It goes on from a header to messages.
)
_DOCUMENT = re.compile("|".join(_SIGNS_OF_A_DOCUMENT))
_LISTS_OF_MESSAGES = ("messages", "items")
_START_OF_OBJECT = re.compile(r'\{\s*"([^"\\\n]{1,40})"\s*:')
_START_OF_LIST = re.compile(r'\[\s*\{\s*"(?:id|info)"')
# A document's message has one of these sets of fields, and the objects inside it have none.
_MESSAGE_FIELDS = (
    {"info", "parts"}, {"id", "timestamp", "type", "content"}, {"type", "role", "content"},
    {"type", "call_id"},
)  # fmt: skip
_DECODER = json.JSONDecoder(strict=False)
_WHOLE_ESCAPES = re.compile(r"(?:[^\\]++|\\u.{4}|\\[^u])*+")
_NO_QUOTE = re.compile(r'(?:[^"\\\n]++|\\.)*+')
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


def read(path: str) -> Iterator[Json | None]:
    """Yield the records of a file, which is either JSON Lines or one JSON document."""
    with open(path, "rb") as binary:
        start = binary.peek(4)[:4]
        # A crash may leave zeros, which would pass for UTF-32.
        encoding = json.detect_encoding(start) if any(start) else "utf-8"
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
    first_keys: set[str] = set()  # With which the file's records open.
    for line in _joined(chunks):
        if line == "":
            continue
        record = parse(line) if line else None
        yield record
        if record is not None:
            first_keys.update(islice(record, 1))
        elif line:
            yield from _whole_records_in(line, first_keys)


def _joined(chunks: Iterator[str]) -> Iterator[str | None]:
    """Yield each line, or None for one that is too long."""
    line = []
    size = 0
    for chunk in chain(chunks, "\n"):
        size += len(chunk)
        if size <= RECORD_CHARS:
            line.append(chunk)
        if chunk.endswith("\n"):
            yield "".join(line).strip().lstrip("\ufeff") if size <= RECORD_CHARS else None
            line = []
            size = 0


def _whole_records_in(line: str, first_keys: set[str]) -> Iterator[Json]:
    """Yield the records at either end of a damaged line.

    After a crash, a client writes its next record behind the half of one, or behind zeros.
    """
    with suppress(ValueError, RecursionError):
        first, end = _DECODER.raw_decode(line)
        # Unless a comma follows, it is not the start of a record that damage has closed early.
        if isinstance(first, dict) and not line[end:].lstrip().startswith(","):
            yield first
    for start in islice(_START_OF_OBJECT.finditer(line, 1), MAX_TRIES):
        if start[1] in first_keys or not first_keys:
            with suppress(ValueError, RecursionError):
                last, end = _DECODER.raw_decode(line, start.start())
                if end == len(line):
                    yield last
                    return


def _is_message(value: object) -> bool:
    return isinstance(value, dict) and any(value.keys() >= fields for fields in _MESSAGE_FIELDS)


def _messages_inside(value: object) -> Iterator[Json]:
    """Yield the messages that a value holds, as it does when damage has left a bracket open."""
    inner = list(value.values()) if isinstance(value, dict) else value
    if isinstance(inner, list):
        for item in inner:
            if _is_message(item):
                yield item
            yield from _messages_inside(item)


class _Document:
    """A JSON document. An object with a list of `messages` gives its other fields, then those."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self.chunks = chunks
        self.text = ""  # The part of the file that is in memory,
        self.position = 0  # and how much of it has been used.
        self.has_listed = False  # A list of messages has begun.

    def records(self) -> Iterator[Json | None]:
        last_two: deque[Json] = deque(maxlen=2)  # The last message, and the fields after the list.
        try:
            self._read_more()
            # Skip a bracket, or a line that the exporting command printed.
            self.position = self.text.index("{")
            while self._take("{"):
                for record in self._object():
                    last_two.append(record)
                    yield record
            self._take("]")
            if not self._peek():
                return
        except (ValueError, RecursionError):
            pass
        yield None
        with suppress(RecursionError):
            for record in last_two:
                yield from _messages_inside(record)
        yield from self._messages_after_damage()

    def _object(self) -> Iterator[Json]:
        fields: Json = {}
        while not self._take("}"):
            key = self._key()
            if self._starts_messages(key) and self._take("["):
                self.has_listed = True
                yield fields
                fields = {}
                while not self._take("]"):
                    if self._peek() != "{":
                        raise ValueError("a message is not an object")
                    yield self._value()
            else:
                fields[key] = self._value()
        yield fields

    def _key(self) -> str:
        if self._peek() != '"':
            raise ValueError("a field has no name")
        return str(self._value())

    def _starts_messages(self, key: str) -> bool:
        """Return whether the list of messages comes next. Its name may be what is damaged."""
        if key in _LISTS_OF_MESSAGES:
            return True
        self._peek()
        return not self.has_listed and bool(_START_OF_LIST.match(self.text, self.position))

    def _messages_after_damage(self) -> Iterator[Json]:
        """Yield each whole message in the rest of the file, where brackets no longer pair up."""
        while True:
            start = _START_OF_OBJECT.search(self.text, self.position)
            if not start:
                self.position = max(self.position, len(self.text) - 200)  # It may be cut in two.
                if not self._read_more():
                    return
                continue
            self.position = start.start()
            try:
                yield from _messages_inside([self._value()])
            except (ValueError, RecursionError):
                self.position += 1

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
        while True:
            try:
                value, self.position = _DECODER.raw_decode(self.text, self.position)
                return value
            except ValueError:
                if not self._read_more():
                    raise
