"""A subagent's worktree and a submodule leave the session's work where it is."""

import json

import pytest
from live_clients import REPORT, REQUEST

MEMO = "The parser keeps its old error codes."


def add_worktree(repo, folder):
    repo.git("worktree", "add", "-b", "helper", folder)
    return (repo.path / folder).resolve()


def subagent_edits(agent, path):
    path.write_text("y = 2\n")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(path)}, "tool_response": {}}
    agent.fire("PostToolUse", cwd=str(path.parent), agent_id="a7", **call)


def commit_in(repo, agent, folder):
    repo.git("add", "-A", cwd=folder)
    repo.git("commit", "--allow-empty", "-m", "Mend the parser", cwd=folder, env=agent.env)


def assert_work_stayed(repo, agent):
    assert REQUEST in agent.start("compact")
    agent.answer(REPORT)
    here, there = repo.out("resume"), repo.out("resume", "--branch", "helper")
    assert f"Goal: {REQUEST}" in here and REPORT in here
    assert "Mend the parser" in there and "Mend the parser" not in here
    return here, there


def test_a_subagent_edits_and_commits_in_a_worktree_of_its_own(repo):
    agent = repo.agent("claude", "a1")
    agent.prompt(REQUEST)
    tree = add_worktree(repo, "../helper")
    subagent_edits(agent, tree / "parser.py")
    repo.run("note", MEMO, cwd=tree, env=agent.env)
    commit_in(repo, agent, tree)
    here, there = assert_work_stayed(repo, agent)
    assert MEMO in here and "parser.py" in there and "parser.py" not in here


def test_a_subagents_first_step_may_be_a_commit(repo):
    agent = repo.agent("claude", "a1")
    agent.prompt(REQUEST)
    commit_in(repo, agent, add_worktree(repo, ".claude/worktrees/agent-a7"))
    assert_work_stayed(repo, agent)


def test_a_subagent_that_shares_the_worktree_takes_the_work_to_its_new_branch(repo):
    add_worktree(repo, "../helper")
    agent = repo.agent("claude", "a1")
    agent.prompt(REQUEST)
    repo.git("switch", "-c", "receipts")
    subagent_edits(agent, repo.path / "mail.py")
    agent.answer(REPORT)
    assert f"Goal: {REQUEST}" in repo.out("resume")
    assert REQUEST not in repo.out("resume", "--branch", "main").partition("Also active")[0]


def test_a_session_that_commits_in_another_worktree_itself_takes_its_work_there(repo):
    agent = repo.agent("claude", "a1")
    agent.prompt(REQUEST)
    commit_in(repo, agent, add_worktree(repo, "../helper"))
    agent.answer(REPORT)
    assert f"Goal: {REQUEST}" in repo.out("resume", "--branch", "helper")


def test_an_import_leaves_copilots_work_where_it_is(repo):
    tree = add_worktree(repo, "../helper")
    output = repo.git("commit", "--allow-empty", "-m", "Mend the parser", cwd=tree)
    call = {"toolCallId": "t", "toolName": "bash", "arguments": {"command": "git commit"}}
    result = {"toolCallId": "t", "result": {"content": f"{output}\n<exited with exit code 0>"}}
    context = {"cwd": str(repo.path), "branch": "main"}
    lines = [
        {"type": "session.start", "data": {"sessionId": "c1", "context": context}},
        {"type": "user.message", "data": {"content": REQUEST}},
        {"type": "tool.execution_start", "agentId": "a7", "data": call},
        {"type": "tool.execution_complete", "agentId": "a7", "data": result},
        {"type": "assistant.message", "data": {"content": REPORT}},
    ]
    repo.run("import", repo.write("../events.jsonl", "\n".join(map(json.dumps, lines))))
    assert f"Goal: {REQUEST}" in repo.out("resume") and REPORT in repo.out("resume")
    assert "Mend the parser" in repo.out("resume", "--branch", "helper")


@pytest.fixture
def submodule(repo, make):
    library = make("library")
    library.commit("Start", "core.py")
    repo.git("submodule", "add", library.path, "libs/le cœur")
    repo.commit("Add the library")
    return "libs/le cœur"


@pytest.mark.parametrize("runtime", ["claude", "codex"])
def test_hooks_and_commands_in_a_submodule_serve_the_project(repo, submodule, runtime):
    agent = repo.agent(runtime, "a1", cwd=submodule)
    agent.turn(REQUEST, REPORT)
    inside = {"cwd": submodule, "env": agent.env}
    repo.run("note", MEMO, **inside)
    assert "receipt" in repo.out("search", "receipt", **inside)
    assert MEMO in repo.out("resume", **inside) and REPORT in repo.out("resume")
    assert repo.json("status", code=None, **inside) == repo.json("status", code=None)


def test_a_submodule_with_a_memory_of_its_own_keeps_it(repo, submodule):
    repo.run("init", cwd=submodule)
    repo.run("note", MEMO, cwd=submodule)
    assert MEMO in repo.out("resume", cwd=submodule) and not repo.holds(MEMO)


def test_the_lints_fix_in_a_submodule_leaves_the_projects_file_of_the_same_name(repo, submodule):
    chat = "User: why is it slow?\n\nAssistant: The cache is cold.\n\n" * 4
    repo.write("wiki/Chat.md", chat)
    repo.write(f"{submodule}/wiki/Chat.md", chat)
    assert "Chat.md" in repo.run("lint", "--fix", cwd=submodule, code=1).stderr
    assert repo.read("wiki/Chat.md") == chat


def test_a_clone_that_is_no_submodule_is_another_project(repo, submodule):
    repo.git("init", "libs/other")
    assert "no memory yet" in repo.run("note", MEMO, cwd="libs/other", code=2).stderr


def test_an_import_keeps_work_in_a_submodule_on_the_projects_branch(repo, submodule, claude):
    claude.asked(REQUEST)
    inside = {"cwd": str(repo.path / submodule), "gitBranch": "HEAD"}
    edit = {"file_path": str(repo.write(f"{submodule}/core.py", "x = 1\n"))}
    claude.line("assistant", [{"type": "tool_use", "id": "t", "name": "Write", "input": edit}])
    claude.line("user", [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}], **inside)
    claude.say(REPORT, **inside)
    repo.run("import", claude.path)
    block = repo.out("resume")
    assert f"Goal: {REQUEST}" in block and REPORT in block and f"{submodule}/core.py" in block
