"""Decide what a prompt says, from the phrases that are found in it."""

from functools import lru_cache
from itertools import islice

from vault_tools.language import lexicon, matching

from .prose import Sentence, own_sentences, sentences

HABIT = "habit"
REMINDER = "reminder"
_KINDS = ("preference", "correction", "validation")  # In order of precedence.
_LONGEST_EXCERPT = 400
_LONGEST_FILLER = 300
_LONGEST_EXPLORATION = 200
_MOST_READ_FOR_RULES = 40  # A text with more sentences is a specification.
_MOST_READ_FOR_HABITS = 20
_MOST_SENTENCES = 2000  # Read from each end of a prompt. More than that is a pasted listing.


def classify(prompt: str, *, first: bool) -> tuple[str, str] | None:
    """Return the kind of feedback in a prompt, and the sentence that holds it, verbatim.

    A session's first prompt has nothing to correct or validate, but may state a preference.
    """
    return _classify(prompt, _read(prompt), first)


def statements(prompt: str, *, first: bool) -> list[tuple[str, str]]:
    """Return what `classify` does, or else each rule of a prompt that states several.

    A prompt may also hold a `HABIT`, and a short one with no feedback a `REMINDER`. Each matters
    only as a repeat.
    """
    from . import scope

    own = _read(prompt)
    stated = _stated(prompt, own, first)
    if any(sentence.has("for one run") for sentence in own[:_MOST_READ_FOR_RULES]):
        return [one for one in stated if scope.outlasts_a_run(*one)]
    return _with_habits(prompt, own, stated, first)


def _with_habits(
    prompt: str, own: list[Sentence], stated: list[tuple[str, str]], first: bool
) -> list[tuple[str, str]]:
    """Add the habits that no feedback holds. Each takes the place of a reminder in its words."""
    from . import habits

    if len(own) > _MOST_READ_FOR_HABITS:
        return stated
    for start, end in habits.spans(own, first=first):
        clause = prompt[start:end]
        if not any(clause in said for kind, said in stated if kind != REMINDER):
            stated = [(kind, said) for kind, said in stated if said != clause]
            stated.append((HABIT, clause))
    return stated


def _stated(prompt: str, own: list[Sentence], first: bool) -> list[tuple[str, str]]:
    found = _classify(prompt, own, first)
    if not found:
        return _reminders(prompt, own)
    kind, excerpt = found
    if kind == "validation":
        return [found]
    from . import several

    spans = several.rules(prompt, own[:_MOST_READ_FOR_RULES])
    if len(spans) < 2:
        return [found]
    rules = [(kind, prompt[start:end][:_LONGEST_EXCERPT]) for start, end in spans]
    excerpt_start = prompt.find(excerpt)
    excerpt_end = excerpt_start + len(excerpt)
    if any(excerpt_start < end and start <= excerpt_end + 1 for start, end in spans):
        return rules  # The excerpt is among them.
    if kind == "correction":
        return [found]
    return [found, *rules]


def _read(prompt: str) -> list[Sentence]:
    found = list(sentences(prompt))
    del found[_MOST_SENTENCES:-_MOST_SENTENCES]
    return own_sentences(found)


def _classify(prompt: str, own: list[Sentence], first: bool) -> tuple[str, str] | None:
    kinds = ("preference",) if first else _KINDS
    for kind in kinds:
        for index, sentence in enumerate(own):
            cue = sentence.cue(kind)
            if cue is None:
                continue
            excerpt = _excerpt(prompt, own, index, kind, cue)
            if kind == "validation" or not is_filler(excerpt):  # A bare "no" teaches nothing.
                return kind, excerpt
    return None


def _reminders(prompt: str, own: list[Sentence]) -> list[tuple[str, str]]:
    if len(prompt) >= _LONGEST_EXCERPT:
        return []
    return [(REMINDER, prompt[one.start : one.end]) for one in own if one.asserts(REMINDER)]


def is_filler(text: str) -> bool:
    """Return whether a prompt or an answer is nothing but courtesies and go-aheads."""
    if len(text) > _LONGEST_FILLER:
        return not any(map(str.isalnum, text))
    return not _words_outside("filler", text) and not matching.read(text).has("not filler")


