"""What no hook carries is read from the client's transcript, and only while capture is on."""

import json
import os
from datetime import timedelta

import pytest
from live_clients import REFUSED, REMARK, REPORT, REQUEST, WORDS


def kept(repo):
    """Which of the words any file holds, once the next session has caught up."""
    repo.run("resume")
    state = (path for path in (repo.path / ".git/vault-memory").rglob("*") if path.is_file())
    stored = repo.stored() + b"".join(path.read_bytes() for path in state)
    return tuple(word for word in WORDS if word.encode() in stored)


def journal(repo, kind):
    paths = (repo.path / ".memory/journal").glob("*.jsonl")
    events = (json.loads(line) for path in paths for line in path.read_text().splitlines())
    return [event for event in events if event["event"] == kind]


def set_capture(repo, mode):
    repo.write(".vault-memory.toml", f'wiki = "wiki"\ncapture = "{mode}"\n')


@pytest.mark.parametrize("runtime", ["claude", "codex"])
def test_a_killed_turns_last_words_reach_the_next_agent_once(repo, client, runtime):
    first = client(runtime)
    first.prompt()
    first.work()
    assert REMARK not in repo.out("resume")  # It is still at work.
    first.kill()
    assert repo.agent("claude", "b2").start().count(REMARK) == 1
    assert REMARK in repo.out("resume") and len(journal(repo, "unfinished")) == 1


@pytest.mark.parametrize("runtime", ["claude", "codex"])
@pytest.mark.parametrize(
    ("stop", "why"), [("interrupt", "the user"), ("hit_limit", "a rate limit")]
)
def test_a_stopped_turn_says_why_while_its_client_still_runs(repo, client, runtime, stop, why):
    first = client(runtime)
    first.prompt()
    first.work()
    getattr(first, stop)()
    block = repo.out("resume")
    assert REMARK in block and f"stopped by {why}" in block
    assert b"org 4417" not in repo.stored()


def test_an_interrupted_turn_is_closed_by_the_next_request(repo, claude):
    claude.prompt()
    claude.work()
    claude.interrupt()
    claude.prompt("Leave the mailer, and add the totals page.")
    claude.work("A remark on the way to the totals.")
    claude.answer("The totals page lists each refund.")
    note = repo.read(repo.note_of("claude:a1"))
    assert note.index(REMARK) < note.rindex("Leave the mailer") and "on the way" not in note
    assert "stopped by" not in repo.out("resume")


def test_a_compaction_keeps_the_last_words_and_only_the_pending_steps(repo, claude):
    claude.prompt()
    claude.work()
    claude.fire("PreCompact", trigger="auto")
    claude.summary("Translate the receipt into Welsh")
    block = "\n".join(claude.fire("SessionStart", source="compact"))
    assert REMARK in block
    claude.kill()
    assert "Translate the receipt into Welsh" in repo.out("resume")
    assert b"gossip" not in repo.stored()


def test_plans_answers_and_refusals_reach_the_block(repo, claude):
    claude.prompt()
    claude.plan("# Receipts\n\n1. Queue one mail per refund.\n\n```py\nsend(codeword)\n```")
    claude.question("Which format?", "PDF, with the logo")
    claude.refuse("make deploy", "Never deploy from a laptop.")
    claude.tool("ExitPlanMode", {"plan": "Use pigeons."}, f"{REFUSED}Too slow for us.", error=True)
    claude.tool("Bash", {"command": "make wipe"}, "The user doesn't want to proceed.", error=True)
    claude.work()
    claude.kill()
    block = repo.out("resume")
    for fact in (
        "Queue one mail",
        "Which format?",
        "PDF, with the logo",
        "from a laptop",
        "Too slow",
    ):
        assert fact in block
    assert not any(word in repo.stored() for word in (b"codeword", b"pigeons", b"make wipe"))
    assert "Never deploy from a laptop." in repo.out("list", "feedback")


