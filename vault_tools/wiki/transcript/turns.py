"""Judge a run of turns: a conversation or a quoted example, the whole file or a part of it."""

import re
from collections.abc import Sequence
from itertools import groupby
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
_FIELD = re.compile(r"[-*_ ]{0,4}[^\s:][^:]{0,24}:\W{0,3} ?\S")
# Lines that nobody wrote as prose: rules, tags, tables of contents and an exporter's notices.
_FURNITURE = re.compile(
    r"[\W\d_]*+$|(?:<[^<>]*+> ?)++$|<title>|<sub>|<!--|```|~~~|[│╭╰]|\w{1,30} = |!\[|[-*] `"
    r"|(?:[-*]|\d+\.) \[[^\[]*\]\(#|(?:messages|conversation|chat|transcript|history) ?:$"
    r"|[\W_]{0,3}(?:(?:export(?:ed)?|generated|created|saved|powered) (?:on|by|from|at|with|le) "
    r"|https?://\S*$|skip to content|chat history|note: _?this is purely the output)"
)


class Transcript(NamedTuple):
    line: int  # of the first turn, from 1
    evidence: str  # speaker labels and line numbers, never what was said
    whole: bool  # nothing else is in the file but a title, frontmatter or an exporter's header


class Turn(NamedTuple):
    at: int  # index into the page's lines
    end: int
    name: str
    person: bool
    speech: str  # in its plain form
    hasty: bool = False


def size(text: str) -> int:
    """Measure in bytes, since a Chinese character says as much as three letters."""
    return len(text.encode(errors="replace"))


def total_size(turns: Sequence[Turn]) -> int:
    return sum(size(turn.speech) for turn in turns)


def is_heading(line: Line) -> bool:
    return _HEADING.match(line.text) is not None


def switches(turns: Sequence[Turn]) -> int:
    """Count turns, taking several in a row from one side as one."""
    spoken = [turn.person for turn in turns if turn.speech]
    return len(list(groupby(spoken)))


def is_uneven(turns: Sequence[Turn]) -> bool:
    """Whether one side types in haste, and the other answers at length with no life of its own."""
    asked = [turn for turn in turns if turn.person and turn.speech]
    replies = [turn for turn in turns if not turn.person and turn.speech]
    openings = [turn.speech[:OPENING] for turn in replies]
    # An assistant says "my" too, in the letters that it drafts.
    personal = sum(map(voice.reminisces, openings)) - sum(map(voice.assists, openings))
    return (
        sum(turn.hasty for turn in asked) >= max(2, len(asked) / 2)
        and sum(turn.hasty for turn in replies) * 4 <= len(replies)
        and personal * 2 < len(replies)
        and total_size(replies) > 2 * total_size(asked)
    )


def header(page: Page, at: int) -> str:
    """The top of the page in its plain form, as far as line `at`."""
    return "\n".join(line.plain[:300] for line in page.lines[: min(at, HEADER)])


def fills_page(page: Page, turns: Sequence[Turn]) -> bool:
    return opens_page(page, turns[0].at) and closes_page(page, turns)


def opens_page(page: Page, at: int) -> bool:
    """Whether only a title, frontmatter and an exporter's header stand before line `at`."""
    if at - page.body > _LONGEST_HEADER or page.lines[at].block == FRONTMATTER:
        return False
    before = [line for line in page.lines[page.body : at] if not _FURNITURE.match(line.plain)]
    return sum(map(is_heading, before)) <= 4 and all(
        not voice.comments(line.plain)
        and (is_heading(line) or (_FIELD.match(line.plain) and len(line.plain.split()) <= 10))
        for line in before
    )


def closes_page(page: Page, turns: Sequence[Turn]) -> bool:
    """Whether the last turn runs to the end of the file with no sign of a person's own writing."""
    lines, last = page.lines, turns[-1]
    if not all(_FURNITURE.match(lines[at].plain) for at in range(last.end, len(lines))):
        return False
    prose = (0, page.unclosed)
    tail = [line for line in lines[last.at + 1 : last.end] if line.block in prose]
    if any(voice.comments(line.plain) for line in tail) or _ends_in_first_person(tail):
        return False
    if is_annotated(page, turns):
        return False
    tail = [line for line in tail if not _FURNITURE.match(line.plain)]
    return _is_like_earlier_turns(page, turns, tail)


