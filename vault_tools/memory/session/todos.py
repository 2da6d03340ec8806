"""An agent's todo list, replayed from its events so that only changes reach the note."""

from typing import Any


class TodoList:
    """The agent's todos by task id (by text, where it sends whole lists)."""

    def __init__(self) -> None:
        self.tasks: dict[str, tuple[str, str]] = {}
        self.fresh: set[str] = set()  # The texts of those added in this turn.

    def update(self, event: dict[str, Any]) -> list[tuple[str, str, str]]:
        """What changed, as (former text, text, status)."""
        before = dict(self.tasks)
        if event["event"] == "prompt":
            self.fresh = set()
            return []
        if event["event"] == "todos":
            self.tasks = {text: (text, status) for text, status in event["todos"] if text}
        else:
            task = event.get("task", "")
            text, status = before.get(task, ("", "open"))
            self.tasks[task] = (event.get("text", text), event.get("status", status))
        self.fresh |= {text for task, (text, _) in self.tasks.items() if task not in before}
        gone = (old for task, old in before.items() if task not in self.tasks)
        return [(text, text, "dropped") for text, status in gone if status == "open"] + [
            (before.get(task, ("", ""))[0], text, status)
            for task, (text, status) in self.tasks.items()
            if text and before.get(task) != (text, status)
        ]
