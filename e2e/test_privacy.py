"""What must stay out of memory does, and an agent's shell cannot decide for the user."""

import pytest
from rig.clients import CLIENTS, say

from tests.conftest import PROGRAM

GOAL = "Work out the pay rises."
SECRET = "Quillfeather"

every_client = pytest.mark.parametrize("name", CLIENTS)


@every_client
def test_a_private_span_runs_from_a_remark_across_tools_into_the_answer(name, client, repo, said):
    agent = client(name)
    agent.run(
        GOAL,
        agent.shell("echo before") | {"say": "I will look first."},
        agent.shell(f"echo {SECRET}") | {"say": "Here are the figures. <private>Reading them."},
        agent.shell(f"echo {SECRET} again") | {"say": f"{SECRET} gets 9 percent."},
        say(f"{SECRET} is done.</private> The sheet is up to date."),
    )
    assert not repo.holds(SECRET) and repo.holds("echo before")
    assert said("answer")[-1].endswith("The sheet is up to date.")


@every_client
def test_an_agent_forgets_its_own_conversation_and_no_import_brings_it_back(name, client, repo):
    agent = client(name)
    forget = agent.shell(f"{PROGRAM} forget --this-session")
    steps = forget, agent.shell(f"echo {SECRET}"), say(f"The letter to {SECRET} is ready.")
    requests = agent.run(f"Do not remember this. Write to {SECRET}.", *steps)
    assert "will not be recorded" in requests[1]
    repo.run("import")
    assert not repo.holds(SECRET)


def test_codex_forgets_its_own_conversation_from_its_sandbox(client, repo):
    agent = client("codex")
    steps = agent.shell(f"{PROGRAM} forget --this-session"), say(f"I forgot about {SECRET}.")
    requests = agent.run(f"Do not remember {SECRET}.", *steps, args=agent.sandbox)
    assert "will not be recorded" in requests[1] and not repo.holds(SECRET)


@every_client
def test_import_leaves_out_a_session_that_ran_with_capture_off(name, client, repo):
    agent = client(name)
    agent.env["VAULT_MEMORY"] = "off"
    agent.run(f"Write to {SECRET}.", say(f"The letter to {SECRET} is ready."))
    assert "kept out of memory" in repo.out("import") and not repo.holds(SECRET)


@every_client
def test_an_agent_neither_promotes_nor_ticks(name, client, repo):
    repo.record("earlier", ("prompt", "Never use floats for money."))
    agent, rule = client(name, "--inbox"), repo.json("review")[0]["id"]
    ticking = agent.shell(r"sed -i 's/\[ \] Promote/[x] Promote/' wiki/*.md")
    requests = agent.run(GOAL, agent.shell(f"{PROGRAM} promote {rule}"), ticking, say("Done."))
    assert "only a person may promote" in requests[1]
    assert repo.json("list", "rules") == [] and "an agent ticked" in repo.read(
        "wiki/Memory inbox.md"
    )
