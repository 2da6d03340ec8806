"""What the events of the conversation write under Goal and Reports."""

from typing import NamedTuple

from vault_tools.capture import events, prose
from vault_tools.capture.events import GONE, Event
from vault_tools.formats import notes
from vault_tools.memory.session import quotes, tags
from vault_tools.memory.session.lines import PLAN_ABOVE, Turn, turn_heading
from vault_tools.memory.session.model import Session, useful
from vault_tools.memory.session.outline import GOAL, TURNS, Section
from vault_tools.memory.session.quotes import (
    DECIDED,
    IS_GOAL,
    NEXT,
    OPEN,
    PLAN,
    POLL,
    READ,
    REMARKS,
    REPORT,
    REQUEST,
    REWOUND,
    STOPPED,
)
from vault_tools.memory.session.tags import Tag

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

    def set_quote(self, mark: str, text: str, event: Event, *, adds: bool = False) -> None:
        """Put an event's text under a mark. With `adds`, it includes what was there before."""
        lines = self.lines()
        old = quotes.find(lines, mark)
        earlier_ids = old.tag.ids if old and adds else ()
        tag = Tag((*earlier_ids, event.id)[-tags.MOST_EVENTS :])
        quotes.remove(lines, mark)
        quotes.add(lines, quotes.written(mark, text, tag))
        self.replace(lines)


