"""JSON as people keep settings in it, with comments and trailing commas. A change keeps them.

No maintained library writes such a file back. `read` and `with_value` raise ValueError for a text
that is not JSON even so.
"""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = r"//[^\n]*|/\*[\s\S]*?\*/"
_DECODER = json.JSONDecoder()
_UNEQUAL = "it holds a value that cannot be written back"


class _Member(NamedTuple):
    """An entry of an object or an item of an array, with its positions in the text."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def read(text: str) -> Any:
    return json.loads(_strict(text), parse_constant=_refuse)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


def comments(text: str) -> list[str]:
    # Strings are matched too, so that a `//` inside one is passed over.
    matches = re.findall(f"{_STRING}|({_COMMENT})", text)
    return [comment for comment in matches if comment]


def first_leniency(text: str) -> str:
    """Describe the first comment or trailing comma, where a strict reader would stop, if any."""
    lines = zip(text.split("\n"), _strict(text).split("\n"), strict=True)
    for number, (written, strict) in enumerate(lines, 1):
        if written.count("/") > strict.count("/"):
            return f"a comment on line {number}"
        if written != strict:
            return f"a trailing comma on line {number}"
    return ""


def with_value(text: str, wanted: Any) -> str:
    """Return the text changed to hold `wanted`. What is right already stays as it was typed."""
    first_indent = re.search(r'(?m)^[ \t]+(?=")', text)
    indent = first_indent[0] if first_indent else "  "
    while read(text) != wanted:
        start = _next_token(_strict(text), 0)
        text = _edit_once(text, start, wanted, indent)
    return text


def _blanked(text: str, pattern: str) -> str:
    """Replace a pattern's matches outside strings with spaces, so that no position moves."""

    def blank(match: re.Match[str]) -> str:
        if not match[1]:  # A string.
            return match[0]
        return re.sub(r"[^\n]", " ", match[0])

    return re.sub(f"{_STRING}|({pattern})", blank, text)


def _strict(text: str) -> str:
    """Return the text as strict JSON, with its comments and trailing commas blanked."""
    return _blanked(_blanked(text, _COMMENT), r",(?=\s*[\]}])")


def _next_token(strict: str, position: int) -> int:
    """Return the first position from here on that holds no space, comma or colon."""
    rest = strict[position:].lstrip(" \t\n,:")
    return len(strict) - len(rest)


def _members(strict: str, opening: int) -> list[_Member]:
    """Return the members of the object or array whose bracket is at `opening`."""
    members = []
    start = _next_token(strict, opening + 1)
    while strict[start] not in "]}":
        key = None
        value_start = start
        if strict[opening] == "{":
            key, key_end = _DECODER.raw_decode(strict, start)
            value_start = _next_token(strict, key_end)
        value, end = _DECODER.raw_decode(strict, value_start)
        members.append(_Member(key, value, start, value_start, end))
        start = _next_token(strict, end)
    return members


def _edit_once(text: str, start: int, wanted: Any, indent: str) -> str:
    """Bring the value at `start` closer to `wanted`, by one removal, addition or replacement."""
    strict = _strict(text)
    value, end = _DECODER.raw_decode(strict, start)
    if isinstance(value, dict) and isinstance(wanted, dict):
        return _edit_object(text, start, wanted, indent)
    if isinstance(value, list) and isinstance(wanted, list):
        return _edit_array(text, start, wanted, indent)
    return text[:start] + _formatted(wanted, _margin(text, start), indent) + text[end:]


def _edit_object(text: str, start: int, wanted: dict[str, Any], indent: str) -> str:
    """Remove an entry, add one at the end, or change a value where it stands."""
    members = _members(_strict(text), start)
    by_key = {member.key: member for member in members}  # Of two with one key, the last counts.
    for member in by_key.values():
        if member.key not in wanted:
            return _without(text, members, member)
    for key, value in wanted.items():
        if key not in by_key:
            label = json.dumps(key, ensure_ascii=False) + ": "
            return _with_last(text, start, members, label, value, indent)
        if by_key[key].value != value:
            return _edit_once(text, by_key[key].value_start, value, indent)
    raise ValueError(_UNEQUAL)


def _edit_array(text: str, start: int, wanted: list[Any], indent: str) -> str:
    """Remove the first item that differs, or else add the next one at the end."""
    members = _members(_strict(text), start)
    for index, member in enumerate(members):
        if index >= len(wanted) or member.value != wanted[index]:
            return _without(text, members, member)
    if len(members) == len(wanted):
        raise ValueError(_UNEQUAL)
    return _with_last(text, start, members, "", wanted[len(members)], indent)


def _without(text: str, members: list[_Member], member: _Member) -> str:
    """Remove a member with one comma, and its line if nothing else stands there."""
    uncommented = _blanked(text, _COMMENT)
    before = text[: member.start].rstrip(" \t")
    after = text[member.end :]
    comma = re.match(r"\s*,", uncommented[member.end :])
    if comma:
        after = after[: comma.end() - 1] + after[comma.end() :]
    elif len(members) > 1:
        earlier_comma = uncommented.index(",", members[-2].end)
        before = before[:earlier_comma] + before[earlier_comma + 1 :]
    if before.endswith("\n"):
        after = after.removeprefix("\n")
    return before + after


def _with_last(
    text: str, opening: int, members: list[_Member], label: str, value: Any, indent: str
) -> str:
    """Add a member on a line of its own, at the end of the object or array at `opening`."""
    last_end = members[-1].end if members else opening + 1
    closing = _next_token(_strict(text), last_end)
    before = text[:closing].rstrip()
    if members and "," not in _blanked(text, _COMMENT)[last_end:closing]:
        before = before[:last_end] + "," + before[last_end:]
    outer_margin = _margin(text, opening)
    margin = outer_margin + indent
    member = label + _formatted(value, margin, indent)
    return f"{before}\n{margin}{member}\n{outer_margin}{text[closing:]}"


def _margin(text: str, position: int) -> str:
    """Return the indentation of the line that holds a position."""
    line = text[:position].rpartition("\n")[2]
    return line.removesuffix(line.lstrip(" \t"))


def _formatted(value: Any, margin: str, indent: str) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + margin)
