"""What Codex's versions really write, on import and through hooks. e2e/ runs the real client."""

import json
import random
from datetime import timedelta

import pytest
from live_clients import REPORT, REQUEST

from vault_tools.runtimes.codex import script

FAILURE = "FAILED test_half_cent\n1 failed"
FAILING = "Failing: `pytest`: test_half_cent"
OBJECTION = "Never deploy from a laptop."
RUNNING = "Process running with session ID 7"
APPLIED = "Success. Updated the following files:\nM mail.py\n"
PATCH = "*** Begin Patch\n*** Update File: mail.py\n+UNWANTED contents\n*** End Patch"


@pytest.fixture
def codex(client, repo):
    """A rollout with its header, and no request yet."""
    agent = client("codex")
    header = {"id": "a1", "cwd": str(repo.path), "git": {"branch": "main"}}
    agent.write(type="session_meta", payload=header)
    return agent


def call(codex, name, arguments, output, before_result=None):
    codex.count += 1
    key = f"call_{codex.count}"
    if isinstance(arguments, str):
        codex.item("custom_tool_call", name=name, call_id=key, input=arguments)
    else:
        codex.item("function_call", name=name, call_id=key, arguments=json.dumps(arguments))
    if before_result:
        before_result(key)
    codex.item("function_call_output", call_id=key, output=output)
    return key


def told(state, output=""):
    state = f"Process exited with code {state}" if isinstance(state, int) else state
    return f"Chunk ID: 1a\nWall time: 1.0 seconds\n{state}\nOutput:\n{output}"


def run(codex, command, state=0, output="", **arguments):
    return call(codex, "exec_command", {"cmd": command, **arguments}, told(state, output))


def poll(codex, state, output="", chars=""):
    call(codex, "write_stdin", {"session_id": 7, "chars": chars}, told(state, output))


def printed(*texts, header="Script completed"):
    return [{"text": text} for text in (f"{header}\nWall time 0.1 seconds\nOutput:\n", *texts)]


def ended(codex, key, command, code, output="", *, as_item=True, **more):
    fields = {"command": ["/bin/zsh", "-lc", command], "process_id": "7", "exit_code": code}
    fields |= {"aggregated_output": output, **more}
    if as_item:
        codex.event("item_completed", item={"type": "CommandExecution", "id": key, **fields})
    else:
        codex.event("exec_command_end", call_id=key, **fields)


def patched(codex, key="exec-1"):
    changes = {str(codex.repo.path / "mail.py"): {"type": "update", "move_path": None}}
    codex.event("patch_apply_end", call_id=key, success=True, changes=changes)


def journal(repo, kind):
    (path,) = repo.path.glob(".memory/journal/codex-*.jsonl")
    events = map(json.loads, path.read_bytes().splitlines())
    return [event for event in events if event["event"] == kind]


def commands(repo):
    return [(event["command"], event["outcome"]) for event in journal(repo, "command")]


def edits(repo):
    return [path for event in journal(repo, "edit") for path in event["paths"]]


def failing(repo):
    (line,) = (line for line in repo.out("resume").split("\n") if line.startswith("Failing:"))
    return line


def imported(codex):
    """Import the rollout, and check that a second import adds nothing."""
    assert codex.repo.run("import", codex.path).stderr == ""
    assert codex.repo.json("import", codex.path)["imported"] == 0
    assert b"UNWANTED" not in codex.repo.stored()


@pytest.mark.parametrize("told_by", ["poll", "item", "event", "item poll", "poll event"])
def test_a_slow_command_is_stored_once_with_its_outcome(repo, codex, told_by):
    codex.asked(REQUEST)
    key = run(codex, "pytest", RUNNING, "FAILED test_half_cent\n")
    run(codex, "make lint")
    poll(codex, RUNNING)
    for way in told_by.split():
        if way == "poll":
            poll(codex, 1, "1 failed")
        else:
            ended(codex, key, "pytest", 1, FAILURE, as_item=way == "item")
    imported(codex)
    assert commands(repo) == [("make lint", "passed"), ("pytest", "failed")]
    assert FAILING in repo.out("resume")


