"""How long a caller can wait. A hook must answer soon; a person's command takes what it needs."""

import time


class Deadline:
    """A moment by which some work should stop. Work that stops keeps its progress."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def is_set(self) -> bool:
        """Whether there is any limit. If so, work must not grow with the size of the store."""
        return self._end != float("inf")

    @property
    def has_passed(self) -> bool:
        return time.monotonic() > self._end

    def step(self, seconds: float) -> "Deadline":
        """Return the deadline of one step, which gets at most `seconds` if time is limited."""
        if not self.is_set:
            return self
        return Deadline(min(seconds, self._end - time.monotonic()))


NEVER = Deadline(float("inf"))
HOOK_SECONDS = 25


def soon() -> Deadline:
    """Return the deadline of a hook, or of another call that someone is waiting for."""
    return Deadline(HOOK_SECONDS)
