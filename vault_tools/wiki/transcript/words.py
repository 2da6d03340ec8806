"""The lint's word lists and phrases, in all languages together.

They stand in the last part of each file in `language/`, where `en.txt` explains them. Those that
belong to no such file are in `words.txt`. Everything here is in the form of `page.plain_form`.
"""

import re
from functools import cache
from pathlib import Path

from vault_tools.language import lexicon
from vault_tools.language.lexicon import Language
from vault_tools.wiki.transcript.page import plain_form

_PLACEHOLDER = re.compile(r"<(@?[a-z][a-z' -]*)>")  # `<@order>` or `<own life>`
_STEM = re.compile(r"(.+)(\{\d,\d\})")  # `interview{0,3}`
_NOTHING = "(?!)"  # A pattern that never matches.


@cache
def _sources() -> list[Language]:
    own = Path(__file__).with_name("words.txt").read_text("utf-8")
    sources = [language.lint for language in lexicon.languages().values()]
    return [*sources, Language("", own)]


def as_written(name: str) -> list[str]:
    """Return the words of a list such as `@me`, with their accents."""
    words: set[str] = set()
    for source in _sources():
        words |= source.choices(name)
    return sorted(words)


@cache
def listed(name: str) -> frozenset[str]:
    """Return the words of a list such as `@me`."""
    return frozenset(plain_form(word) for word in as_written(name))


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compile a regular expression in which `<@list>` and `<section>` stand for their phrases.

    Call it where the pattern is needed: most runs never meet a page that needs them all.
    """
    return re.compile(_PLACEHOLDER.sub(lambda name: _any_phrase(name[1]), template))


def holds(template: str, text: str) -> bool:
    """Return whether the `pattern` of a template matches somewhere in the text."""
    return pattern(template).search(text) is not None


def _any_phrase(name: str) -> str:
    """Return a pattern for the words of a list, or for the phrases of a section."""
    if name.startswith("@"):
        alternatives = [re.escape(word) for word in sorted(listed(name))]
    else:
        alternatives = []
        for source in _sources():
            alternatives += [_phrase(line) for line in source.lines(name)]
    if not alternatives:
        return _NOTHING
    return f"(?:{'|'.join(alternatives)})"


def _phrase(line: str) -> str:
    """Return a pattern for one line of a section."""
    result = ""
    space = ""  # What parts the next word from the last.
    for slot in line.split():
        if slot in ("^", "$"):
            result += r"\b"
        elif slot == "...":
            result += " "
        elif slot.endswith("?"):
            result += f"{space}(?:{_slot(slot[:-1])} )?"
            space = ""
        else:
            result += space + _slot(slot)
            space = " "
    return result


def _slot(slot: str) -> str:
    alternatives = [_word(word) for word in plain_form(slot).split("|")]
    return f"(?:{'|'.join(alternatives)})"


def _word(word: str) -> str:
    if word.startswith("*"):
        return r"\w+" + re.escape(word[1:])
    stem = _STEM.fullmatch(word)
    if stem:
        return rf"{re.escape(stem[1])}\w{stem[2]}"
    return re.escape(word)
