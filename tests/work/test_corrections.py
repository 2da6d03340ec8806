"""A later correction wins, in a promoted note, in search and in `show`. Model-written sessions."""

import pytest

ASKED = "How long does the archive keep access logs?"
WRONG = "The archive keeps access logs for 6 months. Backups are kept for 6 weeks."
CAUSE = "The thumbnails time out because the cache expires them too early."


def talk(repo, session, *texts, **fields):
    events = zip(["prompt", "answer"] * len(texts), texts, strict=False)
    repo.record(session, *events, **fields)


def note(repo, name="x:1"):
    return repo.json("promote", name, "--dry-run")["text"]


@pytest.mark.parametrize(
    ("objection", "reply"),
    [
        ("No, it's not 6 months, it's 13 months.", "You're right, 13 months."),
        ("It is 13 months, not 6.", "Understood."),
        ("That's wrong, not 6 months. Read page 4.", "My mistake: page 4 says 13 months."),
        ("Nein, nicht 6 months, sondern 13.", "Du hast recht."),
    ],
)
def test_a_denied_figure_is_put_right_and_other_figures_stay(repo, objection, reply):
    talk(repo, "1", ASKED, WRONG, objection, reply)
    hit = repo.json("search", "archive access logs", "--kind", "report")[0]
    for told in (note(repo), note(repo, "x:1#1"), hit["excerpt"]):
        assert "access logs for 13 months. Backups are kept for 6 weeks." in told
    assert hit["corrected_by"] == "x:1#2"
    shown = repo.out("show", "x:1#1")
    assert "for 6 months" in shown and "Corrected in turn 2" in shown


def test_a_figure_is_corrected_turns_later_and_then_again(repo):
    aside = ("Who reads the audit trail?", "Only the auditors do, every 6 months.")
    first = ("About the access logs: it is 13 months, not 6.", "You're right, 13 months.")
    second = ("Sorry, 14 months, not 13.", "Understood, 14 months.")
    talk(repo, "1", ASKED, WRONG, *aside, *first, *second)
    told = note(repo, "x:1#1")
    assert "logs for 14 months" in told and "13 months" not in told
    assert "every 6 months" in note(repo, "x:1#2")


def test_a_figure_with_nothing_in_its_place_is_left_out(repo):
    talk(repo, "1", ASKED, WRONG, "No, not 6 months.", "You're right, the contract sets no limit.")
    told = note(repo)
    assert "6 months" not in told and "6 weeks" in told and "sets no limit" in told


def test_another_session_corrects_a_figure_in_search(repo):
    talk(repo, "1", ASKED, WRONG, time="2026-03-09")
    talk(repo, "2", "When do licences renew?", "Licences renew every 6 months.", time="2026-03-09")
    talk(repo, "3", "The archive keeps access logs for 13 months, not 6.", "Noted.")
    (hit,) = repo.json("search", "backups")
    assert "13 months" in hit["excerpt"] and hit["corrected_by"] == "x:3#1"
    assert "6 months" in repo.json("search", "licences", "--kind", "report")[0]["excerpt"]
    repo.run("forget", "x:3")
    assert "6 months" in repo.json("search", "backups")[0]["excerpt"]


def test_an_answer_that_is_taken_back_gives_way_to_the_new_one(repo):
    better = "I was wrong. The proxy drops uploads above its body limit, so nothing arrives."
    talk(repo, "1", "Why do thumbnails time out?", CAUSE, "But the cache is off here.", better)
    hit = repo.json("search", "cache expires thumbnails", "--kind", "report")[0]
    for told in (note(repo), hit["excerpt"]):
        assert "proxy drops uploads" in told and "expires" not in told
    assert hit["id"] == "x:1#2"


def test_any_other_correction_leads_the_report(repo):
    report = "The invoice banner now shows the due date in the page header."
    objection = ("No, that's wrong: it belongs in the footer.", "Moved to the footer.")
    talk(repo, "1", "Show the due date in the invoice banner.", report, *objection)
    assert f"Corrected later: Moved to the footer.\n\n{report}" in note(repo)
    hit = repo.json("search", "page header")[0]
    assert hit["excerpt"].startswith("Moved to the footer.")
    assert [hit["excerpt"][start:end] for start, end in hit["highlights"]] == ["page header"]


@pytest.mark.parametrize(
    ("objection", "reply"),
    [
        ("No, it's 13 months, not 6.", "I checked page 4 again, and it does say 6 months."),
        ("Why is it 13 months and not 6 months elsewhere?", "That is another archive."),
        ("Thanks. Now list the 13 buckets.", "They are listed in the runbook."),
    ],
)
def test_an_answer_that_holds_is_left_alone(repo, objection, reply):
    talk(repo, "1", ASKED, WRONG, objection, reply)
    told = note(repo, "x:1#1")
    assert WRONG in told and "Corrected" not in told
    assert repo.json("search", "backups")[0]["corrected_by"] == ""


def test_an_objection_to_work_under_way_corrects_no_earlier_report(repo):
    talk(repo, "1", ASKED, WRONG, "Write that into the runbook.")
    talk(repo, "1", "No, that's the wrong file.", "It is in the operations runbook now.")
    assert "Corrected" not in note(repo, "x:1#1")


def test_a_bug_report_with_two_figures_rewrites_no_report(repo):
    report = "The preview lists 3 rows of the ledger."
    repo.record(
        "1",
        ("prompt", "Add a preview to the ledger export."),
        ("answer", report),
        ("prompt", "I see 5 rows, not 3."),
        {"event": "edit", "paths": ["preview.py"]},
        ("answer", "The header lines were counted too. That is fixed."),
    )
    assert report in note(repo, "x:1#1")


def test_a_plan_that_the_user_corrected_is_left_out_and_still_gives_the_title(repo):
    claude = repo.agent("claude", "c")
    plan = "# Show the due date on invoices\n\nPut the date in the page header."
    claude.turn(f"Implement the following plan:\n\n{plan}", "Invoices now show the due date.")
    assert "page header" in note(repo, "claude:c")
    claude.turn("No, that's wrong: it belongs in the footer.", "Moved to the footer.")
    told = note(repo, "claude:c")
    assert "\n# Show the due date on invoices\n" in told and "page header" not in told


def test_a_noted_figure_is_put_right_too(repo):
    noted = ("note", "Access logs are kept for 6 months, as the contract asks.")
    repo.record("1", ("prompt", ASKED), noted, ("answer", WRONG))
    talk(repo, "1", "No, access logs stay 13 months, not 6.", "You're right, 13 months.")
    (hit,) = repo.json("search", "contract")
    for told in (hit["excerpt"], hit["title"], note(repo), note(repo, hit["id"])):
        assert "kept for 13 months" in told and "6 months" not in told
