"""Merging a note's body section by section, so that no line ends up under another heading."""

from collections import Counter

from vault_tools.memory.session import outline
from vault_tools.sync import lines
from vault_tools.sync.lines import Merged

_DEEPEST = 3  # The level of a turn's heading.
_Key = tuple[str, int]  # A heading, and how many like it come before.
_OPENING: _Key = ("", 0)


def merged(base: list[str], ours: list[str], theirs: list[str], level: int = 1) -> Merged:
    if level > _DEEPEST or ours in (base, theirs) or theirs == base:
        return lines.merged(base, ours, theirs)
    old, own, other = (_sections(version, level) for version in (base, ours, theirs))
    result, collided = list[str](), False
    for key in _order(list(own), list(other)):
        section = merged(old.get(key, []), own.get(key, []), other.get(key, []), level + 1)
        if any(section.lines):
            # One side may have deleted a section in which the other has written.
            is_headless = key != _OPENING and not section.lines[0].startswith("#")
            heading = (other.get(key) or own[key])[:1] if is_headless else []
            result += [*heading, *section.lines, ""]
        collided = collided or section.collided
    return Merged(result[:-1], collided)


def _sections(version: list[str], level: int) -> dict[_Key, list[str]]:
    """Each with its heading, and without the blank lines at its end."""
    sections: dict[_Key, list[str]] = {_OPENING: []}
    current, met, code = sections[_OPENING], Counter[str](), outline.fenced(version)
    for index, line in enumerate(version):
        if line.startswith("#" * level + " ") and index not in code:
            name = line.partition(" · ")[0].strip()  # A turn goes by its number.
            current = sections[name, met[name]] = []
            met[name] += 1
        current.append(line)
    for section in sections.values():
        while section and not section[-1].strip():
            section.pop()
    return sections


def _order(ours: list[_Key], theirs: list[_Key]) -> list[_Key]:
    """Theirs, with each that only we have before the next that we share, or else last."""
    order, place = list(theirs), len(theirs)
    for key in reversed(ours):
        if key in order:
            place = order.index(key)
        else:
            order.insert(place, key)
    return order
