"""Agents' entries in each shell, on another machine than `init`'s, and beside a person's own."""

import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest
from conftest import PROGRAM

from vault_tools import runtimes
from vault_tools.formats import jsonc
from vault_tools.install import commands

POWERSHELL = shutil.which("pwsh") or shutil.which("powershell")
SHELLS = [
    pytest.param(["sh", "-c"], id="sh"),
    pytest.param(
        [POWERSHELL, "-NoProfile", "-NonInteractive", "-Command"],
        id="powershell",
        marks=pytest.mark.skipif(not POWERSHELL, reason="PowerShell is not installed"),
    ),
]
GEMINI = ".gemini/settings.json"


def copy_in(folder):
    folder.mkdir(parents=True)
    return Path(shutil.copy(PROGRAM, folder))


def start(repo, shell, command, **options):
    payload = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(repo.path)}
    return repo.call(*shell, command, input=json.dumps(payload), **options)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.real_processes
def test_a_shared_entry_works_in_each_shell_and_is_silent_without_the_program(
    make, shell, tmp_path
):
    repo, program = make("Zoë's app"), copy_in(tmp_path / "l’outil $HOME é")
    repo.write("wiki/PROJECT.md", "Money is counted in cents.\n")
    repo.write(".codex/hooks.json", "{}\n")
    repo.call(program, "init", "--agent", "codex")
    (entry,) = json.loads(repo.read(".codex/hooks.json"))["hooks"]["SessionStart"][0]["hooks"]
    lines = {entry["command"], entry["commandWindows"]}
    if "-Command" in shell:
        lines.add(commands.in_powershell(program.as_posix(), "hook codex"))

    for line in lines:
        assert "counted in cents" in start(repo, shell, line, cwd="wiki").stdout
    program.write_text("#!/bin/sh\nexit 103\n")
    for line in lines:
        assert "cannot start" in start(repo, shell, line).stdout
    program.unlink()
    for line in lines:
        done = start(repo, shell, line)
        assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot", "cursor"])
@pytest.mark.real_processes
def test_an_entry_written_on_windows_also_works_in_a_container(repo, name):
    entry = commands.Commands(runtimes.get(name), "C:/Zoë's/vault-memory.exe").hook()
    assert "C:/" not in entry["command"]
    trial = '{"vault_memory_trial": "a"}'
    assert repo.call("sh", "-c", entry["command"], input=trial).stdout.strip() == trial


@pytest.mark.real_processes
def test_a_checkout_set_up_elsewhere_finds_the_program_on_path_and_never_in_itself(plain, tmp_path):
    gone = copy_in(tmp_path / "container")
    plain.call(gone, "init", "--agent", "claude")
    gone.unlink()
    for folder in ("", "bin/"):
        plain.write(f"{folder}vault-memory", "#!/bin/sh\ntouch ~/ran\n", 0o755)
    (tmp_path / "link").symlink_to(plain.path / "bin")
    host = copy_in(tmp_path / "host").parent
    traps = ["", ".", "bin", plain.path / "bin", tmp_path / "link"]
    agent = plain.agent("claude", "s1")
    agent.env["PATH"] = os.pathsep.join(map(str, [*traps, host, os.environ["PATH"]]))

    agent.prompt("Add partial refunds")
    commit = agent.commit("Add tax", "tax.py")

    assert plain.json("show", commit)["request"] == "Add partial refunds"
    assert not (plain.home / "ran").exists()
    state = plain.json("status", env={"PATH": f"{host}{os.pathsep}{os.environ['PATH']}"})
    assert str(host) in state["hints"][0]


@pytest.mark.real_processes
def test_status_runs_the_entries_and_never_a_command_that_it_did_not_write(plain, tmp_path):
    program = copy_in(tmp_path / "tools")
    plain.call(program, "init", "--agent", "gemini")
    whole = program.read_text()
    program.write_text(whole.replace("\n", "\nimport sys; 'hook' in sys.argv and exit(1)\n", 1))
    assert "do not reach the program: in bash" in plain.call(program, "status", code=1).stdout
    program.write_text(whole)
    plain.edit(GEMINI, '"command": "', '"command": "touch ~/ran; ')
    assert "missing or changed" in plain.call(program, "status", code=1).stdout
    assert not (plain.home / "ran").exists()


def test_comments_in_settings_survive_init_a_later_edit_and_uninstall(plain):
    plain.write(GEMINI, '{\r\n  // Mine\r\n  "theme": "x", /* Dark */\r\n}\r\n')
    plain.run("init", "--agent", "gemini", "--mcp")
    assert "BeforeAgent" in jsonc.read(plain.read(GEMINI))["hooks"] and plain.json("status")["ok"]
    plain.edit(GEMINI, "// Mine", "// Mine, and more")
    plain.run("uninstall")
    assert jsonc.comments(plain.read(GEMINI)) == ["// Mine, and more", "/* Dark */"]
    assert jsonc.read(plain.read(GEMINI)) == {"theme": "x"}


def test_a_comment_is_named_where_its_client_would_ignore_the_whole_file(plain):
    plain.write(".mcp.json", '{\n  "url": "https://a/b", // Mine\n  "x": 1\n}\n')
    named = "Claude Code ignores .mcp.json, as it has a comment on line 2"
    assert named in plain.out("init", "--agent", "claude", "--mcp")
    assert named in plain.out("status", code=1) and "// Mine" in plain.read(".mcp.json")


def test_a_persons_keys_on_our_server_survive(plain):
    plain.run("init", "--agent", "claude", "--agent", "codex", "--mcp")
    plain.edit(".mcp.json", '"command"', '"env": {"A": "1"}, "command"')
    plain.edit(".codex/config.toml", "env_vars = [", 'enabled = true\nenv_vars = ["MINE", ')
    assert plain.json("status")["hints"] == []
    plain.run("init")
    assert json.loads(plain.read(".mcp.json"))["mcpServers"]["vault-memory"]["env"] == {"A": "1"}
    server = tomllib.loads(plain.read(".codex/config.toml"))["mcp_servers"]["vault-memory"]
    assert server["enabled"]
    assert server["env_vars"] == ["MINE", "VAULT_MEMORY", "VAULT_MEMORY_PROFILE"]


def test_commits_made_by_git_am_are_recorded(repo):
    repo.write("tax.py", "RATE = 1\n")
    repo.git("add", "-A")
    repo.git("-c", "core.hooksPath=none", "commit", "-m", "Add tax")
    patch = repo.git("format-patch", "-1", "--stdout") + "\n"
    repo.git("reset", "--hard", "HEAD~")
    repo.git("am", input=patch)
    shown = repo.json("show", "HEAD")
    assert (shown["subject"], shown["branch"]) == ("Add tax", "main")
