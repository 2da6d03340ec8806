"""What only Windows does."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from conftest import PROGRAM, WINDOWS

from vault_tools.system import files

KEY = "Deploy with ghp_" + "k3Zt9Qx7Lm2Vb8Rw5Ny1Hc6Jd4Fs0Pg7Ua3E"
AGENT = """
import subprocess, sys
subprocess.run([sys.argv[1], "hook", "codex"], input=sys.argv[2].encode())
input("The hook has run.\\n")
"""
pytestmark = pytest.mark.skipif(not WINDOWS, reason="needs Windows")


def spellings(path):
    drive, rest = path.drive[0].lower(), path.as_posix()[2:]
    return [path.as_posix(), f"/{drive}:{rest}", f"/{drive}%3A{rest}", f"/{drive}{rest}"]


def test_each_clients_spelling_of_a_path_names_the_file(repo):
    paths = [f"{root}/{number}.py" for number, root in enumerate(spellings(repo.path))]
    paths += [str(repo.path).swapcase() + r"\4.py", r"D:\elsewhere\5.py"]
    repo.record("1", ("prompt", "Add refunds to billing."), {"event": "edit", "paths": paths})
    edit = json.loads(
        next((repo.path / ".memory/journal").glob("x-1*")).read_bytes().split(b"\n")[1]
    )
    assert edit["paths"] == [f"{number}.py" for number in range(5)]
    for typed in (paths[3], r".\4.py"):
        assert "x:1" in repo.out("search", "--file", typed, "--json")
    assert files.native("/home/a") == "/home/a" and files.native("/c") == "c:/"


def test_a_git_exe_in_the_repository_is_never_run(repo):
    shutil.copy(PROGRAM, repo.path / "git.exe")  # It would refuse git's arguments.
    repo.write("wiki/Key.md", KEY)
    repo.git("add", "wiki")
    assert "wiki/Key.md" in repo.out("lint", "--staged", code=1)


def test_a_file_that_is_let_go_is_replaced_and_one_that_is_held_is_named(tmp_path):
    path = tmp_path / "note.md"
    path.write_bytes(b"old")
    with path.open() as reader:
        for change in (lambda: files.write(str(path), b"new"), lambda: files.remove(str(path))):
            with pytest.raises(OSError, match=r"note\.md is open in another program"):
                change()
        assert sorted(os.listdir(tmp_path)) == ["home", "note.md"]

        def changed(old):
            threading.Timer(0.05, reader.close).start()
            return old + b", new"

        files.update(str(path), changed)
    assert path.read_bytes() == b"old, new"


def test_a_note_that_an_editor_holds_loses_nothing(repo):
    agent = repo.agent("claude", "a1")
    agent.turn("Add refunds to billing.", "Refunds are in.")
    with next((repo.path / ".memory/sessions").rglob("claude*.md")).open() as note:
        agent.turn("Now log each attempt.", "Attempts are logged.")
        assert "claude:a1" in repo.out("list", "sessions")
        repo.run("promote", "claude:a1")
        assert Path(note.name).name in repo.out("status", code=None)
    assert "Attempts are logged." in repo.out("resume")
    repo.run("status")


def test_arguments_are_not_expanded(repo):
    repo.write("a.py", "")
    repo.run("note", "*.py", "and", "%KEY%", env={"KEY": "plumcake"})
    assert "*.py and %KEY%" in repo.out("resume")


def test_a_profile_cannot_be_named_for_a_device(repo):
    assert "device" in repo.run("profile", "NUL", "--memory", "off", code=2).stderr


def test_a_note_on_another_drive_is_linted(repo):
    here = repo.path.drive
    drives = (f"{letter}:" for letter in "DCE" if os.access(f"{letter}:\\", os.W_OK))
    other = next((drive for drive in drives if drive != here), None) or pytest.skip("one drive")
    note = Path(f"{other}\\vault-memory-{os.getpid()}.md")
    note.write_text(KEY)
    try:
        assert [finding["rule"] for finding in repo.json("lint", note, code=1)] == ["secret"]
        assert repo.json("search", "--file", note) == []
    finally:
        note.unlink()


def test_an_agent_is_found_behind_the_launchers(repo):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "c", "prompt": "Add refunds."}
    script = repo.write("../Program Files/codex.py", AGENT)
    command = [sys.executable, script, PROGRAM, json.dumps(payload)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=repo.path, **pipes) as agent:
        agent.stdout.readline()
        assert "still running" in repo.out("resume")
        agent.communicate(b"\n")
    assert "interrupted" in repo.out("resume")
