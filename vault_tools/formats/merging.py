"""Merging two versions of a note's lines against the base that both come from.

`git merge-file` would take two ticks on neighbouring todos for a conflict, and could only mark it.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple


class Merged(NamedTuple):
    lines: list[str]
    collided: bool  # Both changed one line, and both versions were kept.


class _Edit(NamedTuple):
    """One side's replacement of `base[start:end]` by some lines."""

    start: int
    end: int
    is_ours: bool
    lines: list[str]


def merged(base: list[str], ours: list[str], theirs: list[str]) -> Merged:
    """Apply the edits of both sides. Where both changed the same lines, keep both versions."""
    if theirs == base:
        return Merged(ours, collided=False)
    if ours in (base, theirs):
        return Merged(theirs, collided=False)
    in_base, in_ours, in_theirs = set(base), set(ours), set(theirs)
    edits = _edits(base, ours, is_ours=True)
    for edit in _edits(base, theirs, is_ours=False):
        edits.append(_without_repeats(edit, in_base, in_ours))

    result: list[str] = []
    collided = False
    position = 0
    for group in _overlapping(sorted(edits)):
        start = group[0].start
        end = max(edit.end for edit in group)
        our_edits = [edit for edit in group if edit.is_ours]
        their_edits = [edit for edit in group if not edit.is_ours]
        own = _applied(base, start, end, our_edits)
        other = _applied(base, start, end, their_edits)
        result += base[position:start]
        position = end
        if not their_edits or own == other:
            result += own
        elif not our_edits:
            result += other
        else:
            result += _both(base[start:end], own, other)
            both_wrote = any(set(own) - in_theirs) and any(set(other) - in_ours)
            if both_wrote and start < end:  # Adding at the same place is no collision.
                collided = True
    return Merged(result + base[position:], collided)


def _edits(base: list[str], version: list[str], *, is_ours: bool) -> list[_Edit]:
    """Return the edits that turn the base into a version."""
    edits = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, base, version).get_opcodes():
        new = version[new_start:new_end]
        if tag == "replace" and len(new) == end - start:  # Each line was changed by itself.
            for index, line in enumerate(new, start):
                if line != base[index]:
                    edits.append(_Edit(index, index + 1, is_ours, [line]))
        elif tag != "equal":
            edits.append(_Edit(start, end, is_ours, new))
    return edits


def _without_repeats(edit: _Edit, in_base: set[str], in_ours: set[str]) -> _Edit:
    """Drop the new lines of their edit if we have them all, as after a merge that was cut short."""
    written = [line for line in edit.lines if line.strip()]
    new = set(written) - in_base
    if new and new <= in_ours:
        return edit._replace(lines=[line for line in written if line not in new])
    return edit


def _overlapping(edits: list[_Edit]) -> Iterator[list[_Edit]]:
    """Group the sorted edits that touch the same lines, or add lines at the same place."""
    group: list[_Edit] = []
    end = 0
    for edit in edits:
        if group and edit.start >= end and edit.end != group[0].start:
            yield group
            group = []
        group.append(edit)
        end = max(end, edit.end)
    if group:
        yield group


def _applied(base: list[str], start: int, end: int, edits: list[_Edit]) -> list[str]:
    """Return `base[start:end]` with one side's edits made."""
    result = []
    position = start
    for edit in edits:
        result += base[position : edit.start] + edit.lines
        position = edit.end
    return result + base[position:end]


def _both(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """Return all that either side wrote, once, without the old lines that one of them took out."""
    removed = set()
    for line in base:
        if line.strip() and (line not in ours or line not in theirs):
            removed.add(line)
    both = []
    for tag, start, end, our_start, our_end in SequenceMatcher(None, theirs, ours).get_opcodes():
        both += theirs[start:end]
        if tag != "equal":
            both += ours[our_start:our_end]
    return [line for line in both if line not in removed]
