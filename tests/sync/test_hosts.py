"""Hosts differ in the refs that they take, in their hash, and in how they refuse."""

import shutil

import pytest
from clones import clone, everything_on, memory_refs, objects, remote_for, sessions, work
from server import PASSWORD, serving

ONLY_BRANCHES = 'case $1 in refs/heads/*) ;; *) echo "Only branches here."; exit 1 ;; esac'
BANNER = """cat <<'END'

==========================================

   \033[31mThe storage quota of this account
   is used up.\033[0m

   See the billing page, or ask an owner.

==========================================
END
exit 1"""


def hook(repo, remote, name, script):
    return repo.write(remote / "hooks" / name, f"#!/bin/sh\n{script}\n", 0o755)


def exchange_and_forget(repo, remote):
    """Take two machines through all that needs the remote, and return the second."""
    work(repo, "tax")
    work(repo, "walrus")
    assert repo.json("sync", "--remote", remote)["warnings"] == []
    desktop = clone(repo, "desktop", remote)
    work(desktop, "duty")
    desktop.run("forget", "x:walrus")
    for machine in (desktop, repo):
        assert machine.json("sync")["warnings"] == []
    assert sessions(repo) == sessions(desktop) == {"x:tax", "x:duty"}
    assert b"walrus" not in objects(remote, reachable=True) + everything_on(repo)
    assert repo.out("sync") == "Sent nothing. Received nothing.\n"
    return desktop


def test_a_host_that_takes_only_branches_gets_a_branch(repo):
    remote = remote_for(repo)
    veto = hook(repo, remote, "update", ONLY_BRANCHES)
    desktop = exchange_and_forget(repo, remote)
    (branch,) = memory_refs(repo, remote)
    assert branch.startswith("refs/heads/vault-memory/")

    veto.unlink()
    work(desktop, "fees")
    desktop.run("sync")
    assert memory_refs(repo, remote) == [branch]


def test_machines_on_a_branch_join_a_ref_that_an_earlier_release_makes(repo):
    remote = remote_for(repo)
    veto = hook(repo, remote, "update", ONLY_BRANCHES)
    work(repo, "walrus")
    repo.run("sync", "--remote", remote)
    veto.unlink()
    (branch,) = memory_refs(repo, remote)
    ref = branch.replace("heads/", "")
    repo.git("update-ref", ref, branch, cwd=remote)

    repo.run("forget", "x:walrus")
    repo.run("sync")

    assert memory_refs(repo, remote) == [ref] and b"walrus" not in objects(remote)


def test_a_memory_stays_at_the_ref_that_earlier_releases_know(repo):
    remote = remote_for(repo)
    repo.run("sync", "--remote", remote)
    hook(repo, remote, "update", ONLY_BRANCHES)
    work(repo, "tax")
    assert "Only branches here" in repo.run("sync", code=1).stderr
    first = repo.git("rev-parse", "HEAD")
    assert memory_refs(repo, remote) == [f"refs/vault-memory/{first}/memory"]


@pytest.mark.parametrize("capture", ["full", "metadata"])
def test_a_sha256_remote_is_followed(repo, capture):
    remote = remote_for(repo, "--object-format=sha256")
    exchange_and_forget(repo, remote)
    box = clone(repo, "box")
    if capture == "metadata":
        box.write(".vault-memory.toml", 'wiki = "wiki"\ncapture = "metadata"\n')
    box.run("checkpoint", "backfill", "rows up to 41000")
    box.run("sync", "--remote", remote)
    repo.run("sync")
    assert repo.json("checkpoint")[0]["name"] == "backfill"
    assert box.holds("Add tax") == (capture == "full")


def test_a_remote_that_is_converted_to_sha256_revives_nothing(repo):
    remote = remote_for(repo)
    rule = repo.write(".memory/rules/mine.md", "Never round twice.\n")
    repo.run("sync", "--remote", remote)
    export = repo.call("git", "fast-export", "--all", cwd=remote).stdout
    shutil.rmtree(remote)
    repo.git("fast-import", input=export, cwd=remote_for(repo, "--object-format=sha256"))
    rule.unlink()

    assert repo.json("sync")["received"] == 0
    assert not rule.exists() and b"round twice" not in objects(remote, reachable=True)


