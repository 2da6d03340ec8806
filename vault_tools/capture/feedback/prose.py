"""Find the sentences that the user wrote, as opposed to pasted or quoted."""

import re
from collections.abc import Iterator

# Every substitution in this module keeps the length, so offsets hold in the original prompt.
_ASCII_MARKS = str.maketrans("’‘ʼ´“”«»—–…\xa0\u202f\r", "''''\"\"\"\",,.   ")
_QUOTED = re.compile(r"""`[^`]+`|"[^"]+"|(?<!\w)'[^']+'(?!\w)""")
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?<!\.\w\.)(?=\s)|$)")
_LOCATION_OR_TIME = re.compile(r"\S*\.\w+:\d+:|\d+[-:/]\d+[-:/]|\d+ +[+|]")
_PASTED_STARTS = ("$ ", "//", "/*", "@@", "\t", "    ", *">|+#{}│⎿⏺●❯✓✗⨯")
_LOG_LEVELS = {"ERROR", "ERR!", "WARN", "WARNING", "INFO", "DEBUG", "FAIL", "FAILED", "PASS"}
_LOG_LABELS = ("error:", "exception:", "warning:", "fatal:", "hint:", "panic:", "remote:")


def with_ascii_marks(text: str) -> str:
    """The text with typographic quotes, dashes and spaces in their ASCII form."""
    return text.translate(_ASCII_MARKS)


def sentences(prompt: str) -> Iterator[tuple[int, str]]:
    """The offset and text of each sentence of the user's own, with quotations blanked out."""
    for start, line in _lines_outside_blocks(with_ascii_marks(prompt)):
        if line.startswith(("# ", "## ", "### ")) or (start == 0 and line.strip() == "---"):
            return  # A heading or front matter opens a document, and nothing marks where it ends.
        if line and not _is_output(line):
            line = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), line)
            for match in _SENTENCE.finditer(line):
                yield start + match.start(), match[0].rstrip()


def _lines_outside_blocks(text: str) -> Iterator[tuple[int, str]]:
    """Skip code fences, quotations that span lines, and the elements that tools wrap text in."""
    closed_tags = {part.partition(">")[0] for part in text.split("</")[1:]}
    start = 0
    while start < len(text):
        head = text[start : start + 80].partition("\n")[0]
        bare = head.lstrip()
        tag = bare[1:].partition(">")[0].partition(" ")[0] if bare.startswith("<") else ""
        if tag and (tag in closed_tags or "-" in tag or "_" in tag):
            start = _after(text, f"</{tag}>", start)
        elif bare.startswith(("```", "~~~")):
            fence = bare.removesuffix(bare.lstrip(bare[0]))
            start = _after(text, fence, _after(text, fence, start))
        else:
            line, end = _line_before_block(text, start)
            yield start, line
            start = end


def _line_before_block(text: str, start: int) -> tuple[str, int]:
    """A line up to any fence or quotation that it leaves open, and where the prose resumes."""
    end = _after(text, "\n", start)
    line = text[start:end].rstrip()
    if line.count("```") % 2:
        return line.rpartition("```")[0], _after(text, "```", end)
    if line.count('"') % 2 and text.find('"', end) > 0:
        return line.rpartition('"')[0], _after(text, '"', end)
    return line, end


def _after(text: str, mark: str, start: int) -> int:
    at = text.find(mark, start)
    return len(text) if at < 0 else at + len(mark)


def _is_output(line: str) -> bool:
    """Whether a line looks like code, a diff, a log or a quoted reply."""
    bare = line.strip()
    head = bare.split(maxsplit=2)[:2]
    return (
        line.startswith(_PASTED_STARTS)
        or bare.startswith(_PASTED_STARTS)
        or bare.endswith(("{", ");"))
        or any(word.strip("[]:") in _LOG_LEVELS for word in head)
        or any(word.lower().endswith(_LOG_LABELS) for word in head[:1])
        or _LOCATION_OR_TIME.match(bare[:200].lstrip("[")) is not None
    )
