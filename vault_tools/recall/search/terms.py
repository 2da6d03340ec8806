"""Text as the index sees it, and a plain question as a full-text query.

SQLite stems English. French gets a light stem of its own in a second column, taken after accents
are dropped so that "prefere" and "préférées" meet.
"""

import re
import unicodedata
from functools import cache
from itertools import pairwise

from vault_tools.system import clock
from vault_tools.system.text import comparable

MAX_QUERY_WORDS = 64
_ENGLISH = """
a about after all also am an and any are as at be been before being both but by can could did do
does doing done during each for from had has have having he her hers him his how i if in into is it
its just kind kinds likely me might more most much my no not of on or other our s say said she
should so some such t than that the their them then there these they this those to type types us
very was we were what when where which while who whom whose why will with would you your
"""
_FRENCH = """
a ai au aux avais avait avec avons c ca ce ces cet cette comment d dans de des du elle en est et
etait ete il ils j je l la le les leur lui m ma mais me mes mon n ne nos notre nous on ont ou par
pas pour pourquoi qu quand que quel quelle quelles quels qui quoi s sa se ses son sont sur t ta te
tes ton tu un une vos votre vous y
"""
ENGLISH, FRENCH = frozenset(_ENGLISH.split()), frozenset(_FRENCH.split())
_IRREGULAR = """
begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
child/children choose/chose/chosen come/came draw/drew/drawn drive/drove/driven eat/ate/eaten
fall/fell/fallen feel/felt find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
give/gave/given go/went/gone grow/grew/grown hear/heard hide/hid/hidden hold/held index/indices
keep/kept know/knew/known lose/lost make/made mean/meant meet/met pay/paid person/people
rewrite/rewrote/rewritten ride/rode run/ran see/saw/seen sell/sold send/sent sing/sang/sung
sleep/slept speak/spoke/spoken spend/spent swim/swam take/took/taken teach/taught tell/told
think/thought throw/threw/thrown understand/understood win/won write/wrote/written
"""
_FORMS = {form: group.split("/") for group in _IRREGULAR.split() for form in group.split("/")}
_ENDINGS = (
    r"(?<=\w{3})(issement|issaient|issons|issent|issez|eraient|erait|erons|eront|erai|era|aient|ement"
    r"|ation|ateur|euse|eur|ions|ons|ait|ais|ant|ante|ent|iez|ez|er|ee|ir|ie|it|i|e)?[sx]?$"
)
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


@cache
def _french(word: str) -> str:
    """The final digit keeps SQLite's English stemmer away from it."""
    stem = re.sub(_ENDINGS, "", re.sub(r"(?<=[^e])aux$", "al", word), count=1)
    return re.sub(r"(\w)\1$", r"\1", stem) + "0"


def _irregular(word: str) -> list[str]:
    """The forms that no stemmer relates to an English word: "wrote" for "writing"."""
    bare = re.sub("(ing|s)$", "", word)
    bases = (word, bare, f"{bare}e", bare[:-1]) if word.endswith("ing") else (word, bare)
    return next((_FORMS[base] for base in bases if base in _FORMS), [])


def unspaced(text: str) -> str:
    """The scripts written without spaces, as ranges. They are slow to compile, so only at need."""
    needed = not text.isascii() and max(text) >= "\u0e00"
    return _UNSPACED if needed else "\x00"


def with_marks_as_letters(text: str) -> str:
    """Of the same length. Python and SQLite would both end a word at a vowel sign."""
    if text.isascii() or max(text) < "\u0300":
        return text
    return "".join(map(_as_letter, text))


@cache
def _as_letter(char: str) -> str:
    is_mark = unicodedata.category(char).startswith("M") and char < "\u3000"
    return chr(_STAND_INS + ord(char)) if is_mark else char


