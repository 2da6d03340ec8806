"""Markdown is the memory: people, editors and sync services change the notes."""

import codecs
import re
import shutil

import pytest
import yaml
from replay import once

GOAL = "Add partial refunds to the billing API."
FIRST = "Amounts are now checked against the capture."
LATER = "Webhooks retry five times with backoff."
RULE = "Never use floats for money."
TODOS = {"Add_an_idempotency_key": "pending", "Write_the_manual": "pending"}
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.fixture
@once
def repo(repo):
    """One turn of work is saved."""
    agent = repo.agent("claude", "s")
    agent.prompt(GOAL)
    agent.todos(**TODOS)
    agent.edit("refund.py")
    agent.shell("pytest tests", "FAILED tests/test_refund.py::test_half_cent", code=1)
    agent.answer(FIRST)


@pytest.fixture
def agent(repo):
    return repo.agent("claude", "s")


@pytest.fixture
def note(repo):
    (path,) = (repo.path / ".memory/sessions").rglob("claude-*.md")
    return path.relative_to(repo.path).as_posix()


def go_on(agent):
    agent.todos(**TODOS)
    agent.answer(LATER)


def whole_line(repo, note, text):
    """Return some text of a note, with the tag that stands before its final line end."""
    return re.search(re.sub(r"\\\n$", r"( <!--.*-->)?\n", re.escape(text)), repo.read(note))[0]


def without_ages(block):
    return re.sub(r"just now|\w+ minutes? ago", "", block)


def test_resume_search_and_promote_need_neither_journal_nor_index(repo, agent):
    agent.commit("Add refunds")
    agent.turn(RULE, LATER)

    def answers():
        draft = repo.out("promote", agent.id, "--as", "decision", "--dry-run")
        return without_ages(repo.out("resume")), repo.json("search", "refunds money"), draft

    before = answers()
    shutil.rmtree(repo.path / ".memory/journal")
    shutil.rmtree(repo.path / ".memory/cache")

    assert FIRST in before[0] and before[1]
    assert answers() == before
    agent.answer("The manual now explains the retry policy.")
    assert all(text in repo.out("resume") for text in (FIRST, LATER, "The manual now explains"))


