"""Read the language files, and tell which languages a text is in.

Every `CODE.txt` in this folder is a language, and `en.txt` explains the format. The prompt hook
comes through here, so nothing in a file is parsed until somebody asks for it.
"""

import os
from collections.abc import Iterable
from functools import cache, cached_property

from vault_tools.language import WRITTEN

Phrase = list[str]  # The slots of one line.
ANY_WORD = "*"  # Phrases that begin with no fixed word are kept under this one.
_FIRST_UNSPACED = "\u0e00"  # Thai. No script before it lacks spaces.
_SEARCHES_BEFORE_A_SET = 40  # So many searches of a file cost as much as a set of its words.
_BETWEEN_WORDS = bytes.maketrans(b" \n!&?,", b"||||||")
LINT_PART = "\n[lint]\n"  # What follows this in a file is read only by the lint.


class Language:
    """One data file: its spellings, word lists and sections of phrases."""

    def __init__(self, code: str, source: str) -> None:
        self.code = code
        self._source, _, self._lint_source = source.partition(LINT_PART)
        self._searches = 0
        self._choices: dict[str, frozenset[str]] = {}
        self._phrases: dict[str, dict[str, list[Phrase]]] = {}

    def lines(self, section: str) -> list[str]:
        """Return the lines of a section, without comments and word lists. It may be missing."""
        lines = []
        for line in self._between(f"\n[{section}]", "\n[").splitlines():
            if not line or line[0] == "#" or (line[0] == "@" and " = " in line):
                continue
            lines.append(line)
        return lines

    def choices(self, slot: str) -> frozenset[str]:
        """Return the words that a slot such as `this|that|@thing` accepts."""
        if slot not in self._choices:
            words = frozenset(slot.strip("!&?").split("|"))
            if "@" in slot:
                names = [word for word in words if word.startswith("@")]
                words = words.difference(names).union(*map(self._word_list, names))
            self._choices[slot] = words
        return self._choices[slot]

    def phrases(self, section: str) -> dict[str, list[Phrase]]:
        """Return a section's phrases, under each word that can begin them."""
        if section not in self._phrases:
            by_first_word: dict[str, list[Phrase]] = {}
            for line in self.lines(section):
                slots = line.split()
                first = slots[1] if line[0] == "^" else slots[0]
                if first[0] in "*!":
                    first = ANY_WORD
                words = self.choices(first) if "@" in first else set(first.split("|"))
                for word in words:
                    by_first_word.setdefault(word, []).append(slots)
            self._phrases[section] = by_first_word
        return self._phrases[section]

    def needs(self, section: str) -> list[list[frozenset[str]]]:
        """Return, for each phrase of a section, the sets of words of which it needs one each."""
        phrases = []
        for line in self.lines(section):
            slots = [slot for slot in line.split() if slot[0].isalpha() and slot[-1] != "?"]
            phrases.append(list(map(self.choices, slots)))
        return phrases

    def knows(self, word: str) -> bool:
        """Return whether a word, or an unspaced character, stands anywhere in the file."""
        if word >= _FIRST_UNSPACED and len(word) == 1:
            return word in self._all_words
        # A hook asks about few words, and searching for those is quicker than making a set.
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_A_SET:
            return word in self._vocabulary
        return f"|{word}|" in self._all_words

    @cached_property
    def spellings(self) -> dict[str, str]:
        """What each contraction or common misspelling stands for."""
        spellings = {}
        for line in self.lines("spellings"):
            written, _, meant = line.partition(" = ")
            for word in written.split("|"):
                spellings[word] = meant
        return spellings

    @cached_property
    def lint(self) -> "Language":
        """The last part of the file, with the lint's own lists and sections."""
        return Language(self.code, f"\n{self._lint_source}")

    @cached_property
    def is_latin(self) -> bool:
        return "\n@script = latin\n" in self._source

    @cached_property
    def _all_words(self) -> str:
        """The file without its comments and headings, with a "|" on each side of every word."""
        content = f"\n{self._source}\n"
        for opening in ("\n#", "\n["):
            before, *after = content.split(opening)
            content = "\n".join([before, *(rest.partition("\n")[2] for rest in after)])
        return content.encode().translate(_BETWEEN_WORDS).decode()

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(self._all_words.split("|"))

    @cached_property
    def compounds(self) -> dict[str, list[str]]:
        """The words of several unspaced characters, under their first one, the longest first."""
        by_first: dict[str, list[str]] = {}
        if not self.is_latin:
            words = [word for word in self._vocabulary if word >= _FIRST_UNSPACED and word[1:]]
            for word in sorted(words, key=len, reverse=True):
                by_first.setdefault(word[0], []).append(word)
        return by_first

    def _word_list(self, name: str) -> frozenset[str]:
        if name not in self._choices:
            words = self._between(f"\n{name} = ", "\n")
            self._choices[name] = self.choices(words) if words else frozenset()
        return self._choices[name]

    def _between(self, opening: str, closing: str) -> str:
        start = self._joined.find(opening)
        if start < 0:
            return ""
        start += len(opening)
        return self._joined[start : self._joined.find(closing, start)]

    @cached_property
    def _joined(self) -> str:
        """The file with its broken lines joined, and with a heading to end the last section."""
        return self._source.replace("|\n    ", "|") + "\n["


