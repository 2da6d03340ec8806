"""What recurs across sessions becomes a proposal, and what is not a lasting wish never does."""

import pytest

TASKS = ("Add refunds to billing.", "Speed up the importer.", "Build the pricing page.")


def say(repo, prompts):
    """Have each prompt said in a session of its own, and then move on to other work."""
    for number, prompt in enumerate(prompts):
        repo.record(str(number), ("prompt", prompt), ("answer", "That is done, and it works."))
    repo.git("switch", "-C", "guide")
    repo.record("g", ("prompt", "Write the onboarding guide."), ("answer", "The guide is written."))


def beside_tasks(wishes):
    return [f"{task} {wish}" for task, wish in zip(TASKS, wishes, strict=False)]


def proposals(repo):
    return [item for item in repo.json("review") if item["id"].startswith("fb-")]


def handed_on(repo):
    return repo.json("resume")["sections"]["said"]


@pytest.mark.parametrize(
    ("wishes", "rule"),
    [
        (
            (
                "Commit and update the changelog with a line on refunds.",
                "Then update @CHANGELOG.md.",
                "Don't forget the changelog entry for this.",
            ),
            "Update @CHANGELOG.md.",
        ),
        (
            (
                "Start with a failing test for partial amounts.",
                "Write the tests first.",
                "Use TDD for the layout helpers.",
            ),
            "Write the tests first.",
        ),
        (
            (
                "Use the staging database to check it.",
                "Use the staging database.",
                "Make sure you use the staging database for the trial.",
            ),
            "Use the staging database.",
        ),
        (
            (
                "Pose-moi des questions avant de commencer.",
                "Pose-moi tes questions.",
                "Pose-moi quelques questions sur la maquette.",
            ),
            "Pose-moi tes questions.",
        ),
    ],
)
def test_a_way_of_working_in_varying_words_is_proposed_with_its_count(repo, wishes, rule):
    say(repo, beside_tasks(wishes[:2]))
    assert proposals(repo) == handed_on(repo) == repo.json("list", "feedback", "--all") == []
    say(repo, beside_tasks(wishes))  # The first two sessions say it again, and count once.
    (proposal,) = proposals(repo)
    assert (proposal["kind"], proposal["summary"]) == ("habit", rule)
    assert "asked for in 3 sessions" in repo.out("review")
    (line,) = handed_on(repo)
    assert line.startswith(rule)
    repo.run("promote", proposal["id"], "--private")
    assert [one["text"] for one in repo.json("list", "rules")] == [rule]


def test_forgetting_a_session_takes_its_wording_and_its_count(repo):
    wishes = ("Run the Quillfeather tests.", "Run the tests.", "Make sure the tests pass.")
    say(repo, beside_tasks(wishes))
    assert len(proposals(repo)) == 1
    repo.run("forget", "x:0")
    assert proposals(repo) == [] and not repo.holds("Quillfeather")


def test_a_habit_is_a_rule_at_once_when_it_is_said_to_last(repo):
    say(repo, beside_tasks(["Update the changelog.", "From now on, update the changelog."]))
    assert [item["kind"] for item in proposals(repo)] == ["preference"]


@pytest.mark.parametrize(
    ("first", "second", "recurs"),
    [
        ("No, round refunds to cents.", "No, I meant round the partial refunds to cents.", True),
        ("No, round refunds to cents.", "No, round refunds to euros.", False),
        ("No, round refunds to cents.", "No, you should not round refunds to cents here.", False),
        ("No, retry the upload 3 times.", "No, retry the upload 5 times.", False),
    ],
)
def test_a_correction_recurs_in_other_words_but_not_in_its_rival(repo, first, second, recurs):
    for session, said in enumerate((first, second)):
        turns = [("prompt", TASKS[session]), ("answer", "It is done."), ("prompt", said)]
        repo.record(str(session), *turns, ("answer", "I changed it."))
    assert [item["count"] for item in proposals(repo)] == ([2] if recurs else [])


def test_a_correction_that_one_session_repeats_is_no_rule(repo):
    said = ("prompt", "No, round that refund to cents.")
    repo.record("1", ("prompt", TASKS[0]), *[said, ("answer", "I changed it.")] * 3)
    assert proposals(repo) == []


@pytest.mark.parametrize(
    "said",
    [
        "Do it tonight. Do not ask me any questions. Run the tests.",
        "I will be asleep. Never stop to ask for confirmation.",
        "Shorten this:\n\n  shopctl collects usage data.\n  Never share your token.",
        "It prints this:\n\nNever run the installer as root.\nUse the wheel group instead.",
        "According to our auditor, you should never log addresses.",
        "Selon Luhmann, il ne faut jamais classer par thème.",
        "Don't run the tests yet.",
    ],
)
def test_what_is_no_lasting_wish_of_the_users_is_no_rule_however_often_it_recurs(repo, said):
    say(repo, beside_tasks([said] * 3))
    assert proposals(repo) == handed_on(repo) == []


def test_a_rule_that_is_worded_to_last_outlives_the_night(repo):
    say(repo, ["Convert the importer tonight. Never use floats for money."])
    assert [item["text"] for item in proposals(repo)] == ["Never use floats for money."]


def test_a_hosts_template_makes_no_habit(repo):
    template = (
        "You work in a disposable checkout that the build farm has prepared for this job. "
        "The farm collects your branch when you exit, and posts it for the team to read. "
        "Run the tests before you finish. Update the changelog. Use the farm's package mirror.\n\n"
    )
    say(repo, [template + task for task in (*TASKS, "Fix the login form.")])
    assert proposals(repo) == handed_on(repo) == []
