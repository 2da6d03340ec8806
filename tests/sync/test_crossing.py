"""Two machines that act on the same thing before either has heard from the other."""

import pytest
from clones import clone, everything_on, objects, remote_for

RULE = "Never use floats for money."
TURNS = [
    ("prompt", "Add partial refunds to billing."),
    ("answer", "Refunds are capped by the walrus capture."),
    ("prompt", RULE),
    ("answer", "Amounts are in cents."),
]


@pytest.fixture
def remote(repo):
    return remote_for(repo)


def read_transcript(machine):
    """As `import` does: the same events at the same times, with ids of this machine's."""
    events = (
        {"event": kind, "text": words, "time": f"2026-03-09T12:0{minute}:00"}
        for minute, (kind, words) in enumerate(TURNS)
    )
    machine.record("1", *events)


@pytest.mark.parametrize("forgetter", [0, 1])
def test_what_both_imported_counts_once_and_is_forgotten_on_both(repo, remote, forgetter):
    machines = [repo, clone(repo, "desktop")]
    for machine in machines:
        read_transcript(machine)
    machines[forgetter].run("forget", "x:1#1")
    for machine in (*machines, repo):
        machine.run("sync", "--remote", remote)

    assert b"walrus" not in objects(remote, reachable=True) + b"".join(map(everything_on, machines))
    assert len(repo.json("show", "x:1", "--events")["timeline"]) == len(TURNS)
    assert [said["count"] for said in repo.json("list", "feedback")] == [1]


def test_a_draft_from_a_forgotten_session_goes_though_its_machine_never_syncs_again(repo, remote):
    read_transcript(repo)
    repo.run("sync", "--remote", remote)
    desktop = clone(repo, "desktop", remote)
    desktop.run("draft", "x:1", "--as", "note", "--title", "Refunds", "--body", "Ask the walrus.")
    desktop.run("sync")
    repo.run("forget", "x:1")
    repo.run("sync")
    assert b"walrus" not in objects(remote, reachable=True) + everything_on(repo)


def test_a_pruned_session_that_is_imported_again_does_not_go_to_and_fro(repo, remote):
    read_transcript(repo)
    repo.run("prune", "--older-than", "1d", "--all", "--yes")
    repo.run("sync", "--remote", remote)
    desktop = clone(repo, "desktop", remote)
    read_transcript(repo)
    for machine in (repo, desktop, repo):
        machine.run("sync")
    assert b"walrus" not in objects(remote, reachable=True) + everything_on(repo)


def test_a_branch_that_is_amended_and_renamed_elsewhere_is_neither_merged_nor_missing(repo, remote):
    repo.git("switch", "-c", "feat")
    agent = repo.agent("claude", "a1")
    agent.prompt("Retry failed refund webhooks.")
    agent.commit("Add the attempts column", "column.py")
    agent.answer("The column is in.")
    repo.run("sync", "--remote", remote)
    desktop = clone(repo, "desktop", remote)

    desktop.git("branch", "-m", "retries")
    assert "not here" not in desktop.out("resume")
    desktop.git("branch", "-m", "feat")
    desktop.git("commit", "--amend", "-m", "Count the attempts")
    desktop.run("sync")
    repo.run("sync")
    assert "## Where work stopped" in repo.out("resume")