def test_an_answer_to_codexs_question_is_kept(repo, client):
    codex = client("codex")
    codex.prompt()
    asked = json.dumps({"questions": [{"id": "q", "question": "Which format?"}]})
    codex.item("function_call", name="request_user_input", call_id="c", arguments=asked)
    said = json.dumps({"answers": {"q": {"answers": ["PDF", "user_note: with the logo"]}}})
    codex.item("function_call_output", call_id="c", output=said)
    codex.answer()
    assert "PDF; with the logo" in repo.out("resume")


def test_a_background_check_gets_its_outcome(repo, claude):
    claude.prompt()
    claude.agent.tool("Bash", {"command": "make test"}, {"backgroundTaskId": "bg1"})
    summary = "<summary>Background command ended (exit code 2)</summary>"
    claude.asked(f"<task-notification><task-id>bg1</task-id>{summary}</task-notification>")
    claude.answer()
    assert "Failing: `make test`" in repo.out("resume")


def log(path, *records):
    with path.open("a") as file:
        file.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def test_copilots_task_complete_is_its_report(repo):
    path = repo.home / "events.jsonl"
    base = {"sessionId": "c1", "transcriptPath": str(path)}
    repo.run("hook", "copilot", input=json.dumps(base | {"prompt": REQUEST}))
    log(
        path,
        {"type": "assistant.message", "data": {"content": REMARK, "toolRequests": [{}]}},
        {"type": "session.task_complete", "data": {"summary": REPORT}},
        {"type": "hook.start", "data": {"hookType": "agentStop"}},
    )
    repo.run("hook", "copilot", input=json.dumps(base | {"stopReason": "end_turn"}))
    assert REPORT in repo.out("resume") and REMARK.encode() not in repo.stored()


@pytest.mark.parametrize(
    ("runtime", "prompt", "records"),
    [
        (
            "copilot",
            {},
            [{"type": "assistant.message", "data": {"content": REMARK}}, {"type": "abort"}],
        ),
        (
            "gemini",
            {"hook_event_name": "BeforeAgent"},
            [
                {"id": "1", "type": "gemini", "content": REMARK},
                {"id": "2", "type": "info", "content": "Request cancelled."},
            ],
        ),
    ],
)
def test_other_clients_interrupted_turns_are_kept(repo, runtime, prompt, records):
    path = repo.home / "chat.jsonl"
    payload = {"session_id": "c1", "transcript_path": str(path), "prompt": REQUEST, **prompt}
    repo.run("hook", runtime, input=json.dumps(payload))
    log(path, *records)
    block = repo.out("resume")
    assert REMARK in block and "stopped by the user" in block


def test_a_rewound_turn_is_not_work_that_was_done(repo, claude):
    claude.prompt()
    claude.answer()
    fork = f"u{claude.count:04}"
    claude.prompt("Switch the receipts to the walrus format.")
    claude.answer("Every receipt uses the walrus format now.")
    claude.prompt("Add the shop's logo to the receipt.", parentUuid=fork)
    claude.answer("The receipt shows the shop's logo.")
    block = repo.out("resume")
    assert REPORT in block and "shows the shop's logo" in block and "walrus" not in block


def test_a_rewound_turn_takes_back_its_todos_edits_failures_notes_and_rules(repo, claude):
    agent = claude.agent
    claude.prompt()
    agent.shell("pytest", "FAILED tests/test_total.py::test_sum", code=1)
    claude.answer()
    fork = f"u{claude.count:04}"
    claude.prompt("Switch the receipts to walrus. Always use the walrus format.")
    agent.todos(Delete_the_walrus_writer="pending", Print_the_total="pending")
    agent.edit("walrus.py")
    agent.shell("mypy walrus.py", "walrus.py:1: error: Name is not defined", code=1)
    repo.run("note", "We chose walrus.", env=agent.env)
    claude.answer("Every receipt uses the walrus format now.")
    (repo.path / "walrus.py").unlink()
    claude.prompt("Also add the shop's logo to the receipt.", parentUuid=fork)
    agent.todos(Print_the_total="pending")
    claude.answer("The receipt shows the shop's logo.")

    block = repo.out("resume")

    assert "walrus" not in block and "Print the total" in block and "test_sum" in block
    assert repo.json("list", "feedback") == []


