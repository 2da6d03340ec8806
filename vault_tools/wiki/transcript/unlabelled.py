"""Find chats that name no speaker: exports that only set off the prompts, and copied web pages."""

import re

from vault_tools.wiki.transcript import turns, voice
from vault_tools.wiki.transcript.page import Page
from vault_tools.wiki.transcript.screen import announces_chat
from vault_tools.wiki.transcript.turns import Transcript, Turn

# One of these is on any page that has enough controls.
_HINTS = (
    "mistakes",
    "erreurs",
    "r2cdn",
    "⁂",
    "from perplexity",
    "thought for",
    "copy code",
    "copier le",
    "copyedit",
    "show thinking",
    "ai-generated",
)
_NUMBERED = re.compile(r"#{1,6} \W{0,4}(?:chat|turn|message|prompt|exchange|round)[ -]#?\d+$")
_CONTROL = re.compile(
    r"(?P<button>(?:retry|regenerate(?: response)?|réessayer|copy code|copier le code|copyedit"
    r"|show thinking|show drafts|afficher le raisonnement|searched the web"
    r"|(?:thought|reasoned) for (?:\d|a |an )[\w ]{1,20})$)"
    r"|(?P<footer>\W?\w+ (?:can make mistakes|peut (?:faire|commettre) des erreurs)[.,] .{0,90}$"
    r"|answer from perplexity: \S+$|ai-generated(?: content)?(?:, for reference| may be) .{0,30}$"
    r'|<img src="https://r2cdn\.perplexity\.ai/|<div [^<>]{0,60}>⁂)'.replace("é", "")
)


def find(page: Page) -> Transcript | None:
    return _set_off_prompts(page) or _controls(page)


def _set_off_prompts(page: Page) -> Transcript | None:
    """Find prompts set off as quotations or headings, under a header that announces a chat."""
    if not announces_chat(page.plain) or not voice.names_chat(turns.header(page, 25)):
        return None
    lines = page.lines
    numbered, answered = [], []
    for at in range(page.body, len(lines) - 1):
        line, after = lines[at], lines[at + 1]
        if line.block:
            continue
        if _NUMBERED.match(line.plain) and after.quoted:
            numbered.append(at)
        elif (
            (line.quoted or turns.is_heading(line))
            and not after.quoted
            and voice.asks(line.plain[:300])
            and voice.assists(after.plain[:300])
        ):
            answered.append(at)
    prompts = max(numbered, answered, key=len)
    if len(prompts) < 2:
        return None
    ends = [*prompts[1:], len(lines)]
    run = [
        Turn(at, end, "", False, "\n".join(line.plain for line in lines[at:end]))
        for at, end in zip(prompts, ends, strict=True)
    ]
    whole = turns.fills_page(page, run)
    what = f"{len(prompts)} prompts, each with its reply, under a chat's header"
    return turns.cite(what, [lines[at].number for at in prompts], whole)


def _controls(page: Page) -> Transcript | None:
    """Find the buttons and notices that come along when a chat window is copied."""
    if not any(hint in page.plain for hint in _HINTS):
        return None
    controls = [
        (line.number, match.lastgroup)
        for line in page.lines
        if not line.block and (match := _CONTROL.match(line.plain))
    ]
    kinds = [kind for _, kind in controls]
    if len(controls) < 2 or len(page.plain) < 500:
        return None
    if "footer" not in kinds and not (len(controls) > 2 and voice.assists(page.plain)):
        return None
    what = f"{len(controls)} buttons and notices copied from a chat window"
    return turns.cite(what, [number for number, _ in controls], False)
