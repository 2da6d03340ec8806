"""`git clean` deletes the inbox, which git ignores, but not what a person typed in it."""

import os

import pytest

INBOX = "wiki/Memory inbox.md"
TYPED = "\n## My notes\n\nAsk Quillfeather about the format.\n"


@pytest.fixture
def listed(repo):
    repo.record("1", ("prompt", "Never use floats for money."))
    repo.run("init", "--inbox", "--agent", "claude")
    return repo


@pytest.mark.parametrize("command", ["init", "review --note"])
def test_what_was_typed_a_moment_before_comes_back(listed, command):
    listed.write(INBOX, listed.read(INBOX) + TYPED)
    listed.edit(INBOX, "Title: Never use floats for money", "Title: Cents only")
    listed.edit(INBOX, "[ ] Promote", "[x] Promote")
    listed.git("clean", "-fdx")
    listed.run(*command.split())
    inbox = listed.read(INBOX)
    assert TYPED in inbox and "Title: Cents only" in inbox and "[x]" not in inbox


def test_a_hook_follows_an_editor_that_replaces_the_file_and_a_commit_brings_it_back(listed):
    os.replace(listed.write("saved", listed.read(INBOX) + TYPED), listed.path / INBOX)
    listed.agent("claude", "a1").prompt("Add a cache.")
    listed.git("clean", "-fdx")
    listed.commit("Anything")
    assert TYPED in listed.read(INBOX)


def test_an_inbox_that_was_moved_or_held_no_typing_is_not_put_back(listed):
    (listed.path / INBOX).unlink()
    listed.run("init")
    assert not (listed.path / INBOX).exists()
    listed.run("review", "--note")
    listed.write(INBOX, listed.read(INBOX) + TYPED).rename(listed.path / "wiki/Elsewhere.md")
    listed.run("init")
    assert not (listed.path / INBOX).exists()


def test_the_store_gets_no_typed_secret_and_keeps_no_deleted_line(listed):
    listed.write(INBOX, listed.read(INBOX) + TYPED + "\npassword=Tr0ub4dor-77x\n")
    listed.run("review", "--note")
    assert listed.holds("Quillfeather") and not listed.holds("Tr0ub4dor")
    listed.write(INBOX, listed.read(INBOX).partition("## My notes")[0])
    listed.run("review", "--note")
    assert not listed.holds("Quillfeather")


def test_what_is_forgotten_while_the_inbox_is_missing_does_not_come_back_with_it(listed):
    listed.write(INBOX, listed.read(INBOX) + TYPED)
    listed.git("clean", "-fdx")
    listed.run("forget", "x:1")
    assert not listed.holds("floats")
    listed.run("init")
    assert TYPED in listed.read(INBOX)


def test_capture_stays_off_when_the_store_is_cleaned_away(listed):
    listed.run("off")
    listed.git("clean", "-ffdx")
    listed.run("init")
    assert listed.json("status")["capture"] == "off"
