"""Closing an open todo or a failure by hand. It changes the note, as a person's own edit would."""

from collections.abc import Iterator

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import scan
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session import outline
from vault_tools.memory.session.lines import Command, Todo
from vault_tools.memory.session.model import Part, Session
from vault_tools.system import text
from vault_tools.system.errors import UsageError, VaultError


def close(catalog: Catalog, parts: list[Part], words: str) -> list[str]:
    """Close the one item that some words name, in each of these parts. Returns its text."""
    if not (wanted := _key(words)):
        raise UsageError("give some words of the todo or of the failing command")
    parts = _with_what_was_carried_here(parts)
    items = {(name, detail): part for part in parts for name, detail in _open_items(part)}
    names = [name for name, _ in items if _key(name) == wanted]
    names = names or [name for name, detail in items if _mentions(f"{name} {detail}", wanted)]
    if not names:
        raise VaultError("no open todo or failure here has those words; see `vault-memory resume`")
    if len(distinct := {_key(name): name for name in names}) > 1:
        listed = "; ".join(f"“{text.line(name, 60)}”" for name in list(distinct.values())[:4])
        raise VaultError(f"that could be {listed}; give more of its words")
    for part in parts:
        if any(name in names for name, _ in _open_items(part)):
            notes.update(part.session.path, lambda note: _with_closed(note, names))
            scan.take_in(catalog, part.session.path)
    return names[:1]


def open_todos(parts: list[Part]) -> list[str]:
    every = (todo for part in _with_what_was_carried_here(parts) for todo in part.todos)
    return [todo.text for todo in every if not todo.done]


def _with_what_was_carried_here(parts: list[Part]) -> list[Part]:
    """The block also shows what the latest session left open before it changed branch."""
    if not (latest := next((part for part in parts if part.talks), None)):
        return parts
    own = latest.session.parts
    return list(dict.fromkeys([*parts, *own[: own.index(latest)]]))


def _key(words: str) -> str:
    return " ".join(text.comparable(words).replace("`", "").split()).rstrip(".")


def _mentions(item: str, wanted: str) -> bool:
    return all(word.strip(":") in _key(item) for word in wanted.split())


def _open_items(part: Part) -> Iterator[tuple[str, str]]:
    """(its text, what else may name it)."""
    yield from ((todo.text, "") for todo in part.todos if not todo.done)
    yield from ((run.command, run.why) for run in part.commands if run.outcome == "failed")


def _with_closed(note: Note, names: list[str]) -> Note:
    session = Session(note)
    for section in session.outline.find(outline.TODOS):
        for index, todo in enumerate(map(Todo.read, section.lines)):
            if todo and not todo.done and todo.text in names:
                section.lines[index] = Todo(todo.text, done=True).line()
    for section in session.outline.find(outline.COMMANDS):
        for index, run in enumerate(map(Command.read, section.lines)):
            if run and run.outcome == "failed" and run.command in names:
                section.lines[index] = run._replace(outcome="closed", changed=()).line()
    return session.note_with_new_body()
