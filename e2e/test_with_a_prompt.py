"""Real clients' models get older memory with a prompt, and their users see that they did."""

import pytest
from rig.clients import CLIENTS, say
from test_decisions import TERMINALS
from test_lost_context import CODEX_KEEP_MODEL

CAUSE = "Thumbnails time out because the CDN drops requests above 8 MB."
AGAIN = "Thumbnails time out on the CDN again, since the upload cap was raised."
REPORT = "The limit is back where it was."
LAST_REPORT = "Nothing more is needed."
TOPICS = ("pricing", "refunds", "invoices", "coupons", "shipping", "returns", "stock", "taxes")

every_client = pytest.mark.parametrize("name", CLIENTS)


@pytest.fixture(autouse=True)
def old_cause(repo):
    """A cause that later work has pushed out of the block."""
    asked = "Why do thumbnails time out on the CDN?"
    repo.record("old", ("prompt", asked), ("answer", CAUSE), time="2025-03-09T14:05:00Z")
    for topic in TOPICS:
        report = f"The page on {topic} is translated, and its links were checked."
        repo.record(topic, ("prompt", f"Translate the page on {topic}."), ("answer", report))


@every_client
def test_an_old_cause_reaches_the_model_once_and_is_not_stored_again(name, client, repo, said):
    agent = client(name)
    (first,) = agent.run(AGAIN, say(REPORT))
    assert first.count(CAUSE) == first.count(f"- 2025-03-09, x:old#1: {CAUSE}") == 1
    (second,) = agent.run(AGAIN, say(LAST_REPORT), args=agent.resume)
    assert second.count(CAUSE) <= 1  # Gemini drops a headless session's first message.
    assert said("prompt")[-2:] == [AGAIN, AGAIN]

    (session,) = [one["id"] for one in repo.json("list", "sessions") if one["id"].startswith(name)]
    for folder in ("sessions", "journal"):  # So that `import` must read the client's own record.
        for file in (repo.path / ".memory" / folder).rglob(f"{name}-*.*"):
            file.unlink()
    repo.run("import")
    shown = repo.out("show", session)
    assert LAST_REPORT in shown and "8 MB" not in shown


@every_client
def test_the_person_sees_what_was_recalled_and_the_model_does_not(name, client):
    ready, leave = TERMINALS[name]
    line = "vault-memory recalled x:old#1"
    keys = [(ready, AGAIN), (line, []), (REPORT, leave)]  # A toast goes before the answer.
    if name == "codex":
        keys.insert(0, CODEX_KEEP_MODEL)
    (request,) = client(name).run("", say(REPORT), keys=keys)
    assert CAUSE in request and line not in request
