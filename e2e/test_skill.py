"""The skill that `init` installs, and the drafts that it teaches an agent to make."""

import re
import shlex

import pytest
from rig.clients import call, say

from tests.conftest import PROGRAM

GOAL = "Distil what we learned about refunds."
REPORT = "A draft awaits your review."
TITLE = "Refunds round half to even"
BODY = "Partial refunds round half to even, because the bank's settlement files do."
SKILLS = {
    "claude": ".claude/skills/vault-memory/SKILL.md",
    "codex": ".agents/skills/vault-memory/SKILL.md",
}

both_clients = pytest.mark.parametrize("name", SKILLS)


@pytest.fixture
def source(repo):
    """A session that is worth a note."""
    report = "Half up drifted by a few cents a day, so refunds now follow the bank's rounding."
    repo.record("earlier", ("prompt", "Find why the refund totals drift."), ("answer", report))
    return "x:earlier"


def drafting(source):
    return shlex.join([PROGRAM, "draft", source, "--as=decision", "--title", TITLE, "--body", BODY])


def assert_awaits_review(repo):
    first = repo.json("review")[0]
    assert first["title"] == TITLE
    assert BODY in repo.out("show", first["id"])
    assert repo.git("status", "--porcelain") == ""


@both_clients
def test_the_skill_is_offered_and_can_be_opened(name, client, repo):
    agent = client(name)
    _, properties, body = repo.read(SKILLS[name]).split("---\n", 2)
    description = properties.partition("description: ")[2].strip()
    headings = [line for line in body.split("\n") if line.startswith("## ")]
    read = agent.shell(f"cat {SKILLS[name]}")  # Codex has no tool for it.
    opening = call("Skill", skill="vault-memory") if name == "claude" else read
    offered, opened = agent.run(GOAL, opening, say(REPORT))
    if name == "claude":
        assert description and description in offered
    else:  # It lists every skill, even its own, without the description.
        assert re.search(r"(?m)^- vault-memory: .*/vault-memory/SKILL\.md", offered)
    assert headings[0] not in offered
    assert [line for line in body.split("\n")[1:] if line not in opened] == []
    assert repo.git("status", "--porcelain") == ""


@both_clients
def test_a_draft_lands_through_the_shell(name, client, repo, source):
    agent = client(name)
    _, after = agent.run(GOAL, agent.shell(drafting(source)), say(REPORT))
    assert "Drafted " in after
    assert_awaits_review(repo)


@both_clients
def test_a_draft_lands_through_mcp(name, client, repo, source):
    agent = client(name, "--mcp")
    draft = agent.mcp("draft", ids=[source], kind="decision", title=TITLE, body=BODY)
    _, after = agent.run(GOAL, agent.until_mcp(), draft, say(REPORT))
    assert "Drafted " in after
    assert_awaits_review(repo)


def test_a_draft_lands_from_the_sandbox_of_codex_in_a_linked_worktree(client, repo, source):
    agent = client("codex")
    agent.folder = repo.path.with_name("refunds")
    repo.git("worktree", "add", agent.folder)
    _, after = agent.run(GOAL, agent.shell(drafting(source)), say(REPORT), args=agent.sandbox)
    assert "Drafted " in after
    assert_awaits_review(repo)
