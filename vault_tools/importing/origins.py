"""Which session each imported request was first seen in.

A client may start a resumed or forked session with a copy of the earlier one. The list holds
hashes only and outlives `forget`, so a copy neither repeats nor revives the original.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator

from vault_tools.runtimes.raw import Prompt, RawEvent
from vault_tools.system import files
from vault_tools.vault import Vault

FILE = "imported"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


class Origins:
    def __init__(self, vault: Vault) -> None:
        self.path = vault.private(FILE)
        rows = (line.partition(" ") for line in files.decode(files.read(self.path)).split("\n"))
        self.owners = {origin: owner for origin, _, owner in rows if owner}
        self.saved = len(self.owners)

    def claim(self, session: str, prompt: Prompt) -> bool:
        """Is this request the session's own? The first to ask has it."""
        if not prompt.origin:
            return True
        origin = _hash(prompt.origin + prompt.text[:200])
        return self.owners.setdefault(origin, _hash(session)) == _hash(session)

    def originals(self, session: str, transcript: Iterable[RawEvent]) -> Iterator[RawEvent]:
        """A transcript without the turns that it copied from another session."""
        own = True
        for event in transcript:
            own = self.claim(session, event) if isinstance(event, Prompt) else own
            if own:
                yield event

    def save(self) -> None:
        if new := list(self.owners.items())[self.saved :]:
            with open(files.create(self.path, os.O_WRONLY | os.O_APPEND), "wb") as file:
                file.write("".join(f"\n{origin} {owner}" for origin, owner in new).encode())
            self.saved = len(self.owners)
