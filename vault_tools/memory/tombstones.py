"""What was erased, in files named by a hash, so that no import or other machine brings it back.

A file holds no text. It has a line for each erasure, a mark, which tells what that erasure took
from what came later.
"""

import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_tools.system import files
from vault_tools.vault import Vault

FOLDER = "forgotten"
FORGOT = "forgot"
TURN = "turn"
PRUNED = "pruned"
UNSAID = "unsaid"  # A candidate lost some of the times that it was said, with their turns.


class Mark(NamedTuple):
    """The record of one erasure.

    how     time                        details
    FORGOT  when it was forgotten       a session's first event
    TURN    when the turn began         the turn's number, and then its events
    PRUNED  when the item last changed  a session's last event, its first, its last work
    UNSAID  when it was said            the event, and perhaps a sum of its session's id

    A forgotten candidate has a FORGOT mark for each time that it was said, filled in as UNSAID is.
    That of a rule has why it ended, and perhaps sums of the wordings for which it holds.
    """

    how: str
    time: str
    details: tuple[str, ...] = ()

    @property
    def sum(self) -> str:
        return hashlib.sha256(repr(tuple(self)).encode()).hexdigest()[:8]


def names_for(item: str) -> dict[str, str]:
    """Return an item's file name for each way to erase it. Only FORGOT keeps it out of imports."""
    keys = {FORGOT: item} | {how: f"{how} {item}" for how in (TURN, PRUNED, UNSAID)}
    return {how: hashlib.sha256(key.encode()).hexdigest()[:24] for how, key in keys.items()}


def _path(vault: Vault, item: str, how: str = FORGOT) -> str:
    return vault.private(f"{FOLDER}/{names_for(item)[how]}")


def add(vault: Vault, item: str) -> None:
    """Keep an item from being imported or captured again."""
    files.touch(_path(vault, item))


def has(vault: Vault, item: str) -> bool:
    return os.path.exists(_path(vault, item))


def mark(vault: Vault, item: str, *new: Mark) -> None:
    """Record an erasure, so that other machines can repeat it. Its marks are of one way."""
    if not new:
        return
    lines = [" ".join([one.how, one.time, *one.details]).encode() for one in new]
    files.update(_path(vault, item, new[0].how), lambda old: joined([old, *lines]))


def marks(vault: Vault, item: str, *ways: str) -> list[Mark]:
    """Return every erasure of an item or of a part of it, or only those made in some ways."""
    contents = [files.read(_path(vault, item, how)) for how in ways or names_for(item)]
    found = []
    for line in files.decode(joined(contents)).split("\n"):
        words = line.split()
        if len(words) >= 2:
            found.append(Mark(words[0], words[1], tuple(words[2:])))
    return found


def ids(prefix: str, key: str) -> Iterator[str]:
    """Yield the ids that the things made of one key get in turn, each after the last was erased.

    So a tombstone ends its id for good, and every machine gives the same one to what comes next.
    """
    for number in itertools.count():
        numbered = f"{key}\0{number}" if number else key
        yield prefix + hashlib.sha256(numbered.encode()).hexdigest()[:10]


def unused_id(vault: Vault, prefix: str, key: str) -> str:
    """Return the first of a key's `ids` that has not been erased."""
    return next(name for name in ids(prefix, key) if not has(vault, name))


def sums_of(vault: Vault, session: str) -> str:
    """Return, for a session that begins anew, a checksum of each erasure that came before it."""
    return " ".join(one.sum for one in marks(vault, session) if one.how != TURN)


def joined(versions: Iterable[bytes]) -> bytes:
    """Merge some versions of a file into one that holds each of their lines once, sorted."""
    lines: set[bytes] = set()
    for version in versions:
        lines.update(line for line in version.splitlines() if line.strip())
    return b"".join(line + b"\n" for line in sorted(lines))
