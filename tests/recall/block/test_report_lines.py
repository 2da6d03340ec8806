"""A report's line is spent on what it tells."""

import random

from blocks import REPORT, REQUEST, in_order, section

from vault_tools.language import layout
from vault_tools.work import reports

TABLE = """\
| # | File | Tests | Left |
|--:|:--|---|---|
| 1 | `a.py` | 3 | a \\| b |
| 2 | b.py | 4 | |"""
ROWS = "`a.py` (Tests: 3, Left: a | b); b.py (Tests: 4)"


def told(repo, *answers, request="And now?"):
    events = [("prompt", REQUEST), ("answer", REPORT)]
    for answer in answers:
        events += [("prompt", request), ("answer", answer)]
    repo.record("1", *in_order(*events))
    return [line.partition("x: ")[2] for line in section(repo.out("resume"), "Reports")]


def test_acknowledgements_greetings_and_waiting_get_no_line(repo):
    assert told(
        repo,
        "Hello! What would you like to work on today?",
        "You're absolutely right, my apologies.",
        "Understood — waiting for your input on how to proceed.",
        "The ledger suite is still running in the background; I'll report back.",
        "Bien reçu, j'attends.",
        "---",
        "Still waiting.",
    ) == [REPORT]


def test_what_the_agent_waits_for_now_gets_a_line(repo):
    waiting = "Waiting for the ledger suite on staging, before the nightly export."
    assert told(repo, waiting) == [waiting, REPORT]


def test_only_the_latest_commit_is_confirmed(repo):
    confirmed = [f"Committed as `abc123{n}`. The other modules remain unstaged." for n in (1, 2)]
    assert told(repo, *confirmed, request="Commit it") == [confirmed[1], REPORT]


def test_courtesies_and_layout_are_taken_off_a_report():
    rows = [
        (f"Good question! {REPORT}", REPORT),
        (f"You're right — {REPORT} Let me know if you need anything else!", REPORT),
        (f"---\n\nPerfect! Here's a summary of the changes:\n\n***\n{REPORT}\n━━━━━━", REPORT),
        (f"All 3 pass. Here's what I did:\n{REPORT}", f"All 3 pass.\n{REPORT}"),
        ("See [a.py](/srv/shop/a.py:3) and [#7](https://x.test/7).", None),
        (f"No. {REPORT}", f"No. {REPORT}"),
        (f"{REPORT} Shall I add receipts?", f"{REPORT} Shall I add receipts?"),
    ]
    for report, expected in rows:
        expected = expected or "See a.py:3 and [#7](https://x.test/7)."
        assert reports.without_small_talk(report) == expected


def test_a_table_is_read_row_by_row(repo):
    pairs = "Check | Result\n--- | ---\nLint | clean\nTypes | two errors"
    assert told(repo, f"Counted:\n\n{TABLE}", pairs, "Run `a | b` on the ledger.\nThen c | d.") == [
        "Run `a | b` on the ledger. Then c | d.",
        "Lint: clean; Types: two errors",
        f"Counted: {ROWS}",
        REPORT,
    ]


def test_each_row_of_a_long_table_keeps_the_names_of_its_columns(repo):
    rows = "".join(f"| shop{n} | {n} | open |\n" for n in range(400))
    line = told(repo, f"| Shop | Orders | State |\n|---|---|---|\n{rows}")[0]
    assert "|" not in line and line.startswith("shop0 (Orders: 0, State: open); shop1 (")
    assert line.endswith("shop399 (Orders: 399, State: open)")


def test_any_text_is_laid_out():
    rng = random.Random(0)
    pieces = ["|", "│", "\n", "---", " ", "#", "…", "a", "Done.", "**", "[a](a)", ":", "Thanks!"]
    for _ in range(1000):
        report = "".join(rng.choices(pieces, k=rng.randint(0, 14)))
        layout.without_line_breaks(reports.without_small_talk(f"{report}\n\nwalrus"))
        assert "walrus" in reports.without_small_talk(f"{report}\n\nwalrus")
        assert reports.tells(report, is_last=True) in (True, False)
