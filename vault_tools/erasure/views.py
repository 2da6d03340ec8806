"""Taking erased text out of what is generated from memory: the inboxes and the search index."""

import os
from collections.abc import Collection
from functools import partial

from vault_tools.erasure.copies import Unfinished, describe_problem
from vault_tools.memory import database
from vault_tools.memory.catalog import Catalog
from vault_tools.review import cards, contents, inbox, seen
from vault_tools.review.seen import Seen
from vault_tools.system import files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.work import queue


def discard_index(vault: Vault) -> None:
    """Delete the search index, and any copy of it."""
    index = vault.private(database.SEARCH_FILE)
    folder = os.path.dirname(index)
    with files.locked(f"{index}.lock", database.INDEX_WAIT):
        for name in files.names(folder):
            if name.startswith("search") and not name.endswith(".lock"):
                files.remove(os.path.join(folder, name))


def refresh_inboxes(vault: Vault) -> None:
    """Bring the inbox of every worktree up to date."""
    for worktree in (vault, *vault.other_worktrees()):
        inbox.keep_current(worktree)


def drop_cards(
    catalog: Catalog, item_ids: set[str], draft_ids: Collection[str] = (), *, subject: str
) -> None:
    """Remove the cards that show some items or drafts from every worktree's inbox and its copies.

    If a file cannot be read, this does the others and then raises Unfinished about `subject`.
    """
    vault = catalog.vault
    ids = queue.sharing(catalog, item_ids).union(draft_ids)
    sums = {cards.session_sum(item_id) for item_id in item_ids}
    problems = []
    for worktree in (vault, *vault.other_worktrees()):
        change = partial(_without_cards, worktree, ids, sums)
        for path in _inbox_and_copies(worktree):
            try:
                files.update(path, change, limit=seen.MAX_BYTES)
            except (OSError, VaultError) as error:
                problems.append(describe_problem(vault, path, error))
    if problems:
        raise Unfinished(subject, problems)


def _inbox_and_copies(vault: Vault) -> list[str]:
    """Return the paths of the inbox and of its copies.

    Sync services put their copies beside it under a longer name, and Obsidian in its trash.
    """
    folder, inbox_name = os.path.split(vault.inside(seen.path(vault)))
    files.remove_temporaries(folder)
    stem = inbox_name.removesuffix(".md")
    paths = []
    for parent in (folder, vault.inside(vault.in_wiki(".trash"))):
        for name in files.names(parent):
            path = os.path.join(parent, name)
            if name.startswith(stem) and os.path.isfile(path) and not os.path.islink(path):
                paths.append(path)
    return paths


def _without_cards(vault: Vault, ids: Collection[str], sums: set[str], data: bytes) -> bytes:
    """Return an inbox without the cards of some items and sessions. A person's own lines stay.

    The block and the todos go too, as they may hold anything.
    """
    header, sections = cards.split(files.decode(data, "surrogateescape"))
    if not sections:
        return data
    our_lines = set(Seen(vault).lines)
    parts = [header]
    for section in sections:
        is_erased = section.name in ids or section.name.rpartition("#")[0] in ids
        is_erased = is_erased or not sums.isdisjoint(section.sessions)
        if is_erased or section.role in (cards.PREVIEW, cards.TODOS):
            parts.append(_typed_by_a_person(vault, section, our_lines, is_erased=is_erased))
        else:
            parts.append(section.text())
        parts.append(section.trailing)
    content = cards.join(parts) + "\n"
    return content.encode(errors="surrogateescape")


def _typed_by_a_person(
    vault: Vault, section: cards.Section, our_lines: set[str], *, is_erased: bool
) -> str:
    """Return a section that holds only what a person typed in another, or "" if that is nothing."""
    typed = section.typed(our_lines)
    is_recognised = any(cards.line_sum(line) in our_lines for line in section.lines[1:])
    if is_erased or not is_recognised:
        typed = [line for line in typed if not cards.may_be_stored_text(line)]
    if not any(cards.plain(line) for line in typed):
        return ""
    return contents.kept(vault.words, section, typed).text()
