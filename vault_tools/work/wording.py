"""Judge how much a request or a report says by itself, going by its words.

The words are in `language/`, under the section names that are quoted here.
"""

import re
from functools import cache, lru_cache
from itertools import groupby

from vault_tools.capture import feedback
from vault_tools.language import condense, lexicon, matching
from vault_tools.system import text

READ_CHARS = 1200  # A text says what it is about near its start.
OPENING_CHARS = 120  # Enough for any phrase with which a request may open.
STEM_CHARS = 6
SUBJECTS_IN_A_REQUEST = 2
SUBJECTS_IN_A_REPLY = 6  # With so many, even a reply or a chore makes sense alone.
SUBJECTS_IN_A_TASK = 4  # With fewer, a request may be a tweak.
UNSPACED_CHARS_IN_A_WORD = 6  # In Thai and its like, with their vowel signs.

_JOINERS = str.maketrans("/`-.", "    ")  # They hide the words in "/commit" and "README.md".
_WORD = r"\b[^\W\d_]{3,}\b|\b[^\W\d]\w*_\w+"
_PICKS_AN_OPTION = r"(?i)(?:\d+|[a-d](?=[ ,)]*[+)]))\b"
_REVIEW_COMMAND = r"(?i)/[\w:-]*(?:review|status)"
_NAME_IN_CODE = r"\w[./_]\w|`|[A-Za-z][A-Z]{2}|[a-z][A-Z]"  # As in a.py, `x`, CSV and iOS.


@lru_cache(maxsize=512)
def subjects(content: str) -> frozenset[str]:
    """Return the words that say what a text is about, each cut to a stem."""
    content = content[:READ_CHARS]
    plain = text.comparable(content)
    if plain.isascii() or not any(char >= "\u0370" and char.isalpha() for char in plain):
        words = set(re.findall(_WORD, plain))
    else:
        words = _words_of_any_script(content)
    for language in {lexicon.english(), *lexicon.languages_of(words)}:
        words -= language.choices("@empty")
    return frozenset(word[:STEM_CHARS] for word in words)


def every_subject(content: str) -> set[str]:
    """Return the subjects of a whole text, and not only of its start."""
    found: set[str] = set()
    for start in range(0, len(content), READ_CHARS):
        found |= subjects(content[start : start + READ_CHARS])
    return found


def _words_of_any_script(content: str) -> set[str]:
    """Return the words of a text that is not all in Latin letters."""
    passage = matching.read(content)
    words = set()
    for word in passage.words:
        if word.isascii():
            words.update(re.findall(_WORD, word))
        elif len(word) >= 3:
            words.add(word)
    for run in _unspaced_runs(passage):
        # Such scripts have about one word to two characters.
        pairs = [run[start : start + 2] for start in range(0, len(run) - 1, 2)]
        if pairs:
            words.update([run, *pairs])
    return words


def _unspaced_runs(passage: matching.Passage) -> list[str]:
    """Return the runs of unspaced characters that are left between the empty words."""
    empty = passage.offsets_of("@empty")
    runs = ""
    previous_end = 0
    for start, end, word in passage.tokens:
        if lexicon.is_unspaced(word) and start not in empty:
            runs += word if start == previous_end else f" {word}"
            previous_end = end
    return runs.split()


def _opening(content: str) -> matching.Passage:
    return matching.read(content[:OPENING_CHARS])


def _after(section: str, content: str) -> str:
    """Return a text from its first word that is outside the phrases of a section."""
    return content[_opening(content).end_of_opening(section) :]


@lru_cache(maxsize=512)
def is_question(request: str) -> bool:
    """Return whether a request asks for an answer, where "can you add…?" asks for work."""
    if not any(mark in request for mark in "?？؟"):  # Then its first words must leave no doubt.
        opening = _opening(request)
        is_worded_so = opening.has("wants an answer") and opening.opens_with("question")
        return is_worded_so and len(condense.sentences(request)) == 1
    sentences = condense.sentences(" ".join(request.split()))
    questions = [one for one in sentences if _wants_an_answer(one)]
    if not questions or questions[-1] not in (sentences[0], sentences[-1]):
        return False
    return not any(condense.asks(one) for one in sentences if one not in questions)