class TurnWriter:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.outline = session.outline
        self.branch = ""  # That of the event being written.
        self.order = ""  # The time that sorts that event among other work.

    def number_in_hand(self) -> int:
        """Return the number of the turn that work is being done for.

        After an "ok" that turn is not in the note yet: the report to come will make it.
        """
        if self.session.status == "working" and not self._find_open():
            return self.session.turn_count + 1
        return self.session.turn_count

    def latest_id(self) -> str:
        latest = self._find(self.session.turn_count)
        return latest.turn.id if latest else ""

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
        parts = self.outline.find(TURNS)
        if all(section.branch == self.branch for section in parts):
            return ""
        written = self._find_open()
        if not written or written.section.branch == self.branch:
            return ""
        _, section, span = written
        lines = written.lines()
        take_goal_into(lines, self.outline.find(GOAL, section.branch))
        blank_above = max(span.start - 1, 0)
        del section.lines[blank_above : span.stop]
        self.outline.drop_if_empty(GOAL)
        self.outline.drop_if_empty(TURNS)
        self._add(lines)
        return section.branch

    # Each of these writes the event that it is named for.

    def prompt(self, event: Event) -> None:
        if useful(event.text):
            request = quotes.written(REQUEST, _unless_gone(event.text), tags.NONE)
            self._begin(event, [*request, "", OPEN])

    def answer(self, event: Event) -> None:
        """Close the open turn with its report. With no open turn, a new report makes a turn."""
        latest = self._find(self.session.turn_count)
        report = quotes.written(REPORT, _unless_gone(event.text), Tag((event.id,)))
        if latest and latest.turn.open:
            lines = latest.lines()
            if event.text:  # The report says more than what stood in for it.
                for mark in (REMARKS, NEXT, STOPPED):
                    quotes.remove(lines, mark)
            quotes.add(lines, report)
            quotes.remove(lines, OPEN)
            if event.poll and not (latest.turn.request or latest.turn.is_goal):
                lines[1:1] = ["", POLL]
            latest.replace(lines)
            return
        is_repeat = latest and latest.turn.report == event.text
        if useful(event.text) and not is_repeat:
            self._begin(event, ["", POLL, *report] if event.poll else report)

    def wake(self, event: Event) -> None:
        """Take the request out of the open turn, if it has proved not to be the user's."""
        written = self._find_open()
        if not event.old or not written or written.turn.id != event.old:
            return
        lines = written.lines()
        take_goal_into(lines, self.outline.find(GOAL, written.section.branch))
        quotes.remove(lines, REQUEST)
        written.replace(lines)
        self.outline.drop_if_empty(GOAL)

    def plan(self, event: Event) -> None:
        self._find_or_add_open(event).set_quote(PLAN, event.text or PLAN_ABOVE, event)

    def decision(self, event: Event) -> None:
        written = self._find_or_add_open(event)
        decisions = written.turn.decided.split("\n")
        decisions.append(f"{event.subject}: {event.text}")
        decided = "\n".join(_without_blanks_or_repeats(decisions))
        written.set_quote(DECIDED, decided, event, adds=True)

    def read(self, event: Event) -> None:
        if not event.text:  # It was withheld.
            return
        written = self._find_or_add_open(event)
        listed = written.turn.read_from
        if event.text not in listed and len(listed) < MAX_READ:
            longer = f"{written.turn.reading_list}\n- {notes.code(event.text)}"
            written.set_quote(READ, longer.lstrip(), event, adds=True)

    def summary(self, event: Event) -> None:
        latest = self._find(self.session.turn_count)
        if latest:
            latest.set_quote(NEXT, event.text, event)

    def unfinished(self, event: Event) -> None:
        """Note what the agent last said in a turn that has no report, and what stopped it."""
        written = self._find_or_add_open(event)
        remarks = f"{written.turn.remarks}\n\n{event.text}".split("\n\n")
        latest = prose.latest_remarks(_without_blanks_or_repeats(remarks))
        written.set_quote(REMARKS, latest, event, adds=True)
        written = self._find_or_add_open(event)
        lines = written.lines()
        quotes.remove(lines, STOPPED)
        if event.why:
            quotes.add(lines, ["", f"{STOPPED}{event.why}.*"])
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
            self.session.rewound.add(number)

    def _opening_text(self, written: WrittenTurn) -> str:
        """Return a turn's request, or its report if it has no request."""
        goal = ""
        if written.turn.is_goal:
            goal = notes.unquote(self.outline.lines(GOAL, written.section.branch))
        return goal or written.turn.request or written.turn.report

    def _find(self, number: int) -> WrittenTurn | None:
        for section in self.outline.find(TURNS):
            span = quotes.span_of(section.lines, number)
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
            self._begin(event, ["", OPEN])
            written = self._find(self.session.turn_count)
        assert written
        return written

    def _begin(self, event: Event, content: list[str]) -> None:
        """Add the next turn, which takes its id and its time from an event."""
        self.session.turn_count += 1
        order = self.order if self.order > event.time else ""
        heading = turn_heading(self.session.turn_count, event.time, Tag((event.id,), order=order))
        self._add([heading, *content], before=event.time if event.source == "earlier" else "")

    def _add(self, turn_lines: list[str], before: str = "") -> None:
        """Add a turn after the others. A branch's first request becomes its goal.

        Given a time, the turn goes `before` any later one. That is only for what an import
        fills in, since a clock cannot otherwise be trusted.
        """
        lines = self.outline.lines(TURNS, self.branch)
        request = quotes.find(turn_lines, REQUEST)
        if request and not self._has_had_goal():
            goal = [turn_lines[index] for index in request.indexes]
            self.outline.lines(GOAL, self.branch)[:] = goal
            self.session.goal_sums.append(events.checksum(request.text(turn_lines)))
            quotes.rewrite(turn_lines, request, "")
            turn_lines[1:1] = ["", IS_GOAL]
        if before:
            for span in quotes.spans(lines):
                if Turn.read([lines[span.start]]).time > before:
                    lines[span.start : span.start] = [*turn_lines, ""]
                    return
        if lines:
            lines.append("")
        lines += turn_lines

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


def take_goal_into(lines: list[str], goals: list[Section]) -> None:
    """Move the goal of a branch into a turn's lines as its request, if that turn set it."""
    for index, line in enumerate(lines):
        if quotes.mark_of(line) == IS_GOAL:
            goal = notes.unquote([line for section in goals for line in section.lines])
            lines[index : index + 1] = quotes.written(REQUEST, goal, tags.NONE)[1:]
            for section in goals:
                section.lines.clear()
            return


def drop_middle_turns(session: Session, size: int) -> None:
    """Drop turns to free `size` bytes. The first turns and the latest always stay."""
    for section in session.outline.find(TURNS):
        spans = quotes.spans(section.lines)
        dropped = []
        for span in spans[KEPT_TURNS:-KEPT_TURNS]:
            if size <= 0:
                break
            size -= len("\n".join(section.lines[span]).encode())
            dropped.append(span)
        if dropped:
            del section.lines[dropped[0].start : dropped[-1].stop]
            session.is_full = True


def _without_blanks_or_repeats(texts: list[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]


def _unless_gone(text: str) -> str:
    """Return a request or a report. One that was erased still makes a turn, to keep the numbers."""
    return "" if text == GONE else text
