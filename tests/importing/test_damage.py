"""`import`, with transcripts that are damaged or of a newer format."""

import json
import random
import sqlite3
from contextlib import closing

import pytest
from test_import import (
    CLIENTS,
    ID,
    TURNS,
    assert_each_once,
    claude,
    codex,
    copilot,
    cursor,
    gemini,
    ids,
    notes,
    older_gemini,
    opencode,
    save,
    save_database,
)

from vault_tools.importing import records

MANY = [(f"Translate chapter {n}.", f"Chapter {n} is translated and checked.") for n in range(40)]


@pytest.fixture
def log(repo):
    return repo.home / "saved" / "log.txt"


@pytest.mark.parametrize("client", [older_gemini, opencode])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_document_loses_only_the_messages_that_damage_touches(tmp_path, client, indent):
    document = client("/srv/shop", MANY[:4])
    for index, message in enumerate(document["messages"]):
        if "toolCalls" in message:  # With an id, a call starts as a message does.
            message["toolCalls"] = [{"id": "t"} | call for call in message["toolCalls"]]
        message["mark"] = index
    text = json.dumps(document, indent=indent)
    document = json.loads(text)
    ends = [text.index(f'"mark": {index}') + 20 for index in range(len(document["messages"]))]
    spans = list(zip([text.index('"messages"'), *ends], ends, strict=False))
    chance = random.Random(1)
    path = tmp_path / "damaged.json"
    for _ in range(400):
        start = chance.randrange(spans[1][0], len(text))
        end = start + chance.choice([0, 1, 5, 60, 400])
        junk = chance.choice(["", "\0" * 9, '"', "}", "]", "}]}", "{", "[", "\\", "\n", ","])
        path.write_text(text[:start] + junk + text[end:])
        read = list(records.read(str(path)))
        for message, (first, last) in zip(document["messages"], spans, strict=True):
            if last + 20 < start or end < first - 20:
                assert read.count(message) == 1, (start, end, junk)


@pytest.mark.parametrize("client", [older_gemini, opencode])
def test_the_turns_after_damage_in_a_document_are_imported(repo, log, client):
    save(log, client("/srv/shop"))
    log.write_text(log.read_text().replace(TURNS[1][1], '"}]\0\0'))
    assert "skipped 1 unreadable line" in repo.run("import", log).stderr
    assert_each_once(repo, [TURNS[0], TURNS[1][:1], TURNS[2]])


@pytest.mark.parametrize("client", [older_gemini, opencode])
def test_a_document_on_one_line_is_read_without_the_name_of_its_list(repo, log, client):
    text = json.dumps(client("/srv/shop")).replace('"messages": [', "\0\0")
    repo.run("import", repo.write(log, text))
    assert_each_once(repo, TURNS[1:])


@pytest.mark.parametrize("client", CLIENTS)
def test_a_damaged_header_does_not_lose_the_session(repo, log, client):
    save(log, client("/srv/shop"))
    log.write_text(log.read_text().replace(f'{ID}",', f'{ID}",\0\0"', 1))
    assert repo.json("import", log)["unreadable_lines"] == 1
    assert ids(repo) == [f"{client.__name__.removeprefix('older_')}:{ID}"]
    assert_each_once(repo)
    assert repo.json("import", log)["imported"] == 0


@pytest.mark.parametrize(
    ("client", "name"), [(codex, f"rollout-2025-{ID}.jsonl"), (copilot, f"{ID}/events.jsonl")]
)
def test_a_header_of_zeros_is_made_up_for_by_the_files_name_alone(repo, log, client, name):
    save(log, client("/srv/shop"))
    log.write_text("\0" * 200 + "\n" + log.read_text().partition("\n")[2])
    assert "no other names its session" in repo.run("import", log, code=1).stderr
    repo.run("import", repo.write(log.parent / name, log.read_bytes()))
    assert ids(repo) == [f"{client.__name__}:{ID}"]
    assert_each_once(repo)


@pytest.mark.parametrize("client", [claude, codex, gemini, copilot])
@pytest.mark.parametrize("in_place_of_the_break", ["", "\n\0\0\0", '\n{"type": "half a li'])
def test_a_whole_record_on_a_damaged_line_is_read(repo, log, client, in_place_of_the_break):
    text = ""
    for record in client("/srv/shop"):
        line = json.dumps(record)
        text += (in_place_of_the_break if TURNS[1][0] in line else "\n") + line
    assert repo.json("import", repo.write(log, text))["unreadable_lines"] > 0
    assert_each_once(repo)


def test_a_damaged_row_loses_no_other_row(repo):
    path = repo.home / "data/opencode.db"
    save_database(path, opencode(str(repo.path)))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE message SET data = x'ff00' WHERE id IN (5, 7)")
        database.execute("UPDATE part SET data = NULL WHERE data LIKE '%filePath%'")
    assert repo.json("import", path)["unreadable_lines"] == 5
    assert_each_once(repo)
    assert "test_half_cent" in notes(repo)


def test_a_damaged_page_of_a_database_loses_only_what_it_holds(repo):
    path = repo.home / ".local/share/opencode/opencode.db"
    save_database(path, opencode(str(repo.path), MANY))
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE INDEX by_message ON part (message_id)")
    data = bytearray(path.read_bytes())
    page = data.rindex(MANY[20][0].encode()) // 4096 * 4096
    data[page : page + 4096] = bytes(4096)
    path.write_bytes(data)
    assert repo.json("import")["unreadable_lines"] > 0
    assert_each_once(repo, MANY[:10] + MANY[30:])


def with_novelties(client):
    """Return a client's transcript, with a record and two calls of a tool that are not known."""
    transcript = client(TURNS) if client is cursor else client("/srv/shop")
    calls = []
    for name in ("teleport", "teleport", "mcp__files__list"):
        block = {"type": "tool_use", "name": name}
        call = {
            claude: {"type": "assistant", "message": {"content": [block]}},
            cursor: {"role": "assistant", "message": {"content": [block]}},
            codex: {"type": "response_item", "payload": {"type": "function_call", "name": name}},
            copilot: {"type": "tool.execution_start", "data": {"toolName": name}},
            gemini: {"type": "gemini", "toolCalls": [{"name": name, "status": "success"}]},
            opencode: {"parts": [{"type": "tool", "tool": name}]},
        }
        calls.append(call[client])
    if client is opencode:
        transcript["messages"] += [*calls, {"parts": [{"type": "hologram"}]}]
        return transcript
    return [*transcript, *calls, {"type": "hologram"}]


@pytest.mark.parametrize("client", [claude, codex, gemini, copilot, opencode, cursor])
def test_names_and_counts_what_it_does_not_know(repo, log, client):
    done = repo.run("import", save(log, with_novelties(client)))
    assert "does not know: 2 tool calls `teleport`, 1 record `hologram`\n" in done.stderr
    assert_each_once(repo)
    again = repo.json("import", log)
    assert again["unknown"] == again["transcripts"][0]["unknown"]
    assert again["unknown"] == [
        {"runtime": client.__name__, "kind": "tool", "name": "teleport", "count": 2},
        {"runtime": client.__name__, "kind": "record", "name": "hologram", "count": 1},
    ]


@pytest.mark.parametrize("client", CLIENTS)
def test_says_nothing_when_it_knows_everything(repo, log, client):
    done = repo.run("import", "--json", save(log, client("/srv/shop")))
    assert (done.stderr, json.loads(done.stdout)["unknown"]) == ("", [])
