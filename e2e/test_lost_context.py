"""What no report holds, and the next agent needs: last words, approved plans and refusals.

In each test one client does the work, and the other takes over. So what reaches the second one's
model can only have come through memory.
"""

import pytest
from rig.clients import KILL, KILLED, call, say
from rig.model import PLAN_FILE

GOAL = "Add partial refunds to the billing API."
FINDING = "The rounding fault is in the ledger's currency table, so I am changing that next."
STEPS = ("Store each refund in whole cents", "Reject a refund larger than its capture")
PLAN = f"# Partial refunds\n\n1. {STEPS[0]}\n2. {STEPS[1]}\n"
OBJECTION = "Keep the ledger folder, because the auditors read it every quarter."
REPORT = "That is all for today."
NEXT, NEXT_REPORT = "Go on with the refund model.", "The refund model is in place."
QUESTION, CHOICE = "How should the ledger store amounts?", "Integer cents"
OPTIONS = [{"label": label, "description": "Amounts"} for label in (CHOICE, "Floats")]
MULTIPLE_CHOICE = {"question": QUESTION, "header": "Unit", "options": OPTIONS}

# What the model does to propose PLAN.
CLAUDE_PLANS = (call("Write", file_path=PLAN_FILE, content=PLAN), call("ExitPlanMode"))
CODEX_PLANS = say(f"<proposed_plan>\n{PLAN}</proposed_plan>")

# Keys for the UI: what to wait for on the screen, and what to type or press then.
CODEX_KEEP_MODEL = ("Use existing model", ["Down", "Enter"])  # It opens by offering a newer one.
CODEX_ASK_FOR_PLAN = [CODEX_KEEP_MODEL, ("Ask Codex", "/plan"), ("Plan mode", GOAL)]


@pytest.fixture
def handed_to(client):
    """Starts a client, and gives its first request to the model from the memory block on."""

    def block(name):
        (request,) = client(name).run("Carry on.", say("Done."))
        assert request.count("# Memory: ") == 1
        return request.partition("# Memory: ")[2]

    return block


@pytest.mark.parametrize(("name", "successor"), [("claude", "codex"), ("codex", "claude")])
def test_the_last_words_of_a_killed_turn_are_handed_on(name, successor, client, handed_to, journal):
    agent = client(name)
    dying = agent.once_written(FINDING, KILL) | say(FINDING)
    agent.run(GOAL, agent.write("refund.py", "CENTS = 1"), dying, code=KILLED)
    assert FINDING not in str(journal())  # No hook ran after it: only the transcript has it.
    block = handed_to(successor)
    assert f"Last said: {FINDING}" in block
    assert GOAL in block and "refund.py" in block


def assert_holds_plan(block):
    (plan,) = (line for line in block.split("\n") if line.startswith("Approved plan: "))
    assert [step for step in STEPS if step not in plan] == []


def test_a_plan_approved_in_claude_code_is_handed_on(client, handed_to):
    keys = [("plan mode on", GOAL), ("Would you like to proceed", ["Enter"]), (REPORT, "/exit")]
    planning = ("--permission-mode", "plan")
    client("claude").run("", *CLAUDE_PLANS, say(REPORT), args=planning, keys=keys)
    assert_holds_plan(handed_to("codex"))


def test_a_plan_approved_in_codex_is_handed_on(client, handed_to):
    keys = [*CODEX_ASK_FOR_PLAN, ("Implement this plan?", ["Enter"]), (REPORT, "/quit")]
    client("codex").run("", CODEX_PLANS, say(REPORT), keys=keys)
    assert_holds_plan(handed_to("claude"))


def test_words_that_refuse_a_plan_in_claude_code_are_handed_on(client, handed_to):
    keys = [
        ("plan mode on", GOAL),
        ("Would you like to proceed", ["Down", "Down"]),  # The last choice takes words.
        ("Tell Claude", OBJECTION),
        (REPORT, "/exit"),
    ]
    planning = ("--permission-mode", "plan")
    client("claude").run("", *CLAUDE_PLANS, say(REPORT), args=planning, keys=keys)
    block = handed_to("codex")
    assert f"Refused the plan: {OBJECTION}" in block
    assert "Approved plan" not in block


def test_words_that_refuse_a_plan_in_codex_are_handed_on(client, handed_to):
    """Codex takes no words with a refusal: the user types them as the next request."""
    keys = [
        *CODEX_ASK_FOR_PLAN,
        ("Implement this plan?", ["Escape"]),
        ("Ask Codex", OBJECTION),
        (REPORT, "/quit"),
    ]
    client("codex").run("", CODEX_PLANS, say(REPORT), keys=keys)
    block = handed_to("claude")
    assert OBJECTION in block
    assert "Approved plan" not in block


