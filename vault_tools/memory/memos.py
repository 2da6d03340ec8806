"""What `note` adds to the session of whoever calls it."""

from vault_tools import raw
from vault_tools.capture import caller, events, journal
from vault_tools.errors import UsageError
from vault_tools.memory import store
from vault_tools.runtimes.runtime import Runtime
from vault_tools.vault import Vault


def add(vault: Vault, words: str, runtime: Runtime | None = None, native: str = "") -> str:
    """Returns the session: the calling agent's, or the person's own for this branch and day."""
    vault.require_on()
    if not words.strip() or len(words) > events.MEMO_CHARS:
        raise UsageError(f"a note holds between 1 and {events.MEMO_CHARS:,} characters")
    memo = raw.Memo(words)
    memo.branch = events.branch(vault)
    session = caller.session(vault, runtime, native) or caller.person(vault, memo.branch)
    journal.record(vault, session, [memo])
    store.settle(vault, session)
    return session
