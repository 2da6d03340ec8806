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
    POLL,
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
from vault_tools.memory.session.outline import GOAL, TURNS, Section

MAX_READ = 12  # Sources listed in one turn.
KEPT_TURNS = 50  # At each end of a note that is full.
_REPLY_DISTANCE = 3  # How many turns back a prompt may be replying to.


class WrittenTurn(NamedTuple):
    """A turn, and where it stands in the note."""

    turn: Turn
    section: Section
    span: slice

    def lines(self) -> list[str]:
        """Return a copy of its lines."""
        return self.section.lines[self.span]

    def replace(self, lines: list[str]) -> None:
        self.section.lines[self.span] = lines

    def set_quote(self, mark: str, text: str) -> None:
        """Put a text under a mark, in place of any that was there."""
        lines = self.lines()
        _remove_quote(lines, mark)
        _insert_before_open_mark(lines, quoted(mark, text))
        self.replace(lines)


class TurnWriter:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.outline = session.outline
        self.branch = ""  # That of the event being written.

    def number_in_hand(self) -> int:
        """Return the number of the turn that work is being done for.

        After an "ok" that turn is not in the note yet: the report to come will make it.
        """
        if self.session.status == "working" and not self._find_open():
            return self.session.turn_count + 1
        return self.session.turn_count

    def last_report(self) -> tuple[str, int]:
        """Return the report that a new prompt would reply to, and the number of its turn."""
        newest_first = range(self.session.turn_count, 0, -1)
        for number in newest_first[:_REPLY_DISTANCE]:
            written = self._find(number)
            if written and useful(written.turn.report):
                return written.turn.report, number
        return "", 0

    def move_open_turn_here(self) -> str:
        """Move the open turn to the branch where its work is being done.

        Return the branch that it has left, or nothing if it did not move.
        """
        written = self._find_open()
        if not written or written.section.branch == self.branch:
            return ""
        turn, section, span = written
        old_branch = section.branch
        if turn.is_goal:
            goal = self.outline.lines(GOAL, old_branch)
            turn = turn._replace(request=notes.unquote(goal), is_goal=False)
            goal.clear()
        blank_above = max(span.start - 1, 0)
        del section.lines[blank_above : span.stop]
        self.outline.drop_if_empty(GOAL)
        self.outline.drop_if_empty(TURNS)
        self._add(turn)
        return old_branch

    # Each of these writes the event that it is named for.

    def prompt(self, event: Event) -> None:
        if useful(event.text):
            turn = Turn(self.session.turn_count + 1, event.time, event.text, open=True)
            self._add(turn, by_time=event.source == "earlier")

    def answer(self, event: Event) -> None:
        """Close the open turn with its report. With no open turn, a new report makes a turn."""
        latest = self._find(self.session.turn_count)
        if latest and latest.turn.open:
            lines = latest.lines()
            if event.text:  # The report says more than what stood in for it.
                _remove_quote(lines, REMARKS)
                _remove_quote(lines, NEXT)
                _remove_stopped_line(lines)
            _insert_before_open_mark(lines, quoted(REPORT, event.text), close=True)
            if event.poll and not (latest.turn.request or latest.turn.is_goal):
                lines[1:1] = ["", POLL]
            latest.replace(lines)
            return
        is_repeat = latest and latest.turn.report == event.text
        if useful(event.text) and not is_repeat:
            number = self.session.turn_count + 1
            self._add(Turn(number, event.time, report=event.text, poll=bool(event.poll)))

    def wake(self, event: Event) -> None:
        """Take the request out of the open turn, if it has proved not to be the user's."""
        written = self._find_open()
        if not event.old or not written or written.turn.time != event.time:
            return
        written.replace(written.turn._replace(request="", is_goal=False).lines())
        if written.turn.is_goal:
            self.outline.lines(GOAL, written.section.branch).clear()
            self.outline.drop_if_empty(GOAL)

    def plan(self, event: Event) -> None:
        self._find_or_add_open(event).set_quote(PLAN, event.text or PLAN_ABOVE)

    def decision(self, event: Event) -> None:
        written = self._find_or_add_open(event)
        decisions = written.turn.decided.split("\n")
        decisions.append(f"{event.subject}: {event.text}")
        written.set_quote(DECIDED, "\n".join(_without_blanks_or_repeats(decisions)))

    def read(self, event: Event) -> None:
        if not event.text:  # It was forgotten.
            return
        written = self._find_or_add_open(event)
        listed = written.turn.read_from
        if event.text not in listed and len(listed) < MAX_READ:
            longer = f"{written.turn.reading_list}\n- {notes.code(event.text)}"
            written.set_quote(READ, longer.lstrip())

    def summary(self, event: Event) -> None:
        latest = self._find(self.session.turn_count)
        if latest:
            latest.set_quote(NEXT, event.text)

    def unfinished(self, event: Event) -> None:
        """Note what the agent last said in a turn that has no report, and what stopped it."""
        written = self._find_or_add_open(event)
        remarks = f"{written.turn.remarks}\n\n{event.text}".split("\n\n")
        added = quoted(REMARKS, prose.latest_remarks(_without_blanks_or_repeats(remarks)))
        if event.why:
            added += ["", stopped_line(event.why)]
        lines = written.lines()
        _remove_quote(lines, REMARKS)
        _remove_stopped_line(lines)
        _insert_before_open_mark(lines, added)
        written.replace(lines)

    def rewind(self, event: Event) -> None:
        """Mark the rewound turns. They are the last before the request that has just been typed."""
        checksums = event.old.split()
        newest_first = range(self.number_in_hand() - 1, 0, -1)
        for number in newest_first[: len(checksums)]:
            written = self._find(number)
            if not written or written.turn.rewound:
                continue
            if events.opening_sum(self._opening_text(written)) not in checksums:
                return
            heading, *rest = written.lines()
            written.replace([heading, "", REWOUND, *rest])

    def _opening_text(self, written: WrittenTurn) -> str:
        """Return a turn's request, or its report if it has no request."""
        goal = ""
        if written.turn.is_goal:
            goal = notes.unquote(self.outline.lines(GOAL, written.section.branch))
        return goal or written.turn.request or written.turn.report

    def _find(self, number: int) -> WrittenTurn | None:
        for section in self.outline.find(TURNS):
            span = turn_span(section.lines, number)
            if span:
                return WrittenTurn(Turn.read(section.lines[span]), section, span)
        return None

    def _find_open(self) -> WrittenTurn | None:
        """Return the latest turn, if it has no answer yet."""
        latest = self._find(self.session.turn_count)
        if latest and latest.turn.open:
            return latest
        return None

    def _find_or_add_open(self, event: Event) -> WrittenTurn:
        written = self._find_open()
        if not written:
            self._add(Turn(self.session.turn_count + 1, event.time, open=True))
            written = self._find(self.session.turn_count)
        assert written
        return written

    def _add(self, turn: Turn, *, by_time: bool = False) -> None:
        """Add a turn after the others. A branch's first request becomes its goal.

        With `by_time`, the turn goes before any later one. That is only for what an import
        fills in, since a clock cannot otherwise be trusted.
        """
        lines = self.outline.lines(TURNS, self.branch)
        if turn.request and not self._has_had_goal():
            self.outline.lines(GOAL, self.branch)[:] = notes.quote(turn.request)
            self.session.goal_sums.append(events.checksum(turn.request))
            turn = turn._replace(is_goal=True)
        self.session.turn_count = turn.number
        if by_time:
            for span in turn_spans(lines).values():
                heading = lines[span.start]
                if Turn.read([heading]).time > turn.time:
                    lines[span.start : span.start] = [*turn.lines(), ""]
                    return
        if lines:
            lines.append("")
        lines += turn.lines()

    def _has_had_goal(self) -> bool:
        """Return whether this branch has a goal, or had one that a person deleted.

        The next request must not take a deleted goal's place.
        """
        if any(section.lines for section in self.outline.find(GOAL, self.branch)):
            return True
        for section in self.outline.find(TURNS, self.branch):
            if any(line.startswith("**Request") for line in section.lines):
                return True
        return False


