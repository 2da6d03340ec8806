"""Judge a run of turns: a conversation or a quoted example, the whole file or a part of it.

A run is a list of turns that follow one another on a page.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vault_tools.wiki.transcript import voice
from vault_tools.wiki.transcript.page import FRONTMATTER, Line, Page

OPENING = 600  # characters of a turn that are enough to tell its voice
HEADER = 40  # lines that can say what a page is
LONGEST_QUOTATION = 1200  # bytes
_SHORTEST = 150  # bytes
_LONGEST_HEADER = 300  # lines, since it may hold a table of contents
_WIKI_LINK = re.compile(r"\[\[\w[^\[\]]*+\]\]")
_HEADING = re.compile(r"#{1,6} ")
# `Date: 5 May` or `- **Model**: gpt-4`
_FIELD = re.compile(r"[-*_ ]{0,4}[^\s:][^:]{0,24}:\W{0,3} ?\S")
_EXPORTERS_NOTICES = (
    r"(?:export(?:ed)?|generated|created|saved|powered) (?:on|by|from|at|with|le) ",
    r"https?://\S*$",
    "skip to content",
    "chat history",
    "note: _?this is purely the output",
)
# Lines that nobody wrote as prose.
_BOILERPLATE_LINES = (
    r"[\W\d_]*+$",  # no letter, as in a horizontal rule
    r"(?:<[^<>]*+> ?)++$",  # nothing but tags
    "<title>|<sub>|<!--|```|~~~",
    "[│╭╰]",  # the side of a box
    r"\w{1,30} = ",  # a setting
    r"!\[",  # an image
    "[-*] `",  # a file in a list
    r"(?:[-*]|\d+\.) \[[^\[]*\]\(#",  # an entry in a table of contents
    "(?:messages|conversation|chat|transcript|history) ?:$",
    rf"[\W_]{{0,3}}(?:{'|'.join(_EXPORTERS_NOTICES)})",
)
_BOILERPLATE = re.compile("|".join(_BOILERPLATE_LINES))


class Transcript(NamedTuple):
    line: int  # of the first turn, from 1
    evidence: str  # speaker labels and line numbers, never what was said
    whole: bool  # nothing else is in the file but a title, frontmatter or an exporter's header


class Turn(NamedTuple):
    at: int  # index into the page's lines
    end: int  # the index after its last line
    name: str
    person: bool  # whether the person speaks, and not the machine
    speech: str  # in its plain form
    hasty: bool = False  # see `voice.is_hasty`


def size(text: str) -> int:
    """Measure in bytes, since a Chinese character says as much as three letters."""
    return len(text.encode(errors="replace"))


def total_size(turns: Sequence[Turn]) -> int:
    return sum(size(turn.speech) for turn in turns)


def is_heading(line: Line) -> bool:
    return _HEADING.match(line.text) is not None


def count_turns(turns: Sequence[Turn]) -> int:
    """Count the turns that say something, taking several in a row from one side as one."""
    count = 0
    side = None
    for turn in turns:
        if turn.speech and turn.person != side:
            count += 1
            side = turn.person
    return count


def is_uneven(turns: Sequence[Turn]) -> bool:
    """Return whether the person types in haste, and gets long, impersonal replies."""
    asked = [turn for turn in turns if turn.person and turn.speech]
    replies = [turn for turn in turns if not turn.person and turn.speech]
    openings = [turn.speech[:OPENING] for turn in replies]
    # An assistant says "my" too, in the letters that it drafts.
    personal = sum(map(voice.speaks_of_own_life, openings))
    personal -= sum(map(voice.sounds_like_assistant, openings))
    return (
        sum(turn.hasty for turn in asked) >= max(2, len(asked) / 2)
        and sum(turn.hasty for turn in replies) * 4 <= len(replies)
        and personal * 2 < len(replies)
        and total_size(replies) > 2 * total_size(asked)
    )


def header(page: Page, at: int) -> str:
    """Return the top of the page in its plain form, as far as line `at`."""
    return "\n".join(line.plain[:300] for line in page.lines[: min(at, HEADER)])


def fills_page(page: Page, turns: Sequence[Turn]) -> bool:
    return opens_page(page, turns[0].at) and closes_page(page, turns)


def opens_page(page: Page, at: int) -> bool:
    """Return whether only a title, frontmatter and an exporter's header precede line `at`."""
    if at - page.body > _LONGEST_HEADER or page.lines[at].block == FRONTMATTER:
        return False
    headings = 0
    for line in page.lines[page.body : at]:
        if _is_boilerplate(line):
            continue
        if is_heading(line):
            headings += 1
        elif not _FIELD.match(line.plain) or len(line.plain.split()) > 10:
            return False
        if headings > 4 or voice.opens_authors_notes(line.plain):
            return False
    return True


