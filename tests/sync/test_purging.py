"""Erased text leaves our git objects at once, and a remote that is a path at the next sync."""

import os
import random
import re
import subprocess
import sys
import time

import pytest
from clones import clone, everything_on, objects, remote_for, sessions, work

RULE = "Never name the walrus in commits."
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell's pipes")


@pytest.fixture
def remote(repo):
    repo.record("1", ("prompt", "Add tax to billing."), ("answer", "Tax is in."), time="2026-01-05")
    repo.record("1", ("prompt", f"Add a walrus. {RULE}"), ("answer", "The walrus is in."))
    remote = remote_for(repo)
    repo.run("sync", "--remote", remote)
    return remote


def assert_whole(repo, remote):
    repo.git("fsck", "--strict", "--no-dangling", cwd=remote)


@pytest.mark.parametrize(
    "erasure", ["forget x:1", "forget x:1#2", "prune --older-than 2099-01-01 --all --yes"]
)
def test_it_leaves_this_clone_at_once_though_the_remote_is_gone(repo, remote, erasure):
    repo.record("1", ("note", "The walrus wants cash."))
    repo.run("sync")
    note = repo.path / repo.note_of("x:1")
    note.rename(note.with_name("walrus.md" if erasure == "forget x:1" else note.name))
    repo.run("sync")
    away = remote.rename(remote.with_name("away"))

    repo.run(*erasure.split())

    assert b"walrus" not in everything_on(repo)
    away.rename(remote)
    assert repo.json("sync")["received"] == 0
    assert b"walrus" not in everything_on(repo) + objects(remote)
    assert_whole(repo, remote)


def test_an_agent_that_forgets_its_own_session_purges_too(repo, remote):
    agent = repo.agent("claude", "a1")
    agent.turn("Work out the offer for Marrowgate.", "It is drafted.")
    repo.run("sync")
    repo.run("forget", "--this-session", env=agent.env)
    assert b"Marrowgate" not in everything_on(repo)


def test_a_line_that_a_person_deletes_leaves_every_object_at_the_next_sync(repo, remote):
    repo.record("1", ("note", "The heron wants cash."))
    repo.run("sync")
    note = repo.note_of("x:1")
    repo.write(note, re.sub(r"(?m)^.*heron.*\n", "", repo.read(note)))
    repo.run("sync")
    assert b"heron" not in everything_on(repo) + objects(remote)


def test_a_sync_that_is_refused_does_not_bring_it_back(repo, remote):
    repo.run("forget", "x:1#2")
    repo.write(remote / "hooks/pre-receive", "#!/bin/sh\nexit 1\n", 0o755)
    repo.run("sync", code=1)
    assert b"walrus" not in everything_on(repo)


def test_a_clone_that_keeps_only_metadata_still_takes_its_older_text_off_the_remote(repo, remote):
    repo.write(".vault-memory.toml", 'wiki = "wiki"\ncapture = "metadata"\n')
    repo.run("sync")
    repo.run("forget", "x:1#2")
    assert b"walrus" not in everything_on(repo)
    repo.run("sync")
    assert b"walrus" not in objects(remote) and b"Tax is in" in objects(remote)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_SEEDS", 3))))
def test_edits_merge_after_two_purges_as_they_would_have_without(repo, remote, seed):
    chance = random.Random(seed)
    work(repo, "heron")
    paths = [".memory/rules/mine.md", repo.note_of("x:1")]
    for number, path in enumerate(paths):
        start = repo.read(path) + "\n## Mine\n\n" if number else ""
        repo.write(path, start + "".join(f"- line{number}{n}x\n" for n in range(8)))
    unwanted = repo.write(".memory/rules/unwanted.md", "Always round twice.\n")
    repo.run("sync")
    desktop = clone(repo, "desktop", remote)

    expected = {f"line{number}{n}x" for number in range(2) for n in range(8)}
    for step, word in enumerate(chance.sample(sorted(expected), 6)):
        machine, path = chance.choice([repo, repo, desktop]), paths[int(word[4])]
        machine.edit(path, f"- {word}\n", "")
        expected.remove(word)
        if step == 2:
            repo.run("forget", "x:heron")
    desktop.record("1", ("prompt", "Add duty to billing."), ("answer", "Duty is in."))
    desktop.write(paths[0], desktop.read(paths[0]) + "\nAnd line99x.\n")
    desktop.run("sync")
    unwanted.unlink()
    repo.run("forget", "x:1#2")
    assert not re.search(b"walrus|heron", everything_on(repo))

    for machine in (repo, desktop):
        assert machine.json("sync")["conflicts"] == []
        found = re.findall(r"line\d+x", "".join(machine.read(path) for path in paths))
        assert sorted(found) == sorted(expected | {"line99x"})
        assert machine.read(paths[1]).count("Duty is in.") == 1
        assert not re.search(b"walrus|heron", everything_on(machine) + objects(remote))
        assert "round twice" not in machine.out("list", "rules")


