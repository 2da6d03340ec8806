"""What no report holds, and the next agent needs: last words, approved plans and refusals.

In each test one client does the work, and the other takes over. So what reaches the second one's
model can only have come through memory.
"""

import pytest
from rig.clients import KILL, KILLED, say

GOAL = "Add partial refunds to the billing API."
FINDING = "The rounding fault is in the ledger's currency table, so I am changing that next."


@pytest.fixture
def handed_to(client):
    """Starts a client, and gives its first request to the model from the memory block on."""

    def block(name):
        (request,) = client(name).run("Carry on.", say("Done."))
        assert request.count("# Memory: ") == 1
        return request.partition("# Memory: ")[2]

    return block


@pytest.mark.parametrize(("name", "successor"), [("claude", "codex"), ("codex", "claude")])
def test_the_last_words_of_a_killed_turn_are_handed_on(name, successor, client, handed_to, journal):
    agent = client(name)
    dying = agent.shell(KILL) | say(FINDING)
    agent.run(GOAL, agent.write("refund.py", "CENTS = 1"), dying, code=KILLED)
    assert FINDING not in str(journal())  # No hook ran after it: only the transcript has it.
    block = handed_to(successor)
    assert f"Last said: {FINDING}" in block
    assert GOAL in block and "refund.py" in block
