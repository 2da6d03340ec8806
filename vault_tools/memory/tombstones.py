"""What was erased, in files named by a hash, so that no import or other machine brings it back.

A file holds no text: only a line for each erasure, which tells what it took from what came later.
"""

import hashlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from vault_tools.system import files
from vault_tools.vault import Vault

FOLDER = "forgotten"
FORGOT, TURN, PRUNED = "forgot", "turn", "pruned"


class Mark(NamedTuple):
    how: str
    time: str  # When it was forgotten; when the turn began; when what was pruned last changed.
    # A forgotten session's first event; a turn's number, then its events; a pruned one's last.
    details: tuple[str, ...] = ()


def names_for(item: str) -> dict[str, str]:
    """An item's files, by how it is erased. Only the first keeps it out of imports."""
    keys = {FORGOT: item, TURN: f"{TURN} {item}", PRUNED: f"{PRUNED} {item}"}
    return {how: hashlib.sha256(key.encode()).hexdigest()[:24] for how, key in keys.items()}


def _path(vault: Vault, item: str, how: str = FORGOT) -> str:
    return vault.private(f"{FOLDER}/{names_for(item)[how]}")


def add(vault: Vault, item: str) -> None:
    files.touch(_path(vault, item))


def has(vault: Vault, item: str) -> bool:
    return os.path.exists(_path(vault, item))


def mark(vault: Vault, item: str, new: Mark) -> None:
    line = " ".join([new.how, new.time, *new.details]).encode()
    files.update(_path(vault, item, new.how), lambda old: joined([old, line]))


def joined(versions: Iterable[bytes]) -> bytes:
    lines = {line for version in versions for line in version.splitlines() if line.strip()}
    return b"".join(line + b"\n" for line in sorted(lines))


def marks(vault: Vault, item: str) -> list[Mark]:
    contents = (files.read(_path(vault, item, how)) for how in (FORGOT, TURN, PRUNED))
    rows = (line.split() for line in files.decode(joined(contents)).split("\n"))
    return [Mark(row[0], row[1], tuple(row[2:])) for row in rows if len(row) > 1]
