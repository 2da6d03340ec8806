"""Taking back one step of a review."""

import os
from functools import partial

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import drafts, kept_rules, removals, store
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.model import REVIEW_PROPERTIES
from vault_tools.system import files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.wiki.promote import Result
from vault_tools.work import lookup, queue, review_marks
from vault_tools.work.items import (
    DraftItem,
    Item,
)


class Snapshot:
    """The state of what one step will change.

    Make it before the step. If the step is a promotion, set `result` afterwards.
    """

    def __init__(self, vault: Vault, names: list[str]) -> None:
        self.vault = vault
        self.result: Result | None = None
        # Of a note that hooks may write meanwhile, only the review's own marks are put back.
        self._marks: dict[str, dict[str, str]] = {}
        self._files: dict[str, bytes] = {}
        self._rules: dict[str, dict[str, bytes]] = {}  # By source, the files that keep its rule.
        with store.opened(vault) as catalog:
            for name in names:
                item = lookup.for_review(catalog, name)
                for source in (item.id, item.sources(catalog)[0].id):
                    paths = [kept.file for kept in kept_rules.made_of(vault, source)]
                    self._rules[source] = {path: files.read(path) for path in paths}
                self._remember(catalog, item)

    def _remember(self, catalog: Catalog, item: Item) -> None:
        if isinstance(item, DraftItem):  # A review moves its file, and marks nothing in it.
            for path in drafts.places(self.vault, item.path):
                self._files[path] = files.read(path)
        else:
            for path in item.paths:
                note = notes.load(path)
                self._marks[path] = {name: note.get(name) for name in REVIEW_PROPERTIES}
        for origin in queue.behind(catalog, item):
            self._remember(catalog, origin)

    def restore(self) -> None:
        with store.opened(self.vault) as catalog:
            result = self.result
            if result and not result.already and not self._is_private(result):
                _take_out(self.vault, result)
            for source, before in self._rules.items():
                self._restore_rule(source, before)
            for path, content in self._files.items():
                if content:
                    files.write(path, content)
                else:
                    removals.remove(self.vault, path)
            for path, marks in self._marks.items():
                review_marks.change_note(catalog, path, partial(_put_back, marks))

    def _restore_rule(self, source: str, before: dict[str, bytes]) -> None:
        """End a rule that the step made, and keep anew one that it ended or changed."""
        for kept in kept_rules.made_of(self.vault, source):
            if kept.file not in before:
                kept_rules.end(self.vault, kept, kept_rules.ERASED)
        for path, content in before.items():
            if files.read(path) != content:
                kept_rules.save(self.vault, source, content)

    def _is_private(self, result: Result) -> bool:
        folder = self.vault.relative(self.vault.private(kept_rules.FOLDER))
        return result.path.startswith(f"{folder}/")


def _put_back(marks: dict[str, str], note: Note) -> None:
    for name, value in marks.items():
        note.set_or_drop(name, value)


def _take_out(vault: Vault, result: Result) -> None:
    """Take a promotion's text off the end of its note, and remove a note that held no more."""

    def without(data: bytes) -> bytes:
        ours = files.encode_like(result.text, data)
        if not data.endswith(ours):
            raise VaultError(f"{result.path} has changed since, so nothing was undone")
        blank_line = files.encode_like("\n", data)
        return data.removesuffix(ours).removesuffix(blank_line)

    path = vault.inside(result.path)
    files.update(path, without, 0o666)
    if not os.path.getsize(path):
        files.remove(path)
