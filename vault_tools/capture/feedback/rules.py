"""Decide what a prompt says from the phrases found in it."""

from functools import lru_cache
from itertools import islice

from .language import BREAK, languages, plain_form, tokens
from .prose import sentences, with_ascii_marks
from .sentence import Sentence, asserts, cue_of, own_sentences

REMINDER = "reminder"
_KINDS = ("preference", "correction", "validation")  # in order of precedence
_LONGEST_EXCERPT = 400
_LONGEST_FILLER = 300
_LONGEST_EXPLORATION = 200
_MOST_READ_FOR_RULES = 40  # sentences; a longer text is a specification
_MOST_SENTENCES = 2000  # read from each end of a prompt; more than that is a pasted listing


def classify(prompt: str, *, first: bool) -> tuple[str, str] | None:
    """The kind of feedback in a prompt and the sentence that holds it, verbatim.

    A session's first prompt has nothing to correct or validate, but may state a preference.
    """
    return _classify(prompt, _read(prompt), first)


def statements(prompt: str, *, first: bool) -> list[tuple[str, str]]:
    """Like `classify`, but with each rule of a prompt that states several.

    A short prompt with no feedback may hold a `REMINDER`, which matters only as a repeat.
    """
    own = _read(prompt)
    if not (told := _classify(prompt, own, first)):
        short = own if len(prompt) < _LONGEST_EXCERPT else []
        return [(REMINDER, prompt[one.start : one.end]) for one in short if asserts(REMINDER, one)]
    kind, excerpt = told
    if kind == "validation":
        return [told]
    from . import several

    spans = several.rules(prompt, own[:_MOST_READ_FOR_RULES])
    begins = prompt.find(excerpt)
    ends = begins + len(excerpt)
    is_among_them = any(begins < end and start <= ends + 1 for start, end in spans)
    if len(spans) < 2 or (kind == "correction" and not is_among_them):
        return [told]
    rules = [(kind, prompt[start:end][:_LONGEST_EXCERPT]) for start, end in spans]
    return rules if is_among_them else [told, *rules]


def _read(prompt: str) -> list[Sentence]:
    prose = list(sentences(prompt))
    del prose[_MOST_SENTENCES:-_MOST_SENTENCES]
    return own_sentences(prose)


def _classify(prompt: str, own: list[Sentence], first: bool) -> tuple[str, str] | None:
    for kind in ("preference",) if first else _KINDS:
        for index, sentence in enumerate(own):
            cue = cue_of(kind, sentence)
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


@lru_cache(maxsize=64)
def continues(prompt: str) -> bool:
    """Whether an opening request says that it carries on earlier work."""
    opening = own_sentences(islice(sentences(prompt), 3))
    return any(asserts("continuation", sentence) for sentence in opening)


@lru_cache(maxsize=64)
def explores(prompt: str) -> bool:
    """Whether a short request only asks the agent to look around."""
    if len(prompt) >= _LONGEST_EXPLORATION:
        return False
    own = own_sentences(sentences(prompt))
    if not own or not own[0].has("exploration"):
        return False
    return not any(sentence.has("change") for sentence in own)


def gist(sentence: str) -> str:
    """A key that stays the same when the same feedback is said again."""
    words = _without("insistence", sentence) or _bare(plain_form(sentence))
    return " ".join(words) or sentence.strip()


def _excerpt(prompt: str, own: list[Sentence], index: int, kind: str, cue: int) -> str:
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


def _is_vague(sentence: Sentence) -> bool:
    return sentence.text.endswith(":") or any(
        reading.language.choices(",|@vague|@lead-in").issuperset(reading.words)
        for reading in sentence.readings
    )


def _span_with_neighbours(
    prompt: str, own: list[Sentence], index: int, kind: str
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
        if kind == "validation" and not asserts(kind, neighbour):
            break  # What follows praise is usually the next request.
        start, end = min(start, neighbour.start), max(end, neighbour.end)
        if not _is_vague(neighbour):
            break
    return start, end


def _end_of_remedy(prompt: str, following: list[Sentence], kind: str, end: int) -> int:
    """Move `end` past the next sentences on the same line that say what to do instead."""
    # A short complaint is usually followed by what to do about it.
    short_complaint = kind == "correction" and len(prompt) < _LONGEST_EXCERPT
    sections = ("instruction", "alternative") if short_complaint else ("alternative",)
    for sentence in following:
        adjoins = sentence.start >= end and not prompt[end : sentence.start].strip(" ")
        if adjoins and any(asserts(section, sentence) for section in sections):
            end = sentence.end
    return end


def _without(section: str, text: str) -> list[str]:
    """The words of a text that no phrase of a section covers, in any language."""
    text = with_ascii_marks(text)
    for mark in (". ", "!", "?", "\n"):
        text = text.replace(mark, BREAK.ljust(len(mark)))
    kept = dict(tokens(text))
    for reading in Sentence(0, text, opening=True).readings:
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
