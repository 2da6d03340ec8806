"""`import`, with transcripts in each client's own shape."""

import hashlib
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from vault_tools import vault as vaults
from vault_tools.importing import run
from vault_tools.runtimes import get as get_runtime

ID = "11111111-aaaa-4bbb-8ccc-000000000001"
OTHER = "22222222-aaaa-4bbb-8ccc-000000000002"
START = datetime(2025, 3, 9, 14, 5, tzinfo=UTC)
TURNS = [
    ("Add partial refunds to the billing API.", "Refunds are in, checked against the capture."),
    ("Now retry the webhooks with backoff.", "Webhooks retry five times, then give up."),
    ("Document the refund endpoint.", "The endpoint has its own page in the docs."),
]
# Stands wherever a transcript holds something that memory must not keep.
NOISE = "UNWANTED remark, reasoning or output"
FAILURE = f"{NOISE}\nFAILED test_half_cent"


def at(turn, second=0):
    return (START + timedelta(minutes=turn, seconds=second)).isoformat().replace("+00:00", ".000Z")


def claude(cwd, turns=TURNS, session=ID, output=FAILURE, branch="feat/refunds"):
    def line(kind, content, **more):
        place = {"sessionId": session, "cwd": cwd, "gitBranch": branch, "timestamp": at(n)}
        uuid = f"{n}-{len(lines)}"
        lines.append({"type": kind, "message": {"content": content}, "uuid": uuid} | place | more)

    lines = [{"type": "file-history-snapshot"}]
    for n, (request, report) in enumerate(turns):
        line("user", NOISE, isMeta=True)
        line("user", request)
        line("assistant", [{"type": "text", "text": NOISE}])
        edit = {"name": "Edit", "input": {"file_path": f"{cwd}/billing/refund.py"}}
        run = {"name": "Bash", "input": {"command": "git commit -am wip; pytest"}}
        line(
            "assistant",
            [{"type": "tool_use", "id": "a"} | edit, {"type": "tool_use", "id": "b"} | run],
        )
        line("user", [{"type": "tool_result", "tool_use_id": "a", "content": NOISE}])
        failed = {"tool_use_id": "b", "is_error": True, "content": f"Exit code 1\n{output}"}
        line("user", [{"type": "tool_result"} | failed])
        if report:
            blocks = [{"type": "thinking", "thinking": NOISE}, {"type": "text", "text": report}]
            line("assistant", blocks, timestamp=at(n, 30))
            line("assistant", [{"type": "text", "text": NOISE}], isSidechain=True)
            line("user", NOISE, isCompactSummary=True)
            line("user", f"<task-notification>{NOISE}</task-notification>")
    return lines


def codex(cwd, turns=TURNS, session=ID, *, items=True):
    def line(kind, **payload):
        lines.append({"timestamp": at(n), "type": kind, "payload": payload})

    def message(role, text):
        line("response_item", type="message", role=role, content=[{"text": text}])

    def item(kind, **fields):
        if items:
            line("event_msg", type="item_completed", item={"type": kind, **fields})

    lines, n = [], 0
    line("session_meta", id=session, cwd=cwd, git={"branch": "feat/refunds"})
    for n, (request, report) in enumerate(turns):  # noqa: B007
        message("user", f"# AGENTS.md instructions\n{NOISE}")
        message("user", request)
        item("UserMessage", content=[{"text": request}])
        message("assistant", NOISE)
        patch = "*** Begin Patch\n*** Update File: billing/refund.py\n*** End Patch"
        line("response_item", type="custom_tool_call", name="apply_patch", call_id="a", input=patch)
        item("FileChange", id="a", changes={f"{cwd}/billing/refund.py": {"content": NOISE}})
        line("response_item", type="custom_tool_call_output", call_id="a", output="Success.")
        run = json.dumps({"command": ["bash", "-lc", "pytest"]})
        line("response_item", type="function_call", name="shell", call_id="b", arguments=run)
        item("CommandExecution", id="b", command="pytest", exit_code=1, aggregated_output=FAILURE)
        result = json.dumps({"output": FAILURE, "metadata": {"exit_code": 1}})
        line("response_item", type="function_call_output", call_id="b", output=result)
        item("AgentMessage", content=[{"text": report}])
        message("assistant", report)
    return lines


def older_codex(cwd, turns=TURNS, session=ID):
    return codex(cwd, turns, session, items=False)


