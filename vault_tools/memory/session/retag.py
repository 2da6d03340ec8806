"""Giving tags to the lines that lack them: those of format 1, and those that an editor stripped."""

import hashlib
from collections import defaultdict

from vault_tools.capture import events
from vault_tools.memory.session import entries, outline, quotes, tags
from vault_tools.memory.session.lines import Command, Commit, Memo, Turn, list_item
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.outline import Outline
from vault_tools.memory.session.tags import Tag


def unwrap(body: Outline, *, even_untagged: bool) -> None:
    """Join each list line that a formatter has wrapped, so that its tag is on it again."""
    for section in body.sections:
        if section.name not in outline.LISTS:
            continue
        joined: list[str] = []
        start = None  # Of a list item that has no tag so far.
        for line in section.lines:
            joined.append(line)
            has_tag = bool(tags.read(line).ids)
            if list_item(line) and not line.startswith(" "):
                start = None if has_tag else len(joined) - 1
            elif not line.startswith(" ") or list_item(line):
                start = None
            elif start is not None and (has_tag or even_untagged):
                joined[start:] = [" ".join(part.strip() for part in joined[start:])]
                if has_tag:
                    start = None
        section.lines = joined


def from_journal(body: Outline, captured: Outline) -> None:
    """Copy the tags that a note lacks from `captured`, which is what its journal writes."""
    _mend_headings(body, captured)
    numbers = _tag_turns(body, captured)
    _tag_lists(body, captured, numbers)


def _mend_headings(body: Outline, captured: Outline) -> None:
    """Put a turn's number back in a heading that a person has retitled. Their words follow it."""
    headings = {tags.read(lines[0]).id: lines[0] for _, lines in entries.each_turn(captured)}
    for section in body.find(outline.TURNS):
        for index, line in enumerate(section.lines):
            tag = tags.read(line)
            if line.startswith("#") and tag.id in headings and not quotes.HEADING.match(line):
                title = tags.without(line).lstrip("# ")
                section.lines[index] = tags.put(f"{tags.without(headings[tag.id])}: {title}", tag)


def _tag_turns(body: Outline, captured: Outline) -> dict[int, int]:
    """Tag the turns, and return the note's number for each turn of `captured` that it has."""
    present = entries.event_ids(body)
    by_id = {}
    unclaimed = []
    for _, lines in entries.each_turn(captured):
        turn = Turn.read(lines[:1])
        by_id[turn.id] = lines
        if turn.id not in present:
            unclaimed.append(turn)

    numbers = {}
    for _, lines in entries.each_turn(body):
        turn = Turn.read(lines[:1])
        alike = [one for one in unclaimed if one.time == turn.time]
        if not turn.time:  # A person has written a title in its place.
            alike = [one for one in unclaimed if one.number == turn.number]
        if not turn.id and alike:
            match = min(alike, key=lambda other: abs(other.number - turn.number))
            unclaimed.remove(match)
            lines[0] = tags.put(lines[0], Tag((match.id,)))
        original = by_id.get(tags.read(lines[0]).id)
        if not original:
            continue
        numbers[Turn.read(original[:1]).number] = turn.number
        for quote in quotes.every(lines):
            twin = quotes.find(original, quote.mark)
            if twin and not quote.tag.ids:
                lines[quote.start] = tags.put(lines[quote.start], twin.tag)
    return numbers


def _tag_lists(body: Outline, captured: Outline, numbers: dict[int, int]) -> None:
    present = set()
    untagged = defaultdict(list)  # By the list's name.
    for section, index in entries.list_lines(body):
        key = entries.key(section.name, section.lines[index])
        if key:
            present.add((section.name, key))
        else:
            untagged[section.name].append((section.lines, index))

    for is_exact in (True, False):  # A line that a person has added words to comes second.
        for section, index in entries.list_lines(captured):
            name, line = section.name, section.lines[index]
            key = entries.key(name, line)
            if (name, key) in present:
                continue
            for lines, place in untagged[name]:
                if not tags.read(lines[place]).ids and _is_same(name, line, lines[place], is_exact):
                    tag = tags.read(line)
                    turns = tuple(numbers.get(number, number) for number in tag.turns)
                    lines[place] = tags.put(lines[place], tag._replace(turns=turns))
                    present.add((name, key))
                    break


def _is_same(name: str, captured: str, line: str, is_exact: bool) -> bool:
    """Return whether a line with no tag is the one that was captured."""
    subject = entries.subject(name, captured)
    if is_exact:
        return subject == entries.subject(name, line)
    if name == outline.TODOS:
        return subject in line
    original, memo = Memo.read(captured), Memo.read(line)
    return bool(name == outline.NOTES and original and memo and original.time == memo.time)


def without_journal(session: Session) -> None:
    """Tag what a format 1 note holds and its journal does not.

    The ids are made from the note's own words, so every machine makes the same ones.
    """

    def tag_for(*words: str) -> Tag:
        return Tag((hashlib.sha256("\n".join([session.id, *words]).encode()).hexdigest()[:18],))

    starts = []
    for _, lines in entries.each_turn(session.outline):
        turn = Turn.read(lines[:1])
        starts.append((turn.time, turn.number))
        if turn.id:
            continue
        for quote in quotes.every(lines):
            if quote.mark != quotes.REQUEST:
                lines[quote.start] = tags.put(lines[quote.start], tag_for(lines[0], quote.mark))
        lines[0] = tags.put(lines[0], tag_for(lines[0]))

    for section, index in entries.list_lines(session.outline):
        name, line = section.name, section.lines[index]
        subject = entries.subject(name, line)
        memo = Memo.read(line)
        is_a_persons = name == outline.NOTES and not (memo and memo.time)
        if tags.read(line).ids or not subject or is_a_persons:
            continue
        tag = tags.of_event(tag_for(name, subject).id, _turn_of(name, line, starts))
        if name == outline.TODOS:
            tag = tag._replace(todo=events.checksum(subject))
        section.lines[index] = tags.put(line, tag)


def _turn_of(name: str, line: str, starts: list[tuple[str, int]]) -> int:
    """Return the turn that a list line names, or that was under way at its time, or else 0."""
    memo = Memo.read(line)
    if name == outline.NOTES and memo:
        _, number = max((start for start in starts if start[0] <= memo.time), default=("", 0))
        return number
    entry = Command.read(line) or Commit.read(line)
    return entry.turn if entry and name in (outline.COMMANDS, outline.COMMITS) else 0