def _wants_an_answer(sentence: str) -> bool:
    unlabelled = re.sub(r"^\w+[,:] ", "", sentence)  # As in "Question: why is it slow?".
    return any(_opening(one).has("wants an answer") for one in (sentence, unlabelled))


def is_reply(request: str) -> bool:
    """Return whether a request opens by pointing back, as "yes, and…" or "2" does."""
    return _opening(request).opens_with("reply") or bool(re.match(_PICKS_AN_OPTION, request))


@lru_cache(maxsize=512)
def stands_alone(request: str) -> bool:
    """Return whether someone who has read nothing else would know what a request is about."""
    count = len(subjects(request))
    if count < SUBJECTS_IN_A_REQUEST or feedback.is_filler(request):
        return False
    if _is_in_an_unknown_language(request):
        return _is_shaped_like_a_request(request)
    if count >= SUBJECTS_IN_A_REPLY:
        return True
    return not feedback.continues(request) and not is_reply(request)


def _is_in_an_unknown_language(request: str) -> bool:
    """Return whether a short text has too few words of any language file to be judged by them."""
    passage = _opening(request)
    if len(request) > OPENING_CHARS or passage.has("orders work"):
        return False
    words = set()
    for word in passage.words:
        if len(word) >= 3 or lexicon.is_unspaced(word):  # Shorter ones are in every language.
            words.add(word.replace("'", ""))
    for language in passage.languages:
        known = set(filter(language.knows, words))
        known -= language.choices("@international")
        if known and (language is lexicon.english() or language.compounds):
            return False
        if 2 * len(known) >= len(words):
            return False
    return True


def _is_shaped_like_a_request(request: str) -> bool:
    """Return whether a text has a long clause, or names something in code, as thanks do not.

    Thanks such as "Dziękuję, wygląda dobrze" are only short clauses, and name nothing in code.
    """
    if re.search(_NAME_IN_CODE, request):
        return True
    clauses = []
    for is_break, words in groupby(_opening(request).words, lambda word: word == matching.BREAK):
        if not is_break:
            clauses.append(list(words))
    needed = SUBJECTS_IN_A_TASK
    if len(clauses) > 1 and len(clauses[0]) <= 2:
        needed += 1  # It opens as replies do: "Super, …".
    return any(_weight(clause) >= needed for clause in clauses)


def _weight(clause: list[str]) -> float:
    """Return about how many words of a clause say something. Short words count for a quarter."""
    weight = sum(map(lexicon.is_unspaced, clause)) / UNSPACED_CHARS_IN_A_WORD
    for word in set(clause):
        if not lexicon.is_unspaced(word):
            is_long = len(word) >= (4 if word.isascii() else 3)
            weight += 1 if is_long else 0.25
    return weight


def sets_work(request: str) -> bool:
    """Return whether a request stands alone, and is neither a question nor a look around."""
    return stands_alone(request) and not is_question(request) and not feedback.explores(request)


@lru_cache(maxsize=512)
def is_chore(request: str) -> bool:
    """Return whether a request is about putting the work into git, and not about the work."""
    opening = _opening(request[:OPENING_CHARS].translate(_JOINERS))
    mentions_git = any(end <= 40 for _, end in opening.find("chore"))
    if not mentions_git and not opening.opens_with("runs"):
        return False
    without_paths = re.sub(r"\S*/\S*", "", request)
    enough = SUBJECTS_IN_A_REQUEST if opening.opens_with("builds") else SUBJECTS_IN_A_REPLY
    return len(subjects(without_paths)) < enough


def only_looks(request: str) -> bool:
    """Return whether a request asks for a reading of what is there, and for no change."""
    rest = _after("before a look", request)
    if not _opening(rest).opens_with("looks") and not re.match(_REVIEW_COMMAND, rest):
        return False
    return not matching.read(request[:400]).has("then works")


def changes_the_subject(request: str) -> bool:
    """Return whether a request says at its start that it is a new task."""
    starts = [start for start, _ in _opening(request).find("changes the subject")]
    return any(len(request[:start].split()) <= 5 for start in starts)


