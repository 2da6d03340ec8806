"""Where the text of a session, of a turn and of a candidate is, and how each is erased."""

import os
import re
from collections.abc import Callable, Collection
from functools import partial
from itertools import filterfalse

from vault_tools.capture import bookmarks, journal
from vault_tools.capture.events import GONE, Event
from vault_tools.erasure.copies import Erasure
from vault_tools.erasure.origins import TurnOrigins
from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import scan, tombstones
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.items import Report
from vault_tools.memory.session import outline
from vault_tools.memory.session.lines import Command, Memo, Todo, Turn, list_item, turn_span
from vault_tools.memory.session.model import Session
from vault_tools.memory.tombstones import FORGOT, TURN, Mark
from vault_tools.runtimes.raw import Kind
from vault_tools.system import clock, files


class SessionErasure(Erasure):
    def __init__(self, catalog: Catalog, session: Session) -> None:
        super().__init__(catalog)
        self.id, timeline = session.id, journal.read(self.vault, session.id)
        self.event_ids = {event.id for event in timeline}
        firsts = {session.first_event, *(event.id for event in timeline[:1])} - {""}
        self.marks = {session.id: Mark(FORGOT, clock.stamp(), tuple(sorted(firsts)))}
        self.said = [
            candidate
            for candidate in self.every_candidate()
            if candidate.session == session.id or self.event_ids.intersection(candidate.seen)
        ]
        self.affected = {session.id, *(candidate.id for candidate in self.said)}

    def erase_copies(self) -> None:
        tombstones.add(self.vault, self.id)
        bookmarks.remove(self.vault, self.id)
        for candidate in self.said:
            # Without a journal, all we know is where it was first said.
            first = candidate.seen[:1] if candidate.session == self.id else []
            self.withdraw(candidate, self.event_ids.union(first), context=False)
        self.name_unreadable_candidates(self.id, self.event_ids)

    def erase_original(self) -> None:
        name, journals = journal.key(self.id), self.journals_of(self.id)
        with journal.lock(self.vault):
            for path in [journal.marker(self.vault, name), *journals]:
                with self.attempt(path):
                    files.remove(path)
        self.remove(self.notes_of(self.id, name))


class TurnErasure(Erasure):
    def __init__(self, catalog: Catalog, report: Report, only: Collection[str] = ()) -> None:
        super().__init__(catalog)
        self.session, self.turn = report
        self.origins = TurnOrigins(journal.read(self.vault, self.session.id), self.turn, only)
        self.event_ids = {event.id for event in self.origins.events}
        details = (str(self.turn.number), *sorted(self.event_ids))
        self.marks = {self.session.id: Mark(TURN, self.turn.time, details)}
        self.said = [c for c in self.every_candidate() if self._said_in(c) or self._replies(c)]
        self.affected = {self.session.id, *(candidate.id for candidate in self.said)}

    def _said_in(self, candidate: Candidate) -> set[str]:
        """The events of this turn in which it was said."""
        if self.event_ids or candidate.session != self.session.id:
            return self.event_ids.intersection(candidate.seen)
        first_here = candidate.started == self.turn.time and candidate.text in self.turn.request
        return set(candidate.seen[:1]) if first_here else set()

    def _replies(self, candidate: Candidate) -> bool:
        """Is its context this turn's report? Without `reply_to`, only the words can tell."""
        if candidate.session != self.session.id or not candidate.context:
            return False
        if candidate.reply_to:
            return candidate.reply_to == self.turn.number
        reports = (self.turn.report, *(event.text for event in self.origins.events))
        return any(report.startswith(candidate.context.rstrip("…")) for report in reports)

    def erase_copies(self) -> None:
        if self.turn.open:  # The rest of it must not be read from the transcript later.
            bookmarks.remove(self.vault, self.session.id)
        for candidate in self.said:
            self.withdraw(candidate, self._said_in(candidate), context=self._replies(candidate))
        self.name_unreadable_candidates(self.session.id, self.event_ids)

    def erase_original(self) -> None:
        for path in self.notes_of(self.session.id, journal.key(self.session.id)):
            with self.attempt(path):
                notes.update(path, self._without_turn)
                scan.take_in(self.catalog, path)
        if not self.left:  # Another run would need it to know what the notes hold of this turn.
            for path in self.journals_of(self.session.id):
                self.change_events(path, self._emptied)

    def _emptied(self, event: Event) -> Event:
        if event.id in self.event_ids:
            return event.emptied()
        if event.kind in (Kind.TODO, Kind.TODOS):  # Each later list repeats the earlier todos.
            return event.with_prose_erased(
                lambda words: "" if words in self.origins.todos else words
            )
        return event

    def _without_turn(self, note: Note) -> Note:
        session = Session(note)

        def emptied(turn: Turn) -> Turn:
            report = turn.report if self.origins.has_later_answer else ""
            return Turn(turn.number, turn.time, report=report, open=turn.open)

        _rewrite_turn(session, self.turn.number, emptied)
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
            section.lines[:] = map(self._without_own_edits, section.lines)
        return session.note_with_new_body()

    def _is_own_command(self, line: str) -> bool:
        run = Command.read(line)
        if not run or run.turn:
            return bool(run and run.turn == self.turn.number)
        return any(event.command == run.command for event in self.origins.events)

    def _is_own_todo(self, line: str) -> bool:
        todo = Todo.read(line)
        return bool(todo and todo.text in self.origins.todos)

    def _is_own_memo(self, line: str) -> bool:
        """By its time, since a person may have reworded it."""
        memo = Memo.read(line)
        if not memo or not memo.time:
            return False
        if not self.event_ids:
            later = (
                turn.time for turn in self.session.every_turn if turn.number > self.turn.number
            )
            return self.turn.time <= memo.time < min(later, default="9999")
        own = {event.time for event in self.origins.events if event.kind == Kind.NOTE}
        others = {(event.text, event.time) for event in self.origins.others}
        return memo.time in own and tuple(memo) not in others

    def _is_own_file(self, line: str) -> bool:
        return self._is_own_path(notes.uncode(list_item(line))[0])

    def _without_own_edits(self, line: str) -> str:
        """An earlier failure names the files that were edited since."""
        run = Command.read(line)
        if not run or not any(map(self._is_own_path, run.changed)):
            return line
        return run._replace(changed=tuple(filterfalse(self._is_own_path, run.changed))).line()

    def _is_own_path(self, path: str) -> bool:
        in_another = any(path in event.paths for event in self.origins.others)
        return not in_another and any(path in event.paths for event in self.origins.events)