def gemini(cwd, turns=TURNS, session=ID):
    project = hashlib.sha256(cwd.encode()).hexdigest()
    lines = [{"sessionId": session, "projectHash": project, "startTime": at(0)}]
    for n, (request, report) in enumerate(turns):
        result = [
            {"functionResponse": {"response": {"output": f"Output: {FAILURE}\nExit Code: 1"}}}
        ]
        calls = [
            {"name": "replace", "args": {"file_path": "billing/refund.py"}},
            {"name": "run_shell_command", "args": {"command": "pytest"}, "result": result},
        ]
        asked = [{"text": f"<hook_context>{NOISE}</hook_context>\n{request}"}]
        remark = {"id": f"b{n}", "type": "gemini", "content": NOISE}
        messages = [
            {"id": f"a{n}", "type": "user", "content": asked},
            remark,
            *[remark | {"toolCalls": [call | {"status": "success"} for call in calls]}] * 2,
            {"id": f"c{n}", "type": "user", "content": result},
            {"id": f"d{n}", "type": "gemini", "content": report, "thoughts": [NOISE]},
        ]
        lines += [message | {"timestamp": at(n)} for message in messages]
    return lines


def older_gemini(cwd, turns=TURNS, session=ID):
    header, *messages = gemini(cwd, turns, session)
    return header | {"messages": list({message["id"]: message for message in messages}.values())}


def copilot(cwd, turns=TURNS, session=ID):
    def line(kind, agent=None, **data):
        lines.append({"type": kind, "data": data, "timestamp": at(n), "agentId": agent})

    lines, n = [], 0
    line("session.start", sessionId=session, context={"cwd": cwd, "branch": "feat/refunds"})
    for n, (request, report) in enumerate(turns):  # noqa: B007
        line("user.message", content=request, transformedContent=NOISE)
        line("assistant.message", content=NOISE, toolRequests=[{}])
        for tool, arguments, output in (
            ("edit", {"path": f"{cwd}/billing/refund.py"}, NOISE),
            ("bash", {"command": "pytest"}, f"{FAILURE}\n<shellId: 1 completed with exit code 1>"),
        ):
            line("tool.execution_start", toolCallId="a", toolName=tool, arguments=arguments)
            line("tool.execution_complete", toolCallId="a", result={"content": output})
        line("user.message", "helper", content=NOISE, source="agent-1")
        line("assistant.message", content=report)
        line("assistant.message", "helper", content=NOISE)
    return lines


def opencode(cwd, turns=TURNS, session=ID):
    def message(role, *parts, **info):
        time = {"created": (START.timestamp() + 60 * n) * 1000}
        messages.append({"info": {"role": role, "time": time} | info, "parts": parts})

    def tool(name, arguments, **state):
        state |= {"status": "completed", "input": arguments}
        return {"type": "tool", "tool": name, "state": state}

    messages = []
    for n, (request, report) in enumerate(turns):  # noqa: B007
        noise = {"type": "text", "text": NOISE}
        message("user", {"type": "text", "text": f'"{request}"'}, noise | {"synthetic": True})
        edit = tool("edit", {"filePath": f"{cwd}/billing/refund.py"})
        run = tool("bash", {"command": "pytest"}, output=FAILURE, metadata={"exit": 1})
        message("assistant", noise, edit, run)
        message("assistant", noise | {"type": "reasoning"}, {"type": "text", "text": report})
        message("assistant", noise, summary=True)
    info = {"id": session, "directory": cwd, "time": {"created": START.timestamp() * 1000}}
    return {"info": info, "messages": messages}


def cursor(turns):
    return [
        {"role": role, "message": {"content": [{"type": "text", "text": text}]}}
        for request, report in turns
        for role, text in (("user", f"<user_query>{request}</user_query>"), ("assistant", report))
    ]


CLIENTS = [claude, codex, older_codex, gemini, older_gemini, copilot, opencode]


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        path.write_text(json.dumps(content, indent=2))
    else:
        path.write_text("".join(json.dumps(line) + "\n" for line in content))
    return str(path)


def save_database(path, *exports):
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            CREATE TABLE session (id, directory, parent_id, time_created);
            CREATE TABLE message (id INTEGER PRIMARY KEY, session_id, time_created, data);
            CREATE TABLE part (id INTEGER PRIMARY KEY, message_id, data);
        """)
        for export in exports:
            info = export["info"]
            row = (info["id"], info["directory"], info.get("parentID"), info["time"]["created"])
            database.execute("INSERT INTO session VALUES (?, ?, ?, ?)", row)
            for message in export["messages"]:
                row = (info["id"], message["info"]["time"]["created"], json.dumps(message["info"]))
                key = database.execute("INSERT INTO message VALUES (NULL, ?, ?, ?)", row).lastrowid
                parts = [(key, json.dumps(part)) for part in message["parts"]]
                database.executemany("INSERT INTO part VALUES (NULL, ?, ?)", parts)


@pytest.fixture
def log(repo):
    """A transcript's place, under a name that says nothing about it."""
    return repo.home / "saved" / "log.txt"


