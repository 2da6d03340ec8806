"""Find the phrases of the language files in a text.

    matching.read("No, never push to main.").has("preference")

A `Passage` is a text cut into words. It has a `Reading` for each language that it seems to be in,
and a phrase is only looked for in the reading of its own language.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from vault_tools.language import lexicon
from vault_tools.language.lexicon import ANY_WORD, Language, Phrase

BREAK = ","  # The word that stands for any punctuation between two clauses.
_HIDDEN = "_"  # The word that stands for one which a reading may not see.
_GAP_WORDS = 6  # The most that "..." skips.
_GAP_CHARACTERS = 30  # The same, in a script without spaces.
_LONG_PASSAGE = 200  # Past this many words, it pays to rule phrases out before matching.
_TOKEN = re.compile(r"[,;:()]|\.\.+|[^\s,;:().]+(?:\.\w+)*")
_ASCII_MARKS = str.maketrans(
    "’‘ʼ´“”„«»「」『』—–…\xa0\u202f\u3000\r，、،：；（）！？؟～",
    "''''" + '"' * 9 + ",,.    ,,,:;()!??~",
)

Span = tuple[int, int]
Token = tuple[int, int, str]  # Its start and end in the text, and its plain form.


def with_ascii_marks(text: str) -> str:
    """Return the text with ASCII quotes, dashes, commas and spaces. Its length stays the same."""
    return text.translate(_ASCII_MARKS)


def plain_form(text: str) -> str:
    """Return the text in lower case, without accents or emoji.

    Marks that are letters in other scripts stay, such as the vowel signs of Hindi.
    """
    if text.isascii():
        return text.lower()
    import unicodedata

    kept = ""
    for char in unicodedata.normalize("NFKD", text.casefold()):
        if "\u0300" <= char <= "\u036f":
            if char == "\u0306" and kept.endswith("и"):  # Together they are the letter й.
                kept += char
        elif char.isascii() or (unicodedata.category(char)[0] in "LMN" and char != "\ufe0f"):
            kept += char
    return unicodedata.normalize("NFC", kept)


def tokens(text: str) -> list[Token]:
    """Return the words and clause breaks of a text. Each unspaced character counts as a word."""
    found = []
    for match in _TOKEN.finditer(text):
        written = match[0]
        if written.isalpha() and written.isascii():
            found.append((match.start(), match.end(), written.lower()))
            continue
        for start, end in _parts(written):
            word = _plain_word(written[start:end])
            if word:
                found.append((match.start() + start, match.start() + end, word))
    return found if text.isascii() else _with_breaks_at_spaces(text, found)


def _parts(written: str) -> Iterator[Span]:
    """Cut a run of text around each unspaced character, and each full stop of such a script."""
    start = 0
    if not written.isascii():
        for at, char in enumerate(written):
            if lexicon.is_unspaced(char) or char in "。।":
                yield start, at
                yield at, at + 1
                start = at + 1
    yield start, len(written)


@lru_cache(maxsize=4096)
def _plain_word(written: str) -> str:
    """Return a word as the language files spell it, `BREAK` for punctuation, or nothing."""
    if written in ("。", "।"):
        return BREAK
    word = plain_form(written).strip("!?*'\"~[]")
    if word and not word.strip(",;:().-=>/"):
        return BREAK
    return word


def _with_breaks_at_spaces(text: str, found: list[Token]) -> list[Token]:
    """Add a break at each "!", "?" or space between unspaced characters, except Korean spaces."""
    with_breaks = found[:1]
    for token in found[1:]:
        _, previous_end, previous = with_breaks[-1]
        start, _, word = token
        if previous_end < start and lexicon.is_unspaced(previous) and lexicon.is_unspaced(word):
            between = text[previous_end:start]
            if between.strip(" !?") == "" and not (between == " " and lexicon.is_hangul(word)):
                with_breaks.append((previous_end, start, BREAK))
        with_breaks.append(token)
    return with_breaks


class Reading:
    """A passage as one language reads it. Positions are indexes into `words`."""

    def __init__(self, language: Language, found: list[Token], opening: bool) -> None:
        self.language = language
        self.words: list[str] = []
        self.spans: list[Span] = []  # Where each word is in the text. "Don't" is two, in one span.
        spellings = language.spellings
        for start, end, token in found:
            if token not in spellings and "'" not in token:
                self.words.append(token)
                self.spans.append((start, end))
                continue
            spelled = spellings.get(token) or spellings.get(token.replace("'", "")) or token
            for word in spelled.replace("'", " ").split():
                self.words.append(word)
                self.spans.append((start, end))
        self._compounds = self._find_compounds()
        self._present = {ANY_WORD, *self.words}.union(*self._compounds.values())
        self._gap = _GAP_CHARACTERS if language.compounds else _GAP_WORDS
        self._opening = opening
        self._anchors: dict[str, set[int]] = {}
        self._clause_starts: list[int] = []

    def find(self, section: str) -> Iterator[Span]:
        """Yield the start and end of each match of a section's phrases, from left to right."""
        phrases = self.language.phrases(section)
        if phrases.keys().isdisjoint(self._present):
            return
        if len(self.words) > _LONG_PASSAGE:
            phrases = self._possible(phrases)
        for at, word in enumerate(self.words):
            if word in phrases or at in self._compounds or ANY_WORD in phrases:
                for end in self._ends_of_phrases(phrases, at):
                    yield at, end

    def has(self, section: str) -> bool:
        return any(self.find(section))

    def ends_at(self, section: str, at: int) -> list[int]:
        """Return the end of each phrase of a section that starts at a position."""
        return list(self._ends_of_phrases(self.language.phrases(section), at))

    def consists_of(self, slot: str) -> bool:
        """Return whether every word is one that a slot accepts."""
        reached = {0}
        for at in range(len(self.words)):
            if at in reached:
                reached.update(self.ends_of_slot(slot, at))
        return len(self.words) in reached

    def clause_start(self, at: int) -> int:
        """Return where the clause that holds a position starts."""
        if not self._clause_starts:
            starts = self._anchor("clause")
            current = 0
            for position in range(len(self.words) + 1):
                if position in starts:
                    current = position
                self._clause_starts.append(current)
        return self._clause_starts[at]

    def _find_compounds(self) -> dict[int, list[str]]:
        """Return the language's words of several unspaced characters, by where they start."""
        by_first = self.language.compounds
        if not by_first:
            return {}
        characters = "".join(word if len(word) == 1 else " " for word in self.words)
        compounds: dict[int, list[str]] = {}
        for at, char in enumerate(characters):
            for compound in by_first.get(char, ()):
                if characters.startswith(compound, at):
                    compounds.setdefault(at, []).append(compound)
        return compounds

    def _anchor(self, name: str) -> set[int]:
        """Return where clauses start, or where "^" or "^^" matches."""
        if not self._anchors:
            clauses, fresh = {0}, {0}
            opening = {0} if self._opening else set()
            markers = self.language.choices(",|@joint|@lead-in")
            for at, word in enumerate(self.words):
                if word not in markers and at not in self._compounds:
                    continue
                after_joint = self.ends_of_slot(",|@joint", at)
                after_lead_in = self.ends_of_slot("@lead-in", at)
                clauses.update(after_joint)
                fresh.update(after_joint)
                if at in fresh:  # A lead-in word, such as "ok" or "please", does not count.
                    fresh.update(after_lead_in)
                if at in opening:
                    opening.update(after_joint, after_lead_in)
            self._anchors = {"clause": clauses, "^": fresh, "^^": opening}
        return self._anchors[name]

    def _possible(self, phrases: dict[str, list[Phrase]]) -> dict[str, list[Phrase]]:
        """Return the phrases whose required words all occur somewhere in the passage."""
        possible = {}
        for word in self._present.intersection(phrases):
            possible[word] = [slots for slots in phrases[word] if not any(map(self._lacks, slots))]
        return possible

    def _lacks(self, slot: str) -> bool:
        is_required = slot[0] not in "^$!&*." and slot[-1] != "?"
        return is_required and self._present.isdisjoint(self.language.choices(slot))

    def _words_at(self, at: int) -> list[tuple[str, int]]:
        """Return each word that starts at a position, with its end. The longest comes first."""
        if at >= len(self.words):
            return []
        words = [(compound, at + len(compound)) for compound in self._compounds.get(at, ())]
        return [*words, (self.words[at], at + 1)]

    def _ends_of_phrases(self, phrases: dict[str, list[Phrase]], at: int) -> Iterator[int]:
        for slots in phrases.get(ANY_WORD, ()):
            if at in self._anchor(slots[0]):
                end = self._match(slots, 1, at)
                if end:
                    yield end
        for word, after in self._words_at(at):
            for slots in phrases.get(word, ()):
                if not slots[0].startswith("^"):
                    end = self._match(slots, 1, after)
                elif at in self._anchor(slots[0]):
                    end = self._match(slots, 2, after)
                else:
                    continue
                if end:
                    yield end

    def ends_of_slot(self, slot: str, at: int) -> list[int]:
        """Return the end of each word at a position that a slot accepts."""
        if at >= len(self.words):
            return []
        word = self.words[at]
        if "*" in slot:
            endings = tuple(slot.strip("!&?").replace("*", "").split("|"))
            return [at + 1] if word != BREAK and word.endswith(endings) else []
        choices = self.language.choices(slot)
        if at in self._compounds:
            return [end for word, end in self._words_at(at) if word in choices]
        return [at + 1] if word in choices else []

    def _match(self, slots: Phrase, index: int, at: int) -> int:
        """Return where `slots[index:]` ends when it is matched at a position, or 0."""
        if index == len(slots):
            return at
        slot = slots[index]
        if slot == "...":
            ends = self._ends_of_gap(at)
        elif slot == "$":
            is_end = at == len(self.words) or self.ends_of_slot(",|@joint|@tail", at)
            ends = [at] if is_end else []
        elif slot[0] == "!":
            ends = [] if self.ends_of_slot(slot, at) else [at]
        elif slot[0] == "&":
            ends = [at] if self.ends_of_slot(slot, at) else []
        elif slot[-1] == "?":
            ends = [*self.ends_of_slot(slot, at), at]
        else:
            ends = self.ends_of_slot(slot, at)
        for after in ends:
            end = self._match(slots, index + 1, after)
            if end:
                return end
        return 0

    def _ends_of_gap(self, at: int) -> list[int]:
        """Return each position that skipping a few words of the same clause can reach."""
        skipped = self.words[at : at + self._gap]
        most = skipped.index(BREAK) if BREAK in skipped else len(skipped)
        return list(range(at, at + most + 1))


