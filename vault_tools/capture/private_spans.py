"""Following, in hooks, a private span that the agent opens in a remark and closes later.

Few hooks carry remarks, so they are looked for in the transcript. Most calls find no tag in the
bytes that are new, and read no further.
"""

import time
from contextlib import suppress

from vault_tools import runtimes
from vault_tools.capture import bookmarks
from vault_tools.capture.bookmarks import Bookmark
from vault_tools.redact.private import Remarks, places_of_tags
from vault_tools.runtimes import raw
from vault_tools.runtimes.adapter import TURN_BYTES, Adapter
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import files
from vault_tools.vault import Vault

_LATE_SECONDS = 0.4  # Claude Code and Copilot write about a tenth of a second late.
_END_BYTES = 500_000
_SEARCHED_AGAIN_BYTES = 100_000  # Searching fewer than this is quicker than noting the place.


def outside(
    vault: Vault, session: str, adapter: Adapter, events: list[RawEvent]
) -> tuple[list[RawEvent], bool]:
    """Return a hook's events less what is private, and whether a span is left open after them."""
    remarks = Remarks()
    if adapter.remarks is not None:
        for text in adapter.remarks:
            remarks.hidden(text)
    elif bookmark := bookmarks.get(vault, session):
        _wait_for(adapter.mark_in_transcript, bookmark.transcript)
        _read_remarks(vault, bookmark, remarks)
    kept = [event for event in events if not (remarks.depth and event.may_be_private)]
    for event in kept:
        if isinstance(event, raw.Answer):
            event.text = remarks.hidden(event.text)
    return kept, remarks.depth > 0


def is_open(vault: Vault, session: str) -> bool:
    """Return whether a session's turn is inside a span, for a command that the agent runs."""
    remarks = Remarks()
    if bookmark := bookmarks.get(vault, session):
        with suppress(OSError):  # A sandbox may not let us note how far we have searched.
            _read_remarks(vault, bookmark, remarks)
    return remarks.depth > 0


def _wait_for(mark: str, transcript: str) -> None:
    """Wait until a transcript holds a text. A quick tool can end before its remark is written."""
    deadline = time.monotonic() + _LATE_SECONDS
    while mark and files.size(transcript) and time.monotonic() < deadline:
        if mark.encode(errors="replace") in files.tail(transcript, _END_BYTES):
            return
        time.sleep(0.02)


def _read_remarks(vault: Vault, bookmark: Bookmark, remarks: Remarks) -> None:
    if bookmark.is_in_database:
        return _read_through_reader(bookmark, remarks)
    end = files.size(bookmark.transcript)
    start = max(bookmark.searched_to, end - TURN_BYTES)
    new = files.read_span(bookmark.transcript, start, end)
    if has_tags := bool(places_of_tags(new)):
        _read_through_reader(bookmark, remarks)
    if not remarks.depth and (has_tags or len(new) > _SEARCHED_AGAIN_BYTES):
        bookmark.searched_to = start + new.rfind(b"\n") + 1
        bookmarks.save(vault, bookmark)


def _read_through_reader(bookmark: Bookmark, remarks: Remarks) -> None:
    from vault_tools.runtimes.reader import Said

    reader = runtimes.get(bookmark.runtime).reader(bookmark.transcript)
    reader.session = bookmark.native
    records, _ = reader.records_from(bookmark.searched_to, with_remarks=False)
    for record in records:
        for item in reader.items(record):
            if isinstance(item, Said):
                remarks.hidden(item.text)
