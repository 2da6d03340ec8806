"""What real clients' models are given in mid-session: after a failure, and as a subagent."""

import pytest
from rig.clients import CLIENTS, say
from test_clients import GOAL, NEXT, NEXT_REPORT, REPORT, french

RULE = "Never use floats for money."

every_client = pytest.mark.parametrize("name", CLIENTS)


@every_client
def test_a_subagent_gets_the_project_note_and_the_rules(name, client, repo, said):
    agent = client(name)
    project = french("Décision", 8000)
    repo.write("wiki/PROJECT.md", project)
    repo.record("earlier", ("prompt", GOAL), ("answer", REPORT))
    repo.run("rule", RULE)
    agent.run(NEXT, *agent.delegate(), say(NEXT_REPORT))
    (request,) = agent.requests("subagent")
    assert [line for line in project.split("\n") if line not in request] == []
    assert request.count(RULE) == request.count("Décision 1 ") == 1
    assert REPORT not in request
    assert said("prompt") == [GOAL, NEXT]


@every_client
def test_a_failure_brings_back_what_made_it_pass(name, client, repo, journal):
    agent = client(name)
    repo.write("check.sh", "test -f rounding.py || { echo FAILED test_half_cent >&2; exit 3; }\n")
    check = agent.shell("sh check.sh")
    agent.run(GOAL, check, agent.write("rounding.py", "CENTS = 1"), check, say(REPORT))
    (repo.path / "rounding.py").unlink()
    requests = agent.run(NEXT, check, check, say(NEXT_REPORT))
    assert [request.count("It passed after editing rounding.py.") for request in requests] == [
        0,
        1,
        1,
    ]
    assert [event["why"] for event in journal() if "why" in event] == ["test_half_cent"] * 3
    assert b"It passed after" not in repo.stored()
