"""The section of a candidate that keeps its other wordings, each with the events that hold it."""

import re
from collections.abc import Collection

from vault_tools.formats import notes
from vault_tools.memory.session.outline import Outline, Section
from vault_tools.system import text

HEADING = "In other words"
_LINE = r"- (.*?) *<!-- ([0-9a-z ]*) -->\s*"


def read(body: str) -> dict[str, list[str]]:
    """Return each other wording, with the events where it was said."""
    if HEADING.lower() not in body.lower():
        return {}
    wordings = {}
    for section in _sections(Outline(body, "")):
        for line in section.lines:
            match = re.fullmatch(_LINE, line)
            if match:
                wordings[match[1]] = match[2].split()
    return wordings


def added(body: str, said: str, event: str, seen: Collection[str]) -> str:
    """Return the body with one more wording. Only events in `seen` are kept, which bounds it."""
    wordings = read(body)
    wordings.setdefault(text.line(said), []).append(event)
    return _written(body, _only(wordings, seen))


def withdrawn(body: str, seen: Collection[str], gone: Collection[str]) -> str:
    """Return the body without what was said in some events.

    If the candidate's own words were said only in those, the next wording takes their place.
    """
    wordings = read(body)
    if not wordings:
        return body
    own = set(seen).difference(*wordings.values())
    wordings = _only(wordings, set(seen).difference(gone))
    if wordings and own.issubset(gone):
        outline = Outline(body, "")
        next_words = next(iter(wordings))
        outline.sections[0].lines[:] = notes.quote(next_words)
        body = outline.text()
        del wordings[next_words]
    return _written(body, wordings)


def _only(wordings: dict[str, list[str]], events: Collection[str]) -> dict[str, list[str]]:
    kept = {}
    for said, said_in in wordings.items():
        still_in = [event for event in said_in if event in events]
        if still_in:
            kept[said] = still_in
    return kept


def _sections(outline: Outline) -> list[Section]:
    return [section for section in outline.sections if section.name.lower() == HEADING.lower()]


def _written(body: str, wordings: dict[str, list[str]]) -> str:
    """Return the body with this section written anew. A line that a person added stays."""
    outline = Outline(body, "")
    old = _sections(outline)
    outline.sections = [section for section in outline.sections if section not in old]
    lines = [f"- {said} <!-- {' '.join(events)} -->" for said, events in wordings.items()]
    for section in old:
        lines += [line for line in section.lines if not re.fullmatch(_LINE, line)]
    if not any(lines):
        return outline.text()
    return outline.text() + "\n".join(["", f"## {HEADING}", "", *lines, ""])
