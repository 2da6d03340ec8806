"""Passwords announced in one of the languages of `languages.py`.

These rules ask more of a value than those for English do. A plain word after "ist" or "es" is
nearly always the rest of an ordinary sentence, and no list of adjectives could rule them all out.
The languages are read as one, since people mix them and their small words seldom clash.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache

from vault_tools.redact import assignments, labels, prose, records
from vault_tools.redact.languages import LANGUAGES, Borrowed
from vault_tools.redact.spans import Span, lower_case
from vault_tools.redact.values import (
    is_assignment,
    is_long_name,
    is_mixed,
    is_reference,
    is_term,
    is_test,
    is_type,
    names_a_standard,
)


@lru_cache(maxsize=1024)
def _unaccented(word: str) -> str:
    """Return a word in small letters and without accents, but `é` and `è` alone keep theirs."""
    decomposed = unicodedata.normalize("NFD", word.casefold())
    letters = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return decomposed if letters == "e" else letters


def _word_set(lists: Iterable[str]) -> frozenset[str]:
    """Return the words of all the lists, without accents."""
    return frozenset(map(_unaccented, " ".join(lists).split()))


def _any_of(lists: Iterable[tuple[str, ...]]) -> str:
    """Return a pattern that matches what any pattern in the lists matches."""
    alternatives: list[str] = []
    for patterns in lists:
        alternatives += patterns
    return "|".join(alternatives)


_OWNERS = _word_set(language.owners for language in (*LANGUAGES, Borrowed))
_NAMING_VERBS = _word_set(language.naming_verbs for language in LANGUAGES)
_VERBS = _word_set(language.copulas for language in LANGUAGES) | _NAMING_VERBS
_WEAK_LINKS = _word_set(language.weak_links for language in LANGUAGES)
_ADVERBS = _word_set(language.adverbs for language in LANGUAGES)
_BEFORE_NAMES = _word_set(language.before_names for language in LANGUAGES)
_ORDINARY = _word_set(language.ordinary for language in LANGUAGES)
_ENDINGS = tuple(_word_set(language.endings for language in LANGUAGES))
# The signs that do the work of a verb.
_LINKING_SIGNS = frozenset((":", "=", "-", "--", "–", "—", "->", "=>", "→"))
_STRAIGHT_QUOTES = {'"': "“”„«»‹›", "'": "‘’‚"}

_GLUED = _any_of(language.glued_nouns for language in LANGUAGES)
_NOUNS = {
    "sure": _any_of(language.nouns for language in LANGUAGES),
    "vague": _any_of(language.vague_nouns for language in LANGUAGES),
    "login": _any_of(language.logins for language in LANGUAGES),
    "borrowed": _any_of([Borrowed.nouns]),
}
# The noun takes with it the quote or bold that closes it, and a dash that is glued to it.
_NOUN = (
    rf"(?:(?P<glued>{_GLUED})|(?<![\w.])(?:"
    + "|".join(f"(?P<{group}>{nouns})" for group, nouns in _NOUNS.items())
    + rf""")){prose.NOUN_END}["'`*]{{0,3}}[–—]?"""
)
# " als das neue Datenbank", just before a noun.
_BACK_LINK = (
    rf"(?i) (?:{_any_of(language.back_links for language in LANGUAGES)}) "
    rf"(?:(?:{_any_of(language.articles for language in LANGUAGES)}) ){{0,3}}[\w-]{{0,30}}\Z"
)
_SURE_NAME = _any_of(language.names for language in LANGUAGES)
_VAGUE_NAME = _any_of(language.vague_names for language in LANGUAGES)
_NAME = rf"(?P<glued>{_GLUED})|{_SURE_NAME}|(?P<vague>{_VAGUE_NAME})"
_CANDIDATE = assignments.candidate_pattern([_GLUED, _SURE_NAME, _VAGUE_NAME])
# A product, a machine or a user, as `Windows11` and `web-prod01` are.
_NUMBERED_NAME = r"[A-Za-z_-]+\d{1,2}"
_YEAR_OR_SIZE = r"(?:19|20)\d\d|1024|4096"
# Signs that make no password of a word: a message's placeholders, bold, and the gender star.
_NOISE = r"!?%{1,2}0A|%[\d.$]{0,6}l{0,2}[cdsu]|\*\*:?$|\*in(?:nen)?$"


def find(text: str, lower: str) -> Iterator[Span]:
    """Yield the passwords in assignments, tables and sentences."""
    text = _with_straight_quotes(text)
    lower = _with_straight_quotes(lower)
    assigned = list(_in_assignments(text, lower))
    yield from assigned
    yield from records.fields(text, lower, _kind_of_field)
    yield from _in_sentences(text, lower, {start for start, _, _ in assigned})


