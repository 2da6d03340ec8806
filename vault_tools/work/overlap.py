"""Which old rules or decisions a new one is about, whether it agrees with them or not."""

from collections.abc import Sequence
from functools import lru_cache

from vault_tools.capture.feedback import claims

READ_CHARS = 400  # A note says what it is about at its start.
FEWEST_SHARED = 2  # One word in common is a coincidence, unless a text has no other.
LEAST_SHARE = 0.5  # Of the subjects of the shorter text.


def overlapping(new: str, old: Sequence[str]) -> list[int]:
    """The positions in `old` of the texts that `new` overlaps, the closest first."""
    scores = [_closeness(new, one) for one in old]
    return sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])


def _closeness(one: str, other: str) -> float:
    """From 0, for texts that are about different things, to 1."""
    (ours, our_purpose), (theirs, their_purpose) = _about(one), _about(other)
    shared, fewest = len(ours & theirs), min(len(ours), len(theirs))
    is_enough = shared >= max(min(FEWEST_SHARED, fewest), LEAST_SHARE * fewest)
    is_for_the_same = bool(our_purpose) and our_purpose == their_purpose
    return shared / len(ours | theirs) if shared and (is_enough or is_for_the_same) else 0


@lru_cache(maxsize=4096)
def _about(text: str) -> tuple[frozenset[str], str]:
    return claims.subjects(text[:READ_CHARS]), claims.purpose(text[:READ_CHARS])
