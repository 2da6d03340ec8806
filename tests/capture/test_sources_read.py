"""A turn lists the pages and URLs that the agent read, and nothing else about them."""

import json

import pytest

from vault_tools import runtimes
from vault_tools.capture.redaction import bare_url
from vault_tools.memory.session import model
from vault_tools.runtimes import raw, tools

PAGE = "wiki/Billing.md"
URL = "https://example.com/fees"
CALLS = {
    "copilot": [
        {"type": "tool.execution_start", "data": {"toolName": name, "arguments": arguments}}
        for name, arguments in (("view", {"path": PAGE}), ("web_fetch", {"url": URL}))
    ],
    "cursor": [
        {"role": "assistant", "message": {"content": [{"type": "tool_use", **call}]}}
        for call in (
            {"name": "Read", "input": {"path": PAGE}},
            {"name": "WebFetch", "input": {"url": URL}},
        )
    ],
    "gemini": [
        {"type": "gemini", "id": name, "toolCalls": [{"name": name, "args": args, "status": how}]}
        for name, args, how in (
            ("read_file", {"file_path": PAGE}, "success"),
            ("web_fetch", {"prompt": f"Summarise {URL}."}, "success"),
            ("read", {"file_path": "gone.md"}, "error"),
        )
    ],
    "opencode": [
        {
            "info": {"role": "assistant"},
            "parts": [{"type": "tool", "tool": name, "state": {"status": "completed", **given}}],
        }
        for name, given in (
            ("read", {"input": {"filePath": PAGE}}),
            ("webfetch", {"input": {"url": URL}}),
        )
    ],
}


def read(agent, path):
    told = {"type": "text", "file": {"filePath": str(path), "content": "contentword"}}
    agent.tool("Read", {"file_path": str(path)}, "contentword", told)


def fetch(agent, url, code=200):
    agent.tool("WebFetch", {"url": url}, "contentword", {"code": code, "codeText": "", "url": url})


def listed(repo, session="claude:a1"):
    note = model.load(str(repo.path / repo.note_of(session)))
    return [turn.read_from for turn in note.turns]


def research(repo, agent):
    agent.prompt("What does the bank charge for a refund?")
    for path in (PAGE, "fees.py", "requirements.txt", ".claude/skill.md", PAGE):
        read(agent, repo.write(path, "contentword"))
    read(agent, repo.write("../outside.md", "contentword").resolve())
    fetch(agent, "https://ada:passwordword@example.com/fees?key=queryword#top")
    fetch(agent, "https://example.com/missing", code=404)
    agent.answer("It charges two euros.")


def test_a_turn_names_what_it_read_until_it_is_forgotten(repo, claude):
    research(repo, claude)
    assert listed(repo) == [[PAGE, URL]]
    assert f"> - `{PAGE}`\n> - `{URL}`\n" in repo.out("show", "claude:a1#1")
    unwanted = (b"contentword", b"passwordword", b"queryword", b"outside", b"fees.py")
    assert [word for word in unwanted if word in repo.stored()] == []
    repo.run("forget", "claude:a1#1")
    assert URL.encode() not in repo.stored() and listed(repo) == [[]]


def test_a_long_list_is_cut_and_a_persons_remark_on_it_stays(repo, claude):
    claude.prompt("Compare the fees of all the banks.")
    fetch(claude, URL)
    claude.fire("PreCompact")
    repo.edit(repo.note_of("claude:a1"), f"`{URL}`", f"`{URL}` is out of date")
    for number in range(20):
        fetch(claude, f"{URL}/{number}")
    claude.answer("They differ little.")
    assert listed(repo) == [[URL, *(f"{URL}/{number}" for number in range(11))]]
    assert "is out of date" in repo.out("show", "claude:a1#1")


@pytest.mark.parametrize(("capture", "expected"), [("full", [PAGE, URL]), ("metadata", [])])
def test_an_import_names_them_once_unless_only_metadata_is_kept(
    repo,
    claude,
    capture,
    expected,
):
    repo.write(".vault-memory.toml", f'wiki = "wiki"\ncapture = "{capture}"\n')
    claude.fire = lambda *_, **__: None
    research(repo, claude)
    for _ in range(2):
        repo.run("import", claude.path)
    events = repo.json("show", "claude:a1", "--events")["timeline"]
    assert [event["text"] for event in events if event["event"] == "read"] == expected


def test_codex_reads_through_its_shell(repo, client):
    codex = client("codex")
    codex.prompt("When do invoices go out?")
    call = {"cmd": "sed -n 1,80p Billing.md; cat gone.md", "workdir": str(repo.path / "wiki")}
    codex.item("function_call", name="exec_command", call_id="c", arguments=json.dumps(call))
    codex.item("web_search_call", action={"type": "open_page", "url": URL})
    codex.answer("On Mondays.")
    assert listed(repo, "codex:a1") == [[PAGE, URL]]


@pytest.mark.parametrize("name", CALLS)
def test_a_hook_finds_the_reading_of_each_other_runtime(tmp_path, name):
    path = tmp_path / "chat.jsonl"
    lines = [{"padding": "x" * 30_000}, *CALLS[name]]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    reader = runtimes.get(name).reader(str(path))
    records = CALLS[name] if name == "opencode" else reader.records_from(0, with_remarks=False)[0]
    items = [item for record in records for item in reader.items(record)]
    assert [one.path or one.url for one in items if isinstance(one, raw.Read)] == [PAGE, URL]


@pytest.mark.parametrize(
    ("command", "read"),
    [
        ("cat a.md 'b c.md' main.py | head -5", ["a.md", "b c.md"]),
        ("cd notes && nl -ba a.md 2>/dev/null", ["notes/a.md"]),
        ("pdftotext paper.pdf -", ["paper.pdf"]),
        ("sed -i s/a/b/ a.md", []),
        ("cat a.py > b.md", []),
        ("cat <<E\ncat a.md\nE", []),
        ("cat <<E > b.md\ncat a.md\nE\ncat c.md 2>&1", ["c.md"]),
        ("head < a.md", ["a.md"]),
        ("echo ';' cat a.md", []),
        ("rm a.md", []),
        ("cat 'a.md", []),
    ],
)
def test_only_a_command_that_prints_a_page_reads_it(command, read):
    found = tools.reads_through_shell("shell", {"command": command})
    assert [one.path.replace("\\", "/") for one in found] == read


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        ("http://example.com:8080/a;session=1", "http://example.com:8080/a"),
        ("https://example.com?mail=a@b.example", "https://example.com"),
        ("https://ada:p@ss@example.com/@ada/post#top", "https://example.com/@ada/post"),
        ("https://ada:pa/ss@example.com/", ""),
        ("file:///etc/hosts", ""),
    ],
)
def test_a_url_is_kept_without_credentials_or_query(url, kept):
    assert bare_url(url) == kept
