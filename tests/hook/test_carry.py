"""What an agent left in its sandbox comes in with its next hook."""

import json

from vault_tools.capture import journal


def test_a_refused_entry_is_reported_and_does_not_take_the_later_ones_with_it(repo):
    repo.run("init", "--agent", "codex")
    agent = repo.agent("codex", "s1")
    agent.prompt("Add partial refunds to billing.")
    draft = {"names": ["codex:forgotten"], "kind": "note", "title": "Refunds", "body": "Partial."}
    entries = [draft, {"note": "Round half to even."}]
    left = f".vault-memory-{journal.key('codex:s1')}.tmp"
    repo.write(left, "".join(f"{json.dumps(entry)}\n" for entry in entries))

    agent.shell("vault-memory draft …; vault-memory note …")

    assert "Note: Round half to even" in repo.out("resume")
    assert "codex:forgotten" in repo.out("status", code=1)
    assert not (repo.path / left).exists()
