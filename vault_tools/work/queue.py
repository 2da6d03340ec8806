"""The review queue: drafts, feedback that is worth keeping, and one item for each thread."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from vault_tools.memory import drafts, items
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import ALL, Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import CommitItem, Report
from vault_tools.memory.session.model import Session
from vault_tools.system.errors import VaultError
from vault_tools.work import rules, unreviewed
from vault_tools.work.grouping import Grouping, Thread

BATCH = 30  # Threads are put in order this many at a time, so that the first need not read all.

Waiting = Draft | Candidate | Thread
Subject = Waiting | Report | CommitItem  # What an id names, for promotion.


def pending(catalog: Catalog, notes: int = ALL) -> Iterator[Waiting]:
    """Yield drafts, then rules by how often they were said, then threads, then validations.

    Only the likeliest `notes` sessions and candidates are considered. The catalog must stay open.
    """
    drafted = drafts.pending(catalog.vault)
    yield from drafted
    hidden = covered(catalog, drafted)
    feedback = sorted(due_feedback(catalog, notes), key=lambda one: one.updated, reverse=True)
    feedback.sort(key=lambda one: one.count, reverse=True)
    queue: Iterator[Candidate | Thread] = chain(
        [one for one in feedback if one.kind != "validation"],
        _due_threads(catalog, notes),
        [one for one in feedback if one.kind == "validation"],
    )
    for item in queue:
        if item.id not in hidden:
            yield item


def due_feedback(catalog: Catalog, limit: int = ALL) -> list[Candidate]:
    return list(filter(rules.is_worth_review, catalog.pending_candidates(limit)))


def _due_threads(catalog: Catalog, notes: int) -> Iterator[Thread]:
    """Yield them from the newest back, and within each batch the weightiest first."""
    grouping = Grouping(catalog)
    threads = map(grouping.thread_of, grouping.due(catalog.unreviewed_paths(notes)))
    while batch := list(islice(threads, BATCH)):
        yield from sorted(batch, key=_weight, reverse=True)


def _weight(thread: Thread) -> int:
    due = filter(unreviewed.is_due, thread.whole)
    return sum(unreviewed.weight(unreviewed.rest_of(share)) for share in due)


def covered(catalog: Catalog, drafted: list[Draft]) -> set[str]:
    """Return the items that some drafts stand in for. They come back if a draft is dismissed."""
    hidden = set()
    for name in {name for draft in drafted for name in draft.covers}:
        item = waiting(catalog, name)
        if not item or item.id != name:
            continue
        if not isinstance(item, Candidate) or rules.is_worth_review(item):
            hidden.add(name)
    return hidden


def behind(catalog: Catalog, draft: Draft) -> Iterator[Subject]:
    """Yield what a draft was made from, as it stood then: later work still needs its review."""
    for name in draft.covers:
        with suppress(VaultError):  # It was pruned.
            item = find(catalog, name)
            if isinstance(item, Thread):
                item.cut_at(draft.updated)
            yield item


def find(catalog: Catalog, name: str) -> Subject:
    """Return what an id names. A session stands for the thread that it ended on."""
    if drafts.is_id(name):
        return drafts.find(catalog.vault, name)
    item = items.find(catalog, name)
    if not isinstance(item, Session):
        return item
    grouping = Grouping(catalog)
    shares = grouping.in_session(catalog.relative(item.path))
    owner, numbers = items.turn_range(name)
    if shares and (not owner or catalog.paths_of(name)):
        return grouping.thread_of(shares[-1])
    for share in shares:
        if any(turn.number in numbers for turn in share.turns):
            return grouping.thread_of(share)
    raise VaultError(f"{item.id} has no such turns; see `vault-memory show {item.id}`")


def waiting(catalog: Catalog, name: str) -> Waiting | None:
    """Return what an id names, if it is still on the queue."""
    try:
        item = find(catalog, name)
    except VaultError:
        return None
    if isinstance(item, Draft):
        return item if item.is_pending else None
    if isinstance(item, Thread):
        return item if item.is_due else None
    return item if isinstance(item, Candidate) and item.review == "pending" else None


def waiting_as(catalog: Catalog, name: str) -> str:
    """Return an item's id on the queue now, as a thread takes that of its newest session."""
    item = waiting(catalog, name)
    return item.id if item else ""


def short_id(catalog: Catalog, item: Waiting) -> str:
    """Return the id to show. One that ends in a range of turns stays whole."""
    return item.id if "#" in item.id else items.short_id(catalog, item.id)


def ids(catalog: Catalog) -> set[str]:
    """Return the candidates that await review, and each session of a thread that does."""
    found = {candidate.id for candidate in due_feedback(catalog)}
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
