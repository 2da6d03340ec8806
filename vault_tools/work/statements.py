"""Find the place where a report or a plan states a cause, a choice, or an attempt given up.

The words are in `language/`, under the section names that are quoted here.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise, product
from typing import NamedTuple

from vault_tools.language import WRITTEN, condense, lexicon, matching
from vault_tools.memory.session.lines import list_item
from vault_tools.system import text
from vault_tools.work import wording

PASSAGE_CHARS = 900
LABEL_CHARS = 60
WRAPPED_CHARS = 60  # A shorter line was not broken for its length.
SENTENCE_CHARS = 400  # No more of a sentence is read.
WHOLE_ENOUGH_CHARS = 120  # What is cut off after so many would not fit in a title.
SUBJECTS_IN_A_STATEMENT = 3
OPENING_SENTENCES = 4  # One of a section's first few sentences says what it comes to.

_SECTIONS = (
    "cause label",
    "names a cause",
    "explains",
    "one choice label",
    "choice label",
    "chooses",
    "sets aside",
    "rejected label",
    "gives up",
)
_BETWEEN_WORDS = bytes.maketrans(b'*`"#.,:;!?()[]_/', b" " * 16)
_FENCED = r"(?ms)^ *```.*?(?:^ *```|\Z)"  # A hook cannot afford to import the markdown parser.
_CODE = r"`[^`]*`"
# A place in the code, as in "(`a.py`)", "(lines 3-9)" and an opening "`a.py:12`: ".
_PLACE = r" \((?:`[^`]*`|[^\W\d]+ \d[\d, –-]*(?:: `[^`]*`)?)\)|^`[^`]*:[\d,-]+`(?::| —) "
_NUMBERING = r"^(?:\w+ )?\d+(?:[.)]| ?[:—–]) +"  # As in "2. " and "Part 1 — ".

_Phrase = tuple[str, list[frozenset[str]]]  # Its section, and the words that each slot accepts.


class Statement(NamedTuple):
    sentence: str  # The one that says it, without its label or markup.
    passage: str  # The lines around it, as they were written.
    following: str = ""  # The next sentence of its paragraph, if it was found by its words.


def may_conclude(content: str) -> bool:
    """Return whether a text has all the words of any phrase that may begin a statement."""
    return bool(_sections_in(content))


@lru_cache(maxsize=128)
def _sections_in(content: str) -> set[str]:
    """Return the sections with a phrase whose words a text all has, in any order.

    This is far quicker than finding the phrase.
    """
    words = _words_of(content)
    phrases = _phrases_by_word()
    sections = set()
    for word in words & phrases.keys():
        for section, needs in phrases[word]:
            if not any(map(words.isdisjoint, needs)):
                sections.add(section)
    return sections


def _words_of(content: str) -> set[str]:
    """Return a text's words as the language files spell them, with contractions written out."""
    plain = text.comparable(content).replace("’", "'").encode(errors="ignore")
    words = set(plain.translate(_BETWEEN_WORDS).decode().split())
    for word in [word for word in words if "'" in word]:
        words.update(word.split("'"), [word.replace("'", "")])
    for code in WRITTEN:
        spellings = lexicon.languages()[code].spellings
        for word in words & spellings.keys():
            words.update(spellings[word].split())
    return words


@cache
def _phrases_by_word() -> dict[str, list[_Phrase]]:
    """Return each such phrase under the longest words that it needs, as the likely rarest."""
    phrases: dict[str, list[_Phrase]] = {}
    for language, section in product(lexicon.languages().values(), _SECTIONS):
        for needs in language.needs(section):
            for word in max(needs, key=lambda choices: min(map(len, choices))):
                phrases.setdefault(word, []).append((section, needs))
    return phrases


def says(words: str, section: str) -> bool:
    """Return whether some words, outside their inline code, hold a phrase of a section."""
    return matching.read(_without_code(words)).has(section)


def _without_code(words: str) -> str:
    """Return the start of some words with a letter in place of each character of inline code."""
    return re.sub(_CODE, lambda code: "x" * len(code[0]), words)[:SENTENCE_CHARS]


