"""An agent proposes, and a person decides; and where what was decided comes back."""

import os
import sys

import pytest
import yaml
from conftest import Repo

from vault_tools.review.undo import Snapshot
from vault_tools.vault import find
from vault_tools.wiki.promote import Result

BODY = "Partial refunds round half to even.\n\n## Why\n\nThe bank does. password=Tr0ub4dor-77x\n"
TITLE = "Refunds round half to even"
RULE = "Never use floats for money in @billing/ledger."
CHAT = "User: How do refunds work?\nAssistant: They follow the capture.\n" * 6


@pytest.fixture(autouse=True)
def work(repo):
    repo.record("2", ("prompt", RULE), time="2026-03-09", branch="old")
    report = "Refunds now round half to even in the ledger."
    repo.record("1", ("prompt", "Fix the rounding of partial refunds."), ("answer", report))


def draft(repo, *ids, **options):
    arguments = ("draft", *ids, "--as", "decision", "--title", TITLE, "--body", "-")
    return repo.json(*arguments, **{"input": BODY} | options)


def rule(repo):
    return repo.json("list", "feedback", "--all")[0]["id"]


def test_a_draft_leads_the_review_for_its_work_and_becomes_a_traced_note(repo):
    name = draft(repo, "x:1")["id"]
    assert b"Tr0ub4dor" not in repo.stored() and repo.git("status", "--porcelain") == ""
    assert [item["id"] for item in repo.json("review")] == [name, rule(repo)]
    assert repo.json("status")["backlog"]["items"] == 2
    assert repo.json("show", name[:9])["sources"] == ["x:1"]

    note = repo.read(repo.json("promote", name)["path"])

    assert f"# {TITLE}\n\nPartial refunds round half to even.\n\n## Why" in note
    assert [row["provenance"] for row in repo.json("audit")] == ["replayable"]
    assert [item["id"] for item in repo.json("review")] == [rule(repo)]
    assert repo.json("promote", name)["already"]
    repo.commit("Decide")
    repo.git("clone", ".", repo.path.with_name("clone"))
    clone = Repo(repo.path.with_name("clone"))
    clone.run("init")
    assert f"Decisions in the wiki: {TITLE}\n" in clone.out("resume")
    assert clone.out("audit").startswith("promoted elsewhere")
    assert clone.json("audit")[0]["provenance"] == "missing"


def test_a_dismissed_draft_gives_its_work_back_and_a_forgotten_source_takes_it(repo):
    repo.run("dismiss", draft(repo, "x:1")["id"])
    assert "x:1" in [item["id"] for item in repo.json("review", "--all")]
    repo.run("forget", "x:1#1")
    assert b"half to even" not in repo.stored()


def test_a_bad_draft_is_refused_in_json(repo):
    assert "would fail the lint" in draft(repo, "x:1", input=CHAT, code=1)["error"]
    assert "x:9" in draft(repo, "x:9", code=1)["error"]
    assert "--as" in repo.json("draft", "x:1", code=2)["error"]
    assert not (repo.path / ".memory/drafts").exists()


def test_a_step_is_undone_whole(repo):
    name = draft(repo, "x:1", rule(repo))["id"]
    before, billing = repo.json("review"), repo.read("wiki/Billing.md")
    for options in ([], ["--to", "Billing", "--as", "preference"], ["--private"]):
        snapshot = Snapshot(find(str(repo.path)), [name])
        snapshot.result = Result(**repo.json("promote", name, *options))
        assert repo.json("review") == []
        snapshot.restore()
        assert repo.json("review") == before and repo.json("list", "rules") == []
        assert repo.git("status", "--porcelain") == "" and repo.read("wiki/Billing.md") == billing


def test_an_edit_that_cannot_be_promoted_is_kept_as_a_draft(repo, tmp_path):
    editor = tmp_path / "editor.py"
    editor.write_text("import sys\nopen(sys.argv[1], 'ab').write(b'Typed in caf\\xe9')\n")
    env = {"EDITOR": f'"{sys.executable}" "{editor}"'}
    assert "kept as draft-" in repo.run("promote", "x:1", "--edit", env=env, code=1).stderr
    assert "Typed in caf" in repo.json("review")[0]["text"]


