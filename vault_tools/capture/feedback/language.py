"""Read the language files and match their phrases against words."""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache

BREAK = ","  # stands for any punctuation between two clauses
_GAP = 6  # the most words that "..." skips
_LONG_SENTENCE = 200  # words, past which it pays to rule phrases out before matching
_TOKEN = re.compile(r"[,;:()]|\.\.+|[^\s,;:().]+(?:\.\w+)*")

_Index = dict[str, list[list[str]]]  # phrases, as lists of slots, by their first word


def plain_form(text: str) -> str:
    """Lower case without accents or emoji. Marks that are letters in other scripts stay."""
    if text.isascii():
        return text.lower()
    return "".join(
        char
        for char in unicodedata.normalize("NFKD", text.casefold())
        if char.isascii()
        or (unicodedata.category(char)[0] in "LMN" and not "\u0300" <= char <= "\u036f")
    ).replace("\ufe0f", "")


class Language:
    """One data file: spellings, word lists, and sections of phrases."""

    def __init__(self, source: str) -> None:
        self.spelling: dict[str, str] = {}
        self._lists: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}
        self._indexes: dict[str, _Index] = {}
        self._choices: dict[str, frozenset[str]] = {}
        section: list[str] = []
        for line in source.replace("|\n    ", "|").splitlines():
            name, equals, value = line.partition(" = ")
            if not line or line[0] == "#":
                continue
            if line[0] == "[":
                section = self._lines.setdefault(line.strip("[] "), [])
            elif not equals:
                section.append(line)
            elif line[0] == "@":
                self._lists[name] = value
            else:
                self.spelling.update(dict.fromkeys(name.split("|"), value))

    def choices(self, slot: str) -> frozenset[str]:
        """The words that a slot such as `this|that|@thing` accepts."""
        if slot not in self._choices:
            words = frozenset(slot.strip("!&?").split("|"))
            if "@" in slot:
                lists = [self._lists.get(word, "") for word in words if word[0] == "@"]
                words = words.union(*map(self.choices, lists))
            self._choices[slot] = words
        return self._choices[slot]

    def phrases(self, section: str) -> _Index:
        """A section's phrases, as lists of slots, under each word that can begin them."""
        if section not in self._indexes:
            index = self._indexes[section] = {}
            for line in self._lines.get(section, ()):
                slots = line.split()
                first = slots[1] if slots[0].startswith("^") else slots[0]
                for word in self.choices(first):
                    index.setdefault(word, []).append(slots)
        return self._indexes[section]


@cache
def languages() -> list[Language]:
    folder = os.path.dirname(__file__)
    loaded = []
    for name in sorted(os.listdir(folder)):
        if name.endswith(".txt") and not name.startswith("._"):
            with open(os.path.join(folder, name), encoding="utf-8") as file:
                loaded.append(Language(file.read()))
    return loaded


def tokens(text: str) -> list[tuple[int, str]]:
    """The offset and plain form of each word and clause break."""
    words = []
    for match in _TOKEN.finditer(text):
        word = plain_form(match[0]).strip("!?*'\"~[]")
        if word:
            words.append((match.start(), word if word.strip(",;:().-=>/") else BREAK))
    return words


class Reading:
    """A sentence as one language reads it. An `opening` sentence is the first of its prompt."""

    def __init__(self, language: Language, sentence: list[tuple[int, str]], opening: bool) -> None:
        self.language = language
        self.words: list[str] = []
        self.offsets: list[int] = []
        for offset, token in sentence:
            spelled = language.spelling.get(token) or language.spelling.get(token.replace("'", ""))
            for word in (spelled or token).replace("'", " ").split():
                self.words.append(word)
                self.offsets.append(offset)
        # Where "^" and "^^" match: lead-in words such as "ok" or "please" do not count.
        self._anchors: dict[str, set[int]] = {"^": set(), "^^": set()}
        self.clauses: list[int] = []  # for each word, where its clause starts
        lead_ins, joints = language.choices("@lead-in"), language.choices("@joint")
        clause, fresh = 0, True
        for at, word in enumerate(self.words):
            if fresh:
                self._anchors["^"].add(at)
            if opening:
                self._anchors["^^"].add(at)
            self.clauses.append(clause)
            if word == BREAK or word in joints:
                clause, fresh = at + 1, True
            elif word not in lead_ins:
                fresh = opening = False

    def find(self, section: str) -> Iterator[tuple[int, int]]:
        """The start and end of each match of a section's phrases, from left to right."""
        phrases = self.language.phrases(section)
        if len(self.words) > _LONG_SENTENCE:
            phrases = self._possible(phrases)
        for at, word in enumerate(self.words):
            for slots in phrases.get(word, ()):
                anchor = self._anchors.get(slots[0])
                if anchor is None or at in anchor:
                    end = self._match(slots, 1 if anchor is None else 2, at + 1)
                    if end:
                        yield at, end

    def has(self, section: str) -> bool:
        return any(self.find(section))

    def _possible(self, phrases: _Index) -> _Index:
        """The phrases whose required words all occur somewhere in this sentence."""
        present = set(self.words)

        def lacks(slot: str) -> bool:
            required = slot[0] not in "^$!&*." and slot[-1] != "?"
            return required and present.isdisjoint(self.language.choices(slot))

        return {
            word: [slots for slots in phrases[word] if not any(map(lacks, slots))]
            for word in present.intersection(phrases)
        }

    def _match(self, slots: list[str], first: int, at: int) -> int:
        """Where `slots[first:]` ends when matched at a word, or 0."""
        for index in range(first, len(slots)):
            slot = slots[index]
            word = self.words[at] if at < len(self.words) else ""
            if slot == "...":
                return self._match_after_gap(slots, index + 1, at)
            if slot == "$":
                if word and word not in self.language.choices(",|@joint|@tail"):
                    return 0
                continue
            if "*" in slot:
                fits = word not in ("", BREAK) and word.endswith(slot.strip("!&*?"))
            else:
                fits = word in self.language.choices(slot)
            if slot[0] in "!&":
                if fits != (slot[0] == "&"):
                    return 0
            elif slot[-1] == "?":
                if fits and (end := self._match(slots, index + 1, at + 1)):
                    return end
            elif fits:
                at += 1
            else:
                return 0
        return at

    def _match_after_gap(self, slots: list[str], first: int, at: int) -> int:
        """Like `_match`, but a few words of the same clause may be skipped first."""
        for start in range(at, min(at + _GAP, len(self.words)) + 1):
            end = self._match(slots, first, start)
            if end or self.words[start : start + 1] == [BREAK]:
                return end
        return 0
