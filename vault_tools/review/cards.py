"""The inbox as a person left it: our sections, each ending in a comment, among their own text.

Only a line that starts with a checkbox is a tick. Stored text stands in a quote or after a label,
so it can start no line, and plain patterns are enough to find ours, whatever fence is left open.
"""

import re
from collections.abc import Collection
from functools import cache, cached_property
from urllib.parse import unquote

from vault_tools.capture.events import checksum
from vault_tools.formats import notes
from vault_tools.language import phrases
from vault_tools.memory import promoted
from vault_tools.system import text

ITEM, TODOS, PREVIEW, KEPT = "item", "todos", "preview", "kept"
PROMOTE, PRIVATE, REPLACE, DISMISS = "Promote", "Keep for me only", "Replace the older", "Dismiss"
TITLE, KIND, CONTEXT, OLDER, PROBLEM = "Title", "Kind", "Context", "Older", "Not carried out"
_ACTIONS, _LABELS = (PROMOTE, PRIVATE, REPLACE, DISMISS), (TITLE, KIND, CONTEXT, OLDER, PROBLEM)
HEADINGS = {TODOS: "Open todos", PREVIEW: "What the next agent will be told", KEPT: "You wrote"}
# Role, name, the checksums of the wording and of all lines, and the time of the newest work shown.
MARK = r"(?m)^[ \t]*<!-- (item|todos|preview|kept) (\S+) (\w+) (\w+)(?: ([\dT:-]+))? -->[ \t]*"
_BOX = r"[ \t]*[-*+] +\[(.?)\] +(.*)"
_FIELD = r"[ \t]*(?:[-*+] +)?([^\W\d][\w ]*?)\s?:(.*)"


def in_english(typed: str, choices: tuple[str, ...]) -> str:
    """Which of some phrases a text starts with, in any language and letter case."""
    words = _bare_words(typed)
    named = (phrase for spelling, phrase in _spellings(choices) if words.startswith(spelling))
    return next(named, "")


@cache
def _spellings(choices: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(_bare_words(one), phrase) for phrase in choices for one in phrases.spellings(phrase)]


def _bare_words(phrase: str) -> str:
    """Each is followed by a space, so that a prefix is one of whole words."""
    return "".join(f"{word} " for word in re.findall(r"\w+", text.comparable(phrase)))


@cache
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
    return in_english(box[2], _ACTIONS) if box else ""


def _is_bare_box(line: str) -> bool:
    """One of ours, with no remark after it."""
    box = re.fullmatch(_BOX, line)
    return box is not None and _bare_words(box[2]) in dict(_spellings(_ACTIONS))


@cache
def _field(line: str) -> tuple[str, str]:
    """(its label in English, its value); nothing for another line."""
    field = re.fullmatch(_FIELD, line)
    if field and (label := dict(_spellings(_LABELS)).get(_bare_words(field[1]))):
        return label, field[2].strip()
    return "", ""


class Section:
    def __init__(self, role: str, name: str, lines: list[str], sums: tuple[str, ...] = ()) -> None:
        """`lines` start with the heading. `sums` are the comment's, for one that is not new."""
        self.role, self.name = role, name
        self.lines = [line for line in lines if _field(line)[0] != PROBLEM]
        self.problem = next((line for line in lines if _field(line)[0] == PROBLEM), "")
        self.sums = sums or (sum_of(self._wording_lines), sum_of(self.lines))
        self.shown_until = ""  # For a piece of work, which may go on while its card is edited.
        self.trailing = ""  # The person's own text, up to our next section.

    def text(self) -> str:
        lines = "\n".join(self.lines).strip("\n")
        facts = filter(None, [self.role, promoted.encoded(self.name), *self.sums, self.shown_until])
        mark = f"<!-- {' '.join(facts)} -->"
        return "\n\n".join(filter(None, [lines, self.problem, mark]))

    @cached_property
    def ticked(self) -> list[str]:
        """What stands after each box that is ticked."""
        boxes = filter(None, (re.fullmatch(_BOX, line) for line in self.lines))
        return [box[2] for box in boxes if box[1].strip()]

    @property
    def actions(self) -> set[str]:
        return {in_english(words, _ACTIONS) for words in self.ticked} - {""}

    @property
    def ticks(self) -> dict[int, str]:
        """Return a checksum for each ticked line, which also covers all that its card says."""
        said = sum_of(self.lines) if self.role == ITEM else ""
        sums = {}
        for index, line in enumerate(self.lines):
            box = re.fullmatch(_BOX, line)
            if box and box[1].strip() and (self.role == TODOS or _action(line)):
                sums[index] = checksum(f"{self.name} {said} {plain(line)}")
        return sums

    def untick(self, index: int) -> None:
        self.lines[index] = re.sub(r"\[.\]", "[ ]", self.lines[index], count=1)

    def shows(self, wording: list[str]) -> bool:
        """Return whether these are the card's quoted lines, however an editor has saved them."""
        return sum_of(self._wording_lines) == Section(ITEM, self.name, wording).sums[0]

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
        """The first release summed the wording as it stood."""
        lines = self._wording_lines
        unchanged = (sum_of(lines), checksum(notes.unquote(lines)))
        return self.is_edited and self.sums[0] not in unchanged

    def typed(self, ours: Collection[str], used: str = "") -> list[str]:
        """The lines that a person wrote, less those whose words are `used` in a note."""
        if self.role == KEPT:
            return self.lines[1:]
        in_note = " ".join(map(plain, used.split("\n")))

        def is_spent(line: str) -> bool:
            if line_sum(line) in ours or _is_bare_box(line):
                return True
            label, value = _field(line)
            is_setting = label in (TITLE, KIND) and bool(value)
            return bool(used) and (is_setting or plain(line) in in_note)

        theirs = [line for line in self.lines if not plain(line) or not is_spent(line)]
        return theirs if self.is_edited and any(map(plain, theirs)) else []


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
        sections[-1].shown_until = mark[5] or ""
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
    promotes = (i for i in boxes if _action(lines[i]) == PROMOTE and _is_bare_box(lines[i]))
    first_box = max((i for i in promotes if i < dismiss), default=dismiss)
    return max((i for i in headings if i < first_box), default=min(boxes, default=len(lines)))
