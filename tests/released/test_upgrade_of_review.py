"""The migration of what a person reviews: the inbox, candidates, drafts and rules."""

import itertools
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from conftest import Repo
from releases import SAME_COMMIT_IDS, restore

from vault_tools.memory import tombstones
from vault_tools.review import cards

HERE = Path(__file__).parent
INBOX = "wiki/Memory inbox.md"
KEPT_RULE = "Always keep the changelog current."
# As the first release wrote a correction. It answered turn 1 of claude:a1.
CORRECTION = """\
---
format: 1
id: "fb-0123456789"
kind: "correction"
review: "pending"
session: "claude:a1"
started: 2026-12-26T08:58:39
updated: 2026-12-26T08:58:39
count: 1
seen: "066385a593e96713b5"
---
> No, that's wrong.

## In reply to

> The worker retries now, but it never gives up.
"""
# As sitecustomize, this stops our process at the nth file that it replaces: by a kill, or as a
# full disk does.
FAULTS = """\
import errno, os, signal, sys
left = int(os.environ["FAIL_AT"])
def watch(event, args):
    global left
    if event == "os.rename" and str(args[0]).endswith(".tmp"):
        left -= 1
        if left <= 0 and os.environ["FAULT"] == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if left <= 0:
            raise OSError(errno.ENOSPC, "No space left on device")
sys.addaudithook(watch)
"""


def released(make, name):
    repo = make()
    repo.commit("Start", env=SAME_COMMIT_IDS)
    restore(repo, HERE / name)
    return repo


@pytest.fixture
def first(make):
    """A store of the first release, with one card reworded and another given a new title."""
    repo = released(make, "format-1")
    repo.write(".memory/feedback/fb-0123456789.md", CORRECTION)
    repo.edit(INBOX, "> Amounts", "> My amounts")
    repo.edit(INBOX, "Title: Ajoute les remboursements partiels à l'API", "Title: Remboursements")
    return repo


def migrated(repo):
    """Return what the steps change."""
    header, sections = cards.split(repo.read(INBOX))
    return {
        "is_renewed": "Your next commit" not in header and "publish: false" in header,
        "edits": [(card.is_edited, card.is_reworded) for card in sections],
        "reply_to": re.findall("reply_to: (.*)", repo.read(".memory/feedback/fb-0123456789.md")),
        "copies": len(list(repo.path.glob(".memory/rules/*.md"))),
    }


WHOLE = {
    "is_renewed": True,
    "edits": [(False, False), (True, True), (True, False)],
    "reply_to": ["1"],
    "copies": 1,
}


def test_only_what_a_person_changed_in_the_inbox_counts_as_changed(first):
    first.run("list", "rules")
    assert migrated(first) == WHOLE
    first.run("review", "--note")
    assert "> My amounts" in first.read(INBOX) and "Title: Remboursements" in first.read(INBOX)


def test_instructions_that_a_person_added_to_stay(first):
    first.edit(INBOX, "Git ignores", "Ask Quillfeather first.\nGit ignores")
    first.run("review", "--note")
    assert "Ask Quillfeather first." in first.read(INBOX)


def test_a_commit_that_carries_out_an_old_tick_takes_none_of_the_card_for_typing(first):
    first.edit(INBOX, "[ ] Dismiss", "[x] Dismiss")
    first.commit("Anything")
    assert "> Never use floats for money." not in first.read(INBOX)


def test_an_old_correction_loses_the_report_of_a_forgotten_turn(first):
    first.run("forget", "claude:a1#1")
    assert not first.holds("never gives up") and first.holds("No, that's wrong.")


def test_an_old_correction_that_comes_from_the_remote_loses_it_too(make, tmp_path):
    repo = released(make, "82ee6f1")
    repo.run("list", "rules")
    tree = shutil.copytree(HERE / "82ee6f1/remote", tmp_path / "tree")
    correction = CORRECTION.partition("> The worker")[0].replace("26T08:58:39", "31T02:51:39")
    (tree / "feedback/fb-0123456789.md").write_text(f"{correction}> Partial refunds are in, cap…\n")
    remote = make("memory.git", "--bare")
    remote.git(f"--work-tree={tree}", "add", "-A")
    commit = remote.git("commit-tree", "-m", "", remote.git("write-tree"))
    remote.git("update-ref", f"refs/vault-memory/{repo.git('rev-parse', 'HEAD')}/memory", commit)
    repo.commit("Add the refund model", env=SAME_COMMIT_IDS)
    repo.run("sync")
    repo.run("forget", "claude:a1#1")
    assert repo.json("show", "fb-0123456789")["context"] == ""


def test_a_rule_of_the_first_release_holds_on_a_branch_without_its_note(first):
    first.git("switch", "-c", "feat")
    first.commit("Keep a rule")
    first.run("list", "rules")
    first.git("switch", "main")
    assert [rule["text"] for rule in first.json("list", "rules")] == [KEPT_RULE]


def test_a_draft_that_was_proposed_again_is_not_taken_for_the_forgotten_one(make):
    repo = released(make, "82ee6f1")
    name = tombstones.names_for("draft-9280b8cb68")[tombstones.FORGOT]
    repo.write(f".memory/forgotten/{name}", "forgot 2026-12-31T02:00:00\n")
    (draft,) = [item for item in repo.json("review") if item["kind"] == "draft"]
    assert draft["title"] == "Refunds round half to even" and draft["id"] != "draft-9280b8cb68"


def test_a_rule_that_was_forgotten_in_format_1_can_be_said_again(make):
    repo = released(make, "format-1")
    (repo.path / ".memory/feedback/fb-76e6aafc5c.md").unlink()
    repo.write(f".memory/forgotten/{tombstones.names_for('fb-76e6aafc5c')[tombstones.FORGOT]}", "")
    repo.record("2", ("prompt", "No, never use floats for money."))
    assert [one["session"] for one in repo.json("list", "feedback")] == ["x:2"]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_the_next_command_finishes_after_a_fault_at_any_step(first, home, tmp_path, fault):
    (home / "sitecustomize.py").write_text(FAULTS)
    for step in itertools.count(1):
        copy = Repo(shutil.copytree(first.path, tmp_path / f"copy{step}"))
        env = {"PYTHONPATH": str(home), "FAIL_AT": str(step), "FAULT": fault}
        done = copy.run("list", "rules", env=env, code=None)
        assert done.returncode in (0, 1, -signal.SIGKILL)
        was_finished = (copy.path / ".memory/format").exists()
        copy.run("list", "rules")
        assert migrated(copy) == WHOLE and "> My amounts" in copy.read(INBOX), step
        if was_finished:
            break
    assert step > 4
