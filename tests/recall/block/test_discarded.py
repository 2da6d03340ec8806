"""Work that was thrown away is said to be gone, and work that lives on somewhere is not."""

import pytest
from blocks import REQUEST, lines, section

REPORT = "The cache is in place in cache.py, and all reads go through it."
GONE = "Undone since, and no longer here: "
NO_HOOKS = "git -c core.hooksPath=/dev/null"


@pytest.fixture
def claude(repo):
    repo.write("ledger.py", "total = 0\n")
    repo.git("add", "-A")
    old = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2025-03-09T14:05:00")
    repo.call(*NO_HOOKS.split(), "commit", "-m", "Add the ledger", env=old)
    agent = repo.agent("claude", "one")
    agent.prompt(REQUEST)
    agent.edit("cache.py", "cache = {}\n")
    agent.edit("ledger.py", "import cache\n")
    return agent


def after(repo, claude, script, *, commits):
    if commits:
        claude.commit("Add the cache")
    claude.answer(REPORT)
    claude.end()
    repo.call("sh", "-ec", script)
    return repo.out("resume")


@pytest.mark.parametrize(
    ("script", "how"),
    [("git revert --no-edit HEAD", "reverted"), ("git reset --hard HEAD~1", "reset")],
)
def test_a_commit_that_was_undone_is_gone(repo, claude, script, how):
    block = after(repo, claude, script, commits=True)
    (gone,) = lines(block, GONE)
    assert gone[7:] == f" Add the cache ({how})" and lines(block, "Edited") == []
    assert section(block, "Reports")[0].endswith(f"claude, its changes since undone: {REPORT}")


@pytest.mark.parametrize(
    ("script", "gone", "mark"),
    [
        ("git restore .; rm cache.py", "cache.py (deleted), ledger.py (restored)", "since undone:"),
        ("rm cache.py", "cache.py (deleted)", "since undone in part:"),
        ("git restore ledger.py", "ledger.py (restored)", "since undone in part:"),
        (
            "git add -A; git commit -m Cache; git reset --hard HEAD~1",
            "cache.py (deleted), ledger.py (restored)",
            "since undone:",
        ),
        ("git stash -u; git stash drop", "cache.py (deleted), ledger.py (restored)", "undone:"),
    ],
)
def test_edits_that_were_thrown_away_are_gone(repo, claude, script, gone, mark):
    block = after(repo, claude, script, commits=False)
    assert lines(block, GONE) == [gone] and f"{mark} {REPORT}" in block


def test_a_committed_file_that_was_deleted_is_gone(repo, claude):
    repo.call("sleep", "1")  # So that the commit is later than the session's start.
    block = after(repo, claude, "git rm cache.py; git commit -m 'Do without'", commits=True)
    assert lines(block, GONE) == ["cache.py (deleted)"]


@pytest.mark.parametrize(
    ("script", "gone"),
    [
        ("git restore ledger.py", ["ledger.py (restored)"]),
        ("git commit -a --amend --no-edit; touch ledger.py", []),
        (f"{NO_HOOKS} commit -am More; touch ledger.py", []),
    ],
)
def test_an_edit_after_a_commit_is_judged_by_itself(repo, claude, script, gone):
    repo.call("sleep", "1")
    claude.commit("Add the cache")
    claude.answer("The ledger has its cache.")
    claude.prompt("Make it expire")
    claude.edit("ledger.py", "import cache, time\n")
    block = after(repo, claude, script, commits=False)
    assert lines(block, GONE) == gone and "claude: The ledger has its cache." in block


def test_what_was_thrown_away_between_two_turns_is_gone(repo, claude):
    claude.answer(REPORT)
    (repo.path / "cache.py").unlink()
    claude.prompt("Why is that?")
    assert lines(claude.start("compact"), GONE) == ["cache.py (deleted)"]


@pytest.mark.parametrize(
    "script",
    [
        "git revert --no-edit HEAD; git revert --no-edit HEAD",
        "git reset --soft HEAD~1",
        "git reset HEAD~1; git stash -u",
        "git branch cache; git reset --hard HEAD~1",
        f"git reset --soft HEAD~1; {NO_HOOKS} commit -m Caching",
        f"{NO_HOOKS} commit --amend -m Caching; git reset --hard HEAD",
        f"{NO_HOOKS} rebase --force-rebase HEAD~1",
        "git mv cache.py store.py; git commit -m Rename",
        "git switch -c old HEAD~1; git switch main",
    ],
)
def test_a_commit_that_lives_on_is_not_gone(repo, claude, script):
    assert "undone" not in after(repo, claude, script, commits=True).lower()


@pytest.mark.parametrize(
    "script",
    [
        "git add -A; git commit -m Cache; touch ledger.py",
        f"sleep 1; git add -A; {NO_HOOKS} commit -m Cache; touch ledger.py",
        "sleep 1; git switch -c cache; git add -A; git commit -m Cache; git switch main",
        "git stash -u; echo x > ledger.py; git stash",
        "mkdir store; mv cache.py store/memo.py; echo '# Moved' >> store/memo.py",
        "git worktree add ../other -b other; mv cache.py ledger.py ../other; git restore .",
        "echo cache.py > .gitignore; touch cache.py",
    ],
)
def test_edits_that_live_on_are_not_gone(repo, claude, script):
    assert "undone" not in after(repo, claude, script, commits=False).lower()


def test_a_scratch_file_and_work_that_was_never_here_are_not_gone(repo, claude):
    claude.edit("try.py")
    (repo.path / "try.py").unlink()
    assert "undone" not in after(repo, claude, "touch notes.txt", commits=False).lower()
    work = [{"event": "edit", "paths": ["gift.py"]}, ("answer", "Gift cards are in gift.py.")]
    repo.record("2", ("prompt", "Add gift cards to the shop."), *work)
    assert "undone" not in repo.out("resume").lower()
