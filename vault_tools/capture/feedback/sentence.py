"""A sentence of the user's, and whether it asserts a phrase or only asks or supposes it."""

from collections.abc import Iterable

from .language import Reading, languages, tokens


class Sentence:
    """A sentence, its place in the prompt, and how each language reads it."""

    def __init__(self, start: int, text: str, opening: bool) -> None:
        self.start, self.end, self.text = start, start + len(text), text
        words = tokens(text)
        self.readings = [Reading(language, words, opening) for language in languages()]

    def has(self, section: str) -> bool:
        return any(reading.has(section) for reading in self.readings)


def own_sentences(prose: Iterable[tuple[int, str]]) -> list[Sentence]:
    """Read sentences up to the first that announces pasted material."""
    own: list[Sentence] = []
    for start, text in prose:
        sentence = Sentence(start, text, opening=not own)
        if sentence.has("pasted"):
            break
        own.append(sentence)
    return own


def asserts(section: str, sentence: Sentence) -> bool:
    return cue_of(section, sentence) is not None


def cue_of(section: str, sentence: Sentence) -> int | None:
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
