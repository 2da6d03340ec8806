"""Find chats by the layout of the client that they come from.

There are three: the files that Obsidian's Copilot plugin saves, sessions copied from a terminal,
and text copied from a chat window.
"""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from vault_tools.redact.spans import contains_any
from vault_tools.wiki.transcript import document, turns, voice
from vault_tools.wiki.transcript.page import Line, Page, drop_accents, plain_text
from vault_tools.wiki.transcript.turns import Transcript, Turn

_COPILOT_LABEL = re.compile(r"(?:#+ )?\*\*(user|ai)\*\*:")
_COPILOT_STAMP = "[timestamp: "
_SHORTEST_COPILOT_REPLY = 400  # bytes

# One of these is on any page that holds a terminal session.
_TERMINAL_HINTS = (*"⏺●✦⎿›▌└❯", "aider", "ollama", "applied")
_PROMPT_GLYPH = re.compile(r"(?:│ )?([>❯›▌]) ?\w")
_REPLY_GLYPH = re.compile(r"([⏺●✦•]) ?\S")
_TOOL_LINES = (
    "⎿",  # a tool's result
    r"[⏺●] \w+\(",  # ⏺ Bash(ls)
    r"[•●✔] (?:ran|explored|edited|updated plan|called)\b",
    r"│ [✓✔] \w",  # │ ✔ ReadFile
    r"\W{0,9}worked for \d",
)
_TOOL = re.compile("|".join(_TOOL_LINES))
_AIDER_STATUS_LINES = (
    "applied edit to ", r"added \S+ to the chat", "commit [0-9a-f]{7} ", r"tokens: \S+ sent",
    r"aider v\d", r"add .{1,200} to the chat\?", r"\$ aider\b",
    "(?:main )?model: .{1,80} edit format", "repo-map: ",
)  # fmt: skip
_AIDER_STATUS = re.compile("|".join(_AIDER_STATUS_LINES))
_BANNERS = (
    "welcome to claude code", r"claude code v\d", "openai codex", "tips for getting started",
    "aider chat started at", "ollama run ",
)  # fmt: skip
_BANNER = re.compile("|".join(_BANNERS))

# One of these is on any page that has enough buttons and footers.
_WINDOW_HINTS = (
    "mistakes", "erreurs", "r2cdn", "⁂", "from perplexity", "thought for", "copy code",
    "copier le", "copyedit", "show thinking", "ai-generated",
)  # fmt: skip
_BUTTONS = (
    "retry", "regenerate(?: response)?", "réessayer", "copy code", "copier le code", "copyedit",
    "show thinking", "show drafts", "afficher le raisonnement", "searched the web",
    r"(?:thought|reasoned) for (?:\d|a |an )[\w ]{1,20}",
)  # fmt: skip
_BUTTON = re.compile(drop_accents(f"(?:{'|'.join(_BUTTONS)})$"))
_FOOTERS = (
    r"\W?\w+ (?:can make mistakes|peut (?:faire|commettre) des erreurs)[.,] .{0,90}$",
    r"answer from perplexity: \S+$",
    r"ai-generated(?: content)?(?:, for reference| may be) .{0,30}$",
    r'<img src="https://r2cdn\.perplexity\.ai/',
    "<div [^<>]{0,60}>⁂",
)
_FOOTER = re.compile("|".join(_FOOTERS))


class _Start(NamedTuple):
    """The first line of a turn."""

    at: int
    name: str  # its label or glyph
    person: bool


def _cut_into_turns(page: Page, starts: list[_Start], stop: int) -> list[Turn]:
    """Return a turn from each start to the next. The last one ends at line `stop`."""
    run = []
    for start, following in pairwise([*starts, _Start(stop, "", False)]):
        speech = plain_text(page.lines[start.at : following.at])
        run.append(Turn(start.at, following.at, start.name, start.person, speech))
    return run


# Obsidian Copilot


def find_copilot_chat(page: Page) -> Transcript | None:
    """Find a chat that the Copilot plugin saved, whatever its messages say.

    A message starts with `**user**:` or `**ai**:`. Early versions wrote nothing else; later ones
    write frontmatter and end each message with a `[Timestamp: ...]` line. The plugin also saves
    a prompt that got no reply, and a reply to a command, whose prompt it hides.
    """
    if "**user**:" not in page.text and "**ai**:" not in page.text:
        return None
    run = _copilot_messages(page)
    if not run or page.lines[run[0].at].block:
        return None
    if not turns.opens_page(page, run[0].at):
        if _stamped_size(run) < turns.LONGEST_QUOTATION:
            return None
        return turns.report(page, run, whole=False)
    if all(page.lines[turn.end - 1].plain.startswith(_COPILOT_STAMP) for turn in run):
        return turns.report(page, run, whole=not turns.is_annotated(page, run))
    if f"\n{_COPILOT_STAMP}" in run[0].speech:  # Someone has written after a message.
        return turns.report(page, run, whole=False)
    if _is_early_copilot_format(page, run):
        return turns.report(page, run, turns.fills_page(page, run))
    return None


def _copilot_messages(page: Page) -> list[Turn]:
    starts = []
    for at, line in enumerate(page.lines):
        label = _COPILOT_LABEL.match(line.text)
        if label:
            starts.append(_Start(at, label[1], person=label[1] == "user"))
    return _cut_into_turns(page, starts, len(page.lines))


def _stamped_size(run: list[Turn]) -> int:
    """Return the size of the messages that end with a timestamp."""
    size = 0
    for turn in run:
        message, _, _ = turn.speech.rpartition(f"\n{_COPILOT_STAMP}")
        size += turns.size(message)
    return size


