"""Privacy does not depend on the branch in hand, on the index's age or on where a line breaks."""

import pytest
from replay import once

FILE = ".vault-memory.toml"
LAX = 'wiki = "wiki"\n'
STRICT = LAX + "capture = \"metadata\"\nredact = ['ORCHID-\\d+']\n"


@pytest.fixture
@once
def strict(repo):
    """The branch `old` is from before the settings were tightened."""
    repo.git("branch", "old")
    repo.write(FILE, STRICT)
    repo.commit("Tighten privacy")


def kept(repo, session="1"):
    """Which of a request and a word that the pattern matches reach the store."""
    command = {"event": "command", "command": f"deploy --site ORCHID-{session}"}
    repo.record(session, ("prompt", f"Plan merger {session} with the bank."), command)
    words = {"request": f"merger {session}", "pattern": f"ORCHID-{session}"}
    stored = repo.stored()
    assert b"deploy --site" in stored
    return {name for name, word in words.items() if word.encode() in stored}


def test_an_older_branch_keeps_the_strictest_settings_and_status_says_so(strict):
    assert strict.json("status")["warnings"] == []
    strict.git("switch", "old")
    assert kept(strict) == set()
    status = strict.json("status")
    assert (status["capture"], status["patterns"]) == ("metadata", 1)
    said = strict.out("status")
    assert 'capture = "metadata"' in said and "1 redact pattern" in said and "on --relax" in said
    assert "ORCHID" not in said


def test_they_hold_in_a_worktree_and_without_the_cache(strict, tmp_path):
    strict.git("worktree", "add", tmp_path / "other", "old")
    (strict.path / ".memory/cache/settings").unlink()
    assert strict.json("status", cwd="../other")["capture"] == "metadata"


def test_they_hold_on_a_branch_that_has_no_settings_file(strict):
    strict.git("switch", "-c", "bare")
    strict.git("rm", FILE)
    strict.commit("Drop the settings")
    assert kept(strict) == set()


def test_editing_another_setting_on_the_older_branch_relaxes_nothing(strict):
    strict.git("-c", "core.hooksPath=/dev/null", "switch", "old")
    strict.write(FILE, LAX + "budget = 3000\n")
    assert kept(strict) == set()


def test_relax_lasts_until_the_stricter_settings_are_seen_again(strict):
    strict.git("switch", "old")
    strict.run("on")
    assert kept(strict, "1") == set()
    strict.run("on", "--relax")
    assert kept(strict, "2") == {"request", "pattern"}
    assert strict.json("status")["warnings"] == []
    strict.git("switch", "main")
    strict.git("switch", "old")
    assert kept(strict, "3") == set()


def test_an_agent_cannot_relax_them(strict):
    strict.git("switch", "old")
    agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "a"}
    assert strict.run("on", "--relax", env=agent, code=None).returncode
    assert kept(strict) == set()


def test_an_edit_relaxes_only_what_it_takes_out(strict):
    strict.edit(FILE, 'capture = "metadata"\n', "")
    assert kept(strict) == {"request"}


def test_a_pattern_that_is_corrected_before_its_commit_is_dropped(repo):
    repo.write(FILE, LAX + "redact = ['merger']\n")
    assert kept(repo, "1") == {"pattern"}
    repo.write(FILE, LAX + "redact = ['ORCHID-\\d+']\n")
    assert kept(repo, "2") == {"request"}


def test_a_new_pattern_applies_to_what_was_indexed_before(repo):
    repo.write("wiki/Sites.md", "The pelican site is ORCHID-41.\n")
    edit = {"event": "edit", "paths": ["site.py"]}
    repo.record("1", ("prompt", "Move it."), edit, ("answer", "The pelican is now ORCHID-42."))
    assert len(repo.json("search", "orchid")) == 2
    repo.write(FILE, LAX + "redact = ['ORCHID-\\d+']\n")
    assert repo.json("search", "orchid") == []
    for query in (["pelican"], ["--file", "site.py"]):
        found = repo.out("search", *query)
        assert "pelican" in found and "ORCHID" not in found
    index = b"".join(path.read_bytes() for path in repo.path.glob(".memory/**/search*"))
    assert b"pelican" in index and b"orchid" not in index.lower()


def test_a_pattern_that_cannot_match_is_reported(repo):
    repo.write(FILE, LAX + 'redact = ["fine", "\\bORCHID\\b"]\n')
    (problem,) = repo.json("status", code=1)["problems"]
    assert "Pattern 2" in problem and "single quotes" in problem and "ORCHID" not in problem
    repo.write(FILE, LAX + "redact = ['fine', '\\bORCHID\\b']\n")
    assert repo.json("status")["ok"] and kept(repo) == {"request"}


def test_private_text_in_the_project_notes_reaches_no_agent(repo):
    hidden = (
        "<private>\n- [ ] Wash the walrus\n</private>\n"
        "<PRIVATE >\n- [ ] Feed the walrus\n</Private >\n"
    )
    unclosed = '<private why="hr">\n- [ ] Replace the walrus\n'
    repo.write("wiki/PROJECT.md", f"{hidden}\nWe sell teapots.\n\n{unclosed}")
    repo.write("wiki/TODO.md", f"{hidden}- [ ] Glaze the lids\n{unclosed}")
    block = repo.agent("claude", "a").start()
    assert "teapots" in block and "Glaze the lids" in block and "walrus" not in block
    assert repo.json("search", "walrus") == []


def test_a_secret_announced_above_the_reason_of_a_failure_is_not_kept(repo):
    outputs = [
        "Connecting with password:\nError-Tq7vLm2xw9\n",
        "<private>\nError: Tq7vLm2xw9 is overdrawn\n</private>\n",
        f"-----BEGIN RSA PRIVATE KEY-----\n{'MIIEow7b' * 8}\nError/Tq7vLm2xw9==\n",
    ]
    failure = {"event": "command", "command": "make deploy", "exit": 1}
    repo.record("1", *(failure | {"output": output} for output in outputs))
    assert "make deploy" in repo.read(repo.note_of("x:1"))
    assert b"Tq7vLm2xw9" not in repo.stored()
