"""The review queue: drafts, feedback that is worth keeping, and one item for each thread."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from vault_tools.memory import drafts
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import ALL, Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.system.errors import VaultError
from vault_tools.work import lookup, memos, rules, unreviewed
from vault_tools.work.grouping import Grouping, Thread
from vault_tools.work.items import CandidateItem, DraftItem, Item, ThreadItem

BATCH = 30  # Threads are put in order this many at a time, so that the first need not read all.


def pending(catalog: Catalog, notes: int = ALL) -> Iterator[Item]:
    """Yield drafts, then rules by how often they were said, memos, threads and validations.

    Only the likeliest `notes` sessions and candidates are considered. The catalog must stay open.
    """
    drafted = drafts.pending(catalog.vault)
    yield from map(DraftItem, drafted)
    hidden = covered(catalog, drafted)
    feedback = sorted(due_feedback(catalog, notes), key=lambda one: one.updated, reverse=True)
    feedback.sort(key=lambda one: one.count, reverse=True)
    queue: Iterator[Item] = chain(
        [CandidateItem(one) for one in feedback if one.kind != "validation"],
        memos.pending(catalog, notes),
        map(ThreadItem, _due_threads(catalog, notes)),
        [CandidateItem(one) for one in feedback if one.kind == "validation"],
    )
    for item in queue:
        if item.id not in hidden:
            yield item


def due_feedback(catalog: Catalog, limit: int = ALL) -> list[Candidate]:
    return list(filter(rules.is_worth_review, catalog.pending_candidates(limit)))


def _due_threads(catalog: Catalog, notes: int) -> Iterator[Thread]:
    """Yield the threads that await review, newest first, and in each batch the largest first."""
    grouping = Grouping(catalog)
    threads = map(grouping.thread_of, grouping.due(catalog.unreviewed_paths(notes)))
    while batch := list(islice(threads, BATCH)):
        yield from sorted(batch, key=_weight, reverse=True)


def _weight(thread: Thread) -> int:
    due = filter(unreviewed.is_due, thread.whole)
    return sum(unreviewed.weight(unreviewed.rest_of(share)) for share in due)


def covered(catalog: Catalog, drafted: list[Draft]) -> set[str]:
    """Return the items that some drafts stand in for. They come back if a draft is dismissed."""
    names = set()
    for draft in drafted:
        names.update(draft.covers)
    hidden = set()
    for name in names:
        item = waiting(catalog, name)
        if item and item.id == name and item.is_worth_review:
            hidden.add(name)
    return hidden


def behind(catalog: Catalog, item: Item) -> Iterator[Item]:
    """Yield what a draft was made from, as it stood then: later work still needs its review."""
    for name in item.covers:
        with suppress(VaultError):  # It was pruned.
            origin = lookup.for_review(catalog, name)
            origin.cut_at(item.updated)
            yield origin


def waiting(catalog: Catalog, name: str) -> Item | None:
    """Return the item that an id names, if it is still on the queue."""
    try:
        item = lookup.for_review(catalog, name)
    except VaultError:
        return None
    return item if item.awaits_review else None


def waiting_as(catalog: Catalog, name: str) -> str:
    """Return an item's id on the queue now, as a thread takes that of its newest session."""
    item = waiting(catalog, name)
    return item.id if item else ""


def ids(catalog: Catalog) -> set[str]:
    """Return the candidates that await review, and each session with work or a memo that does."""
    found = {candidate.id for candidate in due_feedback(catalog)}
    found.update(item.session_id for item in memos.pending(catalog))
    grouping = Grouping(catalog)
    for share in grouping.due(catalog.unreviewed_paths()):
        found |= grouping.sessions_of(share)
    return found


def sharing(catalog: Catalog, item_ids: set[str]) -> set[str]:
    """Return some items, and the sessions that may be in one item with any of them."""
    found = set(item_ids)
    grouping = Grouping(catalog)
    paths = [path for item_id in item_ids for path in catalog.paths_of(item_id)]
    for path in paths:
        if not path.startswith("feedback/"):
            found |= grouping.sessions_near(path, besides=item_ids)
    return found
