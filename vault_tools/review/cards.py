"""The inbox as a person left it: our sections, each ending in a comment, among their own text.

Only a line that starts with a checkbox is a tick. Stored text stands in a quote or after a label,
so it can start no line, and plain patterns are enough to find ours, whatever fence is left open.
"""

import re
from collections.abc import Collection
from functools import cache, cached_property
from urllib.parse import unquote

from vault_tools import language, notes, text
from vault_tools.capture.events import checksum
from vault_tools.memory import promoted

ITEM, TODOS, PREVIEW, KEPT = "item", "todos", "preview", "kept"
PROMOTE, PRIVATE, REPLACE, DISMISS = "Promote", "Keep for me only", "Replace the older", "Dismiss"
TITLE, KIND, CONTEXT, OLDER, PROBLEM = "Title", "Kind", "Context", "Older", "Not carried out"
HEADINGS = {TODOS: "Open todos", PREVIEW: "What the next agent will be told", KEPT: "You wrote"}
MARK = r"(?m)^[ \t]*<!-- (item|todos|preview|kept) (\S+) (\w+) (\w+) -->[ \t]*"
_BOX = r"[ \t]*[-*+] +\[(.?)\] +(.*)"
_FIELD = r"[ \t]*(?:[-*+] +)?([^\W\d][\w ]*?)\s?:(.*)"


def in_english(typed: str, choices: tuple[str, ...]) -> str:
    """Which of some phrases a text starts with, in any language and letter case."""
    words = " ".join(re.findall(r"\w+", text.comparable(typed))) + " "
    named = (phrase for spelling, phrase in _spellings(choices) if words.startswith(spelling))
    return next(named, "")


@cache
def _spellings(choices: tuple[str, ...]) -> list[tuple[str, str]]:
    each = ((one, phrase) for phrase in choices for one in language.spellings(phrase))
    return [(" ".join(re.findall(r"\w+", text.comparable(one))) + " ", p) for one, p in each]


def plain(line: str) -> str:
    """A line without what editors and formatters change by themselves, and without its tick."""
    words = re.sub(r"^(?:[ \t>]|[-*+] )+|\\(?=\W|_)", "", text.clean(line)).replace("*", "_")
    return " ".join(re.sub(r"^\[.?\] ", "[ ] ", words).split())


def line_sum(line: str) -> str:
    return checksum(plain(line))


def sum_of(lines: list[str]) -> str:
    return checksum(" ".join(filter(None, map(plain, lines))))


def _action(line: str) -> str:
    box = re.fullmatch(_BOX, line)
    return in_english(box[2], (PROMOTE, PRIVATE, REPLACE, DISMISS)) if box else ""


def _field(line: str) -> tuple[str, str]:
    """(its label in English, its value); nothing for another line."""
    field = re.fullmatch(_FIELD, line)
    label = in_english(field[1], (TITLE, KIND, CONTEXT, OLDER, PROBLEM)) if field else ""
    is_whole = field and len(field[1].split()) <= len(label.split())
    return (label, field[2].strip()) if field and is_whole else ("", "")


class Section:
    def __init__(self, role: str, name: str, lines: list[str], sums: tuple[str, ...] = ()) -> None:
        """`lines` start with the heading. `sums` are the comment's, for one that is not new."""
        self.role, self.name = role, name
        self.lines = [line for line in lines if _field(line)[0] != PROBLEM]
        self.problem = next((line for line in lines if _field(line)[0] == PROBLEM), "")
        self.sums = sums or (sum_of(self._wording_lines), sum_of(self.lines))
        self.trailing = ""  # The person's own text, up to our next section.

    def text(self) -> str:
        lines = "\n".join(self.lines).strip("\n")
        mark = f"<!-- {self.role} {promoted.encoded(self.name)} {' '.join(self.sums)} -->"
        return "\n\n".join(filter(None, [lines, self.problem, mark]))

    @cached_property
    def ticked(self) -> list[str]:
        """What stands after each box that is ticked."""
        boxes = filter(None, (re.fullmatch(_BOX, line) for line in self.lines))
        return [box[2] for box in boxes if box[1].strip()]

    @property
    def actions(self) -> set[str]:
        return {_action(f"- [x] {words}") for words in self.ticked} - {""}

    def value(self, label: str) -> str:
        return next((value for name, value in map(_field, self.lines) if name == label), "")

    @cached_property
    def _wording_lines(self) -> list[str]:
        """Less the heading, the boxes, and the paragraph of fields: a later `Context:` is prose."""
        labels = [_field(line)[0] for line in self.lines]
        ours = {labels.index(label) for label in (TITLE, KIND) if label in labels}
        for index, label in enumerate(labels):
            if label and index - 1 in ours:
                ours.add(index)
        if self.lines[:1] and self.lines[0].startswith("#"):
            ours.add(0)
        return [line for i, line in enumerate(self.lines) if i not in ours and not _action(line)]

    @property
    def wording(self) -> str:
        return "\n".join(re.sub(r"^ {0,3}> ?", "", line) for line in self._wording_lines).strip()

    @property
    def is_edited(self) -> bool:
        """The first release summed the lines as they stood."""
        as_written = re.sub(r"- \[.?\] ", "- [ ] ", "\n".join(self.lines), count=2)
        return self.sums[1] not in (sum_of(self.lines), checksum(" ".join(as_written.split())))

    @property
    def is_reworded(self) -> bool:
        lines = self._wording_lines
        return self.is_edited and self.sums[0] not in (
            sum_of(lines),
            checksum(notes.unquote(lines)),
        )

    def typed(self, ours: Collection[str], used: str = "") -> list[str]:
        """The lines that a person wrote, less those whose words are `used` in a note."""
        if self.role == KEPT:
            return self.lines[1:]
        in_note = " ".join(map(plain, used.split("\n")))

        def is_theirs(line: str) -> bool:
            label, value = _field(line)
            is_used = used and (plain(line) in in_note or (label in (TITLE, KIND) and value))
            return not plain(line) or not (line_sum(line) in ours or is_used)

        theirs = list(filter(is_theirs, self.lines)) if self.is_edited else []
        return theirs if any(map(plain, theirs)) else []


def may_be_stored_text(line: str) -> bool:
    """We write it only in a quote, after a label or after a box."""
    return line.lstrip().startswith(">") or bool(_field(line)[0] or re.fullmatch(_BOX, line))


def split(content: str) -> tuple[str, list[Section]]:
    """(what stands before our first section, the sections)."""
    header, sections, position = "", list[Section](), 0
    for mark in re.finditer(MARK, content):
        lines = content[position : mark.start()].split("\n")
        start = _start(mark[1], lines)
        own = "\n".join(lines[:start]).strip("\n")
        if sections:
            sections[-1].trailing = own
        else:
            header = own
        sections.append(Section(mark[1], unquote(mark[2]), lines[start:], (mark[3], mark[4])))
        position = mark.end()
    if not sections:
        return content.strip("\n"), []
    sections[-1].trailing = content[position:].strip("\n")
    return header, sections


def _start(role: str, lines: list[str]) -> int:
    """Where a section starts in the lines before its comment, which may hold other headings."""
    headings = [index for index, line in enumerate(lines) if line.startswith("## ")]
    if role != ITEM:
        named = [index for index in headings if in_english(lines[index], (HEADINGS[role],))]
        return max(named or headings, default=len(lines))
    boxes = [index for index, line in enumerate(lines) if _action(line)]
    dismiss = max((i for i in boxes if _action(lines[i]) == DISMISS), default=len(lines))
    return max((i for i in headings if i < dismiss), default=min(boxes, default=len(lines)))
