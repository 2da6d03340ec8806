"""Which branches are trunks: those where unrelated work follows on, unlike a feature's branch.

No name says so. A trunk is the default branch, or one that the history shows to be used like one.
"""

import re
from collections import defaultdict
from functools import cached_property, lru_cache

from vault_tools.system import git, reflog
from vault_tools.vault import Vault

RECENT_MERGES = 300  # How many commits, and how many moves of HEAD, are searched for merges.
MAX_BRANCHES = 200
REPEATED = 2  # Once may happen to any branch.
# The subjects that git, GitLab, GitHub and Bitbucket give to a merge.
_MERGE_SUBJECTS = (
    r"Merge (?:remote-tracking )?branch '(?P<source>[^']+)'(?:.* into '?(?P<target>[^\s']+))?",
    r"Merge pull request #\d+ from [^/\s]+/(?P<source>\S+)",
    r"Merged in (?P<source>\S+) \(pull request",
)


class Trunks:
    """Answers `name in trunks`. Git is asked only when an answer needs it, and only once."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault

    def __contains__(self, name: str) -> bool:
        return name in self.defaults or name in self._by_use

    def is_feature(self, name: str) -> bool:
        """Return whether a branch is for one thread. A detached HEAD is not."""
        return name not in ("", git.DETACHED) and name not in self

    @property
    def names(self) -> list[str]:
        """All of them, the default branches first."""
        return [*self.defaults, *sorted(self._by_use)]

    @cached_property
    def branches(self) -> list[str]:
        """Every local branch, the one with the latest commit first."""
        prefix = "refs/heads/"
        return [ref.removeprefix(prefix) for ref in self._refs if ref.startswith(prefix)]

    @cached_property
    def defaults(self) -> list[str]:
        """What the remotes name as their default, and the branch that the repository began on."""
        named = []
        for ref, target in self._refs.items():
            if ref.startswith("refs/remotes/") and target:
                named.append(target.removeprefix(ref.removesuffix("HEAD")))
        if not self.branches:  # There is no commit yet.
            return named or [git.branch(self.vault)]
        return list(dict.fromkeys([*named, *self._first_branches(has_remote=bool(named))]))

    @cached_property
    def _refs(self) -> dict[str, str]:
        """The local branches and each remote's HEAD, with the ref that it points to."""
        options = ("--sort=-committerdate", "--format=%(refname) %(symref)")
        listing = git.text(
            self.vault, "for-each-ref", *options, "refs/heads", "refs/remotes/*/HEAD"
        )
        refs = {}
        for line in listing.splitlines():
            ref, _, target = line.partition(" ")
            refs[ref] = target
        return refs

    def _first_branches(self, *, has_remote: bool) -> list[str]:
        """Return the branches that were not made from another, going by their reflogs."""
        starts = reflog.oldest_moves(self.vault, self.branches[:MAX_BRANCHES])
        oldest_first = sorted(starts, key=lambda name: starts[name].seconds)
        initial = [name for name in oldest_first if starts[name].is_first_commit]
        if initial or has_remote:
            return initial
        # The reflog's start has expired, or the first branch is gone. The oldest one stands in.
        not_made = [name for name in oldest_first if not starts[name].makes_branch]
        return (not_made or oldest_first or self.branches)[:1]

    @cached_property
    def _by_use(self) -> set[str]:
        """The branches that others start from or go into, or that go on after being merged."""
        offshoots: dict[str, set[str]] = defaultdict(set)
        deliveries: dict[str, set[str]] = defaultdict(set)
        for commit, source, target in self._merges():
            if source != target and source not in self.defaults:
                deliveries[source].add(commit)
                offshoots[target].add(source)
        for base, branch in self._branchings():
            offshoots[base].add(branch)
        trunks = {name for name, commits in deliveries.items() if len(commits) >= REPEATED}
        # A feature that takes in several trunks, to keep up with them, is still a feature.
        trunks |= {name for name, others in offshoots.items() if len(others - trunks) >= REPEATED}
        return trunks - {"", git.DETACHED, *self.defaults}

    def _merges(self) -> list[tuple[str, str, str]]:
        """Return (commit, source, target) for recent merges. The target may be unknown."""
        merges = []
        for commit in git.log(self.vault, f"-{RECENT_MERGES}", "--branches"):
            for pattern in _MERGE_SUBJECTS:
                match = re.match(pattern, commit.subject) if len(commit.parents) > 1 else None
                if match:
                    target = match.groupdict().get("target") or ""
                    merges.append((commit.id, _local_name(match["source"]), target))
        checked_out = ""
        for move in self._head_moves:  # A fast-forward leaves no trace but here.
            if move.switch:
                checked_out = move.switch[1]
            elif move.merged:
                merges.append((move.commit, _local_name(move.merged), checked_out))
        return merges

    def _branchings(self) -> list[tuple[str, str]]:
        """Return (base, branch) for each recent `git switch -c`."""
        branchings = []
        seen = set(self.defaults)
        commit = ""
        for move in self._head_moves:
            if move.switch:
                base, branch = move.switch
                if branch not in seen and move.commit == commit:
                    branchings.append((base, branch))
                seen.update(move.switch)
            commit = move.commit
        return branchings

    @cached_property
    def _head_moves(self) -> list[reflog.Move]:
        """Oldest first."""
        return reflog.moves(self.vault, git.DETACHED, RECENT_MERGES)[::-1]


@lru_cache(maxsize=1)
def of(vault: Vault) -> Trunks:
    return Trunks(vault)


def _local_name(branch: str) -> str:
    return branch.removeprefix("refs/remotes/").removeprefix("origin/").removeprefix("upstream/")
