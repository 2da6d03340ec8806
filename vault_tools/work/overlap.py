"""Find the old rules or decisions that a new one is about, whether it agrees with them or not."""

import re
from collections.abc import Sequence
from functools import lru_cache

from vault_tools.capture.feedback import comparison

READ_CHARS = 400  # A note says what it is about at its start.
FEWEST_SHARED = 2  # One word in common is a coincidence, unless a text has no other.
LEAST_SHARE = 0.5  # Of the subjects of the shorter text.
FEWEST_SAME_WORDS = 4


def overlapping(new: str, old: Sequence[str]) -> list[int]:
    """Return the positions in `old` of the texts that `new` overlaps, the closest first."""
    scores = [_closeness(new, one) for one in old]
    positions = [at for at, score in enumerate(scores) if score]
    return sorted(positions, key=lambda at: -scores[at])


def _closeness(one: str, other: str) -> float:
    """Return a score from 0, for texts that are about different things, to 1."""
    ours, our_purpose = _subjects_and_purpose(one)
    theirs, their_purpose = _subjects_and_purpose(other)
    shared = len(ours & theirs)
    fewest = min(len(ours), len(theirs))
    is_enough = shared >= min(FEWEST_SHARED, fewest) and shared >= LEAST_SHARE * fewest
    is_for_the_same = bool(our_purpose) and our_purpose == their_purpose
    if shared and (is_enough or is_for_the_same or _differ_by_a_word(one, other)):
        return shared / len(ours | theirs)
    return 0


def _differ_by_a_word(one: str, other: str) -> bool:
    """Return whether two sentences are alike but for one word, as after a change of mind."""
    ours, theirs = (set(re.findall(r"\w+", said[:READ_CHARS].lower())) for said in (one, other))
    return len(ours ^ theirs) <= 2 and len(ours & theirs) >= FEWEST_SAME_WORDS


@lru_cache(maxsize=4096)
def _subjects_and_purpose(text: str) -> tuple[frozenset[str], str]:
    start = text[:READ_CHARS]
    return comparison.subjects(start), comparison.purpose(start)
