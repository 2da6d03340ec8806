"""Which entries bear on a prompt, and which of their sentences say most.

A prompt and an entry are compared by the cosine of their terms, with rare terms weighted most. A
term that memory has never seen counts as the rarest, so a prompt on a new subject matches little.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple

from vault_tools.recall.prompt import terms
from vault_tools.recall.prompt.index import Entry, Index

PROMPT_TERMS = 80  # Its weightiest.
LOOKED_UP_TERMS = 24  # The weightiest of those that memory has.
CANDIDATES = 16
SPEAKS_AT = 0.13  # The likeness below which an entry is not given.
NEAR_THE_BEST = 0.85  # The share of the best likeness that a further entry needs.
ACCEPTED_BONUS = 1.25
# Every entry counts as if it had so many more rare terms. Else a short one would match on a word.
PADDING_TERMS = 40
FEW_TERMS_PENALTY = {0: 0.0, 1: 0.0, 2: 0.7, 3: 0.85}  # By how many terms are shared.
_PRIOR_ENTRIES = 5  # So that terms have weight in a memory of one entry.

NEWS_WEIGHT = 0.5  # That of a sentence's terms that the prompt lacks, beside those that it has.
LEAD_BONUS = 1.0  # A report opens with what matters most.


class Match(NamedTuple):
    likeness: float
    entry: Entry


class Question:
    """A prompt, weighed against one index."""

    def __init__(self, index: Index, counts: Counter[str]) -> None:
        self._index = index
        self._size = index.size()
        self._frequencies = index.frequencies(counts)
        self._asked = set(counts)
        weights = self._weighed(counts)
        self._weights = {term: weights[term] for term in _heaviest(weights, PROMPT_TERMS)}

    def _rarity(self, term: str) -> float:
        return math.log((self._size + _PRIOR_ENTRIES) / (self._frequencies.get(term, 1) + 0.5))

    def _weighed(self, counts: Mapping[str, int]) -> dict[str, float]:
        return {term: (1 + math.log(count)) * self._rarity(term) for term, count in counts.items()}

    def matches(self) -> list[Match]:
        """Return the entries that are enough like the prompt, the most alike first."""
        entries = list(map(self._index.entry, self._candidates()))
        every_term: set[str] = set().union(*(entry.terms for entry in entries))
        self._frequencies |= self._index.frequencies(every_term)
        found = [Match(self._likeness(entry), entry) for entry in entries]
        found.sort(key=lambda match: (match.likeness, match.entry.time), reverse=True)
        return [match for match in found if match.likeness >= SPEAKS_AT]

    def _candidates(self) -> list[int]:
        """Return the numbers of the entries that have most of the prompt's weightiest terms."""
        known = {term: w for term, w in self._weights.items() if term in self._frequencies}
        scores: dict[int, float] = {}
        for term in _heaviest(known, LOOKED_UP_TERMS):
            weight = known[term] * self._rarity(term)
            for number, count in self._index.having(term):
                scores[number] = scores.get(number, 0) + weight * (1 + math.log(count))
        return nlargest(CANDIDATES, scores, key=scores.__getitem__)

    def _likeness(self, entry: Entry) -> float:
        weights = self._weighed(entry.terms)
        shared = weights.keys() & self._weights.keys()
        product = sum(weights[term] * self._weights[term] for term in shared)
        padding = math.sqrt(PADDING_TERMS) * self._rarity("unknown term")
        lengths = math.hypot(*weights.values(), padding) * math.hypot(*self._weights.values())
        bonus = ACCEPTED_BONUS if entry.is_accepted else 1
        return product / lengths * bonus * FEW_TERMS_PENALTY.get(len(shared), 1)

    def telling(self, entry: Entry) -> list[int]:
        """Return the places of an entry's sentences, from the one that tells most to the least."""
        weights = self._weighed(entry.terms)
        worth = {}
        for place, own in enumerate(terms.of_each(entry.sentences)):
            on_topic = sum(weights.get(term, 0) for term in own if term in self._asked)
            news = sum(weights.get(term, 0) for term in own if term not in self._asked)
            length = math.sqrt(len(entry.sentences[place]) + 40)
            lead = 1 + LEAD_BONUS / (1 + place)
            worth[place] = (on_topic + NEWS_WEIGHT * news) / length * lead
        return sorted(worth, key=worth.__getitem__, reverse=True)


def _heaviest(weights: dict[str, float], count: int) -> list[str]:
    return nlargest(count, weights, key=weights.__getitem__)


def near_the_best(matches: Iterable[Match]) -> list[Entry]:
    """Return the first of some matches, and those that are nearly as good or a person's own."""
    kept: list[Match] = []
    for match in matches:
        is_near = not kept or match.likeness >= NEAR_THE_BEST * kept[0].likeness
        if is_near or match.entry.is_accepted:
            kept.append(match)
    return [match.entry for match in kept]
