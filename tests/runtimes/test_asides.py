"""Text for the model in mid-session takes each client's shape, and is never read back as work."""

import pytest

from vault_tools import runtimes
from vault_tools.runtimes.copilot import hooks as copilot
from vault_tools.runtimes.gemini import hooks as gemini
from vault_tools.runtimes.opencode import hooks as opencode

TEXT = "Last time this failed with exit code 7"
COMMAND = {"command": "make test"}


def nested(hook):
    return {"hookSpecificOutput": {"hookEventName": hook, "additionalContext": TEXT}}


@pytest.mark.parametrize(
    ("runtime", "hook", "reply"),
    [
        ("claude", "UserPromptSubmit", nested("UserPromptSubmit")),
        ("claude", "PostToolUseFailure", nested("PostToolUseFailure")),
        ("codex", "SubagentStart", nested("SubagentStart")),
        ("gemini", "AfterTool", nested("AfterTool")),
        ("copilot", "postToolUse", {"additionalContext": TEXT}),
        ("cursor", "postToolUse", {"additional_context": TEXT}),
        ("opencode", "chat.message", {"aside": f"\n\n<vault-memory>\n{TEXT}\n</vault-memory>"}),
    ],
)
def test_an_aside_has_the_shape_that_the_client_takes(runtime, hook, reply):
    adapter = runtimes.get(runtime).adapter({}, hook)
    assert adapter.takes_aside and adapter.aside(TEXT) == reply


@pytest.mark.parametrize(
    ("runtime", "hook", "payload"),
    [
        ("claude", "Stop", {}),
        ("gemini", "AfterTool", {"tool_response": {"error": {"message": "No such file"}}}),
        ("cursor", "afterFileEdit", {}),
    ],
)
def test_none_is_given_where_it_would_be_lost_or_force_a_step(runtime, hook, payload):
    assert not runtimes.get(runtime).adapter(payload, hook).takes_aside


def test_an_aside_in_a_transcript_is_no_part_of_a_commands_output():
    aside = opencode.Hooks({}, "tool.execute.after").aside(TEXT)["aside"]
    in_gemini = f"Output: boom\nExit Code: 1\n\n<hook_context>{TEXT}</hook_context>"
    guidance = 'Tool "bash" succeeded. Additional guidance from postToolUse hooks:'
    in_copilot = f"boom\n<exited with exit code 1>\n\n{guidance}\n{TEXT}"
    runs = [
        *opencode.tool("bash", COMMAND, {"output": f"boom{aside}", "metadata": {"exit": 1}}),
        *gemini.tool("run_shell_command", COMMAND, in_gemini, failed=False),
        *copilot.tool("bash", COMMAND, in_copilot),
    ]
    assert [(run.output.strip(), run.exit_code) for run in runs] == [("boom", 1)] * 3


def test_an_aside_is_no_part_of_an_opencode_prompt():
    aside = opencode.Hooks({}, "chat.message").aside(TEXT)["aside"]
    parts = [{"type": "text", "text": "Fix it"}, {"type": "text", "text": aside, "synthetic": True}]
    assert opencode.prompt(parts).text == "Fix it" and not opencode.is_wake_up(parts)


def test_an_aside_after_a_compression_is_not_taken_for_geminis_block(tmp_path):
    transcript = tmp_path / "session.jsonl"
    lines = [
        '{"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]}',
        '{"type":"gemini","toolCalls":[{"result":"<hook_context>It passed.</hook_context>"}]}',
    ]
    transcript.write_text("\n".join(lines))
    adapter = gemini.Hooks({"transcript_path": str(transcript)}, "AfterAgent")
    assert list(adapter.events())[-1].kind == "compact"
