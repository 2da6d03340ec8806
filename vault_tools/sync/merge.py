"""Merging a note, a candidate or a session that has changed both here and on the remote.

Each function takes three versions: the base that both sides come from, ours and theirs. A note's
body is merged by lines, and its properties one by one.
"""

import re
from typing import NamedTuple

from vault_tools.capture import events, journal
from vault_tools.formats import notes
from vault_tools.formats.notes import Note, Value
from vault_tools.memory import candidates, fold, profiles
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.session.model import Session
from vault_tools.redact.spans import MARKER
from vault_tools.sync import lines
from vault_tools.system import files
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault

_REVIEWS = ("", "pending", "dismissed", "promoted")  # The later wins.
_WORD_SETS = ("reviewed", "promoted_turns", "seen")
# No person writes these properties, so of two values either will do.
_BOOKKEEPING = (
    "machine", "journal", "turns", "events", "status", "process", "head", "goals", "date",
    "sources", "session", "reply_to", "branch", "count", "uncommitted", "commits", "authored",
    "trees",
)  # fmt: skip


class Outcome(NamedTuple):
    content: bytes
    collided: bool = False  # Both changed the same place, and both versions were kept.


class Version(NamedTuple):
    """A session's two files, as one side has them."""

    note: bytes = b""
    journal: bytes = b""


# Any note


def note(base: bytes, ours: bytes, theirs: bytes) -> Outcome:
    """Merge a note. With an empty `base`, all that either side says is kept."""
    if theirs == base:
        return Outcome(ours)
    if ours in (base, theirs):
        return Outcome(theirs)
    base_properties, base_body = _split(base)
    our_properties, our_body = _split(ours)
    their_properties, their_body = _split(theirs)
    header = _merged_properties(base_properties, our_properties, their_properties)
    body = lines.merged_by_section(base_body, our_body, their_body)
    whole = [*body.lines, ""]
    if header.lines:
        whole = ["---", *header.lines, "---", *whole]
    content = "\n".join(whole).encode(errors="surrogateescape")
    return Outcome(content, header.collided or body.collided)


def _split(data: bytes) -> tuple[dict[str, str], list[str]]:
    """Return a note's properties as they are written, by name, and the lines of its body."""
    header, body = notes.split(files.decode(data, "surrogateescape"))
    properties = {}
    for chunk in re.split(r"(?m)^(?=[^\s-])", header):
        entry = chunk.rstrip()
        if entry.startswith("#"):  # A comment goes by its whole text.
            properties[entry] = entry
        elif entry:
            properties[entry.partition(":")[0].strip().lower()] = entry
    return properties, body.rstrip().split("\n")


def _merged_properties(
    base: dict[str, str], ours: dict[str, str], theirs: dict[str, str]
) -> lines.Merged:
    """Merge the properties. Where two values collide, theirs stands and ours becomes a comment."""
    entries = []
    collided = False
    for name in theirs | ours:
        old, own, other = base.get(name, ""), ours.get(name, ""), theirs.get(name, "")
        if other == old:
            entries.append(own)
            continue
        if own in (old, other):
            entries.append(other)
            continue
        combined = _combined(name, _value_of(old), _value_of(own), _value_of(other))
        if combined is not None:
            entries.append(_written(name, combined))
            continue
        entries.append(other or own)
        if own and other and name not in _BOOKKEEPING and _value_of(own) != _value_of(other):
            entries += [f"# also {line}" for line in own.split("\n")]
            collided = True
    return lines.Merged([entry for entry in entries if entry], collided)


def _value_of(entry: str) -> str:
    parsed = Note(f"---\n{entry}\n---\n", lenient=True)
    return "".join(parsed.get(name) for name in parsed.values)


def _written(name: str, value: Value) -> str:
    blank = Note()
    blank.set(**{name: value})
    header, _ = notes.split(blank.text())
    return header.rstrip()


def _combined(name: str, base: str, ours: str, theirs: str) -> Value | None:
    """Return the right value for a property that both have changed, or None if there is none."""
    if name in _WORD_SETS:
        return _merged_words(base.split(), ours.split(), theirs.split())
    lowered = {ours.lower(), theirs.lower()}
    if name == "review" and lowered.issubset(_REVIEWS):
        return max(lowered, key=_REVIEWS.index)
    if name == "started" and ours and theirs:
        return min(ours, theirs)
    if name == "updated" and ours and theirs:
        return max(ours, theirs)
    if name in profiles.SWITCHES and lowered == {"true", "false"}:
        return False
    return None


def _merged_words(base: list[str], ours: list[str], theirs: list[str]) -> str:
    """Return the words of both sides, without those that either has taken out."""
    removed = set(base) - set(ours).intersection(theirs)
    return " ".join(word for word in dict.fromkeys(theirs + ours) if word not in removed)


# A candidate


def candidate(base: bytes, ours: bytes, theirs: bytes) -> Outcome:
    """Merge a candidate, so that each time that it was said counts once."""
    try:
        own = Candidate(notes.parse(ours))
        other = Candidate(notes.parse(theirs))
        if base:
            Candidate(notes.parse(base))
    except Unreadable:
        return note(base, ours, theirs)

    repeated = []
    if not base:  # Each machine has heard it first.
        repeated = _imported_by_both(own, other)
        # With an unedited one as the base, the other's wording stands, with any edit of it.
        if _is_unedited(own):
            base = own.body.encode()
        elif _is_unedited(other):
            base = other.body.encode()

    outcome = note(base, ours, theirs)
    result = notes.parse(outcome.content)
    seen = [event for event in result.get("seen").split() if event not in repeated]
    too_old_to_list = max(own.count - len(own.seen), other.count - len(other.seen))
    result.set(seen=" ".join(seen), count=max(len(seen) + too_old_to_list, 1))
    return Outcome(result.text().encode(), outcome.collided)


