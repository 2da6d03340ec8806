"""Gemini, Copilot, OpenCode and Cursor, fed the payloads they send. e2e/ runs the real clients."""

import json

import pytest
from replay import once

PAST = "Refunds are stored in their own table."
REQUEST = "Add a receipt to each refund."
REPORT = "Each refund now sends a receipt."
NO_HOOKS = {"GIT_CONFIG_PARAMETERS": "'core.hooksPath'=''"}


@pytest.fixture(autouse=True)
@once
def past(repo):
    repo.record("past", ("answer", PAST))


def hook(repo, *args, env=None, **payload):
    return json.loads(repo.out("hook", *args, input=json.dumps(payload), env=env) or "{}")


def assert_captured(repo, session):
    block = repo.out("resume")
    for fact in (f"Goal: {REQUEST}", REPORT, "Failing: `make check`: error: no receipt", "mail.py"):
        assert block.count(fact) == 1, fact
    assert {row["id"] for row in repo.json("list", "sessions")} == {session, "x:past"}
    assert PAST not in repo.read(repo.note_of(session)) and repo.json("status")["failures"] == []


def gemini(repo, event, **payload):
    reply = hook(repo, "gemini", hook_event_name=event, session_id="g", **payload)
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def gemini_shell(repo, command, output):
    call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
    gemini(repo, "AfterTool", **call, tool_response={"llmContent": f"Output: {output}"})


def test_gemini_is_captured_without_its_own_block(repo):
    assert not gemini(repo, "SessionStart", source="startup")  # It would break `-p /command`.
    another_hooks = f"<hook_context>{PAST}</hook_context>"
    assert PAST in gemini(repo, "BeforeAgent", prompt=f"{another_hooks}\n\n{REQUEST}")
    gemini(repo, "AfterTool", tool_name="write_file", tool_input={"file_path": "mail.py"})
    gemini_shell(repo, "make check", "error: no receipt\nExit Code: 2")
    gemini(repo, "AfterAgent", prompt_response=REPORT)
    for _ in range(3):
        gemini(repo, "SessionEnd", reason="exit")
    assert_captured(repo, "gemini:g")


@pytest.mark.parametrize(
    ("event", "fields", "given"),
    [
        ("PreCompress", {"trigger": "manual"}, True),
        ("PreCompress", {"trigger": "auto"}, False),
        ("SessionStart", {"source": "clear"}, True),
    ],
)
def test_gemini_gets_a_lost_block_back_once(repo, event, fields, given):
    assert not gemini(repo, event, **fields)
    assert (PAST in gemini(repo, "BeforeAgent", prompt=REQUEST)) == given
    assert not gemini(repo, "BeforeAgent", prompt="And the totals?")


def test_geminis_commits_are_attributed_and_linted_without_git_hooks(repo):
    gemini(repo, "BeforeAgent", prompt=REQUEST)
    repo.write(
        "wiki/Chat.md", "User: How do refunds work?\nAssistant: They follow the capture.\n" * 6
    )
    commit = repo.commit("Add notes", env=NO_HOOKS)
    gemini_shell(repo, "git commit -qam 'Add notes'", "(empty)")
    assert repo.json("show", commit)["session"] == "gemini:g"
    assert "wiki/Chat.md" in repo.out("status", code=1)
    assert "Warning: wiki/Chat.md was committed by gemini" in repo.out("resume")
    repo.git("rm", "wiki/Chat.md")
    repo.commit("Remove the chat")
    repo.run("status")


