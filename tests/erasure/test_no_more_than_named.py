"""What an erasure leaves alone, what it names, and the places that it must still reach."""

import json
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from conftest import Repo
from replay import once

from vault_tools.capture import journal

INBOX = "wiki/Memory inbox.md"
INDEX = ".memory/cache/search.sqlite"
REPORT = "Partial refunds are in, and round half to even."
RULE = "Never deploy the zanzibar service on Fridays."
OLD = "2020-01-01T10:00:00Z"


@pytest.fixture
@once
def worked(repo):
    """Turn 1 is work, turn 2 a stray question, and turn 3 a rule."""
    repo.git("switch", "-c", "feat/refunds")
    repo.record(
        "1",
        ("prompt", "Add partial refunds to billing."),
        {"event": "edit", "paths": ["refund.py"]},
        ("answer", REPORT),
        ("prompt", "What is the time in Lisbon?"),
        ("answer", "It is noon in Lisbon, says the quokka clock."),
        ("prompt", RULE),
        ("answer", "OK."),
        branch="feat/refunds",
    )
    repo.run("review", "--note", "--all")
    assert f"> {REPORT}" in repo.read(INBOX)


def draft(repo, source, body, title="Refunds"):
    return repo.json("draft", source, "--as", "decision", "--title", title, "--body", body)["id"]


def holders(repo, word):
    paths = (path for path in repo.path.rglob("*") if path.is_file())
    return [path.name for path in paths if word.encode() in path.read_bytes().lower()]


def candidate(repo):
    return repo.json("list", "feedback", "--all")[0]["id"]


def test_a_card_that_shows_nothing_of_the_erased_turn_keeps_its_edits_and_its_tick(worked):
    worked.edit(INBOX, f"> {REPORT}", "> We round half to even because the Marrowgate bank does.")
    worked.edit(INBOX, "[ ] Promote\n- [ ] Dismiss", "[x] Promote\n- [ ] Dismiss")
    worked.run("forget", "x:1#2")
    assert holders(worked, "lisbon") == [] and "You wrote" not in worked.read(INBOX)
    (result,) = worked.json("review", "--apply")
    assert "because the Marrowgate bank does" in worked.read(result["path"])


@pytest.mark.parametrize("item", ["x:1#1", "x:1#2", "x:1#3", "fb-"])
@pytest.mark.parametrize("has_cache", [True, False])
def test_what_a_person_typed_on_the_sessions_card_outlives_each_part_of_it(worked, item, has_cache):
    typed = "> Half up drifted by cents a day.\n> Ask Marrowgate."
    worked.edit(INBOX, f"> {REPORT}", f"> {REPORT}\n{typed}")
    worked.edit(INBOX, "Title: Add partial refunds to billing", "Title: How we round")
    if not has_cache:
        shutil.rmtree(worked.path / ".memory/cache")
    worked.run("forget", item)
    inbox = worked.read(INBOX)
    assert typed in inbox and "Title: How we round" in inbox
    assert (REPORT in inbox) == (item != "x:1#1")


def test_an_edited_line_loses_the_erased_words_and_keeps_the_persons(worked):
    worked.edit(INBOX, f"> {REPORT}", f"> {REPORT[:-1]}, as Marrowgate insists.")
    worked.run("forget", "x:1#1")
    assert "> [forgotten], as Marrowgate insists." in worked.read(INBOX)
    assert holders(worked, "half to even") == []


@pytest.mark.parametrize("item", ["x:1", "x:2"])
def test_typing_on_a_threads_card_outlives_one_of_its_sessions(worked, item):
    events = ("prompt", "Add a retry queue."), {"event": "edit", "paths": ["queue.py"]}
    worked.record("2", *events, ("answer", "Webhooks retry five times."), branch="feat/refunds")
    worked.run("review", "--note", "--all")
    worked.edit(INBOX, "Kind: note\n", "Kind: note\n\n> Ask Marrowgate about it.\n")
    worked.run("forget", item)
    assert "> Ask Marrowgate about it." in worked.read(INBOX)


def test_an_erased_rule_leaves_the_edited_card_that_showed_it_as_the_older(worked):
    older = candidate(worked)
    worked.run("promote", older, "--private")
    worked.record("2", ("prompt", "From now on, always deploy the zanzibar service on Fridays."))
    worked.run("review", "--note", "--all")
    worked.edit(INBOX, f"Older: {RULE}", f"Older: {RULE}\n\n> Ask Marrowgate.")
    worked.run("forget", older)
    assert RULE not in worked.read(INBOX) and "> Ask Marrowgate." in worked.read(INBOX)


