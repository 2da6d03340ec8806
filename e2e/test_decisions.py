"""A real client's model is asked for its decision, and Claude Code's own memory is taken in."""

import re

import pytest
from rig.clients import CLIENTS, say
from test_clients import COMMIT, GOAL, REPORT
from test_lost_context import CODEX_KEEP_MODEL

INVITATION = "settled a decision"
# What each UI shows when it is ready, and how it is left.
TERMINALS = {
    "claude": ("Claude Code", "/exit"),
    "codex": ("Ask Codex", "/quit"),
    "gemini": ("Type your message", "/quit"),
    "copilot": ("commands", "/exit"),
    "opencode": ("Ask any", "/exit"),
}


def two_commits(agent):
    """The first command also fails, so that its output is read for a reason."""
    return [
        agent.write("refund.py", "CENTS = 1"),
        agent.shell(f"{COMMIT} && echo test_half_cent is wrong && exit 3"),
        agent.shell("git commit --allow-empty -qm 'Look again'"),
        say(REPORT),
    ]


@pytest.mark.parametrize("name", CLIENTS)
def test_a_commit_invites_a_note_once_and_the_line_is_never_captured(name, client, repo, said):
    agent = client(name)
    ready, leave = TERMINALS[name]
    keys = [(ready, GOAL), (REPORT[:40], leave)]
    if name == "codex":
        keys.insert(0, CODEX_KEEP_MODEL)
    allowed = ("--allowedTools", "Bash,Write", "--permission-mode", "acceptEdits")
    requests = agent.run("", *two_commits(agent), args=allowed * (name == "claude"), keys=keys)
    assert [request.count(INVITATION) for request in requests] == [0, 0, 1, 1]
    assert (said("prompt"), said("answer")) == ([GOAL], [REPORT])

    repo.call("rm", "-r", ".memory/journal", ".memory/sessions", ".memory/cache")
    assert repo.json("import")["imported"] == 1
    assert said("prompt") == [GOAL] and not repo.holds(INVITATION)


@pytest.mark.parametrize("name", CLIENTS)
def test_a_headless_run_is_not_invited(name, client):
    agent = client(name)
    requests = agent.run(GOAL, *two_commits(agent))
    assert len(requests) == 4 and INVITATION not in requests[-1]


def test_a_lesson_that_claude_code_writes_in_its_own_memory_reaches_codex(client, repo):
    claude, codex = client("claude"), client("codex")
    (request,) = claude.run("Hello", say("Hello."))
    folder = re.search(rf"{re.escape(str(repo.home))}/[\w./-]+/memory", request)[0]
    lesson = "Round refunds half to even, as the bank does."
    content = f"---\nname: rounding\nmetadata:\n  type: feedback\n---\n{lesson}\n"
    claude.run(GOAL, claude.write(f"{folder}/rounding.md", content), say(REPORT))
    assert [item["text"] for item in repo.json("review") if item["kind"] == "note"] == [lesson]
    (request,) = codex.run("Carry on.", say("Done."))
    assert lesson in request