def test_a_record_that_follows_a_calls_result_adds_nothing(repo, codex):
    codex.asked(REQUEST)
    ended(codex, run(codex, "pytest", 1, FAILURE), "pytest", 1, FAILURE, as_item=False)
    patched(codex, call(codex, "apply_patch", PATCH, APPLIED))
    imported(codex)
    assert (commands(repo), edits(repo)) == ([("pytest", "failed")], ["mail.py"])


@pytest.mark.parametrize("end", ["none", "interrupted", "killed"])
def test_a_command_that_was_stopped_or_still_runs_has_not_failed(repo, codex, end):
    codex.asked(REQUEST)
    key = run(codex, "pytest", RUNNING)
    if end == "interrupted":
        poll(codex, 1, chars="\x03")
    codex.event("task_complete", last_agent_message=REPORT)
    if end == "killed":
        ended(codex, key, "pytest", -1)
    imported(codex)
    assert commands(repo) == [("pytest", "unknown")]


def test_the_late_end_of_a_command_does_not_outweigh_its_rerun(repo, codex):
    codex.asked(REQUEST)
    key = run(codex, "pytest", RUNNING)
    run(codex, "pytest")
    ended(codex, key, "pytest", 1, FAILURE)
    imported(codex)
    assert commands(repo) == [("pytest", "passed")]


def test_a_command_that_was_left_running_comes_before_the_patch_that_mends_it(repo, codex):
    codex.asked(REQUEST)
    run(codex, "pytest tests/test_mail.py", RUNNING, FAILURE)
    call(codex, "apply_patch", PATCH, APPLIED)
    run(codex, "pytest")
    codex.event("task_complete", last_agent_message=REPORT)
    imported(codex)
    assert "Failing:" not in repo.out("resume")


def test_a_command_that_ends_after_the_answer_is_added_without_the_answer(repo, codex):
    codex.ago = timedelta(minutes=1)
    codex.asked(REQUEST)
    key = run(codex, "pytest", RUNNING)
    codex.event("task_complete", last_agent_message=REPORT)
    imported(codex)
    codex.ago = timedelta()
    ended(codex, key, "pytest", 1, FAILURE)
    imported(codex)
    assert FAILING in repo.out("resume") and len(journal(repo, "answer")) == 1


def result(output, **fields):
    return json.dumps({"wall_time_seconds": 1, "output": output, **fields})


PYTEST = 'const r = await tools.exec_command({cmd: "pytest", "yield_time_ms": 100});'
BOTH = "await Promise.all(['pytest', 'make lint'].map((cmd) => tools.exec_command({cmd})))"


@pytest.mark.parametrize(
    ("source", "texts", "outcomes"),
    [
        (f"{PYTEST} text(r)", [result("", exit_code=1)], ["failed"]),
        (f"{PYTEST} text(r.output)", [FAILURE], ["failed"]),
        (f"{PYTEST} text(r.output)", ["exit code 3"], ["unknown"]),
        (f"{PYTEST} text(r.output); text(`exit=${{r.exit_code}}`)", ["", "exit=0"], ["passed"]),
        (BOTH, [result("", exit_code=1), result("", exit_code=0)], ["failed", "passed"]),
        (BOTH, [f"[{result('', exit_code=0)},{result('', exit_code=2)}]"], ["passed", "failed"]),
        (BOTH, ["--- 1", FAILURE, "--- 2", "no issues"], ["failed", "passed"]),
        (BOTH, [f"{FAILURE}\nno issues"], ["unknown", "unknown"]),
    ],
)
def test_the_commands_of_a_script_get_the_outcomes_that_it_printed(
    repo, codex, source, texts, outcomes
):
    codex.asked(REQUEST)
    call(codex, "exec", source, printed(*texts))
    imported(codex)
    assert commands(repo) == list(zip(["pytest", "make lint"], outcomes, strict=False))


