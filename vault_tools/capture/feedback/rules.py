"""Decide what a prompt says from the phrases found in it."""

from collections.abc import Iterable
from itertools import islice

from .language import BREAK, Reading, languages, plain_form, tokens
from .prose import sentences, with_ascii_marks

_KINDS = ("preference", "correction", "validation")  # in order of precedence
_LONGEST_EXCERPT = 400
_LONGEST_FILLER = 300
_LONGEST_EXPLORATION = 200
_MOST_SENTENCES = 2000  # read from each end of a prompt; more than that is a pasted listing


class _Sentence:
    """A sentence, its place in the prompt, and how each language reads it."""

    def __init__(self, start: int, text: str, opening: bool) -> None:
        self.start, self.end, self.text = start, start + len(text), text
        words = tokens(text)
        self.readings = [Reading(language, words, opening) for language in languages()]

    def has(self, section: str) -> bool:
        return any(reading.has(section) for reading in self.readings)


def classify(prompt: str, *, first: bool) -> tuple[str, str] | None:
    """The kind of feedback in a prompt and the sentence that holds it, verbatim.

    A session's first prompt has nothing to correct or validate, but may state a preference.
    """
    prose = list(sentences(prompt))
    del prose[_MOST_SENTENCES:-_MOST_SENTENCES]
    own = _own_sentences(prose)
    for kind in ("preference",) if first else _KINDS:
        for index, sentence in enumerate(own):
            cue = _cue(kind, sentence)
            if cue is not None:
                excerpt = _excerpt(prompt, own, index, kind, cue)
                if kind == "validation" or not is_filler(excerpt):  # a bare "no" teaches nothing
                    return kind, excerpt
    return None


def is_filler(text: str) -> bool:
    """Whether a prompt or an answer is nothing but courtesies and go-aheads."""
    if len(text) > _LONGEST_FILLER:
        return not any(map(str.isalnum, text))
    return not _without("filler", text)


def continues(prompt: str) -> bool:
    """Whether an opening request says that it carries on earlier work."""
    opening = _own_sentences(islice(sentences(prompt), 3))
    return any(_asserts("continuation", sentence) for sentence in opening)


def explores(prompt: str) -> bool:
    """Whether a short request only asks the agent to look around."""
    if len(prompt) >= _LONGEST_EXPLORATION:
        return False
    own = _own_sentences(sentences(prompt))
    if not own or not own[0].has("exploration"):
        return False
    return not any(sentence.has("change") for sentence in own)


def gist(sentence: str) -> str:
    """A key that stays the same when the same feedback is said again."""
    words = _without("insistence", sentence) or _bare(plain_form(sentence))
    return " ".join(words) or sentence.strip()


def _own_sentences(prose: Iterable[tuple[int, str]]) -> list[_Sentence]:
    """Read sentences up to the first that announces pasted material."""
    own: list[_Sentence] = []
    for start, text in prose:
        sentence = _Sentence(start, text, opening=not own)
        if sentence.has("pasted"):
            break
        own.append(sentence)
    return own


def _asserts(section: str, sentence: _Sentence) -> bool:
    return _cue(section, sentence) is not None


def _cue(section: str, sentence: _Sentence) -> int | None:
    """The offset of the first phrase of a section that is not asked, supposed or denied."""
    for reading in sentence.readings:
        for start, _ in reading.find(f"{section}, even as a question"):
            return reading.offsets[start]
        matches = list(reading.find(section))
        if not matches:
            continue
        question = _question_start(sentence.text, reading)
        doubts = _doubt_starts(section, reading)
        for start, end in matches:
            if start < question and start < doubts.get(reading.clauses[start], end):
                return reading.offsets[start]
    return None


def _doubt_starts(section: str, reading: Reading) -> dict[int, int]:
    """For each clause that has one, the first word from which a section's phrases do not count."""
    doubts: dict[int, int] = {}
    for doubting in ("supposition", f"not {section}"):
        for start, _ in reading.find(doubting):
            clause = reading.clauses[start]
            doubts[clause] = min(start, doubts.get(clause, start))
    return doubts


