"""Search puts knowledge above its sources, and says what no longer holds."""

from vault_tools import vault
from vault_tools.recall.search import Filters, search


def found(repo, question, **filters):
    hits = search(vault.find(str(repo.path)), question, Filters(**filters), 10)
    return [(hit["id"], hit["superseded"] and (hit["superseded_by"] or True)) for hit in hits]


def test_a_note_leads_its_session_which_is_one_hit_and_is_superseded_with_it(repo):
    repo.record(
        "1",
        ("prompt", "Choose a rounding for the refunds."),
        ("answer", "Rounding, rounding: refunds go half up."),
        ("prompt", "Test the rounding of the refunds."),
        ("answer", "The rounding is tested."),
    )
    body = "Refunds go half up. " + "The bank wants it so. " * 30 + "That is our rounding."
    old = repo.json("promote", "x:1", "--title", "Half up", "--body", body)["path"]
    (note, _), (turn, is_superseded) = found(repo, "rounding")
    assert (note, turn[:4], is_superseded) == (old, "x:1#", False)

    new = "wiki/Even.md"
    link = old.rpartition("/")[2].removesuffix(".md")
    repo.write(new, f'---\nsupersedes: "[[{link}]]"\n---\n{"Filler text. " * 200}New rounding.\n')
    assert found(repo, "rounding") == [(new, False), (old, new), (turn, new)]
    assert repo.out("search", "rounding").count(f"superseded by {new}") == 2
    assert [by for _, by in found(repo, "rounding", kinds=("report",))] == [new]

    (repo.path / new).unlink()
    assert found(repo, "rounding") == [(old, False), (turn, False)]


def test_a_rule_or_a_section_is_superseded_by_its_id_and_a_note_by_its_status(repo):
    repo.record("1", ("prompt", "Always indent with tabs."), ("answer", "Noted."))
    [(rule, _)] = found(repo, "tabs", kinds=("feedback",))
    section = f"<!-- vault-memory id=fb-0123456789 supersedes={rule} -->\n## Spaces\n\nNo tabs.\n"
    repo.write("wiki/PROJECT.md", f"# Project\n\n{section}")
    repo.write("wiki/Old.md", "---\nstatus: retired\n---\nWe like tabs.\n")
    assert dict(found(repo, "tabs", kinds=("feedback", "wiki"))) == {
        "wiki/PROJECT.md": False,
        rule: "wiki/PROJECT.md",
        "wiki/Old.md": True,
    }


def test_the_turns_behind_a_promoted_draft_read_as_promoted(repo):
    repo.record(
        "1",
        ("prompt", "Choose a rounding for the refunds."),
        ("answer", "Refunds go half to even, as the bank does."),
        ("prompt", "Add a test of the rounding for refunds."),
    )
    draft = repo.json("draft", "x:1", "--as", "note", "--title", "Even", "--body", "Half even.")
    repo.run("promote", draft["id"])
    [hit] = repo.json("search", "bank")
    assert (hit["id"], hit["review"]) == ("x:1#1", "promoted")

    repo.record("1", ("answer", "The rounding of refunds has a test for half cents now."))
    [hit] = repo.json("search", "cents")
    assert (hit["id"], hit["review"]) == ("x:1#2", "unreviewed")


def test_a_note_from_a_range_of_turns_retires_those_turns_only(repo):
    repo.record(
        "1",
        ("prompt", "Choose a rounding for the refunds."),
        ("answer", "Refunds go half up."),
        ("prompt", "Add an export of invoices."),
        ("answer", "Invoices leave as spreadsheets."),
    )
    repo.write("wiki/Old.md", '---\nmemory_id: "x:1#1-1"\nstatus: retired\n---\nGone.\n')
    assert found(repo, "half") == [("x:1#1", True)]
    assert found(repo, "spreadsheets") == [("x:1#2", False)]