def test_a_slow_script_and_its_slow_command_are_followed_to_their_end(repo, codex):
    codex.asked(REQUEST)
    source = f"{PYTEST} text(r.output); if (r.session_id) text(`SESSION_ID=${{r.session_id}}`)"
    call(codex, "exec", source, "Script running with cell ID 4\nWall time 9 seconds\nOutput:\n")
    call(codex, "wait", {"cell_id": "4"}, printed("collecting", "SESSION_ID=7"))
    polling = "text((await tools.write_stdin({session_id: 7, chars: ''})).output)"
    call(codex, "exec", polling, printed("..."))
    call(codex, "exec", polling, printed(FAILURE))
    call(codex, "exec", f"text(await tools.apply_patch({json.dumps(PATCH)}))", printed("{}"))
    imported(codex)
    assert commands(repo) == [("pytest", "failed")]
    assert "mail.py" in failing(repo)  # As edited since.


def test_what_a_script_did_is_stored_once_where_it_also_has_records(repo, codex):
    def records(_):
        patched(codex)
        ended(codex, "exec-2", "pytest", 1, FAILURE)

    codex.asked(REQUEST)
    plan = "await tools.update_plan({plan: [{step: 'Send the totals', status: 'pending'}]})"
    source = f"const patch = `{PATCH}`;\nawait tools.apply_patch(patch);\n{PYTEST}\n{plan}"
    call(codex, "exec", source, printed(), records)
    imported(codex)
    assert (commands(repo), edits(repo)) == ([("pytest", "failed")], ["mail.py"])
    assert repo.json("show", "codex:a1")["todos"] == [{"text": "Send the totals", "done": False}]


def test_a_script_that_did_not_run_did_nothing(repo, codex):
    codex.asked(REQUEST)
    call(codex, "exec", PYTEST + "}", printed("Script error:\nSyntaxError", header="Script failed"))
    imported(codex)
    assert commands(repo) == []


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        (r"""tools.run({'cmd': "a \"b\"\n\u00e9", n: 5 * 2})""", ['a "b"\né']),
        ("// tools.run({cmd: 'no'})\ntext('tools.run({cmd: 1})') /* tools.run() */", []),
        ("const f = 'a.py'; tools.run({env: f(1, 2), cmd: `lint ${f}` + ' -q'})", ["lint a.py -q"]),
        (r"tools.run({cmd: ['a', String.raw`\d`].join(' && ')})", [r"a && \d"]),
        ("for (const [n, cmd] of [[1, 'a'], [2, 'b']]) await tools.run({cmd})", ["a", "b"]),
        ("const all = [{c: 'a'}, {c: 'b'}]; all.map(async x => tools.run({cmd: x.c}))", ["a", "b"]),
        ("['a', 'b'].map(x => x); tools.run({cmd: 'c'})", ["c"]),
        ("tools.run({cmd: load('a')}); tools.run({cmd: 'a'.repeat(2)})", [None, None]),
    ],
)
def test_a_scripts_arguments_are_worked_out_without_running_it(source, wanted):
    assert [arguments["cmd"] for _, arguments in script.calls(source)] == wanted


def test_any_text_is_read_as_a_script_without_an_error():
    parts = "tools.run( const x = for of .map( .join( => [ ] { } ( ) , : + . ' \" ` ${ \\ \\u 1 /*"
    chance = random.Random(1)
    for _ in range(3000):
        source = " ".join(chance.choices(parts.split(), k=chance.randrange(25)))
        assert len(list(script.calls(source))) <= 25 * source.count("tools")


@pytest.mark.parametrize(
    ("command", "state", "output", "paths", "kept"),
    [
        (["apply_patch", PATCH], 0, "", ["mail.py"], []),
        (["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}\nEOF"], 0, APPLIED, ["mail.py"], []),
        (f"cd api && apply_patch <<EOF\n{PATCH}\nEOF", "", APPLIED, ["api/mail.py"], []),
        (f"apply_patch '{PATCH}' && make", 2, APPLIED, ["mail.py"], ["apply_patch '…' && make"]),
        (f"apply_patch <<EOF\n{PATCH}\nEOF", 1, "Failed to find expected lines", [], []),
    ],
)
def test_a_patch_through_the_shell_is_an_edit(repo, codex, command, state, output, paths, kept):
    codex.asked(REQUEST)
    call(codex, "shell", {"command": command}, told(state, output))
    imported(codex)
    assert (edits(repo), [command for command, _ in commands(repo)]) == (paths, kept)


