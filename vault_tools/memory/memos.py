"""What `note` adds to the session of whoever calls it."""

from vault_tools.capture import caller, events, journal, outbox, pauses
from vault_tools.memory import store
from vault_tools.runtimes import raw
from vault_tools.system.deadline import soon
from vault_tools.system.errors import UsageError
from vault_tools.vault import Vault


def add(vault: Vault, words: str, agent_session: str | None) -> str:
    """Returns the session: the agent's, or else the person's own for this branch and day."""
    pauses.require_recorded(vault, agent_session)
    if not words.strip() or len(words) > events.MEMO_CHARS:
        raise UsageError(f"a note holds between 1 and {events.MEMO_CHARS:,} characters")
    memo = raw.Memo(words)
    memo.branch = events.branch(vault)
    session = agent_session or caller.person(vault, memo.branch)
    try:
        journal.record(vault, session, [memo])
    except OSError as error:
        redacted = events.one_line(vault, words, events.MEMO_CHARS)
        outbox.leave_or_raise(vault, agent_session, {"note": redacted}, error)
    else:
        store.fold_session(vault, session, soon())
    return session