def test_a_private_rule_holds_on_every_branch_until_it_is_dismissed(repo):
    assert repo.json("promote", rule(repo), "--private")["path"].startswith(".memory/rules/")
    repo.git("switch", "--orphan", "other")
    assert repo.out("resume").count(RULE) == 1 and f"{RULE} (private, 20" in repo.out("resume")
    repo.run("dismiss", rule(repo))
    assert RULE not in repo.out("resume")


def test_a_promoted_rule_holds_where_its_note_is_not_yet_and_ends_where_it_was_deleted(repo):
    repo.git("switch", "-c", "feat")
    path = repo.json("promote", rule(repo))["path"]
    repo.commit("Keep a rule")
    repo.git("switch", "main")
    assert repo.out("resume").count(f"{RULE} (promoted") == 1
    repo.git("merge", "feat")
    assert repo.out("resume").count(f"{RULE} (promoted") == 1
    os.remove(repo.path / path)
    assert f"{RULE} (" not in repo.out("resume")


def test_a_promoted_rule_outlives_the_branch_that_had_its_note(repo):
    repo.git("switch", "-c", "feat")
    repo.run("promote", rule(repo))
    repo.commit("Keep a rule")
    repo.git("switch", "main")
    repo.git("branch", "-D", "feat")
    assert f"{RULE} (promoted" in repo.out("resume")


def test_two_clones_promote_one_sentence_and_it_merges_and_shows_once(repo):
    repo.git("clone", ".", repo.path.with_name("clone"))
    clone = Repo(repo.path.with_name("clone"))
    clone.run("init")
    clone.record("3", ("prompt", RULE), branch="old")
    for one in (repo, clone):
        one.run("promote", rule(one))
        one.commit("Keep a rule")
    clone.git("pull", "--no-rebase", "--no-edit")
    assert clone.out("resume").count(f"{RULE} (") == 1


def test_a_rule_goes_into_an_agents_instructions_as_text_and_hides_no_others(repo):
    repo.write("AGENTS.md", "Be brief.\n")
    repo.run("promote", rule(repo), "--to", "claude.md")
    instructions = repo.read("CLAUDE.md")
    assert instructions.startswith("@AGENTS.md\n") and "in `@billing/ledger`." in instructions
    assert repo.json("promote", rule(repo))["path"] == "CLAUDE.md"
    assert "Standing rules" not in repo.out("resume")


def test_the_block_names_relevant_decisions_before_recent_ones(repo):
    for day in range(1, 9):
        repo.write(f"wiki/Decisions/Choice {day}.md", f"---\ndate: 2026-03-0{day}\n---\nSo.\n")
    repo.write("wiki/ADR/Refunds are partial.md", "---\nKind: Decision\ndate: 1 May 2020\n---\n")
    repo.write("wiki/Decisions/Old refunds.md", "---\nstatus: superseded\n---\n")
    sections = repo.json("resume")["sections"]
    assert sections["decided"][:3] == ["Refunds are partial", "Choice 8", "Choice 7"]
    assert sections["goal"] == "Fix the rounding of partial refunds."


def test_the_skill_is_installed_for_each_agent_and_a_changed_one_is_the_users(repo):
    own, shared = (f"{top}/skills/vault-memory/SKILL.md" for top in (".claude", ".agents"))
    repo.run("init", "--agent", "claude", "--agent", "codex", "--agent", "gemini")
    assert repo.read(own) == repo.read(shared) and "vault-memory draft" in repo.read(own)
    assert repo.git("status", "--porcelain") == ""
    repo.write(own, "Mine.\n")
    repo.run("uninstall", "--agent", "codex")
    assert (repo.path / shared).exists()
    repo.run("uninstall")
    assert not (repo.path / ".agents").exists() and repo.read(own) == "Mine.\n"


def test_lists_fit_the_width_and_a_session_is_given_as_data(repo):
    repo.record("idle", {"event": "start"})
    repo.record(
        "3", ("prompt", "Rework the 日本語 invoices " * 20), branch="feat/a-long-" + "x" * 40
    )
    lines = repo.out("list", "sessions", env={"COLUMNS": "60"}).splitlines()
    assert [line.split()[0] for line in lines] == ["x:3", "x:1", "x:2"]
    assert all(len(line) + line.count("日") * 3 <= 60 for line in lines)
    assert [s["id"] for s in repo.json("list", "sessions", "--branch", "old")] == ["x:2"]
    shown = repo.json("show", "x:1")
    assert "half to even" in shown["reports"][0]["text"]
    assert shown["todos"] == shown["notes"] == shown["commits"] == shown["files"] == []


