"""The lint's part of the language files."""

import re
from pathlib import Path

import pytest

import vault_tools
from vault_tools.language import lexicon
from vault_tools.language.lexicon import Language
from vault_tools.wiki.transcript import speakers, words

PACKAGE = Path(vault_tools.__file__).parent
FILES = [*sorted((PACKAGE / "language").glob("*.txt")), PACKAGE / "wiki/transcript/words.txt"]


def names_in(path):
    """Return the lists and sections that a file has for the lint."""
    source = path.read_text(encoding="utf-8")
    if path.name != "words.txt":
        source = source.partition(lexicon.LINT_PART)[2]
    sections = re.findall(r"(?m)^\[(.*)\]$", source)
    return sections + re.findall(r"(?m)^@\S+(?= = )", source)


def names_read():
    """Return the lists and sections that the lint's code asks for."""
    names = {f"@label-{kind}" for kind in speakers._KINDS}
    for path in (PACKAGE / "wiki").rglob("*.py"):
        code = path.read_text(encoding="utf-8")
        names.update(words._PLACEHOLDER.findall(code), re.findall(r'"(@[a-z-]+)"', code))
    return names


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_each_list_and_section_stands_once_and_is_one_that_the_lint_reads(path):
    names = names_in(path)
    assert len(set(names)) == len(names)
    assert set(names) - names_read() == set()


def test_each_name_in_a_pattern_is_in_some_file():
    defined = {"@list", "section"}  # As docstrings write them.
    for path in FILES:
        defined.update(names_in(path))
    for module in ("voice", "prefilter", "article"):
        code = (PACKAGE / f"wiki/transcript/{module}.py").read_text(encoding="utf-8")
        assert set(words._PLACEHOLDER.findall(code)) - defined == set()


@pytest.mark.parametrize(
    ("phrase", "matched", "unmatched"),
    [
        ("can|could you", "could you", "can"),
        ("as a large? model", "as a model", "as a small model"),
        ("i *? asked", "i then asked", "i then also asked"),
        ("it *ed", "it replied", "it replies"),
        ("interview{0,3}", "interviewers", "interviewer's"),
        ("want me to ...", "want me to ", "want me to"),
        ("e.g.", "e.g.", "eggs"),
        ("bien sûr!", "bien sr!", "bien sr"),
    ],
)
def test_the_slots_of_a_phrase(phrase, matched, unmatched):
    pattern = words._phrase(phrase)
    assert re.fullmatch(pattern, matched) and not re.fullmatch(pattern, unmatched)


def test_the_words_of_the_lint_say_nothing_of_the_language_of_a_prompt():
    dutch = Language("nl", "# Dutch.\n[filler]\ndank\n\n[lint]\n@me = ik\n[request]\nkun je\n")
    assert [word for word in ("dank", "ik", "kun", "je") if dutch.knows(word)] == ["dank"]
    assert dutch.lines("request") == []
    assert dutch.lint.choices("@me") == {"ik"} and dutch.lint.lines("request") == ["kun je"]
