"""Several pieces of work share a branch, and what each has left open stands under it."""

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

INGEST = "Ingest the twelve walrus papers, one by one."
KILLED = [("prompt", INGEST), edited("wiki/index.md")]
FINISHED = [("prompt", OTHER), edited("wiki/index.md"), ("answer", OTHER_REPORT)]


def record(repo, *sessions):
    """Record some sessions one after the other, each to its end."""
    events = []
    for number, session in enumerate(sessions, 1):
        for event in [*session, {"event": "end"}]:
            whole = event if isinstance(event, dict) else {"event": event[0], "text": event[1]}
            events.append(whole | {"session": str(number)})
    repo.record("", *in_order(*events))


def others(repo):
    return section(repo.out("resume"), "Other work that is unfinished")


@pytest.mark.parametrize("branch", ["main", "feature"])
def test_interrupted_work_is_named_after_something_else_is_finished(repo, branch):
    repo.git("switch", "-C", branch)
    record(repo, KILLED, FINISHED)
    (line,) = others(repo)
    assert line.startswith(f"{INGEST} (another session, x:1, ") and line.endswith("interrupted)")
    assert lines(repo.out("resume"), "Goal: ") == [OTHER]


@pytest.mark.parametrize(
    "later",
    [
        [[("prompt", "continue"), ("answer", "Each has a page now.")], FINISHED],
        [FINISHED, [("prompt", "Finish the walrus papers."), ("answer", "Each has a page.")]],
    ],
)
def test_work_that_was_taken_up_and_finished_is_not_named(repo, later):
    record(repo, KILLED, *later)
    assert others(repo) == []


def test_work_that_was_taken_up_and_cut_short_again_is_named_once(repo):
    again = [("prompt", "continue"), todos("Read the last paper"), edited("wiki/b.md")]
    record(repo, [*KILLED, todos("Read the first paper")], again, FINISHED)
    (line,) = others(repo)
    assert line.startswith(INGEST) and line.endswith("To do: Read the last paper")


def test_a_todo_stands_under_its_own_task_until_it_is_done(repo):
    first = [("prompt", REQUEST), todos("Write the endpoint", "Add a key"), ("answer", REPORT)]
    record(repo, first, [*FINISHED, todos("List the brands")])
    assert lines(repo.out("resume"), "- [ ] ") == ["List the brands"]
    (line,) = others(repo)
    assert line.startswith(REQUEST) and line.endswith("To do: Write the endpoint; Add a key")
    assert len(repo.json("resume")["sections"]["open_todos"]) == 3
    repo.run("done", "endpoint")
    repo.run("done", "key")
    assert others(repo) == []


def test_a_file_of_other_unfinished_work_is_marked(repo):
    repo.write("papers.md", "")
    record(repo, [("prompt", INGEST), edited("papers.md")], FINISHED)
    assert "papers.md (uncommitted) (another session's, x)" in repo.out("resume")


def test_the_todos_of_two_tasks_in_one_session_stand_apart(repo):
    first = [("prompt", REQUEST), todos("Add a key"), ("answer", REPORT)]
    second = [("prompt", OTHER), todos("Add a key", "List the brands"), ("answer", OTHER_REPORT)]
    record(repo, first + second)
    assert lines(repo.out("resume"), "- [ ] ") == ["List the brands"]
    (line,) = others(repo)
    assert line.startswith(f"{REQUEST} (x:1, ") and line.endswith("To do: Add a key")


def test_a_task_that_was_killed_is_named_after_its_session_was_resumed_for_another(repo):
    repo.record("1", ("prompt", INGEST), edited("wiki/Walrus.md"), time="2025-03-09T14:05:00")
    repo.record("1", *FINISHED, time="2025-03-10T14:05:00")
    (line,) = others(repo)
    assert line.startswith(INGEST) and line.endswith("interrupted)")


def test_on_a_features_branch_an_earlier_todo_names_its_task(repo):
    repo.git("switch", "-c", "feature")
    record(repo, [("prompt", REQUEST), todos("Add a key"), ("answer", REPORT)], FINISHED)
    assert lines(repo.out("resume"), "- [ ] ") == [f"Add a key (from “{REQUEST}”)"]


def test_a_failure_of_an_earlier_task_in_the_session_names_that_task(repo):
    record(repo, [("prompt", REQUEST), ran("pytest", 1), ("answer", REPORT), *FINISHED])
    assert lines(repo.out("resume"), "Failing: ") == [
        f"`pytest` (from “{REQUEST}”; index.md edited since)"
    ]


def test_another_session_of_the_same_client_is_told_apart(repo):
    mine, other = repo.agent("claude", "a1"), repo.agent("claude", "b2")
    mine.prompt(REQUEST)
    other.prompt(OTHER)
    other.todos(List_the_brands="pending")
    other.answer(OTHER_REPORT)
    block = mine.start("compact")
    assert "brands" not in block.partition("## Other work")[0]
    assert f"- {OTHER} (another session, claude:b2, " in block
    assert f"claude, another session: {OTHER_REPORT}" in block


@pytest.mark.parametrize("how", ["merge", "squash"])
def test_a_merged_branch_is_not_also_active(repo, how):
    for name in ("done", "open", "bare", "mine"):
        repo.git("switch", "-c", name, "main")
        agent = repo.agent("claude", name)
        agent.prompt(f"Add the {name} page to the storefront.")
        if name != "bare":
            agent.commit(f"Add {name}", f"{name}.py")
        agent.answer(REPORT)
    repo.git("switch", "main")
    repo.git("merge", "--squash" if how == "squash" else "--no-ff", "done")
    repo.git("commit", "--allow-empty", "-m", "Take it in")
    for branch, active in [("main", {"open", "bare", "mine"}), ("mine", {"open", "bare"})]:
        listed = repo.out("resume", "--branch", branch).partition("Also active: ")[2]
        assert set(listed.partition(".")[0].split(", ")) - {"main"} == active


def test_a_request_that_was_added_to_is_answered_by_the_turns_report(repo):
    question = "How are invoice totals rounded for foreign currencies?"
    answer = "Totals are rounded half to even, and so are coupons."
    record(repo, [("prompt", question), ("prompt", "What about coupons?"), ("answer", answer)])
    block = repo.out("resume")
    assert question in block and answer in block and "unanswered" not in block.lower()


def test_an_added_chore_leaves_the_report_to_the_request(repo):
    record(repo, [("prompt", REQUEST), ("prompt", "Commit it."), ("answer", REPORT)])
    assert f"## Outcome\n\n{REPORT}" in repo.out("promote", "x:1", "--dry-run")


def test_a_request_left_long_before_the_next_is_unanswered(repo):
    repo.record("1", ("prompt", REQUEST), time="2025-03-09T14:05:00")
    later = [("prompt", "Where is the ledger?"), ("answer", "The ledger is in books/.")]
    repo.record("1", *later, time="2025-03-10T14:05:00")
    assert lines(repo.out("resume"), "Goal: ") == [f"{REQUEST} (unanswered request)"]
