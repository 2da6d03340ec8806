"""Feedback as rules: which last, whose they are, how they read, and when two are one.

In `standing_<language>.txt`, ` ==> ` parts a row in two, and `\\n` stands for a line break.
"""

import pytest
from example_files import LANGUAGES, pairs, read_examples

from vault_tools.capture.feedback import REMINDER, standing, statements
from vault_tools.capture.feedback.claims import claim, purpose

SECTIONS = [
    "lasting",  # a kind of feedback ==> what was said
    "spent",
    "personal",
    "of the project",
    "as a rule",  # what was said ==> the rule
    "several",  # a prompt, with each rule between « and »
    "reminder",
    "same",  # one rule ==> another
    "different",
    "same purpose",  # one choice ==> its rival
]


@pytest.fixture(scope="module", params=LANGUAGES)
def examples(request):
    return read_examples(f"standing_{request.param}.txt", SECTIONS)


def test_a_rule_outlasts_its_turn_and_a_spent_correction_does_not(examples):
    assert [row for row in pairs(examples["lasting"]) if not standing.outlasts(*row)] == []
    assert [row for row in pairs(examples["spent"]) if standing.outlasts(*row)] == []


def test_how_the_agent_talks_is_personal(examples):
    assert [said for said in examples["personal"] if not standing.is_personal(said)] == []
    assert [said for said in examples["of the project"] if standing.is_personal(said)] == []


def test_a_rule_loses_what_only_led_up_to_it(examples):
    expected = dict(pairs(examples["as a rule"]))
    assert {said: standing.as_rule(said) for said in expected} == expected


def test_each_rule_of_a_prompt_is_found_and_none_is_cut_from_its_scope(examples):
    expected, found = {}, {}
    for marked in examples["several"]:
        prompt = marked.replace("«", "").replace("»", "")
        expected[prompt] = [piece.partition("»")[0] for piece in marked.split("«")[1:]]
        found[prompt] = [said for _, said in statements(prompt, first=False)]
    assert found == expected


def test_a_plain_obligation_is_only_a_reminder(examples):
    for said in examples["reminder"]:
        assert statements(f"Add refunds. {said}", first=False) == [(REMINDER, said)]


def test_a_question_is_no_reminder():
    assert statements("Should money be a float?", first=False) == []


def test_wordings_share_a_claim_and_other_rules_do_not(examples):
    def is_one(one, other):
        return claim(one) and claim(one) == claim(other)

    assert [pair for pair in pairs(examples["same"]) if not is_one(*pair)] == []
    assert [pair for pair in pairs(examples["different"]) if is_one(*pair)] == []


def test_rival_choices_share_a_purpose(examples):
    for one, other in pairs(examples["same purpose"]):
        assert purpose(one) == purpose(other) != ""