def drop_middle_turns(session: Session, size: int) -> bool:
    """Drop turns to free `size` bytes, and return whether that many were freed.

    The first turns and the latest always stay.
    """
    for section in session.outline.find(TURNS):
        spans = list(turn_spans(section.lines).values())
        dropped = []
        for span in spans[KEPT_TURNS:-KEPT_TURNS]:
            if size <= 0:
                break
            size -= len("\n".join(section.lines[span]).encode())
            dropped.append(span)
        if dropped:
            del section.lines[dropped[0].start : dropped[-1].stop]
    return size <= 0


def _without_blanks_or_repeats(texts: list[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]


# These change one turn's lines in place.


def _remove_quote(lines: list[str], mark: str) -> None:
    """Remove a mark, with the blank line above it and the quote under it."""
    for index, line in enumerate(lines):
        if mark_of(line) == mark:
            end = index + 1
            while end < len(lines) and lines[end].startswith(">"):
                end += 1
            del lines[_start_with_blank(lines, index) : end]
            return


def _remove_stopped_line(lines: list[str]) -> None:
    for index, line in enumerate(lines):
        if is_stopped_line(line):
            del lines[_start_with_blank(lines, index) : index + 1]
            return


def _insert_before_open_mark(lines: list[str], added: list[str], *, close: bool = False) -> None:
    """Insert lines before "No answer yet", or at the end if there is no such line.

    With `close`, they take its place.
    """
    for index, line in enumerate(lines):
        if mark_of(line) == OPEN:
            start = _start_with_blank(lines, index)
            end = index + 1 if close else start
            lines[start:end] = added
            return
    lines += added


def _start_with_blank(lines: list[str], index: int) -> int:
    """Return the index of the blank line above a line, or the line's own if there is none."""
    if lines[index - 1]:
        return index
    return index - 1
