"""One review item for a thread, and the note that it gives."""

import itertools
from contextlib import closing

import pytest

from vault_tools import vault as vaults
from vault_tools.formats import notes
from vault_tools.memory import scan
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.lines import Turn
from vault_tools.wiki import note_text, titles
from vault_tools.work import queue, reports

REFUNDS = ("Add partial refunds to the billing API.", "Partial refunds now go through billing.")
CENTS = ("Round partial refunds in billing to cents.", "Partial refunds are rounded to cents.")
AVATARS = ("Build an avatar uploader for user profiles.", "Profiles have an avatar uploader.")
COMMIT = ("commit and push", "Committed as one change, and pushed to the origin remote.")


class Notes:
    """Session notes written straight into a store, with a catalog in memory."""

    def __init__(self, repo, catalog):
        self.repo, self.catalog, self.count = repo, catalog, 0

    def write(self, *turns, branch="main", day=1, **properties):
        self.count += 1
        time = f"2026-03-{day:02}T10:{self.count:02}:00"
        rows = [
            turn._replace(number=number, time=time)
            if isinstance(turn, Turn)
            else Turn(number, time, *turn)
            for number, turn in enumerate(turns, 1)
        ]
        lines = (line for row in rows for line in ("", *row.shown()))
        note = notes.Note(
            "\n".join(["## Goal", "", f"> {rows[0].request}", "", "## Reports", *lines])
        )
        note.set(id=f"x:{self.count}", branch=branch, updated=time, **properties)
        return str(self.repo.write(f".memory/sessions/2026/03/{self.count}.md", note.text()))

    def add(self, *turns, **options):
        scan.take_in(self.catalog, self.write(*turns, **options))

    def threads(self):
        listed = sorted(item.thread.sessions for item in queue.everything(self.catalog))
        return listed


@pytest.fixture
def stored(make):
    repo = make()
    with closing(Catalog.scratch(vaults.find(str(repo.path)))) as catalog:
        yield Notes(repo, catalog)


@pytest.mark.parametrize(
    ("second", "options", "threads"),
    [
        (AVATARS, {"branch": "feat/refunds"}, [["x:1", "x:2"]]),
        (AVATARS, {}, [["x:1"], ["x:2"]]),
        (AVATARS, {"branch": "HEAD"}, [["x:1"], ["x:2"]]),
        (CENTS, {}, [["x:1", "x:2"]]),
        (("continue", "The endpoint now checks the captured amount."), {}, [["x:1", "x:2"]]),
    ],
)
def test_sessions_that_carry_one_another_on_are_one_item(stored, second, options, threads):
    stored.add(REFUNDS, **options)
    stored.add(second, **options)
    assert stored.threads() == threads


def test_threads_do_not_depend_on_the_order_in_which_notes_are_read(stored):
    paths = [stored.write(turn) for turn in (REFUNDS, CENTS, AVATARS, REFUNDS)]
    for order in itertools.permutations(paths):
        for path in paths:
            stored.catalog.drop(stored.catalog.relative(path))
        for path in (*order, order[0]):
            scan.take_in(stored.catalog, path)
        assert stored.threads() == [["x:1", "x:2"], ["x:3"], ["x:4"]]
    stored.catalog.drop(stored.catalog.relative(paths[2]))
    assert stored.threads() == [["x:1", "x:2", "x:4"]]


def test_work_after_a_long_pause_is_another_thread(stored):
    stored.add(REFUNDS)
    stored.add(CENTS, day=20)
    assert stored.threads() == [["x:1"], ["x:2"]]


def test_chores_looks_questions_and_scripts_stay_off_the_queue(stored):
    report = "The ledger module holds every invoice total."
    for request in (
        "commit and push",
        "Fix the typo in the billing guide.",
        "Explain the layout of the ledger module.",
        "Where are invoice totals computed?",
        "Résume le module de facturation.",
    ):
        stored.add((request, report))
    stored.add(REFUNDS, scripted=True)
    assert stored.threads() == [] and stored.catalog.session_count() == 6


def test_the_note_answers_its_goal_and_gives_the_plan_and_the_decisions(stored):
    decided = (
        "Asked “Which queue?”: Postgres\nAsked “Ready to proceed?”: Yes\n"
        "Refused Edit: never store amounts as floats\nRefused Edit: wait"
    )
    plan = "# Plan: Partial refunds\n## Steps\n1. Add a column:\n## Verification\nRun it."
    aside = ("How many workers does staging run?", "Staging runs four workers. " * 20)
    stored.add(Turn(0, "", *REFUNDS, plan=plan, decided=decided), aside, COMMIT)
    _, thread = queue.everything(stored.catalog)  # The answered question comes first.
    said = note_text.of(thread)
    assert note_text.title(stored.catalog.vault, thread) == "Partial refunds"
    assert (said.body, said.plan) == (REFUNDS[1], "## Steps\n\n1. Add a column.")
    assert said.decisions == [
        "Which queue? → Postgres",
        "Refused Edit: never store amounts as floats",
    ]


