"""Find the chats that Obsidian's Copilot plugin saves, by their layout alone.

A message starts with `**user**:` or `**ai**:`. Early versions wrote nothing else; later ones
write frontmatter and end each message with a `[Timestamp: ...]` line. The plugin also saves
a prompt that got no reply, and a reply to a command, whose prompt it hides.
"""

import re
from itertools import pairwise

from vault_tools.wiki.transcript import document, turns
from vault_tools.wiki.transcript.page import Page
from vault_tools.wiki.transcript.turns import Transcript, Turn

_LABEL = re.compile(r"(?:#+ )?\*\*(user|ai)\*\*:")
_STAMP = "[timestamp: "
_SHORTEST_REPLY = 400  # bytes


def find(page: Page) -> Transcript | None:
    """Return the saved chat in `page`, whatever its messages say."""
    if "**user**:" not in page.text and "**ai**:" not in page.text:
        return None
    run = _messages(page)
    if not run or page.lines[run[0].at].block:
        return None
    if not turns.opens_page(page, run[0].at):
        return turns.report(page, run, whole=False) if _is_long_paste(run) else None
    if all(page.lines[turn.end - 1].plain.startswith(_STAMP) for turn in run):
        return turns.report(page, run, whole=not turns.is_annotated(page, run))
    if f"\n{_STAMP}" in run[0].speech:  # Someone has written after a message.
        return turns.report(page, run, whole=False)
    if _is_early_format(page, run):
        return turns.report(page, run, turns.fills_page(page, run))
    return None


def _messages(page: Page) -> list[Turn]:
    """Cut the page at each of the plugin's labels."""
    names = {}
    for at, line in enumerate(page.lines):
        if label := _LABEL.match(line.text):
            names[at] = label[1]
    run = []
    for at, end in pairwise([*names, len(page.lines)]):
        speech = "\n".join(line.plain for line in page.lines[at:end])
        run.append(Turn(at, end, names[at], names[at] == "user", speech))
    return run


def _is_long_paste(run: list[Turn]) -> bool:
    """Whether the messages that end with a timestamp are more than a quotation."""
    stamped = (turn.speech.rpartition(f"\n{_STAMP}")[0] for turn in run)
    return sum(map(turns.size, stamped)) >= turns.LONGEST_QUOTATION


def _is_early_format(page: Page, run: list[Turn]) -> bool:
    """Whether the file has no header at all, and a reply too long to be a glossary's entry."""
    replies = [turn for turn in run if not turn.person]
    is_long = turns.total_size(replies) >= _SHORTEST_REPLY
    return run[0].at == 0 and is_long and not document.lists_fields(page, run)
