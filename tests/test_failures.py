"""A bug is told apart from an expected error, and its traceback gives nothing away."""

import json
import os
import re
import time
from pathlib import Path

import pytest

from vault_tools.system import clock

# As sitecustomize: whatever reads a setting or a commit meets an error that quotes private text.
BUG = """\
import vault_tools.vault
def broken(*args):
    raise KeyError("the zebra" + "corn deal")
vault_tools.vault.Vault.in_wiki = vault_tools.vault.Vault.wiki = property(broken)
"""


@pytest.fixture
def buggy(home):
    (home / "sitecustomize.py").write_text(BUG)
    return {"PYTHONPATH": str(home), "TMPDIR": str(home)}


@pytest.mark.parametrize("command", ["resume", "lint", "hook git pre-commit"])
def test_a_bug_has_its_own_exit_code_one_line_and_a_traceback_in_the_log(repo, buggy, command):
    repo.write("wiki/New.md", "Words\n")
    repo.git("add", "-A")

    (line,) = repo.run(*command.split(), env=buggy, code=3).stderr.splitlines()

    log = repo.read(".memory/errors.log")
    assert "a bug" in line and os.path.join(".memory", "errors.log") in line
    assert "Traceback" in log and "KeyError" in log and "in broken" in log
    assert "zebracorn" not in log + line and str(repo.home) not in log
    assert repo.json("status")["failures"] == []  # Capture has not failed.


def test_with_no_store_the_traceback_goes_to_a_temporary_file(plain, buggy):
    line = plain.run("lint", env=buggy, code=3).stderr
    assert "Traceback" in Path(re.search(r"traceback in (.*)", line)[1]).read_text()


def test_a_bug_in_a_hook_is_logged_and_stops_nothing(repo, buggy):
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "a"})
    repo.run("hook", "claude", input=payload, env=buggy)

    at_the_inbox, at_the_block = repo.json("status", code=1)["failures"]
    assert "a bug" in at_the_inbox["cause"] and "a bug" in at_the_block["cause"]
    assert "Traceback" in repo.read(".memory/errors.log")


def test_an_expected_error_is_no_bug(repo):
    assert "bug" not in repo.run("show", "nothing", code=1).stderr
    assert not (repo.path / ".memory/errors.log").exists()


def test_status_shows_the_latest_failure_though_its_cause_was_also_the_first(repo):
    causes = ["the disk is full", *(f"cause {number}" for number in range(5)), "the disk is full"]
    start = time.time() - 60
    lines = (f"\n{clock.stamp(start + index)} {cause}" for index, cause in enumerate(causes))
    repo.write(".memory/errors.log", "".join(lines))

    (problem,) = repo.json("status", code=1)["problems"]

    assert problem.endswith("the disk is full")
