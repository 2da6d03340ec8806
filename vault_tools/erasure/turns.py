"""Erasing one turn: which events and which lines of a note are its own, and taking them out."""

from collections.abc import Callable, Collection

from vault_tools.capture import bookmarks, journal
from vault_tools.capture.events import Event
from vault_tools.erasure.copies import Erasure
from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import scan
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session import outline
from vault_tools.memory.session.lines import Command, Memo, Todo, Turn, list_item, turn_span
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.todos import TodoList
from vault_tools.memory.session.writer import Writer
from vault_tools.memory.tombstones import TURN, Mark
from vault_tools.runtimes.raw import Kind
from vault_tools.work.items import TurnItem

# Commits and the moves of branches are in git anyway, and stay.
_ERASED_KINDS = (
    Kind.PROMPT, Kind.ANSWER, Kind.PLAN, Kind.DECISION, Kind.UNFINISHED, Kind.SUMMARY, Kind.NOTE,
    Kind.COMMAND, Kind.OUTCOME, Kind.TODO, Kind.TODOS, Kind.EDIT, Kind.READ,
)  # fmt: skip


class TurnErasure(Erasure):
    """A turn's text is in its session's note and journal, and in the candidates around it."""

    def __init__(self, catalog: Catalog, report: TurnItem, only: Collection[str] = ()) -> None:
        """`only` names the events that another machine erased. The turn's later ones stay."""
        super().__init__(catalog, report)
        self.session = report.session
        self.turn = report.turn

        timeline = journal.read(self.vault, self.session.id)
        in_turn = _event_ids_of(timeline, self.turn)
        self.event_ids = in_turn.intersection(only) if only else in_turn
        self.events = [event for event in timeline if event.id in self.event_ids]
        self.other_events = [event for event in timeline if event.id not in self.event_ids]
        self.has_later_answer = any(
            event.kind == Kind.ANSWER and event.id in in_turn for event in self.other_events
        )
        self.todos = _todos_first_listed_in(timeline, self.event_ids)

        details = (str(self.turn.number), *sorted(self.event_ids))
        self.marks = {self.session.id: Mark(TURN, self.turn.time, details)}
        self.affected = {self.session.id}
        self.candidates = []
        for candidate in self.every_candidate():
            if self.sayings_in(candidate) or self._is_reply(candidate):
                self.candidates.append(candidate)
                self.affected.add(candidate.id)

    def erase_copies(self) -> None:
        if self.turn.open:  # The rest of it must not be read from the transcript later.
            bookmarks.remove(self.vault, self.session.id)
        for candidate in self.candidates:
            event_ids = self.sayings_in(candidate)
            self.withdraw(candidate, event_ids, context=self._is_reply(candidate))
        self.report_unreadable_candidates(self.session.id, self.event_ids)

    def erase_original(self) -> None:
        for path in self.notes_of(self.session.id, journal.key(self.session.id)):
            with self.attempt(path):
                notes.update(path, self._erase_from_note)
                scan.take_in(self.catalog, path)
        if self.problems:  # Another run needs the journal to know what the notes hold of the turn.
            return
        for path in self.journals_of(self.session.id):
            self.change_events(path, self._erase_from_event)

    def sayings_in(self, candidate: Candidate) -> set[str]:
        """Return the ids of this turn's events in which a candidate was said."""
        if self.event_ids or candidate.session != self.session.id:
            return self.event_ids.intersection(candidate.seen)
        # Without a journal, all we know is where it was first said.
        if candidate.started == self.turn.time and candidate.text in self.turn.request:
            return set(candidate.seen[:1])
        return set()

    def _is_reply(self, candidate: Candidate) -> bool:
        """Return whether a candidate quotes this turn's report as its context."""
        if candidate.session != self.session.id or not candidate.context:
            return False
        if candidate.reply_to:
            return candidate.reply_to == self.turn.number
        quoted = candidate.context.rstrip("…")  # Without `reply_to`, only the words can tell.
        if self.turn.report.startswith(quoted):
            return True
        return any(event.text.startswith(quoted) for event in self.events)

    def _erase_from_event(self, event: Event) -> Event:
        if event.id in self.event_ids:
            return event.emptied()
        if event.kind in (Kind.TODO, Kind.TODOS):  # Each later list repeats the earlier todos.
            return event.with_prose_erased(lambda words: "" if words in self.todos else words)
        return event

    def _erase_from_note(self, note: Note) -> Note:
        session = Session(note)
        rewrite(session, self.turn.number, self._emptied)
        for name, is_own in (
            (outline.COMMANDS, self._is_own_command),
            (outline.TODOS, self._is_own_todo),
            (outline.NOTES, self._is_own_memo),
            (outline.FILES, self._is_own_file),
        ):
            for section in session.outline.find(name):
                section.lines[:] = [line for line in section.lines if not is_own(line)]
            session.outline.drop_if_empty(name)
        for section in session.outline.find(outline.COMMANDS):
            section.lines[:] = [self._without_own_edits(line) for line in section.lines]
        return session.note_with_new_body()

    def _emptied(self, turn: Turn) -> Turn:
        report = turn.report if self.has_later_answer else ""
        return Turn(turn.number, turn.time, report=report, open=turn.open)

    def _is_own_command(self, line: str) -> bool:
        run = Command.read(line)
        if not run:
            return False
        if run.turn:
            return run.turn == self.turn.number
        return any(event.command == run.command for event in self.events)

    def _is_own_todo(self, line: str) -> bool:
        todo = Todo.read(line)
        return todo is not None and todo.text in self.todos

    def _is_own_memo(self, line: str) -> bool:
        """Return whether a memo was added in this turn, by its time: its words may be edited."""
        memo = Memo.read(line)
        if not memo or not memo.time:
            return False
        if not self.event_ids:
            return self._was_under_way_at(memo.time)
        for event in self.other_events:
            if event.time == memo.time and event.text == memo.text:
                return False  # Another turn added it in the same second.
        return any(event.kind == Kind.NOTE and event.time == memo.time for event in self.events)

    def _was_under_way_at(self, time: str) -> bool:
        for turn in self.session.every_turn:
            if turn.number > self.turn.number and turn.time <= time:
                return False
        return self.turn.time <= time

    def _is_own_file(self, line: str) -> bool:
        return self._is_own_path(notes.uncode(list_item(line))[0])

    def _is_own_path(self, path: str) -> bool:
        """Return whether this turn touched a file, and no other turn did."""
        if any(path in event.paths for event in self.other_events):
            return False
        return any(path in event.paths for event in self.events)

    def _without_own_edits(self, line: str) -> str:
        """Take this turn's files out of an earlier failure, which names those edited since."""
        run = Command.read(line)
        if not run:
            return line
        kept = tuple(path for path in run.changed if not self._is_own_path(path))
        if len(kept) == len(run.changed):
            return line
        return run._replace(changed=kept).line()


