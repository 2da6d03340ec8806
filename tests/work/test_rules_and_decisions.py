"""The block, the queue and promotion share one meaning of a rule, and one of a decision."""

import pytest

from vault_tools.work import backlog

REFUNDS = (("prompt", "Add a refund endpoint to billing."), ("answer", "I added the endpoint."))
DIAGNOSIS = (
    ("prompt", "Why do refunds fail?"),
    ("answer", "Root cause: the bank wants whole cents."),
)


@pytest.mark.parametrize(
    ("said", "times", "is_rule"),
    [
        ("Never store amounts as floats.", 1, True),
        ("No, round that refund to cents.", 1, False),
        ("No, round that refund to cents.", 2, True),
        ("No, that's still broken.", 2, False),
        ("No, don't commit the refund endpoint yet.", 2, False),
    ],
)
def test_what_the_block_hands_to_other_work_is_in_the_queue(repo, said, times, is_rule):
    for session in range(times):
        repo.record(str(session), *REFUNDS, ("prompt", said), ("answer", "I changed the endpoint."))
    repo.git("switch", "-c", "guide")
    repo.record("g", ("prompt", "Write the onboarding guide."), ("answer", "The guide is written."))
    assert (said in repo.out("resume")) == is_rule
    assert any(item["id"].startswith("fb-") for item in repo.json("review")) == is_rule
    repo.run("dismiss", "--all")
    assert said not in repo.out("resume")


@pytest.mark.parametrize(
    ("question", "answer", "lasts"),
    [
        ("Should the storefront use Next.js or Remix?", "Remix", True),
        ("Should the storefront use Next or Remix?", "Remix", True),
        ("What should I do next?", "Remix", False),
        ("Ready to proceed with the storefront?", "Remix", False),
        ("Which framework?", "You decide, maybe Remix", False),
    ],
)
def test_an_answer_lasts_in_the_block_and_the_note_alike(repo, claude, question, answer, lasts):
    claude.prompt("Build the storefront skeleton with routing.")
    claude.question(question, answer)
    claude.answer("The storefront skeleton has routing.")
    claude.prompt("Also add a footer to the storefront.")
    claude.answer("The storefront has a footer.")
    assert ("Remix" in repo.out("resume")) == lasts
    assert ("Remix" in repo.out("promote", "claude:", "--dry-run")) == lasts


def test_the_block_counts_a_long_queue_from_a_few_notes_and_status_counts_it_all(repo):
    events = []
    for number in range(30):
        own = {"session": str(number), "branch": f"feat/{number}"}
        own["time"] = f"2020-01-{number + 1:02}T10:00:00Z"
        events += [{"event": kind, "text": text, **own} for kind, text in DIAGNOSIS]
    repo.record("", *events)
    waiting = repo.json("status")["backlog"]
    last_line = repo.out("resume").splitlines()[-1]
    assert waiting["items"] == 30 and waiting["exact"]
    assert f"At least {backlog.GLANCE_SESSIONS} items await" in last_line
    assert f"the oldest is at least {waiting['oldest_days'] - 27} days" in last_line


def test_a_rule_in_other_words_is_found_among_many_that_sound_like_it(repo):
    things = "tabs floats globals emoji sleeps threads macros regexes lambdas cookies tables icons"
    said = ["Never use mocks."]
    said += [f"Please don't ever use any {thing}." for thing in [*things.split(), "mocks"]]
    repo.record("1", *(("prompt", rule) for rule in said))
    assert len(repo.json("list", "feedback")) == len(said) - 1
