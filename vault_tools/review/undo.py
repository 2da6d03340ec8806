"""Taking back one step of a review."""

import os
from functools import partial

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import drafts, kept_rules, store
from vault_tools.memory.catalog import Catalog
from vault_tools.system import files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.wiki.promote import Result
from vault_tools.work import items, queue
from vault_tools.work.items import (
    DraftItem,
    Item,
)

_MARKS = ("review", "reviewed", "promoted_turns")


class Snapshot:
    """What one step will change. Make it beforehand, and then give it the promotion's `result`."""

    def __init__(self, vault: Vault, names: list[str]) -> None:
        self.vault = vault
        self.result: Result | None = None
        # Of a note that hooks may write meanwhile, only the review's own marks are put back.
        self._marks: dict[str, dict[str, str]] = {}
        self._files: dict[str, bytes] = {}
        with store.opened(vault) as catalog:
            for subject in (items.find(catalog, name).for_review(catalog) for name in names):
                rule = kept_rules.path_for(vault, subject.sources(catalog)[0].id)
                self._files[rule] = files.read(rule)
                self._remember(catalog, subject)

    def _remember(self, catalog: Catalog, subject: Item) -> None:
        if isinstance(subject, DraftItem):
            self._files |= {p: files.read(p) for p in drafts.places(self.vault, subject.path)}
            for source in queue.behind(catalog, subject):
                self._remember(catalog, source)
            return
        for path in subject.paths:
            note = notes.load(path)
            self._marks[path] = {name: note.get(name) for name in _MARKS}

    def restore(self) -> None:
        with store.opened(self.vault) as catalog:
            result = self.result
            if result and not result.already and not self._is_private(result):
                _take_out(self.vault, result)
            for path, content in self._files.items():
                if content:
                    files.write(path, content)
                else:
                    files.remove(path)
            for path, marks in self._marks.items():
                items.change_note(catalog, path, partial(_put_back, marks))

    def _is_private(self, result: Result) -> bool:
        return result.path in map(self.vault.relative, self._files)


def _put_back(marks: dict[str, str], note: Note) -> None:
    for name, value in marks.items():
        note.set_or_drop(name, value)


def _take_out(vault: Vault, result: Result) -> None:
    def without(data: bytes) -> bytes:
        line_end = "\r\n" if b"\r\n" in data else "\n"
        ours = result.text.replace("\n", line_end).encode()
        if not data.endswith(ours):
            raise VaultError(f"{result.path} has changed since, so nothing was undone")
        return data.removesuffix(ours).removesuffix(line_end.encode())

    files.update(path := vault.inside(result.path), without, 0o666)
    if not os.path.getsize(path):
        files.remove(path)