@pytest.mark.parametrize(
    ("place", "command"),
    [
        ("wiki/Inbox/Memory inbox.md", "forget x:1"),
        ("wiki/À trier.MD", "forget x:1"),
        ("wiki/.trash/old/x.md", "forget x:1"),
        ("Desk/To do.md", "prune --all --yes --older-than 2099-01-01"),
    ],
)
def test_an_inbox_is_reached_wherever_it_was_moved(worked, place, command):
    saved = "\ufeff" + (worked.read(INBOX) + "\n## Mine\n\nAsk Marrowgate.\n").replace("\n", "\r\n")
    (worked.path / INBOX).unlink()
    moved = worked.write(place, saved)
    worked.run(*command.split())
    assert holders(worked, "zanzibar") == holders(worked, "half to even") == []
    assert b"## Mine\r\n\r\nAsk Marrowgate." in moved.read_bytes()


def test_an_inbox_under_its_former_setting_is_reached(worked):
    worked.write(".vault-memory.toml", 'wiki = "."\ninbox = "Review.md"\n')
    worked.run("review", "--note", "--all")
    worked.run("forget", "x:1")
    assert holders(worked, "zanzibar") == []


def test_a_note_that_only_shows_what_an_inbox_looks_like_is_left_alone(worked):
    manual = "## What the next agent will be told\n\n> An example.\n\n<!-- preview block a b -->\n"
    worked.write("wiki/Manual.md", manual)
    worked.run("forget", "x:1")
    assert worked.read("wiki/Manual.md") == manual


def test_a_note_that_waits_in_a_sandbox_outlives_an_erasure(repo):
    repo.write(".vault-memory.toml", 'wiki = "."\n')
    agent = repo.agent("claude", "a1")
    repo.record("1", ("prompt", "Add a cache."))
    waiting = json.dumps({"note": "Ask Marrowgate."}) + "\n"
    repo.write(f".vault-memory-{journal.key(agent.id)}.tmp", waiting)
    killed = repo.write(".vault-memory-0a1b2c3d.tmp", "Add a cache.")
    repo.run("forget", "x:1")
    agent.prompt("Carry on.")
    assert "Ask Marrowgate." in repo.out("show", agent.id) and not killed.exists()


@pytest.mark.parametrize(
    ("source", "item", "stays"),
    [
        ("x:1#1", "fb-", True),
        ("x:1#1", "x:1#2", True),
        ("x:1", "fb-", True),
        ("fb-", "x:1#1", True),
        ("x:1#1", "x:1#1", False),
        ("x:1", "x:1#2", False),
        ("fb-", "x:1#3", False),
        ("fb-", "x:1", False),
    ],
)
def test_a_draft_goes_only_with_what_it_was_made_from_and_is_named(worked, source, item, stays):
    name = draft(worked, source, "Marrowgate wants this.")
    assert worked.json("forget", item)["drafts"] == ([] if stays else [name])
    assert bool(holders(worked, "marrowgate")) == stays


def test_a_draft_of_a_whole_session_outlives_the_turns_that_came_after_it(worked):
    name = draft(worked, "x:1", "Marrowgate wants this.")
    for word in ("heron", "otter"):
        worked.record("1", ("prompt", f"Feed the {word}."), ("answer", "Fed."))
    for turn in ("x:1#5", "x:1#4"):
        worked.run("forget", turn)
    assert worked.json("show", name)["text"] == "Marrowgate wants this."


def test_a_draft_of_the_turn_that_stated_a_forgotten_rule_loses_only_that(worked):
    name = draft(worked, "x:1#3", f"Marrowgate insists. {RULE}")
    worked.run("forget", "fb-")
    assert worked.json("show", name)["text"] == "Marrowgate insists. [forgotten]."


def test_a_private_rule_outlives_the_report_that_led_to_it(repo):
    report = "I kept the totals in the quokka table."
    correction = "No, that's wrong: store the totals in the ledger, not in a cache."
    repo.record("1", ("prompt", "Add totals."), ("answer", report), ("prompt", correction))
    assert report in repo.json("promote", "fb-", "--private")["text"]
    assert repo.json("forget", "x:1#1")["rules"] == []
    assert holders(repo, "quokka") == [] and "in the ledger" in repo.out("list", "rules")


def test_all_that_goes_with_an_item_is_named_in_text_and_in_json(worked, tmp_path):
    name = candidate(worked)
    rule = worked.json("promote", name, "--private")["path"]
    drafted = draft(worked, "x:1#1", "Marrowgate wants this.")
    twin = Repo(shutil.copytree(worked.path, tmp_path / "twin"))
    said = worked.out("forget", "x:1")
    assert all(one in said for one in (name, rule, drafted))
    taken = {"candidates": [name], "drafts": [drafted], "rules": [rule], "promoted": []}
    assert twin.json("forget", "x:1") == {"id": "x:1", **taken}


