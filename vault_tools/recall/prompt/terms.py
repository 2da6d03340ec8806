"""The terms by which a prompt and a memory are compared.

Every prompt comes through here, so they are cut by a few cheap rules, and not by search's stemmers.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from vault_tools.language import lexicon
from vault_tools.system import text

STEM_CHARS = 6
MAX_WORD_CHARS = 40  # A longer one is a hash or an encoded blob.
NAME_MARK = "="  # It opens the term for a whole name in code, such as `parseDate` or `max_size`.
_SAMPLE_CHARS = 200  # Enough to tell a language by.
_SAY_NOTHING = "@empty|@stop|@ways-of-working"
_ENDINGS = ("ing", "ies", "ied", "ed", "es", "s", "e", "y")
_PART_OF_A_NAME = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"


def of(content: str) -> Counter[str]:
    """Return how often a text has each term. Words that say nothing are left out."""
    return of_each([content])[0]


def of_each(texts: list[str]) -> list[Counter[str]]:
    """Return the terms of several texts that are in one language."""
    sample = re.findall(r"\w+", text.comparable(" ".join(texts)[:_SAMPLE_CHARS]))
    empty = _empty_words(*lexicon.languages_of(sample))
    each = []
    for content in texts:
        found: Counter[str] = Counter()
        for word, count in Counter(re.findall(r"\w+", _without_urls(content))).items():
            for term in _terms_of_word(word, empty):
                found[term] += count
        each.append(found)
    return each


def _without_urls(content: str) -> str:
    """Take out addresses, whose host and project are the same whatever the subject."""
    return re.sub(r"https?://\S+", " ", content) if "://" in content else content


@cache
def _empty_words(*languages: lexicon.Language) -> frozenset[str]:
    words = lexicon.english().choices(_SAY_NOTHING)
    return words.union(*(language.choices(_SAY_NOTHING) for language in languages))


def _terms_of_word(word: str, empty: frozenset[str]) -> Iterator[str]:
    if not word.isascii() and any(map(lexicon.is_unspaced, word)):
        yield from _terms_of_unspaced(word, empty)
        return
    if len(word) > MAX_WORD_CHARS:
        return
    parts = [word]
    has_humps = not word[1:].islower() and not word.isupper()
    if word.isascii() and ("_" in word or has_humps):
        parts = re.findall(_PART_OF_A_NAME, word)
    if len(parts) > 1:
        yield NAME_MARK + "".join(parts).lower()
    for part in parts:
        plain = text.comparable(part)
        is_long_enough = len(plain) > 2 or (len(plain) == 2 and part.isupper())  # As "UI" is.
        if is_long_enough and not plain[0].isdigit() and plain not in empty:
            yield _stem(plain)


def _terms_of_unspaced(run: str, empty: frozenset[str]) -> Iterator[str]:
    """Yield each pair of characters, since nothing shows where the words end."""
    for word in re.findall(r"[A-Za-z]\w*", run, re.ASCII):
        yield from _terms_of_word(word, empty)
    for pair in map("".join, pairwise(run)):
        if all(map(lexicon.is_unspaced, pair)) and empty.isdisjoint([pair, *pair]):
            yield pair


def _stem(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    if len(word) > 3 and word[-1] == word[-2]:  # As in "capped".
        word = word[:-1]
    return word[:STEM_CHARS]