def _question_start(text: str, reading: Reading) -> int:
    """Where a sentence turns into a question: "that works, can you commit?" does so halfway."""
    for start, _ in reading.find("question"):
        return start
    if "?" not in text[-3:]:
        return len(reading.words)
    tag = reading.clauses[-1]
    return tag if len(reading.words) - tag > 2 else 0  # "it works, right?" asks throughout


def _excerpt(prompt: str, own: list[_Sentence], index: int, kind: str, cue: int) -> str:
    """A sentence cut down to size, or joined to its neighbours when it says too little alone."""
    sentence = own[index]
    start, end = sentence.start, sentence.end
    if len(sentence.text) > _LONGEST_EXCERPT and cue > _LONGEST_EXCERPT // 2:
        start += _shortly_before(sentence.text, cue)
    elif _is_vague(sentence):
        start, end = _span_with_neighbours(prompt, own, index, kind)
    if kind != "validation":
        end = _end_of_remedy(prompt, own[index + 1 : index + 3], kind, end)
    excerpt = prompt[start:end]
    if len(excerpt) > _LONGEST_EXCERPT:
        return excerpt[:_LONGEST_EXCERPT].rsplit(" ", 1)[0]
    return excerpt


def _shortly_before(text: str, cue: int) -> int:
    """The start of a word that leaves the cue a little context, or else the cue itself."""
    space = text.rfind(" ", cue - 100, cue - 60)
    return cue if space < 0 else space + 1


def _is_vague(sentence: _Sentence) -> bool:
    return sentence.text.endswith(":") or any(
        reading.language.choices(",|@vague|@lead-in").issuperset(reading.words)
        for reading in sentence.readings
    )


def _span_with_neighbours(
    prompt: str, own: list[_Sentence], index: int, kind: str
) -> tuple[int, int]:
    """The start and end of a vague sentence together with those that say what it is about."""
    sentence = own[index]
    start, end = sentence.start, sentence.end
    before, after = own[max(index - 1, 0) : index], own[index + 1 : index + 4]
    # "Remember that." points back, while "No." and "From now on:" point ahead.
    points_back = kind == "preference" and not sentence.text.endswith(":")
    for neighbour in (before or after) if points_back else (after or before):
        between = prompt[min(end, neighbour.end) : max(start, neighbour.start)]
        if between.strip() or end - neighbour.start > _LONGEST_EXCERPT:
            break
        if kind == "validation" and not _asserts(kind, neighbour):
            break  # What follows praise is usually the next request.
        start, end = min(start, neighbour.start), max(end, neighbour.end)
        if not _is_vague(neighbour):
            break
    return start, end


def _end_of_remedy(prompt: str, following: list[_Sentence], kind: str, end: int) -> int:
    """Move `end` past the next sentences on the same line that say what to do instead."""
    # A short complaint is usually followed by what to do about it.
    short_complaint = kind == "correction" and len(prompt) < _LONGEST_EXCERPT
    sections = ("instruction", "alternative") if short_complaint else ("alternative",)
    for sentence in following:
        adjoins = sentence.start >= end and not prompt[end : sentence.start].strip(" ")
        if adjoins and any(_asserts(section, sentence) for section in sections):
            end = sentence.end
    return end


def _without(section: str, text: str) -> list[str]:
    """The words of a text that no phrase of a section covers, in any language."""
    text = with_ascii_marks(text)
    for mark in (". ", "!", "?", "\n"):
        text = text.replace(mark, BREAK.ljust(len(mark)))
    kept = dict(tokens(text))
    for reading in _Sentence(0, text, opening=True).readings:
        for start, end in reading.find(section):
            for offset in reading.offsets[start:end]:
                kept.pop(offset, None)
    words = []
    for word in kept.values():
        word = word.replace("'", "")
        spellings = (language.spelling.get(word) for language in languages())
        words += _bare(next(filter(None, spellings), word))
    return words


def _bare(text: str) -> list[str]:
    """Words without punctuation, apart from what tells C++ from C#."""
    return "".join(c if c.isalnum() or c in "+#" or c > "~" else " " for c in text).split()
