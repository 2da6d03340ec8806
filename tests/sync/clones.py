"""Clones of one project, as on several machines, and what tests ask of them."""

import json
import subprocess

from conftest import Repo


def remote_for(repo, *options):
    path = repo.path.with_name("memory.git")
    repo.git("init", "--bare", *options, path)
    return path


def clone(repo, name, remote=None):
    repo.git("clone", ".", repo.path.with_name(name))
    machine = Repo(repo.path.with_name(name))
    machine.run("init")
    if remote:
        machine.run("sync", "--remote", remote, "--name", name)
    return machine


def objects(git_dir, *, reachable=False):
    """The contents of a repository's objects."""

    def git(*args, **options):
        return subprocess.check_output(["git", f"--git-dir={git_dir}", *args], **options)

    if not reachable:
        return git("cat-file", "--batch", "--batch-all-objects")
    return git(
        "cat-file", "--batch", input=git("rev-list", "--objects", "--no-object-names", "--all")
    )


def everything_on(machine):
    return machine.stored() + objects(machine.path / ".memory/sync/git")


def rewrite(repo, remote, entries):
    """Replace the remote's commit by one with more entries at its root, as lines for `mktree`."""

    def git(*args, **options):
        return repo.git(f"--git-dir={remote}", *args, **options)

    (ref,) = memory_refs(repo, remote)
    names = {entry.partition("\t")[2] for entry in entries}
    kept = [line for line in git("ls-tree", ref).splitlines() if line.split("\t")[1] not in names]
    tree = git("mktree", input="\n".join([*kept, *entries]) + "\n")
    git("update-ref", ref, git("commit-tree", "-m", "Changed", tree))


def blob(repo, remote, content):
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    return repo.git(f"--git-dir={remote}", "hash-object", "-w", "--stdin", input=content)


def work(machine, name):
    machine.record(name, ("prompt", f"Add {name} to billing."), ("answer", f"The {name} is in."))


def sessions(machine):
    return {session["id"] for session in machine.json("list", "sessions") if session["goal"]}


def memory_refs(repo, remote):
    refs = repo.git(f"--git-dir={remote}", "for-each-ref", "--format=%(refname)").split()
    return [ref for ref in refs if "/vault-memory/" in ref]
