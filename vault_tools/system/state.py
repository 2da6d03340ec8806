"""Small JSON files in which we remember things between runs."""

from __future__ import annotations

import json

from vault_tools.system import files

TYPE_CHECKING = False  # Importing typing would cost the tool hook a tenth of its budget.
if TYPE_CHECKING:
    from typing import Any


def load(path: str, default: Any) -> Any:
    """Return what a file holds, or `default` if it is missing, damaged or of another shape.

    A default dict also gives the keys that the file lacks. A default list that is not empty
    stands for a row, which must have as many fields.
    """
    try:
        stored = json.loads(files.read(path))
    except (ValueError, RecursionError):
        return default
    if type(stored) is not type(default):
        return default
    if isinstance(default, dict):
        return default | stored
    if isinstance(default, list) and default and len(stored) != len(default):
        return default
    return stored


def save(path: str, value: object, *, durably: bool = False) -> None:
    """Replace a file in one step, unless it already holds the value.

    `durably` waits for the disk, for a person's choices, which a power cut must not take.
    """
    data = json.dumps(value).encode()
    if durably:
        files.update(path, lambda _: data)
    elif files.read(path) != data:
        files.write(path, data)
