"""What waits for a person's review, and marking what has had it."""

from collections.abc import Callable, Collection
from functools import partial

from vault_tools import clock, notes, text
from vault_tools.errors import VaultError
from vault_tools.memory import queue, scan, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.goal import Step
from vault_tools.memory.items import Report
from vault_tools.memory.queue import Piece, Subject
from vault_tools.memory.session.model import Session, review_mark
from vault_tools.memory.stretches import Stretch
from vault_tools.notes import Note
from vault_tools.vault import Vault

OLD_DAYS = 14


def size(catalog: Catalog) -> tuple[int, int]:
    """(how many items wait, how many days the oldest has)."""
    total, oldest = catalog.pending_count_and_start()
    return total, int(clock.age(oldest) // clock.DAY) if oldest else 0


def summary(catalog: Catalog) -> str:
    total, days = size(catalog)
    old = f" The backlog is growing old: the oldest is {days} days." if days >= OLD_DAYS else ""
    verb = "awaits" if total == 1 else "await"
    return f"{text.count(total, 'item')} {verb} `vault-memory review`.{old}" if total else ""


def dismiss(vault: Vault, names: list[str]) -> list[str]:
    """Returns the items' whole ids."""
    with store.opened(vault) as catalog:
        named = [queue.find(catalog, name) for name in names]
        if not all(isinstance(item, Piece | Candidate) for item in named):
            raise VaultError("only a session or a feedback candidate can be dismissed")
        for item in named:
            mark(catalog, item, "dismissed")
    return [item.id for item in named]


def mark(catalog: Catalog, item: Subject, review: str, quoted: Collection[Step] = ()) -> None:
    """`review` is promoted or dismissed. A single turn can only be promoted.

    A whole piece leaves the queue, but only its `quoted` turns count as promoted.
    """
    if isinstance(item, Piece):
        for stretch in item.stretches:
            numbers = [
                turn.number for part, turn in quoted if part.session.id == stretch.session.id
            ]
            _change(catalog, stretch.session.path, partial(_mark_stretch, stretch, review, numbers))
    elif isinstance(item, Report):
        _change(catalog, item.path, partial(_mark_promoted, [item.turn.number]))
    else:
        _change(catalog, item.path, lambda note: note.set(review=review))


def _change(catalog: Catalog, path: str, change: Callable[[Note], None]) -> None:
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
    marks = [*map(review_mark, earlier + stretch.turns)]
    marks += map(review_mark, [*filter(session.has_reviewed, memos), *stretch.memos])
    note.set(review=review, reviewed=" ".join(dict.fromkeys(marks)) or "none")
    if promoted:
        _mark_promoted(promoted, note)


def _mark_promoted(turns: list[int], note: Note) -> None:
    numbers = dict.fromkeys([*Session(note).promoted_turns, *turns])
    note.set(promoted_turns=" ".join(map(str, numbers)))
