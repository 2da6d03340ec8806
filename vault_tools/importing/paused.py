"""Leaving out of an import what was said while capture was off."""

import os
from collections.abc import Iterable, Iterator

from vault_tools.capture import pauses
from vault_tools.capture.pauses import History, Pause
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import RawEvent
from vault_tools.runtimes.transcript import Transcript
from vault_tools.system import clock

_ALWAYS = ("0000", "9999")
_OPENING_CHARS = 60


def during(history: History, session: str, transcript: Transcript) -> list[Pause]:
    """Return the pauses that apply to a transcript.

    One with no times is left out whole if capture was off at any moment of its file's life.
    """
    known = history.in_transcript(session, may_be_copy=transcript.head.copies_sessions)
    if transcript.head.dated:
        return known
    created = getattr(os.stat(transcript.path), "st_birthtime", 0)  # Linux does not say.
    was_off = pauses.overlap(known, clock.stamp(created), clock.stamp(transcript.modified))
    return [_ALWAYS] if was_off or pauses.of_session(history.vault, session) else []


def without_paused(events: Iterable[RawEvent], off: list[Pause]) -> Iterator[RawEvent]:
    """Yield a transcript's events, less the rest of each turn from the moment of a pause.

    The requests all stay, since turns are paired by their position. `Gaps` leaves those out.
    """
    turn_start, has_left_out, openings = "", False, set[str]()
    for event in events:
        if isinstance(event, raw.Prompt) or not turn_start:
            turn_start = event.time
        if pauses.overlap(off, turn_start, max(event.time, turn_start)):
            has_left_out = True
            if isinstance(event, raw.Prompt):
                yield event
            continue
        if isinstance(event, raw.Prompt | raw.Answer):
            openings.add(event.text[:_OPENING_CHARS])
        if has_left_out and isinstance(event, raw.Rewind):
            event.texts = [text for text in event.texts if text[:_OPENING_CHARS] in openings]
        if not (has_left_out and isinstance(event, raw.Summary)):  # It tells of earlier turns.
            yield event