def test_a_draft_and_a_rule_in_the_trash_go_and_an_unreadable_draft_is_named(worked):
    rule = worked.path / worked.json("promote", "fb-", "--private")["path"]
    drafted = worked.path / worked.json("show", draft(worked, "x:1#3", "On zanzibar."))["path"]
    for number, path in enumerate((rule, drafted)):
        worked.write(f".memory/.trash/Renamed {number}.md", path.read_bytes())
    drafted.write_bytes(drafted.read_bytes() + b"caf\xe9\n")
    assert drafted.name in worked.run("forget", "x:1#3", code=1).stderr
    drafted.unlink()
    worked.run("forget", "x:1#3")
    assert holders(worked, "zanzibar") == []


def test_a_forgotten_draft_can_be_proposed_again(worked):
    worked.run("forget", draft(worked, "x:1", "Marrowgate wants this."))
    name = draft(worked, "x:1", "The bank wants this.")
    assert worked.json("review")[0]["id"] == name


@pytest.mark.parametrize("place", ["branch", "remote", "worktree", "stash", "deleted here"])
def test_prune_spares_what_backs_a_note_that_is_somewhere_else(repo, tmp_path, place):
    for name in ("backs", "idle"):
        repo.record(name, ("answer", f"The {name} work is described."), time=OLD, branch=name)
    repo.run("dismiss", "x:idle")
    repo.git("switch", "-c", "feat")
    note = repo.json("promote", "x:backs", "--as", "decision")["path"]
    if place == "worktree":
        repo.git("worktree", "add", tmp_path / "other", "main")
        os.renames(repo.path / note, tmp_path / "other" / note)
    elif place == "stash":
        repo.git("stash", "-u")
    else:
        repo.commit("Record the decision")
    if place == "deleted here":
        (repo.path / note).unlink()
    if place in ("branch", "remote"):
        repo.git("switch", "main")
    if place == "remote":
        repo.git("update-ref", "refs/remotes/origin/feat", "feat")
        repo.git("branch", "-D", "feat")
    pruned = repo.json("prune", "--older-than", "1y", "--yes")
    assert "x:idle" in pruned["items"] and "x:backs" not in pruned["items"]


def test_prune_names_its_candidates_and_drafts(worked):
    name, drafted = candidate(worked), draft(worked, "x:1", "Marrowgate wants this.")
    command = ("prune", "--older-than", "2099-01-01", "--all")
    assert "sessions, 1 candidate, 1 draft" in worked.run(*command, "--dry-run").stderr
    pruned = worked.json(*command, "--yes")
    assert (pruned["candidates"], pruned["drafts"]) == ([name], [drafted])


def indexed(repo):
    with closing(sqlite3.connect(repo.path / INDEX)) as index:
        return {path for (path,) in index.execute("SELECT path FROM files")}


def test_the_index_keeps_every_other_note(worked):
    worked.record("2", ("prompt", "Add a changelog."))
    worked.run("search", "quokka")
    before = indexed(worked)
    worked.run("forget", "x:1#2")
    assert indexed(worked) == before - {worked.note_of("x:1")} != set()
    assert holders(worked, "quokka") == []
    assert {hit["id"] for hit in worked.json("search", "partial changelog")} == {"x:1#1", "x:2#1"}


def test_no_byte_of_erased_words_stays_in_an_index_that_has_seen_many_changes(repo):
    chance = random.Random(1)
    words = {}
    for round_number in range(6):
        for session in chance.sample(range(8), 4):
            # The index stores only what a word does not share with the one before it.
            new = ["".join(chance.choices("bcdfghjkmnpqrtvwxz", k=12)) for _ in range(150)]
            words.setdefault(f"x:{session}", []).extend(new)
            answer = ("answer", " ".join(new))
            repo.record(str(session), ("prompt", f"Go on with step {round_number}."), answer)
        assert repo.json("search", new[0])
    for session in chance.sample(sorted(words), 3):
        shutil.copy(repo.path / INDEX, repo.path / ".memory/cache/search (conflicted).sqlite")
        repo.run("forget", session)
        stored = repo.stored()
        assert [word for word in words.pop(session) if word[4:].encode() in stored] == []
        assert len(indexed(repo)) == len(words) + 1
    for session, kept in words.items():
        assert repo.json("search", kept[0])[0]["session"] == session


def test_a_damaged_index_is_deleted(worked):
    worked.write(INDEX, b"not a database, but it says quokka")
    worked.run("forget", "x:1#2")
    assert holders(worked, "quokka") == [] and worked.json("search", "partial")