@cache
def _comparable(char: str) -> str:
    """Nothing for a mark that writers may leave out, and one letter for those they confuse."""
    if ord(char) >= _STAND_INS and ord(char) - _STAND_INS < 0x3000:
        char = chr(ord(char) - _STAND_INS)
    if "\u0300" <= char <= "\u036f" or re.match(_OPTIONAL_MARKS, char):
        return ""
    letters = re.sub(_OPTIONAL_MARKS, "", unicodedata.normalize("NFKD", char))
    return with_marks_as_letters(comparable(letters).translate(_VARIANTS))


def _spaced(text: str) -> str:
    """Identifiers in parts, and each character of a script without spaces as a word."""
    text = re.sub(_HUMP, r" \g<0>", text)
    if text.isascii() or max(text) < "\u0590":
        return comparable(text)
    text = "".join(map(_comparable, unicodedata.normalize("NFKC", text)))
    return re.sub(f"([{unspaced(text)}])", r" \1 ", text)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def is_french(text: str) -> bool:
    words = _words(comparable(text[:1500]))
    french = sum(map((FRENCH - ENGLISH).__contains__, words))
    english = sum(map((ENGLISH - FRENCH).__contains__, words))
    return 2 * french > english or (not english and not text.isascii())


def columns(text: str, french: bool) -> tuple[str, str]:
    """(the words in order, other forms of them)."""
    spaced = _spaced(text)
    humped = re.findall(r"\b[A-Za-z][a-z\d]*[A-Z][^\W_]+", text) if re.search(_HUMP, text) else []
    forms = [word.lower() for word in humped]
    if french:
        forms += [_french(word) for word in _words(spaced) if len(word) > 2 and word not in FRENCH]
    return spaced, " ".join(forms)


def date_words(date: str) -> str:
    if not (match := re.match(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", date)):
        return ""
    return f"{int(match[3])} {' '.join(clock.MONTHS[int(match[2]) - 1])} {match[1]}"


def query(question: str) -> tuple[str, str]:
    """(an FTS5 expression, one that matches any single word of it).

    Only letters and digits reach the expression, so nothing that is typed is syntax.
    """
    quoted = r'["“«]([^"”»]*)["”»]'
    phrases = [
        words for phrase in re.findall(quoted, question) if (words := _words(_spaced(phrase)))
    ]
    rest = re.sub(r"\b(\d{4}-\d\d-\d\d)\b", lambda day: date_words(day[1]) or day[1], question)
    cjk = unspaced(question)
    rest = with_marks_as_letters(rest)
    tokens = re.findall(rf"[{cjk}]+|[^\W{cjk}]+(?:[./][^\W{cjk}]+)*", re.sub(quoted, " ", rest))
    tokens = _without_stop_words(tokens) or ([] if phrases else tokens)
    terms = [term for token in tokens[:MAX_QUERY_WORDS] for term in _terms(token, cjk)]
    required = [f'"{" ".join(words)}"' for words in phrases]
    either = " OR ".join(dict.fromkeys([*required, *(f'"{" ".join(words)}"' for words in terms)]))
    single = " OR ".join({f'"{one}"' for words in phrases + terms for one in _units(words, cjk)})
    return " AND ".join([*required, f"({either})"]) if either else "", single


def _units(words: list[str], cjk: str) -> list[str]:
    """What is highlighted. One character of a script without spaces is everywhere, so in pairs."""
    if len(words) > 1 and re.fullmatch(f"[{cjk}]+", "".join(words)):
        return list(map(" ".join, pairwise(words)))
    return words


def _without_stop_words(tokens: list[str]) -> list[str]:
    """Those of the language that more of them belong to."""
    words = [comparable(token) for token in tokens]
    french = sum(word in FRENCH for word in words) > sum(word in ENGLISH for word in words)
    stop = FRENCH if french else ENGLISH
    return [token for token in tokens if comparable(token) not in stop]


def _terms(token: str, cjk: str) -> list[list[str]]:
    """The runs of words, any of which a token may match."""
    parts = _words(_spaced(token))
    if re.match(f"[{cjk}]", token):
        return [parts[index : index + 2] for index in range(max(len(parts) - 1, 1))]
    if len(parts) > 1:
        return [parts, ["".join(parts)]]
    return [[form] for word in parts for form in (word, *_irregular(word), _french(word))]
