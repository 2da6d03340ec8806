"""Which work came last: first by what a machine had already seen, and only then by its clock.

A session or a turn sorts by its time. Where that would put it before work that this machine knew
of when it was done, it sorts by a time just after that work, which its note records as `order`.
"""

import time

from vault_tools.capture.events import Event
from vault_tools.memory.session.model import Session
from vault_tools.system import clock

# An event that is older than this when it is folded is history, as from an import.
_LIVE_SECONDS = 15 * 60


def is_live(event: Event) -> bool:
    """Return whether an event has just happened, by the clock of this machine."""
    return event.time >= clock.stamp(time.time() - _LIVE_SECONDS)


def time_of(event: Event, session: Session, seen: str) -> str:
    """Return the time by which a session's next event sorts.

    `seen` is the `Session.order` of the latest work that this machine knows of.
    """
    if not is_live(event):
        return event.time
    moment = max(event.time, session.order_time)
    latest = max(seen, session.order)
    if f"{moment} {event.id}" >= latest:
        return moment
    return clock.stamp(clock.seconds(latest.partition(" ")[0]) + 1)
