"""Turn a text into what the index holds, and a plain question into a full-text query.

SQLite stems English. French gets a light stem of its own in a second column, taken after accents
are dropped so that "prefere" and "préférées" meet.
"""

import re
import unicodedata
from functools import cache
from itertools import pairwise

from vault_tools.language import dates, lexicon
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


def _stop_words(code: str) -> frozenset[str]:
    return lexicon.languages()[code].choices("@stop")


@cache
def _stop_words_only_of(code: str, other: str) -> frozenset[str]:
    return _stop_words(code) - _stop_words(other)


@cache
def _french_ending() -> re.Pattern[str]:
    endings = "|".join(sorted(lexicon.languages()["fr"].choices("@search-ending")))
    return re.compile(rf"(?<=\w{{3}})({endings.replace('*', '')})?[sx]?$")


@cache
def _french(word: str) -> str:
    """Return a word's French stem. Its final digit keeps SQLite's English stemmer away from it."""
    singular = re.sub(r"(?<=[^e])aux$", "al", word)
    stem = _french_ending().sub("", singular, count=1)
    return re.sub(r"(\w)\1$", r"\1", stem) + "0"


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


@cache
def _comparable(char: str) -> str:
    """Return nothing for a mark that writers may leave out, and one letter for confused ones."""
    if ord(char) >= _STAND_INS and ord(char) - _STAND_INS < 0x3000:
        char = chr(ord(char) - _STAND_INS)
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


def is_french(text: str) -> bool:
    """Return whether a text is worth indexing with French stems."""
    only_french = _stop_words_only_of("fr", "en")
    only_english = _stop_words_only_of("en", "fr")
    words = _words(comparable(text[:1500]))
    french = sum(word in only_french for word in words)
    english = sum(word in only_english for word in words)
    return 2 * french > english or (not english and not text.isascii())


def columns(text: str, french: bool) -> tuple[str, str]:
    """Return the two columns of the index: a text's words in order, and other forms of them."""
    spaced = _spaced(text)
    forms = []
    if re.search(_HUMP, text):
        forms += [word.lower() for word in re.findall(_HUMPED_WORD, text)]
    if french:
        stop = _stop_words("fr")
        forms += [_french(word) for word in _words(spaced) if len(word) > 2 and word not in stop]
    return spaced, " ".join(forms)


def date_words(date: str) -> str:
    """Return `2026-03-09` as `9 march mars 2026`, with the month in every language that has it."""
    match = re.match(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", date)
    if not match:
        return ""
    year, month, day = match.groups()
    return f"{int(day)} {' '.join(dates.month_names()[int(month) - 1])} {year}"


def query(question: str) -> tuple[str, str]:
    """Return an FTS5 expression for a question, and one that matches any single word of it.

    Only letters and digits reach the expression, so nothing that is typed is syntax.
    """
    cjk = unspaced(question)
    phrases = _quoted_phrases(question)
    tokens = _unquoted_tokens(question, cjk)
    telling = _without_stop_words(tokens)
    if telling or phrases:
        tokens = telling
    runs = list(phrases)
    for token in tokens[:MAX_QUERY_WORDS]:
        runs += _terms(token, cjk)
    if not runs:
        return "", ""
    singles: set[str] = set()
    for words in runs:
        singles.update(f'"{unit}"' for unit in _units(words, cjk))
    any_run = " OR ".join(dict.fromkeys(map(_in_quotes, runs)))
    return " AND ".join([*map(_in_quotes, phrases), f"({any_run})"]), " OR ".join(singles)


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


def _without_stop_words(tokens: list[str]) -> list[str]:
    """Drop the stop words of the language that has most of them among the tokens."""
    words = [comparable(token) for token in tokens]

    def count_among(stop: frozenset[str]) -> int:
        return sum(word in stop for word in words)

    likeliest = max(map(_stop_words, lexicon.languages()), key=count_among)
    return [token for token in tokens if comparable(token) not in likeliest]


def _terms(token: str, cjk: str) -> list[list[str]]:
    """Return the runs of words, any of which a token may match."""
    parts = _words(_spaced(token))
    if re.match(f"[{cjk}]", token):
        return [parts[index : index + 2] for index in range(max(len(parts) - 1, 1))]
    if len(parts) > 1:
        return [parts, ["".join(parts)]]
    if not parts:
        return []
    word = parts[0]
    return [[form] for form in (word, *_irregular(word), _french(word))]
