"""Several processes, and a person, use one store at the same time."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import PROGRAM

pytestmark = pytest.mark.real_processes

WRITERS, EVENTS = 16, 50

# Each payload gets a process of its own. Forking spares 800 starts and their imports.
WRITER = """\
import os, runpy, sys
import pkgutil, signal, vault_tools.__main__, vault_tools.hook.agent, vault_tools.review.watch
import vault_tools.capture.calls, vault_tools.capture.outbox, vault_tools.runtimes.claude.hooks
program, payloads = sys.argv[1], sys.stdin.buffer.readlines()
for payload in payloads:
    source, sink = os.pipe()
    os.write(sink, payload)
    os.close(sink)
    if not os.fork():
        os.dup2(source, 0)
        sys.argv = [program, "hook", "claude"]
        runpy.run_path(program, run_name="__main__")
        sys.exit()
    os.close(source)
    assert os.wait()[1] == 0
"""

# Saves the note, as an editor would, when the hook is about to write its new version.
PERSON = """\
import os, sys
note, done = os.environ["NOTE"], []
def watch(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes and not done and str(args[0]).startswith(os.path.dirname(note)):
        done.append(True)
        with open(note, "a") as file:
            file.write("\\n## Mine\\n\\nAsk finance about half cents.\\n")
sys.addaudithook(watch)
"""


def payload(repo, session, event, **fields):
    base = {"hook_event_name": event, "session_id": session, "cwd": str(repo.path)}
    return json.dumps(base | fields)


def together(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the writers fork")
def test_every_event_of_sixteen_writers_is_kept_once_while_others_read(repo):
    """All of them write to one session, and by turns to four others."""
    expected = {f"claude:s{number}": [] for number in range(5)}
    writers = []
    for writer in range(WRITERS):
        lines = []
        for number in range(EVENTS):
            session = "s0" if number % 2 else f"s{1 + (writer + number // 2) % 4}"
            path = f"w{writer}/f{number}.py"
            expected[f"claude:{session}"].append(path)
            call = {"tool_name": "Write", "tool_input": {"file_path": str(repo.path / path)}}
            lines.append(payload(repo, session, "PostToolUse", **call))
        script = repo.home / f"writer{writer}.jsonl"
        script.write_text("\n".join(lines))
        with script.open() as source:
            command = [sys.executable, "-P", "-c", WRITER, PROGRAM]
            writers.append(subprocess.Popen(command, stdin=source, cwd=repo.path))

    def keep_running(*args):
        while any(writer.poll() is None for writer in writers):
            repo.run(*args)

    try:
        together(lambda: keep_running("resume"), lambda: keep_running("search", "w1", "--json"))
    finally:
        codes = [writer.wait() for writer in writers]

    assert codes == [0] * WRITERS
    listed = {row["id"]: row["events"] for row in repo.json("list", "sessions")}
    assert listed == {session: len(paths) for session, paths in expected.items()}
    for session, paths in expected.items():
        timeline = repo.json("show", session, "--events")["timeline"]
        assert sorted(path for event in timeline for path in event["paths"]) == sorted(paths)
    assert repo.json("status")["failures"] == []


def test_turns_that_end_together_each_reach_the_note_once(repo):
    reports = [f"Finished moving table number {number} to the new schema." for number in range(12)]
    stops = [payload(repo, "s", "Stop", last_assistant_message=report) for report in reports]

    together(*(lambda stop=stop: repo.run("hook", "claude", input=stop) for stop in stops))

    (session,) = repo.json("list", "sessions")
    assert [repo.read(session["path"]).count(report) for report in reports] == [1] * len(reports)


def test_a_rule_said_in_parallel_sessions_is_one_candidate_with_a_true_count(repo):
    said = ("prompt", "Never use floats for money.")

    together(*(lambda name=name: repo.record(name, said) for name in "abcdef"))

    assert [row["count"] for row in repo.json("list", "feedback")] == [6]


def test_readers_that_find_no_index_all_rebuild_it_and_agree(repo):
    repo.record("1", ("prompt", "Add refunds to billing."), ("answer", "Refunds round to even."))
    expected = repo.json("search", "refunds")
    for path in (repo.path / ".memory/cache").iterdir():
        path.unlink()

    answers = together(*[lambda: repo.json("search", "refunds")] * 6)

    assert expected and answers == [expected] * 6


def test_promoting_one_item_from_two_terminals_writes_one_note(repo):
    repo.record("1", ("prompt", "Never use floats for money."))
    (candidate,) = repo.json("list", "feedback")

    together(*[lambda: repo.run("promote", candidate["id"], code=None)] * 4)

    assert len(list((repo.path / "wiki/Preferences").iterdir())) == 1


def test_a_save_in_the_middle_of_a_hooks_update_is_kept_with_the_update(repo):
    agent = repo.agent("claude", "s")
    agent.turn("Add partial refunds to billing.", "Amounts are checked against the capture.")
    note = repo.note_of(agent.id)
    (repo.home / "sitecustomize.py").write_text(PERSON)
    stop = payload(repo, "s", "Stop", last_assistant_message="Webhooks retry five times now.")

    env = {"PYTHONPATH": str(repo.home), "NOTE": str(repo.path / note)}
    repo.run("hook", "claude", input=stop, env=env)

    assert "Webhooks retry five times now." in repo.out("resume")
    assert repo.read(note).count("Ask finance about half cents.") == 1
    assert repo.read(note).count("Webhooks retry five times now.") == 1


def test_saving_a_copy_opened_before_a_hooks_update_loses_neither(repo):
    agent = repo.agent("claude", "s")
    agent.turn("Add partial refunds to billing.", "Amounts are checked against the capture.")
    note = repo.note_of(agent.id)
    opened = repo.read(note)
    agent.turn("Now make the webhooks retry.", "Webhooks retry five times now.")

    repo.write(note, opened + "\n## Mine\n\nAsk finance about half cents.\n")
    agent.turn("Then document the retry policy.", "The policy is in docs/webhooks.md now.")

    texts = ["Ask finance about", "Amounts are checked", "retry five times", "The policy is in"]
    assert [repo.read(note).count(text) for text in texts] == [1, 1, 1, 1]
