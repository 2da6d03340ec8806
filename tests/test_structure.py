"""What the hooks import, which way imports point, and what every command owes its user."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM

import vault_tools
from vault_tools.capture.record import NEEDS
from vault_tools.cli.app import COMMANDS
from vault_tools.settings import Settings

ROOT = Path(__file__).parents[1]
NAMES = [name for group in COMMANDS.values() for names in group.values() for name in names.split()]
LAYERS = {
    "runtimes": 1, "capture": 1, "install": 1, "memory": 2, "recall": 3, "wiki": 3, "importing": 3,
    "hook": 4, "cli": 4, "mcp_server": 4, "__main__": 5,
}  # fmt: skip


def test_imports_only_point_down():
    wrong = []
    for path in (ROOT / "vault_tools").rglob("*.py"):
        own = path.relative_to(ROOT / "vault_tools").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                package, other, *_ = f"{prefix}{alias.name}.".split(".")
                ours, theirs = LAYERS.get(own, 0), LAYERS.get(other, 0)
                sideways = theirs == ours and other != own and ours in (1, 3)
                if package == "vault_tools" and (theirs > ours or sideways):
                    wrong.append(f"{path}: {other}")
    assert wrong == []


def test_a_tool_event_imports_only_light_standard_modules(repo):
    def imported(*command, **options):
        log = repo.call(sys.executable, "-X", "importtime", *command, **options).stderr
        return {line.rpartition("|")[2].strip() for line in log.splitlines()}

    call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_response": {}}
    payload = json.dumps({"hook_event_name": "PostToolUse", "session_id": "0a", **call})
    imported(PROGRAM, "hook", "claude", input=payload)  # The first call caches the settings.
    modules = imported(PROGRAM, "hook", "claude", input=payload) - imported("-c", "import json")
    others = {name for name in modules if not name.startswith("vault_tools")}
    light = {"__future__", "binascii", "collections.abc", "contextlib", "fcntl", "gc", "signal"}
    light.add("encodings.utf_8_sig")
    assert others <= light and repo.json("show", "claude:0a")["events"] == 2
    assert not any(re.search(r"\.(memory|recall|wiki|cli|install)\b", name) for name in modules)


def test_the_manual_names_every_command_option_setting_and_event(plain):
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    for name in NAMES:
        options = re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", plain.out(name, "--help"))
        rows = "".join(re.findall(rf"(?m)^\| `{name}\b.*", manual))
        assert rows and {o for o in options if o not in rows} <= {"--help", "--json", "--profile"}
    keys = [key for key in vars(Settings) if key[0] != "_"]
    assert [word for word in [*keys, *NEEDS] if f"`{word}`" not in manual] == []


@pytest.mark.parametrize("command", ["resume", "list sessions", "search a", "note a", "off"])
def test_a_command_in_the_wrong_place_says_what_to_do(plain, tmp_path, command):
    assert "vault-memory init" in plain.run(*command.split(), code=2).stderr
    assert "not a git repository" in plain.run(*command.split(), code=2, cwd=tmp_path).stderr


def test_version_and_completion(plain):
    assert plain.out("--version") == f"vault-memory {vault_tools.__version__}\n"
    assert "_VAULT_MEMORY_COMPLETE" in plain.out("completion", "zsh")
    typed = {"_VAULT_MEMORY_COMPLETE": "bash_complete", "COMP_WORDS": "x res", "COMP_CWORD": "1"}
    assert plain.out(env=typed) == "plain,resume\n"


@pytest.mark.parametrize("command", ["resume", "search invoices", "status --json", "redact"])
def test_a_closed_pipe_is_quiet(repo, command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([PROGRAM, *command.split()], cwd=repo.path, **pipes) as process:
        process.stdout.close()
        assert process.communicate(b"text")[1] == b""
