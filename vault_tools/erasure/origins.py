"""Which of a session's events belong to one turn, found by writing them into a blank note."""

from collections.abc import Collection

from vault_tools.capture.events import Event
from vault_tools.formats.notes import Note
from vault_tools.memory.session.lines import Turn
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.todos import TodoList
from vault_tools.memory.session.writer import Writer
from vault_tools.runtimes.raw import Kind

# Commits and the moves of branches are in git anyway, and stay.
_OF_A_TURN = (
    Kind.PROMPT, Kind.ANSWER, Kind.PLAN, Kind.DECISION, Kind.UNFINISHED, Kind.SUMMARY, Kind.NOTE,
    Kind.COMMAND, Kind.OUTCOME, Kind.TODO, Kind.TODOS, Kind.EDIT, Kind.READ,
)  # fmt: skip


class TurnOrigins:
    def __init__(self, events: list[Event], turn: Turn, only: Collection[str] = ()) -> None:
        """`only` names the events that another machine erased. Any since then stay."""
        by_turn, times = _by_turn(events)
        # A journal that has lost its start numbers its turns differently.
        timely = [number for number, time in times.items() if time == turn.time]
        numbers = [turn.number] if turn.number in timely else timely
        own = {event.id for number in numbers for event in by_turn.get(number, ())}
        later = own.difference(only) if only else set()
        own -= later
        self.has_later_answer = any(e.kind == Kind.ANSWER and e.id in later for e in events)
        self.events = [event for event in events if event.id in own]
        self.others = [event for event in events if event.id not in own]
        first_in: dict[str, str] = {}
        for event in events:
            for words in _todo_texts(event):
                first_in.setdefault(words, event.id)
        self.todos = {words for words, event_id in first_in.items() if event_id in own}


def turn_in(events: list[Event], number: int, turn_count: int) -> Turn | None:
    """For one that its note does not hold: the note was full, or a person deleted the turn."""
    _, times = _by_turn(events)
    numbered_alike = len(times) == turn_count  # Not if the journal has lost its start.
    return Turn(number, times[number]) if numbered_alike and number in times else None


def number_of(events: list[Event], event_ids: Collection[str]) -> int:
    """Of the turn that holds some events; 0 if none does."""
    turns = _by_turn(events)[0].items()
    return next((number for number, own in turns if any(e.id in event_ids for e in own)), 0)


def _by_turn(events: list[Event]) -> tuple[dict[int, list[Event]], dict[int, str]]:
    """(the events of each turn, the time at which it starts)."""
    note = Note()
    note.set(id="blank:")
    session, by_turn, times = Session(note), dict[int, list[Event]](), dict[int, str]()
    writer = Writer(session, TodoList())
    for event in events:
        writer.write(event)
        times.setdefault(session.turn_count, event.time)
        if event.kind in _OF_A_TURN:
            by_turn.setdefault(writer.turns.number_in_hand(), []).append(event)
    times.pop(0, None)
    return by_turn, times


def _todo_texts(event: Event) -> list[str]:
    if event.kind == Kind.TODO:
        return [event.text] if event.text else []
    return [words for words, _ in event.todos if words]
