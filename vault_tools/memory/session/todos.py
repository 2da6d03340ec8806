"""An agent's todo list, replayed from its events so that only changes reach the note."""

from typing import NamedTuple

from vault_tools.capture.events import Event
from vault_tools.runtimes.raw import Kind


class Change(NamedTuple):
    former_text: str  # Empty for a new todo.
    text: str
    status: str


class TodoList:
    """The agent's todos by task id (by text, where it sends whole lists)."""

    def __init__(self) -> None:
        self.tasks: dict[str, tuple[str, str]] = {}
        self.added_this_turn: set[str] = set()

    def start_turn(self) -> None:
        self.added_this_turn = set()

    def update(self, event: Event) -> list[Change]:
        before = dict(self.tasks)
        if event.kind == Kind.TODOS:
            self.tasks = {text: (text, status) for text, status in event.todos if text}
        else:
            text, status = before.get(event.task, ("", "open"))
            self.tasks[event.task] = (event.text or text, event.status or status)
        changes = [
            Change(text, text, "dropped")
            for task, (text, status) in before.items()
            if task not in self.tasks and status == "open"
        ]
        for task, (text, status) in self.tasks.items():
            if task not in before:
                self.added_this_turn.add(text)
            if text and before.get(task) != (text, status):
                changes.append(Change(before[task][0] if task in before else "", text, status))
        return changes
