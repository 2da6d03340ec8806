"""Secrets in exported data, where the name stands in another field, or above the column."""

import re
from collections.abc import Callable, Iterator

from vault_tools.redact import labels
from vault_tools.redact.rule import Rule, matches
from vault_tools.redact.values import Span, is_mixed, is_random, is_reference

# Fields that only a cookie has.
_COOKIE_FIELDS = ("domain", "httponly", "hostonly", "samesite", "expirationdate")
# How the name of a cookie ends that holds a login.
_SESSION_COOKIES = ("sid", "session")
# Domain, subdomains, path, secure, expiry, name, value. A terminal turns the tabs into spaces.
_NETSCAPE = Rule(
    ("TRUE", "FALSE"),
    r"(?:TRUE|FALSE){0}/[^\s\\]{{0,200}}+{0}(?:TRUE|FALSE){0}[\d.-]++{0}"
    r"(?P<name>[^\s\\]++){0}(?P<value>[^\s\\]++)".format(r"(?:[ \t]|\\t)++"),
)
_FIELD = r"""["'](?i:{0})\\?["']\s{{0,9}}:\s{{0,9}}\\?["'](?P<value>[^\s"'\\]{{{1},}}+)"""
_VALUE_FIELD = Rule(('value"', "value'", 'value\\"'), _FIELD.format("value", 6))
_NAME_FIELD = _FIELD.format("name|key", 2)
_FARTHEST_FIELD = 400
# A header, the line under it and the rows.
_TABLE = Rule(
    ("|-", "| -", "|:-", "| :-"),
    r"(?m)^(?P<header> *+\|.*+)\n *+\|[ :|-]++\r?\n(?P<rows>(?: *+\|.*+\n?)++)",
)


def find(text: str, lower: str) -> Iterator[Span]:
    for match in matches([_NETSCAPE], text, text):
        if _is_secret_cookie(match["name"], match["value"]):
            yield *match.span("value"), "token"
    yield from fields(text, lower, _kind)


def fields(text: str, lower: str, kind_of: Callable[[str], str]) -> Iterator[Span]:
    """Yield the secrets in JSON objects and tables. `kind_of` says what a name promises."""
    for match in matches([_VALUE_FIELD], text, lower):
        if kind := _kind_in_object(text, match, kind_of):
            yield *match.span("value"), kind
    for table in matches([_TABLE], text, text):
        yield from _columns(table, kind_of)


def _kind(name: str) -> str:
    name = name[:100].strip(" `*")
    return labels.kind(name) or (labels.inner_kind(name) if name.isupper() else "")


def _is_secret_cookie(name: str, value: str) -> bool:
    return is_random(value, 12, rate=0.1) or _fits(_kind(name), value)


def _fits(kind: str, value: str) -> bool:
    """Is the value what a name of this kind promises?"""
    if not kind or not value or " " in value:
        return False
    is_chosen = kind in ("password", "secret") and is_mixed(value)
    return (is_chosen or labels.is_key(value)) and not is_reference(value, quoted=False)


def _kind_in_object(text: str, field: re.Match[str], kind_of: Callable[[str], str]) -> str:
    """What the other fields of a JSON object say of its `value`."""
    before = text[max(field.start() - _FARTHEST_FIELD, 0) : field.start()].rpartition("{")[2]
    after = text[field.end() : field.end() + _FARTHEST_FIELD].partition("}")[0]
    others = f"{before} {after}"
    name = re.search(_NAME_FIELD, others)
    if not name:
        return ""
    lower = others.lower()
    if any(cookie_field in lower for cookie_field in _COOKIE_FIELDS):
        return "token" if _is_secret_cookie(name["value"], field["value"]) else ""
    is_session = name["value"].lower().endswith(_SESSION_COOKIES)
    kind = "token" if is_session else kind_of(name["value"])
    return kind if _fits(kind, field["value"]) else ""


def _columns(table: re.Match[str], kind_of: Callable[[str], str]) -> Iterator[Span]:
    kinds = [kind_of(title) for title in table["header"].split("|", 40)]
    if not any(kinds):
        return
    row_start = table.start("rows")
    for row in table["rows"].split("\n"):
        start = row_start
        for kind, cell in zip(kinds, row.split("|"), strict=False):
            value = cell.strip(" `*")
            if _fits(kind, value):
                yield start + cell.index(value), start + cell.index(value) + len(value), kind
            start += len(cell) + 1
        row_start += len(row) + 1
