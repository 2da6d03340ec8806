"""Who led to a turn: a person, a script, or the client that woke the session."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from live_clients import REPORT, REQUEST

RULE = "Never finish without running the linter."
POLL = "Check whether CI has finished. Never merge it yourself."
NOTICE = "<task-notification><task-id>b1</task-id></task-notification>"
CLEAN = "The linter finds nothing in the mailer."


@pytest.fixture(params=["live", "imported"])
def way(request):
    return request.param


def said(repo):
    return [item["text"] for item in repo.json("list", "feedback", "--all")]


def reports(repo):
    section = repo.out("resume").partition("## Reports")[2].partition("\n\n")[0]
    return [line.partition(": ")[2] for line in section.splitlines()[1:]]


def bring_in(repo, client, way):
    if way == "imported":
        assert not repo.json("list", "sessions")
        repo.run("import", client.path)


@pytest.fixture
def claude(claude, request):
    """In a test of an import, it only writes its transcript."""
    if "way" in request.fixturenames and request.getfixturevalue("way") == "imported":
        claude.fire = lambda *args, **fields: None
    return claude


def fire_schedule(claude, text=POLL):
    claude.write(type="system", subtype="scheduled_task_fire", sessionId="a1", prompt=text)
    claude.prompt(text, isMeta=True, turnOrigin="scheduled")


WAKE_UPS = {
    "a schedule": fire_schedule,
    "a schedule that only the prompt's line marks": lambda claude: claude.prompt(POLL, isMeta=True),
    "a peer in new words": lambda claude: claude.prompt(POLL, origin={"kind": "peer"}),
    "a task": lambda claude: claude.prompt(NOTICE),
    "a teammate": lambda claude: claude.prompt(
        f"Another Claude session sent a message:\n<agent-message>{POLL}</agent-message>"
    ),
}


@pytest.mark.parametrize("wake_up", WAKE_UPS)
def test_polls_are_not_the_users_and_leave_the_report_in_the_block(repo, claude, way, wake_up):
    claude.prompt()
    claude.answer()
    for number in range(9):
        WAKE_UPS[wake_up](claude)
        claude.answer(f"CI has passed {number} of its 9 jobs, and the browser job is queued.")
    bring_in(repo, claude, way)
    assert said(repo) == []
    assert reports(repo) == [
        "CI has passed 8 of its 9 jobs, and the browser job is queued.",
        REPORT,
    ]
    assert f"Goal: {REQUEST}" in repo.out("resume")
    assert "merge it" not in repo.out("resume") + repo.out("show", "claude:a1")


def test_work_and_results_that_follow_a_wake_up_are_kept(repo, claude, way):
    mended = "The mailer's import was wrong, and is mended."
    result = "The reviewer has found two faults: the currency is dropped, and the total is a float."
    last = "CI is green on the pull request."
    claude.prompt()
    claude.answer()
    fire_schedule(claude)
    call = {"file_path": str(repo.write("mail.py", "import smtplib\n"))}
    claude.tool("Write", call, "ok")
    claude.fire("PostToolUse", tool_name="Write", tool_input=call, tool_response={})
    claude.answer(mended)
    for answer in ("CI has started on the fix.", result, "CI has one job left to run.", last):
        fire_schedule(claude)
        claude.answer(answer)
    bring_in(repo, claude, way)
    assert reports(repo) == [last, result, mended, REPORT]
    assert "mail.py" in repo.out("resume")
    assert "one job left" in repo.out("show", "claude:a1")


def test_the_field_that_names_a_prompts_source_is_believed(repo, claude):
    claude.fire("UserPromptSubmit", prompt=REQUEST, source="user")
    claude.answer()
    claude.fire("UserPromptSubmit", prompt=POLL, source="loop_wakeup")
    assert repo.holds(REQUEST) and not repo.holds("merge it")


def test_a_person_may_type_the_words_of_a_schedule(repo, claude, way):
    claude.prompt()
    claude.answer()
    fire_schedule(claude)
    claude.answer("CI is still on its first job.")
    claude.prompt(POLL)
    claude.answer("CI has passed all of its jobs.")
    fire_schedule(claude)
    claude.answer("CI has nothing new to tell.")
    bring_in(repo, claude, way)
    assert [item["count"] for item in repo.json("list", "feedback")] == [1]
    assert repo.out("show", "claude:a1").count(POLL) == 1


def test_a_scheduled_run_is_a_script_and_leaves_the_persons_work_in_the_lead(repo, claude, way):
    repo.record("1", ("prompt", REQUEST), ("answer", REPORT))
    claude.prompt(f'<scheduled-task name="nightly" file="a.md">\n{POLL}\n</scheduled-task>')
    claude.answer("CI passed overnight on all the pull requests.")
    if way == "imported":
        repo.run("import", claude.path)
    block = repo.out("resume")
    assert f"Goal: {REQUEST}" in block and "claude script: CI passed overnight" in block
    assert said(repo) == [] and "Scheduled task: nightly" in repo.out("show", "claude:a1")


def test_a_teammates_own_session_is_a_script_and_keeps_its_work(repo, claude, way):
    repo.record("1", ("prompt", REQUEST), ("answer", REPORT))
    claude.prompt(f'<teammate-message teammate_id="lead">{RULE}</teammate-message>')
    call = {"file_path": str(repo.write("mail.py", "import smtplib\n"))}
    claude.tool("Write", call, "ok")
    claude.fire("PostToolUse", tool_name="Write", tool_input=call, tool_response={})
    claude.answer(CLEAN)
    if way == "imported":
        repo.run("import", claude.path)
    block = repo.out("resume")
    assert f"Goal: {REQUEST}" in block and f"claude script: {CLEAN}" in block and "mail.py" in block
    assert "claude:a1" not in repo.out("review", "--all")


def test_a_session_that_a_bare_command_opens_is_a_persons(repo, claude, way):
    claude.prompt("/ship")
    call = {"command": "make release"}
    claude.tool("Bash", call, "ok")
    claude.fire("PostToolUse", tool_name="Bash", tool_input=call, tool_response={})
    claude.prompt(NOTICE)
    claude.answer()
    bring_in(repo, claude, way)
    assert f"claude: {REPORT}" in repo.out("resume")


# Another hook's demand for one more step


def test_an_import_keeps_the_report_before_a_hooks_demand_in_codex(repo, client):
    codex = client("codex")
    codex.write(type="session_meta", payload={"id": "a1", "cwd": str(repo.path)})
    codex.asked(REQUEST)
    codex.say(REPORT)
    demand = {"type": "input_text", "text": f'<hook_prompt hook_run_id="1">{RULE}</hook_prompt>'}
    codex.item("message", role="user", content=[demand])
    codex.say(CLEAN)
    repo.run("import", codex.path)
    assert said(repo) == [] and reports(repo) == [CLEAN, REPORT]


def gemini(repo, hook, **fields):
    payload = {"hook_event_name": hook, "session_id": "g1", **fields}
    repo.run("hook", "gemini", input=json.dumps(payload))


def gemini_turn(repo, prompt, answer, request=None):
    gemini(repo, "BeforeAgent", prompt=prompt)
    repo.run("resume")  # Another reader folds the prompt before the turn ends.
    gemini(repo, "AfterAgent", prompt=request or prompt, prompt_response=answer)


def test_gemini_takes_a_hooks_demand_back_and_keeps_the_work(repo):
    gemini_turn(repo, REQUEST, REPORT)
    gemini_turn(repo, RULE, CLEAN, request=REQUEST)
    gemini_turn(repo, RULE, "The linter finds nothing in the tests.", request=REQUEST)
    assert said(repo) == []
    assert "Never finish" not in repo.out("resume") + repo.out("show", "gemini:g1")
    assert REPORT in reports(repo) and CLEAN in repo.out("show", "gemini:g1")


def test_a_hooks_demand_does_not_count_up_the_users_own_rule(repo):
    gemini_turn(repo, REQUEST, REPORT)
    gemini_turn(repo, RULE, "I will run it each time.")
    gemini_turn(repo, "Send the receipt as a PDF.", "The receipt is a PDF now.")
    gemini_turn(repo, RULE, CLEAN, request="Send the receipt as a PDF.")
    assert [(item["text"], item["count"]) for item in repo.json("list", "feedback")] == [(RULE, 1)]


def test_a_request_that_was_cancelled_stays_when_a_bare_command_follows(repo):
    gemini_turn(repo, REQUEST, REPORT)
    gemini(repo, "BeforeAgent", prompt=RULE)
    gemini_turn(repo, "/check", CLEAN)
    assert said(repo) == [RULE]


def write_lines(path, *records):
    with path.open("a") as file:
        for record in records:
            now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
            print(json.dumps({"timestamp": now, **record}, separators=(",", ":")), file=file)


@pytest.mark.parametrize("displayed", [[{"text": REQUEST}], [{"functionResponse": {}}]])
def test_an_import_knows_a_hooks_demand_by_what_gemini_displayed(repo, displayed):
    path = repo.home / "session.jsonl"
    write_lines(
        path,
        {"sessionId": "g1", "projectHash": "0"},
        {"id": "1", "type": "user", "content": [{"text": REQUEST}]},
        {"id": "2", "type": "gemini", "content": REPORT},
        {"id": "3", "type": "user", "content": [{"text": RULE}], "displayContent": displayed},
        {"id": "4", "type": "gemini", "content": CLEAN},
    )
    repo.run("import", path)
    assert repo.out("show", "gemini:g1").count(REQUEST) == 1
    assert said(repo) == [] and reports(repo) == [CLEAN, REPORT]


def test_copilot_keeps_neither_a_hooks_demand_nor_autopilots(repo, way):
    path = repo.home / ".copilot/session-state/c1/events.jsonl"
    path.parent.mkdir(parents=True)

    def log(kind, **data):
        write_lines(path, {"type": kind, "data": data})

    def fire(hook, **fields):
        log("hook.start", hookType=hook)
        if way == "live":
            repo.run("hook", "copilot", hook, input=json.dumps({"sessionId": "c1", **fields}))

    def turn(prompt, answer, demanded=False, **marks):
        fire("userPromptSubmitted", prompt=prompt)
        log("user.message", content=prompt, **marks)
        log("assistant.message", content=answer)
        fire("agentStop", stop_hook_active=demanded)

    log("session.start", sessionId="c1", context={"cwd": str(repo.path)})
    turn(f"[[PLAN]] {REQUEST}", REPORT)
    log("hook.end", hookType="agentStop", output={"decision": "block", "reason": RULE})
    turn(RULE, CLEAN, demanded=True)
    nudge = "You have not yet marked the task as complete. Never stop early."
    turn(nudge, "The receipts are done.", source="autopilot")
    if way == "imported":
        repo.run("import", path)
    block = repo.out("resume")
    assert said(repo) == [] and f"Goal: {REQUEST}" in block and REPORT in block
    assert "Never" not in block + repo.out("show", "copilot:c1")


@pytest.mark.parametrize(
    "part",
    [{"text": RULE, "synthetic": True}, {"text": f"{RULE}\n<!-- OMO_INTERNAL_INITIATOR -->"}],
)
def test_a_plugins_message_in_opencode_is_a_wake_up(repo, part):
    def turn(part, answer):
        parts = {"parts": [{"type": "text", **part}]}
        for hook, fields in (
            ("chat.message", {"output": parts}),
            ("session.idle", {"text": answer}),
        ):
            payload = {"hook_event_name": hook, "session_id": "o1", **fields}
            repo.run("hook", "opencode", input=json.dumps(payload))

    turn({"text": REQUEST}, REPORT)
    for number in range(3):
        turn(part, f"The linter finds nothing in folder {number}.")
    assert said(repo) == []
    assert reports(repo) == ["The linter finds nothing in folder 2.", REPORT]


# Programs that are built on the Claude Agent SDK

EMOJI = "Never put emoji in my notes."


def converse(repo, claude, way, entrypoint, first, second=EMOJI, seconds_between=0):
    claude.agent.env["CLAUDE_CODE_ENTRYPOINT"] = entrypoint
    claude.ago = timedelta(seconds=seconds_between)
    claude.prompt(first, entrypoint=entrypoint)
    claude.answer()
    claude.ago = timedelta()
    for journal in (repo.path / ".memory/journal").glob("*.jsonl"):
        events = [json.loads(line) for line in journal.read_text().splitlines()]
        for event in events:
            then = datetime.fromisoformat(event["time"]) - timedelta(seconds=seconds_between)
            event["time"] = then.isoformat()
        journal.write_text("".join(json.dumps(e, separators=(",", ":")) + "\n" for e in events))
    claude.prompt(second, entrypoint=entrypoint)
    claude.answer("I will leave them out of every page.")
    bring_in(repo, claude, way)


@pytest.mark.parametrize(
    ("entrypoint", "first", "seconds_between", "is_person"),
    [
        ("sdk-ts", f"{REQUEST}\n\n<current_note>\nHome.md\n</current_note>", 0, True),
        ("sdk-py", REQUEST, 40, True),
        ("sdk-ts", REQUEST, -60, False),  # At once, however slowly the test runs.
        ("sdk-ts", EMOJI, 3600, False),
        ("sdk-cli", REQUEST, 40, False),
    ],
)
def test_a_person_is_told_from_a_script(
    repo, claude, way, entrypoint, first, seconds_between, is_person
):
    converse(repo, claude, way, entrypoint, first, seconds_between=seconds_between)
    assert said(repo) == ([EMOJI] if is_person else [])
    assert ("claude script" in repo.out("resume")) != is_person


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--permission-prompt-tool=stdio", "--include-partial-messages"], [EMOJI]),
        (["--permission-prompt-tool=stdio"], []),
    ],
)
def test_a_pane_is_known_at_its_first_prompt_by_how_it_starts_the_client(repo, options, expected):
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()", *options]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE) as process:
        agent = repo.agent("claude", "a1")
        agent.env |= {"CLAUDE_CODE_ENTRYPOINT": "sdk-ts", "CLAUDE_PID": str(process.pid)}
        agent.turn(EMOJI, "I will leave them out of every page.")
    assert said(repo) == expected


def test_an_import_believes_a_host_that_marks_a_prompt_as_a_humans(repo, claude):
    claude.asked(EMOJI, entrypoint="sdk-ts", origin={"kind": "human"})
    claude.say("I will leave them out of every page.", entrypoint="sdk-ts")
    repo.run("import", claude.path)
    assert said(repo) == [EMOJI]
