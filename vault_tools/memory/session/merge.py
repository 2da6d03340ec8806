"""Merging the bodies of two versions of a session's note, against the base that both come from.

Turns and list lines are paired by their tags. Only within one, and in what a person wrote, do the
lines themselves have to be compared.
"""

import re
from collections import Counter

from vault_tools.formats.merging import merged
from vault_tools.memory.session import entries, outline, quotes, tags
from vault_tools.memory.session.lines import Command, Todo, Turn, with_tick
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.outline import Outline, Section
from vault_tools.memory.session.turn_writer import take_goal_into

_Place = tuple[str, str, int]  # A section's branch, its name, and how many like it come before.
_OPENING: _Place = ("", "", 0)


class Merge:
    """Merges our version into theirs. All three sessions are changed on the way.

    If ours `is_behind`, it never had some of the base's events, so what it lacks was not taken out.
    """

    def __init__(
        self, base: Session, ours: Session, theirs: Session, *, is_behind: bool = False
    ) -> None:
        self.is_behind = is_behind
        self.collided = False  # Both changed one line, and both versions were kept.
        _follow_rename(base.outline, ours.outline, theirs.outline)
        self.new_numbers = _follow_numbers(base, ours, theirs)
        _give_up_second_goals(base.outline, ours.outline, theirs.outline)
        for body in (base.outline, ours.outline, theirs.outline):
            _join_turns(body)
        self._merge_sections(base.outline, ours.outline, theirs.outline)

    def _merge_sections(self, base: Outline, ours: Outline, theirs: Outline) -> None:
        old, own, other = _sections(base), _sections(ours), _sections(theirs)
        for place in other | own:
            _, name, _ = place
            versions = [side[place].lines if place in side else [] for side in (old, own, other)]
            if name == outline.TURNS:
                lines = self._turns(*versions)
            elif name == outline.GOAL:
                lines = self._lines(*versions, is_whole=place in own)
            else:
                lines = self._lines(*_with_one_line_each(name, *versions))
                lines = _without_repeats(name, lines)
            was_removed = place in old and (place not in own or place not in other)
            if place in other:
                other[place].lines = lines
                if name and was_removed and not lines:
                    theirs.sections.remove(other[place])
            elif lines or (name and not was_removed):
                theirs.adopt(own[place]).lines = lines

    def _lines(
        self, base: list[str], ours: list[str], theirs: list[str], *, is_whole: bool = False
    ) -> list[str]:
        """Merge some lines. With `is_whole`, ours are known to have had all that was captured."""
        if self.is_behind and not is_whole:
            base = [line for line in base if line in ours]
        result = merged(base, ours, theirs)
        self.collided = self.collided or result.collided
        return outline.without_blank_ends(result.lines)

    def _turns(self, base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
        """Merge the turns of one branch. Those that only we have come last."""
        old, own, other = _turns(base), _turns(ours), _turns(theirs)
        result: list[str] = []
        for key in other | own:
            versions = [side.get(key, []) for side in (old, own, other)]
            is_answered = key in own and quotes.OPEN not in map(quotes.mark_of, own[key])
            lines = self._lines(*versions, is_whole=is_answered)
            if not lines:
                continue
            if key and not quotes.HEADING.match(lines[0]):
                # One side has deleted a turn in which the other has written.
                lines = [(other.get(key) or own[key])[0], "", *lines]
            if quotes.find(lines, quotes.REPORT):
                quotes.remove(lines, quotes.OPEN)
            result += ["", *lines] if result else lines
        return result


def _sections(body: Outline) -> dict[_Place, Section]:
    sections = {_OPENING: body.sections[0]}
    times_met: Counter[tuple[str, str]] = Counter()
    for section in body.sections[1:]:
        key = section.branch, section.name
        sections[section.branch, section.name, times_met[key]] = section
        times_met[key] += 1
    return sections


def _turns(lines: list[str]) -> dict[str, list[str]]:
    """Return each turn's lines by its id. What stands before the first has an empty one."""
    spans = quotes.spans(lines)
    turns = {"": lines[: spans[0].start] if spans else lines}
    for span in spans:
        heading = lines[span.start]
        turns.setdefault(tags.read(heading).id or heading, []).extend(lines[span])
    return {key: outline.without_blank_ends(turn) for key, turn in turns.items()}


# Making the three versions agree on names and numbers


def _follow_rename(base: Outline, ours: Outline, theirs: Outline) -> None:
    """Rename the first branch in all three, if one side has renamed it."""
    old = base.first_branch
    names = {ours.first_branch, theirs.first_branch}
    if base.has_work and len(names) == 2 and old in names:
        (new,) = names - {old}
        for body in (base, ours, theirs):
            if body.first_branch == old:
                body.rename(old, new)


def _join_turns(body: Outline) -> None:
    """Bring together the turns of each branch, if a person's headings stand between them."""
    for branch in body.branches():
        sections = body.find(outline.TURNS, branch)
        for later in sections[1:]:
            sections[0].lines += ["", *later.lines]
            body.sections.remove(later)


def _follow_numbers(base: Session, ours: Session, theirs: Session) -> dict[int, int]:
    """Give each turn the number that they have for it, and those that only we have the next.

    Return our turns' new numbers by their old.
    """
    numbers = {turn.id: turn.number for turn in _headings(theirs)}
    shared = {turn.id for turn in _headings(base)}
    count = max([theirs.turn_count, *numbers.values()])
    for turn in _headings(ours):
        if turn.id not in numbers and turn.id not in shared:
            count = max(count + 1, turn.number)
            numbers[turn.id] = count
    theirs.turn_count = max(count, ours.turn_count)

    for session in (base, ours):
        new_numbers = {}
        for turn in _headings(session):
            new_numbers[turn.number] = numbers.get(turn.id, turn.number)
        if session is ours:  # Work may be under way for a turn that has no heading yet.
            new_numbers.setdefault(ours.turn_count + 1, theirs.turn_count + 1)
        new_numbers = {old: new for old, new in new_numbers.items() if old != new}
        _renumber(session, new_numbers)
    return new_numbers


def _headings(session: Session) -> list[Turn]:
    """Return the number and the id of each turn that has one, by number."""
    turns = [Turn.read(lines[:1]) for _, lines in entries.each_turn(session.outline)]
    return sorted(turn for turn in turns if turn.id)


def _renumber(session: Session, new_numbers: dict[int, int]) -> None:
    """Renumber some turns in their headings, in the lists, and in what a review has marked."""
    if not new_numbers:
        return

    def new_number(match: re.Match[str]) -> str:
        return str(new_numbers.get(int(match[0]), match[0]))

    for _, lines in entries.each_turn(session.outline):
        lines[0] = re.sub(r"\d+", new_number, lines[0], count=1)
    for section, index in entries.list_lines(session.outline):
        line = section.lines[index]
        tag = tags.read(line)
        turns = tuple(new_numbers.get(turn, turn) for turn in tag.turns)
        if turns != tag.turns:
            line = tags.without(line)
            if section.name in (outline.COMMANDS, outline.COMMITS):
                line = re.sub(r"(?<=[—;] turn )\d+", new_number, line)
            section.lines[index] = tags.put(line, tag._replace(turns=turns))
    session.change_review_marks(lambda marks: re.sub(r"(?<!\S)\d+\b", new_number, marks))


def _give_up_second_goals(base: Outline, ours: Outline, theirs: Outline) -> None:
    """Put our goal back in its turn, where each side began a branch with a request of its own."""
    known = entries.event_ids(base) | entries.event_ids(theirs)
    for section, lines in entries.each_turn(ours):
        has_goal = any(goal.lines for goal in theirs.find(outline.GOAL, section.branch))
        if has_goal and tags.read(lines[0]).id not in known:
            take_goal_into(lines, ours.find(outline.GOAL, section.branch))


# Lists


def _with_one_line_each(
    name: str, base: list[str], ours: list[str], theirs: list[str]
) -> tuple[list[str], list[str], list[str]]:
    """Give both sides the same version of each list line that both have."""
    old, own, other = (_by_key(name, lines) for lines in (base, ours, theirs))
    agreed = {}
    for key in own.keys() & other.keys():
        line = _agreed(name, old.get(key, ""), own[key], other[key])
        if line:
            agreed[key] = line

    def with_agreed(lines: list[str]) -> list[str]:
        return [agreed.get(entries.key(name, line), line) for line in lines]

    return with_agreed(base), with_agreed(ours), with_agreed(theirs)


def _by_key(name: str, lines: list[str]) -> dict[str, str]:
    by_key = {entries.key(name, line): line for line in lines}
    by_key.pop("", None)
    return by_key


def _agreed(name: str, base: str, ours: str, theirs: str) -> str:
    """Return one line for two versions of it, or nothing if a person's words would be lost."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if name == outline.TODOS:
        return _agreed_todo(base, ours, theirs)
    earlier, later = sorted([theirs, ours], key=lambda line: tags.read(line).id)
    if name == outline.FILES and tags.without(earlier) == tags.without(later):
        turns = sorted({*tags.read(earlier).turns, *tags.read(later).turns})
        return tags.replace(
            later, tags.read(later)._replace(turns=tuple(turns[-tags.MOST_TURNS :]))
        )
    run = Command.read(earlier)
    if name == outline.COMMANDS and run and not run.comment:
        return later
    return ""


def _agreed_todo(base: str, ours: str, theirs: str) -> str:
    """Return a todo with one side's words and the other's tick. Of two ticks, done wins."""
    own, other = Todo.read(ours), Todo.read(theirs)
    old = Todo.read(base) or Todo("", done=False)
    if not own or not other:
        return ""
    if own.text in (old.text, other.text):
        line, rest = theirs, own
    elif other.text == old.text:
        line, rest = ours, other
    else:
        return ""
    if rest.done == old.done or own.done == other.done:
        return line
    return with_tick(line, "x" if rest.done else " ")


def _without_repeats(name: str, lines: list[str]) -> list[str]:
    """Drop the first of two equal list lines, which each side has put in a different place."""
    kept: list[str] = []
    for line in lines:
        if entries.key(name, line) and line in kept:
            kept.remove(line)
        kept.append(line)
    return kept
