"""`forget` and `prune` from end to end: in memory, and then in the inbox."""

from vault_tools.memory import forget, store
from vault_tools.memory.items import Report
from vault_tools.vault import Vault
from vault_tools.wiki import inbox


def item(vault: Vault, item_id: str) -> list[str]:
    """Returns the wiki notes that were promoted from it, and remain."""
    with store.opened(vault) as catalog:
        doomed = forget.find(catalog, item_id)
        remaining = forget.backing(catalog, doomed)
        phrases = forget.erase(catalog, [doomed])
    inbox.forget(vault, phrases, doomed.session.id if isinstance(doomed, Report) else "")
    return remaining


def stale(vault: Vault, agreed: set[str], before: str, *, everything: bool) -> list[str]:
    """Those of some items that are still stale: a session may have come back to life."""
    with store.opened(vault) as catalog:
        still, _ = forget.stale(catalog, before, everything=everything)
        doomed = [one for one in still if one.id in agreed]
        forget.erase(catalog, doomed, pruning=True)
    inbox.forget(vault, [])
    return [one.id for one in doomed]