def _is_early_copilot_format(page: Page, run: list[Turn]) -> bool:
    """Return whether the file has no header, and a reply too long to be a glossary's entry."""
    replies = [turn for turn in run if not turn.person]
    is_long = turns.total_size(replies) >= _SHORTEST_COPILOT_REPLY
    return run[0].at == 0 and is_long and not document.lists_fields(page, run)


# Terminals


def find_terminal_session(page: Page) -> Transcript | None:
    """Find a session copied from a terminal, where glyphs stand in for the speakers' names."""
    if not contains_any(page.plain, _TERMINAL_HINTS):
        return None
    blocks: dict[int, list[int]] = defaultdict(list)
    for at, line in enumerate(page.lines):
        blocks[line.block].append(at)
    for indexes in blocks.values():
        if len(indexes) < 2:
            continue
        run = _glyph_turns(page, indexes) or _repl_turns(page, indexes)
        if not run:
            continue
        transcript = _judge_session(page, run, _find_banner(page, indexes))
        if transcript:
            return transcript
    return None


def _find_banner(page: Page, indexes: list[int]) -> int | None:
    """Return the line near the top of a block where an agent's program announces itself."""
    for at in indexes[:15]:
        if _BANNER.search(page.lines[at].plain):
            return at
    return None


def _judge_session(page: Page, run: list[Turn], banner: int | None) -> Transcript | None:
    """Return the session as a transcript if it fills the page, or exceeds a quotation."""
    first = run[0].at
    length = turns.total_size(run)
    if turns.is_negligible(page, first, length):
        return None
    start = first
    count = max(turns.count_turns(run), len(run) // 2)
    if banner is not None and banner < first:
        start = banner
        count += 2  # A banner says as much as one more exchange.
    whole = first - start < 60 and turns.opens_page(page, start) and turns.closes_page(page, run)
    example = turns.is_example(page, start)
    if (whole and not example) or turns.long_enough(count, length, example):
        return turns.report(page, run, whole)
    return None


def _glyph_turns(page: Page, indexes: list[int]) -> list[Turn]:
    """Read a session in which one glyph opens each prompt, and another each reply."""
    starts = []
    for at in indexes:
        line = page.lines[at]
        reply = _REPLY_GLYPH.match(line.text)
        prompt = _PROMPT_GLYPH.match(line.text)
        if reply:
            starts.append(_Start(at, reply[1], person=False))
        elif prompt:
            starts.append(_Start(at, prompt[1], person=True))
        elif line.quoted:
            starts.append(_Start(at, ">", person=True))
    if all(start.person for start in starts):
        return []
    run = _cut_into_turns(page, starts, _end_of_session(page, indexes))
    return run if _is_agent_session(page, run, indexes) else []


def _is_agent_session(page: Page, run: list[Turn], indexes: list[int]) -> bool:
    """Return whether the glyphs are an agent's, and not a list's bullets."""
    lines = [page.lines[at] for at in indexes]
    tool_calls = sum(_TOOL.match(line.plain) is not None for line in lines)
    if tool_calls >= 2 and any(line.text[0] in "⎿└│" for line in lines):
        return True
    prompts = [turn for turn in run if turn.person]
    asking = sum(voice.asks(turn.speech[:300]) for turn in prompts)
    if not asking:
        return False
    glyphs = {turn.name for turn in run}
    if tool_calls or "⏺" in glyphs or _find_banner(page, indexes) is not None:
        return True
    # The other glyphs are also bullets under a quotation, but bullets come in lists.
    count = turns.count_turns(run)
    replies = len(run) - len(prompts)
    return count >= 4 and replies <= count and glyphs != {">", "•"} and asking * 2 > len(prompts)


def _repl_turns(page: Page, indexes: list[int]) -> list[Turn]:
    """Read a session that marks the person's lines and the program's status, but no reply."""
    lines = page.lines
    statuses = [lines[at] for at in indexes if _AIDER_STATUS.match(lines[at].plain)]
    if len(statuses) >= 2 and any(line.quoted for line in statuses):  # Aider's history file
        glyph = "####"
        prompts = {at for at in indexes if lines[at].text.startswith("#### ")}
    elif len(statuses) >= 3 or any("ollama run " in lines[at].plain for at in indexes[:3]):
        glyph = ">"
        prompts = {at for at in indexes if _is_quoted_request(lines[at])}
    else:
        return []
    starts = []
    for at in sorted(prompts):
        starts.append(_Start(at, glyph, person=True))
        if at + 1 not in prompts and at < indexes[-1]:
            starts.append(_Start(at + 1, "reply", person=False))
    return _cut_into_turns(page, starts, _end_of_session(page, indexes))


def _is_quoted_request(line: Line) -> bool:
    return line.quoted and voice.asks(line.plain[:300])


def _end_of_session(page: Page, indexes: list[int]) -> int:
    """Return the end of the fence or comment that holds these lines, or else of the page."""
    if page.lines[indexes[0]].block:
        return indexes[-1] + 1
    return len(page.lines)


# Chat windows


def find_copied_window(page: Page) -> Transcript | None:
    """Find the buttons and notices that come along when a chat window is copied."""
    if len(page.plain) < 500 or not contains_any(page.plain, _WINDOW_HINTS):
        return None
    numbers = []
    has_footer = False
    for line in page.lines:
        if line.block:
            continue
        if _BUTTON.match(line.plain):
            numbers.append(line.number)
        elif _FOOTER.match(line.plain):
            numbers.append(line.number)
            has_footer = True
    if len(numbers) < 2:
        return None
    if not has_footer and not (len(numbers) > 2 and voice.sounds_like_assistant(page.plain)):
        return None
    what = f"{len(numbers)} buttons and notices copied from a chat window"
    return turns.cite(what, numbers, whole=False)
