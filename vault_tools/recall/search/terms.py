"""Turn a text into what the index holds, and a plain question into a full-text query.

SQLite stems English. The stems of other languages go in a second column, each with its language.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from vault_tools.language import WRITTEN, dates, lexicon, stems
from vault_tools.system.text import comparable

MAX_QUERY_WORDS = 64
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese and Korean; then their marks' stand-ins.
_UNSPACED = (
    "\u0e01-\u109f\u1780-\u17dd\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U00027fff"
    "\U00028e01-\U0002909f\U00029780-\U000297dd"
)
_STAND_INS = 0x28000  # A mark is indexed as the rare ideograph this far above it.
# The vowel points of Hebrew, Arabic and Syriac, Arabic's stretching, and Devanagari's dot below.
_OPTIONAL_MARKS = (
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"
    "\u0730-\u074a\u093c\u200c\u200d]"
)
_VARIANTS = str.maketrans("ٱىیکة", "اييكه")
_HUMP = r"[A-Z](?:(?<=[a-z\d].)|(?<=[A-Z].)(?=[a-z]{2}))"
_HUMPED_WORD = r"\b[A-Za-z][a-z\d]*[A-Z][^\W_]+"
_QUOTED = r'["“«]([^"”»]*)["”»]'


class Terms(NamedTuple):
    """A question, as FTS5 expressions."""

    expression: str = ""  # What a hit must match.
    any_word: str = ""  # What is highlighted.
    each_word: tuple[tuple[str, str], ...] = ()  # Each word as it was typed, and what it matches.


@lru_cache(maxsize=50_000)
def _stems(word: str, code: str) -> tuple[str, ...]:
    """Return a word's stems as the index spells them. The final digit keeps SQLite from them."""
    bare = _bare(word)
    if len(bare) < stems.SHORTEST_STEM or bare in stems.stop_words(code):
        return ()
    spelt = map(_bare, stems.of(word, bare, code))
    return tuple(f"{stem}{code}0" for stem in dict.fromkeys(spelt))


def _bare(word: str) -> str:
    """Return a word in lower case as the index spells it, which is without accents."""
    return word if word.isascii() else "".join(_words(_spaced(word)))


def _irregular(word: str) -> list[str]:
    """Return the forms that no stemmer relates to an English word: "wrote" for "writing"."""
    bare = re.sub("(ing|s)$", "", word)
    bases = [word, bare]
    if word.endswith("ing"):
        bases += [f"{bare}e", bare[:-1]]
    irregular = lexicon.english().phrases("irregular forms")
    for base in bases:
        for (forms,) in irregular.get(base, ()):
            return forms.split("|")
    return []


def unspaced(text: str) -> str:
    """Return the ranges of the unspaced scripts, if a text may need them: they compile slowly."""
    needed = not text.isascii() and max(text) >= "\u0e00"
    return _UNSPACED if needed else "\x00"


def with_marks_as_letters(text: str) -> str:
    """Replace each mark by one letter, as Python and SQLite would end a word at a vowel sign."""
    if text.isascii() or max(text) < "\u0300":
        return text
    return "".join(map(_as_letter, text))


@cache
def _as_letter(char: str) -> str:
    is_mark = unicodedata.category(char).startswith("M") and char < "\u3000"
    return chr(_STAND_INS + ord(char)) if is_mark else char


def _as_typed(char: str) -> str:
    """Return the mark that a letter stands in for, or else the letter."""
    mark = ord(char) - _STAND_INS
    return chr(mark) if 0 <= mark < 0x3000 else char


@cache
def _comparable(char: str) -> str:
    """Return nothing for a mark that writers may leave out, and one letter for confused ones."""
    char = _as_typed(char)
    if "\u0300" <= char <= "\u036f" or re.match(_OPTIONAL_MARKS, char):
        return ""
    letters = re.sub(_OPTIONAL_MARKS, "", unicodedata.normalize("NFKD", char))
    return with_marks_as_letters(comparable(letters).translate(_VARIANTS))


def _spaced(text: str) -> str:
    """Put spaces between the parts of identifiers, and around each unspaced character."""
    text = re.sub(_HUMP, r" \g<0>", text)
    if text.isascii() or max(text) < "\u0590":
        return comparable(text)
    text = "".join(map(_comparable, unicodedata.normalize("NFKC", text)))
    return re.sub(f"([{unspaced(text)}])", r" \1 ", text)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def columns(text: str) -> tuple[str, str]:
    """Return the two columns of the index: a text's words in order, and its identifiers whole."""
    identifiers = []
    if re.search(_HUMP, text):
        identifiers = [word.lower() for word in re.findall(_HUMPED_WORD, text)]
    return _spaced(text), " ".join(identifiers)