def notes(repo):
    return "\n".join(path.read_text() for path in sorted(repo.path.glob(".memory/sessions/*/*/*")))


def ids(repo):
    return sorted(session["id"] for session in repo.json("list", "sessions"))


def assert_each_once(repo, turns=TURNS):
    text = notes(repo)
    assert {said: text.count(said) for turn in turns for said in turn} == {
        said: 1 for turn in turns for said in turn
    }


def capture(repo, turns, session=ID):
    agent = repo.agent("claude", session)
    for request, report in turns:
        agent.prompt(request)
        agent.answer(report)


@pytest.mark.parametrize("client", CLIENTS)
def test_keeps_requests_reports_and_work_with_their_dates(repo, log, client):
    repo.run("import", save(log, client("/srv/elsewhere")))
    runtime = client.__name__.removeprefix("older_")
    assert ids(repo) == [f"{runtime}:{ID}"]
    assert_each_once(repo)
    text = notes(repo)
    assert "started: 2025-03-09T14:05:00" in text
    assert 'status: "ended"' in text
    assert "- `billing/refund.py`" in text
    assert re.search("Failed `.*pytest`: test_half_cent", text)
    branch = "main" if runtime in ("gemini", "opencode") else "feat/refunds"
    assert f'branch: "{branch}"' in text
    assert b"UNWANTED" not in repo.stored()


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("journal", ["kept", "deleted"])
def test_a_grown_transcript_adds_only_its_new_turns(repo, log, client, journal):
    repo.run("import", save(log, client("/srv/shop", TURNS[:2])))
    if journal == "deleted":
        shutil.rmtree(repo.path / ".memory/journal")
    before = notes(repo)
    assert repo.json("import", str(log))["imported"] == 0
    assert notes(repo) == before
    repo.run(
        "import", save(log, client("/srv/shop")), save(log.with_name("copy"), client("/srv/shop"))
    )
    assert_each_once(repo)


def test_an_interrupted_turn_gets_its_answer_later(repo, log):
    repo.run("import", save(log, claude("/srv/shop", [(TURNS[0][0], "")], branch="main")))
    assert "interrupted" in repo.run("resume").stdout
    repo.run("import", save(log, claude("/srv/shop", branch="main")))
    assert_each_once(repo)
    assert "No answer yet" not in notes(repo)


def test_the_same_words_said_again_are_another_turn(repo, log):
    repo.run("import", save(log, claude("/srv/shop", TURNS[:1] * 2)))
    repo.run("import", save(log, claude("/srv/shop", TURNS[:1] * 3)))
    assert notes(repo).count(TURNS[0][1]) == 3


@pytest.mark.parametrize("captured", [TURNS, TURNS[:1], TURNS[1:], TURNS[::2]])
def test_adds_only_what_the_hooks_missed(repo, log, captured):
    capture(repo, captured)
    for _ in range(2):
        repo.run("import", save(log, claude(str(repo.path), branch="main")))
        assert_each_once(repo)


def test_a_turn_that_a_person_deleted_stays_deleted(repo, log):
    repo.run("import", save(log, claude("/srv/shop")))
    (note,) = repo.path.glob(".memory/sessions/*/*/*")
    note.write_text(re.sub(r"(?s)### Turn 2.*?(?=### Turn 3)", "", note.read_text()))
    for _ in ("with the journal", "without it"):
        repo.run("import", str(log))
        assert TURNS[1][0] not in notes(repo)
        shutil.rmtree(repo.path / ".memory/journal", ignore_errors=True)


@pytest.mark.parametrize("original", ["imported", "captured", "together"])
def test_a_resumed_copy_does_not_repeat_the_original(repo, log, original):
    folder = repo.home / ".claude/projects/shop"
    first = save(folder / "first.jsonl", claude(str(repo.path), TURNS[:2]))
    if original == "imported":
        repo.run("import", first)
    elif original == "captured":
        capture(repo, TURNS[:2])
    copy = save(folder / "copy.jsonl", claude(str(repo.path), session=OTHER))
    repo.run("import", str(folder) if original == "together" else copy)
    assert_each_once(repo)
    assert ids(repo) == [f"claude:{ID}", f"claude:{OTHER}"]


