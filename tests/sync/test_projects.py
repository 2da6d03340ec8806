"""Projects are told apart by more than their first commit."""

import json
import re
import shutil

import pytest
from clones import clone, memory_refs, remote_for, sessions, work
from conftest import Repo


@pytest.fixture
def remote(repo):
    return remote_for(repo)


def from_starter(starter, name, *, own_origin=True):
    project = clone(starter, name)
    project.commit(f"Begin the {name}", f"{name}.py")
    if own_origin:
        project.git("remote", "set-url", "origin", f"git@host.invalid:me/{name}.git")
    work(project, name)
    return project


def offered(message):
    return re.search(r"--project (\w[\w-]+)`", message)[1]


def as_an_earlier_release(machine, remote):
    """Make its choices and its note on the remote what they were before they told of the clone."""
    choices = json.loads(machine.read(".git/vault-memory/sync.json"))
    kept = {name: choices[name] for name in ("url", "project", "name", "auto")}
    machine.write(".git/vault-memory/sync.json", json.dumps(kept))
    ref, tree = f"refs/vault-memory/{choices['project']}/memory", machine.home / "tree"
    machine.git("init", tree)
    machine.git("fetch", remote, ref, cwd=tree)
    machine.git("checkout", "-f", "FETCH_HEAD", cwd=tree)
    of_the_clone = r"(?m)^(folder|place|origin|agreed|commits|authored|trees):.*\n"
    for note in [*tree.glob("machines/*"), *machine.path.glob(".memory/machines/*")]:
        note.write_text(re.sub(of_the_clone, "", note.read_text()))
    machine.git("commit", "--amend", "-am", "Earlier", cwd=tree)
    machine.git("push", "-f", remote, f"HEAD:{ref}", cwd=tree)


def test_two_projects_from_one_starter_each_have_their_own_memory(repo, remote):
    bank, bakery = from_starter(repo, "bank"), from_starter(repo, "bakery")
    bank.run("sync", "--remote", remote)
    assert "a memory of its own" in bakery.out("sync", "--remote", remote)
    second = clone(bakery, "laptop")
    second.git("remote", "set-url", "origin", "https://host.invalid/me/bakery")
    second.run("sync", "--remote", remote)
    second.run("forget", "x:bakery")
    work(second, "flour")
    for machine in (second, bank, bakery):
        machine.run("sync")
    assert (sessions(bank), sessions(bakery)) == ({"x:bank"}, {"x:flour"})


@pytest.mark.parametrize("answer", ["same", "new"])
def test_where_it_cannot_be_told_a_person_settles_it(repo, remote, answer):
    bank, bakery = (from_starter(repo, name, own_origin=False) for name in ("bank", "bakery"))
    bank.run("sync", "--remote", remote)
    asked = bakery.run("sync", "--remote", remote, code=1).stderr
    assert "bank, on " in asked and not bakery.holds("Add bank")
    assert "bank, on " in bakery.run("sync", "--remote", remote, "--project", "b", code=2).stderr

    bakery.run(
        "sync", "--remote", remote, "--project", "new" if answer == "new" else offered(asked)
    )

    assert sessions(bakery) == ({"x:bakery"} if answer == "new" else {"x:bank", "x:bakery"})


def test_clones_that_part_ways_after_set_up_are_stopped_until_a_person_says(repo, remote):
    bank, bakery = (clone(repo, name, remote) for name in ("bank", "bakery"))
    for project in (bank, bakery):
        project.git("remote", "set-url", "origin", f"git@host.invalid:me/{project.path.name}.git")
        project.commit("Begin", f"{project.path.name}.py")
        work(project, project.path.name)
    bank.run("sync")
    asked = bakery.run("sync", code=1).stderr
    assert sessions(bakery) == {"x:bakery"}
    bakery.run("sync", "--project", "new", env={"CLAUDECODE": "1"}, code=1)

    bakery.run("sync", "--project", offered(asked))

    assert bank.json("sync")["warnings"] == [] and sessions(bank) == {"x:bank", "x:bakery"}


@pytest.mark.parametrize("answer", ["same", "new"])
def test_a_copy_of_the_folder_with_an_origin_of_its_own_is_asked(repo, remote, answer):
    repo.run("sync", "--remote", remote)
    bakery = Repo(shutil.copytree(repo.path, repo.path.with_name("bakery")))
    bakery.git("remote", "add", "origin", "git@host.invalid:me/bakery.git")
    work(bakery, "flour")
    asked = bakery.run("sync", code=1).stderr
    bakery.run("sync", "--project", "new" if answer == "new" else offered(asked))
    repo.run("sync")
    assert sessions(repo) == (set() if answer == "new" else {"x:flour"})


