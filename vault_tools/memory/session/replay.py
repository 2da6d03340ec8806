"""A session as its journal alone tells it, to set beside its note."""

from collections.abc import Sequence

from vault_tools.capture.events import Event
from vault_tools.formats.notes import Note
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.writer import Writer


class Replay:
    """What some events write in a blank note, and which turn each of them belongs to."""

    def __init__(self, timeline: Sequence[Event]) -> None:
        note = Note()
        note.set(id="replay:", branch=timeline[0].branch if timeline else "")
        self.session = Session(note)
        self.timeline = timeline
        self.turn_of: dict[str, int] = {}  # By the event's id. The note may number them otherwise.
        writer = Writer(self.session)
        for event in timeline:
            writer.write(event)
            self.turn_of[event.id] = writer.turns.number_in_hand()

    def events_of(self, turn: int) -> list[Event]:
        return [event for event in self.timeline if self.turn_of[event.id] == turn]
