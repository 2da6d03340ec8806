"""What waits for a person's review, and marking what has had it."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import NamedTuple

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.language import phrases
from vault_tools.language.phrases import Phrases
from vault_tools.memory import drafts, kept_rules, scan, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import Report
from vault_tools.memory.session.model import Session, review_mark
from vault_tools.system import clock, files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.work import queue, rules, unreviewed
from vault_tools.work.goal import Step
from vault_tools.work.grouping import Grouping, Thread
from vault_tools.work.queue import Subject, Waiting
from vault_tools.work.threads import SessionThread

OLD_DAYS = 14
GLANCE_SESSIONS = 10
GLANCE_CANDIDATES = 20


class Size(NamedTuple):
    items: int
    days: int  # How long the oldest has waited.
    is_whole: bool  # If not, there may be more.


def size(catalog: Catalog) -> Size:
    """Count the whole queue, which reads every note that has had no review."""
    return _size(catalog, queue.due_feedback(catalog), catalog.unreviewed_paths())


def size_at_a_glance(catalog: Catalog) -> Size:
    """Count the queue from a few notes, so that the cost does not grow with the store."""
    candidates = list(catalog.pending_candidates(GLANCE_CANDIDATES + 1))
    paths = catalog.unreviewed_paths(GLANCE_SESSIONS + 1)
    seen = _size(catalog, list(filter(rules.is_worth_review, candidates)), paths)
    if len(paths) > GLANCE_SESSIONS:
        seen = seen._replace(days=max(seen.days, _days_of_the_oldest(catalog)))
    is_whole = len(paths) <= GLANCE_SESSIONS and len(candidates) <= GLANCE_CANDIDATES
    return seen._replace(is_whole=is_whole)


def _size(catalog: Catalog, feedback: list[Candidate], paths: list[str]) -> Size:
    drafted = drafts.pending(catalog.vault)
    times = [draft.updated for draft in drafted] + [one.started for one in feedback]
    grouping = Grouping(catalog)
    times += [share.time for share in grouping.due(paths)]
    items = max(len(times) - len(queue.covered(catalog, drafted)), len(drafted))
    if grouping.oldest_due:
        times.append(grouping.oldest_due)
    return Size(items, _days_since(times), is_whole=True)


def _days_of_the_oldest(catalog: Catalog) -> int:
    grouping = Grouping(catalog)
    times = []
    for path in catalog.oldest_unreviewed_paths(2):
        times += [share.time for share in grouping.in_session(path) if unreviewed.is_due(share)]
    return _days_since(times)


def _days_since(times: list[str]) -> int:
    return int(clock.age(min(times)) // clock.DAY) if times else 0


def summary(waiting: Size, words: Phrases | None = None) -> str:
    """Say how many items wait, and whether they are growing old; nothing if none does."""
    words = words or phrases.named("en")
    if not waiting.items:
        return ""
    if not waiting.is_whole:
        sentence = words("{} or more items await `vault-memory review`.", f"{waiting.items:,}")
    elif waiting.items == 1:
        sentence = words("1 item awaits `vault-memory review`.")
    else:
        sentence = words("{} items await `vault-memory review`.", f"{waiting.items:,}")
    if waiting.days < OLD_DAYS:
        return sentence
    old = words("The backlog is growing old: the oldest is {} days.", waiting.days)
    return f"{sentence} {old}"


def dismiss(vault: Vault, names: list[str]) -> list[str]:
    """Returns the items' whole ids."""
    with store.opened(vault) as catalog:
        named = [queue.find(catalog, name) for name in names]
        if not all(isinstance(item, Thread | Candidate | Draft) for item in named):
            raise VaultError("only a session, a draft or a feedback candidate can be dismissed")
        for item in named:
            dismiss_one(catalog, item)
    return [item.id for item in named]


def dismiss_all(vault: Vault, before: str | None) -> list[str]:
    """What waits, or has since before a time. What a dismissed draft stood in for goes too."""
    dismissed: list[str] = []
    with store.opened(vault) as catalog:

        def dismiss_old(listed: Iterable[Waiting]) -> bool:
            done = set(dismissed)
            old = [item for item in listed if not before or item.updated < before]
            for item in (left := [item for item in old if item.id not in done]):
                dismiss_one(catalog, item)
                dismissed.append(item.id)
            return bool(left)

        dismiss_old(drafts.pending(vault))
        while dismiss_old(queue.pending(catalog)):  # A long thread comes a part at a time.
            pass
    return dismissed


def dismiss_one(catalog: Catalog, item: Subject) -> None:
    """A private rule that was made of it ends too."""
    mark(catalog, item, "dismissed")
    files.remove(kept_rules.path_for(catalog.vault, item.id))


def mark(catalog: Catalog, item: Subject, review: str, quoted: Collection[Step] = ()) -> None:
    """`review` is promoted or dismissed. A single turn can only be promoted.

    A whole thread leaves the queue, but only its `quoted` turns count as promoted, and not one that
    is still open: its report will need a review.
    """
    if isinstance(item, Thread):
        answered = [step for step in quoted if not step.turn.open]
        for share in item.shares:
            numbers = [
                turn.number for part, turn in answered if part.session.id == share.session.id
            ]
            change = partial(_mark_share, share, review, numbers)
            change_note(catalog, share.session.path, change)
    elif isinstance(item, Draft):
        if review == "promoted":
            for covered in queue.behind(catalog, item):
                mark(catalog, covered, review, _steps(covered))
        drafts.put_away(catalog.vault, item)
    elif isinstance(item, Report):
        change_note(catalog, item.path, partial(_mark_promoted, [item.turn.number]))
    else:
        change_note(catalog, item.path, lambda note: note.set(review=review))


def _steps(item: Subject) -> list[Step]:
    """The turns that a draft tells of."""
    if not isinstance(item, Thread):
        return []
    return [step for share in item.shares for step in share.steps]


def change_note(catalog: Catalog, path: str, change: Callable[[Note], None]) -> None:
    """Change a memory note, and bring its row in the catalog up to date."""

    def changed(note: Note) -> Note | None:
        if not note.text():  # It was forgotten meanwhile.
            return None
        change(note)
        return note

    notes.update(path, changed)
    scan.take_in(catalog, path)


def _mark_share(share: SessionThread, review: str, promoted: list[int], note: Note) -> None:
    session = Session(note)
    earlier = [turn for turn in session.turns if session.has_reviewed(turn)]
    earlier_memos = [memo for memo in session.memos if session.has_reviewed(memo)]
    marks = [review_mark(turn) for turn in earlier + share.turns]
    marks += [review_mark(memo) for memo in earlier_memos + share.memos]
    note.set(review=review, reviewed=" ".join(dict.fromkeys(marks)) or "none")
    if promoted:
        _mark_promoted(promoted, note)


def _mark_promoted(turns: list[int], note: Note) -> None:
    numbers = dict.fromkeys([*Session(note).promoted_turns, *turns])
    note.set(promoted_turns=" ".join(map(str, numbers)))
