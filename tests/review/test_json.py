"""What a plugin is told in docs/json.md is what it gets."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/json.md"


def documented():
    rows = re.findall(r"(?m)^\| (\w+) \| (`.*?`) \|", PAGE.read_text(encoding="utf-8"))
    return {name: set(re.findall(r"\w+", fields)) for name, fields in rows}


def test_the_documented_fields_are_the_real_ones(repo):
    claude = repo.agent("claude", "s1")
    claude.prompt("Add partial refunds to billing.")
    claude.todos(Log_each_attempt="pending")
    claude.shell("pytest", "1 failed", code=1)
    claude.commit("Add refunds", "refund.py")
    repo.run("note", "Refunds round half to even.", env=claude.env)
    claude.answer("Refunds are now capped by the capture.")
    repo.record("2", ("prompt", "Never use floats for money."))
    (candidate,) = repo.json("list", "feedback")
    promotion = repo.json("promote", candidate["id"])
    repo.record("3", ("prompt", "From now on, always use floats for money."))
    rule, noted, work = repo.json("review", "--all")
    drafted = repo.json("draft", work["id"], "--as", "note", "--title", "Caps", "--body", "Capped.")
    listed, shown = repo.json("list", "sessions")[0], repo.json("show", claude.id)
    block = repo.json("resume")
    real = {
        "session": listed,
        "contents": shown.keys() - listed.keys(),
        **{name: shown[f"{name}s"][0] for name in ("turn", "todo", "note", "commit", "command")},
        "report": repo.json("show", f"{claude.id}#1"),
        "decision": repo.json("show", noted["id"]),
        "candidate": candidate,
        "draft": repo.json("show", drafted["id"]),
        "review": rule.keys() - candidate.keys(),
        "overlap": rule["overlaps"][0],
        "rule": repo.json("list", "rules")[0],
        "hit": repo.json("search", "capture")[0],
        "promotion": promotion,
        "block": block,
        "sections": block["sections"],
        "stopped": block["sections"]["stopped"],
        "error": repo.json("show", "nothing", code=1),
    }
    assert {name: set(fields) for name, fields in real.items()} == documented()
    assert work.keys() == {*listed, *real["review"], "sessions"}
    assert work["summary"] == "Refunds are now capped by the capture."
    assert repo.json("dismiss", drafted["id"]) == {"dismissed": [drafted["id"]]}
    assert repo.json("done", "Log each attempt") == {"closed": ["Log each attempt"]}
