"""Which branches are trunks: those where unrelated work follows on, unlike a feature's branch.

No name says so. A trunk is the default branch, or one that the history shows to be used like one.
Reflogs expire and branches are deleted, so the clone remembers each trunk that it has seen.
"""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from vault_tools.system import files, git, reflog
from vault_tools.vault import Vault

RECENT = 300  # How many commits, and how many moves of HEAD, are searched for merges.
MAX_BRANCHES = 200
TAKEN_IN = 2  # A trunk has had at least this many other branches merged into it,
DELIVERED = 3  # or has itself gone into the default branch this often.
# The subjects that git, GitLab, GitHub and Bitbucket give to a merge.
_MERGE_SUBJECTS = (
    r"Merge (?:remote-tracking )?branch '(?P<source>[^']+)'(?:.* into '?(?P<target>[^\s']+))?",
    r"Merge pull request #\d+ from [^/\s]+/(?P<source>\S+)",
    r"Merged in (?P<source>\S+) \(pull request",
)
_PULL_REQUEST = r"^Merge pull request #\d|\(#\d+\)$|\(pull request #\d+\)$"  # Merged or squashed.


class _Ref(NamedTuple):
    name: str
    target: str  # For a remote's HEAD.
    upstream: str
    commit: str
    seconds: str  # When that was made.


class _Merge(NamedTuple):
    source: str
    target: str  # Empty if it is not known.
    tip: str  # The commit that was merged.