def test_a_forks_replay_is_not_said_twice(repo, client):
    codex = client("codex")
    for hours, ids in ((2, {"id": "aa"}), (1, {"id": "bb", "forked_from_id": "aa"})):
        codex.path, codex.ago = repo.home / f"rollout-{hours}.jsonl", timedelta(hours=hours)
        codex.write(type="session_meta", payload={"cwd": str(repo.path), **ids})
        for request in (REQUEST, "No, never send mail from a test.", f"Now do shop {hours}."):
            codex.asked(request)
            codex.event("task_complete", last_agent_message=REPORT)
        repo.run("import", codex.path)
    assert [item["count"] for item in repo.json("list", "feedback")] == [1]


def test_invalid_is_no_branch(repo, claude):
    claude.asked(REQUEST, gitBranch=".invalid")
    claude.say(REPORT, gitBranch=".invalid")
    repo.run("import", claude.path)
    assert f"Goal: {REQUEST}" in repo.out("resume") and b".invalid" not in repo.stored()


@pytest.mark.parametrize("item", ["claude:a1", "claude:a1#1"])
def test_every_kind_is_kept_until_it_is_forgotten(repo, claude, item):
    claude.prompt()
    claude.say_everything()
    claude.kill()
    assert kept(repo) == WORDS
    repo.run("forget", item)
    assert kept(repo) == ()


@pytest.mark.parametrize(
    ("item", "queued"), [("claude:a1", False), ("claude:a1#1", False), ("claude:a1#1", True)]
)
def test_what_was_forgotten_before_it_was_read_is_never_read(repo, claude, item, queued):
    claude.prompt()
    claude.say_everything()
    if queued:
        claude.prompt("And add the totals page.")
    repo.run("forget", item)
    claude.kill()
    assert kept(repo) == ()


def test_private_text_of_every_kind_is_dropped(repo, claude):
    claude.prompt()
    claude.say_everything("<private>{}</private>")
    claude.say_everything("<private>{}")
    claude.kill()
    assert kept(repo) == () and b"Send them through" in repo.stored()


def test_a_private_span_runs_across_more_remarks_than_are_kept(repo, claude):
    claude.prompt()
    claude.work("Here is the list. <private>It starts with planword.")
    for number in range(12):
        claude.work(f"Entry {number} is remarkword.")
    claude.work(f"It ends with lastword.</private> {REMARK}")
    claude.kill()
    assert kept(repo) == () and REMARK.encode() in repo.stored()


@pytest.mark.parametrize("since", ["before the turn", "during the turn"])
def test_metadata_keeps_none_of_it_then_or_later(repo, claude, since):
    set_capture(repo, "metadata" if since == "before the turn" else "full")
    claude.prompt()
    set_capture(repo, "metadata")
    claude.say_everything()
    if since == "before the turn":
        claude.answer("The receipts need lastword.")
    set_capture(repo, "full")
    claude.kill()
    assert kept(repo) == ()


def test_off_in_the_middle_of_a_turn_hides_it_though_no_hook_fired(repo, claude):
    claude.prompt()
    repo.run("off")
    claude.say_everything()
    repo.run("on")
    claude.prompt("Add the totals page.")
    claude.work()
    claude.kill()
    assert kept(repo) == () and REMARK in repo.out("resume")


def test_a_session_resumed_with_capture_off_is_not_read_later(repo, claude):
    claude.prompt()
    claude.agent.env["VAULT_MEMORY"] = "off"
    claude.fire("SessionStart", source="resume")
    claude.prompt("Something else.")
    claude.say_everything()
    claude.kill()
    assert kept(repo) == () and REQUEST in repo.out("resume")


def test_lines_from_when_capture_was_off_are_not_taken_when_written_again(repo, claude):
    """A compaction repeats the lines that it keeps, and a resumed session starts with a copy."""
    repo.run("off")
    claude.ago = timedelta(minutes=5)
    claude.say_everything()
    claude.ago, said_while_off = timedelta(), claude.path.read_text()
    repo.run("on")
    claude.prompt()
    with claude.path.open("a") as file:
        file.write(said_while_off)
    claude.work()
    claude.kill()
    assert kept(repo) == () and REMARK in repo.out("resume")


