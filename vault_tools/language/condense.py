"""Split a text into sentences, tell prose from pasted text, and shorten a text to its point."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from vault_tools.language import lexicon, matching
from vault_tools.system import text

GAP = "…"  # It stands where something was left out.
SHORT_CHARS = 250  # In less, the start of a report says more than its two ends.
PASTED_LINE_CHARS = 160
OUTLINE_LINE_CHARS = 240

_FULL_STOPS = "。！？؟।"  # Of other scripts. They need no space after them.
_PASTED_STARTS = ("$ ", "//", "/*", "@@", 'File "', *">|+{}│⎿⏺●❯✓✗⨯")
_LOG_LEVELS = {"ERROR", "ERR!", "WARN", "WARNING", "INFO", "DEBUG", "FAIL", "FAILED", "PASS"}
_LOG_LABELS = ("error:", "exception:", "warning:", "fatal:", "hint:", "panic:", "remote:")
_PLACEHOLDERS = ("[Image #", "[REDACTED:")  # They stand in a person's own line.
_PLACE_OR_TIME = r"\S+:\d+:|\d+[-:/]\d+[-:/]|\d+ +[+|]"
_LIKE_CODE = r"\w+=\S|\S+:\d|\d+[-:/]\d+ |.*:\d+\)?$"
_WORDS_IN_PROSE = 4  # So many plain words in a row are rare in code.


def sentences(line: str) -> list[str]:
    """Return the sentences of a line, without the space between them."""
    line = line.strip()
    return [line[start:end].rstrip() for start, end in sentence_spans(line)]


def sentence_spans(line: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence. The space after a sentence is part of it."""
    body = line[:-1]
    if line.isascii() and "." not in body and "!" not in body and "?" not in body:
        return [(0, len(line))]  # So are most prompts, and the hook then compiles no pattern.
    pattern = r"[.!?]\s+" if line.isascii() else rf"[.!?]\s+|[{_FULL_STOPS}]+\s*"
    spans = []
    start = 0
    for stop in re.finditer(pattern, line):
        if stop.end() < len(line) and _ends_a_sentence(line, stop):
            spans.append((start, stop.end()))
            start = stop.end()
    spans.append((start, len(line)))
    return spans


def _ends_a_sentence(line: str, stop: re.Match[str]) -> bool:
    following = line[stop.end()]
    if not stop[0].startswith("."):
        return following not in "」』）"
    word = line[max(stop.start() - 12, 0) : stop.start()].rpartition(" ")[2]
    if word[-2:-1] == "." and word[-1].isalnum():  # As in "e.g." and "z.B.".
        return False
    if stop.start() < 12 and len(list_number(line[:20])) == stop.end():
        return False
    if following.isupper():
        return True
    if word.endswith(".") and following.islower():  # As in "well... maybe".
        return False
    return word.lower() not in lexicon.in_any_language("@abbreviation")


def list_number(line: str) -> str:
    """Return the "1. " with which a line opens, together with any markup before it, or nothing."""
    number, dot, rest = line.partition(". ")
    if not dot or not number.lstrip(" #*-").isdigit():
        return ""
    return line.removesuffix(rest.lstrip())


def headline(content: str, limit: int) -> str:
    """Return the first sentence that says something, without markup, to serve as a title."""
    rows = [row for row in content.split("\n") if any(map(str.isalnum, row))]
    if not rows:
        return ""
    title = text.line(re.sub(r"^[#>*\s-]+|[`*]", "", rows[0]), 600)
    title = title.removeprefix(list_number(title))
    for sentence in sentences(title):
        for statement in re.split(r"(?<=;) ", sentence):
            if len(statement) > 12:
                return text.cut(statement.rstrip(" .;:!。"), limit)
    return text.cut(title.rstrip(" .;:!。"), limit)


def is_pasted(line: str) -> bool:
    """Return whether a line looks like code, a diff, a log, a trace or a quoted reply."""
    bare = line.strip()
    if line.startswith("\t") or (line.startswith("    ") and bare[:1] not in "*-"):
        return True
    if bare.startswith(_PASTED_STARTS) or bare.endswith(("{", ");")):
        return True
    if bare.startswith("#") and bare[1:2].isalpha():  # A comment or a directive, and no heading.
        return True
    if bare.startswith("["):
        return not bare.startswith(_PLACEHOLDERS) or not bare.partition("]")[2]
    return _is_from_a_log(bare) or _is_like_code(bare[:500])


def _is_from_a_log(line: str) -> bool:
    first_words = line.split(maxsplit=2)[:2]
    if not first_words:
        return False
    if any(word.strip("[]:") in _LOG_LEVELS for word in first_words):
        return True
    if first_words[0].lower().endswith(_LOG_LABELS):
        return True
    has_a_digit = any(map(str.isdigit, first_words[0][:200]))
    return has_a_digit and bool(re.match(_PLACE_OR_TIME, line[:200]))


