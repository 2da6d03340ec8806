"""Taking a turn, or a sentence of one, out of a session's note, by the ids in its tags."""

from collections.abc import Callable, Collection

from vault_tools.formats import notes
from vault_tools.memory.session import entries, outline, quotes, tags
from vault_tools.memory.session.lines import Command, Turn, file_in
from vault_tools.memory.session.outline import Outline
from vault_tools.memory.session.turn_writer import take_goal_into

# Commits and the moves of branches are in git anyway, and stay.
_ERASED_LISTS = (outline.TODOS, outline.NOTES, outline.COMMANDS)


def ids_by_turn(body: Outline) -> dict[int, set[str]]:
    """Return the events that the tags give to each turn, by its number."""
    ids: dict[int, set[str]] = {}
    for _, lines in entries.each_turn(body):
        own = ids.setdefault(Turn.read(lines[:1]).number, set())
        for line in lines:
            own.update(tags.read(line).ids)
    for section, index in entries.list_lines(body):
        tag = tags.read(section.lines[index])
        if tag.turns and section.name in (*_ERASED_LISTS, outline.FILES):
            ids.setdefault(tag.turn, set()).update(tag.ids)
    return ids


def erase(body: Outline, event_ids: Collection[str], number: int = 0) -> None:
    """Remove what some events of one turn wrote. Its heading stays, to keep the numbers.

    What a person wrote in the turn goes too, if the turn is named by `number` or still has text.
    """
    for section, lines in entries.each_turn(body):
        turn = Turn.read(lines)
        is_it = turn.id in event_ids or turn.number == number
        erased = []
        for quote in quotes.every(lines):
            if any(one in event_ids for one in quote.tag.ids) or (is_it and not quote.tag.ids):
                erased.append(quote)
        for quote in reversed(erased):
            quotes.rewrite(lines, quote, "")
        if not is_it:
            continue
        if turn.is_goal:
            for goal in body.find(outline.GOAL, section.branch):
                goal.lines.clear()
        if erased or turn.is_goal or turn.number == number:
            lines[1:] = _only_ours(lines)
        number = turn.number
    _erase_from_lists(body, event_ids, number)
    for name in (outline.GOAL, outline.FILES, *_ERASED_LISTS):
        body.drop_if_empty(name)


def reword(body: Outline, event_id: str, change: Callable[[str], str]) -> None:
    """Change the request or the decisions that an event wrote. A goal so changed is one no more."""
    for section, lines in entries.each_turn(body):
        is_its_turn = tags.read(lines[0]).id == event_id
        if is_its_turn and Turn.read(lines).is_goal:
            goals = body.find(outline.GOAL, section.branch)
            goal = notes.unquote([line for one in goals for line in one.lines])
            if change(goal) != goal:
                take_goal_into(lines, goals)
        for quote in reversed(quotes.every(lines)):
            is_its_request = is_its_turn and quote.mark == quotes.REQUEST
            text = notes.unquote([lines[index] for index in quote.indexes])
            if (is_its_request or event_id in quote.tag.ids) and change(text) != text:
                quotes.rewrite(lines, quote, change(text))
    body.drop_if_empty(outline.GOAL)


def _only_ours(lines: list[str]) -> list[str]:
    """Return a turn's quotes and its state, with nothing that a person wrote around them."""
    marks = set(map(quotes.mark_of, lines))
    kept = ["", quotes.REWOUND] if quotes.REWOUND in marks else []
    for quote in quotes.every(lines):
        kept += quotes.written(quote.mark, quote.text(lines), quote.tag._replace(added=()))
    if quotes.OPEN in marks:
        kept += ["", quotes.OPEN]
    return kept if lines[-1] else [*kept, ""]


def _erase_from_lists(body: Outline, event_ids: Collection[str], number: int) -> None:
    for section in body.sections:  # A person may have moved lines, or renamed their list.
        if section.name not in outline.ORDER:
            section.lines = [line for line in section.lines if tags.read(line).id not in event_ids]

    paths = set()
    for section, index in reversed(list(entries.list_lines(body))):
        line = section.lines[index]
        tag = tags.read(line)
        if section.name in _ERASED_LISTS and tag.id in event_ids:
            del section.lines[index]
        elif section.name == outline.FILES and number in tag.turns:
            others = tuple(turn for turn in tag.turns if turn != number)
            if others:
                section.lines[index] = tags.replace(line, tag._replace(turns=others))
            elif tag.id in event_ids:
                paths.add(file_in(section.lines.pop(index)))

    for section in body.find(outline.COMMANDS):  # A failure names the files edited since.
        for index, line in enumerate(section.lines):
            run = Command.read(line)
            if run and paths.intersection(run.changed):
                kept = tuple(path for path in run.changed if path not in paths)
                section.lines[index] = tags.put(run._replace(changed=kept).line(), tags.read(line))
