"""An agent's todo list, and the lines that it writes under Open work.

The list is replayed from its events, so that only changes reach the note and a person's edits stay.
"""

from typing import NamedTuple

from vault_tools.capture import events, journal
from vault_tools.capture.events import Event
from vault_tools.memory.session.lines import Todo
from vault_tools.memory.session.outline import TODOS, Outline
from vault_tools.runtimes.raw import Kind


class Change(NamedTuple):
    former_text: str  # Empty for a new todo.
    text: str
    status: str


class TodoList:
    """The todos as the agent last sent them."""

    def __init__(self) -> None:
        # The text and status of each, by its id. An agent that sends whole lists gives no ids,
        # so the text serves as one.
        self._todos: dict[str, tuple[str, str]] = {}
        self.added_this_turn: set[str] = set()

    def start_turn(self) -> None:
        self.added_this_turn = set()

    def update(self, event: Event) -> list[Change]:
        """Take in an event about one todo or the whole list, and return what it changed."""
        before = dict(self._todos)
        if event.kind == Kind.TODOS:
            self._todos = {text: (text, status) for text, status in event.todos if text}
        else:
            text, status = before.get(event.task, ("", "open"))
            self._todos[event.task] = (event.text or text, event.status or status)

        changes = []
        for key, (text, status) in before.items():
            if key not in self._todos and status == "open":
                changes.append(Change(text, text, "dropped"))
        for key, (text, status) in self._todos.items():
            if key not in before:
                self.added_this_turn.add(text)
            former_text, former_status = before.get(key, ("", ""))
            if text and (text != former_text or status != former_status):
                changes.append(Change(former_text, text, status))
        return changes


def replay(journal_lines: list[bytes]) -> TodoList:
    """Return the agent's list as it stood after some events. Only those about todos are decoded."""
    todos = TodoList()
    todo_mark = journal.mark(Kind.TODO).rstrip(b'"')  # Without its quote, it finds TODOS too.
    prompt_mark = journal.mark(Kind.PROMPT)
    for line in journal_lines:
        event = events.decode(line) if todo_mark in line else None
        if event:
            todos.update(event)
        elif prompt_mark in line:
            todos.start_turn()
    return todos


def write(outline: Outline, branch: str, change: Change) -> None:
    """Add, reword, tick or delete a todo's line. A new one goes under `branch`."""
    line = Todo(change.text, done=change.status == "done").line()
    place = _find(outline, change.former_text or change.text)
    if not place:
        # If the agent had sent it before, a person has deleted it since.
        if not change.former_text and change.status != "dropped":
            outline.lines(TODOS, branch).append(line)
        return
    lines, index = place
    if change.status == "dropped":
        del lines[index]
        outline.drop_if_empty(TODOS)
    elif change.status == "done" or change.former_text:
        lines[index] = line


def move(outline: Outline, texts: set[str], old_branch: str, new_branch: str) -> None:
    """Move the todos with these texts from one branch's part to another's."""
    for section in outline.find(TODOS, old_branch):
        for line in list(section.lines):
            todo = Todo.read(line)
            if todo and todo.text in texts:
                section.lines.remove(line)
                outline.lines(TODOS, new_branch).append(line)
    outline.drop_if_empty(TODOS)


def _find(outline: Outline, text: str) -> tuple[list[str], int] | None:
    """Return the lines of the section that holds a todo, and its index among them."""
    for section in outline.find(TODOS):
        for index, line in enumerate(section.lines):
            todo = Todo.read(line)
            if todo and todo.text == text:
                return section.lines, index
    return None
