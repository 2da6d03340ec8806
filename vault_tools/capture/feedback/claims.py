"""What a rule demands, in a form that its other wordings share and its opposite does not.

A rule is read as a few groups of words, such as "not float" and "money". A negation or a relation
("before", "without") stays with the word that follows it, so only the groups may change places.
"""

from collections.abc import Iterator

from .language import BREAK, Language, Reading
from .standing import end_of_opening, whole

NOT = "¬"
_MOST_FREE_GROUPS = 3  # With more, their order tells what goes with what.
_SHORTEST_STEM = 3
_OPERATORS = "=<>"  # They are read as punctuation, though a rule may be all about them.


def claim(said: str) -> str:
    """Empty if the rule cannot safely be compared."""
    if any(mark in said for mark in _OPERATORS):
        return ""
    groups = [" ".join(group) for group in _groups(_reading(said))]
    return ", ".join(sorted(groups) if len(groups) <= _MOST_FREE_GROUPS else groups)


def subjects(said: str) -> frozenset[str]:
    """The stems of the words that say what a rule is about, whatever it says of that."""
    reading = _reading(said)
    empty = reading.language.choices(f"{BREAK}|{NOT}|@grammar|@link|@relation|@unspecific")
    named = (word for word in _words(reading) if word not in empty and not word[:1].isdigit())
    return frozenset(_stem(reading.language, word) for word in named)


def purpose(said: str) -> str:
    """What a choice is made for: the money in "use cents for money"."""
    reading = _reading(said)
    for start, end in reading.find("purpose"):
        named = subjects(" ".join(reading.words[start:end]))
        return " ".join(sorted(named))
    return ""


def _reading(said: str) -> Reading:
    """In the language that knows most of its small words, and from the end of its preamble."""
    sentence = whole(said[end_of_opening(whole(said), "preamble") :])

    def known(reading: Reading) -> int:
        small = reading.language.choices("@grammar|@link|@relation|@vague|@unspecific")
        return sum(word in small for word in reading.words)

    return max(sentence.readings, key=known)


def _groups(reading: Reading) -> Iterator[list[str]]:
    language = reading.language
    links, relations = language.choices(f"{BREAK}|@link"), language.choices(f"{NOT}|@relation")
    group: list[str] = []
    for word in _words(reading):
        if (word in links or word in relations) and not relations.issuperset(group):
            yield group
            group = []
        if word not in links:
            group.append(word if word in relations else _stem(language, word))
    if group:
        yield group


def _words(reading: Reading) -> Iterator[str]:
    """Less those that only insist, and with one mark for each way of saying no."""
    negations = dict(reading.find("negation"))
    spans = [*reading.find("insistence"), *reading.find("emphasis"), *negations.items()]
    dropped = {at for start, end in spans for at in range(start, end)}
    first_halves = reading.language.choices("@negation-start")
    second_halves = reading.language.choices("@negation-end")
    awaits_second_half = False
    for at, word in enumerate(reading.words):
        if awaits_second_half and word in second_halves:
            awaits_second_half = False
        elif at in negations:
            awaits_second_half = word in first_halves
            yield NOT
        elif at not in dropped:
            yield word.strip("`")


def _stem(language: Language, word: str) -> str:
    for (synonyms,) in language.phrases("synonyms").get(word, ()):
        return synonyms.partition("|")[0]
    if not word.isalpha() or set(word).isdisjoint("aeiouy"):  # "https" is no plural.
        return word
    stems = (word.removesuffix(ending) for ending in language.choices("@ending"))
    stem = min((one for one in stems if len(one) >= _SHORTEST_STEM), key=len, default=word)
    if stem != word:
        return _stem(language, stem)
    return stem[:-1] if stem[-2:] == stem[-1] * 2 else stem
