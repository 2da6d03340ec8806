"""Whatever a hook is sent, and wherever it lives, it exits 0 and writes only in the store."""

import json
import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from conftest import PROGRAM, WINDOWS

from vault_tools.runtimes import NAMES as RUNTIMES

REPORT = "Amounts are now checked against the capture."
SECRET = "ghp_" + "x7Kq2mVz9RtB4nLw" + "8YcJ5hGd3PfS6uEa0oZi"
HUGE, HUGE_LINE = 20_000_000, "Fix the refund, and never use key=1 there\n"


def payload(repo, event, **fields):
    base = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.path)}
    return json.dumps(base | fields)


def stop(repo, report=REPORT, **fields):
    return payload(repo, "Stop", last_assistant_message=report, **fields)


def outside_the_store(repo):
    """The log of failures may lie in the git directory, since the store itself can fail."""
    ours = (repo.path / ".memory", repo.path / ".git/vault-memory")
    files = (path for path in repo.path.parent.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not any(map(path.is_relative_to, ours))}


def assert_capture_goes_on(repo):
    repo.run("hook", "claude", input=stop(repo, session_id="next"))
    assert REPORT in repo.read(repo.note_of("claude:next"))


MALFORMED = {
    "empty": b"",
    "truncated": b'{"hook_event_name": "Stop", "session_id": "s", "last_assistant_mess',
    "not UTF-8": b"\xff\xfe\x80{\x00",
    "deep lists": b"[" * 200_000 + b"]" * 200_000,
    "deep objects": b'{"a":' * 100_000 + b"1" + b"}" * 100_000,
    "not an object": b'["Stop"]',
    "no fields": b"{}",
    "endless number": b'{"session_id": ' + b"9" * 10_000 + b"}",
    "unknown event": b'{"hook_event_name": "Teleport", "event": "Teleport", "session_id": "s"}',
}


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_malformed_payloads_store_no_session_and_stop_nothing(repo, runtime):
    before = outside_the_store(repo)

    for name, data in MALFORMED.items():
        reply = repo.out("hook", runtime, input=data)
        assert not reply or isinstance(json.loads(reply), dict), name

    assert outside_the_store(repo) == before
    assert repo.json("list", "sessions") == []
    assert_capture_goes_on(repo)


def test_a_hook_called_wrongly_still_exits_zero(repo):
    calls = [["nobody"], ["git"], ["git", "post-nothing"], ["claude", "--part", "x"]]

    codes = [repo.run("hook", *args, input=stop(repo), code=None).returncode for args in calls]

    assert codes == [0] * len(calls)


def test_a_truncated_payload_is_logged_without_its_secret(repo):
    repo.run("hook", "claude", input=payload(repo, "UserPromptSubmit", prompt=SECRET)[:-2])

    assert repo.json("status", code=1)["failures"]
    files = (path for path in repo.path.rglob("*") if path.is_file())
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []


def test_an_unknown_event_is_no_failure(repo):
    repo.run("hook", "claude", input=payload(repo, "AddedInALaterVersion"))

    assert repo.json("status")["failures"] == []


@pytest.mark.parametrize("odd", [None, 7, ["x"], {"a": {}}], ids=str)
def test_fields_of_the_wrong_type_do_not_spoil_their_session(repo, odd):
    calls = [
        ("Bash", {"command": odd}),
        ("Write", {"file_path": odd}),
        ("TodoWrite", {"todos": [odd, {"content": odd, "status": odd}]}),
        (odd, odd),
    ]
    for name, arguments in calls:
        fields = {"tool_name": name, "tool_input": arguments, "tool_response": odd}
        repo.run("hook", "claude", input=payload(repo, "PostToolUse", **fields))
    repo.run("hook", "claude", input=payload(repo, "UserPromptSubmit", prompt=odd))
    repo.run("hook", "claude", input=payload(repo, "SessionEnd", reason=odd, cwd=odd))

    repo.run("hook", "claude", input=stop(repo))

    assert REPORT in repo.out("resume")


