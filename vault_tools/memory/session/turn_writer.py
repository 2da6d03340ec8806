"""What the events of the conversation write under Goal and Reports."""

from typing import NamedTuple

from vault_tools.capture import events, prose
from vault_tools.capture.events import Event
from vault_tools.formats import notes
from vault_tools.memory.session.lines import (
    DECIDED,
    NEXT,
    OPEN,
    PLAN,
    PLAN_ABOVE,
    READ,
    REMARKS,
    REPORT,
    REWOUND,
    Turn,
    is_stopped_line,
    mark_of,
    quoted,
    stopped_line,
    turn_span,
    turn_spans,
)
from vault_tools.memory.session.model import Session, useful
from vault_tools.memory.session.outline import GOAL, TURNS

MAX_READ = 12  # In a turn.
KEPT_TURNS = 50  # At each end of a note that is full.


class Placed(NamedTuple):
    """A turn, with its branch, its section's lines and its place among them."""

    turn: Turn
    branch: str
    lines: list[str]
    span: slice


class TurnWriter:
    def __init__(self, session: Session) -> None:
        self.session, self.outline = session, session.outline
        self.branch = ""  # That of the event in hand.

    def find(self, number: int | None = None) -> Placed | None:
        """The latest turn, or a given one."""
        for section in self.outline.find(TURNS):
            if span := turn_span(section.lines, number or self.session.turn_count):
                return Placed(Turn.read(section.lines[span]), section.branch, section.lines, span)
        return None

    def number_in_hand(self) -> int:
        """After an "ok" there is no turn yet: the report to come will make it."""
        placed = self.find()
        unwritten = self.session.status == "working" and not (placed and placed.turn.open)
        return self.session.turn_count + 1 if unwritten else self.session.turn_count

    def last_report(self) -> tuple[str, int]:
        """With the number of its turn."""
        for number in range(self.session.turn_count, 0, -1)[:3]:
            if (placed := self.find(number)) and useful(placed.turn.report):
                return placed.turn.report, number
        return "", 0

    def bring_open_turn_here(self) -> str:
        """A request belongs to the branch where its work is done. Returns the one it has left."""
        placed = self.find()
        if not placed or not placed.turn.open or placed.branch == self.branch:
            return ""
        turn, origin, lines, span = placed
        if turn.is_goal:
            goal = self.outline.lines(GOAL, origin)
            turn = turn._replace(request=notes.unquote(goal), is_goal=False)
            goal.clear()
        del lines[max(span.start - 1, 0) : span.stop]
        self.outline.drop_if_empty(GOAL)
        self.outline.drop_if_empty(TURNS)
        self._add(turn)
        return origin

    def prompt(self, event: Event) -> None:
        if useful(event.text):
            turn = Turn(self.session.turn_count + 1, event.time, event.text, open=True)
            self._add(turn, by_time=event.source == "earlier")

    def answer(self, event: Event) -> None:
        placed = self.find()
        if placed and placed.turn.open:
            own = placed.lines[placed.span]
            if event.text:
                own = _without_stop(_without(_without(own, REMARKS), NEXT))
            placed.lines[placed.span] = _before_open(own, quoted(REPORT, event.text), close=True)
        elif useful(event.text) and not (placed and placed.turn.report == event.text):
            self._add(Turn(self.session.turn_count + 1, event.time, report=event.text))

    def plan(self, event: Event) -> None:
        self._set(self._open_turn(event), PLAN, event.text or PLAN_ABOVE)

    def decision(self, event: Event) -> None:
        placed = self._open_turn(event)
        lines = [*placed.turn.decided.split("\n"), f"{event.subject}: {event.text}"]
        self._set(placed, DECIDED, "\n".join(dict.fromkeys(filter(None, lines))))

    def read(self, event: Event) -> None:
        if not event.text:  # It was forgotten.
            return
        placed = self._open_turn(event)
        listed = placed.turn.read_from
        if event.text not in listed and len(listed) < MAX_READ:
            longer = f"{placed.turn.reading_list}\n- {notes.code(event.text)}"
            self._set(placed, READ, longer.lstrip())

    def summary(self, event: Event) -> None:
        if placed := self.find():
            self._set(placed, NEXT, event.text)

    def unfinished(self, event: Event) -> None:
        placed = self._open_turn(event)
        each = f"{placed.turn.remarks}\n\n{event.text}".split("\n\n")
        added = quoted(REMARKS, prose.latest_remarks(list(dict.fromkeys(filter(None, each)))))
        if event.why:
            added += ["", stopped_line(event.why)]
        own = _without_stop(_without(placed.lines[placed.span], REMARKS))
        placed.lines[placed.span] = _before_open(own, added)

    def rewind(self, event: Event) -> None:
        """The rewound turns are the last ones before the request that has just been typed."""
        sums = event.old.split()
        for number in range(self.number_in_hand() - 1, 0, -1)[: len(sums)]:
            if not (placed := self.find(number)) or placed.turn.rewound:
                continue
            turn = placed.turn
            request = notes.unquote(self.outline.lines(GOAL, placed.branch)) if turn.is_goal else ""
            if events.opening_sum(request or turn.request or turn.report) not in sums:
                return
            placed.lines[placed.span.start + 1 : placed.span.start + 1] = ["", REWOUND]

    def _open_turn(self, event: Event) -> Placed:
        placed = self.find()
        if not placed or not placed.turn.open:
            self._add(Turn(self.session.turn_count + 1, event.time, open=True))
            placed = self.find()
        assert placed
        return placed

    def _set(self, placed: Placed, mark: str, text: str) -> None:
        own = _without(placed.lines[placed.span], mark)
        placed.lines[placed.span] = _before_open(own, quoted(mark, text))

    def _add(self, turn: Turn, *, by_time: bool = False) -> None:
        """`by_time` is for what an import fills in. Otherwise a clock cannot be trusted."""
        lines = self.outline.lines(TURNS, self.branch)
        if turn.request and not self._has_goal():
            self.outline.lines(GOAL, self.branch)[:] = notes.quote(turn.request)
            self.session.goal_sums.append(events.checksum(turn.request))
            turn = turn._replace(is_goal=True)
        spans = turn_spans(lines).values() if by_time else ()
        later = [s.start for s in spans if Turn.read(lines[s.start : s.start + 1]).time > turn.time]
        if later:
            lines[later[0] : later[0]] = [*turn.lines(), ""]
        else:
            lines += ["", *turn.lines()] if lines else turn.lines()
        self.session.turn_count = turn.number

    def _has_goal(self) -> bool:
        """Also when a person deleted it: the next request must not take its place."""
        if any(section.lines for section in self.outline.find(GOAL, self.branch)):
            return True
        sections = self.outline.find(TURNS, self.branch)
        return any(line.startswith("**Request") for s in sections for line in s.lines)


