"""An editor's window with several projects open, whose hooks all hear every turn.

A turn goes only to the projects that it touches. Until it has touched this one, its request waits,
redacted, in the session's bookmark, and the rest of it is not recorded.
"""

from vault_tools.capture import bookmarks, events, journal, pauses
from vault_tools.runtimes.adapter import Adapter
from vault_tools.runtimes.raw import RawEvent
from vault_tools.vault import Vault


def hold(vault: Vault, session: str, adapter: Adapter, prompt: list[RawEvent]) -> None:
    """Keep a request out of the journal, in place of any that was held before."""
    pauses.begin(vault, session)  # An import could not tell which turns were this project's.
    pauses.end(vault, session)
    bookmark = bookmarks.Bookmark(session, adapter.session, adapter.transcript, prompt[0].process)
    lines = (event.encode().decode() for event in journal.redacted(vault, session, prompt))
    bookmark.held_request = "\n".join(lines)
    bookmarks.start(vault, bookmark, adapter.transcript_offset())


def has_turn(vault: Vault, session: str, adapter: Adapter) -> bool:
    """Return whether the turn in hand is this project's. Its first touch stores its request."""
    bookmark = bookmarks.get(vault, session)
    if not bookmark or not bookmark.held_request:
        return True
    if adapter.touches_project:
        held = map(events.decode, bookmark.held_request.encode().split(b"\n"))
        journal.append(vault, session, [event for event in held if event])
        bookmark.held_request = ""
        bookmarks.save(vault, bookmark)
        return True
    if adapter.ends_turn:
        pauses.begin(vault, session)
    return False
