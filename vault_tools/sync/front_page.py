"""The README that says on the remote's web page what it holds.

A host shows only branches, so without one the repository would look empty, and somebody might
delete it or publish it. The first branch also becomes the default one, which hosts protect. So the
README is sent before any memory, whose branch must stay replaceable.
"""

import os
import re
from collections.abc import Iterable

from vault_tools.sync import look
from vault_tools.sync.look import Look
from vault_tools.sync.repository import BRANCHES, Tree
from vault_tools.system.errors import VaultError

SUBJECT = "Private memory of coding agents: do not delete or publish"
_README = f"""\
# {SUBJECT}

This repository is not empty. `vault-memory sync` keeps in it what was asked of coding agents and
what they reported, unencrypted, so that one person's machines share that memory.

- **Keep it private.** Whoever can read this repository can read all of that, also in a fork or a
  mirror of it.
- **Do not delete it** while a machine syncs with it. It may hold the only copy of a lost machine's
  memory.

Each project's memory is one commit under `refs/vault-memory/`, which this page does not show and
`git ls-remote` does. If the host takes only branches, it is on a branch under `vault-memory/`.
"""
# What a host offers to put into a new repository.
_STARTER_FILES = r"(?i)(?:readme|licen[cs]e|copying)(?:\.[\w.]+)?|\.gitignore|\.gitattributes"
_AUTHOR = {
    "GIT_AUTHOR_NAME": "vault-memory",
    "GIT_AUTHOR_EMAIL": "",
    "GIT_COMMITTER_NAME": "vault-memory",
    "GIT_COMMITTER_EMAIL": "",
}


def are_starters(names: Iterable[str]) -> bool:
    """Return whether some files are only those that a new repository may come with."""
    return all(re.fullmatch(_STARTER_FILES, name) for name in names)


def is_on(remote: Look, refs: Iterable[str]) -> bool:
    """Return whether our README is on one of some branches, which have been fetched."""
    return bool(remote.git.grep("-l", "-F", SUBJECT, *refs, "--", with_exceptions=False))


def write(url: str) -> list[str]:
    """Put our README on the remote, unless it is there. Returns a warning if it is refused."""
    if os.path.isdir(os.path.join(url, ".git")):
        return []  # A checkout has no web page, and git refuses a push to its branch.
    try:
        with look.temporary(url) as remote:
            _add_readme(remote)
    except VaultError as error:
        return [f"The remote took no README, so its web page may look empty: {error}."]
    return []


def _add_readme(remote: Look) -> None:
    """Commit the README on top of what the host has put there, and change none of that."""
    branch = _front_branch(remote)
    parent = remote.refs.get(branch, "")
    names = remote.names_at_top([branch]) if parent else []
    if not are_starters(names) or (parent and is_on(remote, [branch])):
        return
    name = "README.md"
    if any(one.lower().startswith("readme") for one in names):
        name = "README.memory.md"
    if name in names:  # A person has reworded it.
        return
    content = remote.commit(Tree(parent, {}, 0), [(name, _README.encode())])
    options = ["--no-gpg-sign", "-m", SUBJECT]
    if parent:
        options += ["-p", parent]
    commit = remote.git.commit_tree(*options, f"{content}^{{tree}}", env=_AUTHOR)
    remote.send(commit, branch, replacing=parent)


def _front_branch(remote: Look) -> str:
    """Return the ref of the branch that a visitor sees, or will see once there is one."""
    branches = [ref for ref in remote.other_tips if ref.startswith("refs/heads/")]
    if branches and remote.default_branch not in branches:
        return branches[0]
    if remote.default_branch.startswith(f"{BRANCHES}/"):
        return "refs/heads/main"
    return remote.default_branch
