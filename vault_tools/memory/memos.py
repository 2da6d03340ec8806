"""What `note` adds to the session of whoever calls it."""

from vault_tools.capture import caller, events, journal
from vault_tools.errors import UsageError
from vault_tools.memory import store
from vault_tools.vault import Vault


def add(vault: Vault, words: str, runtime: str | None = None, native: str | None = None) -> str:
    """Returns the session: the calling agent's, or the person's own for this branch and day."""
    vault.require_on()
    if not words.strip() or len(words) > events.NOTE_CHARS:
        raise UsageError(f"a note holds between 1 and {events.NOTE_CHARS:,} characters")
    branch = events.branch(vault)
    session = caller.session(vault, runtime, native) or caller.person(vault, branch)
    journal.record(vault, session, [{"event": "note", "text": words, "branch": branch}])
    store.settle(vault, session)
    return session
