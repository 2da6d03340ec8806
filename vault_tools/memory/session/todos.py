"""An agent's todo list, and the lines that it writes under Open work.

Only what changes in the list reaches the note, so a person's edits stay. A line is found by the
key in its tag, however a person has reworded it.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from vault_tools.capture import events, journal
from vault_tools.capture.events import Event
from vault_tools.memory.session import tags
from vault_tools.memory.session.lines import Todo, with_tick
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.outline import TODOS, Outline
from vault_tools.memory.session.tags import Tag
from vault_tools.runtimes.raw import Kind


class Sent(NamedTuple):
    """A todo as the agent last sent it, less any words that a person took out."""

    text: str = ""
    status: str = "open"
    is_edited: bool = False


class Change(NamedTuple):
    key: str
    before: Sent | None  # None for a new todo.
    after: Sent


def sent_in(event: Event) -> dict[str, Sent]:
    """Return the todos of an event by their keys.

    An agent that sends whole lists gives no ids, so the key is a checksum of the text as sent.
    """
    if event.kind == Kind.TODO:
        return {events.checksum(f"task {event.task}"): Sent(event.text, event.status)}
    listed = {}
    for text, status, *key in event.todos:
        if key:
            listed[key[0]] = Sent(text, status, is_edited=True)
        elif text:
            listed[events.checksum(text)] = Sent(text, status)
    return listed


def reworded(event: Event, key: str, text: str) -> Event:
    """Return an event with a person's text for one of its todos. Deleting it leaves no text."""
    sent = sent_in(event).get(key)
    if not sent or sent.text in ("", text):
        return event
    if event.kind == Kind.TODO:
        return event.changed(text=text)
    rows = []
    for row in event.todos:
        is_it = row[0] == sent.text or key in row[2:]
        rows.append([text, row[1], key] if is_it else row)
    return event.changed(todos=rows)


class TodoList:
    """The todos as the agent last sent them."""

    def __init__(self, earlier: Sequence[bytes]) -> None:
        self._earlier = earlier
        self._last_list: Event | None = None

    @cached_property
    def _todos(self) -> dict[str, Sent]:
        """The todos by key. The earlier lines of the journal are read only once they matter."""
        about_todos = journal.mark(Kind.TODO).rstrip(b'"')  # Without its quote, it finds TODOS too.
        since_last_list = []
        for line in reversed(self._earlier):
            event = events.decode(line) if about_todos in line else None
            if event and not event.is_emptied:
                since_last_list.append(event)
                if event.kind == Kind.TODOS:
                    self._last_list = event
                    break
        todos: dict[str, Sent] = {}
        for event in reversed(since_last_list):
            _take_in(todos, event)
        return todos

    def last_list(self) -> Event | None:
        """Return the latest event that sent a whole list, if any todo is left."""
        return self._last_list if self._todos else None

    def as_edited(self, event: Event) -> Event:
        """Return a new event without the words that a person took out of the todos it repeats."""
        if event.kind == Kind.TODOS:
            for key, sent in self._todos.items():
                if sent.is_edited:
                    event = reworded(event, key, sent.text)
        return event

    def update(self, event: Event) -> list[Change]:
        """Take in an event about one todo or the whole list, and return what it changed."""
        before = dict(self._todos)
        _take_in(self._todos, event)
        if event.kind == Kind.TODOS:
            self._last_list = event
        changes = []
        for key, old in before.items():
            if key not in self._todos and old.status == "open":
                changes.append(Change(key, old, old._replace(status="dropped")))
        for key, new in self._todos.items():
            if new != before.get(key):
                changes.append(Change(key, before.get(key), new))
        return changes


def _take_in(todos: dict[str, Sent], event: Event) -> None:
    if event.kind == Kind.TODOS:
        todos.clear()
    for key, sent in sent_in(event).items():
        old = todos.get(key, Sent())
        todos[key] = Sent(sent.text or old.text, sent.status or old.status, sent.is_edited)


def write(outline: Outline, branch: str, change: Change, tag: Tag) -> None:
    """Add, reword, tick or delete a todo's line. A new one goes under `branch`, with `tag`."""
    key, before, after = change
    place = _find(outline, key)
    if not place:
        was_deleted = before is not None and bool(before.text)
        if after.text and not was_deleted and after.status != "dropped":
            line = Todo(after.text, done=after.status == "done").line()
            outline.lines(TODOS, branch).append(tags.put(line, tag._replace(todo=key)))
        return

    lines, index = place
    todo = Todo.read(lines[index])
    is_as_sent = todo and before and todo.text == before.text and not before.is_edited
    if is_as_sent and after.status == "dropped":
        del lines[index]
        outline.drop_if_empty(TODOS)
    elif is_as_sent:
        line = Todo(after.text, done=after.status == "done").line()
        lines[index] = tags.put(line, tags.read(lines[index]))
    elif after.status != (before or Sent()).status:  # The person's words stay.
        ticks = {"done": "x", "dropped": "-"}
        lines[index] = with_tick(lines[index], ticks.get(after.status, " "))


def confirm(session: Session, event: Event, tag: Tag) -> None:
    """Give this turn the todos of rewound turns that an event lists again."""
    for key in sent_in(event):
        place = _find(session.outline, key)
        if place:
            lines, index = place
            if tags.read(lines[index]).turn in session.rewound:
                lines[index] = tags.replace(lines[index], tag._replace(todo=key))


def move(outline: Outline, turn: int, old_branch: str, new_branch: str) -> None:
    """Move the todos that a turn added from one branch's part to another's."""
    for section in outline.find(TODOS, old_branch):
        for line in list(section.lines):
            if tags.read(line).turn == turn:
                section.lines.remove(line)
                outline.lines(TODOS, new_branch).append(line)
    outline.drop_if_empty(TODOS)


def _find(outline: Outline, key: str) -> tuple[list[str], int] | None:
    """Return the lines of the section that holds a todo, and its index among them."""
    for section in outline.find(TODOS):
        for index, line in enumerate(section.lines):
            if key in line and tags.read(line).todo == key:
                return section.lines, index
    return None
