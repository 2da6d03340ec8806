"""Recognising a branch's commits in a trunk, after a forge has squashed or rebased them."""

import re

from vault_tools.memory.catalog import Catalog
from vault_tools.system import git
from vault_tools.vault import Vault
from vault_tools.work import trunks

BRANCHES = 6
ARRIVALS = 50
SHARE_OF_LINES = 0.8  # A review may have changed some.


def new_ids(catalog: Catalog) -> dict[str, str]:
    """Return the new ids, by the old, of recent features' commits that HEAD holds in a new form."""
    vault = catalog.vault
    replaced: dict[str, str] = {}
    branches = catalog.latest_committed_branches(BRANCHES)
    for branch in filter(trunks.of(vault).is_feature, branches):
        tip = catalog.newest_commit_on(branch)
        own = git.log(vault, "--reverse", "-500", f"HEAD..{tip}")
        if own:
            arrivals = git.log(vault, "--no-merges", f"-{ARRIVALS}", f"{tip}..HEAD")
            arrivals = [one for one in arrivals if not catalog.knows_commit(one.short_id)]
            replaced |= _rebased(own, arrivals) or _squashed(vault, own, arrivals)
    return replaced


def _rebased(own: list[git.Commit], arrivals: list[git.Commit]) -> dict[str, str]:
    """Match every commit by its subject and author date, which a rebase keeps; or else none."""
    arrived = {(commit.subject, commit.authored): commit.id for commit in arrivals}
    matched = {}
    for commit in own:
        if len(commit.parents) == 1:
            matched[commit.id] = arrived.get((commit.subject, commit.authored), "")
    return matched if all(matched.values()) else {}


def _squashed(vault: Vault, own: list[git.Commit], arrivals: list[git.Commit]) -> dict[str, str]:
    """Match all the commits to the one arrival that changes most of the same lines, if any."""
    if not arrivals:
        return {}
    whole = f"HEAD...{own[-1].id}"
    paths = git.paths(vault, "diff", "--name-only", whole, "--")[:100]
    touching = git.text(vault, "rev-list", f"-{ARRIVALS}", f"{own[-1].id}..HEAD", "--", *paths)
    likely = [commit for commit in reversed(arrivals) if commit.id in touching][:5]
    if not paths or not likely:
        return {}
    changed = _changed_lines(vault, whole)
    for commit in likely:
        shared = changed & _changed_lines(vault, f"{commit.id}^!")
        if shared and len(shared) >= SHARE_OF_LINES * len(changed):
            return {old.id: commit.id for old in own}
    return {}


def _changed_lines(vault: Vault, span: str) -> set[bytes]:
    """Return a diff's changed lines. A rename is one, and so is a binary file's new id."""
    plain = ("--no-ext-diff", "--no-textconv", "--no-color")
    patch = git.raw(vault, "diff", *plain, "--find-renames", "--full-index", "-U0", span, "--")
    lines = (line for line in patch.split(b"\n") if not line.startswith((b"+++ ", b"--- ")))
    binaries = re.findall(rb"(?m)^index \w+\.\.(\w+.*\nBinary files .*)", patch)
    return {*binaries, *(line for line in lines if line.startswith((b"+", b"-", b"rename to ")))}
