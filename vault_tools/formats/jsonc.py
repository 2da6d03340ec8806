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


class _Member(NamedTuple):
    """Of an object or an array, with where it stands in the text."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def read(text: str) -> Any:
    return json.loads(_plain(text))


def comments(text: str) -> list[str]:
    return list(filter(None, re.findall(f"{_STRING}|({_COMMENT})", text)))


def first_leniency(text: str) -> str:
    """What a strict reader would stop at, and on which line; nothing if there is none."""
    pairs = enumerate(zip(text.split("\n"), _plain(text).split("\n"), strict=True), 1)
    for number, (written, plain) in pairs:
        if written != plain:
            kind = "a comment" if written.count("/") > plain.count("/") else "a trailing comma"
            return f"{kind} on line {number}"
    return ""


def with_value(text: str, wanted: Any) -> str:
    """The text, changed only where it does not say `wanted` already."""
    indent = re.search(r'(?m)^[ \t]+(?=")', text)
    while read(text) != wanted:
        start = _next_token(_plain(text), 0)
        text = _one_step_closer(text, start, wanted, indent[0] if indent else "  ")
    return text


def _blanked(text: str, pattern: str) -> str:
    """With spaces for what matches outside strings, so that every position stays true."""

    def blank(match: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0]

    return re.sub(f"{_STRING}|({pattern})", blank, text)


def _plain(text: str) -> str:
    return _blanked(_blanked(text, _COMMENT), r",(?=\s*[\]}])")


def _next_token(plain: str, position: int) -> int:
    return len(plain) - len(plain[position:].lstrip(" \t\n,:"))


def _members(plain: str, opening: int) -> list[_Member]:
    members, start = [], _next_token(plain, opening + 1)
    while plain[start] not in "]}":
        key, value_start = None, start
        if plain[opening] == "{":
            key, key_end = _DECODER.raw_decode(plain, start)
            value_start = _next_token(plain, key_end)
        value, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(key, value, start, value_start, end))
        start = _next_token(plain, end)
    return members


def _one_step_closer(text: str, start: int, wanted: Any, indent: str) -> str:
    """One removal, addition or replacement in the value at `start`. Additions go last."""
    plain = _plain(text)
    value, end = _DECODER.raw_decode(plain, start)
    if type(value) is not type(wanted) or not isinstance(value, dict | list):
        return text[:start] + _written(wanted, _margin(text, start), indent) + text[end:]
    members = _members(plain, start)
    places = list(value) if isinstance(value, dict) else range(len(value))
    wanted_places = list(wanted) if isinstance(wanted, dict) else range(len(wanted))
    for place in places:
        # An array's item that differs is removed. An object's value is changed where it stands.
        if place not in wanted_places or (isinstance(place, int) and value[place] != wanted[place]):
            return _without(text, members, _member_at(members, place))
    for place in wanted_places:
        if place not in places:
            key = f"{json.dumps(place, ensure_ascii=False)}: " if isinstance(place, str) else ""
            return _with_last(text, start, members, key, wanted[place], indent)
        if value[place] != wanted[place]:
            inner = _member_at(members, place).value_start
            return _one_step_closer(text, inner, wanted[place], indent)
    raise ValueError("it holds a value that equals nothing, such as NaN")


def _member_at(members: list[_Member], place: str | int) -> _Member:
    """Of two with one key, the last counts."""
    return members[place] if isinstance(place, int) else [m for m in members if m.key == place][-1]


def _without(text: str, members: list[_Member], member: _Member) -> str:
    bare = _blanked(text, _COMMENT)
    before, after = text[: member.start].rstrip(" \t"), text[member.end :]
    if comma := re.match(r"\s*,", bare[member.end :]):
        after = after[: comma.end() - 1] + after[comma.end() :]
    elif len(members) > 1:
        earlier_comma = bare.index(",", members[-2].end)
        before = before[:earlier_comma] + before[earlier_comma + 1 :]
    had_own_line = before.endswith("\n") and after.startswith("\n")
    return before + (after[1:] if had_own_line else after)


def _with_last(
    text: str, opening: int, members: list[_Member], key: str, value: Any, indent: str
) -> str:
    closing = _next_token(_plain(text), members[-1].end if members else opening + 1)
    before, outer = text[:closing].rstrip(), _margin(text, opening)
    if members and "," not in _blanked(text, _COMMENT)[members[-1].end : closing]:
        before = before[: members[-1].end] + "," + before[members[-1].end :]
    margin = outer + indent
    return f"{before}\n{margin}{key}{_written(value, margin, indent)}\n{outer}{text[closing:]}"


def _margin(text: str, position: int) -> str:
    line = text[:position].rpartition("\n")[2]
    return line.removesuffix(line.lstrip(" \t"))


def _written(value: Any, margin: str, indent: str) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + margin)
