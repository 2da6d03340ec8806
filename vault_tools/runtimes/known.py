"""Telling the kinds of record and tool that a reader knows from those of a newer format.

Each runtime's `kinds.py` lists the names that its reader reads, or that hold nothing to keep.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Unknown(NamedTuple):
    kind: str  # `record` or `tool`.
    name: str
    call: str = ""  # A call's id, where a client writes one call several times.


Unknowns = Iterator[Unknown]


def names(text: str) -> frozenset[str]:
    """Return the names in a text, in lower case."""
    return frozenset(text.lower().split())


def record(name: object, known: frozenset[str]) -> Unknowns:
    """Yield a kind of record, or of a record's part, unless it is known."""
    if _is_new(name, known):
        yield Unknown("record", str(name))


def tool(name: object, known: frozenset[str], call: str = "") -> Unknowns:
    """Yield a tool unless it is known. An MCP server's tools are the user's own, and no format."""
    if _is_new(name, known) and not re.search(r"(?i)^mcp_|__", str(name)):
        yield Unknown("tool", str(name), call)


def _is_new(name: object, known: frozenset[str]) -> bool:
    """Return whether a name is not known. Other text is damage or a model's slip, and no name."""
    is_name = isinstance(name, str) and re.fullmatch(r"[\w$][\w.:/-]{0,59}", name)
    return bool(is_name) and str(name).lower() not in known
