"""A server on loopback, git's own push and pull, and whatever can go wrong on the way."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from clones import clone, everything_on, objects, remote_for, sessions, work
from conftest import PROGRAM
from server import serving

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals or limits")


@pytest.fixture
def remote(repo):
    return remote_for(repo)


@pytest.fixture
def server(remote):
    with serving(remote) as host:
        yield host


def test_over_http_a_password_is_neither_shown_nor_stored_in_memory(repo, server):
    work(repo, "tax")
    wrong = repo.run("sync", "--remote", server.url.replace("77x", "77y"), code=1)
    assert repo.json("status")["sync"] is None
    right = repo.run("sync", "--remote", server.url)
    assert sessions(clone(repo, "desktop", server.url)) == {"x:tax"}
    shown = wrong.stderr + right.stdout + right.stderr + repo.out("status", "--json")
    assert "Tr0ub4dor" not in shown and b"Tr0ub4dor" not in repo.stored()


def test_memory_follows_push_and_pull_and_never_holds_them_up(repo, server):
    desktop = clone(repo, "desktop")
    theirs = desktop.write(".git/hooks/pre-push", "#!/bin/sh\ncat > ~/pushed\n", 0o755)
    for machine in (repo, desktop):
        machine.run("sync", "--remote", server.url, "--auto", "on")
    work(desktop, "tax")
    assert "Sent 1 session" in desktop.call("git", "push", "origin", "main:side").stderr
    assert "refs/heads/side" in (repo.home / "pushed").read_text()
    repo.git("pull", desktop.path, env={"VAULT_MEMORY": "off"})
    assert sessions(repo) == set()
    pulled = repo.call("git", "pull", desktop.path)
    assert "up to date" in pulled.stdout and pulled.stderr.count("Received") == 1
    assert sessions(repo) == {"x:tax"}

    server.may_answer.clear()
    assert "was not synced" in desktop.call("git", "pull").stderr
    assert "did not finish" in desktop.out("status")
    desktop.run("sync", "--auto", "off")
    assert theirs.read_text() == "#!/bin/sh\ncat > ~/pushed\n"
    assert "vault-memory" not in desktop.call("git", "pull").stderr


def test_a_refusing_or_missing_remote_loses_nothing(repo, remote):
    repo.run("sync", "--remote", remote)
    work(repo, "tax")
    veto = repo.write(remote / "hooks/pre-receive", "#!/bin/sh\necho Full; exit 1\n", 0o755)
    assert "Full" in repo.run("sync", code=1).stderr
    veto.unlink()
    away = remote.rename(remote.with_name("away"))
    assert "cannot read" in repo.run("sync", code=1).stderr
    assert repo.json("status")["sync"]["unsent"] == 1
    away.rename(remote)
    assert repo.json("sync")["sent"] == 1 and repo.json("status")["warnings"] == []


def test_machines_that_sync_at_once_while_hooks_write_lose_nothing(repo, remote):
    repo.run("sync", "--remote", remote)
    machines = [repo, clone(repo, "desktop", remote), clone(repo, "box", remote)]
    for machine in machines:
        work(machine, machine.path.name)
    jobs = [lambda one=one: one.run("sync") for one in machines]
    jobs += [lambda n=n: repo.record("shop", ("note", f"Memo {n}.")) for n in range(6)]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda job: job(), jobs))
    for machine in machines:
        machine.run("sync")
    assert sessions(machines[2]) == {"x:shop", "x:desktop", "x:box"}
    assert len(machines[2].json("show", "x:shop")["notes"]) == 6


KILLED_AT = """
import os, signal, sys
from vault_tools.__main__ import main
left = int(os.environ["STEPS"])
def count(event, args):
    global left
    if event in ("os.rename", "subprocess.Popen") and (left := left - 1) < 0:
        os.killpg(0, signal.SIGKILL)
sys.addaudithook(count)
sys.exit(main())
"""


@posix_only
def test_a_kill_at_each_step_in_turn_loses_and_repeats_nothing(repo, remote):
    work(repo, "tax")
    work(repo, "walrus")
    repo.run("sync", "--remote", remote)
    desktop, note = clone(repo, "desktop", remote), repo.note_of("x:tax")
    for machine in (repo, desktop):
        machine.write(note, machine.read(note) + f"\n## Mine\n\nTyped on {machine.path.name}.\n")
        machine.record("tax", ("note", f"Noted on {machine.path.name}."))
    repo.run("forget", "x:walrus")
    repo.run("sync")

    for steps in range(0, 200, int(os.environ.get("SYNC_KILL_STRIDE", 3))):
        command, env = [sys.executable, "-c", KILLED_AT, "sync"], {"STEPS": str(steps)}
        ended = subprocess.run(
            command, cwd=desktop.path, env=os.environ | env, start_new_session=True
        )
        if ended.returncode != -signal.SIGKILL:
            break
    repo.run("sync")

    assert steps > 10 and ended.returncode == 0
    assert repo.json("show", "x:tax") == desktop.json("show", "x:tax")
    for words in ("Typed on shop", "Typed on desktop", "Noted on shop", "Noted on desktop"):
        assert repo.read(note).count(words) == 1
    assert b"walrus" not in desktop.stored() and desktop.json("status")["warnings"] == []


@posix_only
def test_a_kill_at_each_step_of_a_purge_leaves_no_text_and_no_damage(repo, remote):
    work(repo, "tax")
    work(repo, "walrus")
    repo.write(".memory/profiles/mine.md", "Answer in French.\n\nAnswer in Breton.\n")
    repo.run("sync", "--remote", remote)
    repo.write(".memory/profiles/mine.md", "Answer in French.\n")

    for arguments in (["forget", "x:walrus"], ["sync"]):
        for steps in range(0, 400, int(os.environ.get("SYNC_KILL_STRIDE", 7))):
            command, env = [sys.executable, "-c", KILLED_AT, *arguments], {"STEPS": str(steps)}
            ended = subprocess.run(
                command, cwd=repo.path, env=os.environ | env, start_new_session=True
            )
            if ended.returncode != -signal.SIGKILL:
                break
        assert steps > 10 and ended.returncode == 0
        assert b"walrus" not in everything_on(repo)

    assert b"walrus" not in objects(remote) and b"Breton" not in repo.stored()
    repo.git("fsck", cwd=remote)
    assert sessions(clone(repo, "desktop", remote)) == {"x:tax"}


@posix_only
def test_a_full_disk_is_reported_and_the_next_sync_finishes(repo, remote):
    repo.run("sync", "--remote", remote)
    desktop = clone(repo, "desktop", remote)
    repo.record("long", ("prompt", "Add tax."), *(("note", f"Memo {n}. " * 50) for n in range(40)))
    limited = ("sh", "-c", 'trap "" XFSZ; ulimit -f "$1"; exec "$0" sync', PROGRAM)
    for machine in (repo, desktop):
        machine.run("list", "sessions")
        assert "please report" not in machine.call(*limited, 1, code=1).stderr
        machine.run("sync")
    assert len(desktop.json("show", "x:long")["notes"]) == 40
