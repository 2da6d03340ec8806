"""Changing JSON settings without losing what a person wrote around the values."""

import json
import random

import pytest

from vault_tools.formats import jsonc


def any_value(chance, depth=3):
    kind = chance.choice("slots" if depth else "s")
    if kind == "l":
        return [any_value(chance, depth - 1) for _ in range(chance.randrange(4))]
    if kind in "ot":
        keys = chance.sample(["a", "b", "é", "//c", "d,}"], chance.randrange(4))
        return {key: any_value(chance, depth - 1) for key in keys}
    return chance.choice([None, 2, "https://x/*y*/", 'a "b", ]', "\\"])


def typed(chance, value):
    """With comments, odd spacing and trailing commas."""

    def gap():
        return chance.choice(["", " ", "\n\t", ' /* "x", ] */ ', " // it's }\n"])

    if not isinstance(value, dict | list):
        return json.dumps(value)
    if isinstance(value, dict):
        members = [f"{json.dumps(k)}{gap()}:{gap()}{typed(chance, v)}" for k, v in value.items()]
    else:
        members = [typed(chance, item) for item in value]
    inside = ",".join(gap() + member + gap() for member in members)
    inside += chance.choice(["", ","]) if members else ""
    return "{" + inside + gap() + "}" if isinstance(value, dict) else "[" + inside + gap() + "]"


@pytest.mark.parametrize("seed", range(3))
def test_any_settings_can_become_any_others_and_additions_keep_every_comment(seed):
    chance = random.Random(seed)
    for _ in range(60):
        old, new = ({"top": any_value(chance)} for _ in range(2))
        text = typed(chance, old)
        assert jsonc.read(text) == old
        assert jsonc.read(jsonc.with_value(text, new)) == new
        added = jsonc.with_value(text, old | {"more": new})
        assert jsonc.comments(jsonc.with_value(added, old)) == jsonc.comments(text)


def test_an_addition_is_laid_out_like_the_rest_and_comes_out_again():
    text = '{\n    // Mine\n    "theme": "x" // Dark\n}\n'
    added = jsonc.with_value(text, {"theme": "x", "hooks": [1]})
    assert added == (
        '{\n    // Mine\n    "theme": "x", // Dark\n    "hooks": [\n        1\n    ]\n}\n'
    )
    assert jsonc.with_value(added, {"theme": "x"}) == text


def test_a_value_that_only_python_takes_for_json_is_refused():
    with pytest.raises(ValueError, match="NaN is not a JSON value"):
        jsonc.with_value('{"a": NaN}', {"a": float("nan"), "hooks": []})
