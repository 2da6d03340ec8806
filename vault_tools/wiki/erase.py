"""`forget` and `prune` from end to end: in the inbox, in the search index and in memory."""

from vault_tools.errors import VaultError
from vault_tools.memory import forget, queue, scan, stale, store
from vault_tools.memory.forget.erasure import discard_index
from vault_tools.vault import Vault
from vault_tools.wiki import inbox


def item(vault: Vault, item_id: str) -> list[str]:
    """Returns the wiki notes that were promoted from it, and remain."""
    with store.opened(vault) as catalog:
        doomed = forget.find(catalog, item_id)
        erasure = forget.erasure(catalog, doomed)
        remaining = forget.backing(catalog, doomed, erasure.affected)
        if unread := inbox.drop_cards(vault, queue.sharing(catalog, erasure.affected)):
            raise _unfinished(item_id, unread)
        discard_index(vault)
        erasure.erase_copies()
        erasure.erase_original()
        discard_index(vault)  # A search may have been building it meanwhile.
    if erasure.left:
        raise _unfinished(item_id, erasure.left)
    inbox.refresh_everywhere(vault)
    return remaining


def _unfinished(item_id: str, left: list[str]) -> VaultError:
    listed = "".join(f"\n  {entry}" for entry in dict.fromkeys(left))
    return VaultError(
        f"text of {item_id} may remain; mend or delete these, then run this again:{listed}"
    )


def old_items(vault: Vault, agreed: set[str], before: str, *, everything: bool) -> list[str]:
    """Those of some items that are still old: a session may have come back to life."""
    with store.opened(vault) as catalog:
        still, _ = stale.older_than(catalog, before, everything=everything)
        doomed = [one for one in still if one.id in agreed]
        if unread := inbox.drop_cards(vault, queue.sharing(catalog, {one.id for one in doomed})):
            raise _unfinished("those items", unread)
        discard_index(vault)
        stale.remove(catalog, doomed)
        scan.refresh(catalog)
    inbox.refresh_everywhere(vault)
    return [one.id for one in doomed]
