"""`forget` erases what came from the item, wherever it is, and nothing that only looks like it."""

import itertools
import json
import os
import shutil
import signal

import pytest
from conftest import Repo
from replay import once

INBOX = "wiki/Memory inbox.md"
SAME = "Fix the flaky checkout tests before the release."
RULE = "Never deploy the zanzibar service on Fridays."
# As sitecustomize, this kills our own process just before it replaces or removes its nth file.
KILLER = """\
import os, signal, sys
left = int(os.environ["KILL_AT"])
def watch(event, args):
    global left
    if event == "os.rename" or event == "os.remove" and os.path.exists(args[0]):
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
"""


def remaining(repo, words):
    """Those of some words that memory or the wiki holds."""
    wiki = (path.read_bytes() for path in (repo.path / "wiki").rglob("*") if path.is_file())
    everything = b"\n".join([repo.stored(), *wiki]).lower()
    return " ".join(word for word in words.split() if word.encode() in everything)


def todos(*texts):
    return {"event": "todos", "todos": [{"text": text, "status": "pending"} for text in texts]}


def failure(command, output):
    return {"event": "command", "command": command, "exit": 1, "output": output}


def at(minute, *events):
    objects = (e if isinstance(e, dict) else {"event": e[0], "text": e[1]} for e in events)
    return [event | {"time": f"2024-03-01T10:{minute:02}:00Z"} for event in objects]


def candidate_note(repo):
    (path,) = (repo.path / ".memory/feedback").glob("*.md")
    return path


@pytest.fixture
@once
def said(repo):
    """Turn 2 of x:1 holds a rule, which has a card in the inbox."""
    repo.record(
        "1",
        *at(1, ("prompt", "Add a changelog."), ("answer", "The changelog lists releases.")),
        *at(2, ("prompt", RULE), ("answer", "The platypus calendar is updated.")),
    )
    repo.run("review", "--note", "--all")
    assert "zanzibar" in repo.read(INBOX)


@pytest.mark.parametrize("item", ["x:1", "x:1#1"])
def test_the_same_words_from_elsewhere_survive(repo, item):
    repo.record("1", ("prompt", SAME), ("answer", "The quokka clock was wrong."))
    repo.record("2", ("prompt", SAME), ("answer", "They pass."))
    repo.run("checkpoint", "release", SAME)
    repo.run("review", "--note", "--all")
    other = repo.note_of("x:2")
    repo.write(other, before := repo.read(other) + f"\n## Mine\n\n{SAME}\n")
    repo.write(INBOX, repo.read(INBOX) + f"\n## My list\n\n{SAME}\n")
    repo.run("forget", item)
    assert remaining(repo, "quokka") == ""
    assert repo.read(other) == before and SAME in repo.out("checkpoint")
    assert f"## My list\n\n{SAME}" in repo.read(INBOX)


def test_another_turn_and_a_typed_line_with_the_same_words_survive(repo):
    repo.record("1", *at(1, ("prompt", SAME), ("answer", "The quokka clock was wrong.")))
    repo.record("1", *at(2, ("prompt", SAME), ("answer", "They pass.")))
    note = repo.note_of("x:1")
    repo.write(note, repo.read(note) + f"\n## Notes\n\n- {SAME}\n")
    repo.run("forget", "x:1#1")
    assert remaining(repo, "quokka") == "" and f"\n- {SAME}\n" in repo.read(note)
    assert repo.json("show", "x:1#2")["request"] == SAME