def test_a_project_that_moves_to_another_host_goes_on_syncing(repo, remote):
    laptop, desktop = (clone(repo, name, remote) for name in ("laptop", "desktop"))
    laptop.git("remote", "set-url", "origin", "git@host.invalid:me/moved.git")
    laptop.commit("Carry on", "a.py")
    work(laptop, "tax")
    assert [machine.json("sync")["warnings"] for machine in (laptop, desktop)] == [[], []]
    assert sessions(desktop) == {"x:tax"}


def rewrite_history(repo):
    repo.git("checkout", "--orphan", "fresh")
    repo.git("commit", "-m", "First public commit")
    repo.git("branch", "-M", "main")


def take_a_file_out_of_every_commit(repo):
    remove = ("--index-filter", "git rm -q --cached --ignore-unmatch wiki/Billing.md")
    repo.git("filter-branch", *remove, env={"FILTER_BRANCH_SQUELCH_WARNING": "1"})
    repo.git("update-ref", "-d", "refs/original/refs/heads/main")


def clone_afresh(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    return clone(repo, "desktop")


@pytest.mark.parametrize("rewrite", [rewrite_history, take_a_file_out_of_every_commit])
@pytest.mark.parametrize("has_synced_since", [True, False])
def test_a_rewritten_history_keeps_one_memory(repo, remote, rewrite, has_synced_since):
    repo.commit("Add the ledger", "ledger.py")
    work(repo, "tax")
    repo.run("sync", "--remote", remote)
    rewrite(repo)
    repo.commit("Carry on", "tax.py")
    if has_synced_since:
        repo.run("sync")
    desktop = clone_afresh(repo)
    work(desktop, "duty")

    assert desktop.json("sync", "--remote", remote)["warnings"] == []

    assert repo.json("sync")["warnings"] == [] and len(memory_refs(repo, remote)) == 1
    assert sessions(desktop) == sessions(repo) == {"x:tax", "x:duty"}


def test_another_project_at_the_same_origin_is_not_taken_for_a_rewritten_one(repo, remote):
    work(repo, "tax")
    repo.run("sync", "--remote", remote)
    repo.write("wiki/Billing.md", "# Baking\n")
    repo.git("add", "wiki")
    rewrite_history(repo)
    assert "cannot tell" in clone_afresh(repo).run("sync", "--remote", remote, code=1).stderr


def test_a_rewritten_history_at_a_new_origin_is_asked_about(repo, remote, tmp_path):
    repo.git("remote", "add", "origin", "git@host.invalid:me/private.git")
    repo.run("sync", "--remote", remote)
    rewrite_history(repo)
    public = clone_afresh(repo)
    public.git("remote", "set-url", "origin", "git@host.invalid:me/public.git")
    (tmp_path / "elsewhere").mkdir()
    public.path = public.path.rename(tmp_path / "elsewhere" / repo.path.name)
    assert "cannot tell" in public.run("sync", "--remote", remote, code=1).stderr


def test_a_split_that_an_earlier_release_made_is_reported_and_can_be_mended(repo, remote):
    work(repo, "tax")
    repo.run("sync", "--remote", remote)
    as_an_earlier_release(repo, remote)
    rewrite_history(repo)
    desktop = clone(repo, "desktop")
    assert "a memory of its own" in desktop.out("sync", "--remote", remote)

    (warning,) = repo.json("sync")["warnings"]
    assert warning in repo.json("status")["warnings"]
    assert repo.json("sync", "--project", offered(warning))["warnings"] == []
    desktop.run("sync")
    assert sessions(desktop) == {"x:tax"}
    assert len(memory_refs(repo, remote)) == 1


def test_a_memory_of_an_earlier_release_is_known_by_the_commits_that_it_recorded(repo, remote):
    bank, bakery = from_starter(repo, "bank"), from_starter(repo, "bakery")
    bank.run("sync", "--remote", remote)
    as_an_earlier_release(bank, remote)
    assert "cannot tell" in bakery.run("sync", "--remote", remote, code=1).stderr
    laptop = clone(bank, "laptop")
    laptop.git("remote", "remove", "origin")
    laptop.run("sync", "--remote", remote)
    assert sessions(laptop) == {"x:bank"} and bank.json("sync")["warnings"] == []


def test_projects_that_an_earlier_release_joined_go_on_syncing_and_are_warned(repo, remote):
    bank, bakery = from_starter(repo, "bank"), from_starter(repo, "bakery")
    bank.run("sync", "--remote", remote)
    as_an_earlier_release(bank, remote)
    bakery.write(".git/vault-memory/sync.json", bank.read(".git/vault-memory/sync.json"))
    bank.run("sync")
    (warning,) = bakery.json("sync")["warnings"]
    assert "--project new" in warning and sessions(bakery) == {"x:bank", "x:bakery"}
