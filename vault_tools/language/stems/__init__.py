"""The stems of words in other languages than English, and which of those languages a text is in.

The stemmers are Snowball's, through PyStemmer. `languages.txt` says which of them are used.
"""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache

from vault_tools.language import lexicon
from vault_tools.language.lexicon import Language
from vault_tools.system.text import comparable

SAMPLE_CHARS = 1500  # So much of a text tells its language.
SMALL_WORDS_SHARE = 0.08  # Fewer than this are chance, as in code or a log.
SHORTEST_STEM = 3
_WORD = r"\b[^\W\d_]{2,}\b"  # One letter alone is as often a unit or a variable.


def of(word: str, bare: str, code: str) -> list[str]:
    """Return the stems of a word in lower case, which is also given without its accents.

    A stemmer reads accents, and people leave them out, so both spellings are stemmed. A word in
    another script than the language's has no stems.
    """
    if _script_of(bare[0]) != _script(code):
        return []
    stem = _stemmer(code)
    return list(dict.fromkeys([stem(word), stem(_without_missed_ending(bare, code))]))


def languages_of(text: str, surroundings: str = "") -> list[str]:
    """Return the codes of the languages that a text is in, which for English is none.

    A text with too few words to tell, such as a commit's subject, goes by its `surroundings`.
    """
    found = _by_small_words(text[:SAMPLE_CHARS])
    if found is None:
        found = _by_small_words(surroundings[:SAMPLE_CHARS]) or _by_letters(text[:SAMPLE_CHARS])
    if not text.isascii():
        scripts = set(map(_script_of, set(text))) - {"latin"}
        found += [code for code in _languages() if _script(code) in scripts]
    return found


@cache
def stop_words(code: str) -> frozenset[str]:
    """Return the small words of a language, English included."""
    words: set[str] = set()
    for languages in (lexicon.languages(), _languages()):
        if code in languages:
            words |= languages[code].choices("@stop")
    return frozenset(words)


def _by_small_words(text: str) -> list[str] | None:
    """Return the Latin-script languages with most small words in a text; None if it has too few.

    People mix English into their own language, so half as many as English has are enough.
    """
    english = 0
    counts: Counter[str] = Counter()
    in_english = stop_words("en")
    in_others = _codes_by_small_word()
    words = re.findall(_WORD, comparable(text))
    for word in words:
        if word in in_english:
            if len(word) > 2 or word not in in_others:  # French has "on" and "me" too.
                english += 1
        elif word in in_others:
            counts.update(in_others[word])
    most = max(counts.values(), default=0)
    if english and 2 * most <= english:
        return []
    if most <= SMALL_WORDS_SHARE * len(words):
        return None
    return _likeliest(counts)


def _by_letters(text: str) -> list[str]:
    """Return the languages that have most of a text's accented letters."""
    if text.isascii():
        return []
    letters = set(unicodedata.normalize("NFC", text.lower()))
    counts: Counter[str] = Counter()
    for code, language in _languages().items():
        counts[code] = len(letters & language.choices("@letters"))
    return _likeliest(counts)


def _likeliest(counts: Counter[str]) -> list[str]:
    """Return the languages with the highest count. Related ones often tie on a short text."""
    highest = max(counts.values())
    return [code for code, count in counts.items() if count and count == highest]


def _without_missed_ending(word: str, code: str) -> str:
    for ending in _missed_endings(code):
        if word.endswith(ending) and len(word) - len(ending) >= SHORTEST_STEM:
            return word.removesuffix(ending)
    return word


@cache
def _missed_endings(code: str) -> list[str]:
    return sorted(_languages()[code].choices("@missed"), key=len, reverse=True)


@cache
def _stemmer(code: str) -> Callable[[str], str]:
    import Stemmer

    stem: Callable[[str], str] = Stemmer.Stemmer(code, 0).stemWord  # Callers keep their own cache.
    return stem


@cache
def _script_of(char: str) -> str:
    return unicodedata.name(char, "").partition(" ")[0].lower()


@cache
def _script(code: str) -> str:
    return "".join(_languages()[code].choices("@script")) or "latin"


@cache
def _codes_by_small_word() -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for code in _languages():
        if _script(code) == "latin":
            for word in stop_words(code):
                codes.setdefault(word, []).append(code)
    return codes


@cache
def _languages() -> dict[str, Language]:
    path = os.path.join(os.path.dirname(__file__), "languages.txt")
    with open(path, encoding="utf-8") as file:
        _, *sections = file.read().split("\n[")
    languages = {}
    for section in sections:
        code, _, lists = section.partition("]")
        languages[code] = Language(code, lists)
    return languages
