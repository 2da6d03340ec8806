"""A trunk is what git and the history say it is, whatever its name."""

import shutil
import time

import pytest
from conftest import Repo

from vault_tools import vault as vaults
from vault_tools.work.trunks import Trunks


def trunks(repo):
    return Trunks(vaults.find(str(repo.path))).names


def feature(repo, name, base, *merge):
    """Work on a new branch, and merge it back if some options for that are given."""
    repo.git("switch", "-c", name, base)
    repo.commit(f"Work on {name}", f"{name}.py")
    repo.git("switch", base)
    if merge:
        repo.git("merge", "--no-edit", *merge, name)


def clone(repo, *options):
    repo.git("clone", *options, ".", "../copy")
    return Repo(repo.path.parent / "copy")


def test_the_first_branch_is_the_trunk_under_any_name(make, plain):
    assert trunks(make("empty", "-b", "v2")) == ["v2"]
    plain.git("branch", "-m", "staging")
    for name in ("main", "develop"):
        feature(plain, name, "staging")
    assert trunks(plain) == ["staging"]


def test_a_clone_takes_the_remotes_word_whichever_branch_it_starts_on(plain):
    plain.git("branch", "-m", "release/2")
    feature(plain, "refunds", "release/2")
    assert trunks(clone(plain, "--branch", "refunds")) == ["release/2"]


def test_the_oldest_branch_stands_in_once_the_first_commit_has_left_the_reflog(plain):
    plain.commit("Second")
    plain.git("reflog", "delete", "main@{1}")
    plain.git("switch", "-c", "refunds")
    plain.commit("Third")
    assert trunks(plain) == ["main"]


def test_a_repository_without_reflogs_has_a_trunk(plain):
    shutil.rmtree(plain.path / ".git/logs")
    assert trunks(plain) == ["main"]


@pytest.mark.parametrize("merge", ["--ff", "--no-ff"])
def test_a_branch_that_others_go_into_is_a_trunk(plain, merge):
    plain.git("switch", "-c", "next")
    feature(plain, "refunds", "next", merge)
    assert trunks(plain) == ["main"]
    feature(plain, "avatars", "next", merge)
    assert trunks(plain) == ["main", "next"]


def test_a_feature_stays_one_through_experiments_and_a_stay_on_staging(plain):
    plain.git("branch", "staging")
    plain.git("switch", "-c", "refunds")
    for name in ("try-1", "try-2"):
        feature(plain, name, "refunds")
    for number, target in enumerate(("staging", "staging", "main")):
        plain.git("switch", "refunds")
        plain.commit("Refund", f"{number}.py")
        plain.git("switch", target)
        plain.git("merge", "--no-ff", "--no-edit", "refunds")
    assert trunks(plain) == ["main"]


def test_a_branch_that_takes_squashed_pull_requests_is_a_trunk_and_its_features_are_not(plain):
    for number in (1, 2):
        plain.commit(f"Earlier work (#{number})")
    plain.git("branch", "unstarted")
    plain.git("switch", "-c", "next")
    for number in (3, 4):
        plain.commit(f"Later work (#{number})")
    plain.git("switch", "main")
    copy = clone(plain)
    for command in ("unstarted", "next", "--track -c refunds origin/next"):
        copy.git("switch", *command.split())
    assert trunks(copy) == ["main", "next"]


def test_main_is_still_a_trunk_beside_an_orphan_once_its_reflog_has_expired(plain):
    plain.commit("Second")
    plain.git("reflog", "delete", "main@{1}")
    plain.git("switch", "--orphan", "pages")
    plain.commit("Publish", "index.html")
    assert sorted(trunks(plain)) == ["main", "pages"]


def test_a_bare_clone_names_its_own_default(plain):
    plain.git("branch", "refunds")
    bare = clone(plain, "--bare")
    bare.git("worktree", "add", "../tree", "refunds")
    tree = Repo(plain.path.parent / "tree")
    tree.commit("Refund")
    assert trunks(tree) == ["main"]


def test_a_renamed_default_is_a_trunk_before_the_remotes_head_follows(plain):
    copy = clone(plain)
    copy.git("branch", "-m", "stable")
    assert trunks(copy) == ["main", "stable"]


def test_a_trunk_stays_one_in_every_worktree_and_after_it_is_deleted(repo):
    repo.git("switch", "-c", "next")
    for name in ("refunds", "avatars"):
        feature(repo, name, "next", "--ff")
    assert trunks(repo) == ["main", "next"]
    repo.git("branch", "-D", "main")
    repo.git("worktree", "add", "../tree", "refunds")
    assert {"main", "next"} == set(trunks(Repo(repo.path.parent / "tree")))


def test_a_card_goes_by_the_sessions_that_it_showed_when_its_branch_becomes_a_trunk(repo):
    inbox = "wiki/Memory inbox.md"
    repo.git("switch", "-c", "next")
    repo.record(
        "1", ("prompt", "Add a walrus export."), ("answer", "The walrus export is written.")
    )
    repo.record("2", ("prompt", "Crop the avatars."), ("answer", "Avatars are cropped square."))
    repo.run("review", "--note", "--all")
    shown = repo.read(inbox)
    assert "walrus" in shown
    repo.write(".git/vault-memory/trunks", "\ufeffnext\r\n\r\nmain\r\n")

    repo.edit(inbox, "[ ] Dismiss", "[x] Dismiss")
    assert "tick again" in repo.out("review", "--apply", code=1)
    assert len(repo.json("review", "--all")) == 2

    repo.write(inbox, shown.replace("Kind: note", "Kind: decision"))
    repo.run("forget", "x:1")
    assert "walrus" not in repo.read(inbox)


def test_a_new_clone_learns_it_from_the_merges(plain):
    plain.git("switch", "-c", "next")
    for name in ("refunds", "avatars"):
        feature(plain, name, "next", "--no-ff")
    plain.git("switch", "main")
    copy = clone(plain)
    copy.git("switch", "next")
    assert trunks(copy) == ["main", "next"]


def test_a_branch_that_goes_on_after_being_merged_is_a_trunk(plain):
    plain.git("branch", "hotfix")
    for number, expected in enumerate((["main"], ["main"], ["main", "hotfix"])):
        plain.git("switch", "hotfix")
        plain.commit("Mend", f"{number}.py")
        plain.git("switch", "main")
        plain.git("merge", "--no-ff", "-m", f"Merge pull request #{number} from a/hotfix", "hotfix")
        assert trunks(plain) == expected


def test_a_feature_that_keeps_up_with_its_trunk_stays_a_feature(plain):
    feature(plain, "refunds", "main")
    for number in range(3):
        plain.commit("Other work", f"{number}.py")
        plain.git("switch", "refunds")
        plain.git("merge", "--no-edit", "main")
        plain.git("switch", "main")
    assert trunks(plain) == ["main"]


@pytest.mark.parametrize(
    ("command", "is_one_thread"),
    [("branch -m staging", False), ("branch -m v2", False), ("switch -c dev", True)],
)
def test_the_block_and_the_queue_agree_on_what_is_the_same_work(repo, command, is_one_thread):
    repo.git(*command.split())
    sessions = (
        (20, "Migrate the invoices table to partitions.", "The invoices table is partitioned."),
        (0, "Write the onboarding guide for merchants.", "The onboarding guide is written."),
    )
    for days, request, report in sessions:
        then = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days * 86_400 - 60))
        repo.record(str(days), ("prompt", request), ("answer", report), time=then)
    assert ("Migrate" in repo.out("resume").partition("## Reports")[0]) == is_one_thread
    assert len(repo.json("review", "--all")) == (1 if is_one_thread else 2)