@pytest.mark.parametrize("made_with", [["--bare", "shop.git"], ["stick"]])
def test_a_path_may_have_the_projects_name_or_be_a_checkout(repo, made_with):
    repo.git("init", *made_with, cwd="..")
    work(repo, "tax")
    assert repo.json("sync", "--remote", f"../{made_with[-1]}")["warnings"] == []
    assert sessions(clone(repo, "desktop", f"../{made_with[-1]}")) == {"x:tax"}


def test_a_refusal_is_passed_on_whole(repo):
    remote = remote_for(repo)
    hook(repo, remote, "pre-receive", BANNER)
    reason = (
        "The storage quota of this account is used up. See the billing page, or ask an owner; "
        "pre-receive hook declined"
    )
    assert repo.run("sync", "--remote", remote, code=1).stderr.endswith(f"memory.git: {reason}\n")
    assert reason in repo.json("status")["warnings"][0]


def test_the_default_branch_says_once_what_the_remote_holds(repo):
    remote = remote_for(repo, "--initial-branch=trunk")
    repo.git("remote", "add", "origin", "git@host.invalid:acme/memory.git")  # It has the same name.
    repo.run("sync", "--remote", remote)
    desktop = clone(repo, "desktop")
    desktop.git("remote", "set-url", "origin", "git@host.invalid:acme/memory.git")
    desktop.run("sync", "--remote", remote)

    assert "do not delete or publish" in repo.git("show", "HEAD:README.md", cwd=remote)
    assert repo.git("rev-list", "--count", "--branches", cwd=remote) == "1"

    shutil.rmtree(remote)
    remote_for(repo)
    repo.run("sync")
    assert "not empty" in repo.git("show", "HEAD:README.md", cwd=remote)


def test_a_readme_that_the_host_made_is_kept_beside_ours(repo, make):
    remote, starter = remote_for(repo), make("starter")
    starter.commit("Initial commit", "README.md")
    starter.git("push", remote, "main")
    repo.run("sync", "--remote", remote)
    clone(repo, "desktop", remote)
    changed = repo.git("log", "--format=", "--name-status", cwd=remote).split()
    assert changed == ["A", "README.memory.md", "A", "README.md"]


def test_a_host_that_refuses_the_readme_still_takes_memory_and_is_asked_once(repo):
    remote = remote_for(repo)
    hook(repo, remote, "update", '[ "$1" != refs/heads/main ] || { echo Protected.; exit 1; }')
    (warning,) = repo.json("sync", "--remote", remote)["warnings"]
    assert "may look empty" in warning and "Protected" in warning
    assert repo.json("sync")["warnings"] == [] and memory_refs(repo, remote)


@pytest.mark.parametrize("options", [[], ["--autostash"]])
def test_a_pull_that_rebases_syncs_once_whatever_it_brings(repo, options):
    remote = remote_for(repo)
    desktop = clone(repo, "desktop")
    desktop.run("sync", "--remote", remote, "--auto", "on")
    desktop.commit("Not pushed", "a.py")
    desktop.commit("Nor is this", "b.py")
    if options:
        desktop.write("a.py", "uncommitted\n")
        desktop.run("sync")
    away = remote.rename(remote.with_name("away"))  # Each attempt now says so.
    for brings_a_commit in (False, True):
        if brings_a_commit:
            repo.commit("Upstream", "c.py")
        assert desktop.call("git", "pull", "--rebase", *options).stderr.count("not synced") == 1

    away.rename(remote)
    work(desktop, "tax")
    desktop.git("pull", "--rebase", *options)
    assert b"Add tax" in objects(remote)
    assert (b"main a.py" in objects(remote, reachable=True)) == bool(options)


def test_following_a_push_takes_credentials_from_git_askpass_and_opens_no_dialog(repo):
    remote = remote_for(repo)
    script = f"#!/bin/sh\ncase $1 in Username*) echo me ;; *) echo {PASSWORD} ;; esac\n"
    askpass = str(repo.write(repo.home / "askpass", script, 0o755))
    desktop = clone(repo, "desktop")
    with serving(remote) as server:
        url = server.top + remote.name
        desktop.run("sync", "--remote", url, "--auto", "on", env={"GIT_ASKPASS": askpass})
        work(desktop, "tax")
        assert "not synced" in desktop.call("git", "pull", env={"SSH_ASKPASS": askpass}).stderr
        pushed = desktop.call("git", "push", "origin", "main:side", env={"GIT_ASKPASS": askpass})
    assert "Sent 1 session" in pushed.stderr
