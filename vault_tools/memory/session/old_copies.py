"""Taking out of an old copy of a note, which an editor has saved, what was taken out since.

A text in that copy is an earlier version if the journal has its checksum, or shows that words of
it were forgotten. Any other difference is a new edit, and stays.
"""

from vault_tools.capture import events
from vault_tools.capture.events import GONE
from vault_tools.formats import notes
from vault_tools.memory.session import entries, outline, quotes, tags
from vault_tools.memory.session.lines import Turn
from vault_tools.memory.session.outline import Outline
from vault_tools.memory.session.replay import Replay


def sum_of(text: str) -> str:
    """Return what an edited event remembers of a text's earlier version."""
    return events.checksum(text)[:5]


def line_sum(name: str, line: str) -> str:
    """Return `sum_of` for a list line, whatever its tick and its details."""
    return sum_of(" ".join([entries.subject(name, line), *entries.prose(name, line)]))


def catch_up(body: Outline, replay: Replay) -> None:
    """Give each text that is an earlier version the words that its journal now has."""
    earlier = {one for event in replay.timeline for one in event.was.split()}
    texts = entries.quoted_texts(replay.session)
    # `forget` leaves no checksum.
    forgotten = {one.id for one in replay.timeline if GONE in one.text and not one.was}

    def current(mark: str, event_id: str, text: str) -> str:
        _, now = texts.get((mark, event_id), ((), ""))
        has_forgotten_words = event_id in forgotten and GONE not in text
        return now if has_forgotten_words or sum_of(text) in earlier else text

    for section, lines in entries.each_turn(body):
        turn = Turn.read(lines)
        for goal in body.find(outline.GOAL, section.branch) if turn.is_goal else ():
            text = notes.unquote(goal.lines)
            now = current(quotes.REQUEST, turn.id, text)
            if now != text:
                goal.lines = notes.quote(now) if now else []
        for quote in reversed(quotes.every(lines)):
            text = quote.text(lines)
            now = current(quote.mark, quote.tag.id or turn.id, text)
            if now != text:
                quotes.replace_text(lines, quote, now)
    _catch_up_lists(body, replay.session.outline, earlier)
    body.drop_if_empty(outline.GOAL)


def _catch_up_lists(body: Outline, captured: Outline, earlier: set[str]) -> None:
    now = {}
    for section, index in entries.list_lines(captured):
        now[section.name, tags.read(section.lines[index])._replace(turns=())] = section.lines[index]
    for section, index in reversed(list(entries.list_lines(body))):
        line = section.lines[index]
        tag = tags.read(line)
        if not tag.ids or line_sum(section.name, line) not in earlier:
            continue
        reworded = now.get((section.name, tag._replace(turns=())))
        if reworded and section.name != outline.FILES:  # Several files may share one tag.
            section.lines[index] = tags.replace(reworded, tag)
        else:
            del section.lines[index]
