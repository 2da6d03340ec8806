"""Leaving out of an import what was said while capture was off."""

import os
from collections.abc import Iterable, Iterator

from vault_tools.capture import journal, pauses
from vault_tools.capture.pauses import Pause
from vault_tools.importing.discover import Transcript
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import clock
from vault_tools.vault import Vault

_ALWAYS = ("0000", "9999")
_OPENING_CHARS = 60


class History:
    """All the pauses of a clone, read once for an import."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.of_clone = pauses.of_clone(vault)
        self.by_session = pauses.by_session(vault)

    def during(self, session: str, transcript: Transcript) -> list[Pause]:
        """Return the times that must not be read from a session's transcript.

        One with no times is left out whole if capture was off at any moment of its file's life.
        """
        own = self.by_session.get(journal.key(session), [])
        known = [*self.of_clone, *own]
        has_had_hooks = own or journal.exists(self.vault, session)
        if transcript.head.copies_sessions and has_had_hooks:
            known += self._before_first_hook(session)
        if transcript.head.dated:
            return known
        created = getattr(os.stat(transcript.path), "st_birthtime", 0)  # Linux does not say.
        was_off = overlap(known, clock.stamp(created), clock.stamp(transcript.modified))
        if was_off or pauses.of_session(self.vault, session):
            return [_ALWAYS]
        return []

    def _before_first_hook(self, session: str) -> list[Pause]:
        """Return the pauses of all its runtime's sessions, up to a session's first hook.

        They count because a resumed or forked session may start with a copy of another.
        """
        first_hook = pauses.first_hook_time(self.vault, session)
        runtime = session.partition(":")[0]
        found = []
        for name, its_pauses in self.by_session.items():
            for start, end in its_pauses:
                if name.startswith(f"{runtime}-") and start < first_hook:
                    found.append((start, min(end, first_hook)))
        return found


def overlap(off: list[Pause], first: str, last: str) -> bool:
    """Return whether capture was off at any moment between two times."""
    return any(start <= last and first <= end for start, end in off)


def without_paused(events: Iterable[RawEvent], off: list[Pause]) -> Iterator[RawEvent]:
    """Yield a transcript's events, less the rest of each turn from the moment of a pause.

    The requests all stay, since turns are paired by their position. `Gaps` leaves those out.
    """
    turn_start = ""
    has_left_out = False
    kept_openings = set()
    for event in events:
        if isinstance(event, raw.Prompt) or not turn_start:
            turn_start = event.time
        if overlap(off, turn_start, max(event.time, turn_start)):
            has_left_out = True
            if isinstance(event, raw.Prompt):
                yield event
            continue
        if isinstance(event, raw.Prompt | raw.Answer):
            kept_openings.add(event.text[:_OPENING_CHARS])
        elif has_left_out and isinstance(event, raw.Rewind):
            event.texts = [text for text in event.texts if text[:_OPENING_CHARS] in kept_openings]
        elif has_left_out and isinstance(event, raw.Summary):
            continue  # It tells of earlier turns.
        yield event
