"""The block says what is true: of the goal, branches, failures, open work and whose work it is."""

import json
from types import SimpleNamespace

import pytest
from blocks import (
    OTHER,
    OTHER_REPORT,
    REPORT,
    REQUEST,
    edited,
    in_order,
    lines,
    ran,
    section,
    todos,
)

from vault_tools.memory.session.lines import Turn
from vault_tools.work import goal
from vault_tools.work.rules import is_rule

FAILED = "FAILED tests/test_a.py::test_x"


def turns(*requests):
    return [e for text in requests for e in (("prompt", text), ("answer", "That is in hand."))]


def said(repo):
    statements = section(repo.out("resume"), "What the user has said")
    return [statement.partition(" (unreviewed")[0] for statement in statements]


def failing(repo):
    return lines(repo.out("resume"), "Failing: ")


def goals(repo, sessions):
    """The goal after each list of events, each on a branch of its own."""
    branches = [f"b{number}" for number in range(len(sessions))]
    pairs = zip(branches, sessions, strict=True)
    repo.record("", *(e | {"session": b, "branch": b} for b, es in pairs for e in in_order(*es)))
    return [lines(repo.out("resume", "--branch", branch), "Goal: ")[0] for branch in branches]


def turn_with_results(agent, request, *results):
    """Plans and answers are only in the transcript, as (tool, its result)."""
    log = agent.repo.home / "transcript.jsonl"
    log.touch()
    agent.fire("UserPromptSubmit", prompt=request, transcript_path=str(log))
    with log.open("a") as file:
        for name, result in results:
            call = {"type": "tool_use", "id": "t", "name": name, "input": {}}
            reply = {"type": "tool_result", "tool_use_id": "t", "content": ""}
            for kind, block in [("assistant", call), ("user", reply)]:
                record = {"type": kind, "sessionId": agent.session, "toolUseResult": result}
                print(json.dumps(record | {"message": {"content": [block]}}), file=file)
    agent.fire("Stop", last_assistant_message=REPORT, transcript_path=str(log))


@pytest.fixture
def claude(repo):
    return repo.agent("claude", "one")


