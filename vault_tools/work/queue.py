"""The review queue: drafts, rules, memos and conclusions. Routine work waits outside it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from vault_tools.memory import drafts
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import ALL, Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.session.model import Session
from vault_tools.system.errors import VaultError
from vault_tools.work import conclusions, lookup, memos, rules, unreviewed
from vault_tools.work.grouping import Grouping
from vault_tools.work.items import CandidateItem, ConclusionItem, DraftItem, Item, ThreadItem


def pending(catalog: Catalog, notes: int = ALL, paths: list[str] | None = None) -> Iterator[Item]:
    """Yield drafts, rules by how often they were said, memos, conclusions and validations.

    Only the likeliest `notes` of each kind are read. Conclusions come from the sessions at `paths`,
    if those are given. The catalog must stay open.
    """
    if paths is None:
        paths = catalog.unreviewed_paths(notes)
    return among(catalog, due_feedback(catalog, notes), memos.pending(catalog, notes), paths)


def among(
    catalog: Catalog, feedback: list[Candidate], noted: Iterable[Item], paths: list[str]
) -> Iterator[Item]:
    """Yield the queue of the drafts, some candidates and memos, and the sessions at some paths."""
    drafted = drafts.pending(catalog.vault)
    yield from map(DraftItem, drafted)
    seen = covered(catalog, drafted)
    feedback = sorted(feedback, key=lambda one: (one.count, one.updated), reverse=True)
    queue: Iterator[Item] = chain(
        [CandidateItem(one) for one in feedback if one.kind != "validation"],
        noted,
        chain.from_iterable(in_session(catalog, one) for one in catalog.sessions_at(paths)),
        [CandidateItem(one) for one in feedback if one.kind == "validation"],
    )
    for item in queue:
        if item.id not in seen:
            seen.add(item.id)
            yield item


def everything(
    catalog: Catalog, notes: int = ALL, paths: list[str] | None = None
) -> Iterator[Item]:
    """Yield the queue, and then each thread of work that has had no review, the newest first."""
    seen = covered(catalog, drafts.pending(catalog.vault))
    for item in pending(catalog, notes, paths):
        seen.add(item.id)
        yield item
    grouping = Grouping(catalog)
    for share in grouping.due(catalog.unreviewed_paths(notes)):
        item = ThreadItem(grouping.thread_of(share))
        if item.id not in seen:
            yield item


def due_feedback(catalog: Catalog, limit: int = ALL) -> list[Candidate]:
    return list(filter(rules.is_worth_review, catalog.pending_candidates(limit)))


def in_session(catalog: Catalog, session: Session) -> Iterator[Item]:
    """Yield a session's conclusions, and its work if a person has put words of their own in it."""
    typed = [memo for memo in session.memos if not memo.name and not session.has_reviewed(memo)]
    if typed or session.moved:
        grouping = Grouping(catalog)
        for share in grouping.in_session(catalog.relative(session.path)):
            if unreviewed.is_due(share) and (session.moved or set(typed) & set(share.memos)):
                yield ThreadItem(grouping.thread_of(share))
    for conclusion in reversed(conclusions.of(session, catalog.vault.wiki)):
        if not conclusion.is_reviewed:
            yield ConclusionItem(conclusion)


def covered(catalog: Catalog, drafted: list[Draft]) -> set[str]:
    """Return the items that some drafts stand in for. They come back if a draft is dismissed."""
    hidden = set()
    for draft in drafted:
        hidden.update(draft.covers)
        for origin in behind(catalog, DraftItem(draft)):
            hidden.update(f"{part.session.id}#{turn.number}" for part, turn in origin.steps)
    return hidden


def behind(catalog: Catalog, item: Item) -> Iterator[Item]:
    """Yield what a draft was made from, as it stood then: later work still needs its review."""
    for name in item.covers:
        with suppress(VaultError):  # It was pruned.
            origin = lookup.for_review(catalog, name)
            origin.cut_at(item.updated)
            yield origin


def waiting(catalog: Catalog, name: str) -> Item | None:
    """Return the item that an id names, if it still awaits review, on the queue or as routine."""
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
    """Return the candidates on the queue, and the sessions that hold an item of it."""
    found = {candidate.id for candidate in due_feedback(catalog)}
    found.update(item.session_id for item in memos.pending(catalog))
    for session in catalog.sessions_at(catalog.unreviewed_paths()):
        for item in in_session(catalog, session):
            found.update([session.id, *item.sessions])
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
