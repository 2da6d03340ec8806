"""Drafts and kept rules, which go with what they were made from."""

from collections.abc import Collection

from vault_tools.erasure.copies import Erasure
from vault_tools.memory import drafts, items, standing
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import Item, Report
from vault_tools.memory.promoted import Source
from vault_tools.memory.tombstones import FORGOT, Mark
from vault_tools.system import files
from vault_tools.vault import Vault


class DraftErasure(Erasure):
    def __init__(self, catalog: Catalog, draft: Draft) -> None:
        super().__init__(catalog)
        self.affected = {draft.id}
        self.marks = {draft.id: Mark(FORGOT, draft.updated)}

    def erase_copies(self) -> None:
        """A draft's only copies are kept rules, which `erase` removes."""

    def erase_original(self) -> None:
        """`erase` removes the draft too, since `drafts_from` lists it."""


def drafts_from(vault: Vault, item: Item | Draft, others: Collection[str]) -> list[Draft]:
    """`others` are the items that hold some of its text."""
    return [
        draft
        for draft in drafts.everything(vault)
        if draft.id == item.id or any(_tells_of(source, item, others) for source in draft.sources)
    ]


def erase(catalog: Catalog, item: Item | Draft, others: Collection[str]) -> None:
    """Call it once the candidates that were said nowhere else are gone."""
    vault = catalog.vault
    gone = [name for name in others if not catalog.paths_of(name)]
    for kept in standing.kept(vault):
        if any(_tells_of(source, item, gone) for source in kept.rule.sources):
            files.remove(kept.file)
    for draft in drafts_from(vault, item, others):
        files.remove(draft.path)


def _tells_of(source: Source, item: Item | Draft, others: Collection[str]) -> bool:
    owner, turns = items.turn_range(source.id)
    if isinstance(item, Report) and (owner or "#" in source.id):  # It names its turns.
        return source.id == item.id or (owner == item.session.id and item.turn.number in turns)
    names = {source.id, source.id.rpartition("#")[0]}
    return item.id in names or not names.isdisjoint(others)
