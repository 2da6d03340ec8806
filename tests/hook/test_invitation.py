"""After a commit, the tool hook asks once for the decision behind the task."""

import json
import sys

import pytest
from conftest import PROGRAM

TASK = "Add partial refunds to the billing API."
OTHER_TASK = "New task: build a dark theme for the settings page."


def commit(agent, subject="Add refunds", path="refund.py"):
    """Return what the model is given with the result of a commit."""
    agent.commit(subject, path)
    return after_command(agent)


def after_command(agent):
    return "".join(agent.tool("Bash", {"command": "make save"}, {"stdout": "ok"}))


@pytest.fixture
def agent(repo):
    return repo.agent("claude", "a1")


@pytest.mark.parametrize("runtime", ["claude", "codex"])
def test_each_task_is_invited_once_in_one_line(repo, runtime):
    agent = repo.agent(runtime, "a1")
    agent.prompt(TASK)
    assert not after_command(agent)
    line = commit(agent)
    assert "vault-memory note" in line and "reason" in line and "\n" not in line
    assert not after_command(agent) and not commit(agent, "Test refunds")
    agent.answer("Partial refunds are in the billing API.")
    agent.prompt("Also fix the typo in that error message.")
    assert not commit(agent, "Fix a typo")
    agent.answer("The typo is fixed.")
    agent.prompt(OTHER_TASK)
    assert commit(agent, "Add a dark theme", "theme.css") == line
    assert line not in repo.out("show", agent.id, "--events")


def test_a_task_with_a_note_is_not_invited_but_the_next_is(repo, agent):
    agent.prompt(TASK)
    repo.run("note", "Refunds round half to even.", env=agent.env)
    assert not commit(agent)
    agent.answer("Partial refunds are in the billing API.")
    agent.prompt(OTHER_TASK)
    assert commit(agent, "Add a dark theme", "theme.css")


def test_a_note_in_the_same_command_as_the_commit_is_enough(repo, agent):
    agent.prompt(TASK)
    agent.commit("Add refunds", "refund.py")
    repo.run("note", "Refunds round half to even.", env=agent.env)
    assert not after_command(agent)


def test_a_persons_commit_and_one_of_an_earlier_turn_invite_nothing(repo, agent):
    agent.prompt(TASK)
    repo.commit("Tidy up", "notes.txt")
    assert not after_command(agent)
    agent.commit("Add refunds", "refund.py")
    agent.answer("Partial refunds are in the billing API.")
    agent.prompt(OTHER_TASK)
    assert not after_command(agent)


def test_a_subagents_call_leaves_the_invitation_to_the_agent(agent):
    agent.prompt(TASK)
    agent.commit("Add refunds", "refund.py")
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {}}
    assert not agent.fire("PostToolUse", agent_id="sub", **call) and after_command(agent)


@pytest.mark.parametrize("why", ["script", "off", "off later", "metadata", "profile"])
def test_no_invitation_where_a_note_is_not_wanted(repo, agent, why):
    if why == "script":
        agent.env["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    elif why == "metadata":
        repo.write(".vault-memory.toml", 'wiki = "wiki"\ncapture = "metadata"\n')
    elif why == "profile":
        repo.write(".memory/profiles/claude.md", "---\nmemory: false\n---\n")
    agent.prompt(TASK)
    if why == "off":
        repo.run("off")
    agent.commit("Add refunds", "refund.py")
    if why == "off later":
        repo.run("off")
    assert not after_command(agent)


def test_the_hook_that_invites_imports_nothing_heavy(repo, agent):
    agent.prompt(TASK)
    agent.commit("Add refunds", "refund.py")
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {}}
    payload = json.dumps({"hook_event_name": "PostToolUse", "session_id": "a1", **call})
    done = repo.call(sys.executable, "-X", "importtime", PROGRAM, "hook", "claude", input=payload)
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "vault-memory note" in done.stdout
    assert not modules & {"subprocess", "sqlite3", "typing", "yaml", "jinja2", "hashlib"}