@pytest.mark.parametrize("way", ["imported", "captured"])
@pytest.mark.parametrize("item", [f"claude:{ID}", f"claude:{ID}#2"])
def test_nothing_forgotten_comes_back(repo, way, item):
    folder = repo.home / ".claude/projects/shop"
    save(folder / "first.jsonl", claude(str(repo.path), TURNS[:2]))
    repo.run("import") if way == "imported" else capture(repo, TURNS[:2])
    repo.run("forget", item)
    save(folder / "copy.jsonl", claude(str(repo.path), session=OTHER))
    for _ in ("with the journal", "without it"):
        repo.run("import")
        assert not any(said.encode() in repo.stored() for said in TURNS[1])
        shutil.rmtree(repo.path / ".memory/journal", ignore_errors=True)
    assert TURNS[2][1] in notes(repo)


def test_feedback_becomes_one_candidate_until_it_is_forgotten(repo, log):
    said = "Always use integer cents for money, never floats."
    turns = [TURNS[0], (said, "Amounts are cents everywhere now.")]
    for _ in range(2):
        repo.run("import", save(log, codex("/srv/shop", turns)))
    (candidate,) = repo.json("list", "feedback")
    assert (candidate["text"], candidate["session"]) == (said, f"codex:{ID}")
    repo.run("forget", candidate["id"])
    repo.run("import", save(log, codex("/srv/shop", [*turns, TURNS[2]])))
    assert repo.json("list", "feedback") == []
    assert b"integer cents" not in repo.stored()
    assert TURNS[2][1] in notes(repo)


def test_finds_the_history_of_this_project_and_no_other(repo, tmp_path, monkeypatch):
    tree = tmp_path / "linked"
    repo.git("worktree", "add", "-q", "-b", "side", str(tree))
    repo.git("init", "-q", "vendor/lib")
    ours = [str(repo.path), str(tree), f"{repo.path}/wiki"]
    others = [f"{repo.path}-old", f"{repo.path}/vendor/lib", str(repo.path.parent)]
    home, moved = repo.home, repo.home / "moved"
    for n, cwd in enumerate(ours + others):
        turns, name = [(f"Work on part {n}.", f"Part {n} is finished and tested.")], f"s{n}"
        save(home / f".claude/projects/p/{n}.jsonl", claude(cwd, turns, name))
        save(moved / f"sessions/2025/03/09/{n}.jsonl", codex(cwd, turns, name))
        save(home / f".copilot/session-state/{n}/events.jsonl", copilot(cwd, turns, name))
        save(home / f".gemini/tmp/{n}/chats/session.jsonl", gemini(cwd, turns, name))
        if n > 1:
            (home / f".gemini/tmp/{n}/.project_root").write_text(cwd)
    exports = [opencode(cwd, session=f"s{n}") for n, cwd in enumerate([*ours, *others, ours[0]])]
    exports[-1]["info"]["parentID"] = "s0"
    save_database(home / ".local/share/opencode/opencode.db", *exports)
    (home / ".claude/projects/p/odd.jsonl").write_bytes(b"\xff\x00{\n[]\n")
    (home / ".claude/projects/p/folder.jsonl").mkdir()
    runtimes = ["claude", "codex", "copilot", "gemini", "opencode"]
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("CODEX_HOME", str(moved))
    vault = vaults.find(str(repo.path))
    assert run.available(vault) == {get_runtime(name): 3 for name in runtimes}
    repo.run("import", env={"CODEX_HOME": str(moved)})
    assert ids(repo) == [f"{runtime}:s{n}" for runtime in runtimes for n in range(3)]
    assert run.available(vault) == {}
    assert notes(repo).count('branch: "side"') == 2


def test_init_mentions_history_and_imports_none(repo):
    save(repo.home / ".claude/projects/shop/a.jsonl", claude(str(repo.path)))
    done = repo.run("init")
    assert "vault-memory import" in done.stdout + done.stderr
    assert ids(repo) == []


def test_cursor_is_found_by_its_folder_and_read_once(repo):
    slug = re.sub("[^A-Za-z0-9]+", "-", str(repo.path)).strip("-")
    for turns in (TURNS[:2], TURNS):
        save(repo.home / f".cursor/projects/{slug}/agent-transcripts/{ID}.jsonl", cursor(turns))
        repo.run("import")
        assert_each_once(repo, turns)
    assert ids(repo) == [f"cursor:{ID}"]


