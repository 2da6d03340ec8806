"""A killed process, a full disk, a read-only store and damaged working files."""

import itertools
import json
import os
import shutil
import signal

import pytest
from conftest import PROGRAM
from replay import once

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

GOAL = "Add partial refunds to the billing API."
SAVED = "Amounts are now checked against the capture."
AT_RISK = "Webhooks retry five times with backoff."
NEXT = "The retry policy is documented in the manual."
RULE = "Never use floats for money."

# As sitecustomize, this harms our own process and spares git. It kills the process at the
# nth step that changes the repository, or caps the size of any file, as a full disk does.
FAULTS = """\
import os, resource, signal, sys
if "DISK" in os.environ:
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(os.environ["DISK"]),) * 2)
left, root = int(os.environ.get("KILL_AT", 0)), os.getcwd()
def step():
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)
def opened(frame, event, arg):
    if event == "c_return":
        sys.setprofile(None)
        step()
def watch(event, args):
    if event in ("os.rename", "os.link", "os.remove") and str(args[0]).startswith(root):
        step()
        sys.setprofile(opened)
    elif event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR):
        if str(args[0]).startswith(root) and not str(args[0]).endswith("lock"):
            sys.setprofile(opened)
if left:
    sys.addaudithook(watch)
"""


@pytest.fixture
@once
def repo(repo):
    """One finished turn is saved."""
    (repo.home / "sitecustomize.py").write_text(FAULTS)
    repo.run("hook", "claude", input=payload(repo, "UserPromptSubmit", prompt=GOAL))
    repo.run("hook", "claude", input=stop(repo, SAVED))


def payload(repo, event, **fields):
    base = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.path)}
    return json.dumps(base | fields)


def stop(repo, report):
    return payload(repo, "Stop", last_assistant_message=report)


def fault(repo, **settings):
    return {"PYTHONPATH": str(repo.home), **{name: str(n) for name, n in settings.items()}}


def later_start(repo):
    return payload(repo, "SessionStart", source="startup", session_id="later")


def note(repo):
    (path,) = (repo.path / ".memory/sessions").rglob("claude-*.md")
    return path


def journal(repo):
    (path,) = (repo.path / ".memory/journal").glob("claude-*.jsonl")
    return path


def kills(repo, *args, **options):
    """Kill the command at each of its steps in turn, from the same starting state."""
    start = shutil.copytree(repo.path, repo.home / "start")
    for step in itertools.count(1):
        done = repo.run(*args, env=fault(repo, KILL_AT=step), code=None, **options)
        if done.returncode != -signal.SIGKILL:
            break
        yield step
        shutil.rmtree(repo.path)
        shutil.copytree(start, repo.path)
    assert done.returncode == 0 and step > 2, done.stderr


def assert_next_event_is_whole(repo):
    repo.run("hook", "claude", input=stop(repo, NEXT))
    text = note(repo).read_text()
    assert [text.count(part) for part in (GOAL, SAVED, NEXT)] == [1, 1, 1]
    assert text.count(AT_RISK) <= 1


def assert_failure_is_told(repo):
    block = repo.out("hook", "claude", input=later_start(repo))
    assert SAVED in block
    assert "capture failed" in block.lower()
    assert repo.json("status", code=1)["failures"]


def test_a_turn_end_killed_at_any_step_loses_and_doubles_nothing(repo):
    repo.run("hook", "claude", input=payload(repo, "UserPromptSubmit", prompt=RULE))

    for step in kills(repo, "hook", "claude", input=stop(repo, AT_RISK)):
        journalled = AT_RISK in journal(repo).read_text()
        assert SAVED in note(repo).read_text(), step

        assert len(repo.json("search", "backoff", code=None)) == journalled, step
        assert_next_event_is_whole(repo)
        assert note(repo).read_text().count(AT_RISK) == journalled, step
        (candidate,) = repo.path.glob(".memory/feedback/*.md")
        assert RULE in candidate.read_text() and "count: 1\n" in candidate.read_text(), step


def test_a_killed_promotion_can_be_repeated_and_leaves_one_whole_note(repo):
    promote = ("promote", "claude:s", "--as", "decision")

    for step in kills(repo, *promote):
        repo.run(*promote, code=None)

        added = repo.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        assert [SAVED in repo.read(path) for path in added] == [True], (step, added)


def test_forgetting_also_erases_what_a_killed_hook_left_behind(repo):
    for step in kills(repo, "hook", "claude", input=stop(repo, AT_RISK)):
        repo.run("forget", "claude:s")

        assert SAVED.encode() not in repo.stored(), step


def test_an_event_cut_short_is_told_and_does_not_spoil_the_next(repo):
    with journal(repo).open("ab") as file:
        file.write(b'{"id":"0f3a","time":"2026-03-09T14:05:00","event":"answer","text":"Webho')

    assert_next_event_is_whole(repo)
    assert_failure_is_told(repo)


