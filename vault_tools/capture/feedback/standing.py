"""Feedback as a standing rule: whether it is one, whose it is, and how it reads alone."""

import re

from .language import BREAK, Reading
from .prose import with_ascii_marks
from .sentence import Sentence

_FEWEST_WORDS = 2  # in a rule, once its preamble has gone


def outlasts(kind: str, said: str) -> bool:
    """Whether, by its words, it would still be true next month."""
    sentence = whole(said)
    if sentence.has("for the moment") or not names_a_subject(said):
        return False
    if kind == "preference":
        return True
    if kind == "validation":
        return sentence.has("settled")
    return sentence.has("general") and not sentence.has("spent")


def names_a_subject(said: str) -> bool:
    """Unlike "that's still broken", it says what it is about."""
    readings = whole(said).readings
    empty = f"{BREAK}|@vague|@lead-in|@grammar|@verdict"
    return not any(
        reading.language.choices(empty).issuperset(reading.words) for reading in readings
    )


def is_personal(said: str) -> bool:
    """Whether it is about how the agent talks to this person, and not about the project."""
    sentence = whole(said)
    return sentence.has("personal") and not sentence.has("of the project")


def as_rule(said: str) -> str:
    """Without the "Sorry, " that made sense only in the conversation."""
    start = end_of_opening(whole(said), "preamble")
    rest = said[start:]
    if not start or len(rest.split()) < _FEWEST_WORDS:
        return said
    is_plain_word = re.match(r"[^\W\d_]+(?:['’][^\W\d_]+)?[ ,]", rest) and rest.split()[0].islower()
    return rest[0].upper() + rest[1:] if is_plain_word else rest


def end_of_opening(sentence: Sentence, *sections: str) -> int:
    """The offset of the first word that no phrase of some sections covers; 0 if there is none."""
    covered = {
        offset
        for reading in sentence.readings
        for section in sections
        for offset in _opening_offsets(reading, section)
    }
    reading = sentence.readings[0]
    words = zip(reading.offsets, reading.words, strict=True)
    return next((at for at, word in words if word != BREAK and at not in covered), 0)


def whole(said: str) -> Sentence:
    """Some sentences read as one, with a break between them."""
    text = with_ascii_marks(said)
    for mark in (". ", "! ", "? ", "\n"):
        text = text.replace(mark, BREAK.ljust(len(mark)))
    return Sentence(0, text, opening=True)


def _opening_offsets(reading: Reading, section: str) -> list[int]:
    return [offset for start, end in reading.find(section) for offset in reading.offsets[start:end]]
