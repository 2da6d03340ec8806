"""Answers to an agent's questions, and plans, in Copilot, Gemini, OpenCode and Cursor."""

import json
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from live_clients import REPORT, REQUEST

QUESTION = "Which format should receipts have?"
ANSWERED = f"Asked “{QUESTION}”: PDF for print"
DRAFT = "# Receipts\n\n1. Store each amount in floats\n"
STEP = "Store each amount in whole cents"
PLAN = DRAFT.replace("floats", "whole cents")
OBJECTION = "Use whole cents for every amount."

both_ways = pytest.mark.parametrize("way", ["hooks", "import"])


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def log(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        for record in records:
            file.write(json.dumps({"timestamp": now(), **record}, separators=(",", ":")) + "\n")


def hook(repo, way, runtime, **payload):
    if way == "hooks":
        repo.run("hook", runtime, input=json.dumps(payload))


def last_turn(repo, way, path):
    if way == "import":
        assert repo.run("import", path).stderr == ""
    (session,) = repo.json("list", "sessions")
    return repo.json("show", session["id"])["turns"][-1]


def copilot(repo, way, *calls):
    path = repo.home / "events.jsonl"
    base = {"sessionId": "c1", "transcriptPath": str(path)}
    log(path, {"type": "session.start", "data": {"sessionId": "c1"}})
    hook(repo, way, "copilot", **base, prompt=REQUEST)
    log(path, {"type": "user.message", "data": {"content": REQUEST}})
    for name, arguments, output in calls:
        start = {"toolCallId": "t", "toolName": name, "arguments": arguments}
        end = {"toolCallId": "t", "success": True, "result": {"content": output}}
        log(path, {"type": "tool.execution_start", "data": start})
        log(path, {"type": "tool.execution_complete", "data": end})
    log(path, {"type": "assistant.message", "data": {"content": REPORT}})
    log(path, {"type": "hook.start", "data": {"hookType": "agentStop"}})
    hook(repo, way, "copilot", **base, stopReason="end_turn")
    return last_turn(repo, way, path)


FORM = {"properties": {"format": {"oneOf": [{"const": "pdf", "title": "PDF for print"}]}}}


@both_ways
@pytest.mark.parametrize(
    ("arguments", "output", "decided"),
    [
        ({"question": QUESTION}, "User selected: PDF for print", [ANSWERED]),
        ({"message": QUESTION, "requestedSchema": FORM}, "User responded: pdf", [ANSWERED]),
        ({"question": QUESTION}, "User responded: The user is not available to respond.", []),
        ({"message": QUESTION}, "User cancelled the request.", []),
    ],
)
def test_only_a_persons_answer_to_copilot_is_kept(repo, way, arguments, output, decided):
    assert copilot(repo, way, ("ask_user", arguments, output))["decided"] == decided


@both_ways
def test_copilots_approved_plan_is_kept_with_the_objection_to_its_first(repo, way):
    refusal = f"Plan not approved. User feedback:\n\n{OBJECTION}\n\nPlease update the plan now."
    turn = copilot(
        repo,
        way,
        ("exit_plan_mode", {"summary": DRAFT}, refusal),
        ("exit_plan_mode", {"summary": PLAN}, "Plan approved! Exited plan mode."),
    )
    assert STEP in turn["plan"] and turn["decided"] == [f"Refused the plan: {OBJECTION}"]


def test_a_long_question_is_still_shown_as_a_question(repo):
    question = {"question": "The receipts are printed in every shop. " * 9 + QUESTION}
    turn = copilot(repo, "import", ("ask_user", question, "User selected: PDF for print"))
    assert turn["decided"][0].endswith("…”: PDF for print")


def test_copilots_orders_for_plan_mode_are_not_the_request(repo):
    orders = "[[PLAN]] I want to create an implementation plan. Please:\n1. Look around"
    hook(repo, "hooks", "copilot", sessionId="c1", prompt=f"{orders}\n\nMy request: {REQUEST}")
    assert last_turn(repo, "hooks", None)["request"] == REQUEST


def gemini(repo, way, *calls):
    path = repo.home / "chats/session.jsonl"
    base = {"session_id": "g1", "transcript_path": str(path)}
    log(path, {"sessionId": "g1", "startTime": now()})
    hook(repo, way, "gemini", **base, hook_event_name="BeforeAgent", prompt=REQUEST)
    log(path, {"id": "u", "type": "user", "content": REQUEST})
    for index, (name, arguments, output) in enumerate(calls):
        result = [{"functionResponse": {"response": {"output": output}}}]
        call = {"name": name, "args": arguments, "status": "success", "result": result}
        log(path, *[{"id": str(index), "type": "gemini", "toolCalls": [call]}] * 2)
    log(path, {"id": "a", "type": "gemini", "content": REPORT})
    hook(repo, way, "gemini", **base, hook_event_name="AfterAgent", prompt_response=REPORT)
    return last_turn(repo, way, path)


def approval(path):
    output = f"Plan approved. Switching.\n\nThe approved implementation plan is stored at: {path}\n"
    return "exit_plan_mode", {}, output


@both_ways
def test_geminis_answers_and_plan_are_kept(repo, way):
    path = "/home/dev/.gemini/tmp/shop/g1/plans/receipts.md"
    questions = [{"question": "Which size?"}, {"question": QUESTION}]
    edit = {"file_path": "receipts.md", "old_string": "floats", "new_string": "whole cents"}
    refusal = f"Plan rejected. User feedback: {OBJECTION}\n\nThe plan is stored at: {path}"
    turn = gemini(
        repo,
        way,
        ("ask_user", {"questions": questions}, json.dumps({"answers": {"1": "PDF for print"}})),
        (
            "write_file",
            {"file_path": "receipts.md", "content": DRAFT},
            f"Successfully in {path}",
        ),
        ("exit_plan_mode", {}, refusal),
        ("replace", edit, f"Successfully modified file: {path}"),
        approval(path),
    )
    assert STEP in turn["plan"] and turn["decided"] == [ANSWERED, f"Refused the plan: {OBJECTION}"]
    assert repo.json("show", "gemini:g1")["files"] == []


@pytest.mark.parametrize(("name", "is_read"), [("plans/a.md", True), ("diary/a.md", False)])
def test_a_plan_from_an_earlier_turn_is_read_from_its_file(repo, name, is_read):
    turn = gemini(repo, "hooks", approval(repo.write(repo.home / name, PLAN)))
    assert (STEP in turn["plan"]) == is_read


@both_ways
def test_opencodes_answers_and_plan_are_kept(repo, way):
    def tool(name, arguments, **metadata):
        state = {"status": "completed", "input": arguments, "metadata": metadata}
        return {"type": "tool", "tool": name, "state": state}

    approved = "The plan at .opencode/plans/1.md has been approved, you can now edit files."
    questions = [{"question": QUESTION}, {"question": "Which size?"}]
    messages = [
        ("user", {"type": "text", "text": REQUEST}),
        ("assistant", tool("question", {"questions": questions}, answers=[["PDF for print"], []])),
        ("assistant", tool("write", {"filePath": "/srv/.opencode/plans/1.md", "content": PLAN})),
        ("assistant", tool("plan_exit", {})),
        ("user", {"type": "text", "text": approved, "synthetic": True}),
        ("assistant", {"type": "text", "text": REPORT}),
    ]
    base = {"session_id": "o1", "cwd": str(repo.path)}
    hook(repo, way, "opencode", **base, hook_event_name="chat.message", typed=REQUEST)
    path = repo.write(repo.home / ".local/share/opencode/opencode.db", "")
    moment = time.time() * 1000
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            CREATE TABLE session (id, directory, parent_id, time_created);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, data);
        """)
        database.execute("INSERT INTO session VALUES ('o1', ?, NULL, ?)", (str(repo.path), moment))
        for key, (role, part) in enumerate(messages):
            info = json.dumps({"role": role, "time": {"created": moment}})
            database.execute("INSERT INTO message VALUES (?, 'o1', ?, ?)", (key, moment, info))
            database.execute("INSERT INTO part VALUES (?, ?, ?)", (key, key, json.dumps(part)))
    hook(repo, way, "opencode", **base, hook_event_name="session.idle", text=REPORT)
    turn = last_turn(repo, way, path)
    assert (turn["request"], turn["decided"], turn["text"]) == (REQUEST, [ANSWERED], REPORT)
    assert STEP in turn["plan"]


@both_ways
@pytest.mark.parametrize("is_built", [True, False])
def test_cursors_plan_is_kept_once_it_is_built(repo, way, is_built):
    def line(role, block):
        log(path, {"role": role, "message": {"content": [block]}})

    path = repo.home / "k1.jsonl"
    base = {"conversation_id": "k1", "transcript_path": str(path)}
    line("user", {"type": "text", "text": REQUEST})
    line("assistant", {"type": "tool_use", "name": "CreatePlan", "input": {"plan": PLAN}})
    build = "Receipts for refunds\n\nImplement the plan as specified, it is attached for you."
    prompt = build if is_built else OBJECTION
    hook(repo, way, "cursor", **base, hook_event_name="beforeSubmitPrompt", prompt=prompt)
    line("user", {"type": "text", "text": f"<user_query>{prompt}</user_query>"})
    assert (STEP in last_turn(repo, way, path)["plan"]) == is_built
