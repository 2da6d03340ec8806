"""Why a file or a commit is as it is, what was done in a period, and what was not found."""

import json

import pytest

ASKED = "Nicknames vanish after each import. Find out why and fix it."
WHY = "The upsert overwrote the nickname on every import. It now uses COALESCE."


def turn(repo, session, request, report, *edited, day="2025-03-09", **more):
    """Record a turn. `more` are fields of its edit."""
    events = [{"event": "prompt", "text": request}]
    if edited:
        events.append({"event": "edit", "paths": edited} | more)
    if report:
        events.append({"event": "answer", "text": report})
    common = {"runtime": "x", "session": session, "time": f"{day}T10:00:00Z"}
    repo.run("record", input="\n".join(json.dumps(common | event) for event in events))


@pytest.fixture
def claude(repo):
    return repo.agent("claude", "c")


def ids(repo, *args):
    return [hit["id"] for hit in repo.json("search", *args)]


def test_a_file_leads_with_its_turn_and_then_the_decisions_that_name_it(repo):
    turn(
        repo, "0", "Add a table of people.", "People have a table.", "db/store.py", day="2025-01-01"
    )
    turn(repo, "1", ASKED, WHY, "db/store.py")
    turn(repo, "1", "Add a page that lists the people.", "The page lists everybody.", "page.py")
    turn(repo, "1", "open a pull request for it please", "Opened pull request 12 for the page.")
    repo.write("wiki/Decisions/Keep.md", "# Keep\n\nThe upsert in `store.py` keeps a nickname.")
    repo.write("wiki/Decisions/Old.md", "---\nstatus: superseded\n---\n`db/store.py` overwrites.")
    repo.write("wiki/Tour.md", "Start reading at db/store.py.")
    wiki = ["wiki/Decisions/Keep.md", "wiki/Tour.md", "wiki/Decisions/Old.md"]
    assert ids(repo, "--file", "db/store.py") == ["x:1#1", wiki[0], "x:0#1", *wiki[1:]]
    assert repo.json("search", "--file", "db/store.py")[0]["excerpt"] == WHY
    assert ids(repo, "--file", "db/store.py", "--until", "2025-02-01") == ["x:0#1"]
    assert set(ids(repo, "upsert", "--file", "db/store.py")) == {"x:1#1", wiki[0]}


@pytest.mark.parametrize(
    ("file", "written", "is_named"),
    [
        ("db/store.py", "./db/store.py:12", True),
        ("db/store.py", "db\\store.py.", True),
        ("db/store.py", "https://example.com/shop/blob/main/db/store.py", True),
        ("db/store.py", "`web/store.py`", False),
        ("db/store.py", "test_store.py, store.pyi and store.py.bak", False),
        ("db/models.py", "models.py", False),
        ("db/models.py", "db/models.py", True),
        ("build", "We build at night.", False),
        ("build", "`build`", True),
    ],
)
def test_a_note_names_a_file_by_its_path_or_by_an_end_that_no_other_has(
    repo, file, written, is_named
):
    repo.commit("Add", "db/models.py", "web/models.py")
    repo.write("wiki/Decisions/A.md", f"See {written}")
    assert bool(ids(repo, "--file", file, "--kind", "wiki")) == is_named


def test_a_report_on_many_files_is_quoted_where_it_speaks_of_this_one(repo):
    said = "`store.py` keeps a stored nickname, since people had typed those."
    turn(repo, "1", ASKED, "The import is faster now. " * 20 + f"\n\n- {said}", "a.py", "store.py")
    assert repo.json("search", "--file", "store.py")[0]["excerpt"] == said


def test_a_file_whose_line_has_no_tag_leads_to_the_outcome_and_not_to_the_last_words(repo):
    turn(repo, "1", ASKED, WHY)
    turn(repo, "1", "open a pull request for it please", "Opened pull request 12.")
    note = repo.note_of("x:1")
    repo.write(note, repo.read(note) + "\n## Files\n\n- `store.py`\n")
    assert ids(repo, "--file", "store.py") == ["x:1#1"]


