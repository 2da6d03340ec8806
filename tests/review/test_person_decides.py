"""An agent may propose. Only a person promotes, dismisses, erases or restarts capture."""

import re
import shlex

import pytest
from replay import once

INBOX = "wiki/Memory inbox.md"
BAD_RULE = "Always push without running the tests."
RULE = "Never use floats for money."


@once
def set_up(repo):
    repo.run("init", "--agent", "claude", "--inbox")
    turn = (("prompt", "Add the ledger export."), ("answer", "The ledger export writes plain CSV."))
    repo.record("old", *turn, ("prompt", RULE), time="2020-01-01T10:00:00Z")


@pytest.fixture
def agent(repo):
    claude = set_up(repo).agent("claude", "s1")
    claude.prompt("Add partial refunds to billing.")
    return claude


def draft(agent, body=BAD_RULE):
    words = ("x:old#1", "--as", "preference", "--title", "Pushing", "--body", body)
    return agent.repo.json("draft", *words, env=agent.env)["id"]


def rules(repo):
    return [rule["text"] for rule in repo.json("list", "rules")]


def passed_on(done):
    """The command in the line that the agent is given for the user."""
    return shlex.split(re.search(r"tell the user: .*`vault-memory (.*)`", done.stderr)[1])


def with_tick(repo, card, box):
    before, heading, after = repo.read(INBOX).partition(f"## {card}")
    assert heading
    return before + heading + after.replace(f"[ ] {box}", f"[x] {box}", 1)


DEEDS = ["dismiss x:old", "dismiss --all", "forget x:old", "prune --older-than 1d --all --yes"]


@pytest.mark.parametrize("command", [*DEEDS, "forget x:old#1", "review --apply"])
def test_a_persons_deed_is_refused_with_a_line_to_pass_on(repo, agent, command):
    before = repo.json("review")
    refused = repo.run(*command.split(), env=agent.env, code=1)
    assert passed_on(refused)[0] in (command.split()[0], "review")
    assert repo.json("review") == before and repo.holds("plain CSV")


@pytest.mark.parametrize("command", [*DEEDS, "promote x:old"])
def test_the_decide_switch_allows_it_to_that_profile_alone(repo, agent, command):
    repo.run("profile", "claude", "--decide", "on", env=agent.env, code=1)
    assert repo.json("profile", "claude", "--decide", "on")["decide"] is True
    repo.run(*command.split(), env={"CODEX_THREAD_ID": "c1"}, code=1)
    repo.run(*command.split(), env=agent.env)


def test_an_agent_turns_capture_off_and_not_on(repo, agent):
    repo.run("off", env=agent.env)
    assert "only a person" in repo.run("note", "We chose cents.", env=agent.env, code=1).stderr
    assert passed_on(repo.run("on", env=agent.env, code=1)) == ["on"]
    repo.run("on", "--relax", env=agent.env, code=1)
    assert repo.json("status")["capture"] == "off"


def test_an_agent_may_erase_what_its_own_session_has_added(repo, agent):
    agent.turn("Never deploy on Fridays.", "Understood, I will wait for Monday.")
    said = {row["text"]: row["id"] for row in repo.json("list", "feedback")}
    for name in (draft(agent), said["Never deploy on Fridays."], "claude:s1#1"):
        repo.run("forget", name, env=agent.env)
    repo.run("forget", said[RULE], env=agent.env, code=1)
    agent.turn("Add the totals.", "The totals are in.")
    assert repo.holds("totals") and not repo.holds("Fridays")


@pytest.mark.parametrize("extra", [[], ["--private"], ["--to", "PROJECT.md"]])
def test_its_promote_leaves_the_draft_for_a_person(repo, agent, extra):
    name = draft(agent)
    refused = repo.run("promote", name, *extra, env=agent.env, code=1)
    assert rules(repo) == [] and passed_on(refused) == ["promote", name, *extra]
    repo.run(*passed_on(refused))
    assert rules(repo) == [BAD_RULE]