# What a person replaces, with what, and what the block must then have and lack.
EDITS = {
    "corrected goal": (GOAL, "Add full refunds only.", "Goal: Add full refunds only.", GOAL),
    "goal without its quote mark": (f"> {GOAL}", "Refund in full.", "Goal: Refund in full.", GOAL),
    "ticked todo": ("[ ] Write the", "[x] Write the", "[ ] Add an idem", "[ ] Write the"),
    "cancelled todo": ("[ ] Write the", "[-] Write the", "[ ] Add an idem", "[ ] Write the"),
    "deleted todo": ("- [ ] Write the manual\n", "", "[ ] Add an idem", "Write the manual"),
    "reworded todo": ("the manual", "the FAQ", "[ ] Write the FAQ", "Write the manual"),
    "added todo": ("- [ ] Write", "* [ ] Call the bank\n- [ ] Write", "[ ] Call the bank", "* ["),
    "corrected report": (FIRST, "Amounts are not checked yet.", "not checked yet", FIRST),
    "deleted report": (f"> {FIRST}\n", "", GOAL, FIRST),
    "deleted failure": ("- Failed `pytest tests`", "", GOAL, "Failing"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_persons_edit_is_what_the_block_uses_and_survives_later_events(repo, agent, note, edit):
    old, new, wanted, unwanted = EDITS[edit]
    repo.edit(note, whole_line(repo, note, old), new)

    at_once = repo.out("resume")
    go_on(agent)
    later = repo.out("resume")

    assert wanted in at_once and unwanted not in at_once
    assert wanted in later and unwanted not in later and LATER in later


def test_search_follows_an_edit(repo, note):
    assert repo.json("search", "amounts")

    repo.edit(note, "Amounts", "Ledgers")

    assert [hit["path"] for hit in repo.json("search", "ledgers")] == [note]
    assert repo.json("search", "amounts", code=None) == []


def test_added_properties_sections_and_remarks_are_kept_to_the_letter(repo, agent, note):
    additions = {
        "format: 2\n": "tags:\n  - billing\n# my comment\nreviewed: no\ncontent: '[[Billing]]'\n",
        "\n## Open work\n\n": "Most urgent first, says Ana.\n\n",
        "- [ ] Add an idempotency key\n": "\t- see the bank's manual\n",
        f"> {FIRST}\n": "\n%% I doubt this %%\n",
        f"> {GOAL}\n": "\n## Mine\n\n    indented\n\n\nAsk finance.\n",
    }
    for anchor, text in additions.items():
        line = whole_line(repo, note, anchor)
        repo.edit(note, line, line + text)

    go_on(agent)

    assert [text for text in additions.values() if repo.read(note).count(text) != 1] == []
    block = repo.out("resume")
    assert LATER in block and FIRST in block and "Ask finance." in block


def test_a_heading_in_a_persons_code_block_is_not_taken_for_a_section(repo, agent, note):
    mine = "## Mine\n\n```md\n## Reports\nOnly an example\n```\n\n## Open work\n"
    repo.edit(note, "## Open work\n", mine)

    go_on(agent)

    assert mine in repo.read(note)


def obsidian(text):
    """Editing one property writes them all again, without needless quotes."""
    _, head, body = text.split("---\n", 2)
    head = re.sub(r'(?m): "([a-z][^"]*)"$', r": \1", head).replace(': ""', ":")
    return f"---\n{head}tags:\n  - billing\n---\n{body}".encode()


def yaml_tool(text):
    _, head, body = text.split("---\n", 2)
    return f"---\n{yaml.safe_dump(yaml.safe_load(head), width=30)}---\n\n{body}".encode()


RESAVED = {
    "Obsidian": obsidian,
    "a YAML tool": yaml_tool,
    "Notepad": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "a formatter": lambda text: text.replace("\n- ", "\n* ").rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}


@pytest.mark.parametrize("editor", RESAVED)
def test_a_resaved_note_means_the_same_and_takes_later_events(repo, agent, note, editor):
    before = without_ages(repo.out("resume"))

    repo.write(note, RESAVED[editor](repo.read(note)))

    assert without_ages(repo.out("resume")) == before
    go_on(agent)
    block = repo.out("resume")
    assert [block.count(text) for text in (GOAL, FIRST, LATER, "Write the manual")] == [1] * 4
    assert [row["path"] for row in repo.json("list", "sessions")] == [note]


def test_accents_saved_in_a_windows_code_page_are_not_destroyed(repo, agent, note):
    repo.write(note, (repo.read(note) + "\n## Mine\n\nDéjà vérifié.\n").encode("cp1252"))

    go_on(agent)

    saved = (repo.path / note).read_bytes()
    assert any("Déjà vérifié.".encode(encoding) in saved for encoding in ("cp1252", "utf-8"))


@pytest.mark.parametrize("suffix", [" 2", " (Ana's conflicted copy 2026-03-09)"])
def test_a_sync_conflict_copy_doubles_nothing_and_is_left_alone(repo, agent, note, suffix):
    text = repo.read(note)
    copy = repo.write(note.removesuffix(".md") + f"{suffix}.md", text)

    go_on(agent)

    block = repo.out("resume")
    assert [block.count(FIRST), block.count(LATER)] == [1, 1]
    assert repo.note_of(agent.id) == note
    assert copy.read_text(encoding="utf-8") == text
    repo.run("forget", agent.id)
    assert FIRST.encode() not in repo.stored()


def test_stray_files_in_the_store_are_harmless(repo, agent):
    strays = {".DS_Store": b"\0\1\xff", "Untitled.md": b"", ".obsidian/app.json": b"{}"}
    folders = ["", "sessions", "sessions/2020/01", "feedback", "profiles", "runs", "journal"]
    made = {
        repo.write(f".memory/{folder}/{name}", data): data
        for folder in folders
        for name, data in strays.items()
    }

    go_on(agent)

    assert LATER in repo.agent("claude", "s").start("compact")
    assert [row["id"] for row in repo.json("list", "sessions")] == [agent.id]
    assert repo.json("list", "feedback") == []
    assert {path: path.read_bytes() for path in made} == made


def test_a_renamed_note_stays_the_sessions_only_note(repo, agent, note):
    renamed = (repo.path / note).rename((repo.path / note).with_name("Refund work.md"))

    go_on(agent)

    assert list((repo.path / ".memory/sessions").rglob("*.md")) == [renamed]
    assert LATER in renamed.read_text(encoding="utf-8")


def test_a_deleted_note_leaves_the_block_and_search(repo, note):
    assert repo.json("search", "amounts")

    (repo.path / note).unlink()

    assert FIRST not in repo.out("resume")
    assert repo.json("search", "amounts", code=None) == []


UNREADABLE = {
    "broken YAML": ("format: 2\n", "format: 2\ntitle: fix: this\n"),
    "alias bomb": ("format: 2\n", f"format: 2\n{BOMB}"),
    "deep nesting": ("format: 2\n", f"format: 2\nx: {'[' * 5000}{']' * 5000}\n"),
    "no closing fence": ("\n---\n", "\n"),
    "newer format": ("format: 2\n", "format: 3\n"),
}


@pytest.mark.parametrize("damage", UNREADABLE)
def test_an_unreadable_note_is_reported_left_alone_and_caught_up_later(repo, agent, note, damage):
    good = repo.read(note)
    repo.edit(note, *UNREADABLE[damage])
    broken = repo.read(note)

    go_on(agent)
    repo.record("other", ("answer", "The login page remembers the email."))

    assert "The login page remembers" in repo.out("resume")
    assert note in repo.out("status", code=1)
    assert repo.read(note) == broken
    repo.write(note, good)
    assert LATER in repo.out("resume")


@pytest.mark.parametrize(
    "line", ["updated: 2026-02-30", "updated: 2026-03-09", "events: many", "branch: [a, b]"]
)
def test_a_mistyped_property_is_taken_or_reported(repo, agent, note, line):
    repo.write(note, re.sub(rf"(?m)^{line.split()[0]} .*$", line, repo.read(note)))

    go_on(agent)

    assert FIRST in repo.read(note)
    assert LATER in repo.read(note) or note in repo.out("status", code=1)
    assert repo.out("resume").startswith("# Memory")


def test_a_reworded_candidate_is_what_the_block_and_the_wiki_get(repo):
    repo.record("1", ("prompt", RULE))
    (candidate,) = repo.json("list", "feedback")

    repo.edit(candidate["path"], RULE, "Keep money in integer cents.")
    repo.record("2", ("prompt", RULE))

    assert "Keep money in integer cents." in repo.out("resume")
    assert "integer cents" in repo.read(repo.json("promote", candidate["id"])["path"])


@pytest.mark.parametrize("damage", ["broken YAML", "alias bomb", "newer format"])
def test_an_unreadable_candidate_is_reported_and_does_not_hold_up_its_session(repo, agent, damage):
    agent.turn(RULE, "Every amount is in integer cents now.")
    (candidate,) = repo.json("list", "feedback")
    repo.edit(candidate["path"], *UNREADABLE[damage])
    broken = repo.read(candidate["path"])

    agent.turn(RULE, LATER)

    assert LATER in repo.out("resume")
    assert candidate["path"] in repo.out("status", code=1)
    assert repo.read(candidate["path"]) == broken


def test_an_unreadable_profile_is_reported_and_does_not_turn_its_memory_on(repo, agent):
    repo.run("profile", "claude", "--memory", "off")
    repo.write("wiki/PROJECT.md", "Invoices are final.\n")
    repo.edit(".memory/profiles/claude.md", *UNREADABLE["broken YAML"])

    block = repo.agent("claude", "later").start()

    assert "Invoices are final." in block and FIRST not in block
    assert ".memory/profiles/claude.md" in repo.out("status", code=1)


def test_events_dated_before_the_last_one_are_kept_in_one_note(repo):
    times = ["2026-03-01T00:00:05Z", "2026-02-28T23:00:00Z", "1999-01-01T00:00:00Z"]
    reports = [f"Moved table {number} to the new schema." for number in range(3)]

    for time, report in zip(times, reports, strict=True):
        repo.record("1", ("answer", report), time=time)

    (path,) = repo.path.glob(".memory/sessions/*/*/x-*.md")
    assert [repo.read(path).count(report) for report in reports] == [1, 1, 1]


@pytest.mark.parametrize("journal", ["kept", "deleted"])
def test_a_clock_set_back_loses_no_event(plain, journal):
    repo = plain
    (repo.home / "sitecustomize.py").write_text(
        "import time\n"
        "real = time.time_ns\n"
        "time.time_ns = lambda: real() + 40 * 86400 * 10**9\n"
        "time.time = lambda: time.time_ns() / 1e9\n"
    )
    agent = repo.agent("claude", "s")
    right = agent.env
    agent.env = right | {"PYTHONPATH": str(repo.home)}
    agent.turn(GOAL, FIRST)
    if journal == "deleted":
        shutil.rmtree(repo.path / ".memory/journal")

    agent.env = right
    agent.turn("Now make the webhooks retry.", LATER)

    (session,) = repo.json("list", "sessions")
    text, block = repo.read(session["path"]), repo.out("resume")
    assert [text.count(FIRST), text.count(LATER)] == [1, 1]
    assert block.index(LATER) < block.index(FIRST)
    assert not re.search(r"-\d+ \w+ ago", block)