def test_one_odd_character_does_not_cost_the_report(repo):
    odd = [b"\xe9", b"\\ud83d", b"\\u0000", b"\\u001b[2J", b"\\u2028", b"\\u0085"]
    for number, character in enumerate(odd):
        data = stop(repo, f"Renamed the caf@@ table, number {number}.").encode()
        repo.run("hook", "claude", input=data.replace(b"@@", character))

    block = repo.out("resume")

    assert [c for number, c in enumerate(odd) if f"table, number {number}." not in block] == []
    assert not set(block) & set("\0\x1b")


HUGE_PAYLOADS = {
    "request": lambda text: ("UserPromptSubmit", {"prompt": text}),
    "report": lambda text: ("Stop", {"last_assistant_message": text}),
    "command": lambda text: ("PostToolUse", {"tool_name": "Bash", "tool_input": {"command": text}}),
    "failure": lambda text: (
        "PostToolUseFailure",
        {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": text},
    ),
    "path": lambda text: ("PostToolUse", {"tool_name": "Write", "tool_input": {"file_path": text}}),
    "session id": lambda text: ("Stop", {"session_id": text, "last_assistant_message": "Fixed."}),
}


@pytest.mark.parametrize("field", HUGE_PAYLOADS)
def test_twenty_megabytes_leave_only_an_excerpt(repo, field):
    before = outside_the_store(repo)
    event, fields = HUGE_PAYLOADS[field](HUGE_LINE * (HUGE // len(HUGE_LINE)))

    repo.run("hook", "claude", input=payload(repo, event, **fields))

    assert_capture_goes_on(repo)
    assert len(repo.stored()) < 500_000
    assert outside_the_store(repo) == before


SESSION_IDS = {
    "paths": ["../x", "../../../../x", "..\\..\\x", "a/b", ".", "..", "~/x", "C:x"],
    "case": ["abc", "ABC", "Abc"],
    "punctuation": ["a.b", "a-b", "a_b", "a b", "a:b", "a#b", "a#1", "a*b", "a%b"],
    "accents": ["\u00e9", "e\u0301", "会话", "会議"],
    "YAML": ["no", "007", "1e3", "*a", '"', "a: b", "{{7*7}}"],
    "Windows devices": ["CON", "nul.", "x.md"],
    "long": ["x" * 300 + "1", "x" * 300 + "2"],
}


@pytest.mark.parametrize("kind", SESSION_IDS)
def test_odd_session_ids_each_get_their_own_portable_note_in_the_store(repo, kind):
    before = outside_the_store(repo)
    reports = {name: f"Moved table {n} to the schema." for n, name in enumerate(SESSION_IDS[kind])}

    for name, report in reports.items():
        repo.run("hook", "claude", input=stop(repo, report, session_id=name))

    paths = [row["path"] for row in repo.json("list", "sessions")]
    held = [[report for report in reports.values() if report in repo.read(p)] for p in paths]
    assert sorted(held) == [[report] for report in reports.values()]
    assert len({path.casefold() for path in paths}) == len(paths)
    assert all(path.startswith(".memory/sessions/") for path in paths)
    assert not set("".join(paths)) & set('\\:*?"<>|')
    assert outside_the_store(repo) == before


@pytest.mark.parametrize("pair", [("abc", "ABC"), ("a", "a#1")], ids=str)
def test_each_listed_id_shows_its_own_session(repo, pair):
    for name in pair:
        repo.record(name, ("prompt", "Add refunds to billing."), ("answer", REPORT))

    listed = repo.json("list", "sessions")

    assert len(listed) == 2
    assert [repo.note_of(row["id"]) for row in listed] == [row["path"] for row in listed]


def test_record_names_each_bad_line_and_keeps_the_good_ones(repo):
    good = {"runtime": "x", "session": "1", "event": "answer", "text": REPORT}
    odd = [{"runtime": "../x"}, {"time": "soon"}, {"text": ["x"]}, {"event": "teleport"}]
    bad = [data for name, data in MALFORMED.items() if name not in ("empty", "not UTF-8")] + [
        json.dumps(good | change).encode() for change in odd
    ]

    done = repo.run("record", input=b"\n".join([*bad, json.dumps(good).encode()]), code=1)

    assert [n for n in range(1, len(bad) + 2) if f"line {n}:" not in done.stderr] == [len(bad) + 1]
    assert [row["events"] for row in repo.json("list", "sessions")] == [1]


def test_record_refuses_input_that_is_not_utf8_and_says_so(repo):
    line = '{"runtime": "x", "session": "1", "event": "answer", "text": "Déjà vérifié."}'

    assert "UTF-8" in repo.run("record", input=line.encode("cp1252"), code=1).stderr
    assert repo.json("list", "sessions") == []


FOLDERS = ['l\'été "chaud"', "$HOME `id` 100%s; a\\tb & [c]?#"]
if WINDOWS:  # It allows no name with a double quote, a backslash or a question mark.
    FOLDERS = ["l'été chaud", "$HOME `id` 100%s; a & [c]#"]


def assert_the_whole_loop_runs(repo):
    agent = repo.agent("claude", "s")
    agent.prompt("Add partial refunds to the billing API.")
    agent.edit("l'été/reçu 1.py")
    commit = agent.commit("Add refunds")
    agent.answer(REPORT)

    block = repo.agent("claude", "later").start()
    assert all(part in block for part in (REPORT, commit, "l'été/reçu 1.py")), block
    assert repo.json("search", "amounts capture")
    assert REPORT in repo.read(repo.json("promote", agent.id, "--as", "decision")["path"])
    repo.write("wiki/Keys.md", f"The token is {SECRET}\n")
    repo.git("add", "-A")
    assert "Keys.md" in repo.call("git", "commit", "-m", "Leak", code=1).stderr


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_repository_works_in_any_folder(make, folder):
    repo = make(folder)
    repo.run("init", "--wiki", "wiki")

    assert_the_whole_loop_runs(repo)
    assert repo.json("status")["ok"]


@pytest.mark.parametrize("folder", FOLDERS)
@pytest.mark.real_processes
def test_an_install_works_from_any_folder(plain, tmp_path, folder):
    """A real virtualenv that borrows this one's packages, with the launcher that pip writes."""
    prefix = tmp_path / folder
    venv.create(prefix, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))
    borrowed = sysconfig.get_path("purelib")
    (packages / "borrowed.pth").write_text(f"import site; site.addsitedir({borrowed!r})\n")
    program = Path(shutil.copy(PROGRAM, prefix / "bin"))
    launcher = "#!/bin/sh\n'''exec' \"${0%/*}/python\" \"$0\" \"$@\"\n' '''\n"
    script = "import sys\nfrom vault_tools.__main__ import main\nsys.exit(main())\n"
    program.write_text(launcher + script)

    plain.call(program, "init", "--agent", "claude")

    assert os.path.dirname(sys.executable) not in plain.read(".claude/settings.local.json")
    assert json.loads(plain.call(program, "status", "--json").stdout)["ok"]
    assert_the_whole_loop_runs(plain)


def test_nothing_posix_only_is_needed_to_load_the_program(repo):
    """Windows cannot be run here, but its missing modules and names can be taken away."""
    script = """\
import importlib, os, pkgutil, signal, sys, subprocess, click, jinja2, rich.console, vault_tools
for name in ("fcntl", "pwd", "grp", "resource", "termios"):
    sys.modules[name] = None
for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_CLOEXEC", "O_DIRECTORY", "getuid", "fchmod", "fork"):
    delattr(os, name)
del signal.SIGPIPE, signal.SIGKILL, signal.SIGALRM
sys.modules["msvcrt"], sys.platform = type(sys)("msvcrt"), "win32"
for module in pkgutil.walk_packages(vault_tools.__path__, "vault_tools."):
    if "mcp" not in module.name:
        print(importlib.import_module(module.name).__name__)
"""

    loaded = repo.call(sys.executable, "-c", script).stdout.split()

    assert {"vault_tools.hook", "vault_tools.system.files"} <= set(loaded)