@pytest.mark.parametrize(
    ("command", "code", "output", "branch"),
    [
        ("git checkout side", 0, "Switched to branch 'side'\n", "side"),
        ("git switch -q -c side origin/main", 0, "", "side"),
        ("git checkout -b side", 0, "Basculement sur la nouvelle branche 'side'", "side"),
        ("git status -sb", 0, "## side...origin/side\n M mail.py", "side"),
        ("git branch --show-current", 0, "side\n", "side"),
        ("git branch -m side", 0, "", "side"),
        ("git switch -c side", 128, "fatal: cannot lock ref", "main"),
        ("git checkout mail.py", 0, "Updated 1 path from the index", "main"),
        ("cd ../docs && git switch side", 0, "Switched to branch 'side'", "main"),
        ("git status --short; cat README.md", 0, "## side\n", "main"),
        ("cat git.log", 0, "Switched to branch 'side'", "main"),
    ],
)
def test_work_follows_the_branch_that_a_command_shows(repo, codex, command, code, output, branch):
    codex.asked(REQUEST)
    run(codex, command, code, output)
    run(codex, "git switch other", 0, "Switched to branch 'other'", workdir="/srv/another")
    patched(codex)
    imported(codex)
    assert journal(repo, "edit")[0]["branch"] == branch
    assert f"Goal: {REQUEST}" in repo.out("resume", "--branch", branch)


@pytest.mark.parametrize("told_by", ["header", "reflog"])
def test_work_follows_a_switch_that_the_user_made(repo, codex, told_by):
    codex.ago = timedelta(minutes=5)
    codex.asked(REQUEST)
    codex.say(REPORT)
    if told_by == "header":
        codex.write(type="session_meta", payload={"id": "a1", "git": {"branch": "side"}})
    else:
        repo.git("switch", "-q", "-c", "side")
    codex.ago = timedelta()
    codex.asked("Now add the totals page.")
    imported(codex)
    assert [prompt["branch"] for prompt in journal(repo, "prompt")] == ["main", "side"]


@pytest.mark.parametrize("form", ["lines", "document"])
def test_the_oldest_rollouts_are_found_and_read(repo, form):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"text": text}]}

    header = {"id": "a1", "timestamp": "2025-08-01T10:00:00.000Z", "instructions": None}
    arguments = json.dumps({"command": ["pytest"], "workdir": str(repo.path)})
    output = json.dumps({"output": FAILURE, "metadata": {"exit_code": 1}})
    items = [
        message("user", REQUEST),
        {"type": "function_call", "name": "shell", "call_id": "c", "arguments": arguments},
        {"type": "function_call_output", "call_id": "c", "output": output},
        message("assistant", REPORT),
    ]
    if form == "document":
        text = json.dumps({"session": header, "items": items}, indent=2)
        repo.write(repo.home / ".codex/sessions/rollout-2025-08-01-a1.json", text)
    else:
        told = f"<environment_context><cwd>{repo.path}</cwd></environment_context>"
        context = message("user", told)
        text = "\n".join(map(json.dumps, [header, {"record_type": "state"}, context, *items]))
        repo.write(repo.home / ".codex/sessions/2025/08/01/rollout-a1.jsonl", text)
    assert repo.run("import").stderr == ""
    block = repo.out("resume")
    assert f"Goal: {REQUEST}" in block and REPORT in block and FAILING in block
    assert repo.json("import")["imported"] == 0


@pytest.mark.parametrize("way", ["hooks", "import"])
@pytest.mark.parametrize(
    ("added", "kept"),
    [
        ('\n\n::git-stage{cwd="/a"} ::git-create-pr{url="https://a.test/{1}" isDraft=false}', ""),
        ("\n\n<oai-mem-citation>\n<rollout_ids>\n1\n</rollout_ids>\n</oai-mem-citation>", ""),
        (" \ue200cite\ue202turn0search1\ue201【F:mail.py†L1-L9】", ""),
        (
            '\n::code-comment{title="[P1] Rounding" body="A `\\"1\\"` is lost." file="/a/mail.py"}',
            '\n- [P1] Rounding (mail.py): A `"1"` is lost.',
        ),
        (" It prints `::git-push{}` and uses std::io::{Read} and a::before{top:0}.", None),
        ("\n```\n::git-push{}\n```", None),
    ],
)
def test_a_report_holds_no_directive(repo, codex, way, added, kept):
    if way == "hooks":
        codex.prompt()
        codex.answer(REPORT + added)
    else:
        codex.asked(REQUEST)
        codex.say(REPORT + added)
        imported(codex)
    (answer,) = journal(repo, "answer")
    assert answer["text"] == REPORT + (added if kept is None else kept)


