"""Two days on a feature, told through the installed hooks."""

import subprocess

import pytest
from conftest import Repo

GOAL = "Add partial refunds to the billing API; a refund must never exceed the captured amount."
RULE = "No, never use floats for money. Use integer cents."
UNANSWERED = "Finish webhook retry with exponential backoff, max 5 attempts."
TOKEN = "ghp_" + "k8Zq3LmT0vXc7RbN2sWd9YhJ4fGa6PeU1oIi"
PASSWORD = "Tr0ub4dor" + "-77x"


def first_day(repo):
    repo.git("switch", "-c", "feat/refunds")
    claude = repo.agent("claude", "b23cac39-0000-4000-8000-000000000001")
    claude.start()
    claude.prompt(f"{GOAL} The staging password is {PASSWORD}")
    claude.todos(Write_the_model="in_progress", Add_an_idempotency_key="pending")
    claude.edit("billing/refund.py")
    claude.shell(f"curl -H 'Authorization: Bearer {TOKEN}' https://pay.example.com/refunds")
    claude.commit("Add the refund model")
    claude.todos(Write_the_model="completed", Add_an_idempotency_key="pending")
    claude.answer(f"The refund model is in, with amounts as floats. I used {TOKEN} to try it.")
    claude.prompt(RULE)
    claude.fire("PreCompact", trigger="auto")
    compacted = claude.start("compact")
    failure = "FAILED tests/test_refund.py::test_half_cent_rounding - assert 1 == 2"
    claude.shell("pytest tests/test_refund.py", failure, code=1)
    claude.answer("Amounts are integer cents now. Half-cent rounding still fails.")
    claude.turn("merci", "De rien.")
    claude.end()
    return compacted


def hotfix(repo):
    repo.git("switch", "-c", "fix/login", "main")
    claude = repo.agent("claude", "77777777-0000-4000-8000-000000000002")
    claude.start()
    claude.prompt("Fix the login redirect loop on expired cookies.")
    claude.edit("auth/login.py")
    claude.commit("Stop the login loop")
    claude.answer("The redirect loop came from an expired cookie, and is fixed.")
    claude.end()
    repo.git("switch", "main")
    repo.git("merge", "fix/login")
    repo.git("switch", "feat/refunds")


def second_day(repo):
    codex = repo.agent("codex", "01a2ae14-0000-7000-8000-000000000003", cwd="billing")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as terminal:
        codex.env["CODEX_PID"] = str(terminal.pid)
        handed = codex.start()
        codex.prompt("Continue with the validation of amounts.")
        codex.edit("billing/validate.py")
        codex.commit("Validate refund amounts")
        codex.answer("Amounts are now checked against the capture before a refund is made.")
        repo.run("note", "Refunds round half to even, as the bank does.", env=codex.env)
        repo.git("rebase", "main")
        codex.prompt(UNANSWERED)
        codex.edit("billing/webhook.py")
        running = repo.out("resume")
        terminal.kill()
    return handed, running


@pytest.mark.real_processes
def test_the_next_block_holds_everything_needed_to_carry_on(repo, tmp_path):
    repo.write("wiki/PROJECT.md", "The ledger is append-only.\n")
    repo.commit("Describe the project")
    compacted = first_day(repo)
    before_rebase = repo.git("rev-parse", "--short=7", "HEAD")
    hotfix(repo)
    handed, running = second_day(repo)

    assert compacted.index(f"Current request: {RULE}") < compacted.index(GOAL)
    assert "- [x] Write the model" in compacted
    assert GOAL in handed and f"{before_rebase} Add the refund model" in handed
    assert "still running" in running and "interrupted" not in running

    block = repo.out("resume")
    validation, model = repo.git("log", "-2", "--format=%h %s", "--abbrev=7").split("\n")
    for fact in (
        f"Goal: {UNANSWERED} (unanswered request)",
        f"The branch began with: {GOAL}",
        "just now, interrupted)",
        "Amounts are now checked against the capture",
        "Half-cent rounding still fails",
        "Failing: `pytest tests/test_refund.py`: tests/test_refund.py::test_half_cent_rounding",
        "- [ ] Add an idempotency key",
        "billing/webhook.py (uncommitted)",
        "Refunds round half to even",
        f"{RULE} (unreviewed, ",
        validation,
        model,
        "The ledger is append-only.",
    ):
        assert block.count(fact) == 1, fact
    for absent in (before_rebase, "redirect", "login", "auth/", "De rien", "Write the model"):
        assert absent not in block

    on_disk = b"".join(p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())
    assert TOKEN.encode() not in on_disk and PASSWORD.encode() not in on_disk
    assert repo.git("status", "--short") == "?? billing/webhook.py"

    assert UNANSWERED in repo.agent("claude", "next").start()
    assert repo.out("resume", cwd="billing") == block
    repo.git("add", "billing")
    repo.git("clean", "-fdx")
    assert repo.out("resume") == block
    repo.git("worktree", "add", "-b", "elsewhere", tmp_path / "linked")
    assert GOAL in Repo(tmp_path / "linked").out("resume", "--branch", "feat/refunds")


def test_the_notes_alone_give_the_same_answers(repo):
    first_day(repo)
    questions = (["resume"], ["search", "rounding"], ["promote", "b23cac39", "--dry-run"])
    before = [repo.out(*question) for question in questions]
    repo.call("rm", "-r", ".memory/journal", ".memory/cache")
    assert [repo.out(*question) for question in questions] == before
