"""Every phrase of the language files, put to work by a sentence in `examples_<language>.txt`.

A row is a prompt, in which `\\n` stands for a line break. Under a kind of feedback, the whole
prompt must be kept, or else the part after ` ==> `. Under [same gist], ` ==> ` joins two wordings.
"""

import pytest
from example_files import LANGUAGES, pairs, read_examples

from vault_tools.capture.feedback import classify, continues, explores, gist, is_filler

KINDS = ["preference", "correction", "validation"]
VERDICTS = {
    "continues": (continues, True),
    "does not continue": (continues, False),
    "explores": (explores, True),
    "does not explore": (explores, False),
    "filler": (is_filler, True),
    "not filler": (is_filler, False),
}
SECTIONS = [*KINDS, *VERDICTS, "no feedback", "same gist"]


@pytest.fixture(scope="module", params=LANGUAGES)
def examples(request):
    return read_examples(f"examples_{request.param}.txt", SECTIONS)


@pytest.mark.parametrize("kind", KINDS)
def test_feedback_is_kept_under_its_kind(examples, kind):
    rows = (row.partition(" ==> ") for row in examples[kind])
    expected = {prompt: (kind, excerpt or prompt) for prompt, _, excerpt in rows}
    assert {prompt: classify(prompt, first=False) for prompt in expected} == expected


def test_other_prompts_hold_no_feedback(examples):
    assert [prompt for prompt in examples["no feedback"] if classify(prompt, first=False)] == []


@pytest.mark.parametrize("section", VERDICTS)
def test_a_prompt_continues_explores_or_says_nothing(examples, section):
    judge, expected = VERDICTS[section]
    assert [prompt for prompt in examples[section] if judge(prompt) is not expected] == []


def test_two_wordings_of_the_same_feedback_have_one_gist(examples):
    wordings = pairs(examples["same gist"])
    assert [(one, other) for one, other in wordings if gist(one) != gist(other)] == []