def test_a_missing_branch_comes_from_the_reflog(repo, log):
    repo.git("switch", "-q", "-c", "later")
    repo.run("import", save(log, opencode(str(repo.path))))
    assert TURNS[2][1] in repo.run("resume", "--branch", "main").stdout


def test_announced_commits_count_when_git_knows_them(repo, log):
    commit = repo.git("rev-parse", "HEAD")
    output = f"[main (root-commit) {commit[:7]}] First\n[main 0123abc] Gone\nFAILED test_x"
    repo.run("import", save(log, claude("/srv/shop", output=output, branch="main")))
    assert notes(repo).count(commit[:12]) == 1
    assert "0123abc" not in notes(repo)


def test_secrets_and_private_text_are_never_written(repo, log):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    turns = [(f"Deploy with {token} <private>my diary</private>", f"Deployed with {token}.")]
    repo.run("import", save(log, claude("/srv/shop", turns, output=f"error: bad token {token}")))
    assert "Deploy with [REDACTED" in notes(repo)
    assert token.encode() not in repo.stored()
    assert b"my diary" not in repo.stored()


def test_metadata_capture_keeps_no_words_and_still_no_duplicates(repo, log):
    repo.write(".vault-memory.toml", 'capture = "metadata"\n')
    repo.run("import", save(log, claude("/srv/shop")))
    assert "billing/refund.py" in notes(repo)
    assert not any(said.encode() in repo.stored() for turn in TURNS for said in turn)
    assert repo.json("import", str(log))["imported"] == 0


def test_refuses_while_capture_is_off(repo, log):
    done = repo.run("import", save(log, claude("/srv/shop")), code=1, env={"VAULT_MEMORY": "off"})
    assert "capture is off" in done.stderr
    assert notes(repo) == ""


def test_a_dry_run_tells_the_same_and_writes_nothing(repo, log):
    paths = [save(log, claude("/srv/shop")), save(log.with_name("copy"), claude("/srv/shop"))]
    before = set(repo.path.glob(".memory/**/*"))
    planned = repo.json("import", "--dry-run", *paths)
    made = set(repo.path.glob(".memory/**/*")) - before
    assert {path.name for path in made} <= {"cache", "settings"}
    assert planned["imported"] == 1
    assert repo.json("import", *paths) == planned | {"dry_run": False}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_skips_and_counts_lines_that_it_cannot_read(repo, log, encoding):
    save(log, claude("/srv/shop"))
    lines = log.read_text().split("\n")
    lines[3:3] = ["", "not json", "[1]", '{"type": "user", "message": 7}']
    log.write_bytes(("\r\n".join(lines) + '{"type": "assis').encode(encoding))
    assert f"{log}: skipped 3 unreadable lines" in repo.run("import", str(log)).stderr
    assert_each_once(repo)


def test_a_truncated_export_gives_what_is_whole(repo, log):
    save(log, opencode("/srv/shop"))
    log.write_text(log.read_text().partition(TURNS[2][0])[0])
    assert repo.json("import", str(log))["unreadable_lines"] == 1
    assert_each_once(repo, TURNS[:2])


@pytest.mark.parametrize("content", [b"", b"# Notes\n", b'{"a": 1}\n', b"SQLite format 3\0junk"])
def test_names_a_file_that_is_no_transcript_and_reads_the_others(repo, log, content):
    good, bad = save(log, claude("/srv/shop")), log.with_name("bad.json")
    bad.write_bytes(content)
    assert str(bad) in repo.run("import", str(bad), good, code=1).stderr
    assert_each_once(repo)


def test_a_session_too_long_for_a_note_keeps_its_goal_and_its_end(repo, log):
    turns = [(f"Translate chapter {n}.", f"Chapter {n}: " + "語" * 3900) for n in range(750)]
    assert "left out" in repo.run("import", save(log, codex("/srv/shop", turns))).stderr
    assert "Translate chapter 0." in notes(repo)
    assert "Chapter 749:" in notes(repo)
    assert repo.json("import", str(log))["imported"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_a_huge_line_is_read_in_little_memory(repo, log):
    output = '"é\\😀" line\n' * 2_000_000 + FAILURE
    save(log, claude("/srv/shop", TURNS[:1], output=output))
    program = (
        "import sys; from vault_tools import vault; from vault_tools.importing import run;"
        "run.run(vault.current(), sys.argv[1:]); print(open('/proc/self/status').read())"
    )
    status = subprocess.check_output([sys.executable, "-c", program, log], cwd=repo.path, text=True)
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) < 80_000
    assert "test_half_cent" in notes(repo)
