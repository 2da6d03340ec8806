"""Tell a raw conversation with an AI from a real note.

Each reader knows one way of writing a conversation down:

- `records`: JSON and JSON Lines
- `dialogue`: turns under labels such as "User:" and "Assistant:"
- `clients`: Obsidian Copilot's saved chats, terminal sessions and copied chat windows
- `markers`: turns under markup that we do not know, but that recurs
- `prompts`: chats in which only the prompts are set off
- `article`: a chat that its author has spread through an article

A reader first asks `prefilter` whether the `Page` is worth reading, and then looks for turns in
it. `voice` tells what they sound like, and `document` whether they are really code, fields or a
guide's sections. `turns` tells whether they are more than a quotation, and fill the whole file.
The words that they look for are data, which `words` reads from the language files.
"""

from vault_tools.wiki.transcript import article, clients, dialogue, markers, prompts, records
from vault_tools.wiki.transcript.page import Page
from vault_tools.wiki.transcript.turns import Transcript

__all__ = ["Transcript", "find"]


def find(text: str, suffix: str = ".md") -> Transcript | None:
    """Return the conversation that `text` (decoded, LF line ends) holds, if any.

    The lower-case `suffix` is only a hint: a log pasted into a note counts too.
    """
    if suffix != ".canvas":
        return _search(Page(text))
    for page in records.canvas_pages(text):
        transcript = _search(page)
        if transcript:
            # Moving a canvas would lose its layout and its other cards, so it is never whole.
            return transcript._replace(whole=False)
    if '"nodes"' in text:
        return None
    return _search(Page(text))  # It is a canvas only by its name.


def _search(page: Page) -> Transcript | None:
    results = [
        records.find(page),
        dialogue.find(page),
        clients.find_copilot_chat(page),
        clients.find_terminal_session(page),
        prompts.find_under_header(page) or clients.find_copied_window(page),
    ]
    found = [transcript for transcript in results if transcript]
    if found:
        # Messages quote other conversations, so the one that starts first is the outermost.
        return min(found, key=lambda transcript: (transcript.line, not transcript.whole))
    return markers.find(page) or prompts.find_hasty(page) or article.find(page)
