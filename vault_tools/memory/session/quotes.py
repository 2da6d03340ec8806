"""How a turn is laid out in a note: a heading, marks with quotes under them, and its state.

Whatever else stands in a turn is a person's own. The functions here take one turn's lines, from
its heading on, and those that change them do so in place.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.capture import events
from vault_tools.formats import notes
from vault_tools.memory.session import tags
from vault_tools.memory.session.tags import Tag

# The marks above the quoted texts of a turn.
REQUEST = "**Request**"
PLAN = "**Approved plan**"
DECIDED = "**Decided**"
READ = "**Read**"
NEXT = "**Next steps, at a compaction**"
REMARKS = "**Last said**"
REPORT = "**Report**"
QUOTING = (REQUEST, PLAN, DECIDED, READ, NEXT, REMARKS, REPORT)

# The marks that say how a turn stands.
OPEN = "*No answer yet.*"
REWOUND = "*Rewound.*"
POLL = "*Nobody asked: the agent was woken, and made no edit.*"
IS_GOAL = "**Request:** the goal above."
STOPPED = "*Stopped by "

_MARKS_BY_LOWER_CASE = {mark.lower(): mark for mark in (*QUOTING, IS_GOAL, OPEN, REWOUND, POLL)}
_TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?"
HEADING = re.compile(rf"(?i)### +(?:turn )?(\d{{1,9}})\b\W*({_TIME})?")


class Quote(NamedTuple):
    """A captured text, and where it stands among a turn's lines."""

    mark: str
    tag: Tag
    start: int  # The index of its mark.
    indexes: list[int]  # Those of its quoted lines. A person may have written in between.

    def text(self, lines: list[str]) -> str:
        """Return what it says, without the lines that a person added."""
        quoted_lines = [lines[index] for index in self.indexes]
        if self.tag.added:
            quoted_lines = [line for line in quoted_lines if not self.was_added(line)]
        return notes.unquote(quoted_lines)

    def was_added(self, line: str) -> bool:
        return line_sum(notes.unquote([line])) in self.tag.added


def line_sum(line: str) -> str:
    """Return what a tag knows an added line by."""
    return events.checksum(line.strip())


def mark_of(line: str) -> str:
    """Return the mark that a line is, in our own spelling, or nothing if it is none."""
    if not line.lstrip().startswith(("*", "_")):
        return ""
    line = tags.without(line).strip().replace("_", "*")  # Formatters prefer one or the other.
    if line.startswith(STOPPED):
        return STOPPED
    return _MARKS_BY_LOWER_CASE.get(line.lower(), "")


def number_in(line: str) -> int:
    """Return the number in a turn's heading, or 0 for any other line."""
    heading = HEADING.match(line)
    return int(heading[1]) if heading else 0


def spans(lines: list[str]) -> list[slice]:
    """Return where each turn stands among a section's lines."""
    return list(spans_from_the_end(lines))[::-1]


def spans_from_the_end(lines: list[str]) -> Iterator[slice]:
    end = len(lines)
    for index in reversed(range(end)):
        if lines[index].startswith("###") and HEADING.match(lines[index]):
            yield slice(index, end)
            end = index


def span_of(lines: list[str], number: int) -> slice | None:
    """Find one turn among a section's lines. The latest are found soonest."""
    for span in spans_from_the_end(lines):
        if number_in(lines[span.start]) == number:
            return span
    return None


def every(lines: list[str]) -> list[Quote]:
    """Return a turn's quotes. Each takes the quoted lines from its mark to the next mark."""
    quotes = []
    indexes: list[int] = []
    for index, line in enumerate(lines):
        if line.startswith(">"):
            indexes.append(index)
        elif line and (mark := mark_of(line)):
            indexes = []
            if mark in QUOTING:
                quotes.append(Quote(mark, tags.read(line), index, indexes))
    return quotes


def find(lines: list[str], mark: str) -> Quote | None:
    for quote in every(lines):
        if quote.mark == mark:
            return quote
    return None


def typed(lines: list[str]) -> str:
    """Return, on one line, all that a person has added to a turn."""
    ours = {0}
    for quote in every(lines):
        for index in quote.indexes:
            if not (quote.tag.added and quote.was_added(lines[index])):
                ours.add(index)
    theirs = []
    for index, line in enumerate(lines):
        if index not in ours and line.strip() and not mark_of(line):
            theirs.append(notes.unquote([line]))
    return " ".join(filter(None, theirs))


def written(mark: str, text: str, tag: Tag) -> list[str]:
    """Return the lines that quote a text under its mark, or none for an empty text."""
    if not text:
        return []
    return ["", tags.put(mark, tag), *notes.quote(text)]


def add(lines: list[str], added: list[str]) -> None:
    """Insert lines before "No answer yet", or else after the turn's last line."""
    position = len(lines)
    for index, line in enumerate(lines):
        if mark_of(line) == OPEN:
            position = index
    while not lines[position - 1].strip():
        position -= 1
    lines[position:position] = added


def rewrite(lines: list[str], quote: Quote, text: str) -> None:
    """Give a quote another text, right under its mark. With no text, the mark goes too."""
    for index in reversed(quote.indexes):
        del lines[index]
        if not lines[index - 1].strip():
            del lines[index - 1]
    if text:
        lines[quote.start : quote.start + 1] = written(quote.mark, text, quote.tag)[1:]
    else:
        _remove_line(lines, quote.start)


def replace_text(lines: list[str], quote: Quote, text: str) -> None:
    """Give a quote another text, or none. What a person added to it stays, below it."""
    added = [lines[index] for index in quote.indexes if quote.was_added(lines[index])]
    rewrite(lines, quote._replace(tag=quote.tag._replace(added=())), text)
    if added:
        add(lines, ["", *notes.unquote(added).split("\n")])


def remove(lines: list[str], mark: str) -> None:
    """Remove a mark, with any quote under it."""
    quote = find(lines, mark)
    if quote:
        replace_text(lines, quote, "")
        return
    for index, line in enumerate(lines):
        if mark_of(line) == mark:
            _remove_line(lines, index)
            return


def _remove_line(lines: list[str], index: int) -> None:
    """Remove a line, with any blank line above it."""
    del lines[index]
    if not lines[index - 1].strip():
        del lines[index - 1]
