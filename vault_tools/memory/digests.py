"""The hash chain over a journal's lines, by which `audit` knows that they are as they were."""

import hashlib
from collections.abc import Iterable

from vault_tools.capture import events

_OF_AN_EDITED_EVENT = b'"digests":'


def of(lines: Iterable[bytes], start: str = "") -> str:
    """Return the digest of some lines, given that of the lines before them.

    An event that a person has edited through its note counts as it was captured.
    """
    chain = start
    for line in lines:
        event = events.decode(line) if _OF_AN_EDITED_EVENT in line else None
        before, _, after = event.digests.partition(" ") if event else ("", "", "")
        if after and before == chain:
            chain = after
        else:
            chain = hashlib.sha256(chain.encode() + line).hexdigest()[:16]
    return chain


def with_edits(lines: list[bytes], edited: Iterable[events.Event]) -> list[bytes]:
    """Return a journal's lines with a person's version of some events, and the same digest."""
    by_id = {event.id: event for event in edited}
    if not by_id:
        return lines
    revised = []
    chain = ""
    for line in lines:
        before, chain = chain, of([line], chain)
        old = events.decode(line)
        if old and old.id in by_id:
            new = by_id[old.id].changed(edits=str(old.edit_count + 1), digests=f"{before} {chain}")
            line = new.encode()
        revised.append(line)
    return revised