class Prose:
    """A report, a plan or a request, as lines without its code and its tables."""

    def __init__(self, content: str) -> None:
        self._content = content

    @cached_property
    def rows(self) -> list[str]:
        rows: list[str] = []
        for row in re.sub(_FENCED, "", self._content).split("\n"):
            if rows and _is_wrapped(rows[-1], row):
                rows[-1] += f" {row.strip()}"
            elif row.strip() and not row.startswith("|"):
                rows.append(row)
        return rows

    def _promising(self, section: str) -> list[int]:
        """Return the indexes of the lines that have all the words of a phrase of a section."""
        if section not in _sections_in(self._content):
            return []
        return [at for at, row in enumerate(self.rows) if section in _sections_in(row)]

    def labelled(self, section: str) -> Iterator[Statement]:
        """Yield what stands under each heading, or after each label, that a section names."""
        for at in self._promising(section):
            label, rest = _label_of(self.rows[at])
            if label and _is_named(label, section):
                rows = self._section_from(at)
                sentence = _main_sentence([rest]) or _main_sentence(rows[1:])
                if sentence:
                    yield Statement(_without_lead_in(sentence), _passage(rows))

    def saying(self, section: str) -> Iterator[Statement]:
        """Yield each sentence that holds a phrase of a section, and is no question or offer."""
        for at in self._promising(section):
            sentences = condense.sentences(_plain(self.rows[at]))
            for sentence, following in pairwise([*sentences, ""]):
                has_phrase = section in _sections_in(sentence) and says(sentence, section)
                if not has_phrase or _is_cut(sentence) or says(sentence, "concludes nothing"):
                    continue
                if _states(sentence):
                    passage = _passage(self._section_from(at))
                    yield Statement(_without_lead_in(sentence), passage, following)

    def opening(self) -> Statement | None:
        """Return the first thing that it states."""
        sentence = _main_sentence(self.rows)
        return Statement(_without_lead_in(sentence), _passage(self.rows)) if sentence else None

    def options(self) -> dict[str, Statement]:
        """Return the options that it sets out as "Option A: …", by their letters or numbers."""
        found = {}
        for at, row in enumerate(self.rows):
            option = re.match(r"(\w+) (\w)\b(?: \([^)]*\))? ?[:.—–-] +(.+)", _plain(row))
            if option and text.comparable(option[1]) in lexicon.in_any_language("@option"):
                sentence = condense.sentences(option[3])[0]
                found[option[2].lower()] = Statement(sentence, _passage(self._section_from(at)))
        return found

    def _section_from(self, start: int) -> list[str]:
        """Return a line with those that follow it, up to a heading that is not under it."""
        level = _level(self.rows[start]) or 6
        rows = [self.rows[start]]
        for row in self.rows[start + 1 :]:
            if 0 < _level(row) <= level:
                break
            rows.append(row)
        return rows


def _without_lead_in(sentence: str) -> str:
    """Return what follows an opening such as "The root cause was that", if that can stand alone."""
    for start, end in reversed(matching.read(_without_code(sentence)).find("before a conclusion")):
        rest = sentence[end:].lstrip(" ,:—–")
        if start == 0 and _states(rest):
            return rest
    return sentence


def _is_wrapped(above: str, row: str) -> bool:
    """Return whether a line only goes on with the sentence of the line above."""
    if len(above) < WRAPPED_CHARS or _level(above) or above[-1] in ".:!?…*":
        return False
    first = row.lstrip()[:1]
    return first.islower() or first == "`"


def _level(row: str) -> int:
    """Return the level of a heading, or 0 for any other line."""
    marks = re.match(r"#+(?= )", row)
    return len(marks[0]) if marks else 0


def _plain(row: str) -> str:
    """Return a line without its list mark, emphasis, and references to lines of code."""
    row = (list_item(row) or row).lstrip("#> ").replace("**", "")
    return re.sub(_NUMBERING, "", re.sub(_PLACE, "", row)).strip()


def _label_of(row: str) -> tuple[str, str]:
    """Return a line's heading, or its label before a colon, and then the rest of it."""
    plain = _plain(row)
    labelled = re.match(rf"([^:.`]{{1,{LABEL_CHARS}}}?) ?(?::| [—–] |\.(?= ))(.*)", plain)
    if labelled:
        return labelled[1], labelled[2].strip()
    is_bold = row.startswith("**") and row.endswith("**")
    return (plain, "") if _level(row) or is_bold else ("", "")


def _is_named(label: str, section: str) -> bool:
    """Return whether a label is a phrase of a section, and no more than a number or an aside."""
    name = re.sub(r" \(.*| \d+$", "", label)
    return (0, len(name)) in matching.read(name).find(section)


def _main_sentence(rows: list[str]) -> str:
    """Return the first sentence that tells what went wrong or why, or else simply the first."""
    opening = list(islice(_sentences(rows), OPENING_SENTENCES))
    for sentence in opening:
        if _stands_alone(sentence) and (says(sentence, "fault") or says(sentence, "follows")):
            return sentence
    return opening[0] if opening else ""


def _sentences(rows: list[str]) -> Iterator[str]:
    """Yield the sentences that state something, and do not only announce what follows."""
    for row in rows:
        for sentence in condense.sentences(_plain(row)):
            if _states(sentence) and not says(sentence, "announces causes"):
                yield sentence


def _stands_alone(sentence: str) -> bool:
    """Return whether a sentence is whole, and does not open with "this" or "it"."""
    pronouns = matching.read(_without_code(sentence)).offsets_of("@pronoun")
    return not _is_cut(sentence) and 0 not in pronouns


def _is_cut(sentence: str) -> bool:
    return sentence.endswith(condense.GAP) and len(sentence) < WHOLE_ENOUGH_CHARS


def _states(sentence: str) -> bool:
    """Return whether a sentence says something whole, unlike a question or a file's name."""
    if sentence.endswith(("?", ":")):
        return False
    words = re.sub(_CODE, "", sentence)
    enough = SUBJECTS_IN_A_STATEMENT
    return len(words.split()) > enough and len(wording.subjects(sentence)) >= enough


def _passage(rows: list[str]) -> str:
    """Return as many of some lines as fit, as paragraphs and lists, without a first heading."""
    if _level(rows[0]) and not _label_of(rows[0])[1] and rows[1:]:
        rows = rows[1:]
    kept = [text.cut(rows[0], PASSAGE_CHARS)]
    for row in rows[1:]:
        if sum(map(len, kept)) + len(row) > PASSAGE_CHARS:
            break
        kept.append(row)
    while kept[1:] and (_level(kept[-1]) or kept[-1].rstrip("*").endswith(":")):
        kept.pop()  # What it announces was left out.
    passage = kept[0]
    for above, row in pairwise(kept):
        passage += f"\n{row}" if list_item(above) and list_item(row) else f"\n\n{row}"
    return passage
