"""Choosing what is old enough to prune, and removing it. Copies in other items stay."""

import os
from collections.abc import Iterator

from vault_tools.capture import journal
from vault_tools.formats import notes
from vault_tools.memory import drafts, promoted, standing, tombstones
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.session.model import Session
from vault_tools.system import files
from vault_tools.system.errors import VaultError
from vault_tools.work import queue

Old = Session | Candidate | Draft


def older_than(catalog: Catalog, before: str, *, everything: bool) -> tuple[list[Old], int]:
    """(the items older than a time, how many more were spared)."""
    old: list[Old] = [*catalog.older_than(before)]
    old += (session for session in orphans(catalog) if session.updated < before)
    drafted = drafts.everything(catalog.vault)
    old += (draft for draft in drafted if draft.updated < before)
    if everything:
        return old, 0
    if notice := promoted.eviction_notice(promoted.evicted(catalog.vault)):
        raise VaultError(f"cannot tell what backs a promoted note: {notice[0]}")
    entries = [*promoted.everything(catalog), *standing.private(catalog.vault)]
    sources = {source.id for entry in entries for source in entry.sources}
    for draft in (draft for draft in drafted if draft.is_pending):
        sources.update([draft.id, *(source.id for source in draft.sources)])
    spared = sources | {source.rpartition("#")[0] for source in sources} | queue.ids(catalog)
    spared.update(said.session for said in catalog.candidates() if said.id in sources)
    for item in old if catalog.vault.machine else ():
        if journal.is_withheld(catalog.vault, journal.key(item.id)):
            spared.add(item.id)  # Only a machine that has its text knows whether it awaits review.
    doomed = [item for item in old if item.id not in spared]
    return doomed, len(old) - len(doomed)


def orphans(catalog: Catalog) -> Iterator[Session]:
    """Sessions whose note was deleted by hand, as far as their journals tell."""
    vault = catalog.vault
    known = {*map(journal.key, catalog.paths_by_id()), *journal.pending(vault)}
    known.update(os.path.basename(path).removesuffix(".md") for path, _ in catalog.problems())
    names = (name for name in files.names(vault.private("journal")) if name.endswith(".jsonl"))
    for name in {name.removesuffix(".jsonl") for name in names} - known:
        events = journal.decoded(files.read(journal.path(vault, name)))
        if events and journal.key(events[0].session) == name:
            note = notes.Note()
            note.set(format=notes.FORMAT, id=events[0].session, updated=events[-1].time)
            yield Session(note)


def remove(catalog: Catalog, doomed: list[Old]) -> None:
    """With the copies that sync services have made beside them, under longer names."""
    vault, names = catalog.vault, set[str]()
    for item in doomed:
        if not isinstance(item, Candidate) or item.review != "pending":  # It may be said again.
            tombstones.add(vault, item.id)
        names.add(journal.key(item.id) if isinstance(item, Session) else item.id)
    lengths = set(map(len, names))
    with journal.lock(vault):
        for top in ("journal", "sessions", "feedback", ".trash"):
            for folder, _, _ in os.walk(vault.private(top)):
                for name in files.names(folder):
                    is_doomed = any(name[:length] in names for length in lengths)
                    is_file = not os.path.isdir(os.path.join(folder, name))
                    if is_file and (is_doomed or name.endswith(".tmp")):
                        files.remove(os.path.join(folder, name))
    for item in doomed:
        if item.path:  # A person may have renamed it.
            files.remove(item.path)
