"""Nothing that is said while capture is off, or in a forgotten conversation, is ever stored."""

import json
import os
import subprocess
import time
from datetime import timedelta

import pytest

SECRET = "Quillfeather"


def unhooked_turn(claude, word, seconds_ago):
    claude.ago = timedelta(seconds=seconds_ago)
    claude.asked(f"Add the {word} export.")
    claude.say(f"The {word} export is in.")


def secret_turn(claude):
    claude.prompt(f"Write the letter that dismisses {SECRET}.")
    claude.tool("Bash", {"command": f"touch {SECRET}.txt"}, "")
    claude.answer(f"The letter to {SECRET} is ready.")


def test_import_leaves_out_the_time_between_off_and_on_even_where_no_hook_ran(repo, claude):
    unhooked_turn(claude, "ledger", 60)
    claude.asked("Add the tax export.")
    repo.run("off")
    claude.ago = timedelta()
    claude.say(f"The tax export names {SECRET}.")
    unhooked_turn(claude, SECRET, 0)
    repo.run("on")
    claude.ago = timedelta(seconds=-60)
    claude.summary(f"Write to {SECRET}")
    unhooked_turn(claude, "refund", -60)

    said = repo.out("import", claude.path)

    assert "1 turn kept out of memory" in said and not repo.holds(SECRET)
    assert all(map(repo.holds, ("ledger export is in", "Add the tax", "refund export is in")))


def test_import_leaves_out_a_session_that_ran_under_the_variable_and_no_other(repo, claude, home):
    claude.agent.env["VAULT_MEMORY"] = "off"
    secret_turn(claude)
    beside = claude.path.read_text().replace(SECRET, "Marrowgate").replace('"a1"', '"b2"')
    (home / "b2.jsonl").write_text(beside.replace('"u0', '"v0'))

    results = repo.json("import", home)["transcripts"]

    assert {one["id"]: one["status"] for one in results} == {"claude:a1": "off", "claude:b2": "new"}
    assert not repo.holds(SECRET)


def test_a_fork_does_not_bring_in_what_its_original_said_while_off(repo, claude, home):
    claude.agent.env["VAULT_MEMORY"] = "off"
    secret_turn(claude)
    fork = home / "b2.jsonl"
    fork.write_text(claude.path.read_text().replace('"a1"', '"b2"'))
    claude.path.unlink()
    repo.agent("claude", "b2").start("resume")

    repo.run("import", fork)

    assert not repo.holds(SECRET)


def test_a_turn_that_began_while_off_is_unrecorded_to_its_end(repo, claude):
    repo.run("off")
    claude.prompt(f"Write the letter that dismisses {SECRET}.")
    repo.run("on")
    claude.agent.shell(f"touch {SECRET}.txt")
    repo.run("note", f"{SECRET} leaves in May.", env=claude.agent.env, code=1)
    claude.answer(f"The letter to {SECRET} is ready.")
    claude.prompt()
    claude.summary(f"Post the letter to {SECRET}")
    claude.answer()
    repo.run("import", claude.path)
    assert not repo.holds(SECRET) and "now sends a receipt" in repo.out("resume")


@pytest.mark.parametrize("was_off", [False, True])
def test_a_transcript_with_no_times_is_left_out_if_capture_was_off_meanwhile(repo, home, was_off):
    asked = {"role": "user", "message": {"content": f"<user_query>Sack {SECRET}</user_query>"}}
    path = repo.write(home / "c1.jsonl", json.dumps(asked) + "\n")
    repo.run("off")
    repo.run("on")
    os.utime(path, (0, time.time() + (60 if was_off else -60)))
    repo.run("import", path)
    assert repo.holds(SECRET) != was_off


@pytest.mark.parametrize("release", ["this", "earlier"])
def test_the_switch_survives_git_clean(repo, release):
    if release == "this":
        repo.run("off")
    else:
        repo.write(".memory/off", "")
        assert repo.json("status")["capture"] == "off"
    repo.git("clean", "-ffdx")
    repo.run("init")
    assert repo.json("status")["capture"] == "off"
    assert repo.json("on") == {"capture": "on"}


@pytest.mark.parametrize("name", ["--this-session", "claude:a1", "a"])
def test_an_agent_forgets_its_own_session_and_the_rest_stays_unrecorded(repo, claude, name):
    agent = claude.agent
    claude.prompt(f"Do not remember this: never tell {SECRET} that I am leaving.")

    assert "will not be recorded" in repo.out("forget", name, env=agent.env)

    claude.answer(f"I have erased what you said about {SECRET}.")
    agent.end()
    assert agent.start("resume").startswith("# Memory")
    secret_turn(claude)
    agent.commit(f"Add the letter to {SECRET}", "letter.txt")
    for command in (["note"], ["checkpoint", "letter"]):
        assert "not being recorded" in repo.run(*command, SECRET, env=agent.env, code=1).stderr
    repo.run("import", claude.path)
    assert not repo.holds(SECRET) and repo.json("list", "sessions") == []
    repo.agent("claude", "b2").turn("Add partial refunds.", "Refunds are in.")
    assert "partial refunds" in repo.out("resume")


def test_a_client_whose_shell_names_no_session_can_forget_its_own(repo):
    def fire(session, event, **fields):
        payload = {"hook_event_name": event, "session_id": session, **fields}
        repo.run("hook", "gemini", input=json.dumps(payload))

    shell = {"GEMINI_CLI": "1"}
    fire("g1", "BeforeAgent", prompt="Add partial refunds.")
    fire("g2", "BeforeAgent", prompt=f"Forget this talk about {SECRET}.")
    assert repo.json("forget", "--this-session", env=shell)["id"] == "gemini:g2"
    fire("g1", "BeforeAgent", prompt="Go on.")
    fire("g2", "BeforeAgent", prompt=f"Now write to {SECRET}.")
    repo.run("note", f"{SECRET} leaves in May.", env=shell, code=1)
    assert not repo.holds(SECRET) and repo.holds("partial refunds")


def test_a_person_has_no_session_to_forget(repo):
    assert "by its id" in repo.run("forget", "--this-session", code=2).stderr


def test_of_two_windows_each_forgets_the_session_of_its_own_process(repo, home):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        windows = {"g1": os.getpid(), "g2": other.pid}
        for session, pid in windows.items():
            payload = {"hook_event_name": "BeforeAgent", "session_id": session, "prompt": "Add it."}
            payload["transcript_path"] = str(home / session)
            repo.run("hook", "gemini", input=json.dumps(payload), env={"GEMINI_PID": str(pid)})
        repo.run("forget", "--this-session", env={"GEMINI_CLI": "1"}, code=2)
        shell = {"GEMINI_CLI": "1", "GEMINI_PID": str(windows["g1"])}
        assert repo.json("forget", "--this-session", env=shell)["id"] == "gemini:g1"


def test_its_checkpoints_and_drafts_go_with_a_forgotten_conversation(repo, claude):
    repo.record("old", ("prompt", "Add partial refunds."))
    repo.run("checkpoint", "mine", "rows up to 41000 done")
    claude.prompt()
    repo.run("checkpoint", "letter", SECRET, env=claude.agent.env)
    repo.run(
        "draft", "x:old", "--as=note", "--title=Letter", "--body", SECRET, env=claude.agent.env
    )
    repo.run("forget", "--this-session", env=claude.agent.env)
    assert not repo.holds(SECRET) and repo.holds("41000")