def is_annotated(page: Page, turns: Sequence[Turn]) -> bool:
    """Whether a reader has written remarks into the replies."""
    replies = (turn for turn in turns if not turn.person)
    inside = (line for turn in replies for line in page.lines[turn.at + 1 : turn.end])
    return any(voice.annotates(line.plain) for line in inside if not line.block)


def _is_like_earlier_turns(page: Page, turns: Sequence[Turn], tail: Sequence[Line]) -> bool:
    """Whether `tail`, the prose of the last turn, brings no new kind of markup or layout."""
    last = turns[-1]
    earlier = [line for turn in turns[:-1] for line in page.lines[turn.at + 1 : turn.end]]
    replies = [turn for turn in turns[:-1] if not turn.person]
    if _links(tail) and not _links(earlier):
        return False
    has_heading = any(map(is_heading, tail))
    if not replies:
        return not has_heading or voice.assists(last.speech) or size(last.speech) > 2000
    if has_heading and not any(map(is_heading, earlier)):
        return False
    # Where every reply took one line, a further line is not part of the last.
    return "\n" not in last.speech or not tail or any("\n" in turn.speech for turn in replies)


def _links(lines: Sequence[Line]) -> bool:
    return any(_WIKI_LINK.search(line.text) for line in lines)


def _ends_in_first_person(tail: Sequence[Line]) -> bool:
    """Whether the last lines, after the reply's first, tell what their writer did or thinks."""
    return any(voice.recounts(line.plain[:OPENING]) for line in tail[1:][-8:])


def is_example(page: Page, at: int) -> bool:
    """Whether the lines that lead up to line `at` present it as an illustration."""
    before = [line for line in page.lines[max(0, at - 40) : at] if line.block != FRONTMATTER]
    lead = before[-3:]
    lead += (line for line in page.lines[max(0, at - 3) : at] if "<example" in line.plain)
    level = 7  # Add the heading of each section that the line is in.
    for line in reversed(before):
        if is_heading(line) and line.text.index(" ") < level:
            level = line.text.index(" ")
            lead.append(line)
    return any(voice.names_example(line.plain[-300:]) for line in lead)


def is_trifling(page: Page, at: int, length: int) -> bool:
    """Whether turns are too short, and too far down to be the whole file, to be worth judging."""
    return length < _SHORTEST and at - page.body > _LONGEST_HEADER


def long_enough(count: int, length: int, example: bool) -> bool:
    """Whether `count` turns of `length` bytes, inside other writing, exceed a short quotation."""
    if example:
        return (count >= 8 and length >= 1500) or (count >= 4 and length >= 4000)
    if count >= 6:
        return length >= _SHORTEST
    return length >= (280 if count >= 4 else LONGEST_QUOTATION)


def report(page: Page, turns: Sequence[Turn], whole: bool) -> Transcript:
    person = next((turn.name for turn in turns if turn.person and turn.name), None)
    machine = next((turn.name for turn in turns if not turn.person), None)
    if person and machine:
        what = f'{len(turns)} turns alternate between "{person}" and "{machine}"'
    else:
        noun = "turns" if len(turns) > 1 else "turn"
        what = f'{len(turns)} {noun} marked "{person or machine}"'
    return cite(what, [page.lines[turn.at].number for turn in turns], whole)


def cite(what: str, numbers: Sequence[int], whole: bool) -> Transcript:
    distinct = list(dict.fromkeys(numbers))
    listed = ", ".join(map(str, distinct[:3]))
    if len(distinct) > 3:
        listed += ", ..."
    noun = "lines" if len(distinct) > 1 else "line"
    return Transcript(numbers[0], f"{what} ({noun} {listed})", whole)