def test_a_rewind_keeps_no_sum_of_what_was_said_while_capture_was_off(repo, claude):
    claude.prompt()
    claude.answer()
    fork = f"u{claude.count:04}"
    repo.run("off")
    claude.prompt("The door code is 4417.")
    claude.answer("Noted.")
    repo.run("on")
    claude.prompt("Add the totals page.", parentUuid=fork)
    claude.answer("The totals page lists each refund.")
    assert [event["old"] for event in journal(repo, "rewind") if "old" in event] == []


def replace(claude):
    claude.path.write_text("")
    claude.say_everything()


def become_a_pipe(claude):
    claude.path.unlink()
    os.mkfifo(claude.path)


def fill_with_junk(claude):
    with claude.path.open("ab") as file:
        file.write(b'\xff\0\n[]\n{"type":"user","message":7}\n' + b"[" * 9999 + b'\n{"type":"ass')


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda claude: claude.path.unlink(), id="missing"),
        pytest.param(lambda claude: os.truncate(claude.path, 9), id="truncated"),
        pytest.param(lambda claude: os.truncate(claude.path, 2**32), id="huge"),
        replace,
        become_a_pipe,
        fill_with_junk,
    ],
)
def test_a_damaged_transcript_costs_the_hook_nothing(repo, claude, damage):
    claude.say("Hello.")
    claude.prompt()
    damage(claude)
    assert REQUEST in repo.out("resume")
    claude.fire("Stop", last_assistant_message=REPORT)
    assert REPORT in repo.read(repo.note_of("claude:a1")) and b"planword" not in repo.stored()
    assert not (repo.path / ".memory/errors.log").exists()


def test_the_turn_after_a_replaced_transcript_is_followed_again(repo, claude):
    claude.say("Hello.")
    claude.prompt()
    replace(claude)
    claude.prompt("Add the totals page.")
    claude.work()
    claude.kill()
    assert kept(repo) == () and REMARK in repo.out("resume")


def test_a_plan_and_last_words_are_found_among_megabytes_of_output(repo, claude):
    claude.prompt()
    claude.work("Reading first.", "x" * 1_000_000)
    claude.plan("Queue one mail per refund.")
    claude.work("Reading more.", "x" * 3_000_000)
    claude.work()
    claude.kill()
    block = repo.out("resume")
    assert "Queue one mail per refund." in block and REMARK in block


def test_a_damaged_bookmark_does_not_cost_the_block(repo, claude):
    claude.prompt()
    claude.kill()
    (path,) = (repo.path / ".git/vault-memory/bookmarks").iterdir()
    whole = json.loads(path.read_text())
    for damaged in ([], whole | {"offset": "9"}, whole | {"session": "unknown:1"}):
        path.write_text(json.dumps(damaged))
        assert REQUEST in repo.out("resume")


def test_a_refusal_names_its_command_far_into_a_turn(repo, claude):
    claude.prompt()
    claude.work(output="x" * 30_000)
    claude.refuse("make deploy", "The staging host is frozen today.")
    claude.answer()
    assert "Refused make deploy: The staging host is frozen today." in repo.out("resume")


def test_a_plan_that_came_as_a_report_is_shown_once(repo):
    codex = repo.agent("codex", "c1")
    codex.turn(REQUEST, "# Receipts for refunds\n\n1. Queue one mail per refund.")
    codex.turn("Implement the plan.", REPORT)
    block = repo.out("resume")
    assert block.count("Queue one mail") == 1 and "Approved plan" in block
    assert "Implement the plan" not in block


def test_work_that_is_promoted_in_mid_turn_comes_back_with_its_answer(repo, claude):
    claude.prompt()
    claude.plan("# Refund receipts\n\nSend them through the mailer at night.")
    claude.work()
    claude.fire("PreCompact")
    assert "through the mailer" in repo.json("promote", "claude:a1")["text"]
    assert repo.json("review", "--all") == []
    claude.answer()
    (item,) = repo.json("review", "--all")
    assert REPORT in repo.json("promote", item["id"])["text"]
