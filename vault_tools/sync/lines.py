"""Merging two versions of some lines against the one that both come from.

`git merge-file` would take two ticks on neighbouring todos for a conflict, and could only mark it.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple


class Merged(NamedTuple):
    lines: list[str]
    collided: bool  # Both changed one line, and both versions were kept.


class _Edit(NamedTuple):
    start: int
    end: int
    is_ours: bool
    lines: list[str]


def merged(base: list[str], ours: list[str], theirs: list[str]) -> Merged:
    if ours in (base, theirs) or theirs == base:
        return Merged(ours if theirs == base else theirs, False)
    known = set(base), set(ours)
    their_edits = (_unless_here(edit, *known) for edit in _edits(base, theirs, is_ours=False))
    edits = sorted([*their_edits, *_edits(base, ours, is_ours=True)])
    lines, collided, position = list[str](), False, 0
    for group in _overlapping(edits):
        start, end = group[0].start, max(edit.end for edit in group)
        own, other = (_applied(base, start, end, group, side) for side in (True, False))
        lines += base[position:start]
        if len({edit.is_ours for edit in group}) == 1 or own == other:
            lines += own if group[0].is_ours else other
        else:
            lines += _both(base[start:end], own, other)
            both_wrote = any(set(other) - set(ours)) and any(set(own) - set(theirs))
            collided = collided or (start < end and both_wrote)
        position = end
    return Merged(lines + base[position:], collided)


def _edits(base: list[str], version: list[str], *, is_ours: bool) -> Iterator[_Edit]:
    for tag, start, end, new_start, new_end in SequenceMatcher(None, base, version).get_opcodes():
        new = version[new_start:new_end]
        if tag == "replace" and len(new) == end - start:  # Each line was changed by itself.
            changed = ((at, line) for at, line in enumerate(new, start) if line != base[at])
            yield from (_Edit(at, at + 1, is_ours, [line]) for at, line in changed)
        elif tag != "equal":
            yield _Edit(start, end, is_ours, new)


def _unless_here(edit: _Edit, base: set[str], ours: set[str]) -> _Edit:
    """Lines that we have too, as after a merge that was cut short, must not be added twice."""
    new = {line for line in edit.lines if line.strip()} - base
    if not new or not new <= ours:
        return edit
    return edit._replace(lines=[line for line in edit.lines if line.strip() and line not in new])


def _overlapping(edits: list[_Edit]) -> Iterator[list[_Edit]]:
    """Runs of edits that touch the same lines, or add lines at the same place."""
    group: list[_Edit] = []
    end = 0
    for edit in edits:
        adds_there_too = bool(group) and edit.end == group[0].start
        if group and edit.start >= end and not adds_there_too:
            yield group
            group = []
        group.append(edit)
        end = max(end, edit.end)
    if group:
        yield group


def _applied(base: list[str], start: int, end: int, group: list[_Edit], ours: bool) -> list[str]:
    lines, position = [], start
    for edit in (edit for edit in group if edit.is_ours == ours):
        lines += base[position : edit.start] + edit.lines
        position = edit.end
    return lines + base[position:end]


def _both(old: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """All that either side wrote, once, less the old lines that one of them took out."""
    gone = {line for line in old if line.strip() and not (line in ours and line in theirs)}
    both = []
    for tag, start, end, own_start, own_end in SequenceMatcher(None, theirs, ours).get_opcodes():
        both += theirs[start:end] + (ours[own_start:own_end] if tag != "equal" else [])
    return [line for line in both if line not in gone]
