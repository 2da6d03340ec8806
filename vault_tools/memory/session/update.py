"""Bringing a session's note and the lines of its journal into step. Nothing here touches a disk."""

from collections.abc import Callable, Sequence

from vault_tools.capture import events, journal
from vault_tools.capture.events import Event
from vault_tools.formats import notes
from vault_tools.memory import digests
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.writer import Writer


class Update:
    """One note and its journal's lines. Both change as the steps below are run."""

    def __init__(self, session: Session, lines: list[bytes]) -> None:
        self.session = session
        self.lines = lines
        self.first = first_event(lines)
        self.held = count_held(session, lines)  # How many of the lines the note has had.
        self.has_torn_line = False

    def take_in_edits(self, patterns: Sequence[str], *, is_old_copy: bool = False) -> bool:
        """Make the events agree with an edited note, and return whether that was mended too."""
        session = self.session
        if not (session.is_edited or is_old_copy) and session.event_count >= self.held:
            return False
        from vault_tools.memory.session import hand_edits, old_copies, retag
        from vault_tools.memory.session.replay import Replay

        before = session.outline.text(), session.digest, session.event_count
        timeline = [event for event in map(events.decode, self.lines[: self.held]) if event]
        if len(session.body) > notes.MAX_BYTES * 0.8:  # Format 1 did not say so.
            session.is_full = True
        if session.event_count < len(timeline) or _was_cut_by_sync(session, timeline):
            self._restore(timeline)
        replay = Replay(timeline)
        if is_old_copy:
            old_copies.catch_up(session.outline, replay)
        edited = hand_edits.take_in(session, replay, patterns)
        self.lines = digests.with_edits(self.lines, edited)
        if session.event_count == len(timeline):
            session.digest = digests.of(self.lines[: self.held])
        elif session.format < notes.FORMAT:
            retag.without_journal(session)
        return before != (session.outline.text(), session.digest, session.event_count)

    def _restore(self, timeline: list[Event]) -> None:
        """Give the note the events that a sync has put before its last, and that it never had."""
        from vault_tools.memory.session import retag
        from vault_tools.memory.session.merge import Merge
        from vault_tools.memory.session.replay import Replay

        session = self.session
        base, whole = Replay(timeline).session, Replay(timeline).session
        retag.from_journal(session.outline, whole.outline)
        Merge(base, session, whole, is_behind=True)
        session.outline = whole.outline
        session.turn_count = whole.turn_count
        session.event_count = len(timeline)

    def write_new_events(
        self, seen: str = "", before: Callable[[Event, Writer], None] | None = None
    ) -> bool:
        """Write the events that the note lacks, and return whether there were any.

        `seen` is as for `Writer`, and `before` is called ahead of each event.
        """
        session = self.session
        writer = Writer(session, self.lines[: self.held], seen)
        count = 0
        for index in range(self.held, len(self.lines)):
            captured = events.decode(self.lines[index])
            if not captured:
                self.has_torn_line = True
                continue
            event = writer.todo_list.as_edited(captured)
            if event is not captured:
                self.lines = digests.with_edits(self.lines, [event])
            if before:
                before(event, writer)
            writer.write(event)
            session.cursor = event.id
            session.digest = digests.of([self.lines[index]], session.digest)
            count += 1
        if count and self.first:
            session.first_event = self.first.id
            session.event_count += count
            session.former_cursor = ""
        return bool(count)


def first_event(lines: list[bytes]) -> Event | None:
    for line in lines:
        event = events.decode(line)
        if event:
            return event
    return None


def count_held(session: Session, lines: list[bytes]) -> int:
    """Count a journal's lines up to the last event that a note holds."""
    for cursor in filter(None, (session.cursor, session.former_cursor)):
        last_folded = journal.start_of(cursor)
        for index in reversed(range(len(lines))):
            if lines[index].startswith(last_folded):
                return index + 1
    first = first_event(lines)
    if not first or first.id != session.first_event:
        return 0
    # A journal that has lost its end still holds events that the note has. Ids rise with time.
    for index, line in enumerate(lines):
        event = events.decode(line)
        if event and event.id > session.cursor:
            return index
    return len(lines)


def _was_cut_by_sync(session: Session, timeline: list[Event]) -> bool:
    """Return whether turns may be missing from a format 1 note that no person took out.

    Its sync hid all that stood between a `<private key>` in one turn and a closing tag in another.
    """
    from vault_tools.redact import without_private

    if session.format >= notes.FORMAT:
        return False
    said = "\n".join(event.text for event in timeline)
    return without_private(said) != said
