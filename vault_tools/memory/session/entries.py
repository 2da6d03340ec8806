"""Finding the turns and the list lines of a note, and telling which are the same in two notes."""

from collections.abc import Iterator

from vault_tools.memory.session import outline, quotes, tags
from vault_tools.memory.session.lines import Command, Commit, Memo, Todo, file_in, list_item
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.outline import Outline, Section


def each_turn(body: Outline) -> Iterator[tuple[Section, list[str]]]:
    """Yield each turn's section and lines, the last first. A change to the lines is kept."""
    for section in body.find(outline.TURNS):
        for span in reversed(quotes.spans(section.lines)):
            lines = section.lines[span]
            yield section, lines
            section.lines[span] = lines


def list_lines(body: Outline) -> Iterator[tuple[Section, int]]:
    """Yield the section and the index of each line in the lists, whoever wrote it."""
    for section in body.sections:
        if section.name in outline.LISTS:
            for index, line in enumerate(section.lines):
                if list_item(line):
                    yield section, index


def event_ids(body: Outline) -> set[str]:
    """Return the id of every event that a tag names."""
    ids: set[str] = set()
    for section in body.sections:
        for line in section.lines:
            ids.update(tags.read(line).ids)
    return ids


def subject(name: str, line: str) -> str:
    """Return what a line of the list called `name` is about; nothing if it cannot be read."""
    if name == outline.TODOS:
        todo = Todo.read(line)
        return todo.text if todo else ""
    if name == outline.COMMANDS:
        run = Command.read(line)
        return run.command if run else ""
    if name == outline.COMMITS:
        commit = Commit.read(line)
        return commit.id if commit else ""
    if name == outline.FILES:
        return file_in(line)
    memo = Memo.read(line)
    return memo.text if memo else ""


def key(name: str, line: str) -> str:
    """Return what two versions of one list line share; nothing for a line of a person's.

    A list has one line for a command, a commit or a file, whichever event wrote it last.
    """
    tag = tags.read(line)
    if not tag.ids:
        return ""
    if name in (outline.COMMANDS, outline.COMMITS, outline.FILES):
        return subject(name, line)
    return tag.todo or tag.id


def prose(name: str, line: str) -> list[str]:
    """Return the captured texts of a list line that are not inline code."""
    if name == outline.COMMANDS:
        run = Command.read(line)
        return [run.why] if run else []
    if name == outline.COMMITS:
        commit = Commit.read(line)
        return [commit.subject] if commit else []
    return [subject(name, line)]


def quoted_texts(session: Session) -> dict[tuple[str, str], tuple[tuple[str, ...], str]]:
    """Return the events and the text of each quote and request, by its mark and its first event."""
    texts = {}
    for _, lines in each_turn(session.outline):
        for quote in quotes.every(lines):
            if quote.tag.ids:
                texts[quote.mark, quote.tag.id] = quote.tag.ids, quote.text(lines)
    for turn in session.every_turn:
        if turn.request:
            texts[quotes.REQUEST, turn.id] = (turn.id,), turn.request
    return texts
