"""Signs that what looks like speakers' labels is part of a document: code, fields or sections."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from vault_tools.wiki.transcript import turns
from vault_tools.wiki.transcript.page import Line, Page, plain_form
from vault_tools.wiki.transcript.speakers import MACHINE_KINDS, Label, read_label
from vault_tools.wiki.transcript.turns import Turn

# What people write on a fence that they paste a chat into.
_PROSE = re.compile(
    r"|(?:plain)?te?xt|plain|none|md|markdown|log|output|quote|ad-.*|.*chat.*|.*gpt"
)
# Fences that hold data or a terminal's output, and so no program.
_DATA = re.compile(r"(?:nd)?json[l5c]?|ya?ml|html|xml|(?:ba|z)?sh|shell.*|console|terminal")
# Lines that code has, and talk seldom does.
_CODE_LINES = (
    r"[{(\[\\│]$",  # ends in an open bracket, a backslash or the side of a box in a diagram
    r"""["'`)\]}][,;]$""",  # user: "Hello",
    r"^[\w.]+: [\w.<>]+,$",  # user: Option<User>,
    "^//",
    r"^\{ ?\w+: .*\}$",  # { user: name }
)
_CODE_LINE = re.compile("|".join(_CODE_LINES))
# Fields that an exporter adds to a turn.
_BOOKKEEPING = re.compile(r"time|date|model|token|cost|source|attach|\bid\b|created|sent")


def is_in_program(page: Page, at: int) -> bool:
    """Return whether line `at` is in a fence of some programming language."""
    language = page.language(at)
    return not _PROSE.fullmatch(language) and not _DATA.fullmatch(language)


def is_code(page: Page, run: Sequence[Turn], *, plain_labels: bool) -> bool:
    """Return whether most labels are keys, statements or commands.

    A chat may be pasted into any fence, so `plain_labels` such as "User" outweigh its language.
    """
    coded = sum(_is_code_line(page, turn.at, plain_labels=plain_labels) for turn in run)
    return coded * 2 > len(run)


def _is_code_line(page: Page, at: int, *, plain_labels: bool) -> bool:
    line = page.lines[at]
    if _CODE_LINE.search(line.text[-200:]):
        return True
    if plain_labels:
        is_setting = 1 < len(line.text.split()) <= 3
        return is_setting and is_in_program(page, at) and _starts_like_code(line)
    return not _PROSE.fullmatch(page.language(at)) and _starts_like_code(line)


def _starts_like_code(line: Line) -> bool:
    """Return whether a line starts with a small letter, as a key does and a name does not."""
    return re.match(r"[{\[(\"'-]* ?[a-z]", line.text) is not None


def lists_fields(page: Page, run: Sequence[Turn]) -> bool:
    """Return whether the labels stand in lists of fields, beside "Cost" or a second product."""
    sides = {turn.at: turn.person for turn in run}
    neighbours = []
    for turn in run:
        for label in _fields_beside(page, turn, sides):
            neighbours.append((turn, label))
    names = Counter(plain_form(label.name) for _, label in neighbours)
    listed = set()
    for turn, label in neighbours:
        if label.kind in MACHINE_KINDS or names[plain_form(label.name)] > 1:
            listed.add(turn.at)
    return len(listed) * 5 >= len(run) * 2


def _fields_beside(page: Page, turn: Turn, sides: dict[int, bool]) -> Iterator[Label]:
    """Yield the labels just above and below a turn's that are marked up like it.

    `sides` says who speaks at each turn's line. The other side's label is no field.
    """
    own = read_label(page.lines[turn.at].text)
    if not own or not own.said:
        return
    for at in (turn.at - 1, turn.at + 1):
        if not 0 <= at < len(page.lines) or sides.get(at, turn.person) != turn.person:
            continue
        label = read_label(page.lines[at].text)
        if not label or label.shape != own.shape or label.name == own.name:
            continue
        if label.kind != "aside" and not _BOOKKEEPING.search(plain_form(label.name)):
            yield label


def is_marked_alike(page: Page, run: Sequence[Turn]) -> bool:
    """Return whether both sides have labels in the same markup, as in an export."""
    persons: set[tuple[str, bool]] = set()
    assistants: set[tuple[str, bool]] = set()
    for turn in run:
        text = page.lines[turn.at].text
        label = read_label(text)
        shape = label.shape if label else ""
        is_bullet = text.startswith("- ")
        markups = persons if turn.person else assistants
        markups.add((shape, is_bullet))
    return not persons.isdisjoint(assistants)


def spans_sections(page: Page, run: Sequence[Turn]) -> bool:
    """Return whether half of the prompts run on through a heading, as a guide's sections do."""
    prompts = [turn for turn in run if turn.person]
    sections = sum(_holds_heading(page, turn) for turn in prompts)
    return sections * 2 >= len(prompts)


def _holds_heading(page: Page, turn: Turn) -> bool:
    block = page.lines[turn.at].block
    lines = page.lines[turn.at + 1 : turn.end]
    return any(turns.is_heading(line) and line.block == block for line in lines)
