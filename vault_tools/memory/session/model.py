"""A session as its note tells it, a person's edits included. The journal plays no part here."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from vault_tools import clock, notes
from vault_tools.capture import feedback
from vault_tools.memory.session import lines as entries
from vault_tools.memory.session import outline
from vault_tools.memory.session.lines import Command, Commit, Remark, Todo, Turn
from vault_tools.memory.session.outline import Outline
from vault_tools.notes import Note, Unreadable

T = TypeVar("T")


class Session:
    def __init__(self, note: Note, path: str = "") -> None:
        self.note, self.path = note, path
        self.id = note.get("id")
        if ":" not in self.id:
            raise Unreadable("its `id` property is missing")
        self.runtime = self.id.partition(":")[0]
        for key in ("started", "updated"):
            if note.get(key) and not clock.normal(note.get(key)):
                raise Unreadable(f"its `{key}` is not a date such as 2026-03-09T14:05:00")
        self.started = clock.normal(note.get("started") or note.get("updated"), clock.stamp(0))
        self.updated = clock.normal(note.get("updated"), self.started)
        # The last event folded, a digest of them all, the journal's first, the last that was work.
        state = [*note.get("journal").split(), "", "", "", ""]
        self.cursor, self.digest, self.origin, self.last_work = state[:4]
        self.outline = Outline(note.body, note.get("branch"))

    @property
    def order(self) -> str:
        """Sorts sessions by their last work, within one second too."""
        return f"{self.updated} {self.last_work}"

    @cached_property
    def parts(self) -> list["Part"]:
        return [Part(self, branch) for branch in self.outline.branches()]

    @property
    def goal(self) -> str:
        return next((part.goal for part in self.parts if part.goal), "")

    @property
    def moved(self) -> str:
        """The text of a transcript that `lint --fix` took out of the wiki."""
        return notes.unquote([line for s in self.outline.find(outline.MOVED) for line in s.lines])

    @property
    def turns(self) -> list[Turn]:
        found = (turn for part in self.parts for turn in part.turns)
        return sorted(found, key=lambda turn: (turn.time, turn.number))


class Part:
    """What one session did on one branch."""

    def __init__(self, session: Session, branch: str) -> None:
        self.session, self.branch = session, branch
        self.goal = notes.unquote(self._lines(outline.GOAL))

    def _lines(self, name: str) -> list[str]:
        sections = self.session.outline.find(name, self.branch)
        return [line for section in sections for line in section.lines]

    def _each(self, name: str, read: Callable[[str], T | None]) -> list[T]:
        return [entry for entry in map(read, self._lines(name)) if entry]

    @cached_property
    def turns(self) -> list[Turn]:
        return [self._turn(span) for span in self._spans]

    @cached_property
    def _spans(self) -> list[list[str]]:
        lines = self._lines(outline.TURNS)
        return [lines[span] for span in entries.turn_spans(lines).values()]

    def _turn(self, lines: list[str]) -> Turn:
        turn = Turn.read(lines)
        turn = turn._replace(time=turn.time or self.session.updated)
        return turn._replace(request=self.goal) if turn.is_goal else turn

    @cached_property
    def task(self) -> str:
        """A session may open with a question, or a look around, before the real request."""
        if sets_work(self.goal):
            return self.goal
        return next(filter(sets_work, (turn.request for turn in self.turns[:4])), self.goal)

    @property
    def talks(self) -> bool:
        return bool(self._spans or self.goal)

    @property
    def has_report(self) -> bool:
        return any(useful(self._turn(span).report) for span in reversed(self._spans))

    @property
    def report_count(self) -> int:
        return self._lines(outline.TURNS).count(entries.REPORT) if self.has_report else 0

    @cached_property
    def todos(self) -> list[Todo]:
        return self._each(outline.TODOS, Todo.read)

    @cached_property
    def commands(self) -> list[Command]:
        return self._each(outline.COMMANDS, Command.read)

    @cached_property
    def commits(self) -> list[Commit]:
        return self._each(outline.COMMITS, Commit.read)

    @cached_property
    def files(self) -> list[str]:
        return self._each(outline.FILES, lambda line: notes.uncode(entries.item(line))[0])

    @cached_property
    def merged(self) -> list[str]:
        moves = self._each(outline.BRANCH, entries.item)
        return [name for move in moves if move[:6] == "Merged" for name in entries.codes(move)]

    @cached_property
    def remarks(self) -> list[Remark]:
        """What `note` added, and what a person wrote under headings of their own."""
        own = [
            Remark(f"{section.name}: {' '.join(filter(None, section.lines))}", "")
            for section in self.session.outline.sections
            if section.branch == self.branch and section.lines
            if section.name not in ("", *outline.ORDER)
        ]
        return self._each(outline.NOTES, Remark.read) + own

    @property
    def works(self) -> bool:
        """Is there more to it than a start, an end or a switch of branch?"""
        listed = (self.todos, self.remarks, self.files, self.commits, self.commands)
        return self.talks or any(listed)


def sets_work(request: str) -> bool:
    return bool(request) and not request.endswith("?") and not feedback.explores(request)


def useful(text: str) -> bool:
    return bool(text) and (len(text) > 300 or not feedback.is_filler(text))


def load(path: str) -> Session:
    return Session(notes.parse(notes.read(path)), path)
