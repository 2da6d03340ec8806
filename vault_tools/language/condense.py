"""The point of a long text: its start, its end, and the sentences that ask or conclude."""

import re
from collections.abc import Iterator
from itertools import groupby

from vault_tools.system import text

GAP = "…"
SHORT_CHARS = 250  # In less, the start of a report says more than its two ends.
_SENTENCE_END = r"(?<=[.!?])(?<!\betc\.)(?:(?<!\b\w\.)\s+(?=[^a-z])|(?<=[a-z]{2}[.!?]) +)"
_ASKS = (
    r"(?i)\b(?:(?:can|could|would) (?:you|we)|please|i (?:want|need|would like)|i'd like|let'?s"
    r"|we (?:need|should)|your task|peux-tu|pouvez-vous|je (?:veux|voudrais)|il faut|merci de)\b"
)
_CONSTRAINS = (
    r"(?i)\b(?:must|should(?:n'?t)?|never|always|do not|don'?t|instead|make sure|ensure|keep"
    r"|rather|prefer|only|doit|doivent|jamais|toujours|plut[oô]t|au lieu)\b"
)
_CONCLUDES = (
    r"(?i)\b(?:conclusion|root cause|the (?:cause|issue|problem|fix|bug) (?:is|was)|in short"
    r"|summary|bottom line|next steps?|remain\w*|still|not yet|left to do|recommend\w*|blocked"
    r"|fail\w*|en r[eé]sum[eé]|la cause|il reste|prochaine [eé]tape)\b"
)
_PASTED = (
    r"""\s*(?:at |File "|[$❯>+|│⎿{}\[]|//|\d+[-:/]\d+[-:/ ]|\w+=\S|\S+:\d+)"""
    r"|.*(?:[{};]|:\d+\)?)$|\t| {4}\s*[^\s*-]"
)


def asks(sentence: str) -> bool:
    return bool(re.search(_ASKS, sentence))


def constrains(sentence: str) -> bool:
    return bool(re.search(_CONSTRAINS, sentence))


def sentences(line: str) -> list[str]:
    return re.split(_SENTENCE_END, line.strip())


def request(content: str, limit: int) -> str:
    if len(content) <= limit:
        return content
    return _within(without_traces(content), limit, f"{_ASKS}|{_CONSTRAINS.removeprefix('(?i)')}")


def report(content: str, limit: int) -> str:
    if len(content) <= limit:
        return content
    if limit < SHORT_CHARS:
        return text.cut(content, limit)
    return _within(without_traces(content), limit, _CONCLUDES)


def is_pasted(line: str) -> bool:
    """Does it look like a line of a log, a trace or code?"""
    return bool(re.match(_PASTED, line[:500]))


def without_traces(content: str) -> str:
    """Each run of pasted lines as its first and its last."""
    kept = []
    for pasted, run in groupby(filter(str.strip, content.split("\n")), is_pasted):
        lines = list(run)
        if pasted and len(lines) > 2:
            lines = [lines[0], GAP, lines[-1]]
        kept += [text.cut(line, 160) for line in lines] if pasted else lines
    return "\n".join(kept)


def _within(content: str, limit: int, telling: str) -> str:
    """Whole sentences in their order. The start, the end and the `telling` ones take turns."""
    if len(content) <= limit:
        return content
    pieces = list(_pieces(content, max(limit // 2 - 2, 1)))
    middle = [index for index, piece in enumerate(pieces) if re.search(telling, piece)]
    forwards, backwards = range(len(pieces)), range(len(pieces))[::-1]
    last = len(pieces[-1]) + len(GAP) + 1  # Paid for first, or a long start would crowd it out.
    shares = [(forwards, 0.4), (backwards, 0.3 - last / limit), (middle[::-1], 0.3), (forwards, 1)]
    chosen, room, carried = {forwards[-1]}, limit - last, 0.0
    for queue, share in shares:
        allowance = share * limit + carried
        for index in (index for index in queue if index not in chosen):
            alone = not {index - 1, index + 1} & chosen
            cost = len(pieces[index]) + (len(GAP) + 1 if alone else 0)
            if cost > room or allowance <= 0:
                break
            chosen.add(index)
            room, allowance = room - cost, allowance - cost
        carried = allowance
    return "".join(_joined(pieces, chosen)).strip() if room >= 0 else text.cut(content, limit)


def _pieces(content: str, longest: int) -> Iterator[str]:
    """Sentences, each with the white space after it. A very long one comes in several pieces."""
    for line in content.splitlines(keepends=True):
        ends = [gap.end() for gap in re.finditer(_SENTENCE_END, line)]
        for start, end in zip([0, *ends], [*ends, len(line)], strict=True):
            while end - start > longest:
                cut = line.rfind(" ", start + 1, start + longest) + 1 or start + longest
                yield line[start:cut]
                start = cut
            yield line[start:end]


def _joined(pieces: list[str], chosen: set[int]) -> Iterator[str]:
    for kept, run in groupby(range(len(pieces)), chosen.__contains__):
        indexes = list(run)
        if kept:
            yield from (pieces[index] for index in indexes)
        else:
            yield GAP + ("\n" if pieces[indexes[-1]].endswith("\n") else " ")


def plan(content: str, limit: int) -> str:
    """Its outline, without code."""
    from vault_tools.formats import markdown

    lines = content.split("\n")
    code = markdown.code_lines(lines)
    return outline("\n".join(line for i, line in enumerate(lines) if i not in code), limit)


def outline(content: str, limit: int) -> str:
    """Of a text without code: its headings, each with the first lines that there is room for."""
    lines = [text.cut(line.strip(), 240) for line in content.split("\n") if _is_prose(line)]
    depths, depth = [], 0  # How far each line is from the heading above it.
    for line in lines:
        depth = 0 if line.startswith("#") else depth + 1
        depths.append(depth)
    chosen, room = [], limit
    for index in sorted(range(len(lines)), key=depths.__getitem__):
        if (room := room - len(lines[index]) - 1) < 0:
            break
        chosen.append(index)
    return "\n".join(lines[index] for index in sorted(chosen)) or text.cut(content, limit)


def _is_prose(line: str) -> bool:
    return any(map(str.isalpha, line)) and not line.lstrip().startswith(("|", "```", "~~~"))
