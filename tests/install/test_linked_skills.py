"""Projects often link one agent's skills folder to another's."""

import sys

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="it needs symbolic links")
def test_the_skill_is_written_where_the_link_leads_and_git_ignores_it_there(repo):
    repo.write(".agents/skills/deploy/SKILL.md", "Ours.\n")
    (repo.path / ".claude").mkdir(exist_ok=True)
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    repo.git("add", "-A")
    repo.git("commit", "-m", "Share the skills")
    skill = repo.path / ".claude/skills/vault-memory/SKILL.md"

    repo.run("init", "--agent", "claude")
    assert skill.exists() and repo.git("status", "--porcelain") == ""

    repo.run("uninstall")
    assert not skill.exists() and repo.git("status", "--porcelain") == ""