@pytest.fixture
def script(repo):
    agent = repo.agent("claude", "loop")
    agent.env["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    return agent


# The goal


def test_a_follow_up_is_not_the_goal(repo):
    later = [
        "let's fix both then",
        "Commit the partial refunds.",
        "Remove the thick border.",
        "Also export receipts, invoices and coupons as spreadsheets.",
        f"Yes. {OTHER}",
        "No, don't use floats for invoice totals, use integer cents.",
        "Why did you mock the database? I told you to use the real one in tests.",
        "How are invoice totals rounded for foreign currencies?",
        'Fix it\n  File "billing/ledger.py", line 3, in compute_totals\n$ pytest verbose invoices',
    ]
    assert goals(repo, [turns(REQUEST, text) for text in later]) == [REQUEST] * len(later)


def test_the_goal_is_the_latest_request_that_makes_sense_alone(repo):
    question = "How are invoice totals rounded for foreign currencies?"
    rows = [
        (turns(REQUEST, OTHER), OTHER),
        (turns("Remove the thick border.", "Also export receipts."), "Remove the thick border."),
        (turns("Checkout the gift cards branch.", "Drop the gift limit."), "Drop the gift limit."),
        (turns(question, "Fix it"), question),
        (turns("Fix it", "Make it red"), "Fix it"),
        ([*turns(REQUEST), ("prompt", question)], f"{question} (unanswered request)"),
        ([*turns(REQUEST), ("prompt", "Why is that?")], REQUEST),
    ]
    assert goals(repo, [events for events, _ in rows]) == [goal for _, goal in rows]


def test_the_goal_of_a_long_request_starts_where_it_asks(repo):
    story = "Customers write to support about damaged parcels every week. " * 4
    trace = '  File "billing/ledger.py", line 3, in compute_totals\n' * 5
    rows = [
        (f"{story}Please add partial refunds.", "Please add partial refunds."),
        (f"{trace}{REQUEST}", REQUEST),
        (f"Okay, thanks.\n# {REQUEST} {story}", REQUEST),
    ]
    found = goals(repo, [turns(request) for request, _ in rows])
    assert [goal[: len(start)] for goal, (_, start) in zip(found, rows, strict=True)] == [
        start for _, start in rows
    ]
    assert max(map(len, found)) <= 200


def test_an_approved_plan_gives_its_title(repo, claude):
    plan = "# Plan: Signed session tokens\n\nSome background first.\n\n1. Rotate the keys"
    turn_with_results(claude, REQUEST, ("ExitPlanMode", {"plan": plan}))
    block = repo.out("resume")
    assert lines(block, "Goal: ") == ["Signed session tokens"] and "Rotate the keys" in block


def test_a_small_request_after_a_commit_is_new_work(repo, claude):
    claude.prompt(REQUEST)
    claude.commit("Add refunds", "refund.py")
    claude.answer(REPORT)
    claude.turn("Remove the thick border.", "The border is gone.")
    assert lines(repo.out("resume"), "Goal: ") == ["Remove the thick border."]


def test_a_goal_that_a_person_edited_stands(repo):
    repo.record("1", *turns(REQUEST, OTHER))
    repo.edit(repo.note_of("x:1"), f"> {REQUEST}", "> Ship it")
    assert lines(repo.out("resume"), "Goal: ") == ["Ship it"]


def test_what_began_a_feature_branch_follows_the_goal(repo):
    repo.git("switch", "-c", "feat")
    repo.record("1", *turns(REQUEST))
    repo.record("2", *turns(OTHER))
    assert f"Goal: {OTHER}\nThe branch began with: {REQUEST}\n" in repo.out("resume")


# Branches


def test_a_session_that_changes_branch_keeps_its_thread(repo, claude):
    repo.git("branch", "old")
    repo.record("1", *turns(OTHER), branch="old", time="2025-03-09T14:05:00")
    claude.turn(REQUEST, REPORT)
    repo.git("switch", "old", env=claude.env)
    claude.turn("Do it here", "The ledger has its column.")
    block = repo.out("resume")
    assert lines(block, "Goal: ") == [REQUEST] and REPORT in block


@pytest.mark.parametrize("hooks", ["with git's hooks", "without"])
def test_work_on_a_detached_head_belongs_to_the_branch_it_gets(repo, claude, hooks):
    options = ["-c", "core.hooksPath=/dev/null"] if hooks == "without" else []
    repo.git("switch", "--detach")
    claude.prompt(REQUEST)
    claude.edit("refund.py")
    claude.answer(REPORT)
    repo.git("add", "refund.py")
    repo.git(*options, "commit", "-m", "Add refunds")
    repo.git(*options, "switch", "-c", "refunds")
    block = repo.out("resume")
    assert lines(block, "Goal: ") == [REQUEST] and REPORT in block
    assert REQUEST not in repo.out("resume", "--branch", "main")


@pytest.mark.parametrize("how", ["squashed", "rebased", "something else"])
def test_work_that_a_forge_merged_reads_as_merged(repo, claude, make, how):
    repo.git("switch", "-c", "feat")
    claude.prompt(REQUEST)
    old = [claude.commit("Add refunds", "refund.py"), claude.commit("Add receipts", "receipt.py")]
    claude.answer(REPORT)
    forge = make("forge")
    forge.git("pull", repo.path, "main")
    forge.git("fetch", repo.path, "feat")
    forge.commit("Bump the version", "version.txt")
    if how == "squashed":
        forge.git("merge", "--squash", "FETCH_HEAD")
        forge.commit("Partial refunds (#7)")
    elif how == "rebased":
        forge.git("cherry-pick", *old)
    else:
        forge.commit("Stub the refunds", "refund.py")
    new = forge.git("rev-parse", "--short=7", "HEAD")
    repo.git("switch", "main")
    repo.git("pull", forge.path, "main")
    merged = how != "something else"
    assert (new in repo.read(repo.note_of(claude.id))) == merged
    for branch in ("main", "feat"):
        block = repo.out("resume", "--branch", branch)
        assert ("## Work that has been merged" in block) == merged, block
        assert (REPORT in block) == (merged or branch == "feat")


@pytest.mark.parametrize("change", ["binary", "rename"])
def test_a_squash_that_changes_no_line_is_recognised(repo, make, change):
    repo.git("switch", "-c", "feat")
    if change == "binary":
        repo.write("logo.png", b"\0new")
    else:
        repo.git("mv", "wiki/Billing.md", "wiki/Invoices.md")
    repo.commit("Tidy up")
    forge = make("forge")
    forge.git("pull", repo.path, "main")
    forge.write("logo.png", b"\0other")
    forge.commit("Try a logo")
    forge.git("revert", "--no-edit", "HEAD")
    forge.git("pull", "--no-rebase", "--squash", repo.path, "feat")
    new = forge.commit("Tidy up (#7)")
    repo.git("switch", "main")
    repo.git("pull", forge.path, "main")
    assert f"Commits: {new} Tidy up" in repo.out("resume")


# Failures


def test_only_checks_are_failing(repo):
    repo.record(
        "1",
        ("prompt", REQUEST),
        ran("npm run tset", 1, 'npm error Missing script: "tset"'),
        ran("curl localhost:8000", 7, "curl: (7) Failed to connect"),
        ran("git stash && pytest tests/test_b.py", 1, "FAILED tests/test_b.py::test_y"),
        ran("pytest tests/test_a.py", 1, FAILED),
        ran("ruff check", 1, "a.py:1:1: F401 unused"),
    )
    assert failing(repo) == [
        "`ruff check`: a.py:1:1: F401 unused",
        "`pytest tests/test_a.py`: tests/test_a.py::test_x",
    ]
    repo.record("2", ("prompt", "Continue."), ran("make lint"), edited("refund.py"))
    assert failing(repo) == [
        "`pytest tests/test_a.py`: tests/test_a.py::test_x (refund.py edited since)"
    ]
    repo.record("2", ran("make test"))
    assert failing(repo) == []


def test_one_failure_seen_by_two_commands_is_named_once(repo):
    runs = [ran("pytest tests/test_a.py", 1, FAILED), ran("pytest -k test_x", 1, FAILED)]
    repo.record("1", ("prompt", REQUEST), *runs)
    assert failing(repo) == ["`pytest -k test_x`: tests/test_a.py::test_x"]


def test_a_failure_known_by_its_output_ends_when_it_is_no_longer_printed(repo):
    repo.record("1", ("prompt", REQUEST), ran("mypy | tail", 0, "a.py:3: error: no such name"))
    assert len(failing(repo)) == 1
    repo.record("1", ran("mypy | tail"))
    assert failing(repo) == []


def test_a_failure_fades_only_after_edits_and_several_turns(repo):
    repo.record("1", ("prompt", REQUEST), ran("pytest", 1, FAILED), ("answer", REPORT))
    repo.record("1", *turns(*(f"Make it {n} wide" for n in range(4))))
    assert len(failing(repo)) == 1
    repo.record("1", edited("refund.py"))
    assert failing(repo) == []


def test_a_failure_of_earlier_work_is_not_failing_now(repo):
    earlier = [("prompt", REQUEST), ran("pytest", 1, FAILED), ("answer", REPORT)]
    repo.record("1", *earlier, time="2025-03-09T14:05:00")
    repo.record("2", *turns(OTHER), time="2025-03-10T14:05:00")
    block = repo.out("resume")
    assert lines(block, "Goal: ") == [OTHER] and lines(block, "Failing") == []
    (other,) = section(block, "Other work")
    assert other.startswith(REQUEST) and "Failing: `pytest`" in other


# Open work


def test_a_later_list_for_the_same_work_replaces_an_earlier_one(repo):
    first = [("prompt", REQUEST), todos("Design the table", "Write the endpoint")]
    repo.record("1", *first, time="2025-03-09T14:05:00")
    later = [("prompt", "Continue with the refunds."), todos("Document the endpoint")]
    repo.record("2", *later, time="2025-03-10T14:05:00")
    assert lines(repo.out("resume"), "- [ ] ") == ["Document the endpoint"]


def test_done_closes_one_item_for_good(repo):
    items = todos("Test the endpoint", "Test the endpoint twice", "Add an idempotency key")
    repo.record("1", ("prompt", REQUEST), items, ran("pytest tests/test_a.py", 1, FAILED))
    assert "give more of its words" in repo.run("done", "endpoint", code=1).stderr
    assert "no open todo" in repo.run("done", "sitemap", code=1).stderr
    assert "give some words" in repo.run("done", " ", code=2).stderr
    assert repo.json("done", "KEY", "idempotency") == {"closed": ["Add an idempotency key"]}
    assert repo.out("done", "test the endpoint.") == "Closed: Test the endpoint\n"
    assert repo.json("done", "test_x") == {"closed": ["pytest tests/test_a.py"]}
    repo.record("1", ("answer", REPORT))
    block = repo.out("resume")
    assert lines(block, "- [ ] ") == ["Test the endpoint twice"] and "Failing" not in block


def test_done_closes_what_a_session_brought_from_another_branch(repo):
    repo.git("branch", "old")
    repo.record("1", ("prompt", REQUEST), todos("Write the endpoint"), ("answer", REPORT))
    repo.git("switch", "old")
    repo.record("1", *turns("Do it here"))
    assert "- [ ] Write the endpoint" in repo.out("resume")
    repo.run("done", "endpoint")
    assert "endpoint" not in repo.out("resume")


# What the user has said


def test_a_constraint_ends_with_its_task_and_a_passing_order_with_its_turn(repo):
    constraint, order = "Amounts must be whole cents.", "Don't touch the ledger schema for now."
    events = in_order(*turns(f"{REQUEST} {constraint} {order}", "Make it red", OTHER))
    repo.record("1", *events[:2])
    assert sorted(said(repo)) == [constraint, order]
    repo.record("1", *events[2:4])
    assert said(repo) == [constraint]
    repo.record("1", *events[4:])
    assert said(repo) == []


def test_questions_pasted_lines_and_bare_orders_are_no_constraints(repo):
    rows = [REQUEST, "Should receipts show taxes?", "// totals must stay positive", "Keep it."]
    repo.record("1", *turns("\n".join([*rows, "- Amounts must be whole cents."])))
    assert said(repo) == ["Amounts must be whole cents."]


def test_rules_outlive_their_task_and_the_later_leads(repo):
    tabs, spaces = "Always indent with tabs.", "From now on, indent with spaces."
    repo.record("1", *turns(REQUEST, tabs), time="2025-03-09T14:05:00")
    repo.record("2", *turns(REQUEST, tabs), time="2025-03-10T14:05:00")
    repo.record("3", *turns(REQUEST, spaces, OTHER), time="2025-03-11T14:05:00")
    later, earlier = section(repo.out("resume"), "What the user has said")
    assert later.startswith(spaces) and "2025-03-11" in later
    assert earlier.startswith(tabs) and "said twice, 2025-03-10" in earlier


def test_a_decision_stays_and_an_answer_about_the_next_step_does_not(repo, claude):
    answers = {
        "Which store holds refunds?": "Postgres",
        "Shall I proceed?": "After lunch",
        "Which queue sends receipts?": "What do you suggest?",
    }
    turn_with_results(claude, REQUEST, ("AskUserQuestion", {"answers": answers}))
    assert len(said(repo)) == 2
    claude.prompt("Make it red")
    (decision,) = said(repo)
    assert "Which store holds refunds?" in decision and "Postgres" in decision


# Reports and commits


def test_chatter_is_no_report(repo):
    chatter = [("prompt", "Commit it"), ("answer", "Committed.")]
    thanks = [("prompt", "Thanks"), ("answer", "Any time!")]
    repo.record("1", ("prompt", REQUEST), ("answer", REPORT), *chatter, *thanks)
    (report,) = section(repo.out("resume"), "Reports")
    assert report.endswith(REPORT)


def test_a_run_of_backups_is_one_line(repo):
    # The first commit must not share a second with the session.
    repo.git("-c", "core.hooksPath=/dev/null", "commit", "--amend", "-mStart", "--date=2025-03-09")
    repo.record("1", *turns(REQUEST))
    real = repo.commit("Bump the version", "version.txt")
    backups = [repo.commit(f"vault backup: 2025-03-09 14:0{n}:00", "wiki/A.md") for n in range(3)]
    assert lines(repo.out("resume"), "Committed since: ") == [
        f"{real} Bump the version · {backups[-1]} 3 vault backups"
    ]


# Whose work it is


def test_another_agents_work_on_the_branch_is_labelled(repo, claude):
    claude.prompt(REQUEST)
    claude.edit("refund.py")
    repo.write("sitemap.py", "")
    work = [edited("sitemap.py"), todos("List the products"), ran("pytest", 1, FAILED)]
    repo.record("2", ("prompt", OTHER), *work, runtime="aider")
    block = claude.start("compact")
    assert lines(block, "Goal: ")[0].startswith(REQUEST)
    assert section(block, "Other work") == [
        f"{OTHER} (another session, aider:2, just now, may still be running). "
        "Failing: `pytest`: tests/test_a.py::test_x. To do: List the products"
    ]
    assert lines(block, "- [ ] ") == lines(block, "Failing: ") == []
    assert "(uncommitted), sitemap.py (uncommitted) (another session's, aider)" in block


def test_a_script_never_displaces_unfinished_work_and_states_no_rules(repo, claude, script):
    claude.prompt(REQUEST)
    claude.edit("refund.py")
    claude.answer(REPORT)
    script.prompt(f"{OTHER} Always answer in JSON.")
    script.edit("sitemap.py")
    script.answer(OTHER_REPORT)
    block = repo.out("resume")
    assert lines(block, "Goal: ") == [REQUEST] and "in JSON" not in block
    assert f"claude script: {OTHER_REPORT}" in block
    repo.commit("Add refunds")
    assert lines(repo.out("resume"), "Goal: ")[0].startswith(OTHER)


def test_a_scripts_wording_is_no_constraint(repo, script):
    script.turn(f"{OTHER} Addresses must be absolute.", OTHER_REPORT)
    assert OTHER in repo.out("resume") and said(repo) == []


def test_a_session_that_changed_nothing_never_displaces_unfinished_work(repo):
    repo.record("1", ("prompt", REQUEST), todos("Write the endpoint"), ("answer", REPORT))
    repo.record("2", *turns("Summarise the deployment pipeline for the storefront."))
    block = repo.out("resume")
    assert lines(block, "Goal: ") == [REQUEST] and "request (x, answered): Summarise" in block


def test_in_a_monorepo_the_starting_folder_comes_first(repo):
    for session, request, path in [("1", REQUEST, "api/a.py"), ("2", OTHER, "api-docs/b.py")]:
        repo.write(path, "")
        repo.record(session, ("prompt", request), edited(path), ("answer", "That is in hand."))
    assert lines(repo.agent("claude", "new", cwd="api").start(), "Goal: ") == [REQUEST]
    for folder in ("", "api-docs", "wiki"):
        assert lines(repo.out("resume", cwd=folder), "Goal: ") == [OTHER]


def test_a_commit_about_autosaving_is_no_backup(repo):
    repo.commit("Autosave drafts every minute", "editor.py")
    assert "Autosave drafts every minute" in repo.out("resume")


def test_a_long_request_gives_the_sentence_that_asks_and_a_short_one_stays_whole(repo):
    short = "Refunds are slow. Please cache the exchange rates."
    repo.record("1", ("prompt", short))
    assert f"Goal: {short}" in repo.out("resume")
    repo.record("2", ("prompt", "The ledger is old. " * 12 + "Please archive closed invoices."))
    assert "Goal: Please archive closed invoices." in repo.out("resume")


@pytest.mark.parametrize(
    ("text", "sessions", "lasts"),
    [
        ("No, use the real database.", 2, True),
        ("No, use the real database.", 1, False),
        ("Use the real database for now.", 2, False),
    ],
)
def test_a_rule_is_repeated_or_for_good_and_never_for_now(text, sessions, lasts):
    said = SimpleNamespace(kind="correction", text=text, session_count=sessions, review="pending")
    assert is_rule(said) == lasts


def test_a_plan_whose_title_says_nothing_leaves_the_goal_to_the_request():
    request = "Archive closed invoices."
    turn = Turn(1, "2026-03-09T14:05:00", request=request, plan="# Implementation plan\n1. Move.")
    assert goal.line(turn) == request


def test_a_request_a_little_longer_than_a_goal_is_given_once_and_whole(repo):
    request = (
        "Add partial refunds to the billing API, so that a merchant can give back any part of a "
        "charge, in several goes if need be, with each refund listed on the invoice and sent to "
        "the ledger before the nightly export starts."
    )
    repo.record("1", ("prompt", request), ("answer", "Partial refunds are in."))
    assert repo.json("resume")["sections"]["asked"] == [f"Goal: {request}"]