def test_a_turn_takes_its_commands_todos_notes_and_files_with_it(repo):
    def turn(word, *listed):
        return at(
            0,  # Times cannot tell these turns apart.
            ("prompt", f"Look into the {word}-request."),
            todos(*(f"Check the {one}-todo" for one in listed)),
            failure(f"make {word}-command", f"Error: {word}-reason"),
            {"event": "edit", "paths": [f"{word}-file.py"]},
            ("note", f"Remember the {word}-note."),
            ("answer", f"Here is the {word}-report."),
        )

    def words(word):
        parts = ("request", "todo", "command", "reason", "file", "note", "report")
        return " ".join(f"{word}-{part}" for part in parts)

    repo.record("1", *turn("heron", "heron"), *turn("quokka", "heron", "quokka"))
    repo.record("1", *turn("otter", "heron", "quokka", "otter"))
    repo.run("review", "--note", "--all")
    assert remaining(repo, words("quokka")) == words("quokka")
    repo.run("forget", "x:1#2")
    assert remaining(repo, "quokka") == ""
    note = repo.read(repo.note_of("x:1"))
    assert [word for word in f"{words('heron')} {words('otter')}".split() if word not in note] == []
    repo.record("1", *turn("ibis", "heron", "otter", "ibis"))
    assert repo.json("show", "x:1#4")["report"] == "Here is the ibis-report."
    assert remaining(repo, "quokka") == "" and repo.json("status")["ok"]


def test_a_turn_takes_its_plan_with_it(repo, home):
    agent, transcript = repo.agent("claude", "a"), home / "a.jsonl"
    transcript.touch()
    agent.turn("Add a changelog.", "The changelog lists releases.")
    agent.fire("UserPromptSubmit", prompt="Plan the move.", transcript_path=str(transcript))
    plan = {"plan": "1. Drain the quokka queue.\n2. Switch over."}
    parts = {
        "assistant": {"type": "tool_use", "id": "t", "name": "ExitPlanMode", "input": plan},
        "user": {
            "type": "tool_result",
            "tool_use_id": "t",
            "content": "User has approved your plan",
        },
    }
    with transcript.open("a") as file:
        for role, part in parts.items():
            message = {"role": role, "content": [part]}
            print(json.dumps({"type": role, "sessionId": "a", "message": message}), file=file)
    agent.fire("Stop", last_assistant_message="It has moved.", transcript_path=str(transcript))
    assert "quokka" in repo.read(repo.note_of(agent.id))
    repo.run("forget", f"{agent.id}#2")
    assert remaining(repo, "quokka changelog") == "changelog"


def test_a_turn_takes_its_candidate_and_a_reworded_card_with_it(said):
    said.edit(INBOX, "on Fridays", "at weekends")
    said.run("forget", "x:1#2")
    assert remaining(said, "zanzibar platypus weekends changelog") == "changelog"


def test_a_turn_that_was_deleted_from_the_note_is_erased_from_the_journal(said):
    note = said.note_of("x:1")
    said.write(note, said.read(note).partition("### Turn 2")[0])
    assert "no turn 3" in said.run("forget", "x:1#3", code=1).stderr
    said.run("forget", "x:1#2")
    assert remaining(said, "zanzibar platypus changelog") == "changelog"


def test_a_correction_stays_but_loses_the_report_that_it_quotes(repo):
    repo.record(
        "1",
        ("prompt", "Add a cache."),
        ("answer", "I kept it in the quokka table."),
        ("prompt", "No, that's wrong, use Redis instead."),
    )
    repo.run("review", "--note", "--all")
    assert "quokka" in candidate_note(repo).read_text()
    repo.run("forget", "x:1#1")
    assert remaining(repo, "quokka") == "" and "Redis" in candidate_note(repo).read_text()


@pytest.mark.parametrize("item", ["x:1", "x:1#2", "fb-"])
def test_conflict_copies_and_the_trash_are_erased(said, item):
    (journal,) = said.path.glob(".memory/journal/*.jsonl")
    notes = (said.path / said.note_of("x:1"), candidate_note(said))
    for path in (*notes, journal, said.path / INBOX):
        for suffix in (".sync-conflict-20240301-101500-ABCDEFG", " (conflicted copy)"):
            shutil.copy(path, path.with_stem(path.stem + suffix))
    for number, path in enumerate(notes):
        said.write(f".memory/.trash/old/Renamed {number}.md", path.read_bytes())
    said.write(f".memory/.trash/journal/{journal.name}", journal.read_bytes())
    said.write("wiki/.trash/Memory inbox.md", said.read(INBOX))
    said.run("forget", item)
    assert remaining(said, "zanzibar") == ""


