"""What a reflog says happened. Hooks miss events, and git tells some of them nowhere else."""

import os
import re

from vault_tools.system import files, git


class Move:
    """One entry: a ref moved to `commit` at `seconds`, for a `cause` in git's own words."""

    def __init__(self, line: str) -> None:
        self.commit, selector, self.cause = line.split(" ", 2)
        self.seconds = int(selector.rpartition("{")[2].rstrip("}"))

    @property
    def switch(self) -> tuple[str, str] | None:
        """The (old, new) branches of a checkout. A detached HEAD goes by its commit's id."""
        match = re.fullmatch(r"checkout: moving from (\S+) to (\S+)", self.cause)
        return (match[1], match[2]) if match else None

    @property
    def rename(self) -> tuple[str, str] | None:
        """The (old, new) names of a branch that was renamed."""
        match = re.fullmatch(r"Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)", self.cause)
        return (match[1], match[2]) if match else None

    @property
    def created_from(self) -> str:
        """Where a new branch started, as it was typed."""
        return self.cause.partition("branch: Created from ")[2]

    @property
    def merged(self) -> str:
        """The branch or commit that a merge brought in."""
        match = re.match(r"merge (\S+):", self.cause)
        return match[1] if match else ""

    @property
    def is_commit(self) -> bool:
        return self.cause.startswith("commit")

    @property
    def makes_commit(self) -> bool:
        """Whether a command other than a rebase made a new commit."""
        return bool(re.match(r"(commit|cherry-pick|revert|am)\b|merge .*: Merge made", self.cause))

    @property
    def is_first_commit(self) -> bool:
        return self.cause.startswith("commit (initial)")

    @property
    def makes_branch(self) -> bool:
        return self.cause.startswith(("branch: Created", "fetch"))

    @property
    def is_amend(self) -> bool:
        return self.cause.startswith("commit (amend)")

    @property
    def is_by_history(self) -> bool:
        """Whether `git history` made it, which runs no hook."""
        return bool(re.match(r"(reword|split|fixup|drop): ", self.cause))

    @property
    def is_reset(self) -> bool:
        return self.cause.startswith("reset:")

    @property
    def is_fast_forward(self) -> bool:
        return "Fast-forward" in self.cause

    @property
    def starts_rebase(self) -> bool:
        return "(start)" in self.cause.partition(":")[0]

    @property
    def finishes_rebase(self) -> bool:
        return "(finish)" in self.cause.partition(":")[0]


def moves(repo: git.Checkout, branch: str, limit: int) -> list[Move]:
    """Return the newest moves of a branch, or of HEAD, newest first."""
    options = ("--no-show-signature", "--date=unix", "--format=%H %gd %gs", f"-{limit}")
    listing = git.text(repo, "log", "-g", *options, git.ref(branch), "--")
    return [Move(line) for line in listing.split("\n") if line]


def oldest_moves(repo: git.Checkout, branches: list[str]) -> dict[str, Move]:
    """Return the oldest move that is still known of each branch that has any."""
    oldest = {}
    is_reftable = os.path.isdir(os.path.join(repo.common_dir, "reftable"))
    for branch in branches:
        if is_reftable:
            known = moves(repo, branch, 10_000)[-1:]
        else:
            known = _first_in_file(os.path.join(repo.common_dir, "logs", git.ref(branch)))
        if known:
            oldest[branch] = known[0]
    return oldest


def _first_in_file(path: str) -> list[Move]:
    """Read a reflog's first line, which spares a process for each branch."""
    line = files.read(path, 1024).decode(errors="replace").partition("\n")[0]
    match = re.match(r"\w+ (\w+) .*?> (\d+) \S+\t?(.*)", line)
    return [Move(f"{match[1]} @{{{match[2]}}} {match[3]}")] if match else []