def _is_boilerplate(line: Line) -> bool:
    return _BOILERPLATE.match(line.plain) is not None


def closes_page(page: Page, turns: Sequence[Turn]) -> bool:
    """Return whether the last turn ends the file, with no sign of a person's own writing."""
    last = turns[-1]
    if not all(_is_boilerplate(line) for line in page.lines[last.end :]):
        return False
    prose_blocks = (0, page.unclosed)
    tail = [line for line in _lines_of(page, last) if line.block in prose_blocks]
    if any(voice.opens_authors_notes(line.plain) for line in tail) or _ends_in_first_person(tail):
        return False
    if is_annotated(page, turns):
        return False
    tail = [line for line in tail if not _is_boilerplate(line)]
    return _is_like_earlier_turns(page, turns, tail)


def _lines_of(page: Page, turn: Turn) -> list[Line]:
    """Return the lines of a turn after its first."""
    return page.lines[turn.at + 1 : turn.end]


def is_annotated(page: Page, turns: Sequence[Turn]) -> bool:
    """Return whether a reader has written remarks into the replies."""
    for turn in turns:
        if turn.person:
            continue
        for line in _lines_of(page, turn):
            if not line.block and voice.is_readers_remark(line.plain):
                return True
    return False


def _is_like_earlier_turns(page: Page, turns: Sequence[Turn], tail: Sequence[Line]) -> bool:
    """Return whether `tail`, the last turn's prose, brings no new kind of markup or layout."""
    last = turns[-1]
    earlier = []
    for turn in turns[:-1]:
        earlier += _lines_of(page, turn)
    replies = [turn for turn in turns[:-1] if not turn.person]
    if _has_wiki_link(tail) and not _has_wiki_link(earlier):
        return False
    has_heading = any(map(is_heading, tail))
    if not replies:
        if not has_heading:
            return True
        return voice.sounds_like_assistant(last.speech) or size(last.speech) > 2000
    if has_heading and not any(map(is_heading, earlier)):
        return False
    # Where every reply took one line, a further line is not part of the last.
    return "\n" not in last.speech or not tail or any("\n" in turn.speech for turn in replies)


def _has_wiki_link(lines: Sequence[Line]) -> bool:
    return any(_WIKI_LINK.search(line.text) for line in lines)


def _ends_in_first_person(tail: Sequence[Line]) -> bool:
    """Return whether the last lines, but not the first, tell what their writer did or thinks."""
    return any(voice.tells_what_writer_did(line.plain[:OPENING]) for line in tail[1:][-8:])


def is_example(page: Page, at: int) -> bool:
    """Return whether the lines that lead up to line `at` present it as an illustration."""
    before = [line for line in page.lines[max(0, at - 40) : at] if line.block != FRONTMATTER]
    lead = before[-3:]
    lead += [line for line in page.lines[max(0, at - 3) : at] if "<example" in line.plain]
    level = 7  # Add the heading of each section that the line is in.
    for line in reversed(before):
        if is_heading(line) and line.text.index(" ") < level:
            level = line.text.index(" ")
            lead.append(line)
    return any(voice.names_example(line.plain[-300:]) for line in lead)


def is_negligible(page: Page, at: int, length: int) -> bool:
    """Return whether turns are short, and also too far down to be the whole file."""
    return length < _SHORTEST and at - page.body > _LONGEST_HEADER


def long_enough(count: int, length: int, example: bool) -> bool:
    """Return whether `count` turns of `length` bytes, in other writing, exceed a quotation."""
    if example:
        return (count >= 8 and length >= 1500) or (count >= 4 and length >= 4000)
    if count >= 6:
        return length >= _SHORTEST
    if count >= 4:
        return length >= 280
    return length >= LONGEST_QUOTATION


def report(page: Page, turns: Sequence[Turn], whole: bool) -> Transcript:
    """Describe a run of turns by its speakers' names."""
    persons = [turn.name for turn in turns if turn.person and turn.name]
    machines = [turn.name for turn in turns if not turn.person]
    person = persons[0] if persons else None
    machine = machines[0] if machines else None
    if person and machine:
        what = f'{len(turns)} turns alternate between "{person}" and "{machine}"'
    else:
        noun = "turns" if len(turns) > 1 else "turn"
        what = f'{len(turns)} {noun} marked "{person or machine}"'
    return cite(what, [page.lines[turn.at].number for turn in turns], whole)


def cite(what: str, numbers: Sequence[int], whole: bool) -> Transcript:
    """Return a transcript whose evidence is `what`, with the first few line numbers."""
    distinct = list(dict.fromkeys(numbers))
    listed = ", ".join(map(str, distinct[:3]))
    if len(distinct) > 3:
        listed += ", ..."
    noun = "lines" if len(distinct) > 1 else "line"
    return Transcript(numbers[0], f"{what} ({noun} {listed})", whole)
