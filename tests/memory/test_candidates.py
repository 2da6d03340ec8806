"""Several rules in a prompt, one rule in several wordings, and rules about the same thing."""

from vault_tools.memory import candidates
from vault_tools.work.overlap import overlapping
from vault_tools.work.rules import is_worth_review

FIRST, SECOND = "Never use floats for money.", "Money must not be a float."


def kept(repo):
    paths = (repo.path / ".memory/feedback").glob("*.md")
    return {one.text: one for one in (candidates.load(str(path)) for path in paths)}


def say(repo, session, *prompts):
    turns = ((("prompt", prompt), ("answer", "The ledger is changed.")) for prompt in prompts)
    repo.record(session, *(event for turn in turns for event in turn))


def test_three_rules_are_three_candidates_and_each_is_forgotten_alone(repo):
    rules = ["Always use tabs", "never mock the clock", "write comments in French."]
    say(repo, "1", "{}, {}, and {}".format(*rules))
    made = kept(repo)
    assert sorted(made) == rules and all(is_worth_review(one) for one in made.values())
    for count, rule in enumerate(rules[:2], 1):
        repo.run("forget", made[rule].id)
        assert [one for one in rules if one.encode() in repo.stored()] == rules[count:]
    repo.run("forget", "x:1#1")
    assert b"French" not in repo.stored()


def test_other_words_count_up_and_are_kept_until_their_own_session_is_forgotten(repo):
    say(repo, "1", FIRST, "Always use floats for money.", "Dates must be in UTC.")
    say(repo, "2", SECOND, "Don't use floats for money amounts.")
    made = kept(repo)
    assert {text: one.count for text, one in made.items()} == {
        FIRST: 3,
        "Always use floats for money.": 1,
    }
    assert made[FIRST].other_words == [SECOND, "Don't use floats for money amounts."]
    repo.run("forget", "x:1")
    assert FIRST.encode() not in repo.stored() and kept(repo)[SECOND].count == 2
    repo.run("forget", made[FIRST].id)
    assert b"float" not in repo.stored()


def test_a_spent_correction_waits_for_review_only_once_it_recurs_in_another_session(repo):
    say(repo, "1", "Add refunds.", "You forgot the changelog.", "No, the other file.")
    say(repo, "2", "Add fees.", *["You forgot the import."] * 2, "Perfect!")
    say(repo, "3", "Add taxes.", "You forgot the changelog.", "No, the other file.")
    due = [text for text, one in kept(repo).items() if is_worth_review(one)]
    assert len(kept(repo)) == 4 and due == ["You forgot the changelog."]


def test_old_rules_on_the_same_subject_are_ranked_whether_or_not_they_agree():
    old = [
        "Refunds need a manager's approval.",
        "Partial refunds and fees round down.",
        "Refunds round half to even.",
        "Use integer cents for money.",
        "",
    ]
    assert overlapping("Refunds round half up.", old) == [2, 1]
    assert overlapping(FIRST, old) == [3]
    assert overlapping("Always do that.", old) == []
