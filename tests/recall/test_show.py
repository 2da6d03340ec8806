"""What `show` gives of a long session, and how it leads to the rest."""

import re

import pytest
from replay import once

TURNS = 50


@pytest.fixture(autouse=True)
@once
def long_session(repo):
    events = []
    for number in range(1, TURNS + 1):
        report = f"Format f{number}x is added. " + "It streams its rows, as the others do. " * 30
        events += [("prompt", f"Add the format f{number}x to the exports."), ("answer", report)]
    repo.record("1", *events, ("note", "Exports stream their rows."))


def formats(shown):
    return [int(number) for number in re.findall(r"Format f(\d+)x", shown)]


def test_a_range_gives_its_turns_and_no_others(repo):
    assert formats(repo.out("show", "x:1#2-3")) == [2, 3]
    assert [turn["turn"] for turn in repo.json("show", "x:1#2-3")["turns"]] == [2, 3]
    assert formats(repo.out("show", "x:1#49-99", "--outline")) == [49, 50]
    assert "no such turns" in repo.run("show", "x:1#70-80", code=1).stderr


def test_one_turn_points_to_those_that_follow_it(repo):
    assert "2 more turns with `show x:1#49-50 --outline`" in repo.out("show", "x:1#48")
    assert "more turn" not in repo.out("show", f"x:1#{TURNS}")


@pytest.mark.parametrize("first", [["x:1"], ["x:1", "--outline"], [f"x:1#1-{TURNS}"]])
def test_each_page_is_affordable_and_leads_to_the_next(repo, first):
    seen = []
    words = first
    while words:
        page = repo.out("show", *words)
        assert len(page) < 7600
        seen += formats(page)
        following = re.search(r"Go on with `show (.*?)`", page)
        words = following[1].split() if following else []
    assert seen == list(range(1, TURNS + 1))


def test_a_long_session_is_an_outline_with_its_notes_unless_all_is_asked_for(repo):
    shown = repo.out("show", "x:1")
    assert re.search(r"(?m)^#2 \d{4}-\d\d-\d\d Add the format f2x to the exports\. → Format", shown)
    assert "Note: Exports stream their rows." in shown and "`show x:1 --full`" in shown
    assert len(formats(repo.out("show", "x:1", "--full"))) == TURNS


def test_a_long_draft_is_cut_and_has_no_outline(repo):
    body = "Rows are streamed. " * 600 + "The end."
    name = repo.json("draft", "x:1#2", "--as", "note", "--title", "Rows", "--body", body)["id"]
    assert "The end." not in repo.out("show", name)
    assert "The end." in repo.out("show", name, "--full")
    assert "only a session" in repo.run("show", name, "--outline", code=2).stderr
