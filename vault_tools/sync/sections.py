"""Merging the body of a note that is no session's, section by section."""

from collections import Counter

from vault_tools.formats.merging import Merged, merged
from vault_tools.memory.session import outline

_DEEPEST_LEVEL = 3
_SectionKey = tuple[str, int]  # A heading, and how many like it come before.
_OPENING: _SectionKey = ("", 0)  # What stands before the first heading.


def merged_by_section(
    base: list[str], ours: list[str], theirs: list[str], level: int = 1
) -> Merged:
    """Merge a note's body section by section, so that no line ends up under another heading."""
    if level > _DEEPEST_LEVEL or ours in (base, theirs) or theirs == base:
        return merged(base, ours, theirs)
    base_sections = _sections(base, level)
    our_sections = _sections(ours, level)
    their_sections = _sections(theirs, level)
    result: list[str] = []
    collided = False
    for key in _merged_order(list(our_sections), list(their_sections)):
        own = our_sections.get(key, [])
        other = their_sections.get(key, [])
        section = merged_by_section(base_sections.get(key, []), own, other, level + 1)
        collided = collided or section.collided
        if not any(section.lines):
            continue
        if result:
            result.append("")
        if key != _OPENING and not section.lines[0].startswith("#"):
            # One side has deleted a section in which the other has written. It needs its heading.
            result.append((other or own)[0])
        result += section.lines
    return Merged(result, collided)


def _sections(version: list[str], level: int) -> dict[_SectionKey, list[str]]:
    """Split lines at the headings of one level. A section keeps no blank lines at its end."""
    current: list[str] = []
    sections = {_OPENING: current}
    times_met: Counter[str] = Counter()
    in_code = outline.fenced(version)
    for index, line in enumerate(version):
        if line.startswith("#" * level + " ") and index not in in_code:
            heading = line.strip()
            current = []
            sections[heading, times_met[heading]] = current
            times_met[heading] += 1
        current.append(line)
    for section in sections.values():
        while section and not section[-1].strip():
            section.pop()
    return sections


def _merged_order(ours: list[_SectionKey], theirs: list[_SectionKey]) -> list[_SectionKey]:
    """Return their sections in their order, with those that only we have put in.

    Each of ours goes before the next section that we share, or else last.
    """
    order = list(theirs)
    position = len(order)
    for key in reversed(ours):
        if key in order:
            position = order.index(key)
        else:
            order.insert(position, key)
    return order