def test_a_turn_that_was_rolled_back_leaves_the_block(repo, codex):
    for request, report in ((REQUEST, REPORT), ("Now send them by fax.", "Receipts go by fax.")):
        codex.asked(request)
        codex.say(report)
    codex.event("thread_rolled_back", num_turns=1)
    codex.asked("Also add the shop's logo to each receipt.")
    imported(codex)
    block = repo.out("resume")
    assert REPORT in block and "fax" not in block


def refuse(codex):
    def declined(key):
        ended(codex, key, "make deploy", None, status="declined")

    call(codex, "exec_command", {"cmd": "make deploy"}, "aborted by user", declined)
    codex.interrupt()


@pytest.mark.parametrize("way", ["hooks", "import"])
def test_the_prompt_after_a_refusal_is_its_objection(repo, codex, way):
    ask = codex.prompt if way == "hooks" else codex.asked
    ask(REQUEST)
    refuse(codex)
    ask(OBJECTION)
    (codex.answer if way == "hooks" else codex.say)(REPORT)
    repo.run("import", codex.path)
    (turn,) = repo.json("show", "codex:a1")["turns"]
    assert (turn["request"], turn["text"]) == (REQUEST, REPORT)
    assert turn["decided"] == [f"Refused make deploy: {OBJECTION}"]
    assert OBJECTION in repo.out("resume")
    assert [item["count"] for item in repo.json("list", "feedback")] == [1]
    assert commands(repo) == []


@pytest.mark.parametrize("why", ["late", "long", "agent went on", "private"])
def test_another_prompt_after_a_refusal_is_a_request(repo, codex, why):
    codex.ago = timedelta(hours=why == "late")
    codex.asked(REQUEST)
    if why == "private":
        codex.say("This is <private>secret")
    refuse(codex)
    if why == "agent went on":
        codex.say("I will leave that.")
    codex.ago = timedelta()
    codex.asked("Add the totals page. " * (40 if why == "long" else 1))
    imported(codex)
    assert (len(journal(repo, "prompt")), journal(repo, "decision")) == (2, [])


def hooked(codex, command, code, output="", *, logged_first=True):
    """Run a command whose hook is called. Older versions log its end only after that."""

    def hook(key):
        if logged_first:
            ended(codex, key, command, code, output, process_id="8")
        fields = {"tool_input": {"command": command}, "tool_response": output, "tool_use_id": key}
        codex.fire("PostToolUse", tool_name="Bash", **fields)

    call(codex, "exec_command", {"cmd": command}, told(code, output), hook)


def test_a_command_that_no_hook_told_of_is_read_at_the_turns_end(repo, codex):
    codex.prompt()
    key = run(codex, "pytest", RUNNING)
    ended(codex, key, "pytest", 1, FAILURE)
    hooked(codex, "make lint", 0)
    codex.agent.edit("mail.py")
    patched(codex)
    codex.answer()
    assert commands(repo) == [("make lint", "passed"), ("pytest", "failed")]
    assert "mail.py" in failing(repo)  # As edited since.


def test_a_failure_that_no_hook_told_of_is_left_out_once_it_has_passed(repo, codex):
    codex.prompt()
    key = run(codex, "pytest tests/test_mail.py", RUNNING)
    ended(codex, key, "pytest tests/test_mail.py", 1, FAILURE)
    hooked(codex, "pytest", 0)
    codex.answer()
    assert commands(repo) == [("pytest", "passed")]


def test_an_exit_code_that_is_logged_after_the_hook_still_counts(repo, codex):
    codex.prompt()
    hooked(codex, "make check", 2, "mail.py is not formatted", logged_first=False)
    codex.answer()
    assert "Failing: `make check`: mail.py is not formatted" in repo.out("resume")
