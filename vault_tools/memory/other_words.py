"""The section of a candidate that keeps its other wordings, each with the events that hold it."""

import re
from collections.abc import Collection

from vault_tools.formats import notes
from vault_tools.memory.session.outline import Outline, Section
from vault_tools.system import text

HEADING = "In other words"
_LINE = r"- (.*?) *<!-- ([0-9a-z ]*) -->\s*"


def read(body: str) -> dict[str, list[str]]:
    if HEADING.lower() not in body.lower():
        return {}
    lines = (line for section in _sections(Outline(body, "")) for line in section.lines)
    matches = (re.fullmatch(_LINE, line) for line in lines)
    return {match[1]: match[2].split() for match in matches if match}


def added(body: str, said: str, event: str, seen: Collection[str]) -> str:
    """`seen` has the events that the candidate still knows, which bounds the section."""
    wordings = read(body)
    wordings.setdefault(text.line(said), []).append(event)
    return _written(body, _only(wordings, seen))


def withdrawn(body: str, seen: Collection[str], gone: Collection[str]) -> str:
    """If the candidate's own words were said only in those events, the next take their place."""
    if not (wordings := read(body)):
        return body
    own = set(seen).difference(*wordings.values())
    wordings = _only(wordings, set(seen).difference(gone))
    if wordings and own.issubset(gone):
        outline, next_words = Outline(body, ""), next(iter(wordings))
        outline.sections[0].lines[:] = notes.quote(next_words)
        body = outline.text()
        del wordings[next_words]
    return _written(body, wordings)


def _only(wordings: dict[str, list[str]], events: Collection[str]) -> dict[str, list[str]]:
    kept = {said: [one for one in each if one in events] for said, each in wordings.items()}
    return {said: each for said, each in kept.items() if each}


def _sections(outline: Outline) -> list[Section]:
    return [section for section in outline.sections if section.name.lower() == HEADING.lower()]


def _written(body: str, wordings: dict[str, list[str]]) -> str:
    """A line that a person has added to the section stays."""
    outline = Outline(body, "")
    old = _sections(outline)
    outline.sections = [section for section in outline.sections if section not in old]
    lines = [f"- {said} <!-- {' '.join(events)} -->" for said, events in wordings.items()]
    lines += (line for section in old for line in section.lines if not re.fullmatch(_LINE, line))
    section = "\n".join(["", f"## {HEADING}", "", *lines, ""]) if any(lines) else ""
    return outline.text() + section
