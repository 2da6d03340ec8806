"""The queue holds what turns concluded, and no routine work. The examples are model-written."""

import pytest

INBOX = "wiki/Memory inbox.md"
OLD = "2020-01-01T10:00:00Z"
WHY = ("prompt", "Why do thumbnails time out?")
CDN = "The CDN drops requests above 8 MB"
CAUSE = (WHY, ("answer", f"**Root cause:** {CDN}.\n\nI capped the uploads."))
ROUTINE = (("prompt", "Add a CSV export of invoices."), ("answer", "Invoices export as CSV now."))
EDIT = {"event": "edit", "paths": ["thumbs.py"]}
OPTIONS = """There are two ways.

**Option A: Keep the jobs in a Postgres table.** It needs no new service.

**Option B: Move the jobs to a Redis stream.** It is quicker.
"""


def queued(repo, *flags):
    return [(item.get("conclusion"), item["title"]) for item in repo.json("review", *flags)]


def concluded(repo):
    return [(kind, title) for kind, title in queued(repo) if kind]


STATED = [
    ("root cause", WHY[1], f"The root cause was that {CDN.lower()}.", CDN.capitalize()),
    ("root cause", "Fix the uploads.", f"## Root cause\n\nTwo bugs:\n\n1. {CDN}.\n\n## Fix", CDN),
    (
        "root cause",
        "The nightly import crashes.",
        "Done. The import crashed because the bank sends dates in Latin-1.",
        "The import crashed because the bank sends dates in Latin-1",
    ),
    (
        "root cause",
        "Pourquoi les vignettes expirent ?",
        "**Cause racine :** le CDN rejette les requêtes de plus de 8 Mo.",
        "Le CDN rejette les requêtes de plus de 8 Mo",
    ),
    (
        "root cause",
        "L'import de nuit plante.",
        "L’import plantait parce que la banque envoie ses dates en Latin-1.",
        "L’import plantait parce que la banque envoie ses dates en Latin-1",
    ),
    (
        "choice",
        "Add a job queue.",
        "It is in. I chose Postgres over Redis for the jobs, as it needs no new service.",
        "Chose Postgres over Redis for the jobs, as it needs no new service",
    ),
    (
        "choice",
        "Ajoute une file de tâches.",
        "J'ai choisi Postgres plutôt que Redis pour stocker les tâches.",
        "J'ai choisi Postgres plutôt que Redis pour stocker les tâches",
    ),
    (
        "given up",
        "Speed up the ledger totals.",
        "I tried caching the totals, but it served stale balances after refunds.",
        "Tried caching the totals, but it served stale balances after refunds",
    ),
    (
        "given up",
        "Accélère les totaux.",
        "J'ai abandonné le cache des totaux, car il servait des soldes périmés.",
        "J'ai abandonné le cache des totaux, car il servait des soldes périmés",
    ),
]
UNSTATED = [
    ("Release 2.1.", "I chose 2.1 rather than 3.0, because the public API is unchanged."),
    ("Bump the version.", "I chose 2.1 rather than 3.0, because the public API is unchanged."),
    ("Add an index on invoices.", "It is safe because the invoices table is small."),
    ("The export fails.", "Root cause: the currency was never passed to the exporter."),
    ("L'export plante.", "La cause est un import manquant dans le module des factures."),
    ("The header is broken.", "Root cause: the flex padding pushes the logo out of its row."),
    ("The export fails.", "It might fail because the bank closes idle connections."),
    ("The export fails.", "Let me look for the root cause of the export failure."),
    ("Add a zoom.", "I temporarily drove the camera, as it fails headless, and then reverted it."),
    ("Fix the speed.", "The other sprites do not have this problem because they lack a body."),
    ("Show the log.", "```\nRoot cause: the bank closes idle connections\n```"),
]


def test_a_stated_conclusion_is_an_item_titled_by_it_and_nothing_else_is(repo):
    turns = [(asked, told) for _, asked, told, _ in STATED] + UNSTATED
    events = []
    for number, (asked, told) in enumerate(turns):
        events.append({"session": f"{number:02}", "event": "prompt", "text": asked})
        events.append({"session": f"{number:02}", "event": "answer", "text": told})
    repo.record("", *events)
    assert sorted(concluded(repo)) == sorted((kind, title) for kind, _, _, title in STATED)


def test_a_cause_in_a_plan_is_titled_with_its_symptom_and_noted_with_its_fix(repo, claude):
    claude.prompt("Look at the thumbnails.")
    cause = (
        "Each upload is sent in one piece through the edge servers, and those accept\nonly 8 MB."
    )
    claude.plan(
        f"# Fix: Blank thumbnails\n\n## Root cause\n\n{cause}\n\n## Steps\n\n1. Use chunks."
    )
    claude.answer("Uploads are now sent in chunks.")
    (item,) = repo.json("review")
    assert item["title"] == f"Blank thumbnails: {' '.join(cause.split())[:-1]}"
    assert (
        "only 8 MB.\n\nUploads are now sent in chunks." in repo.json("promote", item["id"])["text"]
    )


def test_an_investigation_that_led_to_a_fix_needs_no_words_for_its_cause(repo):
    repo.record("1", WHY, ("answer", f"{CDN}."))
    assert queued(repo) == []
    repo.record("1", ("prompt", "ok, fix it"), EDIT, ("answer", "Done."))
    assert queued(repo) == [("root cause", CDN)]


