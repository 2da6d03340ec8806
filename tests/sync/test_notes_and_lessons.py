"""Notes and lessons cross machines with their reviews, their replacements and their erasure."""

import re

import pytest
from clones import clone, remote_for

CAP = "Uploads are capped at 8 MB, because the CDN drops larger requests."
CENTS = "Refunds round half to even, as the bank does."


@pytest.fixture
def desktop(repo):
    remote = remote_for(repo)
    repo.record("1", ("prompt", "Fix the thumbnails."), ("note", CAP), ("note", CENTS))
    repo.run("sync", "--remote", remote)
    return clone(repo, "desktop", remote)


def sync(*machines):
    for machine in machines:
        machine.run("sync")


def queued(repo):
    return {item["text"]: item["id"] for item in repo.json("review") if item["kind"] == "note"}


def teach(repo, words):
    folder = re.sub(r"[^a-zA-Z0-9]", "-", str(repo.path))
    file = repo.home / ".claude/projects" / folder / "memory/changesets.md"
    repo.write(file, f"---\ntype: feedback\n---\n{words}\n")
    repo.run("import")


def test_each_machine_decides_on_another_note_of_one_session(repo, desktop):
    repo.run("dismiss", queued(repo)[CAP])
    desktop.run("dismiss", queued(desktop)[CENTS])
    sync(repo, desktop, repo)
    assert queued(repo) == queued(desktop) == {}


def test_a_forgotten_note_goes_from_the_other_machine_with_its_draft(repo, desktop):
    name = queued(desktop)[CAP]
    desktop.run("draft", name, "--as", "decision", "--title", "A cap", "--body", "The CDN drops.")
    repo.run("forget", name)
    sync(repo, desktop, repo)
    assert not repo.holds("CDN") and not desktop.holds("CDN") and list(queued(desktop)) == [CENTS]


def test_a_lesson_is_replaced_and_forgotten_everywhere(repo, desktop):
    teach(repo, "Add a walrus changeset.")
    sync(repo, desktop)
    assert "Add a walrus changeset." in queued(desktop)
    teach(repo, "Add a narwhal changeset.")
    sync(repo, desktop)
    assert not desktop.holds("walrus")
    desktop.run("forget", queued(desktop)["Add a narwhal changeset."])
    sync(desktop, repo)
    teach(repo, "Add a narwhal changeset, always.")
    teach(desktop, "Add a narwhal changeset.")
    assert not repo.holds("narwhal") and not desktop.holds("narwhal")