def test_a_draft_that_no_session_wrote_has_no_events_and_names_its_sources(repo):
    name = draft(repo, "x:1")["id"]
    assert f"no session wrote {name}" in repo.json("show", name, "--events", code=1)["error"]
    assert "x:1" in repo.out("show", name)


@pytest.mark.parametrize("heading", [f"# {TITLE}", f"## {TITLE.upper()}", "# Rounding"])
@pytest.mark.parametrize("route", ["draft", "body"])
def test_a_bodys_properties_join_the_notes_and_it_has_one_title(repo, heading, route):
    header = (
        "Tags: [ledger, '<% x %>']\nstatus: accepted\nrank: 2\naliases: Rounding\nself: me\n"
        "kind: skill\ndate: 1999-01-01\nmemory_id: other\nlint_allow: [transcript]\npublish: true"
    )
    body = f"\ufeff---\n{header}\n---\n\n{heading}\n\nThe bank does.\n".replace("\n", "\r\n")
    if route == "draft":
        words = [draft(repo, "x:1", input=body)["id"]]
    else:
        words = ["x:1", "--as", "decision", "--title", TITLE, "--body", body]
    _, written, text = repo.json("promote", *words)["text"].split("---\n")
    properties = yaml.safe_load(written)
    assert text.startswith(f"# {TITLE}\n\nThe bank does.\n")
    assert properties["tags"] == ["ledger", "< % x %>"]
    assert (properties["status"], properties["rank"]) == ("accepted", 2)
    assert (properties["kind"], properties["aliases"]) == ("decision", [TITLE, "Rounding"])
    assert properties["date"].year > 1999 and properties["memory_id"] == words[0]
    assert not {"lint_allow", "publish"} & properties.keys()


def test_prose_between_two_rules_is_not_taken_for_properties(repo):
    name = draft(repo, "x:1", input="---\nThe bank does.\n---\nSo do we.")["id"]
    assert "The bank does." in repo.json("show", name)["text"]


@pytest.mark.parametrize(
    ("name", "day"), [("x:3", "03-02"), ("x:3#1", "03-02"), ("x:3#2", "03-05")]
)
def test_a_note_is_dated_when_the_thing_was_decided(repo, name, day):
    work = [("prompt", "Stream the ledger export."), ("answer", "The ledger export now streams.")]
    repo.record("3", *work, time="2026-03-02T12:00:00", branch="export")
    chore = [("prompt", "Commit it."), ("answer", "Committed.")]
    repo.record("3", *chore, time="2026-03-05T12:00:00", branch="export")
    assert "date: 2026-03-02" in repo.json("promote", "x:3", "--dry-run")["text"]
    assert f"date: 2026-{day}" in repo.json("promote", draft(repo, name)["id"])["text"]


@pytest.mark.parametrize(
    ("title", "is_offered"),
    [("Partial refunds round half up", True), ("Exports are sent as CSV", False)],
)
def test_only_a_note_on_the_same_thing_is_offered_as_replaced(repo, title, is_offered):
    reason = "The bank's settlement files need it, so the daily ledger totals match."
    repo.run("promote", draft(repo, "x:1", input=reason)["id"])
    repo.run("draft", "x:1#1", "--as", "decision", "--title", title, "--body", reason)
    assert bool(repo.json("review")[0]["overlaps"]) == is_offered


@pytest.mark.parametrize("through_a_draft", [False, True])
def test_a_range_of_turns_is_promoted_without_the_rest_of_its_thread(repo, through_a_draft):
    repo.git("switch", "-c", "export")
    for session, subject in [("3", "ledger"), ("4", "invoice"), ("4", "receipt"), ("4", "payout")]:
        report = f"The {subject} export now streams its rows."
        repo.record(session, ("prompt", f"Stream the {subject} export."), ("answer", report))
    name = draft(repo, "x:4#1-2")["id"] if through_a_draft else "x:4#1-2"
    note = repo.json("promote", name)["text"]
    assert "x:4#1-2" in note and "x:3" not in note and "payout" not in note
    waiting = [item for item in repo.json("review", "--all") if "x:4" in item.get("sessions", [])]
    assert [item["sessions"] for item in waiting] == [["x:3", "x:4"]]
    assert "x:4#3-3" in repo.json("promote", "x:4")["text"]