@lru_cache(maxsize=64)
def continues(prompt: str) -> bool:
    """Return whether an opening request says that it carries on earlier work."""
    opening = own_sentences(islice(sentences(prompt), 3))
    return any(sentence.asserts("continuation") for sentence in opening)


@lru_cache(maxsize=64)
def explores(prompt: str) -> bool:
    """Return whether a short request only asks the agent to look around."""
    if len(prompt) >= _LONGEST_EXPLORATION:
        return False
    own = own_sentences(sentences(prompt))
    if not own or not own[0].has("exploration"):
        return False
    return not any(sentence.has("change") for sentence in own)


def gist(sentence: str) -> str:
    """Return a key that stays the same when the same feedback is said again."""
    words = _words_outside("insistence", sentence) or _bare(matching.plain_form(sentence))
    key = " ".join(words)
    if not key.isascii():
        import unicodedata

        # Stored candidates are named after keys in this form.
        key = unicodedata.normalize("NFD", key).replace("\u0306", "")
    return key or sentence.strip()


def _excerpt(prompt: str, own: list[Sentence], index: int, kind: str, cue: int) -> str:
    """Return a sentence cut down to size, or joined to its neighbours if it says too little."""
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
    """Return the start of a word that leaves the cue a little context, or else the cue itself."""
    space = text.rfind(" ", cue - 100, cue - 60)
    return cue if space < 0 else space + 1


def _is_vague(sentence: Sentence) -> bool:
    return sentence.text.endswith(":") or sentence.consists_of(",|@vague|@lead-in")


def _span_with_neighbours(
    prompt: str, own: list[Sentence], index: int, kind: str
) -> tuple[int, int]:
    """Return the span of a vague sentence together with those that say what it is about."""
    sentence = own[index]
    start, end = sentence.start, sentence.end
    before = own[max(index - 1, 0) : index]
    after = own[index + 1 : index + 4]
    # "Remember that." points back, while "No." and "From now on:" point ahead.
    points_back = kind == "preference" and not sentence.text.endswith(":")
    neighbours = after or before
    if points_back and before:
        neighbours = before
    for neighbour in neighbours:
        between = prompt[min(end, neighbour.end) : max(start, neighbour.start)]
        if between.strip() or end - neighbour.start > _LONGEST_EXCERPT:
            break
        if kind == "validation" and not neighbour.asserts(kind):
            break  # What follows praise is usually the next request.
        start = min(start, neighbour.start)
        end = max(end, neighbour.end)
        if not _is_vague(neighbour):
            break
    return start, end


def _end_of_remedy(prompt: str, following: list[Sentence], kind: str, end: int) -> int:
    """Move `end` past the next sentences on the same line that say what to do instead."""
    sections = ["alternative"]
    if kind == "correction" and len(prompt) < _LONGEST_EXCERPT:
        sections.append("instruction")  # A short complaint is usually followed by its remedy.
    for sentence in following:
        adjoins = sentence.start >= end and not prompt[end : sentence.start].strip(" ")
        if adjoins and any(map(sentence.asserts, sections)):
            end = sentence.end
    return end


def _words_outside(section: str, text: str) -> list[str]:
    """Return the words of a text that no phrase of a section covers, with contractions undone."""
    passage = matching.read(text.replace("!", ",").replace("?", ","))
    spellings: dict[str, str] = {}
    for reading in reversed(passage.readings):
        spellings |= reading.language.spellings
    kept = ""
    previous_end = 0
    for start, end, word in passage.outside(section):
        word = word.replace("'", "")
        touches = start == previous_end and (lexicon.is_unspaced(word) or not kept[-1:].isascii())
        if not touches:
            kept += " "
        kept += spellings.get(word, word)
        previous_end = end
    return _bare(kept)


def _bare(text: str) -> list[str]:
    """Return the words without punctuation, apart from what tells C++ from C#."""
    kept = ""
    for char in text:
        is_part_of_a_word = char.isalnum() or char in "+#" or not char.isascii()
        kept += char if is_part_of_a_word else " "
    return kept.split()