def test_a_candidate_that_is_only_in_the_trash_is_erased(said):
    note = candidate_note(said)
    said.write(f".memory/.trash/{note.name}", note.read_bytes())
    note.unlink()
    said.run("forget", "x:1#2")
    assert remaining(said, "zanzibar") == ""


def test_a_rule_that_another_session_said_too_outlives_an_old_copy_of_it(said):
    note = candidate_note(said)
    copy = said.write(f".memory/.trash/{note.name}", note.read_bytes())
    said.record("2", ("prompt", RULE))
    said.run("forget", "x:1")
    assert not copy.exists() and RULE in note.read_text()
    said.run("forget", "x:2")
    assert remaining(said, "zanzibar") == ""


def test_a_session_that_is_only_in_the_trash_is_erased_and_its_neighbour_is_not(said):
    said.record("2", ("prompt", "Feed the heron."))
    for note in [said.path / said.note_of(session) for session in ("x:1", "x:2")]:
        said.write(f".memory/.trash/{note.name}", note.read_bytes())
        note.unlink()
    said.run("forget", "x:1")
    assert remaining(said, "zanzibar platypus changelog") == ""
    assert len(list(said.path.glob(".memory/.trash/*"))) == 1


@pytest.mark.parametrize("item", ["x:1", "x:1#2"])
def test_an_unreadable_candidate_is_named_until_it_is_mended(said, item):
    note = candidate_note(said)
    whole = note.read_bytes()
    note.write_bytes(whole + b"caf\xe9\n")
    for _ in range(2):
        done = said.run("forget", item, code=1)
        assert "Forgot" not in done.stdout and note.name in done.stderr
    note.write_bytes(whole)
    assert "Forgot" in said.out("forget", item)
    assert remaining(said, "zanzibar platypus") == ""


@pytest.mark.parametrize("item", ["x:1#2", "fb-"])
def test_an_unreadable_copy_of_the_session_is_named_until_it_is_deleted(said, item):
    note = said.path / said.note_of("x:1")
    copy = note.with_stem(f"{note.stem} 2")
    copy.write_bytes(note.read_bytes() + b"caf\xe9\n")
    done = said.run("forget", item, code=1)
    assert "Forgot" not in done.stdout and copy.name in done.stderr
    copy.unlink()
    assert "Forgot" in said.out("forget", item)
    assert remaining(said, "zanzibar changelog") == "changelog"


def test_an_inbox_that_is_not_utf_8_loses_the_card_and_keeps_the_rest(said):
    inbox = said.write(INBOX, said.read(INBOX).encode() + b"## Mine\n\ncaf\xe9\n")
    said.run("forget", "x:1#2")
    assert remaining(said, "zanzibar") == "" and b"caf\xe9" in inbox.read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("item", ["x:1", "x:1#2"])
def test_the_same_command_finishes_after_a_kill_at_any_step(said, home, tmp_path, item):
    (home / "sitecustomize.py").write_text(KILLER)
    assert said.json("search", "zanzibar")
    for step in itertools.count(1):
        copy = Repo(shutil.copytree(said.path, tmp_path / f"copy{step}"))
        env = {"PYTHONPATH": str(home), "KILL_AT": str(step)}
        done = copy.run("forget", item, env=env, code=None)
        if done.returncode == -signal.SIGKILL and remaining(copy, "zanzibar"):
            assert "Forgot" not in done.stdout
            copy.run("forget", item)
        assert remaining(copy, "zanzibar") == "", step
        if done.returncode != -signal.SIGKILL:
            break
    assert step > 3 and done.returncode == 0
