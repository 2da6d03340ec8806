"""Every language's phrases, put to work by the model-written rows of `examples/CODE.txt`.

A row is a prompt, in which `\\n` stands for a line break, and ` ==> ` parts a row in two. Under a
kind of feedback, the whole prompt must be kept, or else the part after ` ==> `.
"""

from collections import defaultdict
from pathlib import Path

import pytest

from vault_tools.capture.feedback import (
    HABIT,
    REMINDER,
    classify,
    continues,
    explores,
    gist,
    is_filler,
    scope,
    statements,
)
from vault_tools.capture.feedback.comparison import claim, purpose
from vault_tools.language import WRITTEN, lexicon
from vault_tools.work import wording

KINDS = ["preference", "correction", "validation"]
VERDICTS = {
    "continues": (continues, True),
    "does not continue": (continues, False),
    "explores": (explores, True),
    "does not explore": (explores, False),
    "filler": (is_filler, True),
    "not filler": (is_filler, False),
}
SECTIONS = [
    *KINDS,
    *VERDICTS,
    "no feedback",
    "same gist",  # one wording ==> another
    "rule",  # It is a candidate, and outlasts its task.
    "request",  # It can be a goal.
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
# Every language has these. Those that we also write have all the others too.
REQUIRED = {"rule", "no feedback", "filler", "continues", "request"}


@pytest.fixture(scope="module", params=sorted(lexicon.languages()))
def examples(request):
    path = Path(__file__).parent / "examples" / f"{request.param}.txt"
    sections = {}
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            rows = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            rows.append(line.replace("\\n", "\n"))
    required = set(SECTIONS) if request.param in WRITTEN else REQUIRED
    assert required <= sections.keys() <= set(SECTIONS)
    assert all(sections.values())
    return defaultdict(list, sections)


def pairs(rows):
    return [tuple(row.split(" ==> ")) for row in rows]


def test_a_plainly_stated_rule_is_a_candidate_that_outlasts_its_task(examples):
    def is_rule(prompt):
        found = classify(prompt, first=False)
        return found and scope.outlasts(*found) and not wording.is_for_the_moment(prompt)

    assert [prompt for prompt in examples["rule"] if not is_rule(prompt)] == []


def test_a_request_sets_work_and_an_acknowledgement_does_not(examples):
    def is_new_work(prompt):
        is_minor = wording.is_tweak(prompt) or wording.is_reply(prompt) or wording.is_chore(prompt)
        return wording.sets_work(prompt) and not is_minor

    assert [prompt for prompt in examples["request"] if not is_new_work(prompt)] == []
    assert [prompt for prompt in examples["filler"] if wording.stands_alone(prompt)] == []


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


def test_a_rule_outlasts_its_turn_and_a_spent_correction_does_not(examples):
    assert [row for row in pairs(examples["lasting"]) if not scope.outlasts(*row)] == []
    assert [row for row in pairs(examples["spent"]) if scope.outlasts(*row)] == []


def test_how_the_agent_talks_is_personal(examples):
    assert [said for said in examples["personal"] if not scope.is_personal(said)] == []
    assert [said for said in examples["of the project"] if scope.is_personal(said)] == []


def test_a_rule_loses_what_only_led_up_to_it(examples):
    expected = dict(pairs(examples["as a rule"]))
    assert {said: scope.as_rule(said) for said in expected} == expected


def test_each_rule_of_a_prompt_is_found_and_none_is_cut_from_its_scope(examples):
    expected, found = {}, {}
    for marked in examples["several"]:
        prompt = marked.replace("«", "").replace("»", "")
        expected[prompt] = [piece.partition("»")[0] for piece in marked.split("«")[1:]]
        found[prompt] = [said for kind, said in statements(prompt, first=False) if kind != HABIT]
    assert found == expected


def test_a_plain_obligation_is_only_a_reminder(examples):
    for said in examples["reminder"]:
        found = statements(f"Add refunds. {said}", first=False)
        assert found in ([(REMINDER, said)], [(HABIT, said)])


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
