"""Tell a raw conversation with an AI from a real note.

Each reader knows one way of writing a conversation down: `records`, `dialogue`, `copilot`,
`terminal`, `unlabelled`, `markers`, `prompts` and `article`. It looks for turns in a `Page`, asks
`voice` what they sound like, and asks `turns` whether they are more than a quotation and fill the
whole file.
`document` tells code, lists of fields and a guide's sections from turns.
"""

from vault_tools.wiki.transcript import (
    article,
    copilot,
    dialogue,
    markers,
    prompts,
    records,
    terminal,
    unlabelled,
)
from vault_tools.wiki.transcript.page import Page
from vault_tools.wiki.transcript.turns import Transcript

__all__ = ["Transcript", "find"]


def find(text: str, suffix: str = ".md") -> Transcript | None:
    """Return the conversation that `text` (decoded, LF line ends) holds, if any.

    The lower-case `suffix` is only a hint: a log pasted into a note counts too.
    """
    if suffix != ".canvas":
        return _search(Page(text))
    # Moving a canvas would lose its layout and its other cards, so it is never whole.
    for cards in records.canvas_readings(text):
        if transcript := _search(cards):
            return transcript._replace(whole=False)
    return _search(Page(text)) if '"nodes"' not in text else None


def _search(page: Page) -> Transcript | None:
    # Messages quote other conversations, so the one that starts first is the outermost.
    readings = (reader.find(page) for reader in (records, dialogue, copilot, terminal, unlabelled))
    first = min(filter(None, readings), key=lambda each: (each.line, not each.whole), default=None)
    return first or markers.find(page) or prompts.find(page) or article.find(page)
