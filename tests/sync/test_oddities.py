"""Odd files, here and on the remote. None may stop sync for good, or be lost without a word."""

import pytest
from clones import blob, clone, memory_refs, objects, remote_for, rewrite

TOKEN = "gh" + "p_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF2hJ4"


@pytest.fixture
def remote(repo):
    remote = remote_for(repo)
    repo.record("1", ("prompt", "Never use floats for money."), ("answer", "Cents it is."))
    repo.run("sync", "--remote", remote)
    return remote


def test_an_empty_note_and_one_with_any_name_travel(repo, remote):
    repo.write(".memory/rules/Untitled.md", "")
    repo.write(".memory/rules/Don't round (ever).md", "Never round twice.\n")
    repo.run("sync")
    desktop = clone(repo, "desktop", remote)
    assert "Never round twice." in desktop.out("list", "rules")
    assert desktop.json("sync")["sent"] == repo.json("sync")["sent"] == 0


def test_a_secret_typed_into_a_property_is_not_sent(repo, remote):
    repo.edit(repo.note_of("x:1"), "runtime:", f"deploy-key: {TOKEN}\nruntime:")
    repo.run("sync")
    assert b"deploy-key" in objects(remote) and TOKEN.encode() not in objects(remote)


def test_settings_that_a_pull_has_put_in_our_repository_run_nothing(repo, remote):
    settings = '[remote "vault-memory"]\nuploadpack = touch ~/ran; git-upload-pack\n'
    repo.write(".memory/sync/git/config", f"[core]\nbare = true\n{settings}")
    repo.git("update-index", "--add", ".memory/sync/git/config")
    assert "git tracks" in repo.run("sync", code=1).stderr
    repo.git("rm", "--cached", ".memory/sync/git/config")
    repo.run("sync")
    assert not (repo.home / "ran").exists()


def test_our_repository_is_renewed_if_a_power_cut_has_damaged_it(repo, remote):
    for pack in repo.path.glob(".memory/sync/git/objects/pack/*.pack"):
        pack.chmod(0o600)
        pack.write_bytes(b"")
    repo.record("2", ("prompt", "Add tax rules."))
    repo.run("sync", code=None)
    repo.run("sync")
    assert b"Add tax rules." in objects(remote, reachable=True)


def test_a_remote_that_cannot_be_memory_says_how_to_start_again(repo, remote):
    def git(*args, **options):
        return repo.git(f"--git-dir={remote}", *args, **options)

    (ref,), tree = memory_refs(repo, remote), git("mktree")
    for _ in range(5):  # Ten billion empty folders.
        tree = git("mktree", input="".join(f"040000 tree {tree}\t{n}\n" for n in range(100)))
    large = blob(repo, remote, "plum " * 200_000)
    copies = git("mktree", input="".join(f"100644 blob {large}\t{n}.md\n" for n in range(1000)))
    for odd in (large, *(git("commit-tree", "-m", "Odd", one) for one in (tree, copies))):
        git("update-ref", ref, odd)
        advice = repo.run("sync", code=1).stderr.split("`")[1]
    repo.git(*advice.split()[1:])
    assert repo.json("sync")["sent"] == 2


def test_a_merge_that_cannot_finish_is_given_up_once_the_remote_has_moved_on(repo, remote):
    desktop = clone(repo, "desktop", remote)
    desktop.write(".memory/rules/mine.md/in the way", "")
    rule = repo.write(".memory/rules/mine.md", "Never round twice.\n")
    repo.run("sync")
    desktop.run("sync", code=1)
    rule.rename(rule.with_name("rounding.md"))
    repo.run("sync")
    desktop.run("sync")
    assert [rule["text"] for rule in desktop.json("list", "rules")] == ["Never round twice."]


def test_a_name_too_long_for_a_file_is_ignored(repo, remote):
    entry = f"100644 blob {blob(repo, remote, 'plum')}\t{'𝐚' * 80}.md\n"
    rewrite(
        repo,
        remote,
        [f"040000 tree {repo.git(f'--git-dir={remote}', 'mktree', input=entry)}\trules"],
    )
    assert "cannot be memory" in repo.json("sync")["warnings"][0]
    assert b"plum" not in objects(repo.path / ".memory/sync/git")


def test_the_projects_remote_is_refused_under_an_alias_when_it_is_ahead(repo, tmp_path):
    repo.git("remote", "add", "origin", "git@example.com:acme/billing.git")
    repo.git("clone", "--bare", ".", alias := tmp_path / "billing.git")
    later = repo.git(f"--git-dir={alias}", "commit-tree", "-p", "main", "-m", "On", "main^{tree}")
    repo.git(f"--git-dir={alias}", "update-ref", "refs/heads/main", later)
    assert "project's own" in repo.run("sync", "--remote", alias, code=1).stderr


@pytest.mark.parametrize(
    "url",
    [
        "file://me:my hunter2@/nowhere",
        "me:hunter2@127.0.0.1/memory.git",
        "http://me:pw@127.0.0.1:99999/memory.git?token=hunter2",
    ],
)
def test_a_password_is_not_repeated_wherever_it_stands(repo, url):
    failed = repo.run("sync", "--remote", url, code=None, env={"GIT_SSH_COMMAND": "false"})
    assert failed.returncode and b"hunter2" not in failed.stderr.encode() + repo.stored()