def _with_straight_quotes(text: str) -> str:
    """Return the text, at the same length, with the quotation marks that the shared rules know."""
    for straight, marks in _STRAIGHT_QUOTES.items():
        for mark in marks:
            text = text.replace(mark, straight)
    return text


def _in_assignments(text: str, lower: str) -> Iterator[Span]:
    """Yield the values of variables, fields and flags that are named after a password."""
    redacted_to = 0
    for candidate in re.finditer(_CANDIDATE, lower):
        if candidate.end() < redacted_to:
            continue
        name = assignments.name_of(text, lower, candidate)
        if not name.startswith("--"):  # The end of a compound, as in "фраза-пароль", is no flag.
            name = name.lstrip("-")
        promise = _promise_of(name)
        if not promise:
            continue
        assignment = assignments.Assignment(text, name, candidate)
        if assignments.is_secret(assignment, "password", "") and _is_assigned(assignment, promise):
            redacted_to = assignment.whole_end()
            yield assignment.start, redacted_to, "password"


@lru_cache(maxsize=256)
def _promise_of(name: str) -> str:
    """Return "sure" for a password's name, "vague" for one that may be, and otherwise nothing."""
    noun = re.search(_NAME, lower_case(name))
    if not noun:
        return ""
    head = name[: noun.start()]
    tail = name[noun.end() :]
    after = _words_of(tail)
    starts_a_word = True
    if head and head[-1].isalpha():  # Only a capital can start a word here, as in `dbSenha`.
        starts_a_word = head[-1].islower() and name[noun.start()].isupper()
    follows_owner = _unaccented(head).lstrip("-") in _OWNERS
    if not (starts_a_word or noun["glued"] or follows_owner):  # As in `resenha`.
        return ""
    if noun["vague"]:
        return "vague" if _OWNERS.issuperset(after) else ""
    if all(word in _OWNERS or word in labels.QUALIFIERS for word in after):
        return "sure"
    goes_on = tail[0] == "_" or (tail[0].isupper() and not name.isupper())  # Not `Passwort-Reset`.
    return "vague" if goes_on and labels.DESCRIBING.isdisjoint(after) else ""


def _words_of(name: str) -> list[str]:
    """Return the words of a part of a name, in any script and without accents."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", _unaccented(parted))


def _kind_of_field(name: str) -> str:
    """Return what the title of a column, or the name in a record, promises."""
    return "password" if _promise_of(name) == "sure" else ""


def _is_assigned(assignment: assignments.Assignment, promise: str) -> bool:
    """Return whether a value that would be a password under an English name is one here too."""
    value = assignment.value
    if promise == "vague" or assignment.is_loose():
        return _looks_chosen(value)
    if re.fullmatch(_NOISE, value):
        return False
    if assignment.quoted or assignment.join == "=" or assignment.name.startswith("-"):
        return not _is_message(value)
    if is_mixed(value):
        return not is_term(value)
    return _is_unusual_word(value)


def _in_sentences(text: str, lower: str, found: Set[int]) -> Iterator[Span]:
    """Yield what the nouns announce. `found` holds the starts of passwords known already."""
    nouns = list(re.finditer(_NOUN, lower))
    for noun, last_start in prose.with_limits(nouns, len(text)):
        group = noun.lastgroup or ""
        if prose.has_words_to_read(text, noun.end(), last_start, found):
            yield from _passwords_after(text, noun, group, last_start)
        if group == "glued" or (group != "login" and text.endswith(" ", 0, noun.start())):
            for start, end, kind in prose.secret_before(text, noun, "password", _BACK_LINK):
                if _looks_chosen(text[start:end]):
                    yield start, end, kind


def _passwords_after(text: str, noun: re.Match[str], group: str, last_start: int) -> Iterator[Span]:
    """Yield the first word that looks like the password, and any that a later link points at."""
    for word in prose.rest_of_sentence(text, noun.end(), last_start, _VERBS):
        is_plain = word.value.isalpha() and not word.quoted
        if is_plain and not word.ends_clause:
            continue
        between = _Between(text[noun.end() : word.start])
        if _is_announced(group, between, word) and not _is_reference(text, word):
            yield word.start, word.start + len(word.value), "password"
            if between.link or not between.last or word.ends_clause:
                return


def _is_reference(text: str, word: prose.Word) -> bool:
    """Return whether the word is a variable or a placeholder. Inline code is no quotation."""
    is_quotation = word.quoted and text[word.start - 1] != "`"
    return is_reference(word.value, quoted=is_quotation or _is_word_and_number(word.value))


class _Between:
    """What the words between a noun and a value say of that value."""

    def __init__(self, text: str) -> None:
        words = [_unaccented(word) for word in re.findall(r"""[:,]|[^\s:,*"`(]+""", text)]
        links = []
        while words and (_is_link(words[-1]) or words[-1] in _ADVERBS or words[-1] == "'"):
            word = words.pop()
            if _is_link(word):
                links.append(word)
        # The verb or sign that points at the value. Of "ist:", the verb.
        self.link = links[-1] if links else ""
        # Whether a wording follows, as it does after "lautet" and "ist:".
        self.spells = self.link in _NAMING_VERBS or (self.link in _VERBS and ":" in links)
        # The word before the link, or before the value if nothing links it.
        self.last = words[-1] if words else ""
        # Whether the noun is still the subject, which it is not in "is wrong, the port is 5432".
        self.same_clause = "," not in words and not any(map(_is_link, words))


