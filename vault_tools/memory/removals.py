"""Which notes were removed on purpose. For `sync`, any other file that is gone is merely missing.

The record is one file, which only gains lines and holds no text. Each line has a hash of a note's
path, a hash of what it held, and a random word that tells one removal from the next.
"""

import hashlib
import os
import re
from collections import defaultdict

from vault_tools.memory import tombstones
from vault_tools.system import files
from vault_tools.vault import Vault

FILE = "removed"


def remove(vault: Vault, path: str) -> None:
    """Delete a file of the store, so that other machines delete it too."""
    if files.is_file(path):
        record(vault, path, files.read_span(path, 0, files.MAX_BYTES))
    files.remove(path)


def record(vault: Vault, path: str, content: bytes) -> None:
    """Note that a file was removed on purpose. Sessions need no record, as they have tombstones."""
    relative = os.path.relpath(path, vault.store).replace(os.sep, "/")
    if vault.machine and not relative.startswith(("sessions/", "journal/", ".")):
        line = f"{path_sum(relative)} {content_sum(content)} {os.urandom(3).hex()}".encode()
        files.update(vault.private(FILE), lambda old: tombstones.joined([old, line]))


def only_in(record: bytes, other: bytes) -> dict[str, set[str]]:
    """Return the removals that one record has and another lacks: what was held, by path."""
    contents = defaultdict(set)
    for line in set(record.splitlines()).difference(other.splitlines()):
        path, content, *_ = [*files.decode(line).split(), "", ""]
        contents[path].add(content)
    return dict(contents)


def path_sum(relative: str) -> str:
    return hashlib.sha256(os.fsencode(relative.lower())).hexdigest()[:12]


def content_sum(content: bytes) -> str:
    """Return a hash that is the same on every machine, though only others name its `machine`."""
    return hashlib.sha256(re.sub(rb"(?m)^machine: .*\n", b"", content)).hexdigest()[:12]
