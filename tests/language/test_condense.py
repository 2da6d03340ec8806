"""What is kept of a text that is longer than its bound."""

import json
import random

import pytest

from vault_tools.language import condense

OPENING = "The nightly export broke after the upgrade."
ASK = "Can you make the exporter skip archived shops?"
CAUSE = "The root cause is a stale cursor in the pager."
CLOSING = "That is all for the walrus file."


def filler(count, start=0):
    return " ".join(f"Shelf {n} holds the usual boxes." for n in range(start, start + count))


def trace(frames):
    lines = (f'  File "shop/step{n}.py", line {n}, in run\n    step{n}()' for n in range(frames))
    return "\n".join(["Traceback (most recent call last):", *lines, "KeyError: 'archived'"])


def texts(repo, kind):
    (journal,) = (repo.path / ".memory/journal").glob("*.jsonl")
    events = map(json.loads, journal.read_text().splitlines())
    return [event["text"] for event in events if event["event"] == kind]


def test_long_requests_and_reports_keep_their_ends_and_their_point(repo):
    request = f"{OPENING} {filler(80)} {ASK} {filler(80, 80)} {CLOSING}"
    report = f"I read the exporter. {filler(300)} {CAUSE} {filler(300, 300)} Nothing was pushed."
    repo.record("1", ("prompt", request), ("answer", report))
    (asked,), (told,) = texts(repo, "prompt"), texts(repo, "answer")
    assert asked.startswith(OPENING) and ASK in asked and asked.endswith(CLOSING)
    assert told.startswith("I read") and CAUSE in told and told.endswith("Nothing was pushed.")
    assert len(asked) <= 1000 and len(told) <= 4000
    block = repo.out("resume")
    assert "skip archived shops" in block and CAUSE in block


def test_a_huge_text_keeps_both_ends_and_nothing_private_or_secret(repo):
    hidden = f"<private>{'The quokka is ill. ' * 9000}</private>"
    ending = "Log in with password=Xk29fjq8Lw0z and retry."
    repo.record("1", ("answer", f"{OPENING} {filler(5000)} {hidden} {ending}"))
    (told,) = texts(repo, "answer")
    assert told.startswith(OPENING) and told.endswith("and retry.")
    assert b"quokka" not in repo.stored() and b"Xk29fjq8" not in repo.stored()


def test_a_pasted_trace_gives_way_to_the_words_around_it():
    kept = condense.request(f"{OPENING}\n\n{trace(200)}\n\n{ASK}", 1000)
    lines = kept.split("\n")
    assert lines[0] == OPENING and lines[-2:] == ["KeyError: 'archived'", ASK]
    assert condense.GAP in lines and "step100" not in kept


@pytest.mark.parametrize(
    ("line", "pasted"),
    [
        ("    at Pager.next (src/pager.js:41:9)", True),
        ("2031-04-02 10:11:12 WARN pool is empty", True),
        ("src/pager.c:41: undefined reference", True),
        ("$ make export", True),
        ("return rows;", True),
        ("At noon the export stops.", False),
        ("- Keep the old columns", False),
        ("    - and their order", False),
        ("1. Add the flag", False),
        ("at the top of the page, show the total", False),
        ("[Image #1] the header is cut off", False),
        ("error: could not apply 5a30633", True),
    ],
)
def test_pasted_lines_are_told_from_prose(line, pasted):
    assert condense.is_pasted(line) == pasted


def test_a_text_that_fits_is_left_alone():
    content = f"{OPENING}\n\n{trace(4)}"
    assert condense.request(content, len(content)) == content
    assert condense.report(content, len(content)) == content


def test_an_abbreviation_ends_no_sentence():
    first = "Export the totals, e.g. VAT, fees, etc. for v1.2 only."
    assert condense.sentences(f"{first} Then stop!") == [first, "Then stop!"]


@pytest.mark.parametrize(
    "parts",
    [
        ["1. Add the flag.", "then stop"],
        ["Well... maybe not.", "Ça marche !", "on continue"],
        ["导出订单。", "不要改接口！", "好吗？"],
    ],
)
def test_sentences_end_alike_in_any_script_but_not_at_the_number_of_an_item(parts):
    space = " " if parts[0].isascii() else ""
    assert condense.sentences(space.join(parts)) == parts


def test_a_headline_is_the_first_statement_that_says_something():
    assert condense.headline("1. Ok. Export the **totals**; then stop.", 80) == "Export the totals"


def test_a_plan_keeps_every_heading_and_no_code():
    steps = "\n".join(f"- Move shelf {n} to the new table" for n in range(40))
    parts = (f"## Stage {n}\n{steps}\n```sh\n# drop it\nrm shelf\n```" for n in range(6))
    kept = condense.plan("\n".join(parts), 600)
    assert all(f"## Stage {n}\n- Move shelf 0 " in kept for n in range(6))
    assert len(kept) <= 600 and "drop it" not in kept and "rm shelf" not in kept


def any_text(pick):
    makers = (
        lambda: filler(pick.randrange(1, 30), pick.randrange(999)),
        lambda: trace(pick.randrange(12)),
        lambda: pick.choice([ASK, CAUSE, "Il faut garder l'été.", "## Notes", "```", "…"]),
        lambda: pick.choice("x語 ") * pick.randrange(900),
    )
    count = pick.randrange(12)
    return "".join(pick.choice(makers)() + pick.choice([" ", "\n", "\n\n"]) for _ in range(count))


@pytest.mark.parametrize("shorten", [condense.request, condense.report, condense.plan])
def test_any_text_fits_its_bound_and_gains_nothing(shorten):
    pick = random.Random(11)
    for _ in range(200):
        content, limit = any_text(pick), pick.randrange(20, 1500)
        kept = shorten(content, limit)
        assert len(kept) <= limit, (content, limit)
        rest = iter(content)
        assert all(char in rest for char in "".join(kept.replace("…", "").split())), content


@pytest.mark.parametrize("shorten", [condense.request, condense.report])
def test_any_text_keeps_its_first_and_last_sentences(shorten):
    pick = random.Random(12)
    for _ in range(200):
        content, limit = f"{OPENING}\n{any_text(pick)}\n{CLOSING}", pick.randrange(250, 1500)
        kept = shorten(content, limit)
        assert kept.startswith(OPENING) and kept.endswith(CLOSING), (limit, kept)