@pytest.mark.parametrize("own_hooks", [True, False])
def test_copilot_is_captured_once_though_it_also_runs_claude_codes_hooks(repo, tmp_path, own_hooks):
    repo.run("init", "--agent", "claude", *["--agent", "copilot"] * own_hooks)
    lines = [
        {"type": "assistant.message", "data": {"content": REPORT}},
        {"type": "assistant.message", "data": {"content": "A subagent's answer."}, "agentId": "a"},
        {"type": "hook.start", "data": {"hookType": "agentStop"}},
    ]
    transcript = tmp_path / "events.jsonl"
    transcript.write_text("\n".join(json.dumps(line, separators=(",", ":")) for line in lines))

    def fire(event, claude_event, **fields):
        options = {"env": {"COPILOT_CLI": "1"}, "timestamp": 1, **fields}
        replies = [hook(repo, "copilot", event, sessionId="c", **options)] if own_hooks else []
        parts = [("--part", part) for part in "1234"] if event == "sessionStart" else [()]
        options |= {"hook_event_name": claude_event, "session_id": "c"}
        replies += [hook(repo, "claude", *part, **options) for part in parts]
        return [reply["additionalContext"] for reply in replies if reply]

    (block,) = fire("sessionStart", "SessionStart", source="new")
    assert PAST in block and fire("userPromptSubmitted", "UserPromptSubmit", prompt=REQUEST) == []
    fire("userPromptSubmitted", "UserPromptSubmit", prompt="Look around the code.", agentId="a")
    fire("postToolUse", "PostToolUse", toolName="create", toolArgs={"path": "mail.py"})
    failed = {"textResultForLlm": "error: no receipt\n<shellId: 1 completed with exit code 2>"}
    call = {"toolName": "bash", "toolArgs": '{"command": "make check"}', "toolResult": failed}
    fire("postToolUse", "PostToolUse", **call)
    fire("agentStop", "Stop", transcriptPath=str(transcript))
    assert_captured(repo, "copilot:c")
    assert repo.json("show", "copilot:c")["events"] == 5
    fire("preCompact", "PreCompact", trigger="manual")
    assert [
        len(fire("userPromptSubmitted", "UserPromptSubmit", prompt="Go on.")) for _ in "12"
    ] == [1, 0]


@pytest.mark.parametrize("ending", ["", "\n"], ids=["current", "older"])
def test_opencode_is_captured(repo, ending):
    def fire(event, **fields):
        return hook(repo, "opencode", hook_event_name=event, session_id="o", **fields)

    assert PAST in fire("start", source="startup")["context"]
    fire("chat.message", output={"parts": [{"type": "text", "text": f'"{REQUEST}"{ending}'}]})
    fire("tool.execute.after", input={"tool": "write", "args": {"filePath": "mail.py"}})
    failed = {"output": "error: no receipt", "metadata": {"exit": 2}}
    fire(
        "tool.execute.after",
        input={"tool": "bash", "args": {"command": "make check"}},
        output=failed,
    )
    fire("session.idle", text=REPORT)
    assert_captured(repo, "opencode:o")


def test_cursor_is_captured_once_and_without_the_users_address(repo, tmp_path):
    repo.run("init", "--agent", "claude", "--agent", "cursor")

    def fire(event, **fields):
        fields |= {"hook_event_name": event, "conversation_id": "k", "cursor_version": "3.20"}
        fields |= {"workspace_roots": [str(repo.path)], "user_email": "zoe@example.org", "cwd": ""}
        payload = "\ufeff" + json.dumps(fields)
        return [
            repo.out("hook", name, input=payload, cwd=tmp_path) for name in ("cursor", "claude")
        ]

    own, through_claude = fire("sessionStart")
    assert PAST in json.loads(own)["additional_context"] and not through_claude
    fire("beforeSubmitPrompt", prompt=REQUEST)
    fire("afterFileEdit", file_path=str(repo.path / "mail.py"))
    output = json.dumps({"exitCode": 2, "output": "error: no receipt"})
    fire("postToolUse", tool_name="Shell", tool_input={"command": "make check"}, tool_output=output)
    fire("afterAgentResponse", text=REPORT)
    fire("stop", status="completed")
    assert_captured(repo, "cursor:k")
    assert b"zoe" not in repo.stored()


def test_codex_takes_the_exit_code_from_its_transcript(repo, tmp_path):
    transcript = tmp_path / "rollout-1.jsonl"
    transcript.write_text(json.dumps({"payload": {"item": {"id": "call_1", "exit_code": 3}}}))
    call = {"tool_name": "Bash", "tool_input": {"command": "make check"}, "tool_response": "broken"}
    repo.agent("codex", "c").fire(
        "PostToolUse", **call, tool_use_id="call_1", transcript_path=str(transcript)
    )
    assert "Failing: `make check`: broken" in repo.out("resume")