def rewrite(session: Session, number: int, change: Callable[[Turn], Turn]) -> None:
    """Replace a turn of a note with what `change` makes of it. A goal that it set is dropped."""
    for section in session.outline.find(outline.TURNS):
        span = turn_span(section.lines, number)
        if not span:
            continue
        old = Turn.read(section.lines[span])
        new = change(old)._replace(is_goal=False)
        section.lines[span] = [*new.lines(), ""]
        if old.is_goal:
            session.outline.lines(outline.GOAL, section.branch).clear()
    session.outline.drop_if_empty(outline.GOAL)


def find_in_journal(timeline: list[Event], number: int, turn_count: int) -> Turn | None:
    """Return a turn that its note lacks, because the note was full or a person deleted the turn."""
    _, start_times = _group_by_turn(timeline)
    if len(start_times) != turn_count:  # The journal has lost its start, and numbers differently.
        return None
    if number not in start_times:
        return None
    return Turn(number, start_times[number])


def number_of(timeline: list[Event], event_ids: Collection[str]) -> int:
    """Return the number of the first turn that holds any of some events, or 0 if none does."""
    ids_by_turn, _ = _group_by_turn(timeline)
    for number, ids in ids_by_turn.items():
        if not ids.isdisjoint(event_ids):
            return number
    return 0


def _event_ids_of(timeline: list[Event], turn: Turn) -> set[str]:
    ids_by_turn, start_times = _group_by_turn(timeline)
    if start_times.get(turn.number) == turn.time:
        return ids_by_turn.get(turn.number, set())
    # A journal that has lost its start numbers its turns differently, so go by the time alone.
    ids: set[str] = set()
    for number, time in start_times.items():
        if time == turn.time:
            ids.update(ids_by_turn.get(number, ()))
    return ids


def _group_by_turn(timeline: list[Event]) -> tuple[dict[int, set[str]], dict[int, str]]:
    """Return the ids of each turn's events, and the time at which each turn starts.

    Only folding knows where a turn ends, so this folds the events into a blank note.
    """
    note = Note()
    note.set(id="blank:")
    session = Session(note)
    writer = Writer(session, TodoList())
    ids_by_turn: dict[int, set[str]] = {}
    start_times: dict[int, str] = {}
    for event in timeline:
        writer.write(event)
        if session.turn_count:
            start_times.setdefault(session.turn_count, event.time)
        if event.kind in _ERASED_KINDS:
            ids_by_turn.setdefault(writer.turns.number_in_hand(), set()).add(event.id)
    return ids_by_turn, start_times


def _todos_first_listed_in(timeline: list[Event], event_ids: set[str]) -> set[str]:
    """Return the texts of the todos that first appeared in some events."""
    first_listed_in: dict[str, str] = {}
    for event in timeline:
        if event.kind == Kind.TODO:
            first_listed_in.setdefault(event.text, event.id)
        else:
            for words, _ in event.todos:
                first_listed_in.setdefault(words, event.id)
    return {words for words, first in first_listed_in.items() if words and first in event_ids}