def _imported_by_both(ours: Candidate, theirs: Candidate) -> list[str]:
    """Return our ids for the events that the other machine has read from the same transcripts."""
    if not ours.session or ours.session != theirs.session or ours.started != theirs.started:
        return []
    are_all_the_same = ours.updated == theirs.updated and ours.count == theirs.count
    same = ours.seen if are_all_the_same else ours.seen[:1]
    return [event for event in same if event not in theirs.seen]


def _is_unedited(said: Candidate) -> bool:
    """Return whether a candidate's body holds only what capture wrote."""
    for line in said.body.split("\n"):
        if line and not line.startswith((">", "#")):
            return False
        if line.startswith("## ") and line[3:].strip() != candidates.CONTEXT:
            return False
    return candidates.name_of(said.text) == said.id


# A session


def session_journal(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Merge a journal: the remote's events come first, and then those that only we have."""
    if theirs.startswith(ours):
        return theirs
    base_events = _lines_by_id(base)
    our_events = _lines_by_id(ours)
    their_events = _lines_by_id(theirs)
    merged = []
    for event_id, line in their_events.items():
        merged.append(_newer_line(base_events.get(event_id), our_events.get(event_id, line), line))
    merged += _only_ours(our_events, their_events)
    return b"".join(line + b"\n" for line in merged)


def session_note(vault: Vault, base: Version, ours: Version, theirs: Version) -> Outcome:
    """Merge a session's note. One that cannot be read is merged as any other note is."""
    try:
        return _merged_by_events(vault, base, ours, theirs)
    except Unreadable:
        return note(base.note, ours.note, theirs.note)


def _merged_by_events(vault: Vault, base: Version, ours: Version, theirs: Version) -> Outcome:
    """Fold the events that only we have into the remote's note, and merge in a person's edits.

    What a person changed here is whatever sets our note apart from the same events folded into
    the base. Only that is merged by lines. The events that are not yet in our note are left for
    the next fold.
    """
    our_events = _lines_by_id(fold.taken(Session(notes.parse(ours.note)), ours.journal))
    base_events = _lines_by_id(base.journal if base.note else b"")
    their_events = _lines_by_id(theirs.journal)
    their_lines = list(their_events.values())

    unedited = fold.folded(vault, base.note, list((base_events | our_events).values()))
    their_note = fold.folded(vault, theirs.note, their_lines)
    combined = fold.folded(vault, their_note, their_lines + _only_ours(our_events, their_events))

    # The turns that only we have now follow theirs.
    our_count = _turn_count(unedited)
    total = _turn_count(combined)
    new_numbers = {}
    for from_the_end in range(total - _turn_count(their_note)):
        new_numbers[str(our_count - from_the_end)] = str(total - from_the_end)
    return note(_renumbered(unedited, new_numbers), _renumbered(ours.note, new_numbers), combined)


def _turn_count(data: bytes) -> int:
    return notes.parse(data).number("turns")


def _renumbered(data: bytes, new_numbers: dict[str, str]) -> bytes:
    """Renumber a note's turns, in their headings and in what a review has marked."""
    if all(old == new for old, new in new_numbers.items()):
        return data

    def new_number(match: re.Match[str]) -> str:
        return new_numbers.get(match[0], match[0])

    parsed = notes.parse(data)
    parsed.body = re.sub(r"(?m)(?<=^### Turn )\d+", new_number, parsed.body)
    for name in ("reviewed", "promoted_turns"):
        if parsed.get(name):
            parsed.set(**{name: re.sub(r"(?<!\S)\d+\b", new_number, parsed.get(name))})
    return parsed.text().encode()


def _lines_by_id(data: bytes) -> dict[bytes, bytes]:
    """Return a journal's lines by their first field, the event's id. A torn line is its own id."""
    by_id = {}
    for line in journal.lines(data):
        event_id = line.partition(b",")[0] if events.decode(line) else line
        by_id[event_id] = line
    return by_id


def _newer_line(base: bytes | None, ours: bytes, theirs: bytes) -> bytes:
    """Choose between two versions of an event.

    An event only ever changes by losing text, or by getting what was withheld from us.
    """
    if base:
        return theirs if ours == base else ours
    if events.WITHHELD in ours:
        return theirs

    def text_left(line: bytes) -> tuple[int, int]:
        removals = line.count(events.GONE.encode()) + line.count(MARKER.encode())
        return -removals, len(line)

    return min(ours, theirs, key=text_left)


def _only_ours(ours: dict[bytes, bytes], theirs: dict[bytes, bytes]) -> list[bytes]:
    """Return the lines of the events that we have and the remote lacks."""
    unshared = [line for event_id, line in ours.items() if event_id not in theirs]
    if len(unshared) < len(ours):
        return unshared
    # No id is shared. Two machines that import one transcript make the same events with other ids,
    # so compare the rest of each line.
    known = {_without_id(line) for line in theirs.values()}
    known_if_forgotten = {_as_forgotten(line) for line in theirs.values()}
    new = []
    for line in unshared:
        if _without_id(line) in known:
            continue
        if _has_lost_text(line) and _as_forgotten(line) in known_if_forgotten:
            continue
        new.append(line)
    return new


def _without_id(line: bytes) -> bytes:
    return line.partition(b",")[2]


def _as_forgotten(line: bytes) -> bytes:
    """Return what is left of an event once it is forgotten, without its id."""
    event = events.decode(line)
    emptied = event.emptied().encode() if event else line
    return _without_id(emptied).strip()


def _has_lost_text(line: bytes) -> bool:
    return events.GONE.encode() in line or _as_forgotten(line) == _without_id(line)