@pytest.mark.parametrize("kept_in", ["packs", "a reflog"])
def test_a_path_loses_only_this_projects_replaced_commits(repo, remote, make, kept_in):
    if kept_in == "a reflog":
        repo.git("config", "core.logAllRefUpdates", "always", cwd=remote)
    other = make("other")
    other.commit("Another start")
    other.run("init")
    work(other, "heron")
    other.run("sync", "--remote", remote)
    stray = repo.git("hash-object", "-w", "--stdin", input="Not ours.", cwd=remote)
    for machine in (repo, other, repo):
        machine.record("2", ("note", "One more."))
        machine.run("sync")
        if kept_in == "packs":
            repo.git("gc", "--cruft", cwd=remote)
    desktop = clone(repo, "desktop", remote)

    repo.run("forget", "x:1")

    assert repo.json("sync")["warnings"] == []
    assert b"walrus" not in objects(remote)
    assert repo.git("cat-file", "-p", stray, cwd=remote) == "Not ours."
    assert_whole(repo, remote)
    for machine in (desktop, other):
        work(machine, "fees")
        assert machine.json("sync")["warnings"] == []
    assert (sessions(desktop), sessions(other)) == ({"x:fees"}, {"x:heron", "x:fees"})


@posix_only
@pytest.mark.parametrize("hook", ["pre-receive", "update"])
def test_a_push_that_is_arriving_keeps_all_that_it_needs(repo, remote, make, hook):
    """Git holds a push apart until `pre-receive` has run. It stores no object that it has."""
    other = make("other")
    other.commit("Another start")
    other.run("init")
    other.run("sync", "--remote", remote)
    in_both = ".memory/rules/mine.md"
    repo.write(in_both, "Never round twice.\n")
    repo.run("sync")
    (repo.path / in_both).unlink()
    repo.run("forget", "x:1")
    other.write(in_both, "Never round twice.\n")
    script = '#!/bin/sh\n[ -z "$HOLD" ] || { touch ~/held; read -r _ <~/go; }\n'
    repo.write(remote / "hooks" / hook, script, 0o755)
    os.mkfifo(repo.home / "go")

    environment = os.environ | {"HOLD": "1"}
    command = [sys.executable, "-m", "vault_tools", "sync"]
    with subprocess.Popen(command, cwd=other.path, env=environment) as pushing:
        while pushing.poll() is None and not (repo.home / "held").exists():
            time.sleep(0.02)
        assert pushing.poll() is None
        purged = repo.run("sync", code=None)
        (repo.home / "go").write_text("\n")

    assert (purged.returncode, pushing.returncode) == (0, 0)
    assert b"walrus" not in objects(remote)
    assert b"Never round twice." in objects(remote, reachable=True)
    assert_whole(repo, remote)


@posix_only
def test_what_a_killed_push_left_on_a_path_goes_too(repo, remote):
    killer = repo.write(remote / "hooks/pre-receive", "#!/bin/sh\nkill -9 $PPID\n", 0o755)
    work(repo, "heron")
    repo.run("sync", code=1)
    killer.unlink()
    assert list(remote.glob("objects/*incoming*"))
    repo.run("forget", "x:heron")
    assert repo.json("sync")["warnings"] == []
    assert not list(remote.glob("objects/*incoming*"))


def test_text_that_git_is_told_to_keep_is_reported(repo, remote):
    repo.git("gc", cwd=remote)
    (pack,) = remote.glob("objects/pack/*.pack")
    pack.with_suffix(".keep").touch()
    repo.run("forget", "x:1")
    (warning,) = repo.json("sync")["warnings"]
    assert "Erased text may remain" in warning
