"""VS Code's agent and Cursor, with payloads as their documentation describes them."""

import json

import pytest


def send(repo, called_as, payload, cwd=""):
    return json.loads(repo.out("hook", *called_as, input=json.dumps(payload), cwd=cwd) or "{}")


@pytest.mark.parametrize("hooks", ["copilot", "claude"])
def test_vs_code_gets_the_block_and_keeps_its_work(repo, tmp_path, hooks):
    log = tmp_path / "workspaceStorage/1f/GitHub.copilot-chat/transcripts/v1.jsonl"
    common = {"session_id": "v1", "timestamp": "2026-03-09T12:00:00Z", "cwd": str(repo.path)}

    def fire(name, **fields):
        payload = {"hook_event_name": name, "transcript_path": str(log), **common, **fields}
        return send(repo, [hooks], payload).get("hookSpecificOutput", {})

    def tool(name, response="", **arguments):
        return fire("PostToolUse", tool_name=name, tool_input=arguments, tool_response=response)

    assert fire("SessionStart", source="new")["additionalContext"].startswith("# Memory")
    fire("UserPromptSubmit", prompt="Add partial refunds to billing.")
    tool("create_file", filePath=str(repo.write("a.py", "")), content="PLUM")
    tool("multi_replace_string_in_file", replacements=[{"filePath": str(repo.write("b.py", ""))}])
    tool("run_in_terminal", "FAILED test_half\n\nCommand exited with code 1", command="pytest")
    tool("manage_todo_list", todoList=[{"id": 1, "title": "Log it", "status": "not-started"}])
    assert fire("PreCompact", trigger="auto") == {}
    again = tool("read_file", filePath="a.py")
    assert again["hookEventName"] == "PostToolUse" and "refunds" in again["additionalContext"]
    assert tool("read_file", filePath="a.py") == {}
    answer = {"content": "Refunds are capped by the capture.", "toolRequests": []}
    repo.write(log, json.dumps({"type": "assistant.message", "data": answer}, separators=",:"))
    fire("Stop")

    block = repo.out("resume")
    facts = ("copilot:v1", "a.py", "b.py", "Failing: `pytest`: test_half", "[ ] Log it", "capped")
    assert [fact for fact in facts if fact not in block] == []
    assert b"PLUM" not in repo.stored()


def test_cursor_with_two_roots_keeps_each_ones_work_and_restores_the_block(repo, make):
    other = make("site")
    common = {"cursor_version": "3", "conversation_id": "c1"}
    common["workspace_roots"] = [str(other.path), str(repo.path)]

    def fire(name, **fields):
        return send(repo, ["cursor"], {"hook_event_name": name, **common, **fields})

    def shell(command, folder):
        call = {"tool_name": "Shell", "tool_input": {"command": command}, "cwd": str(folder)}
        return fire("postToolUse", **call, tool_output='{"exitCode": 0}')

    fire("beforeSubmitPrompt", prompt="Add partial refunds to billing.")
    shell("npm test", other.path)
    shell("pytest", repo.path)
    fire("preCompact")
    assert fire("beforeSubmitPrompt", prompt="Go on.") == {}
    assert fire("afterFileEdit", file_path=str(repo.path / "a.py")) == {}
    assert "partial refunds" in fire("postToolUse", tool_name="Read")["additional_context"]
    assert b"pytest" in repo.stored() and b"npm test" not in repo.stored()


class Window:
    """One Cursor window, in which the hooks of every open project hear each event."""

    def __init__(self, *projects):
        self.projects, self.roots = projects, [str(project.path) for project in projects]

    def fire(self, name, **fields):
        common = {"cursor_version": "3", "conversation_id": "c1", "workspace_roots": self.roots}
        for project in self.projects:
            send(project, ["cursor"], {"hook_event_name": name, **common, **fields})

    def turn(self, word, *touches, **prompt):
        self.fire("beforeSubmitPrompt", prompt=f"Add the {word} report.", **prompt)
        self.fire("postToolUse", tool_name="TodoWrite", tool_input={"todos": [{"content": word}]})
        for tool, arguments in touches:
            self.fire("postToolUse", tool_name=tool, tool_input=arguments)
        self.fire("afterAgentResponse", text=f"The {word} report is in.")
        self.fire("stop", status="completed")


def test_a_turn_goes_only_to_the_projects_that_it_touched(repo, make):
    bank = make("bank")
    bank.run("init")
    window, ours, theirs = Window(repo, bank), str(repo.path / "a.py"), str(bank.path / "a.py")
    window.fire("sessionStart")

    window.turn("fraud", ("Write", {"file_path": theirs}))
    window.turn("audit", ("Shell", {"command": "cd ../bank && make audit"}))
    window.turn("audit", ("Shell", {"command": "cd ../bank && cd wiki && echo 'a; cd .'"}))
    window.turn("ledger", attachments=[{"type": "file", "file_path": theirs}])
    window.turn("flour", ("Read", {"file_path": ours}))
    window.turn("yeast", ("Grep", {"path": ours}), ("Write", {"file_path": theirs}))
    window.turn("weather")

    words = ("fraud", "audit", "ledger", "flour", "yeast", "weather")
    assert [word for word in words if repo.holds(word)] == ["flour", "yeast"]
    assert [word for word in words if bank.holds(word)] == ["fraud", "audit", "ledger", "yeast"]
    turns = [(turn["request"], turn["text"]) for turn in repo.json("show", "cursor:c1")["turns"]]
    assert turns == [(f"Add the {w} report.", f"The {w} report is in.") for w in words[3:5]]


def test_folders_of_one_repository_are_one_project(repo):
    window = Window(repo)
    window.roots.append(str(repo.path / "wiki"))
    window.turn("weather")
    assert "Add the weather report." in repo.out("resume")


def test_a_conversation_that_is_forgotten_in_one_project_is_forgotten_in_all(repo, make):
    bank = make("bank")
    bank.run("init")
    window, reading = Window(repo, bank), ("Read", {"file_path": str(bank.path / "a.py")})
    window.turn("fraud", reading)
    window.turn("secrecy", ("Shell", {"command": "vault-memory forget --this-session"}))
    window.turn("audit", reading)
    assert [word for word in ("fraud", "secrecy", "audit") if bank.holds(word)] == []