def drop_middle_turns(session: Session, size: int) -> bool:
    """Free some bytes. The first turns and the latest stay. False if that is not enough."""
    for section in session.outline.find(TURNS):
        spans = list(turn_spans(section.lines).values())[KEPT_TURNS:-KEPT_TURNS]
        dropped = 0
        while size > 0 and dropped < len(spans):
            size -= len("\n".join(section.lines[spans[dropped]]).encode())
            dropped += 1
        if dropped:
            del section.lines[spans[0].start : spans[dropped - 1].stop]
    return size <= 0


def _without(lines: list[str], mark: str) -> list[str]:
    """A turn's lines, less one mark with the blank line above it and the quote under it."""
    for start, line in enumerate(lines):
        if mark_of(line) == mark:
            after = (i for i in range(start + 1, len(lines)) if not lines[i].startswith(">"))
            return lines[: _with_blank_above(lines, start)] + lines[next(after, len(lines)) :]
    return lines


def _without_stop(lines: list[str]) -> list[str]:
    for index, line in enumerate(lines):
        if is_stopped_line(line):
            return lines[: _with_blank_above(lines, index)] + lines[index + 1 :]
    return lines


def _before_open(lines: list[str], added: list[str], *, close: bool = False) -> list[str]:
    """With lines added before "No answer yet", or in its place; at the end if it is not there."""
    at = next((index for index, line in enumerate(lines) if mark_of(line) == OPEN), None)
    if at is None:
        return lines + added
    start = _with_blank_above(lines, at)
    return lines[:start] + added + lines[at + 1 if close else start :]


def _with_blank_above(lines: list[str], index: int) -> int:
    return index if lines[index - 1] else index - 1
