"""Merging two versions of a note: its body by lines, and its properties one by one."""

import re
from typing import NamedTuple

from vault_tools.formats import notes
from vault_tools.formats.notes import Note, Value
from vault_tools.memory import candidates, profiles
from vault_tools.memory.candidates import Candidate
from vault_tools.sync import sections
from vault_tools.system import files
from vault_tools.system.errors import Unreadable

_REVIEWS = ("", "pending", "dismissed", "promoted")  # The later wins.
_SETS = ("reviewed", "promoted_turns", "seen")
# No person writes these, so of two values either will do.
_BOOKKEEPING = (
    "machine", "journal", "turns", "events", "status", "process", "head", "goals", "date",
    "sources", "session", "reply_to", "branch", "count", "uncommitted", "commits",
)  # fmt: skip


class Outcome(NamedTuple):
    content: bytes
    collided: bool = False


def note(base: bytes, ours: bytes, theirs: bytes) -> Outcome:
    """With an empty `base`, all that either says is kept."""
    if ours in (base, theirs) or theirs == base:
        return Outcome(ours if theirs == base else theirs)
    texts = (files.decode(data, "surrogateescape") for data in (base, ours, theirs))
    headers, bodies = zip(*map(notes.split, texts), strict=True)
    header, header_collided = _properties(*map(_entries, headers))
    body, body_collided = sections.merged(*(text.rstrip().split("\n") for text in bodies))
    whole = "\n".join(["---", *header, "---", *body, ""] if header else [*body, ""])
    return Outcome(whole.encode(errors="surrogateescape"), header_collided or body_collided)


def _entries(header: str) -> dict[str, str]:
    """Each property as it is written, by its name."""
    written = filter(None, (entry.rstrip() for entry in re.split(r"(?m)^(?=[^\s-])", header)))
    return {e if e[0] == "#" else e.partition(":")[0].strip().lower(): e for e in written}


def _properties(
    base: dict[str, str], ours: dict[str, str], theirs: dict[str, str]
) -> tuple[list[str], bool]:
    merged, collided = [], False
    for name in {**theirs, **ours}:
        old, own, other = (version.get(name, "") for version in (base, ours, theirs))
        if own in (old, other) or other == old:
            merged.append(own if other == old else other)
        elif (combined := _combined(name, *map(_value, (old, own, other)))) is not None:
            written = Note()
            written.set(**{name: combined})
            merged.append(notes.split(written.text())[0].rstrip())
        else:
            merged.append(other or own)
            if own and other and name not in _BOOKKEEPING and _value(own) != _value(other):
                merged += (f"# also {line}" for line in own.split("\n"))
                collided = True
    return list(filter(None, merged)), collided


def _value(entry: str) -> str:
    read = Note(f"---\n{entry}\n---\n", lenient=True)
    return "".join(map(read.get, read.values))


def _combined(name: str, old: str, ours: str, theirs: str) -> Value | None:
    """For a property that both have changed, if there is a right answer."""
    if name in _SETS:
        before, own, other = (dict.fromkeys(value.split()) for value in (old, ours, theirs))
        either = {**other, **own}
        return " ".join(word for word in either if word not in before or word in own.keys() & other)
    if name == "review" and {ours.lower(), theirs.lower()} <= set(_REVIEWS):
        return max(ours.lower(), theirs.lower(), key=_REVIEWS.index)
    if name in ("started", "updated") and ours and theirs:
        return min(ours, theirs) if name == "started" else max(ours, theirs)
    if name in profiles.SWITCHES and {ours.lower(), theirs.lower()} == {"true", "false"}:
        return False
    return None


def candidate(base: bytes, ours: bytes, theirs: bytes) -> Outcome:
    """Each time that it was said counts once. Two machines may each have heard it first."""
    try:
        own, other = (Candidate(notes.parse(data)) for data in (ours, theirs))
        old = Candidate(notes.parse(base)) if base else None
    except Unreadable:
        return note(base, ours, theirs)
    if not old and (as_heard := next(filter(_is_as_heard, (own, other)), None)):
        base = as_heard.body.encode()  # So the other's wording stands, with any edit of it.
    content, collided = note(base, ours, theirs)
    result = notes.parse(content)
    twice = [] if old else _imported_by_both(own, other)
    seen = [event for event in result.get("seen").split() if event not in twice]
    too_old_to_list = max(one.count - len(one.seen) for one in (own, other))
    result.set(seen=" ".join(seen), count=max(len(seen) + too_old_to_list, 1))
    return Outcome(result.text().encode(), collided)


def _imported_by_both(own: Candidate, other: Candidate) -> list[str]:
    """Our ids for the sayings that the other machine has read from the same transcripts."""
    if not own.session or (own.session, own.started) != (other.session, other.started):
        return []
    same = own.seen if (own.updated, own.count) == (other.updated, other.count) else own.seen[:1]
    return [event for event in same if event not in other.seen]


def _is_as_heard(said: Candidate) -> bool:
    """No person has written in it."""
    headings = {line[3:].strip() for line in said.body.split("\n") if line.startswith("## ")}
    lines_are_ours = all(line[:1] in ("", ">", "#") for line in said.body.split("\n"))
    is_whole = headings <= {candidates.CONTEXT} and lines_are_ours
    return is_whole and candidates.name_of(said.text) == said.id
