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
_DATA = re.compile(r"(?:nd)?json[l5c]?|ya?ml|html|xml|(?:ba|z)?sh|shell.*|console|terminal")
# How a line of code ends, and a line of talk seldom does; or the side of a box in a diagram.
_CODE_LINE = re.compile(r"""(?:[{(\[\\│]|["'`)\]}][,;]|^[\w.]+: [\w.<>]+,)$|^//|^\{ ?\w+: .*\}$""")
# Fields that an exporter adds to a turn.
_BOOKKEEPING = re.compile(r"time|date|model|token|cost|source|attach|\bid\b|created|sent")


def is_in_program(page: Page, at: int) -> bool:
    """Whether line `at` is in a fence of some programming language."""
    language = page.language(at)
    return not _PROSE.fullmatch(language) and not _DATA.fullmatch(language)


def is_code(page: Page, run: Sequence[Turn], *, plain_labels: bool) -> bool:
    """Whether most labels are keys, statements or commands.

    A chat may be pasted into any fence, so `plain_labels` such as "User" outweigh its language.
    """

    def is_coded(turn: Turn) -> bool:
        line = page.lines[turn.at]
        if _CODE_LINE.search(line.text[-200:]):
            return True
        if plain_labels:
            is_setting = 1 < len(line.text.split()) <= 3
            return is_setting and is_in_program(page, turn.at) and _is_key(line)
        return not _PROSE.fullmatch(page.language(turn.at)) and _is_key(line)

    return sum(map(is_coded, run)) * 2 > len(run)


def _is_key(line: Line) -> bool:
    """Whether a line starts as code does, and not as a name."""
    return re.match(r"[{\[(\"'-]* ?[a-z]", line.text) is not None


def lists_fields(page: Page, run: Sequence[Turn]) -> bool:
    """Whether the labels stand among others of their kind: "Cost", "Verdict", a second product."""
    sides = {turn.at: turn.person for turn in run}
    neighbours = [(turn, label) for turn in run for label in _fields_beside(page, turn, sides)]
    names = Counter(plain_form(label.name) for _, label in neighbours)
    listed = {
        turn.at
        for turn, label in neighbours
        if label.kind in MACHINE_KINDS or names[plain_form(label.name)] > 1
    }
    return len(listed) * 5 >= len(run) * 2


def _fields_beside(page: Page, turn: Turn, sides: dict[int, bool]) -> Iterator[Label]:
    """The labels just above and below a turn's that are marked up like it, but for the reply's."""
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
    """Whether both sides have labels in the same markup, as in an export."""
    persons, assistants = set[tuple[str, bool]](), set[tuple[str, bool]]()
    for turn in run:
        text = page.lines[turn.at].text
        label = read_label(text)
        markups = persons if turn.person else assistants
        markups.add((label.shape if label else "", text.startswith("- ")))
    return not persons.isdisjoint(assistants)


def spans_sections(page: Page, run: Sequence[Turn]) -> bool:
    """Whether half of the prompts run on through a heading, as the sections of a guide do."""

    def is_section(turn: Turn) -> bool:
        block = page.lines[turn.at].block
        lines = page.lines[turn.at + 1 : turn.end]
        return any(turns.is_heading(line) and line.block == block for line in lines)

    prompts = [turn for turn in run if turn.person]
    return sum(map(is_section, prompts)) * 2 >= len(prompts)
