"""Secrets in exported data, where the name stands in another field, or above the column."""

import re
from collections.abc import Callable, Iterator

from vault_tools.redact import labels
from vault_tools.redact.spans import Rule, Span, contains_any
from vault_tools.redact.values import is_mixed, is_random, is_reference

# Fields that only a cookie has.
_COOKIE_FIELDS = ("domain", "httponly", "hostonly", "samesite", "expirationdate")
# How the name of a cookie ends that holds a login.
_SESSION_COOKIES = ("sid", "session")
_TAB = r"(?:[ \t]|\\t)++"  # A terminal turns tabs into spaces.
# A line of cookies.txt after its domain: subdomains, path, secure, expiry, name and value.
_NETSCAPE = Rule(
    ("TRUE", "FALSE"),
    rf"(?:TRUE|FALSE){_TAB}/[^\s\\]{{0,200}}+{_TAB}(?:TRUE|FALSE){_TAB}[\d.-]++{_TAB}"
    rf"(?P<name>[^\s\\]++){_TAB}(?P<value>[^\s\\]++)",
)
# What stands between a key and its string in JSON, which may itself be escaped: `": "`.
_KEY_TO_STRING = r"""\\?["']\s{0,9}:\s{0,9}\\?["']"""
# `"value": "…"`, and `"name": "…"` or `"key": "…"`.
_VALUE_FIELD = Rule(
    ('value"', "value'", 'value\\"'),
    rf"""["'](?i:value){_KEY_TO_STRING}(?P<value>[^\s"'\\]{{6,}}+)""",
)
_NAME_FIELD = rf"""["'](?i:name|key){_KEY_TO_STRING}(?P<name>[^\s"'\\]{{2,}}+)"""
_FARTHEST_FIELD = 400
_MARKUP = " `*"
# A Markdown table: its header, the line under it and the rows.
_TABLE = Rule(
    ("|-", "| -", "|:-", "| :-"),
    r"(?m)^(?P<header> *+\|.*+)\n *+\|[ :|-]++\r?\n(?P<rows>(?: *+\|.*+\n?)++)",
)


def find(text: str, lower: str) -> Iterator[Span]:
    """Yield the secrets in exported cookies, JSON objects and tables."""
    for match in _NETSCAPE.matches(text, text):
        if _is_secret_cookie(match["name"], match["value"]):
            yield *match.span("value"), "token"
    yield from fields(text, lower, _kind)


def fields(text: str, lower: str, kind_of: Callable[[str], str]) -> Iterator[Span]:
    """Yield the secrets in JSON objects and tables. `kind_of` says what a name promises."""
    for match in _VALUE_FIELD.matches(text, lower):
        kind = _kind_in_object(text, match, kind_of)
        if kind:
            yield *match.span("value"), kind
    for table in _TABLE.matches(text, text):
        yield from _secret_cells(table, kind_of)


def _bare(name: str) -> str:
    """Return the start of a name, without the spaces, code marks or bold around it."""
    return name[:100].strip(_MARKUP)


def _kind(name: str) -> str:
    kind = labels.kind(name)
    if not kind and name.isupper():
        return labels.inner_kind(name)
    return kind


def _is_secret_cookie(name: str, value: str) -> bool:
    return is_random(value, 12, rate=0.1) or _fits(_kind(_bare(name)), value)


def _fits(kind: str, value: str) -> bool:
    """Return whether the value is what a name of this kind promises."""
    if not kind or not value or " " in value:
        return False
    is_chosen = kind in ("password", "secret") and is_mixed(value)
    return (is_chosen or labels.is_key(value)) and not is_reference(value, quoted=False)


def _kind_in_object(text: str, field: re.Match[str], kind_of: Callable[[str], str]) -> str:
    """Return the kind of secret in a JSON object's `value`, to judge by its other fields."""
    before = text[max(field.start() - _FARTHEST_FIELD, 0) : field.start()].rpartition("{")[2]
    after = text[field.end() : field.end() + _FARTHEST_FIELD].partition("}")[0]
    others = f"{before} {after}"
    name_field = re.search(_NAME_FIELD, others)
    if not name_field:
        return ""
    name = name_field["name"]
    if contains_any(others.lower(), _COOKIE_FIELDS):
        return "token" if _is_secret_cookie(name, field["value"]) else ""
    is_session = name.lower().endswith(_SESSION_COOKIES)
    kind = "token" if is_session else kind_of(_bare(name))
    return kind if _fits(kind, field["value"]) else ""


def _secret_cells(table: re.Match[str], kind_of: Callable[[str], str]) -> Iterator[Span]:
    """Yield the cells that hold what the title of their column promises."""
    kinds = [kind_of(_bare(title)) for title in table["header"].split("|", 40)]
    if not any(kinds):
        return
    row_start = table.start("rows")
    for row in table["rows"].split("\n"):
        cell_start = row_start
        for kind, cell in zip(kinds, row.split("|"), strict=False):
            value = cell.strip(_MARKUP)
            if _fits(kind, value):
                start = cell_start + cell.index(value)
                yield start, start + len(value), kind
            cell_start += len(cell) + 1
        row_start += len(row) + 1
