"""What a second import reads, and the edits in subagents' own logs."""

import json

import pytest

from vault_tools.importing import discover

TURNS = [
    ("Add partial refunds to the billing API.", "Refunds are in, checked against the capture."),
    ("Now retry the webhooks with backoff.", "Webhooks retry five times, then give up."),
]


def record(repo, kind, content, minute, second, **more):
    time = f"2025-03-09T14:{minute:02}:{second:02}.000Z"
    place = {"sessionId": "s1", "cwd": str(repo.path), "gitBranch": "main", "timestamp": time}
    return {"type": kind, "message": {"content": content}, "uuid": time} | place | more


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(one)}\n" for one in records))
    return path


def transcript(repo, turns):
    records = []
    for minute, (request, report) in enumerate(turns):
        records.append(record(repo, "user", request, minute, 0))
        records.append(record(repo, "assistant", [{"type": "text", "text": report}], minute, 50))
    return save(repo.path.parent / "logs/s1.jsonl", records)


def statuses(repo, path):
    return [one["status"] for one in repo.json("import", str(path))["transcripts"]]


def test_a_transcript_is_read_again_only_once_it_has_grown(repo, monkeypatch):
    path = transcript(repo, TURNS[:1])
    assert statuses(repo, path) == ["new"]
    with monkeypatch.context() as patch:
        patch.delattr(discover.Transcript, "events")
        assert statuses(repo, path) == ["unchanged"]
    assert statuses(repo, transcript(repo, TURNS)) == ["extended"]


def test_a_session_whose_files_were_deleted_is_imported_again(repo):
    path = transcript(repo, TURNS)
    statuses(repo, path)
    (repo.path / repo.note_of("claude:s1")).unlink()
    for stored in repo.path.glob(".memory/journal/*.jsonl"):
        stored.unlink()
    assert statuses(repo, path) == ["new"] and repo.json("search", "webhooks")
    repo.run("forget", "claude:s1")
    assert statuses(repo, path) == statuses(repo, path) == ["forgotten"]


@pytest.mark.parametrize("damage", ["{", "[]", '{"receipts": 1}', '{"origins": "x"}'])
def test_damaged_receipts_only_cost_a_reading(repo, damage):
    path = transcript(repo, TURNS)
    statuses(repo, path)
    repo.write(".memory/cache/import-receipts.json", damage)
    assert statuses(repo, path) == ["unchanged"]


@pytest.mark.parametrize("worktree", ["", "/.claude/worktrees/agent-a1"])
def test_a_subagent_s_edit_is_imported_into_its_turn_and_its_words_are_not(repo, worktree):
    path = transcript(repo, TURNS)
    folder = f"{repo.path}{worktree}"
    call = {"type": "tool_use", "id": "t", "name": "Edit", "input": {"file_path": f"{folder}/a.py"}}
    own = {"isSidechain": True, "cwd": folder, "gitBranch": "apart" if worktree else "main"}
    log = [
        record(repo, "user", "UNWANTED task for the subagent", 0, 10, **own),
        record(repo, "assistant", [call], 0, 20, **own),
        record(repo, "user", [{"type": "tool_result", "tool_use_id": "t"}], 0, 21, **own),
        record(repo, "assistant", [{"type": "text", "text": "UNWANTED answer"}], 0, 30, **own),
    ]
    save(path.parent / "s1/subagents/agent-a1.jsonl", log)
    assert statuses(repo, path) == ["new"]
    hits = repo.json("search", "--file", "a.py")
    assert [(hit["excerpt"], hit["branch"]) for hit in hits] == [(TURNS[0][1], "main")]
    assert not repo.holds("UNWANTED")
    repo.write(".memory/cache/import-receipts.json", "")
    assert statuses(repo, path) == ["unchanged"]
