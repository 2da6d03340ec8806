"""Every phrase that we translate has its translation."""

import ast
import re
from pathlib import Path

import pytest

from vault_tools.language import WRITTEN
from vault_tools.language.phrases import named
from vault_tools.recall.block.sections import SECTIONS

ROOT = Path(__file__).parents[2]


def phrases():
    for path in ROOT.glob("vault_tools/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            is_call = isinstance(node, ast.Call) and node.args
            is_literal = is_call and isinstance(node.args[0], ast.Constant)
            if is_literal and re.fullmatch(r"(\w+\.)?words|sources\.label", ast.unparse(node.func)):
                yield node.args[0].value
    for path in ROOT.glob("templates/*.j2"):
        yield from re.findall(r'_\("(.*?)"\)', path.read_text(encoding="utf-8"))
    yield from (section.noun + ending for section in SECTIONS for ending in ("", "s"))


@pytest.mark.parametrize("code", WRITTEN[1:])
def test_a_language_has_every_phrase_with_the_same_gaps(code):
    table = named(code).phrases
    assert sorted(set(phrases()) - set(table)) == []
    assert [phrase for phrase in table if phrase.count("{}") != table[phrase].count("{}")] == []