class Passage:
    """A text, and how each of its languages reads it. Positions are offsets into `text`.

    `^^` matches only in an `opening` passage: one that nothing comes before in its prompt.
    """

    def __init__(self, text: str, opening: bool = True) -> None:
        self.text = text
        self.tokens = tokens(text)
        self.words = [word for _, _, word in self.tokens]
        self.languages = lexicon.languages_of(self.words)
        self.readings = [Reading(language, self.tokens, opening) for language in self.languages]
        if lexicon.english() not in self.languages:
            self._add_english_reading(opening)

    def _add_english_reading(self, opening: bool) -> None:
        """Let English read the words that the passage's own languages lack, as people borrow them.

        The others are hidden from it: "no" is Portuguese for "in the".
        """
        visible = []
        for start, end, word in self.tokens:
            stem = word.partition("'")[0]
            is_taken = word != BREAK and any(language.knows(stem) for language in self.languages)
            visible.append((start, end, _HIDDEN if is_taken else word))
        english = lexicon.english()
        borrows = any(english.knows(word.replace("'", "")) for _, _, word in visible)
        if borrows or not self.readings:
            self.readings.append(Reading(english, visible, opening))

    def has(self, section: str) -> bool:
        """Return whether the passage holds a phrase of a section."""
        return any(reading.has(section) for reading in self.readings)

    def opens_with(self, section: str) -> bool:
        """Return whether a phrase of a section starts at the very first word."""
        return any(reading.ends_at(section, 0) for reading in self.readings)

    def consists_of(self, slot: str) -> bool:
        """Return whether, in some language, every word is one that a slot accepts."""
        return any(reading.consists_of(slot) for reading in self.readings)

    def find(self, section: str) -> list[Span]:
        """Return the start and end of each match of a section's phrases, from left to right."""
        spans = set()
        for reading in self.readings:
            for start, end in reading.find(section):
                spans.add((reading.spans[start][0], reading.spans[end - 1][1]))
        return sorted(spans)

    def offsets_of(self, slot: str) -> set[int]:
        """Return the offset of each token that is, or is part of, a word that a slot accepts."""
        offsets: set[int] = set()
        for reading in self.readings:
            for at in range(len(reading.words)):
                for end in reading.ends_of_slot(slot, at):
                    offsets.update(start for start, _ in reading.spans[at:end])
        return offsets

    def outside(self, *sections: str) -> list[Token]:
        """Return the tokens that no phrase of some sections covers, without the breaks."""
        covered: set[int] = set()
        for section in sections:
            for start, end in self.find(section):
                covered.update(range(start, end))
        return [token for token in self.tokens if token[2] != BREAK and token[0] not in covered]

    def end_of_opening(self, *sections: str) -> int:
        """Return where the first word outside the phrases of some sections starts, or else 0."""
        rest = self.outside(*sections)
        return rest[0][0] if rest else 0


@lru_cache(maxsize=512)
def read(text: str) -> Passage:
    """Read any text as one passage, in which a full stop or a new line only ends a clause."""
    text = with_ascii_marks(text)
    for mark in (". ", "! ", "? ", "\n"):
        text = text.replace(mark, BREAK.ljust(len(mark)))
    return Passage(text)
