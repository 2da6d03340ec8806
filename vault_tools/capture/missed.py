"""The work in a turn's transcript that its hooks did not tell of, or told of only in part.

A client may call no hook for a command that ends while the agent does something else, and a hook
may come before the command's exit code is known.
"""

import os

from vault_tools.capture import journal, outcomes
from vault_tools.capture.events import Event
from vault_tools.formats import shell
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import files
from vault_tools.vault import Vault

MAX_EVENTS = 200  # Only the latest of a turn are compared.
_JOURNAL_BYTES = 1_000_000


def work(vault: Vault, session: str, since: str, logged: list[RawEvent]) -> list[RawEvent]:
    """Return the commands and edits, of those logged since a time, that the journal lacks.

    They will follow the turn's other events. So a command that was run again is left out, and the
    edits after a failure are given again, since they may have mended it.
    """
    logged = [event for event in logged[-MAX_EVENTS:] if _is_worth_comparing(event)]
    if not logged:
        return []
    heard = _heard_since(vault, session, since)
    outcome_of = {event.command: event.outcome for event in heard if event.command}
    edited = {path for event in heard if event.kind == raw.Kind.EDIT for path in event.paths}
    missing: list[RawEvent] = []
    follows_failure = False
    for index, event in enumerate(logged):
        for stored in journal.redacted(vault, session, [event]):
            if not isinstance(event, raw.Command):
                if follows_failure or not edited.issuperset(stored.paths):
                    missing.append(event)
            elif _adds_to(outcome_of, event, stored) and not _is_run_again(logged, index):
                missing.append(event)
                follows_failure |= stored.outcome == "failed"
    return missing


def _is_worth_comparing(event: RawEvent) -> bool:
    if isinstance(event, raw.Command):
        return not outcomes.only_looks(shell.without_input(event.command))
    # A hook knows the folder of a relative path, and the middle of a transcript may not say it.
    return isinstance(event, raw.Edit) and all(map(os.path.isabs, event.paths))


def _heard_since(vault: Vault, session: str, since: str) -> list[Event]:
    end = files.tail(journal.path(vault, journal.key(session)), _JOURNAL_BYTES)
    return [event for event in journal.decoded(end) if event.time >= since]


def _adds_to(outcome_of: dict[str, str], command: raw.Command, stored: Event) -> bool:
    """Return whether the transcript knows more of a command than the hooks did."""
    has_code = command.exit_code is not None
    if stored.command not in outcome_of:
        return has_code or bool(command.task)
    return has_code and stored.outcome not in ("unknown", outcome_of[stored.command])


def _is_run_again(logged: list[RawEvent], index: int) -> bool:
    first, *later = [one.command for one in logged[index:] if isinstance(one, raw.Command)]
    return any(outcomes.covers(command, first) for command in later)