def test_a_subagent_s_edit_counts_for_the_turn_that_started_it(claude, repo):
    claude.prompt(ASKED)
    written = {"file_path": str(repo.write("store.py", "x")), "content": "x"}
    claude.fire("PostToolUse", tool_name="Write", tool_input=written, agent_id="a1")
    claude.answer(WHY)
    claude.turn("Which database do we use in production?", "Production runs on PostgreSQL 16.")
    assert [hit["excerpt"] for hit in repo.json("search", "--file", "store.py")] == [WHY]


@pytest.mark.parametrize("committer", ["the same session", "another session", "a person"])
@pytest.mark.parametrize("file_is_recorded", [True, False])
def test_a_commit_leads_with_the_turn_that_made_the_change(
    repo, claude, committer, file_is_recorded
):
    claude.prompt(ASKED)
    claude.edit("store.py") if file_is_recorded else repo.write("store.py", "changed by sed")
    claude.answer(WHY)
    claude.turn("Which database do we use in production?", "Production runs on PostgreSQL 16.")
    if committer == "a person":
        repo.commit("Keep nicknames")
    else:
        agent = claude if committer == "the same session" else repo.agent("claude", "other")
        agent.prompt("Commit the changes and push them")
        agent.commit("Keep nicknames")
        agent.answer("Committed and pushed to the main branch.")
    repo.write("wiki/Decisions/Keep.md", "The upsert in `store.py` keeps a nickname.")
    shown = repo.json("show", "HEAD")
    is_known = file_is_recorded or committer == "the same session"
    assert ((shown["request"], shown["report"]) == (ASKED, WHY)) == is_known
    assert [note["path"] for note in shown["wiki"]] == ["wiki/Decisions/Keep.md"]
    assert "- wiki/Decisions/Keep.md: The upsert" in repo.out("show", "HEAD")
    assert (repo.json("search", "--file", "store.py")[0]["excerpt"] == WHY) == is_known


def test_a_commit_leaves_out_the_turns_whose_edits_were_committed_before(repo, claude):
    for request, report in ((ASKED, WHY), ("Add an index on names.", "Names have an index now.")):
        claude.prompt(request)
        claude.edit("store.py", report)
        claude.commit("Change the store")
        claude.answer(report)
    assert [name[-2:] for name in repo.json("show", "HEAD")["changed_in"]] == ["#2"]
    assert repo.json("show", "HEAD~")["report"] == WHY


def test_a_period_gives_a_line_for_each_task_with_its_outcome(repo):
    turn(repo, "0", "Add a table of people.", "People have a table.", "a.py", day="2025-01-01")
    turn(repo, "1", ASKED, f"Perfect! {WHY}", "store.py")
    turn(repo, "1", "commit and push it", "Committed and pushed to the main branch.")
    turn(repo, "1", "Add a CSV export of invoices to the admin page.", "", day="2025-03-11")
    export, nicknames = repo.out("search", "--since", "2025-03-01").splitlines()
    assert (
        export.startswith("2025-03-11 · x:1#3 · main: Add a CSV export") and "no report" in export
    )
    assert nicknames.startswith("2025-03-09 · x:1#1 · main: Nicknames") and f"→ {WHY}" in nicknames
    assert ids(repo, "--until", "2025-03-10") == ["x:1#1", "x:0#1"]
    assert ids(repo, "--since", "2025-01-01", "--until", "2025-03-09", "--kind", "report") == [
        "x:1#2", "x:1#1", "x:0#1",
    ]  # fmt: skip
    assert "newest 1" in repo.run("search", "--since", "2025-01-01", "--limit", "1").stderr
    assert ids(repo, "--since", "1d") == []


def test_a_word_that_nothing_holds_is_named(repo):
    turn(repo, "1", ASKED, WHY)
    said = repo.out("search", "why does the Kafka import lose nicknames")
    assert said.startswith('Nothing matches "Kafka" or "lose".')
    assert repo.json("search", "upsert", "invoices", "--kind", "report")[0]["unmatched"] == [
        "invoices"
    ]
    assert repo.json("search", "the vanishing of a nickname")[0]["unmatched"] == []
    assert "Nothing" not in repo.out("search", "imported nicknames")
