"""Taking from a client's transcript what no hook carries, from a turn's bookmark on.

That is plans, the user's answers and refusals, a compaction's next steps, background outcomes,
rewinds, prompts that nobody typed, the pages and URLs that the agent read, and what it last said
in a turn that never ended. `import` uses the same readers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from vault_tools.capture import bookmarks, events, journal, pauses
from vault_tools.capture.bookmarks import Bookmark
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import clock, files, process
from vault_tools.vault import Vault

TYPE_CHECKING = False  # A start with no bookmark does not load the readers.
if TYPE_CHECKING:
    from vault_tools.runtimes.payload import Json
    from vault_tools.runtimes.reader import Item, Reader, Refusal

_NO_HOOK_CARRIES = (
    Kind.PLAN, Kind.DECISION, Kind.SUMMARY, Kind.OUTCOME, Kind.REWIND, Kind.UNFINISHED, Kind.READ,
    Kind.WAKE,
)  # fmt: skip
MAX_SESSIONS = 4  # At one start.


def own_turn(vault: Vault, bookmark: Bookmark, moment: Kind) -> Refusal | None:
    """Record what a turn left in the transcript, at a hook of its own session.

    Return the refusal at which it has stopped, if any.
    """
    with suppress(files.Busy), _locked(vault):
        new, offset, refusal = _read(vault, bookmark, ended=moment == Kind.ANSWER)
        if moment == Kind.PROMPT and not _shows_a_stop(new) and bookmark.is_in_place():
            return None  # The prompt may have been typed during the turn.
        _record(vault, bookmark.session, new)
        if moment == Kind.COMPACT:
            _move(vault, bookmark, offset)
        else:
            bookmarks.remove(vault, bookmark.session)
        return refusal
    return None


def other_turns(vault: Vault) -> None:
    """Record the turns that were killed or stopped by an error, before a block is built."""
    if not files.names(vault.bookmarks) or vault.off:
        return
    # This may fail, as in a sandbox. Then the next start does it.
    with suppress(OSError, files.Busy), _locked(vault):
        for bookmark in bookmarks.newest(vault, MAX_SESSIONS):
            _other_turn(vault, bookmark)


def _other_turn(vault: Vault, bookmark: Bookmark) -> None:
    alive = process.running(bookmark.process)
    is_over = alive is False or (alive is None and clock.age(bookmark.time) > clock.DAY)
    if bookmark.may_be_read(vault):
        new, offset, _ = _read(vault, bookmark, ended=False)
        if new and (not alive or _shows_a_stop(new)):
            _record(vault, bookmark.session, new)
            if not is_over:
                _move(vault, bookmark, offset)
    if is_over:
        bookmarks.remove(vault, bookmark.session)


def _locked(vault: Vault) -> files.Lock:
    return files.locked(f"{vault.bookmarks}.lock", wait=2)


def _shows_a_stop(new: list[RawEvent]) -> bool:
    return any(isinstance(event, raw.Unfinished) and event.stopped_by for event in new)


def _read(
    vault: Vault, bookmark: Bookmark, *, ended: bool
) -> tuple[list[RawEvent], int, Refusal | None]:
    """Return what no hook carried after a bookmark, the offset after it, and any last refusal."""
    from vault_tools.runtimes.reader import Turns

    if not bookmark.is_in_place():
        return [], files.size(bookmark.transcript), None
    reader = bookmark.reader()
    records, offset = reader.records_from(bookmark.offset, with_remarks=not ended)
    turns = Turns(reader, bookmark.private_depth)
    logged = list(turns.events(_items_since(bookmark.time, reader, records), ended=False))
    unheard = [event for event in logged if event.kind in _NO_HOOK_CARRIES]
    if reader.hooks_miss_work:
        from vault_tools.capture import missed

        unheard = missed.work(vault, bookmark.session, bookmark.time, logged) + unheard
    new = []
    for event in unheard:
        if ended and event.kind == Kind.UNFINISHED:
            continue
        if isinstance(event, raw.Wake) and not event.text:  # Its hook has told of it.
            continue
        event.time = min(max(event.time, bookmark.time), clock.stamp())
        event.branch = ""  # Wherever the session last worked.
        new.append(event)
    bookmark.private_depth = turns.remarks.depth  # It is saved only if the bookmark moves.
    return new, offset, turns.refusal


def _items_since(time: str, reader: Reader, records: Iterator[Json | None]) -> Iterator[Item]:
    """Yield the items of some records, less those from before a time.

    A compaction or a resume may write old lines again, even from when capture was off.
    """
    earliest = clock.stamp(clock.seconds(time) - bookmarks.LATE_SECONDS)
    for record in records:
        items = reader.items(record)
        if not reader.time or reader.time >= earliest:
            yield from items
    if reader.hooks_miss_work:
        yield from reader.finish()  # The commands that are still running.


def _record(vault: Vault, session: str, new: list[RawEvent]) -> None:
    if not journal.exists(vault, session):  # It was forgotten.
        return
    if pauses.of_session(vault, session):  # A summary would tell of that time too.
        new = [event for event in new if event.kind != Kind.SUMMARY]
    for event in new:
        if isinstance(event, raw.Rewind):
            event.texts = _only_captured(vault, session, event.texts)
    journal.record(vault, session, new)


def _move(vault: Vault, bookmark: Bookmark, offset: int) -> None:
    bookmark.move_to(offset)
    bookmarks.save(vault, bookmark)


def _only_captured(vault: Vault, session: str, texts: Sequence[str]) -> list[str]:
    """Return the texts that the journal holds.

    A rewind reaches back past the bookmark, and not even a sum may be stored of what we never kept.
    """
    known = {events.opening_sum(event.text) for event in journal.read(vault, session)}
    return [text for text in texts if events.opening_sum(events.one_line(vault, text)) in known]
