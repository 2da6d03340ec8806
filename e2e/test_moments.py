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