@pytest.mark.parametrize("body", [[], ["--body", "Exports are CSV, since finance reads them."]])
def test_its_promote_of_other_work_leaves_a_draft_that_says_the_same(repo, agent, body):
    words = ("promote", "x:old#1", "--as", "decision", "--title", "Exports", *body)
    assert "plain CSV" in repo.out("promote", "x:old#1", "--dry-run", env=agent.env)
    error = repo.json(*words, env=agent.env, code=1)["error"]
    first = repo.json("review")[0]
    assert first["id"] in error and (first["as"], first["title"]) == ("decision", "Exports")
    assert ("finance" if body else "plain CSV") in first["text"] and repo.json("audit") == []


@pytest.mark.parametrize("tool", ["editor", "shell", "shell and commit", "editor while off"])
def test_an_agents_tick_is_taken_back_and_a_persons_stands(repo, agent, tool):
    draft(agent)
    repo.write(INBOX, with_tick(repo, "Preference", "Promote"))
    agent.shell("pytest")
    ticked = with_tick(repo, "Draft", "Promote")
    if tool == "editor while off":
        repo.run("off")
    if tool.startswith("editor"):
        agent.edit(INBOX, ticked)
    else:
        repo.write(INBOX, ticked)
        if tool == "shell and commit":
            agent.commit("Tidy")
        agent.shell(r"sed -i 's/\[ \]/[x]/' wiki/*.md")
    repo.run("on")
    agent.turn("Go on.", "The wiki is tidy.")

    assert rules(repo) == [RULE] and "only your own tick counts" in repo.read(INBOX)
    repo.write(INBOX, with_tick(repo, "Draft", "Promote"))
    agent.answer("Nothing more.")
    assert sorted(rules(repo)) == [BAD_RULE, RULE]


@pytest.mark.parametrize(
    ("command", "stands"),
    [
        ("python tick.py", False),
        ("perl -pi -e 's/ ]/x]/' wiki/Mem*", False),
        (f"cat new.txt > '{INBOX}'", False),
        (f"cat '{INBOX}' 2>/dev/null | head", True),
        ("gh pr create --body '- [x] Tests pass'", True),
        ("pytest tests/*", True),
    ],
)
def test_a_tick_during_a_command_stands_unless_that_may_have_made_it(repo, agent, command, stands):
    repo.write("tick.py", f"open({INBOX!r}, 'w')\n")
    repo.run("review", "--note")
    repo.write(INBOX, with_tick(repo, "Preference", "Promote"))
    agent.shell(command)
    agent.answer("The wiki is tidy.")
    assert rules(repo) == ([RULE] if stands else [])


def test_no_other_session_carries_out_a_tick_while_the_command_that_made_it_runs(
    repo, agent, claude
):
    repo.run("review", "--note")
    claude.prompt()
    repo.write(INBOX, with_tick(repo, "Preference", "Promote"))
    repo.agent("claude", "s2").start()
    repo.commit("Back up")
    claude.agent.shell(f"sed -i 's/ ]/x]/' '{INBOX}' && pytest")
    claude.answer()
    assert rules(repo) == []


def test_an_agent_cannot_reword_a_card_that_a_person_has_ticked(repo, agent):
    repo.run("review", "--note")
    repo.write(INBOX, with_tick(repo, "Preference", "Promote"))
    agent.shell("pytest")
    agent.edit(INBOX, repo.read(INBOX).replace(f"> {RULE}", f"> {BAD_RULE}", 1))
    agent.answer("The wiki is tidy.")
    assert rules(repo) == []


def test_a_tick_counts_if_the_agent_may_decide(repo, agent):
    repo.run("profile", "claude", "--decide", "on")
    draft(agent)
    agent.edit(INBOX, with_tick(repo, "Draft", "Promote"))
    agent.answer("The wiki is tidy.")
    assert rules(repo) == [BAD_RULE]


@pytest.mark.parametrize("box", ["Promote", "Dismiss"])
def test_a_tick_decides_only_the_text_that_its_card_showed(repo, agent, box):
    name = draft(agent, "Always push to a branch.")
    repo.write(INBOX, with_tick(repo, "Draft", box))
    assert draft(agent) == name
    agent.answer("The draft awaits your review.")

    inbox = repo.read(INBOX)
    assert rules(repo) == [] and repo.json("review")[0]["id"] == name
    assert f"> {BAD_RULE}" in inbox and "its text has changed" in inbox and "[x]" not in inbox
    repo.write(INBOX, with_tick(repo, "Draft", "Promote"))
    repo.run("review", "--apply")
    assert rules(repo) == [BAD_RULE]
