"""Merging a session that has changed both here and on the remote.

Events are merged as events, and never as lines of a note: the remote's come first, then those that
only we have, which are folded into the remote's note. What a person changed here is whatever sets
our note apart from the same events folded into the old one, and that is merged by lines.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from vault_tools.capture import events, journal
from vault_tools.formats import notes
from vault_tools.memory import fold
from vault_tools.memory.session.model import Session
from vault_tools.redact.spans import MARKER
from vault_tools.sync import merge
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault


class Version(NamedTuple):
    note: bytes = b""
    journal: bytes = b""


def _by_id(data: bytes) -> dict[bytes, bytes]:
    """A torn line is its own id."""
    each = journal.lines(data)
    return {line.partition(b",")[0] if events.decode(line) else line: line for line in each}


def merged_journal(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    if theirs.startswith(ours):
        return theirs
    old, own, other = map(_by_id, (base, ours, theirs))
    shared = (_line(old.get(name), own.get(name, line), line) for name, line in other.items())
    return b"".join(line + b"\n" for line in (*shared, *_only_ours(own, other)))


def _line(old: bytes | None, ours: bytes, theirs: bytes) -> bytes:
    """An event only ever changes by losing text, or by getting what was withheld from us."""
    if old:
        return theirs if ours == old else ours
    if events.WITHHELD in ours:
        return theirs

    def text_left(line: bytes) -> tuple[int, int]:
        return -line.count(events.GONE.encode()) - line.count(MARKER.encode()), len(line)

    return min(ours, theirs, key=text_left)


def _only_ours(own: dict[bytes, bytes], other: dict[bytes, bytes]) -> list[bytes]:
    """Two machines that import one transcript make the same events, with other ids."""
    lines = [line for name, line in own.items() if name not in other]
    if len(lines) < len(own):
        return lines
    known = set(map(_content, other.values()))
    frames = set(map(_frame, other.values()))
    new = (line for line in lines if _content(line) not in known)
    return [line for line in new if not (_has_lost_text(line) and _frame(line) in frames)]


def _frame(line: bytes) -> bytes:
    """What is left of an event once it is forgotten."""
    event = events.decode(line)
    return _content(event.emptied().encode() if event else line).strip()


def _has_lost_text(line: bytes) -> bool:
    return events.GONE.encode() in line or _frame(line) == _content(line)


def _content(line: bytes) -> bytes:
    return line.partition(b",")[2]


def merged_note(vault: Vault, base: Version, ours: Version, theirs: Version) -> merge.Outcome:
    """The events that our note has yet to take are left for it to take as usual."""
    with suppress(Unreadable):  # Then its lines are merged as they are.
        own = _by_id(fold.taken(Session(notes.parse(ours.note)), ours.journal))
        before, other = _by_id(base.journal if base.note else b""), _by_id(theirs.journal)
        unedited = fold.folded(vault, base.note, [*(before | own).values()])
        theirs_whole = fold.folded(vault, theirs.note, [*other.values()])
        with_ours = fold.folded(vault, theirs_whole, [*other.values(), *_only_ours(own, other)])
        # The turns that only we have now follow theirs.
        own_count, their_count, total = map(_turn_count, (unedited, theirs_whole, with_ours))
        moved = {str(own_count - back): str(total - back) for back in range(total - their_count)}
        return merge.note(_renumbered(unedited, moved), _renumbered(ours.note, moved), with_ours)
    return merge.note(base.note, ours.note, theirs.note)


def _turn_count(note: bytes) -> int:
    return notes.parse(note).number("turns")


def _renumbered(data: bytes, new_numbers: dict[str, str]) -> bytes:
    """In the turns' headings, and in what a review has marked."""
    if all(old == new for old, new in new_numbers.items()):
        return data

    def new(number: re.Match[str]) -> str:
        return new_numbers.get(number[0], number[0])

    note = notes.parse(data)
    note.body = re.sub(r"(?m)(?<=^### Turn )\d+", new, note.body)
    for name in filter(note.get, ("reviewed", "promoted_turns")):
        note.set(**{name: re.sub(r"(?<!\S)\d+\b", new, note.get(name))})
    return note.text().encode()
