"""What the first release stored opens whole, and `init` renews what it installed."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from releases import SAME_COMMIT_IDS, as_read, assert_holds, assert_init_renews, hook_files, restore

RELEASED = Path(__file__).parent / "format-1"


@pytest.fixture
def upgraded(make):
    repo = make()
    repo.commit("Start", env=SAME_COMMIT_IDS)
    repo.git("switch", "-c", "feat/refunds")
    repo.commit("Add the attempts column", env=SAME_COMMIT_IDS)
    restore(repo, RELEASED)
    with closing(sqlite3.connect(repo.path / ".memory/cache/catalog.sqlite")) as catalog:
        catalog.executescript((RELEASED / "catalog.sql").read_text(encoding="utf-8"))
    return repo


def without_the_pending_event(repo):
    (marker,) = (repo.path / ".memory/journal/pending").iterdir()
    journal = repo.path / f".memory/journal/{marker.name}.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:-1]))


def test_commands_answer_as_they_did_and_notes_only_gain_their_tags(upgraded):
    without_the_pending_event(upgraded)
    notes = as_read(upgraded)

    for command, answer in json.loads((RELEASED / "answers.json").read_bytes()).items():
        asked = "review --all" if command == "review" else command
        assert_holds(upgraded.json(*asked.split()), answer)

    assert as_read(upgraded).items() >= notes.items()


def test_the_block_and_search_hold_all_that_was_stored(upgraded):
    block = upgraded.out("resume", "--profile", "codex")

    for fact in (
        "Retry failed refund webhooks with backoff.",
        "Also cap the attempts at five.",
        "test_gives_up",
        "- [ ] Log each attempt",
        "Refunds round half to even.",
        "Ask finance about half cents.",
        "billing/retry.py",
        "Add the attempts column",
        "rows up to 41000 done",
        "never use floats for money",
        "Always keep the changelog current.",
        "The ledger is append-only.",
        "Answer in French.",
    ):
        assert fact in block
    assert "codex:c0de#1" in {hit["id"] for hit in upgraded.json("search", "remboursement")}


def test_the_installed_hooks_go_on_working(upgraded):
    installed = upgraded.read(".claude/settings.local.json")
    agent = upgraded.agent("claude", "a1")

    assert "Retry failed refund webhooks" in agent.start("resume")
    agent.answer("Attempts stop at five now.")
    commit = agent.commit("Cap the attempts", "billing/worker.py")
    upgraded.agent("codex", "c1").turn("Document the retries.", "The manual has a page on retries.")

    shown = upgraded.json("show", commit)
    assert (shown["session"], shown["report"]) == ("claude:a1", "Attempts stop at five now.")
    assert "Ask finance about half cents." in upgraded.read(shown["path"])
    assert "The manual has a page on retries." in upgraded.out("resume")
    assert upgraded.read(".claude/settings.local.json") == installed
    upgraded.write("wiki/Copy.md", upgraded.read(shown["path"]))
    assert "transcript" in upgraded.call("sh", "-c", "git add -A; git commit -m x", code=1).stderr


def test_status_asks_for_init_which_leaves_what_a_new_clone_gets(upgraded, make):
    assert_init_renews(upgraded, make("new"), "--mcp")


@pytest.mark.parametrize("commands", [["init", "uninstall"], ["uninstall"]])
def test_uninstall_gives_a_renamed_hook_its_name_back(upgraded, commands):
    script = "#!/bin/sh\necho mine\n"
    upgraded.write(".git/hooks/pre-commit.before-vault-memory", script, 0o755)

    for command in commands:
        upgraded.run(command)

    assert hook_files(upgraded) == {"pre-commit": script}


def test_init_gives_a_renamed_hook_its_name_back_and_renews_the_rest(upgraded):
    script = '#!/bin/sh\n[ "${0##*/}" != pre-commit ]\n'
    upgraded.write(".git/hooks/pre-commit.before-vault-memory", script, 0o755)
    assert "`vault-memory init`" in "".join(upgraded.json("status", code=1)["hints"])

    assert "approve the hooks" in upgraded.out("init")

    assert "`vault-memory init`" not in "".join(upgraded.json("status")["hints"])
    upgraded.call("git", "commit", "--allow-empty", "-m", "Try", code=1)
    upgraded.run("uninstall")
    assert upgraded.read(".git/hooks/pre-commit") == script


def test_a_tick_in_the_old_inbox_is_carried_out(upgraded):
    upgraded.edit("wiki/Memory inbox.md", "[ ] Promote", "[x] Promote")

    (result,) = upgraded.json("review", "--apply")

    assert "ever use floats for money" in upgraded.read(result["path"])


def test_uninstall_takes_away_what_the_release_installed(upgraded):
    upgraded.run("uninstall")

    left = {path.name for path in upgraded.path.iterdir()}
    assert left == {".git", ".memory", ".vault-memory.toml", "wiki"}
