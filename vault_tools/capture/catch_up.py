"""Taking from a client's transcript what no hook carries, from a turn's bookmark on.

That is plans, the user's answers and refusals, a compaction's next steps, background outcomes,
rewinds, the pages and URLs that the agent read, and what it last said in a turn that never ended.
`import` uses the same readers.
"""

from collections.abc import Sequence
from contextlib import suppress

from vault_tools import runtimes
from vault_tools.capture import bookmarks, events, journal, pauses
from vault_tools.capture.bookmarks import Bookmark
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import clock, files, process
from vault_tools.vault import Vault

_NO_HOOK_CARRIES = (
    Kind.PLAN, Kind.DECISION, Kind.SUMMARY, Kind.OUTCOME, Kind.REWIND, Kind.UNFINISHED, Kind.READ
)  # fmt: skip
MAX_SESSIONS = 4  # At one start.


def own_turn(vault: Vault, bookmark: Bookmark, moment: Kind) -> None:
    """At a hook of the turn's own session. A prompt may be one that was typed during the turn."""
    with suppress(files.Busy), _locked(vault):
        new, offset = _read(bookmark, ended=moment == Kind.ANSWER)
        if moment == Kind.PROMPT and not _shows_a_stop(new) and bookmark.is_in_place():
            return
        _record(vault, bookmark, new, offset if moment == Kind.COMPACT else None)


def other_turns(vault: Vault) -> None:
    """Before a block is built: the turns that may have been killed, or stopped by an error."""
    if not files.names(vault.bookmarks) or vault.off:
        return
    with suppress(OSError, files.Busy), _locked(vault):  # As in a sandbox. The next start will.
        for bookmark in bookmarks.newest(vault, MAX_SESSIONS):
            alive = process.running(bookmark.process)
            is_over = alive is False or (not alive and clock.age(bookmark.time) > clock.DAY)
            if not bookmark.may_be_read(vault):
                if is_over:
                    bookmarks.remove(vault, bookmark.session)
                continue
            new, offset = _read(bookmark, ended=False)
            if alive and not _shows_a_stop(new):
                continue
            if new or is_over:
                _record(vault, bookmark, new, None if is_over else offset)


def _locked(vault: Vault) -> files.Lock:
    return files.locked(f"{vault.bookmarks}.lock", wait=2)


def _shows_a_stop(new: list[RawEvent]) -> bool:
    return any(isinstance(event, raw.Unfinished) and event.stopped_by for event in new)


def _read(bookmark: Bookmark, *, ended: bool) -> tuple[list[RawEvent], int]:
    """(the new events, the offset after them)."""
    from vault_tools.runtimes.turns import Turns

    reader = runtimes.get(bookmark.runtime).reader(bookmark.transcript)
    reader.session = bookmark.native
    if not bookmark.is_in_place():
        return [], files.size(bookmark.transcript)
    records, offset = reader.records_from(bookmark.offset, with_remarks=not ended)
    # A compaction or a resume may write old lines again, even from when capture was off.
    since = clock.stamp(clock.seconds(bookmark.time) - bookmarks.LATE_SECONDS)
    every = (item for record in records for item in reader.items(record))
    items = (item for item in every if (reader.time or since) >= since)
    turns = Turns(reader, bookmark.private_depth)
    new = [event for event in turns.events(items, ended=False) if event.kind in _NO_HOOK_CARRIES]
    bookmark.private_depth = turns.remarks.depth  # It is saved only if the bookmark moves.
    for event in new:
        event.time = min(max(event.time, bookmark.time), clock.stamp())
        event.branch = ""  # Wherever the session last worked.
    return [event for event in new if not (ended and event.kind == Kind.UNFINISHED)], offset


def _record(vault: Vault, bookmark: Bookmark, new: list[RawEvent], offset: int | None) -> None:
    """Then move the bookmark, or with no offset remove it."""
    if pauses.of_session(vault, bookmark.session):  # A summary would tell of that time too.
        new = [event for event in new if event.kind != Kind.SUMMARY]
    if journal.exists(vault, bookmark.session):  # Else it was forgotten.
        for event in new:
            if isinstance(event, raw.Rewind):
                event.texts = _captured(vault, bookmark.session, event.texts)
        journal.record(vault, bookmark.session, new)
    if offset is None:
        bookmarks.remove(vault, bookmark.session)
    else:
        bookmark.move_to(offset)
        bookmarks.save(vault, bookmark)


def _captured(vault: Vault, session: str, texts: Sequence[str]) -> list[str]:
    """A rewind reaches back past the bookmark. Of what we never kept, not even a sum may be."""
    known = {events.opening_sum(event.text) for event in journal.read(vault, session)}
    return [text for text in texts if events.opening_sum(events.one_line(vault, text)) in known]
