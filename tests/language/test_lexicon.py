"""The language files: their format, and what it costs to have many."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import vault_tools
from vault_tools.language import lexicon, matching

PACKAGE = Path(vault_tools.__file__).parent
FILES = sorted((PACKAGE / "language").glob("*.txt"))


def before_the_lint(path):
    """Return a file without the lint's part, which wiki/transcript/test_words.py checks."""
    return path.read_text(encoding="utf-8").partition(lexicon.LINT_PART)[0]


def run_beside_a_copy(tmp_path, code, **languages):
    copy = tmp_path / "vault_tools"
    for name in ("language", "system", "capture/feedback"):
        shutil.copytree(PACKAGE / name, copy / name)
    for name, source in languages.items():
        (copy / "language" / f"{name}.txt").write_text(source, encoding="utf-8")
    code = f"import sys; from vault_tools.capture import feedback; {code}"
    command = [sys.executable, "-E", "-S", "-c", code]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout


def test_a_new_language_is_one_data_file(tmp_path):
    code = "print(feedback.classify('Nooit sudo', first=True), feedback.is_filler('Dank'))"
    dutch = "# Dutch.\n@script = latin\n[preference]\n^ nooit *\n[filler]\ndank\n"
    output = run_beside_a_copy(tmp_path, code, nl=dutch)
    assert output == "('preference', 'Nooit sudo') True\n"


def test_classifying_imports_nothing_slow(tmp_path):
    code = "feedback.classify('Never push.', first=False); print(*sys.modules)"
    modules = run_beside_a_copy(tmp_path, code).split()
    assert not {"typing", "dataclasses", "pathlib", "tomllib", "importlib.resources"} & {*modules}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_every_phrase_in_a_language_file_can_match(path):
    source = before_the_lint(path).replace("|\n    ", "|")
    lines = [line for line in source.splitlines() if line and line[0] not in "#["]
    lists = {line.split()[0] for line in lines if line[0] == "@" and " = " in line}
    assert "@script" in lists
    for line in lines:
        assert line == matching.plain_form(line)
        slots = line.removeprefix("^").removeprefix("^").split()
        assert not set(slots[0]) & set("?$" if line[0] == "^" else "!?*$"), line
        for slot in slots:
            words = slot.strip("!&?").split("|")
            assert all(words), line
            assert "*" not in slot or all(word.startswith("*") for word in words), line
            assert {word for word in words if word[0] == "@"} <= lists, line
            for word in words:  # A word is in one script, and has no space in it.
                assert len(set(map(lexicon.is_unspaced, word))) == 1, word


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_file_has_each_list_and_section_once_and_no_section_that_english_lacks(path):
    def names(source):
        return re.findall(r"(?m)^\[.*\]$|^@\S+(?= = )", source)

    own = names(before_the_lint(path))
    assert [name for name in own if own.count(name) > 1] == []
    english = names(before_the_lint(path.with_name("en.txt")))
    assert [name for name in own if name[0] == "[" and name not in english] == []
