"""An agent's commands inside a sandbox that may write only its own folder. Hooks run outside."""

import shlex
import subprocess
import sys
from functools import partial

import pytest
from conftest import Repo

UNSHARE = ("unshare", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc")


def can_make_a_sandbox():
    return sys.platform == "linux" and not subprocess.run([*UNSHARE, "true"]).returncode


pytestmark = pytest.mark.skipif(not can_make_a_sandbox(), reason="it needs Linux's namespaces")


def in_sandbox(repo, tree, folder, agent, *args):
    root, own = shlex.quote(str(repo.path)), shlex.quote(str(tree.path / folder))
    mounts = f"mount --bind {own} {own}; mount --rbind {root} {root}; "
    script = mounts + f'mount -o remount,bind,ro {root}; cd {own}; exec "$@"'
    command = (*UNSHARE, "sh", "-ec", script, "sh", tree.program, *args)
    return tree.call(*command, env=agent.env, spawn=True).stdout


@pytest.mark.parametrize("command", ["off", "forget --this-session", "forget codex:s"])
def test_an_agent_can_stop_its_capture_where_the_store_is_read_only(repo, command):
    repo.run("init", "--agent", "codex")
    agent = repo.agent("codex", "s1", cwd="wiki")
    agent.prompt("Add partial refunds to billing.")

    in_sandbox(repo, repo, "wiki", agent, *command.split())
    agent.shell(f"vault-memory {command}")
    agent.turn("Write to Quillfeather.", "The letter to Quillfeather is ready.")

    assert not repo.holds("Quillfeather") and repo.holds("refunds") == (command == "off")


@pytest.mark.parametrize("place", ["worktree", "subfolder"])
def test_note_resume_and_status_work_where_the_store_is_read_only(repo, place):
    repo.run("init", "--agent", "codex")
    tree, folder = repo, "wiki"
    if place == "worktree":
        tree, folder = Repo(repo.path.with_name("side")), ""
        repo.git("worktree", "add", tree.path)
    agent = tree.agent("codex", "s1", cwd=folder)

    inside = partial(in_sandbox, repo, tree, folder, agent)
    agent.prompt("Add partial refunds to billing.")
    assert inside("note", "Round half to even; password=Tr0ub4dor-77x") == "Noted in codex:s1.\n"
    (waiting,) = (tree.path / folder).glob(".vault-memory-*.tmp")
    assert "Tr0ub4dor" not in waiting.read_text() and tree.git("status", "--porcelain") == ""
    inside("draft", "codex:s1", "--as", "note", "--title", "Refunds", "--body", "They are partial.")
    assert "## This session so far" in inside("resume")
    assert "sandbox" in inside("status")

    agent.shell("vault-memory note …")

    assert "Note: Round half to even" in tree.out("resume")
    assert tree.json("review")[0]["title"] == "Refunds"
    assert not waiting.exists() and tree.json("status")["ok"]


def test_a_rule_is_proposed_where_the_store_is_read_only(repo):
    repo.run("init", "--agent", "codex")
    old = repo.json("rule", "Amounts are floats.")["id"]
    agent = repo.agent("codex", "s1", cwd="wiki")
    agent.prompt("From now on, never store money as floats.")

    told = in_sandbox(repo, repo, "wiki", agent, "rule", "Money is in cents.", "--replaces", old)
    agent.shell("vault-memory rule …")

    (proposal,) = [item for item in repo.json("review") if item["as"] == "preference"]
    assert proposal["id"] in told and proposal["replaces"] == old