class Trunks:
    """Answers `name in trunks`. Git is asked only when an answer needs it, and only once."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self._file = os.path.join(vault.state, "trunks")  # A name on each line.
        self._known = files.decode(files.read(self._file)).split()

    def __contains__(self, name: str) -> bool:
        return self.is_known(name) or name in self._by_use

    def is_known(self, name: str) -> bool:
        """Return whether a branch has been seen to be a trunk, without reading any history."""
        return name in self._known or name in self.defaults

    def is_feature(self, name: str) -> bool:
        """Return whether a branch is for one thread. A detached HEAD is not."""
        return name not in ("", git.DETACHED) and name not in self

    @property
    def names(self) -> list[str]:
        """All of them, the default branches first."""
        return list(dict.fromkeys([*self.defaults, *self._by_use, *self._known]))

    def remember_all(self) -> None:
        """Note the trunks now, while git still shows them."""
        self._remember([name for name in self.names if name in self.branches])

    def _remember(self, names: list[str]) -> list[str]:
        new = [name for name in names if name not in self._known]
        if new and self.vault.ready:
            self._known += new
            with suppress(OSError):  # A sandbox may not write there.
                files.write(self._file, "\n".join([*self._known, ""]).encode())
        return names

    # What git says

    @cached_property
    def branches(self) -> list[str]:
        """Every local branch, the one with the latest commit first."""
        local = [ref.name for ref in self._refs if ref.name.startswith("refs/heads/")]
        return [name.removeprefix("refs/heads/") for name in local]

    def tip(self, name: str) -> str:
        """Return the short id of the commit that a local branch is at."""
        tips = (ref.commit for ref in self._refs if ref.name == git.ref(name))
        return next(tips, "")[: git.ID_CHARS]

    def committed_at(self, tip: str) -> int:
        """Return when the commit at a branch's tip was made, in seconds; 0 for any other."""
        return next((int(ref.seconds or 0) for ref in self._refs if ref.commit.startswith(tip)), 0)

    @cached_property
    def _refs(self) -> list[_Ref]:
        """The local branches, and each remote's HEAD."""
        layout = "%(refname) %(symref) %(upstream) %(objectname) %(committerdate:unix)"
        options = ("--sort=-committerdate", f"--format={layout}")
        patterns = ("refs/heads", "refs/remotes/*/HEAD")
        listing = git.text(self.vault, "for-each-ref", *options, *patterns)
        return [_Ref(*line.split(" ")) for line in listing.split("\n") if line]

    @cached_property
    def defaults(self) -> list[str]:
        """What git names as the default branch, and the branch that the repository began on."""
        named = self._named_defaults()
        if not self.branches:  # There is no commit yet.
            return named or [git.branch(self.vault)]
        starts = reflog.oldest_moves(self.vault, self.branches[:MAX_BRANCHES])
        oldest_first = sorted(starts, key=lambda name: starts[name].seconds)
        if named:
            first = [name for name in oldest_first if starts[name].is_first_commit]
            first += self._renamed_from(named)
        else:  # The first commit may have left the reflog, as has the birth of any old branch.
            first = [name for name in oldest_first if not starts[name].makes_branch]
        found = list(dict.fromkeys([*named, *first]))
        if found:
            return self._remember(found)
        still_here = [name for name in self._known if name in self.branches]
        return (still_here or oldest_first or self.branches)[:1]

    def _named_defaults(self) -> list[str]:
        """Return the branches that the HEAD of a remote, or of our bare repository, points to."""
        named = []
        for ref in self._refs:
            if ref.name.startswith("refs/remotes/") and ref.target:
                named.append(ref.target.removeprefix(ref.name.removesuffix("HEAD")))
        if self.vault.home == self.vault.common_dir:  # There are only linked worktrees.
            own = f"--git-dir={self.vault.common_dir}"
            named += git.text(self.vault, own, "symbolic-ref", "--short", "HEAD").split()
        return named

    def _renamed_from(self, named: list[str]) -> list[str]:
        """Return the new names of default branches, which a remote's HEAD may not have yet."""
        renamed: list[str] = []
        if set(named).isdisjoint(self.branches):
            for move in self._head_moves:
                if move.rename and move.rename[0] in (*named, *renamed):
                    renamed.append(move.rename[1])
        return renamed

    # What the history says

    @cached_property
    def _by_use(self) -> list[str]:
        """The branches that others are merged into, or that go on after being merged."""
        taken_in: dict[str, set[str]] = defaultdict(set)
        delivered: dict[str, set[str]] = defaultdict(set)
        for source, target, tip in self._merges():
            if source == target or source in self.defaults:
                continue
            if target in ("", *self.defaults):
                delivered[source].add(tip)
            else:
                taken_in[target].add(source)
        found = {name for name, tips in delivered.items() if len(tips) >= DELIVERED}
        found.update(self._targets_of_pull_requests())
        # A feature that takes in several trunks, to keep up with them, is still a feature.
        trunks = found.union(self._known)
        found.update(name for name, others in taken_in.items() if len(others - trunks) >= TAKEN_IN)
        return self._remember(sorted(found))

    def _merges(self) -> list[_Merge]:
        """Return the recent merges that commits' subjects and HEAD's reflog tell of."""
        merges = []
        for commit in git.log(self.vault, f"-{RECENT}", "--branches"):
            for pattern in _MERGE_SUBJECTS:
                match = re.match(pattern, commit.subject)
                if match and len(commit.parents) > 1:
                    target = match.groupdict().get("target") or ""
                    merges.append(_Merge(_local_name(match["source"]), target, commit.parents[1]))
        checked_out = ""
        for move in self._head_moves:  # A fast-forward leaves no trace but here.
            if move.switch:
                checked_out = move.switch[1]
            elif move.merged and move.is_fast_forward and checked_out:
                merges.append(_Merge(_local_name(move.merged), checked_out, move.commit))
        return merges

    def _targets_of_pull_requests(self) -> list[str]:
        """Return the branches whose latest commits on the remote are all merged pull requests."""
        by_upstream = {}
        for ref in self._refs[:MAX_BRANCHES]:
            name = ref.name.removeprefix("refs/heads/")
            if ref.upstream.endswith(f"/{name}") and name not in (*self.defaults, *self._known):
                by_upstream[ref.upstream] = name
        if not by_upstream:
            return []
        tips = git.text(self.vault, "for-each-ref", "--format=%(refname) %(subject)", *by_upstream)
        found = []
        for line in tips.split("\n"):
            upstream, _, subject = line.partition(" ")
            is_likely = upstream in by_upstream and re.search(_PULL_REQUEST, subject)
            if is_likely and self._takes_pull_requests(upstream):
                found.append(by_upstream[upstream])
        return found

    def _takes_pull_requests(self, upstream: str) -> bool:
        """Return whether its latest commits are pull requests that no default branch got first."""
        options = ("--first-parent", "--exclude-first-parent-only", f"-{TAKEN_IN}")
        defaults = [f"--remotes=*/{name}" for name in self.defaults]
        latest = git.log(self.vault, *options, upstream, "--not", *defaults)
        pulled = [commit for commit in latest if re.search(_PULL_REQUEST, commit.subject)]
        return len(pulled) == TAKEN_IN

    @cached_property
    def _head_moves(self) -> list[reflog.Move]:
        """Oldest first."""
        return reflog.moves(self.vault, git.DETACHED, RECENT)[::-1]


@lru_cache(maxsize=1)
def of(vault: Vault) -> Trunks:
    return Trunks(vault)


def _local_name(branch: str) -> str:
    return branch.removeprefix("refs/remotes/").removeprefix("origin/").removeprefix("upstream/")
