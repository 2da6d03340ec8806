"""A markdown note with flat properties. Edits change single lines and leave the rest as typed."""

import json
import re
from collections.abc import Callable

from vault_tools.system import files
from vault_tools.system.errors import Unreadable

FORMAT = 1
MAX_BYTES = 8_000_000

Value = str | int | bool | list[str]
_FRONT = r"(?s)\s*---+[ \t]*\n(.*?\n|)(?:---+|\.\.\.)[ \t]*(?:\n|\Z)"
_PLAIN = r'(\w+):(?: "([^"\\\n]*)"| ([\w.-]+(?::\d\d)*)|((?:\n  - "[^"\\\n]*")*))'
_TIME = r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d)?"
_TIME_KEYS = ("started", "updated", "promoted", "date")


def split(text: str) -> tuple[str, str]:
    """(frontmatter, body) of any note, valid or not."""
    match = re.match(_FRONT, text) if text else None
    return (match[1], text[match.end() :]) if match else ("", text)


def _values(header: str, *, lenient: bool) -> dict[str, str | list[str]]:
    plain = [re.fullmatch(_PLAIN, entry) for entry in re.split(r"\n(?! )", header) if entry]
    if all(plain):  # As we wrote it, which spares hooks the import of a parser.
        return {match[1].lower(): _plain_value(match) for match in plain if match}
    from vault_tools.formats import properties

    try:
        return properties.read(header)
    except Unreadable:
        if not lenient:
            raise
        return properties.read_each(header)


def _plain_value(match: re.Match[str]) -> str | list[str]:
    _, quoted, bare, listed = match.groups()
    return re.findall('"(.*)"', listed) if listed else quoted or bare or ""


def _scalar(key: str, value: str | int | bool) -> str:
    if isinstance(value, str) and key in _TIME_KEYS and re.fullmatch(_TIME, value):
        return value
    if isinstance(value, str):  # JSON's quoting is YAML's, once unprintable characters are out.
        value = "".join(c if c.isprintable() or c in "\xa0\u202f" else " " for c in value)
    return json.dumps(value, ensure_ascii=False)


class Note:
    def __init__(self, text: str = "", *, lenient: bool = False) -> None:
        """`lenient` is for reading any wiki note: a broken property counts as absent."""
        header, self.body = split(text)
        self.values = _values(header, lenient=lenient)
        self._header = header.split("\n")[:-1]

    def get(self, key: str) -> str:
        return ", ".join(self.many(key))

    def many(self, key: str) -> list[str]:
        value = self.values.get(key) or []
        return [value.strip()] if isinstance(value, str) else value

    def number(self, key: str) -> int:
        value = self.get(key)
        return int(value) if value.isdecimal() and len(value) < 19 else 0

    def set(self, **values: Value) -> None:
        for key, value in values.items():
            if isinstance(value, list):
                lines = [f"{key}:", *(f"  - {_scalar(key, item)}" for item in value)]
            else:
                lines = [f"{key}: {_scalar(key, value)}"]
            self.values[key] = value if isinstance(value, list | str) else json.dumps(value)
            names = [line.partition(":")[0].strip("\"'").rstrip().lower() for line in self._header]
            places = [index for index, name in enumerate(names) if name == key]
            start = end = places[-1] if places else len(names)
            if places:
                end += 1
                while end < len(names) and self._header[end].startswith((" ", "\t", "- ")):
                    end += 1
            self._header[start:end] = lines

    def set_or_drop(self, key: str, value: Value) -> None:
        """For a one-line property that most notes lack. It always goes last."""
        self._header = [line for line in self._header if not line.startswith(f"{key}:")]
        self.values.pop(key, None)
        if value:
            self.set(**{key: value})

    def text(self) -> str:
        return "\n".join(["---", *self._header, "---", self.body]) if self._header else self.body


def parse(data: bytes) -> Note:
    """One of our own notes, fit to be rewritten."""
    if len(data) > MAX_BYTES:
        raise Unreadable(f"it is larger than {MAX_BYTES:,} bytes")
    note = Note(files.decode_exactly(data, "it"))
    if note.number("format") > FORMAT:
        raise Unreadable(f"it has format {note.get('format')}; upgrade vault-memory to read it")
    return note


def load(path: str) -> Note:
    """One of our own notes; an empty one if it is not there."""
    return parse(files.read(path, MAX_BYTES + 1))


def update(path: str, change: Callable[[Note], Note | None]) -> None:
    """Rewrite one of our own notes as it now stands. `change` returns None to leave it alone."""

    def changed(data: bytes) -> bytes:
        note = change(parse(data))
        return note.text().encode() if note else data

    files.update(path, changed, limit=MAX_BYTES)


def quote(text: str) -> list[str]:
    """Text as a block quote, where no line of it can pass for a heading or a task of ours."""
    return [f"> {line}" if line else ">" for line in text.split("\n")]


def unquote(lines: list[str]) -> str:
    """The text of a quote. A person who retypes it may leave the marks out."""
    bare = (line[2:] if line[:2] == "> " else line.removeprefix(">") for line in lines if line)
    return "\n".join(bare).strip()


def code(text: str) -> str:
    """One line of text as inline code, whatever backticks it holds."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def uncode(text: str) -> tuple[str, str]:
    """(leading inline code, what follows it)."""
    match = re.match(r"(`+)(?!`)(.+?)(?<!`)\1(?!`)(.*)", text)
    return (match[2].strip(), match[3]) if match else (text.strip(), "")
