"""Redacting a file once more as it leaves or arrives, since a person may have typed in it."""

import re
from collections.abc import Iterator, Sequence

from vault_tools.capture import events
from vault_tools.formats import notes
from vault_tools.memory.session import model, outline, quotes, tags
from vault_tools.redact import PRIVATE_TAG, redact
from vault_tools.system import files

# These properties hold ids and checksums, by which notes find one another.
_NO_PROSE = (
    r"(?:id|session|machine|journal|seen|goals|sources|covers|supersedes|updated):"
    r"|(?:order|sum|joins|outlives):"
    r'|(?:place|origin|agreed|commits|authored|trees): "[0-9a-f ]*"\s*\Z'
)
# Capture writes these, and has redacted them. A person may have typed anything in the others.
_CAPTURED = (
    r"(?:format|runtime|branch|head|started|status|turns|events|edits|process|kind|review|count):"
)


def redacted(name: str, data: bytes, patterns: Sequence[str]) -> bytes:
    """Redact a file. If there is nothing to redact, return the very same bytes."""
    if name.endswith(".md"):  # A person may have typed anything in it.
        content = files.decode(data)
        safe = _redacted_note(content, patterns)
        return data if safe == content else safe.encode()
    if name.endswith(".jsonl") and patterns:
        return b"\n".join(_redacted_event(line, patterns) for line in data.split(b"\n"))
    return data


def _redacted_note(content: str, patterns: Sequence[str]) -> str:
    _, body = notes.split(content)
    header = content.removesuffix(body)
    entries = re.split(r"(?m)^(?=[^\s-]|---)", header)  # Each with the lines of its value.
    safe_header = "".join(_redacted_property(entry, patterns) for entry in entries)
    safe_body = _redacted_body(body, patterns)
    if safe_body != body:  # This is no edit of a person's, which the checksum would show.
        safe_header = safe_header.replace(model.body_sum(body), model.body_sum(safe_body))
    return safe_header + safe_body


def _redacted_body(body: str, patterns: Sequence[str]) -> str:
    """Redact each text of a note by itself, so that nothing in one can hide another."""
    bare = tags.hidden(body)
    if redact(bare, patterns) == bare:  # One look at the whole is much quicker.
        return body
    return "\n".join(_redacted_text(lines, patterns) for lines in _texts(body.split("\n")))


def _texts(lines: list[str]) -> Iterator[list[str]]:
    """Split a note into its quotes, its own lines, and the passages that a person wrote."""
    start = 0
    while start < len(lines):
        kind = _kind_of(lines[start])
        end = start + 1
        while kind != "ours" and end < len(lines) and _kind_of(lines[end]) == kind:
            end += 1
        if kind == "typed":
            end = max(end, _end_of_private(lines, start, end))
        yield lines[start:end]
        start = end


def _kind_of(line: str) -> str:
    if line.startswith(">"):
        return "quoted"
    is_heading = line.removeprefix("## ") in outline.ORDER and line.startswith("## ")
    return "ours" if is_heading or tags.read(line).ids or quotes.mark_of(line) else "typed"


def _end_of_private(lines: list[str], start: int, end: int) -> int:
    """Return where a person closes a private span that they leave open in a passage, or 0."""
    slashes = re.findall(PRIVATE_TAG, "\n".join(lines[start:end]))
    if not slashes or slashes[-1]:
        return 0
    for index in range(end, len(lines)):
        if _kind_of(lines[index]) == "typed" and any(re.findall(PRIVATE_TAG, lines[index])):
            return index + 1
    return 0


def _redacted_text(lines: list[str], patterns: Sequence[str]) -> str:
    written = "\n".join(lines)
    if _kind_of(lines[0]) == "quoted":
        bare = notes.unquote(lines)
        safe = redact(bare, patterns)
        return written if safe == bare else "\n".join(notes.quote(safe))
    bare = tags.without(written) if len(lines) == 1 else written
    safe = redact(bare, patterns)
    if safe == bare:
        return written
    if len(lines) == 1:
        return tags.put(safe, tags.read(written))
    return safe.rstrip("\n") + "\n" * (len(bare) - len(bare.rstrip("\n")))


def _redacted_property(entry: str, patterns: Sequence[str]) -> str:
    if not entry.strip("-\n") or re.match(_NO_PROSE, entry):
        return entry
    label = re.match(_CAPTURED, entry)
    if label:
        return label[0] + _redacted_again(entry[label.end() :], patterns)
    return redact(entry, patterns)


def _redacted_event(line: bytes, patterns: Sequence[str]) -> bytes:
    event = events.decode(line)
    if not event:
        return _redacted_again(files.decode(line), patterns).encode()
    safe = event.with_text_changed(lambda value: _redacted_again(value, patterns))
    return line if safe.fields == event.fields else safe.encode()


def _redacted_again(value: str, patterns: Sequence[str]) -> str:
    """Redact text that capture has redacted, if one of the user's patterns now matches it."""
    if any(re.search(pattern, value) for pattern in patterns):
        return redact(value, patterns)
    return value