class CandidateErasure(Erasure):
    """Its sentence goes from each request in which it was said, and from no other."""

    def __init__(self, catalog: Catalog, candidate: Candidate) -> None:
        super().__init__(catalog)
        self.candidate, self.prompts = candidate, list[Event]()
        wanted = re.compile("|".join(map(re.escape, candidate.seen or [candidate.id])).encode())
        for name in files.names(folder := self.vault.private("journal")):
            data = files.read(os.path.join(folder, name)) if name.endswith(".jsonl") else b""
            if wanted.search(data):
                self.prompts += (
                    e for e in journal.decoded(data) if e.id in candidate.seen and e.statements
                )
        self.sessions = {candidate.session, *(prompt.session for prompt in self.prompts)} - {""}
        self.affected = {candidate.id, *self.sessions}
        self.marks = dict.fromkeys(candidate.names, Mark(FORGOT, clock.stamp()))

    def erase_copies(self) -> None:
        for name in self.candidate.names:
            tombstones.add(self.vault, name)
        for session in self.sessions:
            for path in self.notes_of(session, journal.key(session)):
                with self.attempt(path):
                    notes.update(path, self._unsaid_in_note)
            if not self.left:
                for path in self.journals_of(session):
                    self.change_events(path, self._unsaid_in_event)

    def erase_original(self) -> None:
        if not self.left:
            self.remove(self.notes_of(self.candidate.id, self.candidate.id))

    def _unsaid_in_event(self, event: Event) -> Event:
        for sentence in self._sentences(event) if event.id in self.candidate.seen else ():
            event = event.with_prose_erased(partial(_without, sentence=sentence))
        return event

    def _sentences(self, event: Event) -> list[str]:
        """Of a prompt with several rules, only this one's."""
        if "also" not in event.fields:
            return [said for _, said in event.statements]
        return [said for kind, said in event.statements if self.candidate.is_said_by(kind, said)]

    def _unsaid_in_note(self, note: Note) -> Note:
        session = Session(note)
        own = (prompt for prompt in self.prompts if prompt.session == session.id)
        said = [(prompt.time, sentence) for prompt in own for sentence in self._sentences(prompt)]
        if not said and session.id == self.candidate.session:
            said = [(self.candidate.started, self.candidate.text)]
        for time, sentence in said:
            earlier = [turn for turn in session.every_turn if turn.time <= time]
            for turn in (turn for turn in earlier if turn.time == earlier[-1].time):
                _unsay(session, turn, sentence)
        return session.note_with_new_body()


def _unsay(session: Session, turn: Turn, sentence: str) -> None:
    request, decided = _without(turn.request, sentence), _without(turn.decided, sentence)
    if (request, decided) != (turn.request, turn.decided):
        _rewrite_turn(
            session, turn.number, lambda old: old._replace(request=request, decided=decided)
        )


def _rewrite_turn(session: Session, number: int, change: Callable[[Turn], Turn]) -> None:
    for section in session.outline.find(outline.TURNS):
        if span := turn_span(section.lines, number):
            old = Turn.read(section.lines[span])
            section.lines[span] = [*change(old)._replace(is_goal=False).lines(), ""]
            if old.is_goal:
                session.outline.lines(outline.GOAL, section.branch).clear()
    session.outline.drop_if_empty(outline.GOAL)


def _without(content: str, sentence: str) -> str:
    """However it is wrapped, and also where a request's excerpt holds only a part of it."""
    content = re.sub(r"\s+".join(map(re.escape, sentence.split())), GONE, content)
    pieces = re.split(r"((?<=[.!?])\s+|\s*…\s*|\n)", content)
    whole = " ".join(sentence.split())
    return "".join(GONE if len(piece) > 15 and piece in whole else piece for piece in pieces)