def orders_something_new(request: str) -> bool:
    """Return whether a request opens with an order such as "add…", or changes the subject."""
    if changes_the_subject(request):
        return True
    return _opening(_after("before an order", request)).opens_with("orders something new")


def is_order(sentence: str) -> bool:
    """Return whether a sentence opens with an order, such as "rename…" or "never…"."""
    opening = _opening(_after("before an order", sentence))
    return opening.opens_with("orders work") or opening.opens_with("order")


@cache
def follow_up_subjects() -> frozenset[str]:
    """Return the subjects of what follows any task, such as its tests and its review."""
    return frozenset(word[:STEM_CHARS] for word in lexicon.in_any_language("@follow-up"))


def is_upkeep(request: str) -> bool:
    """Return whether it is work that any project needs, and that teaches nothing about this one."""
    return len(request) < 200 and matching.read(request.translate(_JOINERS)).has("upkeep")


def only_ships(request: str) -> bool:
    """Return whether a request is about releasing work that is done, and not about the work."""
    if len(subjects(request)) >= SUBJECTS_IN_A_REPLY:
        return False
    return _opening(request).has("ships")


def tells_of_a_release(report: str) -> bool:
    """Return whether a report opens as a release's banner does: "Version 2.1 is out"."""
    return _opening(re.sub(r"^\W+", "", report)).has("shipped")


def gives_account(request: str, report: str) -> bool:
    """Return whether a turn's report tells of the work, and not of putting it into git."""
    return bool(report) and not is_chatter(report) and not is_chore(request)


def adds_to_the_work(request: str) -> bool:
    """Return whether a request says, near its start, that it comes on top of the last one."""
    return any(end <= 60 for _, end in _opening(request).find("adds to the work"))


def points_back(sentence: str) -> bool:
    """Return whether a short sentence needs the one before it, as "can you debug this?" does."""
    is_short = len(subjects(sentence)) < SUBJECTS_IN_A_TASK
    return is_short and bool(matching.read(sentence).offsets_of("@pronoun"))


def is_tweak(request: str) -> bool:
    """Return whether it is a few words about something already named: "remove the border"."""
    if len(subjects(request)) >= SUBJECTS_IN_A_TASK:
        return False
    if _is_in_an_unknown_language(request) and _is_shaped_like_a_request(request):
        return False
    passage = matching.read(request)
    return not passage.has("names something new") or passage.has("points at something")


@lru_cache(maxsize=512)
def is_chatter(report: str) -> bool:
    """Return whether a report is only small talk, as "Committed." and "Any time!" are."""
    if len(report) >= 120 or matching.read(report).has("bad news"):
        return False
    return not subjects(report) or feedback.is_filler(report)


def is_for_the_moment(sentence: str) -> bool:
    """Return whether it is an order for now, such as "don't commit yet" or "wait"."""
    passage = matching.read(sentence)
    return passage.has("for the moment") or passage.opens_with("halts")


def asks_about_the_next_step(question: str) -> bool:
    """Return whether an agent's question only asks whether, or with what, to go on."""
    for start, _ in matching.read(question).find("next step"):
        is_a_name = start > 0 and question.startswith("Next", start)  # The web framework.
        if not is_a_name:
            return True
    return False


def asks_whether_to_go_on(question: str) -> bool:
    """Return whether an agent asks "shall I go on?", and not how or with what."""
    last = condense.sentences(question)[-1]
    return asks_about_the_next_step(last) and not matching.read(last).has("asks which")


def says_go_on(answer: str) -> bool:
    """Return whether an answer is no more than "yes, continue"."""
    answer = answer.partition(" (")[0]  # An option may be marked "(Recommended)".
    return feedback.is_filler(answer) and matching.read(answer).has("next step")


def makes_no_choice(answer: str) -> bool:
    """Return whether an answer leaves the choice to the agent, stalls, or asks back."""
    opening = _opening(answer)
    if opening.opens_with("no choice") or opening.opens_with("halts"):
        return True
    return "?" in answer.partition("\n")[0]