@pytest.mark.parametrize(
    ("request_", "commits", "title"),
    [
        ("Ok, can you please add retries to the webhook?", [], "Add retries to the webhook"),
        ("Peux-tu ajouter un export des factures, stp ?", [], "Ajouter un export des factures"),
        ("The export is slow. Let's stream the invoice rows.", [], "Stream the invoice rows"),
        ("We should not round the invoice totals", [], "Do not round the invoice totals"),
        ("Something is broken. The export drops accents.", [], "The export drops accents"),
        ("A weird thing happens: the export drops accents", [], "The export drops accents"),
        ("Un truc bizarre : l'export perd les accents", [], "L'export perd les accents"),
        ("the export hangs again", ["fix(export): stream the export"], "Stream the export"),
        ("Fix https://example.com/a/b/issues/7 in a/b/ledger.py", [], "Fix issue #7 in ledger.py"),
        (
            "Move the invoice totals to the ledger, because the cache table keeps losing them.",
            [],
            "Move the invoice totals to the ledger",
        ),
    ],
)
def test_a_title_is_free_of_the_conversation(request_, commits, title):
    assert titles.of_work(Turn(1, "", request_), commits, "") == title


@pytest.mark.parametrize(
    ("report", "account"),
    [
        ("All 5 tests pass. Here's a summary of the changes:\n\nIt retries.", "It retries."),
        ("All but two tests pass. It retries.", "All but two tests pass. It retries."),
        ("All tests pass.", "All tests pass."),
    ],
)
def test_an_outcome_starts_with_its_point(report, account):
    assert reports.account(report) == account


def work(repo, session, *turns, **fields):
    events = [event for asked, told in turns for event in (("prompt", asked), ("answer", told))]
    repo.record(session, *events, **fields)


def listed(repo):
    return [(item["id"], item["sessions"]) for item in repo.json("review", "--all")]


def test_a_branch_is_promoted_whole_and_only_new_work_comes_back(repo):
    repo.git("switch", "-c", "feat/refunds")
    work(repo, "1", REFUNDS)
    work(repo, "2", CENTS)
    assert listed(repo) == [("x:2", ["x:1", "x:2"])]
    first = repo.json("promote", "x:2")
    assert REFUNDS[1] in first["text"] and CENTS[1] in first["text"]
    assert repo.json("promote", "x:1") == first | {"text": "", "already": True}

    work(repo, "2", COMMIT)
    assert listed(repo) == []
    work(repo, "2", AVATARS)
    second = repo.json("promote", "x:2")["text"]
    assert AVATARS[1] in second and CENTS[1] not in second

    assert first["path"] in repo.out("forget", "x:1", "--json")
    (row,) = (row for row in repo.json("audit") if row["path"] == first["path"])
    assert (row["id"], row["provenance"]) == ("x:2", "partial")
    assert [one["provenance"] for one in row["sources"]] == ["replayable", "missing"]


def test_a_session_with_two_threads_keeps_the_other_in_the_queue(repo):
    work(repo, "1", REFUNDS, AVATARS)
    assert REFUNDS[1] not in repo.json("promote", "x:1")["text"]
    assert listed(repo) == [("x:1#1-1", ["x:1"])]
    assert [hit["review"] for hit in repo.json("search", "refunds", "--kind", "report")] == [
        "unreviewed"
    ]
    repo.run("forget", "x:1#1-1", code=1)
    repo.run("dismiss", "x:1#1-1")
    assert repo.json("status")["backlog"]["items"] == 0


def test_forgetting_an_earlier_session_takes_it_out_of_an_edited_card(repo):
    work(repo, "1", REFUNDS)
    work(repo, "2", ("Round partial refunds in billing too.", "Committed."))
    repo.run("review", "--note", "--all")
    repo.edit("wiki/Memory inbox.md", "Kind: note", "Kind: decision")
    assert "<!-- item x:2 " in repo.read("wiki/Memory inbox.md")
    assert REFUNDS[1] in repo.read("wiki/Memory inbox.md")
    repo.run("forget", "x:1")
    assert REFUNDS[1] not in repo.read("wiki/Memory inbox.md")


def test_an_appended_section_keeps_every_source_from_a_prune(repo):
    question = ("Where are invoice totals computed?", "In the ledger module.")
    for session, turn in enumerate((REFUNDS, CENTS, question), 1):
        work(repo, str(session), turn, time=f"2020-01-0{session}T10:00:00Z")
    repo.run("promote", "x:2", "--to", "Billing")
    assert [one["id"] for one in repo.json("audit")[0]["sources"]] == ["x:2", "x:1"]
    assert repo.json("prune", "--older-than", "1y", "--dry-run")["items"] == ["x:3"]


def test_a_branch_of_very_many_sessions_is_reviewed_fifty_at_a_time(repo):
    events = (
        {"session": f"{number:03}", "event": kind, "text": text}
        | {"time": f"2020-01-01T{10 + number // 60}:{number % 60:02}:00Z"}
        for number in range(120)
        for kind, text in zip(("prompt", "answer"), REFUNDS, strict=True)
    )
    repo.record("", *events, branch="v2")
    assert listed(repo) == [("x:119", [f"x:{number:03}" for number in range(70, 120)])]
    assert repo.json("dismiss", "x:030")["dismissed"] == ["x:079"]
    assert repo.json("dismiss", "--all")["dismissed"] == ["x:119", "x:029"]
    assert listed(repo) == []
