"""A clone with `capture = "metadata"` receives no conversation, and erases none elsewhere."""

import shutil

import pytest
from clones import clone, everything_on, objects, remote_for, sessions, work

SECRET = "Marrowgate"


def capture(machine, how):
    machine.write(".vault-memory.toml", f'wiki = "wiki"\ncapture = "{how}"\n')


@pytest.fixture
def remote(repo):
    return remote_for(repo)


@pytest.fixture
def laptop(repo, remote):
    repo.run("sync", "--remote", remote)
    machine = clone(repo, "laptop", remote)
    capture(machine, "metadata")
    return machine


def confide(machine, session="deal"):
    machine.record(
        session,
        ("prompt", f"Work out the offer for {SECRET}. Never name {SECRET} in commits."),
        {"event": "edit", "paths": ["offer.py"]},
        {"event": "todos", "todos": [{"text": "Check the totals", "status": "pending"}]},
        {"event": "command", "command": f"vault-memory note '{SECRET} wants cash.'"},
        ("note", f"{SECRET} wants cash."),
        ("answer", f"The offer for {SECRET} is drafted."),
        time="2020-01-01T10:00:00Z",
    )


def sync(*machines):
    for machine in machines:
        machine.run("sync")


def is_free_of_it(machine):
    has_second_copy = (machine.path / ".memory/sync/incoming").exists()
    return SECRET.encode() not in everything_on(machine) and not has_second_copy


def report(machine):
    return [turn["text"] for turn in machine.json("show", "x:deal")["turns"]]


def test_it_gets_the_metadata_and_nothing_that_was_said_or_made_of_it(repo, laptop):
    confide(repo)
    repo.run("draft", "x:deal", "--as", "note", "--title", "Offer", "--body", f"Buy {SECRET}.")
    repo.run("promote", repo.json("list", "feedback")[0]["id"], "--private")
    before = [repo.json(*command.split()) for command in ("show x:deal", "review", "list rules")]
    laptop.record("own", {"event": "edit", "paths": ["own.py"]})
    sync(repo, laptop)
    assert is_free_of_it(laptop) and laptop.json("show", "x:deal")["files"] == ["offer.py"]

    laptop.run("done", "totals")
    laptop.run("prune", "--older-than", "1d", "--yes")
    sync(laptop, repo, laptop)

    assert is_free_of_it(laptop) and laptop.json("status")["sync"]["unsent"] == 0
    assert [repo.json(*line.split()) for line in ("show x:deal", "review", "list rules")] == before
    assert repo.json("show", "x:own")["files"] == ["own.py"]


def test_it_does_not_fill_a_new_remote_with_what_it_has_only_a_part_of(repo, laptop, remote):
    confide(repo)
    sync(repo, laptop)
    shutil.rmtree(remote)
    remote_for(repo)
    sync(laptop, repo, laptop)
    assert (
        SECRET in report(repo)[0] and SECRET.encode() in objects(remote) and is_free_of_it(laptop)
    )


@pytest.mark.parametrize("loses_its_progress", [False, True])
def test_once_relaxed_it_gets_the_rest(repo, laptop, loses_its_progress):
    confide(repo)
    sync(repo, laptop)
    capture(laptop, "full")
    if loses_its_progress:
        shutil.rmtree(laptop.path / ".memory/sync")
    sync(laptop, repo)
    assert report(laptop) == report(repo) == [f"The offer for {SECRET} is drafted."]
    assert len(laptop.json("list", "feedback")) == 1


def test_what_it_held_before_stays_and_what_is_added_to_that_does_not_come(repo, remote):
    work(repo, "deal")
    repo.run("sync", "--remote", remote)
    laptop = clone(repo, "laptop", remote)
    capture(laptop, "metadata")
    confide(repo)
    sync(repo, laptop, repo)
    assert "The deal is in." in report(laptop) and is_free_of_it(laptop)
    assert SECRET in "".join(report(repo)) and sessions(repo) == {"x:deal"}


def test_a_persons_forget_there_still_reaches_every_machine(repo, laptop, remote):
    confide(repo)
    sync(repo, laptop)
    laptop.run("forget", "x:deal")
    sync(laptop, repo)
    assert SECRET.encode() not in everything_on(repo) + objects(remote, reachable=True)


def test_a_turn_that_is_forgotten_elsewhere_takes_its_metadata_along(repo, laptop):
    confide(repo)
    sync(repo, laptop)
    repo.run("forget", "x:deal#1")
    sync(repo, laptop)
    assert b"Check the totals" not in everything_on(laptop)


def test_clones_that_all_keep_metadata_share_their_notes_and_drafts(repo, laptop):
    capture(repo, "metadata")
    confide(repo)
    repo.run("draft", "x:deal", "--as", "note", "--title", "Offer", "--body", "Pay cash.")
    sync(repo, laptop)
    laptop.run("done", "totals")
    sync(laptop, repo)
    assert laptop.json("show", "x:deal")["notes"] == repo.json("show", "x:deal")["notes"] != []
    assert laptop.json("review")[0]["title"] == "Offer" and "totals" not in repo.out("resume")