@cache
def languages() -> dict[str, Language]:
    """Return every language by its code, first those that we write, which win a tie."""
    folder = os.path.dirname(__file__)
    found = {}
    for name in [f"{code}.txt" for code in WRITTEN] + sorted(os.listdir(folder)):
        code, extension = os.path.splitext(name)
        if extension == ".txt" and not code.startswith(".") and code not in found:
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                found[code] = Language(code, file.read().replace(b"\r", b"").decode())
    return found


def english() -> Language:
    return languages()["en"]


@cache
def in_any_language(slot: str) -> frozenset[str]:
    """Return the words that a slot such as `@abbreviation` accepts, in all languages together."""
    words: set[str] = set()
    for language in languages().values():
        words |= language.choices(slot)
    return frozenset(words)


def languages_of(words: Iterable[str]) -> list[Language]:
    """Return the languages that some plain words seem to be in, which may be none.

    Latin and other scripts are judged apart, since a Russian sentence may well hold English words.
    """
    distinct = set(words) - {","}
    for word in [word for word in distinct if "'" in word]:
        distinct.update(word.split("'"), [word.replace("'", "")])
    latin = set(filter(str.isascii, distinct))
    others = distinct - latin
    found = []
    if latin:
        found += _likeliest(latin, _written_in(latin=True))
    if others and max(others) >= "\u0370":  # Greek is the first script after Latin.
        found += _likeliest(others, _written_in(latin=False))
    return found


@cache
def _written_in(*, latin: bool) -> list[Language]:
    return [language for language in languages().values() if language.is_latin == latin]


def _likeliest(words: set[str], candidates: list[Language]) -> list[Language]:
    """Return the language that knows most of the words, and then its close rivals."""
    known: dict[Language, set[str]] = {}
    for language in candidates:
        if _may_rival_english(language, words, known.get(english(), set())):
            known[language] = set(filter(language.knows, words))
    ranked = sorted(known, key=lambda language: -len(known[language]))
    if not ranked or not known[ranked[0]]:
        return []
    best, *others = ranked
    likeliest = [best]
    for rival in others:
        lead = len(known[best]) - len(known[rival])
        if lead > len(known[rival]):
            break  # It knows fewer than half as many.
        # Every file holds a few English words, so one word more does not rule English out.
        is_level = lead <= (1 if rival is english() else 0)
        if is_level or known[rival] - known[best]:
            likeliest.append(rival)
    return likeliest


def _may_rival_english(language: Language, words: set[str], english_words: set[str]) -> bool:
    """Return whether a language is worth a count, which for most English texts none is."""
    if english_words == words:
        return len(words) > 1 and all(map(language.knows, words))
    return any(map(language.knows, words - english_words))


def is_unspaced(word: str) -> bool:
    """Return whether a word starts in a script whose words are not found by their spaces.

    Korean has spaces, but its endings join the word, and people often leave the spaces out.
    """
    first = word[:1]
    if first < _FIRST_UNSPACED:
        return False
    return (
        first <= "\u109f"  # Thai, Lao, Tibetan and Burmese
        or "\u1780" <= first <= "\u17ff"  # Khmer
        or "\u3005" <= first <= "\u9fff"  # Japanese and Chinese
        or is_hangul(first)
        or "\U00020000" <= first <= "\U0003ffff"  # rare ideographs
    )


def is_hangul(char: str) -> bool:
    return "\uac00" <= char <= "\ud7af" or "\u1100" <= char <= "\u11ff"