def stems_in(text: str, languages: Sequence[str]) -> list[str]:
    """Return the stems of a text's words in some languages."""
    found: list[str] = []
    if languages:
        composed = unicodedata.normalize("NFC", re.sub(_HUMP, r" \g<0>", text).lower())
        for word in re.findall(r"[^\W\d_]+", with_marks_as_letters(composed)):
            for code in languages:
                found += _stems(word, code)
    return found


def date_words(date: str) -> str:
    """Return `2026-03-09` as `9 march mars 2026`, with the month in every language that has it."""
    match = re.match(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", date)
    if not match:
        return ""
    year, month, day = match.groups()
    return f"{int(day)} {' '.join(dates.month_names()[int(month) - 1])} {year}"


def query(question: str, languages: Sequence[str]) -> Terms:
    """Return the terms of a question, for an index that holds some languages besides English.

    Only letters and digits reach an expression, so nothing that is typed is syntax.
    """
    question = unicodedata.normalize("NFC", question)
    cjk = unspaced(question)
    phrases = _quoted_phrases(question)
    tokens = _unquoted_tokens(question, cjk)
    telling = _without_stop_words(tokens, languages)
    if telling or phrases:
        tokens = telling
    runs = list(phrases)
    each_word = {}
    for token in tokens[:MAX_QUERY_WORDS]:
        its_runs = _terms(token, cjk, languages)
        runs += its_runs
        typed = "".join(map(_as_typed, token))
        if its_runs and typed in question:  # The name of a date's month was not typed.
            each_word[typed] = _any_of(its_runs)
    if not runs:
        return Terms()
    singles: set[str] = set()
    for words in runs:
        singles.update(f'"{unit}"' for unit in _units(words, cjk))
    expression = " AND ".join([*map(_in_quotes, phrases), f"({_any_of(runs)})"])
    return Terms(expression, " OR ".join(singles), tuple(each_word.items()))


def any_phrase(phrases: Sequence[str]) -> str:
    """Return an FTS5 expression that matches any of some phrases, word for word."""
    runs = [_words(_spaced(phrase)) for phrase in phrases]
    return _any_of([words for words in runs if words])


def _any_of(runs: list[list[str]]) -> str:
    return " OR ".join(dict.fromkeys(map(_in_quotes, runs)))


def _in_quotes(words: list[str]) -> str:
    return f'"{" ".join(words)}"'


def _quoted_phrases(question: str) -> list[list[str]]:
    """Return the words of each phrase in quotation marks. A hit must hold them all."""
    phrases = [_words(_spaced(phrase)) for phrase in re.findall(_QUOTED, question)]
    return [words for words in phrases if words]


def _unquoted_tokens(question: str, cjk: str) -> list[str]:
    """Return the words, paths and unspaced runs outside quotation marks, with dates in words."""
    rest = re.sub(r"\b(\d{4}-\d\d-\d\d)\b", lambda day: date_words(day[1]) or day[1], question)
    rest = re.sub(_QUOTED, " ", with_marks_as_letters(rest))
    return re.findall(rf"[{cjk}]+|[^\W{cjk}]+(?:[./][^\W{cjk}]+)*", rest)


def _units(words: list[str], cjk: str) -> list[str]:
    """Return what is highlighted. One unspaced character is everywhere, so those go in pairs."""
    if len(words) > 1 and re.fullmatch(f"[{cjk}]+", "".join(words)):
        return [first + " " + second for first, second in pairwise(words)]
    return words


def _without_stop_words(tokens: list[str], languages: Sequence[str]) -> list[str]:
    """Drop the stop words of the language that has most of them among the tokens."""
    words = [comparable(token) for token in tokens]

    def count_among(stop: frozenset[str]) -> int:
        return sum(word in stop for word in words)

    likeliest = max(map(stems.stop_words, [*WRITTEN, *languages]), key=count_among)
    return [token for token in tokens if comparable(token) not in likeliest]


def _terms(token: str, cjk: str, languages: Sequence[str]) -> list[list[str]]:
    """Return the runs of words, any of which a token may match."""
    parts = _words(_spaced(token))
    if re.match(f"[{cjk}]", token):
        return [parts[index : index + 2] for index in range(max(len(parts) - 1, 1))]
    if len(parts) > 1:
        return [parts, ["".join(parts)]]
    if not parts:
        return []
    word = parts[0]
    its_stems = stems_in(token, languages) if word.isalpha() else []
    return [[form] for form in (word, *_irregular(word), *its_stems)]