def _is_link(word: str) -> bool:
    return word in _VERBS or word in _LINKING_SIGNS


def _is_announced(group: str, between: _Between, word: prose.Word) -> bool:
    """Return whether the word is the password that a noun of this group announces."""
    if group == "login":
        return prose.ends_in_a_users_password(word)
    if group == "borrowed" and between.link not in _VERBS:  # The rules for English judge the rest.
        return False
    is_pointed_at = bool(between.link) or not between.last
    if group == "vague":
        is_placed = (is_pointed_at or between.last in _OWNERS) and between.same_clause
        return is_placed and _is_surely_chosen(word)
    if not is_pointed_at:
        return _is_password_without_link(between, word)
    if _looks_chosen(word.value):
        return True
    return between.same_clause and _is_spelled_out(between, word)


def _is_surely_chosen(word: prose.Word) -> bool:
    """Return whether a word is a password even after a noun that may mean the key of a map."""
    if prose.is_digits(word.value):
        return word.ends_clause and not re.fullmatch(_YEAR_OR_SIZE, word.value)
    return _looks_chosen(word.value) and not is_reference(word.value, quoted=False)


def _is_spelled_out(between: _Between, word: prose.Word) -> bool:
    """Return whether a word that does not look chosen is the password, given what points at it."""
    value = word.value
    if prose.is_digits(value):
        is_placed = between.link in _VERBS or len(value) >= 6
        return word.ends_clause or (is_placed and not re.fullmatch(_YEAR_OR_SIZE, value))
    if not between.link:
        return False
    if word.quoted and between.link in _VERBS:
        return not _is_message(value)
    if word.quoted:
        return (" " not in value or value.islower()) and _is_unusual_word(value)
    if value.isalpha():
        return between.spells and word.ends_clause and _is_unusual_word(value)
    if prose.is_passphrase(value):
        return _is_unusual_word(value.rpartition("-")[2]) and not is_term(value)
    is_generated = labels.is_short_key(value) and not labels.is_object_path(value)
    return (is_generated and not is_term(value)) or _is_word_and_number(value)


def _is_word_and_number(value: str) -> bool:
    """Return whether a value is like `Sommer-2024`, which elsewhere is a ticket or a name."""
    if not re.fullmatch(r"[^\W\d]{3,}[-_]?\d+", value):
        return False
    return not value.isupper() and not names_a_standard(value)


def _is_password_without_link(between: _Between, word: prose.Word) -> bool:
    """Return whether a word is a password although no verb or sign points at it."""
    value = word.value
    is_linked = between.last in _WEAK_LINKS
    may_be_a_name = between.last in _BEFORE_NAMES
    if prose.is_digits(value):
        is_placed = is_linked or (word.ends_clause and not may_be_a_name)
        return len(value) >= 6 and between.same_clause and is_placed
    if not _looks_chosen(value):
        return False
    if re.search(r"[!#$%&*+@]", value.rstrip("!")) or labels.is_short_key(value):
        return True
    if not between.same_clause or (may_be_a_name and not is_linked):
        return False
    if re.fullmatch(_NUMBERED_NAME, value):
        return not may_be_a_name and (is_linked or word.ends_clause)
    return True


def _looks_chosen(value: str) -> bool:
    """Return whether a value mixes letters with digits or signs, and is no term or name in code."""
    if " " in value or "/" in value or is_assignment(value):
        return False
    if not is_mixed(value) or not is_mixed(re.sub(_NOISE, "", value)):
        return False
    return not (is_term(value) or is_type(value) or is_test(value) or is_long_name(value))


def _is_message(value: str) -> bool:
    """Return whether a value is a label or a message, such as "Digite sua senha"."""
    if " " not in value and is_mixed(value):
        return False
    if re.search(_NAME, value.lower()) or re.search(_NOUN, value.lower()):
        return True
    return not _ORDINARY.isdisjoint(_words_of(value))


def _is_unusual_word(value: str) -> bool:
    """Return whether a word could be a password, which an adjective or a label could not."""
    word = _unaccented(value)
    return not (_is_message(value) or word in _ADVERBS or word.endswith(_ENDINGS))
