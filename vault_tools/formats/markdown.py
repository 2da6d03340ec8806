"""All reading of markdown's structure, through mistune. Nothing is ever written back from a parse.

Mistune gives no positions. So we put a numbered tag at each place that we ask about, parse, and
see in which tokens the tags come out. It is imported only when the text could need it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Token = dict[str, Any]

_OPEN, _CLOSE = "\ue001", "\ue002"  # Around a tag's number. They are private-use characters.
_CODE = ("block_code", "codespan")
# A tag on such a line would change what it is: a fence's end, a rule, an underline, an empty item.
_ONLY_MARKUP = r"[\s>`~=*_+\-\d.)]*"
_TASK = r"[ \t>]*(?:[-*+]|\d+[.)])\s+\[\s\]\s+(.*\S)"
_ONE_LINE_LEAD = r"(?:#{1,6} .*\n|\n)*([^\W\d_].*)(?:\n\n|\n?\Z)"


def _ancestors(text: str, offsets: Iterable[int], *, inline: bool) -> dict[int, list[Token]]:
    """The tokens around each place, outermost first. A place in a link's address has none."""
    import mistune

    text = text.replace(_OPEN, "?")
    pieces, start = [], 0
    for offset in sorted(offsets):
        pieces += [text[start:offset], f"{_OPEN}{offset}{_CLOSE}"]
        start = offset
    tagged = "".join(pieces) + text[start:] + "\n"
    parser = mistune.create_markdown(renderer=None)
    state = parser.block.state_cls()
    if inline:
        _, state = parser.parse(tagged)
    else:
        state.process(tagged)
        parser.block.parse(state)
    return dict(_tags(state.tokens, []))


def _tags(tokens: list[Token], outer: list[Token]) -> Iterator[tuple[int, list[Token]]]:
    for token in tokens:
        own = (token.get("raw"), token.get("text"), token.get("attrs", {}).get("info"))
        for offset in re.findall(rf"{_OPEN}(\d+){_CLOSE}", "".join(filter(None, own))):
            yield int(offset), [*outer, token]
        yield from _tags(token.get("children", []), [*outer, token])


def _by_line(lines: list[str]) -> dict[int, list[Token]]:
    """The blocks around each line that holds more than markup, by its index."""
    index_at_end, end = {}, -1
    for index, line in enumerate(lines):
        end += len(line) + 1
        if not re.fullmatch(_ONLY_MARKUP, line):
            index_at_end[end] = index
    around = _ancestors("\n".join(lines), index_at_end, inline=False)
    return {index_at_end[end]: around[end] for end in sorted(around)}


def _has_fence(lines: list[str]) -> bool:
    return any("```" in line or "~~~" in line for line in lines)


def code_lines(lines: list[str]) -> set[int]:
    """The indexes of the lines with words in them that stand in a code block, at any nesting."""
    if not _has_fence(lines) and not any("    " in line or "\t" in line for line in lines):
        return set()
    return {index for index, around in _by_line(lines).items() if around[-1]["type"] in _CODE}


def open_fence(lines: list[str]) -> tuple[int, str] | None:
    """(index of its first line with words, its marker) for a fence that is never closed."""
    if not _has_fence(lines):
        return None
    blocks = _by_line([*lines, "", "end"])
    last = blocks[len(lines) + 1][-1]
    if last["type"] != "block_code":
        return None
    return min(index for index, around in blocks.items() if around[-1] is last), last["marker"]


def headings(lines: list[str]) -> dict[int, int]:
    """The level of each `#` heading that stands in no other block, by its line's index."""
    if not any("#" in line for line in lines):
        return {}
    outermost = {index: around[0] for index, around in _by_line(lines).items()}
    return {i: t["attrs"]["level"] for i, t in outermost.items() if t.get("style") == "atx"}


def title(text: str) -> tuple[str, str]:
    """(the top-level heading that opens a text, the rest). With no such heading, all is rest."""
    first, _, rest = text.lstrip().partition("\n")
    return (first.lstrip("#").strip(), rest) if headings([first]) == {0: 1} else ("", text)


def open_tasks(text: str) -> list[str]:
    """The unticked tasks, less those in code or in one of Obsidian's `%%` comments."""
    lines = text.split("\n")
    code = code_lines(lines)
    prose = "\n".join(line for index, line in enumerate(lines) if index not in code)
    visible = re.sub(r"(?s)%%.*?%%", "", prose).split("\n")
    return [task[1] for line in visible if (task := re.match(_TASK, line))]


def first_paragraph(text: str) -> list[str]:
    """The lines of the first paragraph, list or quote: no heading, code or comment."""
    if simple := re.match(_ONE_LINE_LEAD, text):  # As we write rules, which spares hooks mistune.
        return [simple[1]]
    lines = text.split("\n")
    prose = {
        index: around[0]
        for index, around in _by_line(lines).items()
        if around[-1]["type"] in ("paragraph", "block_text")
    }
    first = next(iter(prose.values()), None)
    return [lines[index] for index, block in prose.items() if block is first]


def in_code(text: str, offsets: Iterable[int]) -> set[int]:
    """Those of some places that are in a code block or in inline code."""
    places = _ancestors(text, offsets, inline=True)
    return {offset for offset, around in places.items() if around[-1]["type"] in _CODE}


def in_running_text(text: str, offsets: Iterable[int]) -> set[int]:
    """Those of some places that are in no code, heading, link, image or HTML."""
    return {
        offset
        for offset, around in _ancestors(text, offsets, inline=True).items()
        if around[-1]["type"] == "text"
        and not any(token["type"] in ("heading", "link", "image") for token in around)
    }
