"""`forget` and `prune` from end to end: in the inbox, in the search index and in memory."""

import os
from collections.abc import Collection, Iterator
from functools import partial

from vault_tools import failures
from vault_tools.capture import pauses
from vault_tools.erasure import derived, stale, targets
from vault_tools.erasure.copies import Erasure, discard_index
from vault_tools.memory import checkpoints, drafts, scan, store, tombstones
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import Item
from vault_tools.memory.session.model import Session
from vault_tools.memory.tombstones import PRUNED, Mark
from vault_tools.review import cards, contents, inbox, seen
from vault_tools.review.seen import Seen
from vault_tools.system import files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.work import queue


def item(vault: Vault, item_id: str) -> list[str]:
    """Returns the wiki notes that were promoted from it, and remain."""
    with store.opened(vault) as catalog:
        doomed = targets.find(catalog, item_id)
        erasure = targets.erasure(catalog, doomed)
        remaining = targets.backing(catalog, doomed, erasure.affected)
        for name, mark in erasure.marks.items():
            tombstones.mark(vault, name, mark)
        carry_out(catalog, doomed, erasure)
    refresh_everywhere(vault)
    return remaining


def whole_conversation(vault: Vault, session: str) -> list[str]:
    """Erase a session with the checkpoints and drafts that it wrote, and record no more of it.

    Returns the wiki notes that were promoted from it, and remain.
    """
    pauses.seal(vault, session)
    checkpoints.erase_those_of(vault, session)
    for draft in drafts.pending(vault):
        if draft.session == session:
            item(vault, draft.id)
    tombstones.add(vault, session)  # By this it is found, even if nothing of it was stored.
    return item(vault, session)


def carry_out(catalog: Catalog, doomed: Item | Draft, erasure: Erasure) -> None:
    vault = catalog.vault
    drafted = {draft.id for draft in derived.drafts_from(vault, doomed, erasure.affected)}
    if unread := _drop_cards(vault, queue.sharing(catalog, erasure.affected) | drafted):
        raise _unfinished(doomed.id, unread)
    discard_index(vault)
    erasure.erase_copies()
    derived.erase(catalog, doomed, erasure.affected)
    erasure.erase_original()
    discard_index(vault)  # A search may have been building it meanwhile.
    if erasure.left:
        raise _unfinished(doomed.id, erasure.left)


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
        for one in doomed:
            last_event = (one.cursor,) if isinstance(one, Session) and one.cursor else ()
            tombstones.mark(vault, one.id, Mark(PRUNED, one.updated, last_event))
        prune(catalog, doomed)
    refresh_everywhere(vault)
    return [one.id for one in doomed]


def prune(catalog: Catalog, doomed: list[stale.Old]) -> None:
    vault = catalog.vault
    if unread := _drop_cards(vault, queue.sharing(catalog, {one.id for one in doomed})):
        raise _unfinished("those items", unread)
    discard_index(vault)
    stale.remove(catalog, doomed)
    scan.refresh(catalog)


def refresh_everywhere(vault: Vault) -> None:
    for tree in (vault, *vault.other_worktrees()):
        inbox.keep_current(tree)


def _drop_cards(vault: Vault, ids: Collection[str]) -> list[str]:
    """From every worktree's inbox and its copies. Returns why some could not be read."""
    unread = []
    for tree in (vault, *vault.other_worktrees()):
        for place in _with_copies(tree):
            try:
                files.update(place, partial(_without, tree, ids), limit=seen.MAX_BYTES)
            except (OSError, VaultError) as error:
                unread.append(f"{vault.relative(place)}: {failures.describe(error)}")
    return unread


def _without(vault: Vault, ids: Collection[str], data: bytes) -> bytes:
    """The block and the todos go too, as they may hold anything. A person's own lines stay."""
    header, sections = cards.split(files.decode(data, "surrogateescape"))
    parts, ours = [header], set(Seen(vault).lines)
    for section in sections:
        is_about_it = section.name in ids or section.name.rpartition("#")[0] in ids
        if is_about_it or section.role in (cards.PREVIEW, cards.TODOS):
            typed = section.typed(ours)
            if is_about_it or not ours.intersection(map(cards.line_sum, section.lines[1:])):
                typed = [line for line in typed if not cards.may_be_stored_text(line)]
            if any(map(cards.plain, typed)):
                parts.append(contents.kept(vault.words, section, typed).text())
        else:
            parts.append(section.text())
        parts.append(section.trailing)
    new = "\n\n".join(filter(None, parts)) + "\n"
    return new.encode(errors="surrogateescape") if sections else data


def _with_copies(vault: Vault) -> Iterator[str]:
    """Sync services put theirs beside it under a longer name, and Obsidian in its trash."""
    folder, name = os.path.split(vault.inside(seen.path(vault)))
    files.remove_temporaries(folder)
    for parent in (folder, vault.inside(vault.in_wiki(".trash"))):
        named = (one for one in files.names(parent) if one.startswith(name.removesuffix(".md")))
        places = (os.path.join(parent, one) for one in named)
        yield from (one for one in places if os.path.isfile(one) and not os.path.islink(one))
