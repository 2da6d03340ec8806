"""Where the inbox is, and what we remember of it. Hooks look here first, so it imports little.

All of it can be lost: then more is taken for a person's typing, and is kept.
"""

import json
import os
import re
from contextlib import suppress

from vault_tools.capture import events
from vault_tools.system import files
from vault_tools.vault import Vault

MAX_BYTES = 2_000_000
_TICKED = r"(?m)^[ \t]*[-*+] +\[[^ \]]\]"


def path(vault: Vault) -> str:
    return vault.in_wiki(vault.settings.inbox)


def exists(vault: Vault) -> bool:
    return os.path.isfile(os.path.join(vault.root, path(vault)))


def has_ticks(content: str) -> bool:
    return bool(re.search(_TICKED, content))


def has_new_ticks(vault: Vault) -> bool:
    """One that could not be carried out is tried again once the note has changed."""
    if not exists(vault):
        return False
    content = files.decode(files.read(vault.inside(path(vault)), MAX_BYTES))
    return has_ticks(content) and Seen(vault).tried != events.checksum(content)


class Seen:
    """It holds checksums, and no text."""

    def __init__(self, vault: Vault) -> None:
        self._path = vault.private(f"cache/inbox-{os.path.basename(vault.git_dir)}")
        self.lines: list[str] = []  # Those that we wrote.
        self.states: dict[str, str] = {}  # Of each item, when its card was written.
        self.tried = ""  # The whole note, when its ticks were last carried out.
        with suppress(ValueError, TypeError):
            self.lines, self.states, self.tried = json.loads(files.read(self._path))

    def save(self) -> None:
        data = json.dumps([self.lines, self.states, self.tried]).encode()
        files.update(self._path, lambda _: data)
