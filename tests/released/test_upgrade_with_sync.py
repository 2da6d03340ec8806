"""A store and a remote that commit 82ee6f1 wrote open whole. Its capture was left switched off.

`remote` holds the files of the remote's commit, with a session that the store has yet to receive.
"""

import json
from pathlib import Path

import pytest
from conftest import Repo
from releases import SAME_COMMIT_IDS, as_read, assert_holds, assert_init_renews, restore

RELEASED = Path(__file__).parent / "82ee6f1"


@pytest.fixture
def upgraded(make):
    repo = make()
    first = repo.git("rev-parse", repo.commit("Start", env=SAME_COMMIT_IDS))
    repo.commit("Add the refund model", env=SAME_COMMIT_IDS)
    restore(repo, RELEASED)
    remote = make("memory.git", "--bare")
    remote.git(f"--work-tree={RELEASED / 'remote'}", "add", "-A")
    commit = remote.git("commit-tree", "-m", "", remote.git("write-tree"))
    remote.git("update-ref", f"refs/vault-memory/{first}/memory", commit)
    return repo


def test_commands_answer_as_they_did_and_notes_only_gain_their_tags(upgraded):
    notes = as_read(upgraded)

    for command, answer in json.loads((RELEASED / "answers.json").read_bytes()).items():
        assert_holds(upgraded.json(*command.split()), answer)

    assert as_read(upgraded) == notes
    upgraded.run("init")
    state = upgraded.json("status")
    assert (state["capture"], state["problems"]) == ("off", [])


def test_status_asks_for_init_which_leaves_what_a_new_clone_gets(upgraded, make):
    assert_init_renews(upgraded, make("new"))


def test_its_hooks_carry_out_the_tick_and_give_all_that_was_stored(upgraded):
    upgraded.run("on")

    block = upgraded.agent("claude", "a2").start()

    for fact in (
        "Always answer me in French.",
        "Never use floats for money.",
        "Ask finance about half cents.",
        "Decisions in the wiki: Refunds round half to even",
        "rows up to 41000 done",
    ):
        assert fact in block


def test_the_clone_goes_on_syncing_and_a_new_one_joins_its_memory(upgraded):
    desktop = Repo(upgraded.path.with_name("new"))
    remote = upgraded.path.with_name("memory.git")
    upgraded.git("clone", ".", desktop.path)
    desktop.run("init")

    assert desktop.json("sync", "--remote", remote)["warnings"] == []
    assert upgraded.json("sync")["warnings"] == []

    for machine in (upgraded, desktop):
        assert {one["id"] for one in machine.json("list", "sessions")} == {"claude:a1", "codex:d1"}
        note = machine.read(machine.note_of("claude:a1"))
        assert "capped by the amount captured" in note and "Ask finance" in note
        assert machine.json("review")[0]["title"] == "Refunds round half to even"
        assert len(machine.json("list", "rules")) == 2
        assert machine.json("profile", "codex")["notes"] == "Ask before you add a dependency."