@pytest.mark.parametrize("room", ["none", "half an event", "the event but not the note"])
def test_a_full_disk_loses_nothing_saved_and_is_told(repo, room):
    with note(repo).open("a") as file:
        file.write("\n## Mine\n\n" + "A long thought of my own.\n" * 100)
    before, used = note(repo).read_bytes(), journal(repo).stat().st_size
    limit = {"none": 0, "half an event": used + 40, "the event but not the note": used + 500}[room]

    repo.run("hook", "claude", input=stop(repo, AT_RISK), env=fault(repo, DISK=limit))

    assert note(repo).read_bytes() == before
    assert_next_event_is_whole(repo)
    assert (AT_RISK in note(repo).read_text()) == (room == "the event but not the note")
    assert_failure_is_told(repo)


def test_a_commit_goes_on_when_the_disk_is_full(repo):
    commit = repo.commit("Add refunds", "refund.py", "wiki/Refunds.md", env=fault(repo, DISK=0))

    assert repo.git("log", "-1", "--format=%h %s", "--abbrev=7") == f"{commit} Add refunds"
    assert_failure_is_told(repo)


def test_an_agent_still_gets_its_block_when_the_disk_is_full(repo):
    block = repo.out("hook", "claude", input=later_start(repo), env=fault(repo, DISK=0))

    assert SAVED in block
    assert "capture failed" in block.lower()


def test_promoting_onto_a_full_disk_says_so_and_leaves_the_wiki_alone(repo):
    repo.write("wiki/PROJECT.md", "# Project\n\n- Invoices are final.\n")
    repo.commit("Add a decision")

    done = repo.run("promote", "claude:s", "--to", "PROJECT.md", env=fault(repo, DISK=0), code=1)

    assert done.stderr
    assert repo.git("status", "--porcelain") == ""


class ReadOnly:
    """Takes write access to the store away, and runs commands that cannot override that."""

    def __init__(self, repo):
        self.repo, self.prefix = repo, []
        store = repo.path / ".memory"
        self.modes = {path: path.stat().st_mode for path in [store, *store.rglob("*")]}
        if os.geteuid() == 0:
            if not shutil.which("setpriv"):
                pytest.skip("root ignores permissions, and there is no setpriv to drop that")
            self.prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]

    def __enter__(self):
        for path, mode in self.modes.items():
            path.chmod(mode & ~0o222)
        probe = self.call("sh", "-c", "test -w .memory || echo locked", code=None)
        if "locked" not in probe.stdout:
            self.__exit__()
            pytest.skip("permissions do not bind this user here")
        return self

    def __exit__(self, *error):
        for path, mode in self.modes.items():
            path.chmod(mode)

    def call(self, *command, **options):
        return self.repo.call(*self.prefix, *command, **options)


@pytest.mark.real_processes
def test_a_read_only_store_loses_nothing_saved_and_is_told_afterwards(repo):
    before = repo.stored()

    with ReadOnly(repo) as locked:
        locked.call(PROGRAM, "hook", "claude", input=stop(repo, AT_RISK))
        locked.call("git", "commit", "--allow-empty", "-m", "Go on")

    assert repo.stored() == before
    assert repo.git("log", "-1", "--format=%s") == "Go on"
    assert_next_event_is_whole(repo)
    assert_failure_is_told(repo)


@pytest.mark.real_processes
def test_a_read_only_store_still_answers_and_says_that_capture_failed(repo):
    with ReadOnly(repo) as locked:
        block = locked.call(PROGRAM, "hook", "claude", input=later_start(repo)).stdout
        found = locked.call(PROGRAM, "search", "amounts capture", "--json").stdout
        status = locked.call(PROGRAM, "status", "--json", code=1).stdout

    assert SAVED in block and "capture failed" in block.lower()
    assert [hit["path"] for hit in json.loads(found)] == [str(note(repo).relative_to(repo.path))]
    assert not json.loads(status)["ok"]


DAMAGE = {
    "emptied": lambda data: b"",
    "cut in half": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "garbage after the first page": lambda data: data[:4096] + b"\xff" * len(data[4096:]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_rebuilt(repo, damage):
    expected = repo.json("search", "amounts capture")
    for path in (repo.path / ".memory/cache").iterdir():
        path.write_bytes(DAMAGE[damage](path.read_bytes()))

    assert SAVED in repo.out("resume")
    assert expected and repo.json("search", "amounts capture") == expected
    assert_next_event_is_whole(repo)


@pytest.mark.parametrize("damage", ["emptied", "cut in half", "zeroed"])
def test_a_journal_damaged_by_a_power_cut_costs_the_note_nothing(repo, damage):
    journal(repo).write_bytes(DAMAGE[damage](journal(repo).read_bytes()))

    assert_next_event_is_whole(repo)
