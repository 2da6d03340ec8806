"""Find sessions copied from a terminal, where glyphs stand in for the speakers' names."""

import re
from collections import defaultdict
from itertools import pairwise

from vault_tools.wiki.transcript import turns, voice
from vault_tools.wiki.transcript.page import Line, Page
from vault_tools.wiki.transcript.turns import Transcript, Turn

_HINTS = (*"⏺●✦⎿›▌└❯", "aider", "ollama", "applied")
_PROMPT = re.compile(r"(?:│ )?([>❯›▌]) ?\w")
_REPLY = re.compile(r"([⏺●✦•]) ?\S")
_TOOL = re.compile(
    r"⎿|[⏺●] \w+\(|[•●✔] (?:ran|explored|edited|updated plan|called)\b"
    r"|│ [✓✔] \w|\W{0,9}worked for \d"
)
_STATUS = re.compile(
    r"applied edit to |added \S+ to the chat|commit [0-9a-f]{7} |tokens: \S+ sent|aider v\d"
    r"|add .{1,200} to the chat\?|\$ aider\b|(?:main )?model: .{1,80} edit format|repo-map: "
)
_BANNER = re.compile(
    r"welcome to claude code|claude code v\d|openai codex|tips for getting started"
    r"|aider chat started at|ollama run "
)

_Mark = tuple[int, str, bool]  # the index of a line, its glyph, and whether it is the person's


def find(page: Page) -> Transcript | None:
    if not any(hint in page.plain for hint in _HINTS):
        return None
    blocks: dict[int, list[int]] = defaultdict(list)
    for index, line in enumerate(page.lines):
        blocks[line.block].append(index)
    for indexes in blocks.values():
        if len(indexes) < 2:
            continue
        run = _glyph_turns(page, indexes) or _repl_turns(page, indexes)
        if run and (transcript := _judge(page, run, _banner(page, indexes))):
            return transcript
    return None


def _banner(page: Page, indexes: list[int]) -> int | None:
    """The line near the top of a block where an agent's program announces itself."""
    return next((index for index in indexes[:15] if _BANNER.search(page.lines[index].plain)), None)


def _judge(page: Page, run: list[Turn], banner: int | None) -> Transcript | None:
    at, length = run[0].at, turns.total_size(run)
    if turns.is_trifling(page, at, length):
        return None
    start, count = at, max(turns.switches(run), len(run) // 2)
    if banner is not None and banner < at:
        start = banner
        count += 2  # A banner says as much as one more exchange.
    whole = at - start < 60 and turns.opens_page(page, start) and turns.closes_page(page, run)
    example = turns.is_example(page, start)
    if (whole and not example) or turns.long_enough(count, length, example):
        return turns.report(page, run, whole)
    return None


def _glyph_turns(page: Page, indexes: list[int]) -> list[Turn]:
    """Read sessions in which one glyph opens each prompt, and another each reply."""
    marks: list[_Mark] = []
    for index in indexes:
        line = page.lines[index]
        if reply := _REPLY.match(line.text):
            marks.append((index, reply[1], False))
        elif prompt := _PROMPT.match(line.text):
            marks.append((index, prompt[1], True))
        elif line.quoted:
            marks.append((index, ">", True))
    run = _turns(page, marks, indexes)
    replied = any(not turn.person for turn in run)
    return run if replied and _is_agent_session(page, run, indexes) else []


def _is_agent_session(page: Page, run: list[Turn], indexes: list[int]) -> bool:
    lines = [page.lines[index] for index in indexes]
    tool_calls = sum(_TOOL.match(line.plain) is not None for line in lines)
    if tool_calls >= 2 and any(line.text[0] in "⎿└│" for line in lines):
        return True
    prompts = [turn for turn in run if turn.person]
    asking = sum(voice.asks(turn.speech[:300]) for turn in prompts)
    if not asking:
        return False
    glyphs = {turn.name for turn in run}
    if tool_calls or "⏺" in glyphs or _banner(page, indexes) is not None:
        return True
    # The other glyphs are also bullets under a quotation, but bullets come in lists.
    count, replies = turns.switches(run), len(run) - len(prompts)
    return count >= 4 and replies <= count and glyphs != {">", "•"} and asking * 2 > len(prompts)


def _repl_turns(page: Page, indexes: list[int]) -> list[Turn]:
    """Read sessions that mark the person's lines and the program's status, but not the replies."""
    lines = [(index, page.lines[index]) for index in indexes]
    statuses = sum(_STATUS.match(line.plain) is not None for _, line in lines)
    if statuses >= 2 and any(line.quoted and _STATUS.match(line.plain) for _, line in lines):
        marks = [(i, "####", True) for i, line in lines if line.text.startswith("#### ")]
    elif statuses >= 3 or any("ollama run " in line.plain for _, line in lines[:3]):
        marks = [(i, ">", True) for i, line in lines if _is_request(line)]
    else:
        return []
    prompts = {index for index, _, _ in marks}
    marks += [(i + 1, "reply", False) for i in prompts if i + 1 not in prompts and i < indexes[-1]]
    return _turns(page, sorted(marks), indexes)


def _is_request(line: Line) -> bool:
    return line.quoted and voice.asks(line.plain[:300])


def _turns(page: Page, marks: list[_Mark], indexes: list[int]) -> list[Turn]:
    stop = indexes[-1] + 1 if page.lines[indexes[0]].block else len(page.lines)
    return [
        Turn(at, end, name, person, "\n".join(line.plain for line in page.lines[at:end]))
        for (at, name, person), (end, _, _) in pairwise([*marks, (stop, "", False)])
    ]
