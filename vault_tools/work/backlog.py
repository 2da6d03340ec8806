"""What waits for a person's review, and marking what has had it."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.language import phrases
from vault_tools.language.phrases import Phrases
from vault_tools.memory import drafts, scan, standing, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import Report
from vault_tools.memory.session.model import Session, review_mark
from vault_tools.system import clock, files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.work import queue
from vault_tools.work.goal import Step
from vault_tools.work.queue import Piece, Subject, Waiting
from vault_tools.work.stretches import Stretch

OLD_DAYS = 14


def size(catalog: Catalog) -> tuple[int, int]:
    """(how many items wait, how many days the oldest has)."""
    total, oldest = catalog.pending_count_and_start()
    if drafted := drafts.pending(catalog.vault):
        total += len(drafted) - len(queue.covered(catalog, drafted))
        oldest = min(oldest or drafted[-1].updated, drafted[-1].updated)
    return total, int(clock.age(oldest) // clock.DAY) if oldest else 0


def summary(catalog: Catalog, words: Phrases | None = None) -> str:
    words = words or phrases.named("en")
    total, days = size(catalog)
    if not total:
        return ""
    waiting = words("{} items await `vault-memory review`.", f"{total:,}")
    if total == 1:
        waiting = words("1 item awaits `vault-memory review`.")
    old = words("The backlog is growing old: the oldest is {} days.", days)
    return f"{waiting} {old}" if days >= OLD_DAYS else waiting


def dismiss(vault: Vault, names: list[str]) -> list[str]:
    """Returns the items' whole ids."""
    with store.opened(vault) as catalog:
        named = [queue.find(catalog, name) for name in names]
        if not all(isinstance(item, Piece | Candidate | Draft) for item in named):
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
        while dismiss_old(queue.pending(catalog)):  # A long piece comes a part at a time.
            pass
    return dismissed


def dismiss_one(catalog: Catalog, item: Subject) -> None:
    """A private rule that was made of it ends too."""
    mark(catalog, item, "dismissed")
    files.remove(standing.path_for(catalog.vault, item.id))


def mark(catalog: Catalog, item: Subject, review: str, quoted: Collection[Step] = ()) -> None:
    """`review` is promoted or dismissed. A single turn can only be promoted.

    A whole piece leaves the queue, but only its `quoted` turns count as promoted, and not one that
    is still open: its report will need a review.
    """
    if isinstance(item, Piece):
        answered = [step for step in quoted if not step.turn.open]
        for stretch in item.stretches:
            numbers = [
                turn.number for part, turn in answered if part.session.id == stretch.session.id
            ]
            change = partial(_mark_stretch, stretch, review, numbers)
            change_note(catalog, stretch.session.path, change)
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
    if not isinstance(item, Piece):
        return []
    return [step for stretch in item.stretches for step in stretch.steps]


def change_note(catalog: Catalog, path: str, change: Callable[[Note], None]) -> None:
    """Change a memory note, and bring its row in the catalog up to date."""

    def changed(note: Note) -> Note | None:
        if not note.text():  # It was forgotten meanwhile.
            return None
        change(note)
        return note

    notes.update(path, changed)
    scan.take_in(catalog, path)


def _mark_stretch(stretch: Stretch, review: str, promoted: list[int], note: Note) -> None:
    session = Session(note)
    memos = [memo for part in session.parts for memo in part.memos]
    earlier = [turn for turn in session.turns if session.has_reviewed(turn)]
    earlier_memos = [memo for memo in memos if session.has_reviewed(memo)]
    marks = [review_mark(turn) for turn in earlier + stretch.turns]
    marks += [review_mark(memo) for memo in earlier_memos + stretch.memos]
    note.set(review=review, reviewed=" ".join(dict.fromkeys(marks)) or "none")
    if promoted:
        _mark_promoted(promoted, note)


def _mark_promoted(turns: list[int], note: Note) -> None:
    numbers = dict.fromkeys([*Session(note).promoted_turns, *turns])
    note.set(promoted_turns=" ".join(map(str, numbers)))
