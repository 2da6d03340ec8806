"""Changing a TOML file through tomlkit, which keeps its comments, order and layout.

Both functions raise ValueError for a text that is not TOML, or where a table is something else.
"""

from collections.abc import Mapping, MutableMapping, Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError


def with_values(text: str, table_path: Sequence[str], values: Mapping[str, Any]) -> str:
    """Set some keys of a table, which is made if need be. Its other keys stay."""
    table = document = _parse(text)
    for name in table_path:
        table = _as_table(table.setdefault(name, {}), name)
    for key, value in values.items():
        spelled = _as_spelled(key, table)
        if table.get(spelled) != value:
            table[spelled] = value
    return tomlkit.dumps(document)


def without_table(text: str, parent: str, name: str) -> str:
    """Remove `[parent.name]` with the tables under it."""
    document = _parse(text)
    if name in _as_table(document.get(parent, {}), parent):
        del document[parent][name]
    return tomlkit.dumps(document)


def _as_spelled(key: str, table: Mapping[str, Any]) -> str:
    """Return a key in the letter case in which the table has it, if it does."""
    for present in table:
        if present.lower() == key:
            return present
    return key


def _parse(text: str) -> MutableMapping[str, Any]:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from None


def _as_table(value: object, name: str) -> MutableMapping[str, Any]:
    if not isinstance(value, MutableMapping):
        raise ValueError(f"{name} is not a table")
    return value
