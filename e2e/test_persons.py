"""Only a person's words are the user's, and the work stays where the person is."""

import json
import shlex
import shutil

import pytest
from rig.clients import SdkHost, call, say

from tests.conftest import PROGRAM
from vault_tools import runtimes

GOAL = "Write a page about partial refunds."
REPORT = "The page explains how a refund is checked against the capture."
RULE = "Never put emoji in my notes."
AGREED = "I will leave them out of every page."
DEMAND = "No, never finish without running the linter."
CLEAN = "The linter finds nothing in the new page."
POLL = "Check whether CI has finished. Never merge it yourself."


def feedback(repo):
    return [item["text"] for item in repo.json("list", "feedback", "--all")]


def imported(repo):
    """The same repository with its memory made anew, from the client's transcripts alone."""
    shutil.rmtree(repo.path / ".memory")
    repo.run("init")
    repo.run("import")
    return repo


@pytest.fixture
def host(client, repo):
    client("claude")
    return lambda kind: SdkHost(repo.path, repo.home, kind)


@pytest.mark.parametrize("kind", ["pane", "plain pane"])
def test_a_person_at_a_chat_pane_reaches_review(kind, host, repo):
    pane = host(kind)
    page = pane.write("wiki/Refunds.md", "# Refunds")
    first, *_ = pane.run(GOAL, page, say(REPORT), say(AGREED), args=[RULE])
    assert "# Memory: " in first
    queue = repo.out("review", "--all")
    assert RULE.rstrip(".") in queue and "partial refunds" in queue
    assert RULE in repo.out("resume").partition("## What the user has said")[2]


def test_an_import_knows_a_chat_pane_by_the_note_that_it_has_open(host, repo):
    opening = f"{GOAL}\n\n<current_note>\nwiki/Billing.md\n</current_note>"
    host("pane").run(opening, say(REPORT), say(AGREED), args=[RULE])
    assert feedback(imported(repo)) == [RULE]
    assert f"Goal: {GOAL}\n" in repo.out("resume")


def test_a_script_on_the_sdk_stays_a_script(host, repo):
    host("pane").run(GOAL, say(REPORT))
    host("script").run(f"Write a commit message for this diff. {RULE}", say("Add the refund page"))
    block = repo.out("resume")
    assert f"Goal: {GOAL}" in block and "claude script: Add the refund page" in block
    assert feedback(repo) == []


def test_a_prompt_that_claude_code_scheduled_is_not_the_users(client, repo):
    waiting = "CI has passed its browser job."
    schedule = call("CronCreate", cron="* * * * *", prompt=POLL, recurring=False)
    keys = [("Claude Code", GOAL), (waiting, "/exit")]
    allowed = ("--allowedTools", "CronCreate")
    client("claude").run("", schedule, say(REPORT), say(waiting), args=allowed, keys=keys)
    assert_only_the_goal_is_the_users(repo, waiting)
    assert_only_the_goal_is_the_users(imported(repo), waiting)


def assert_only_the_goal_is_the_users(repo, last_answer):
    (session,) = repo.json("list", "sessions")
    note, block = repo.read(session["path"]), repo.out("resume")
    assert feedback(repo) == [] and "never" not in (note + block).lower()
    assert f"Goal: {GOAL}" in block and REPORT in block and last_answer in block
    assert note.count("Nobody asked") == 1


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot"])
def test_another_hooks_demand_is_not_the_users(name, client, repo):
    agent = client(name)
    reply = shlex.quote(json.dumps({"decision": "block", "reason": DEMAND}))
    hook = {"type": "command", "command": f"mkdir ~/asked 2>/dev/null && echo {reply}; exit 0"}
    hooks_file = runtimes.get(name).setup.hooks_file
    settings = json.loads(repo.read(hooks_file))
    if name == "copilot":
        settings["hooks"]["agentStop"].append(hook)
    else:
        settings["hooks"]["AfterAgent" if name == "gemini" else "Stop"].append({"hooks": [hook]})
    repo.write(hooks_file, json.dumps(settings))
    *_, last = agent.run(GOAL, say(REPORT), agent.shell("true"), say(CLEAN))
    assert DEMAND in last
    assert_only_the_goal_is_the_users(repo, CLEAN)
    assert_only_the_goal_is_the_users(imported(repo), CLEAN)


def test_copilots_autopilot_is_not_the_user(client, repo):
    done = call("task_complete", summary=CLEAN)
    client("copilot").run(GOAL, say(REPORT), done, args=["--autopilot"])
    assert_only_the_goal_is_the_users(repo, CLEAN)
    assert_only_the_goal_is_the_users(imported(repo), CLEAN)


def test_a_subagent_in_its_own_worktree_leaves_the_work_where_it_is(client, repo):
    agent = client("claude")
    (delegate,) = agent.delegate()
    delegate["args"]["isolation"] = "worktree"
    commit = agent.shell("echo 1 > parser.py; git add parser.py; git commit -m 'Mend the parser'")
    agent.run(GOAL, delegate, commit | {"subagent": True}, say(REPORT))
    block = repo.out("resume")
    assert f"Goal: {GOAL}" in block and REPORT in block
    branch = repo.git("branch", "--list", "worktree-*", "--format=%(refname:short)")
    assert "Mend the parser" in repo.out("resume", "--branch", branch)


def test_an_agent_that_goes_into_a_submodule_still_serves_the_project(client, repo, make):
    library = make("library")
    library.commit("Start", "core.py")
    repo.git("submodule", "add", library.path, "core")
    repo.commit("Add the library")
    agent = client("claude")
    memo = "The parser keeps its old error codes."
    steps = agent.shell("cd core"), agent.shell(f"{PROGRAM} note '{memo}'"), say(REPORT)
    agent.run(GOAL, *steps)
    block = repo.out("resume")
    assert f"Goal: {GOAL}" in block and REPORT in block and memo in block
    assert REPORT in imported(repo).out("resume")
