import json
from urllib.parse import quote

import pytest


def titles(repo, *query):
    return [hit["title"] for hit in repo.json("search", *query)]


def test_plain_questions_find_word_forms_scripts_and_identifiers(repo):
    notes = {
        "French": "L'équipe préfère les remboursements partiels, car ils évitent des litiges.",
        "English": "We migrated the databases and wrote down why.",
        "Chinese": "退款必须先经过审核才能发出。",
        "Japanese": "返金の丸め処理を修正しました。",
        "Snake": "See test_half_cent_rounding for that.",
        "Camel": "Call retryWithBackoff there.",
    }
    for title, text in notes.items():
        repo.write(f"wiki/{title}.md", text)
    repo.write(
        "wiki/Board.canvas", json.dumps({"nodes": [{"type": "text", "text": "A pelican card"}]})
    )
    repo.write("wiki/Dated.md", "---\ndate: 2023-05-08\n---\nA picnic.")
    questions = {
        "PREFERE": "French", "qu'est-ce qu'on a préféré ?": "French", "remboursement": "French",
        "éviter": "French", "why did we migrate the database?": "English", "writing": "English",
        "审核": "Chinese", "丸め": "Japanese", "rounding": "Snake", "halfCentRounding": "Snake",
        "backoff": "Camel", "retrywithbackoff": "Camel", "pelicans": "Board",
        "what happened in May 2023": "Dated", '"wrote down"': "English", '"down wrote"': None,
    }  # fmt: skip
    assert {q: next(iter(titles(repo, q)), None) for q in questions} == questions


@pytest.mark.parametrize(
    "query", ['"', "NEAR(a", "a AND OR", "*", "-x", "c++ (", "words:", "'; --", " "]
)
def test_nothing_typed_is_a_syntax_error(repo, query):
    assert titles(repo, query, "invoices") == ["Billing"]


def test_a_hit_says_where_it_is_from_and_what_matched(repo):
    repo.record(
        "1",
        ("prompt", "Speed up the export."),
        ("answer", "Filler text. " * 90 + "Invoices were slow."),
        time="2025-03-09T10:00:00Z",
    )
    hits = {hit["kind"]: hit for hit in repo.json("search", "invoice")}
    report, note = hits["report"], hits["wiki"]
    assert (report["id"], report["date"], report["review"]) == ("x:1#1", "2025-03-09", "unreviewed")
    assert [report["excerpt"][a:b] for a, b in report["highlights"]] == ["Invoices"]
    assert note["path"] == "wiki/Billing.md"
    assert note["link"] == "obsidian://open?path=" + quote(str(repo.path / note["path"]), safe="")
    assert "**Invoices** were slow" in repo.out("search", "invoice")
    repo.run("promote", "x:1")
    assert {hit["review"] for hit in repo.json("search", "slow")} == {"promoted"}


def test_filters_narrow_the_hits(repo):
    repo.record(
        "1", ("answer", "The ledger is balanced."), time="2025-01-01T10:00:00Z", branch="old"
    )
    repo.record("2", ("note", "The ledger needs an index."), runtime="y")
    for options, wanted in (
        ("--kind note", "y:2"), ("--branch old", "x:1#1"), ("--runtime Y", "y:2"),
        ("--since 7d", "y:2"), ("--until 2025-01-01", "x:1#1"),
    ):  # fmt: skip
        found = repo.json("search", "ledger", *options.split())
        assert [hit["id"].partition("#note-")[0] for hit in found] == [wanted]
    repo.run("search", "ledger", "--since", "01/02/2025", code=2)


def test_a_file_and_a_commit_lead_to_the_request_behind_them(repo):
    claude = repo.agent("claude", "c")
    claude.prompt("Round refunds half to even.")
    claude.edit("src/old.py", "def rounded(): ...\n")
    first = claude.commit("Round refunds")
    claude.answer("The bank rounds that way, so we do too.")
    repo.git("commit", "--amend", "-m", "Round refunds to even")
    repo.git("mv", "src/old.py", "src/new.py")
    repo.commit("Rename")
    assert "The bank rounds" in repo.out("search", "--file", "new.py", cwd="src")
    for commit in (first, repo.git("rev-parse", "HEAD~")):
        shown = repo.json("show", commit)
        assert shown["request"] == "Round refunds half to even." and "The bank" in shown["report"]


@pytest.mark.parametrize("how", ["ignored", "a repository"])
def test_a_wiki_that_git_does_not_list_is_still_searched(repo, how):
    repo.git("rm", "-r", "--cached", "wiki")
    repo.write(".gitignore", "wiki\n") if how == "ignored" else repo.git("init", "wiki")
    assert titles(repo, "invoices") == ["Billing"]


def test_the_index_follows_an_editor_and_changes_no_note(repo):
    note = repo.write("wiki/A.md", b"\xef\xbb\xbf---\r\nbroken: [\r\n---\r\nwalrus\r\n")
    assert titles(repo, "walrus") == ["A"] and note.read_bytes().endswith(b"walrus\r\n")
    repo.write("wiki/A.md", "narwhal")
    assert titles(repo, "walrus") == [] and titles(repo, "narwhal") == ["A"]
    note = note.rename(note.with_name("B.md"))
    assert titles(repo, "narwhal") == ["B"]
    note.unlink()
    assert titles(repo, "narwhal") == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"junk" * 999,
        lambda data: data[:6000],
        lambda data: data[:60] + b"\0\0\0\x63" + data[64:],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
    ids=["empty", "junk", "cut", "other version", "bad pages"],
)
def test_a_damaged_index_rebuilds_itself(repo, damage):
    repo.record("1", ("answer", "Invoices are sent by post."))
    before = repo.json("search", "invoices")
    for path in (repo.path / ".memory/cache").glob("*.sqlite"):
        path.write_bytes(damage(path.read_bytes()))
    assert repo.json("search", "invoices") == before and len(before) == 2
