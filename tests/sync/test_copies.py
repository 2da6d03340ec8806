"""A copy of a clone is a machine of its own, and a clone that was moved is the same machine."""

import json
import shutil

import pytest
from clones import remote_for, sessions, work
from conftest import Repo

ID_FILE = ".git/vault-memory/machine.json"


@pytest.fixture
def laptop(repo):
    work(repo, "tax")
    repo.write(".memory/rules/mine.md", "---\ntitle: Rounding\n---\nNever round twice.\n")
    repo.run("sync", "--remote", remote_for(repo), "--name", "laptop")
    return repo


def copied(machine, name="copy", copy_file=shutil.copy2):
    target = machine.path.with_name(name)
    return Repo(shutil.copytree(machine.path, target, copy_function=copy_file))


def as_a_whole_disk(copy):
    """In the image of a disk, the file that holds the id is the very same."""
    known = json.loads(copy.read(ID_FILE))
    known["inode"] = (copy.path / ".git/vault-memory/machine").stat().st_ino
    copy.write(ID_FILE, json.dumps(known))
    return copy


def others(machine):
    return [other["name"] for other in machine.json("status")["sync"]["machines"]]


def is_own(machine, session):
    return "\nmachine:" not in machine.read(machine.note_of(session))


def in_turn(*machines):
    for machine in machines:
        assert machine.json("sync")["conflicts"] == []


@pytest.mark.parametrize("copy_file", [shutil.copy2, shutil.copy], ids=["with times", "without"])
def test_a_copy_knows_what_it_lacks_and_claims_no_work(laptop, copy_file):
    copy = copied(laptop, copy_file=copy_file)
    work(copy, "duty")
    first = copy.json("sync")
    assert first["sent"] == 1 and "a machine of its own: laptop 2." in first["warnings"][0]

    agent = laptop.agent("claude", "a1")
    agent.prompt("Retry failed refund webhooks.")
    agent.edit("worker.py")
    in_turn(laptop, copy)

    assert "so not here: " in copy.out("resume")
    assert (others(laptop), others(copy)) == (["laptop 2"], ["laptop"])
    assert [is_own(laptop, one) for one in ("x:tax", "x:duty")] == [True, False]
    assert [is_own(copy, one) for one in ("x:tax", "x:duty")] == [False, True]
    assert copy.json("sync")["warnings"] == []


@pytest.mark.parametrize("first", ["original", "copy"])
@pytest.mark.parametrize("how", ["files", "disk"])
def test_both_go_on_and_nothing_is_lost_doubled_or_revived(laptop, how, first):
    work(laptop, "walrus")
    laptop.run("sync")
    work(laptop, "unsent")
    copy = copied(laptop) if how == "files" else as_a_whole_disk(copied(laptop))
    laptop.run("forget", "x:walrus")
    (copy.path / ".memory/rules/mine.md").unlink()
    for machine in (laptop, copy):
        machine.record("tax", ("note", f"Noted in {machine.path.name}."))
        work(machine, machine.path.name)

    order = (laptop, copy) if first == "original" else (copy, laptop)
    in_turn(*order, *order)

    for machine in (laptop, copy):
        assert sessions(machine) == {"x:tax", "x:unsent", "x:shop", "x:copy"}
        assert len(machine.json("show", "x:unsent")["turns"]) == 1
        assert len(machine.json("show", "x:tax")["notes"]) == 2
        assert not machine.holds("walrus") and machine.json("list", "rules") == []
        assert is_own(machine, "x:shop") == (machine is laptop) != is_own(machine, "x:copy")
        assert len(others(machine)) == 1
    assert how == "disk" or is_own(laptop, "x:unsent")


def test_an_old_backup_beside_the_original_revives_nothing(laptop):
    backup = copied(laptop, "backup")
    (laptop.path / ".memory/rules/mine.md").unlink()
    laptop.run("forget", "x:tax")
    work(laptop, "duty")
    laptop.run("sync")

    backup.run("sync", "--name", "desk")

    assert laptop.json("sync")["received"] == 0 and others(laptop) == ["desk"]
    assert sessions(backup) == {"x:duty"} and not is_own(backup, "x:duty")
    assert backup.json("list", "rules") == []


def test_a_copy_on_another_computer_takes_that_ones_name(laptop):
    copy = copied(laptop)
    known = json.loads(copy.read(ID_FILE))
    copy.write(ID_FILE, json.dumps(known | {"host": "old-computer", "path": "/nowhere"}))
    copy.run("sync")
    assert others(copy) == ["laptop"] and copy.json("status")["sync"]["name"] == known["host"]


@pytest.mark.parametrize("how", ["renamed", "to another disk", "restored in its place"])
def test_a_folder_that_is_moved_stays_the_same_machine(laptop, how):
    if how == "renamed":
        moved = Repo(laptop.path.rename(laptop.path.with_name("moved")))
    else:
        moved = copied(laptop, "moved")
        shutil.rmtree(laptop.path)
    if how == "restored in its place":
        moved.path = moved.path.rename(laptop.path)
    assert moved.json("sync")["warnings"] == []
    assert others(moved) == [] and is_own(moved, "x:tax")