@pytest.mark.parametrize("pick", ["B", "Go with option B please", "Prends l'option B."])
def test_a_picked_option_is_a_choice(repo, pick):
    repo.record("1", ("prompt", "Where should jobs go?"), ("answer", OPTIONS))
    repo.record("1", ("prompt", pick), ("answer", "Done."))
    assert concluded(repo) == [("choice", "Move the jobs to a Redis stream")]


def test_an_answer_about_the_design_is_a_choice_and_one_about_the_session_is_not(repo, claude):
    claude.prompt("Add a job queue.")
    claude.question("Which store should hold the jobs?", "Postgres (Recommended)")
    claude.answer("The job queue is in.")
    claude.prompt("Wrap it up.")
    claude.question("Which branch should I commit to?", "feat/jobs")
    claude.question("How far should the refactor go?", "The whole pipeline")
    claude.question("Is the schema what you had in mind?", "Yes, keep the three tables")
    claude.answer("It is on its branch.")
    assert queued(repo) == [("choice", "Postgres: Which store should hold the jobs")]


@pytest.mark.parametrize(
    ("objection", "reply", "titles"),
    [
        ("It still times out.", "I am looking again.", []),
        ("No, it's 10 MB, not 8 MB.", "You're right, 10 MB.", [CDN.replace("8", "10")]),
        (
            "No, that's wrong.",
            "You're right. The proxy closes idle upstream connections after a minute.",
            ["The proxy closes idle upstream connections after a minute"],
        ),
    ],
)
def test_a_later_correction_wins(repo, objection, reply, titles):
    repo.record("1", *CAUSE, ("prompt", objection), ("answer", reply))
    assert [title for _, title in concluded(repo)] == titles


def test_what_is_in_the_wiki_already_is_left_out(repo):
    page = {"event": "edit", "paths": ["wiki/Thumbnails.md"]}
    repo.record("1", *CAUSE, ("prompt", "Write that down."), page, ("answer", "It is written."))
    assert queued(repo) == []


def test_a_noted_decision_stands_in_for_the_conclusion_that_it_states(repo):
    repo.record("1", *CAUSE, ("note", "Uploads are capped, as the CDN drops large requests."))
    assert [item["kind"] for item in repo.json("review")] == ["note"]


def test_routine_work_is_listed_only_by_all_and_can_still_be_promoted(repo):
    repo.record("1", *ROUTINE)
    repo.run("review", "--note")
    assert queued(repo) == [] and "<!-- item" not in repo.read(INBOX)
    assert "vault-memory review" not in repo.out("resume")
    assert queued(repo, "--all") == [(None, "Add a CSV export of invoices")]
    assert "Invoices export as CSV" in repo.json("promote", "x:1")["text"]
    repo.record("2", *CAUSE)
    assert "1 item awaits" in repo.out("resume")


def test_each_conclusion_is_decided_alone_and_its_note_is_about_it(repo):
    choice = "I chose Postgres over Redis for the jobs."
    repo.record("1", *CAUSE, *ROUTINE, ("prompt", "Add a job queue."), ("answer", choice))
    assert [item["id"] for item in repo.json("review")] == ["x:1#3", "x:1#1"]
    note = repo.json("promote", "x:1#1")["text"]
    assert f"# {CDN}\n" in note and "capped" in note and "CSV" not in note
    assert [item["id"] for item in repo.json("review")] == ["x:1#3"]
    repo.run("dismiss", "x:1#3")
    assert queued(repo) == [] and "CSV" in str(queued(repo, "--all"))


@pytest.mark.parametrize("name", ["x:1", "x:1#1"])
def test_a_draft_or_a_review_of_its_session_takes_a_conclusion_off_the_queue(repo, name):
    repo.record("1", *CAUSE)
    draft = repo.json("draft", name, "--as", "note", "--title", "Caps", "--body", "8 MB.")["id"]
    assert queued(repo) == [(None, "Caps")] and repo.json("status")["backlog"]["items"] == 1
    repo.run("dismiss", draft)
    assert queued(repo) == [("root cause", CDN)]
    repo.run("dismiss", name)
    assert queued(repo) == []


def test_a_tick_is_carried_out_on_a_conclusion_and_on_a_card_that_has_left_the_queue(repo):
    repo.record("1", *ROUTINE)
    repo.record("2", *CAUSE)
    repo.run("dismiss", "x:2")
    repo.record("3", *CAUSE)
    repo.run("review", "--note", "--all")
    repo.write(INBOX, repo.read(INBOX).replace("[ ] Promote", "[x] Promote"))
    repo.run("review", "--note")
    results = repo.json("review", "--apply")
    assert {result["id"]: result["action"] for result in results} == dict.fromkeys(
        ["x:3#1", "x:1"], "promoted"
    )


def test_a_hook_keeps_the_card_of_a_conclusion_behind_much_routine_work(repo, monkeypatch):
    monkeypatch.setattr("vault_tools.review.inbox.MAX_SESSIONS_IN_A_HOOK", 1)
    repo.record("1", *CAUSE, time=OLD)
    repo.run("init", "--agent", "claude", "--inbox")
    claude = repo.agent("claude", "s1")
    claude.turn(ROUTINE[0][1], ROUTINE[1][1])
    claude.end()
    assert f"Title: {CDN}" in repo.read(INBOX)


def test_prune_takes_routine_work_and_spares_a_conclusion(repo):
    repo.record("1", *ROUTINE, time=OLD)
    repo.record("2", *CAUSE, time=OLD)
    assert repo.json("prune", "--older-than", "1y", "--dry-run")["items"] == ["x:1"]
