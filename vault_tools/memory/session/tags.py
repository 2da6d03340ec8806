"""The hidden comment that ties a line of a session's note to the events that it came from.

    - [ ] Add an index <!-- 0663e51a4b055c6a1d turn=3 todo=7ebf6b36 -->

It is an HTML comment, since Obsidian and other previews hide those, and formatters keep them.
"""

import re
from typing import NamedTuple

# Of more than so many in one tag, the latest are kept.
MOST_EVENTS = 12
MOST_TURNS = 200
ID = r"[0-9a-f]{18}"
_TAG = re.compile(rf"\s?<!--\s*({ID}(?:,{ID})*)((?:\s+[a-z]+=[\w,:-]+)*)\s*-->")


class Tag(NamedTuple):
    ids: tuple[str, ...] = ()  # The events that wrote it.
    turns: tuple[int, ...] = ()  # The turns that a list line belongs to.
    todo: str = ""  # What the agent's later lists know a todo by.
    added: tuple[str, ...] = ()  # Checksums of the lines that a person added to a quote.
    order: str = ""  # Where a turn stands among other work, if its own time is too early.
    kind: str = ""  # Of a memo that is a lesson: `rule`, `decision` or `fact`.

    @property
    def id(self) -> str:
        return self.ids[0] if self.ids else ""

    @property
    def turn(self) -> int:
        """The latest of its turns, or 0 if it has none."""
        return self.turns[-1] if self.turns else 0

    def written(self) -> str:
        details = {
            "turn": _as_ranges(self.turns),
            "todo": self.todo,
            "added": ",".join(self.added),
            "order": self.order,
            "kind": self.kind,
        }
        words = [f"{name}={value}" for name, value in details.items() if value]
        return " ".join(["<!--", ",".join(self.ids), *words, "-->"])


NONE = Tag()


def of_event(event_id: str, turn: int) -> Tag:
    """Return the tag of a list line that one event writes, in a turn or outside any."""
    return Tag((event_id,), (turn,) if turn else ())


def read(line: str) -> Tag:
    """Return a line's tag. A line that a person wrote has an empty one."""
    match = _last_in(line)
    if not match:
        return NONE
    details = dict(word.split("=") for word in match[2].split())
    turns: list[int] = []
    for first, last in re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", details.get("turn", "")):
        turns += range(int(first), int(last or first) + 1)[-MOST_TURNS:]
    return Tag(
        ids=tuple(match[1].split(",")),
        turns=tuple(turns[-MOST_TURNS:]),
        todo=details.get("todo", ""),
        added=tuple(re.findall(r"\w+", details.get("added", ""))),
        order=details.get("order", ""),
        kind=details.get("kind", ""),
    )


def without(line: str) -> str:
    """Return a line without its tag. A person may have typed on either side of that."""
    match = _last_in(line)
    if not match:
        return line
    return line[: match.start()] + line[match.end() :]


def put(line: str, tag: Tag) -> str:
    """Return a line that has no tag with one at its end, unless the tag is empty."""
    if not tag.ids:
        return line
    return f"{line.rstrip()} {tag.written()}"


def replace(line: str, tag: Tag) -> str:
    """Return a line with another tag in place of its own."""
    return put(without(line), tag)


def hidden(body: str) -> str:
    """Return the body of a note as a preview shows it, with no tags."""
    return "\n".join(map(without, body.split("\n")))


def _as_ranges(turns: tuple[int, ...]) -> str:
    """Return turns as `1-4,7`."""
    runs: list[list[int]] = []
    for turn in turns:
        if runs and runs[-1][-1] == turn - 1:
            runs[-1][1:] = [turn]
        else:
            runs.append([turn])
    return ",".join("-".join(map(str, run)) for run in runs)


def _last_in(line: str) -> re.Match[str] | None:
    """Find the tag. Captured text may imitate one, but only in a quote or ahead of ours."""
    if "<!--" not in line or line.startswith(">"):
        return None
    matches = list(_TAG.finditer(line))
    return matches[-1] if matches else None