def _is_like_code(line: str) -> bool:
    """Return whether a line starts or ends as code does, and has no run of plain words."""
    in_a_row = 0
    for word in line.split():
        is_plain = word.strip(",.:;!?").replace("'", "").isalpha()
        in_a_row = in_a_row + 1 if is_plain else 0
        if in_a_row == _WORDS_IN_PROSE:
            return False
    if line.startswith("at ") or line.endswith(("}", ";")):
        return True
    has_a_sign = "=" in line or ":" in line or line[:1].isdigit()  # The pattern is slow to compile.
    return has_a_sign and bool(re.match(_LIKE_CODE, line))


def asks(sentence: str) -> bool:
    """Return whether a sentence asks for something, as "can you…" and "please" do."""
    return matching.read(sentence).has("asks")


def constrains(sentence: str) -> bool:
    """Return whether a sentence says how work must be done, as "must" and "never" do."""
    return matching.read(sentence).has("constrains")


def _asks_or_constrains(sentence: str) -> bool:
    return asks(sentence) or constrains(sentence)


def _concludes(sentence: str) -> bool:
    return matching.read(sentence).has("concludes")


def request(content: str, limit: int) -> str:
    """Shorten a request to its start, its end, and the sentences that ask or constrain."""
    if len(content) <= limit:
        return content
    return _shortened(without_traces(content), limit, _asks_or_constrains)


def report(content: str, limit: int) -> str:
    """Shorten a report to its start, its end, and the sentences that conclude."""
    if len(content) <= limit:
        return content
    if limit < SHORT_CHARS:
        return text.cut(content, limit)
    from vault_tools.language import layout

    return _shortened(without_traces(layout.tables_as_lists(content)), limit, _concludes)


def without_traces(content: str) -> str:
    """Drop the empty lines, and keep only the first and last line of each pasted run."""
    kept = []
    filled = [line for line in content.split("\n") if line.strip()]
    for pasted, run in groupby(filled, is_pasted):
        lines = list(run)
        if not pasted:
            kept += lines
            continue
        if len(lines) > 2:
            lines = [lines[0], GAP, lines[-1]]
        kept += [text.cut(line, PASTED_LINE_CHARS) for line in lines]
    return "\n".join(kept)


def _shortened(content: str, limit: int, matters: Callable[[str], bool]) -> str:
    """Keep whole sentences in their order: from the start, from the end, and those that matter."""
    if len(content) <= limit:
        return content
    parts = list(_short_sentences(content, max(limit // 2 - 2, 1)))
    forwards = range(len(parts))
    # The last sentence is paid for first, or a long start would crowd it out.
    chosen = {forwards[-1]}
    last_cost = len(parts[-1]) + len(GAP) + 1
    room = limit - last_cost
    if room < 0:
        return text.cut(content, limit)
    mattering = (at for at in reversed(forwards) if at not in chosen and matters(parts[at]))
    shares: list[tuple[Iterable[int], float]] = [
        (forwards, 0.4),
        (reversed(forwards), 0.3 - last_cost / limit),
        (mattering, 0.3),
        (forwards, 1),
    ]
    allowance = 0.0  # What one share leaves unused goes to the next.
    for queue, share in shares:
        allowance += share * limit
        for at in queue:
            if at in chosen:
                continue
            cost = len(parts[at])
            if at - 1 not in chosen and at + 1 not in chosen:
                cost += len(GAP) + 1
            if cost > room or allowance <= 0:
                break
            chosen.add(at)
            room -= cost
            allowance -= cost
    return _joined(parts, chosen)


def _short_sentences(content: str, longest: int) -> Iterator[str]:
    """Yield each sentence with the space after it. A very long one comes in several parts."""
    for line in content.splitlines(keepends=True):
        for start, end in sentence_spans(line):
            while end - start > longest:
                cut = line.rfind(" ", start + 1, start + longest) + 1 or start + longest
                yield line[start:cut]
                start = cut
            yield line[start:end]


def _joined(parts: list[str], chosen: set[int]) -> str:
    """Join the chosen parts, with a gap for each run of the others."""
    joined = ""
    for at, part in enumerate(parts):
        if at in chosen:
            joined += part
        elif at + 1 in chosen:
            joined += GAP + ("\n" if part.endswith("\n") else " ")
    return joined.strip()


def plan(content: str, limit: int) -> str:
    """Shorten a plan to its outline, without code."""
    from vault_tools.formats import markdown

    lines = content.split("\n")
    code = markdown.code_lines(lines)
    prose = [line for number, line in enumerate(lines) if number not in code]
    return outline("\n".join(prose), limit)


def outline(content: str, limit: int) -> str:
    """Shorten a text without code to its headings, each with as many first lines as fit."""
    lines = []
    depths = []  # How far each line is from the heading above it.
    depth = 0
    for line in content.split("\n"):
        line = line.strip()
        if any(map(str.isalpha, line)) and not line.startswith(("|", "```", "~~~")):
            depth = 0 if line.startswith("#") else depth + 1
            lines.append(text.cut(line, OUTLINE_LINE_CHARS))
            depths.append(depth)
    chosen = []
    room = limit
    for at in sorted(range(len(lines)), key=lambda at: depths[at]):
        room -= len(lines[at]) + 1
        if room < 0:
            break
        chosen.append(at)
    return "\n".join(lines[at] for at in sorted(chosen)) or text.cut(content, limit)
