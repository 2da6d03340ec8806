"""What was erased, in files named by a hash, so that no import or other machine brings it back.

A file holds no text. It has a line for each erasure, a mark, which tells what that erasure took
from what came later.
"""

import hashlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from vault_tools.system import files
from vault_tools.vault import Vault

FOLDER = "forgotten"
FORGOT = "forgot"
TURN = "turn"
PRUNED = "pruned"


class Mark(NamedTuple):
    """The record of one erasure.

    how     time                        details
    FORGOT  when it was forgotten       a session's first event
    TURN    when the turn began         the turn's number, and then its events
    PRUNED  when the item last changed  a session's last event
    """

    how: str
    time: str
    details: tuple[str, ...] = ()


def names_for(item: str) -> dict[str, str]:
    """Return an item's file name for each way to erase it. Only FORGOT keeps it out of imports."""
    keys = {FORGOT: item, TURN: f"{TURN} {item}", PRUNED: f"{PRUNED} {item}"}
    return {how: hashlib.sha256(key.encode()).hexdigest()[:24] for how, key in keys.items()}


def _path(vault: Vault, item: str, how: str = FORGOT) -> str:
    return vault.private(f"{FOLDER}/{names_for(item)[how]}")


def add(vault: Vault, item: str) -> None:
    """Keep an item from being imported or captured again."""
    files.touch(_path(vault, item))


def has(vault: Vault, item: str) -> bool:
    return os.path.exists(_path(vault, item))


def mark(vault: Vault, item: str, new: Mark) -> None:
    """Record an erasure, so that other machines can repeat it."""
    line = " ".join([new.how, new.time, *new.details]).encode()
    files.update(_path(vault, item, new.how), lambda old: joined([old, line]))


def marks(vault: Vault, item: str) -> list[Mark]:
    """Return every erasure of an item, or of a turn in it."""
    contents = [files.read(_path(vault, item, how)) for how in (FORGOT, TURN, PRUNED)]
    found = []
    for line in files.decode(joined(contents)).split("\n"):
        words = line.split()
        if len(words) >= 2:
            found.append(Mark(words[0], words[1], tuple(words[2:])))
    return found


def joined(versions: Iterable[bytes]) -> bytes:
    """Merge some versions of a file into one that holds each of their lines once, sorted."""
    lines: set[bytes] = set()
    for version in versions:
        lines.update(line for line in version.splitlines() if line.strip())
    return b"".join(line + b"\n" for line in sorted(lines))