def test_words_that_refuse_a_command_in_claude_code_are_handed_on(client, handed_to):
    agent = client("claude")
    keys = [
        ("Claude Code", GOAL),
        ("Do you want to proceed", ["Up", "Tab"]),  # "No", with words.
        ("tell Claude", OBJECTION),
        (REPORT, NEXT),  # They must outlast their own turn.
        (NEXT_REPORT, "/exit"),
    ]
    steps = agent.shell("rm -r ledger"), say(REPORT), say(NEXT_REPORT)
    agent.run("", *steps, args=("--permission-mode", "default"), keys=keys)
    assert f"Refused rm -r ledger: {OBJECTION}" in handed_to("codex")


def test_words_that_refuse_a_command_in_codex_are_handed_on(client, handed_to, said):
    keys = [
        CODEX_KEEP_MODEL,
        ("Ask Codex", GOAL),
        ("Would you like to run", ["Escape"]),
        ("interrupted", OBJECTION),
        (REPORT, NEXT),  # They must outlast their own turn.
        (NEXT_REPORT, "/quit"),
    ]
    asking = {"sandbox_permissions": "require_escalated", "justification": "Tidy up"}
    steps = call("exec_command", cmd="rm -r ledger", **asking), say(REPORT), say(NEXT_REPORT)
    cautious = ("--ask-for-approval", "on-request", "--sandbox", "read-only")
    client("codex").run("", *steps, args=cautious, keys=keys)
    block = handed_to("claude")
    assert f"Refused rm -r ledger: {OBJECTION}" in block
    assert OBJECTION not in said("prompt") and said("decision") == [OBJECTION]
    assert "Failing:" not in block  # The screen says "exit 1", but the command never ran.


@pytest.mark.parametrize("is_polled", [True, False])
def test_a_slow_command_that_fails_in_codex_is_handed_on(
    is_polled, client, handed_to, repo, journal
):
    """Codex calls a hook for it only if the model asks how it has ended."""
    waiting = "until [ -e go ]; do sleep 0.1; done"
    repo.write("run-tests", f"#!/bin/sh\n{waiting}\necho FAILED test_half_cent\nexit 1\n", 0o755)
    agent = client("codex")
    script = """
        const run = await tools.exec_command({cmd: "./run-tests", yield_time_ms: 250})
        await tools.exec_command({cmd: "touch go"})
    """
    if is_polled:
        script += "await tools.write_stdin({session_id: run.session_id, yield_time_ms: 30000})"
    steps = {"tool": "exec", "args": script}, agent.once_written('exit_code":1'), say(REPORT)
    agent.run(GOAL, *steps, args=("--model", "gpt-6-sol"))
    assert "Failing: `./run-tests`: test_half_cent" in handed_to("claude")
    repo.run("import")
    runs = [event for event in journal() if event.get("command") == "./run-tests"]
    assert [run["outcome"] for run in runs] == ["failed"]


def test_an_answer_and_a_plan_in_copilot_are_handed_on(client, handed_to):
    form = {"properties": {"unit": {"type": "string", "enum": [CHOICE, "Floats"]}}}
    steps = (
        call("ask_user", message=QUESTION, requestedSchema=form),
        call("exit_plan_mode", summary=PLAN, recommendedAction="interactive"),
        say(REPORT),
    )
    keys = [("Floats", ["Enter"]), ("Accept plan", ["Enter"]), (REPORT, "/exit")]
    client("copilot").run("", *steps, args=("--plan", "-i", GOAL), keys=keys)
    assert_holds_answer_and_plan(handed_to("claude"))


def test_an_answer_and_a_plan_in_gemini_are_handed_on(client, handed_to):
    agent = client("gemini")
    agent.approval = "plan"
    steps = (
        call("ask_user", questions=[MULTIPLE_CHOICE | {"type": "choice"}]),
        agent.write("refunds.md", PLAN),
        call("exit_plan_mode", plan_filename="refunds.md"),
        say(REPORT),
    )
    keys = [("Type your", GOAL), ("Floats", ["Enter"]), (STEPS[1], ["Enter"]), (REPORT, "/quit")]
    agent.run("", *steps, keys=keys)
    assert_holds_answer_and_plan(handed_to("claude"))


def test_an_answer_and_a_plan_in_opencode_are_handed_on(client, handed_to):
    agent = client("opencode")
    agent.env["OPENCODE_EXPERIMENTAL_PLAN_MODE"] = "1"
    steps = (
        call("question", questions=[MULTIPLE_CHOICE]),
        call("write", filePath=PLAN_FILE, content=PLAN),
        call("plan_exit"),
        say(REPORT),
    )
    keys = [("Ask any", GOAL), ("Floats", ["Enter"]), ("build agent", ["Enter"]), (REPORT, "/exit")]
    agent.run("", *steps, args=("--agent", "plan"), keys=keys)
    assert_holds_answer_and_plan(handed_to("claude"))


def assert_holds_answer_and_plan(block):
    assert GOAL in block and QUESTION in block and CHOICE in block
    assert_holds_plan(block)
