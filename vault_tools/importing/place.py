"""Placing a transcript's events in this repository: their paths, branches and commits."""

import os
import re
from collections.abc import Iterable, Iterator

from vault_tools.capture import redaction
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import clock, files, git, pathnames, reflog
from vault_tools.vault import Vault, find, project

# The line with which git announces a commit. The groups are its branch and its id.
_COMMIT = re.compile(
    r"(?m)^(?:Output: )?\[(\S+|detached HEAD) (?:\(.{1,40}\) )?([0-9a-f]{7,64})\] "
)
_IMPOSSIBLE_IN_A_PATH = re.compile(r"[\x00\ud800-\udfff]")
MAX_COMMITS = 20  # Of one command.


class Project:
    """A repository with all its worktrees, and what git has told of them."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        worktrees = [os.path.realpath(root) for root in git.worktrees(vault)]
        self.roots = sorted({vault.root, *worktrees}, key=len, reverse=True)
        self._branches: dict[str, list[tuple[str, str]]] = {}
        self._commits: dict[str, list[tuple[git.Commit, list[str]]]] = {}

    def root_of(self, folder: str) -> str:
        """Return the worktree that holds a folder; nothing if it is not in this repository."""
        folder = files.native(folder)
        if not os.path.isabs(folder) or _IMPOSSIBLE_IN_A_PATH.search(folder):
            return ""
        folder = os.path.realpath(folder)
        while True:
            for root in self.roots:
                if pathnames.same(root, folder):
                    return root
            parent = os.path.dirname(folder)
            if parent == folder or _is_another_project(folder):
                return ""
            folder = parent

    def place(
        self, events: Iterable[RawEvent], folder: str, *, follows_reflog: bool
    ) -> Iterator[RawEvent]:
        """Yield the events with their branches and paths, and the commits that commands made.

        `folder` is where the session began. With `follows_reflog`, the session also goes along
        with each switch that git has logged from its branch.
        """
        root = self.root_of(folder)
        foreign_root = "" if root else folder
        for event in self._on_branches(events, root, follows_reflog):
            if isinstance(event, raw.Read) and event.path:
                event.path = self._relative_path(event.path, event.cwd, foreign_root)
                if not redaction.is_own_page(self.vault, event.path):
                    continue
            if isinstance(event, raw.Edit):
                paths = [self._relative_path(path, event.cwd, foreign_root) for path in event.paths]
                event.paths = [path for path in paths if path]
            event.cwd = self._in_worktree(event.cwd) if isinstance(event, raw.Prompt) else ""
            yield event

    def _on_branches(
        self, events: Iterable[RawEvent], root: str, follows_reflog: bool
    ) -> Iterator[RawEvent]:
        """Yield each event with its branch, followed by the commits that it made."""
        recorded_branch = ""  # The last that the client named.
        branch = ""
        last_time = ""
        for event in events:
            if event.branch == ".invalid":  # What a client reads from HEAD under reftable.
                event.branch = ""
            if root and event.branch != recorded_branch and self._is_in_submodule(event.cwd):
                event.branch = recorded_branch  # The client has named the submodule's.
            is_newly_named = event.branch != recorded_branch
            if is_newly_named:
                recorded_branch = event.branch
                branch = event.branch
            elif follows_reflog and root and branch == self._branch_at(root, last_time):
                branch = self._branch_at(root, event.time)
            last_time = event.time
            commits = self._commits_made(event)
            # Most clients name the branch only at the start; a commit shows that it has changed.
            if event.source == raw.SUBAGENT:  # It may have a worktree of its own.
                for commit in commits:
                    commit.apart = commit.branch != branch
            elif commits and recorded_branch and not is_newly_named:
                branch = commits[-1].branch
            event.branch = branch or self._branch_at(root, event.time)
            yield event
            yield from commits

    def _is_in_submodule(self, folder: str) -> bool:
        root = self.root_of(folder)
        checkout = find(folder) if root else None
        return checkout is not None and not pathnames.same(checkout.root, root)

    def _in_worktree(self, folder: str) -> str:
        """Return a folder's path from its root: `.` for the root, and nothing if it is in none."""
        root = self.root_of(folder)
        if not root:
            return ""
        return pathnames.below(root, os.path.realpath(files.native(folder))) or "."

    def _relative_path(self, path: str, cwd: str, foreign_root: str) -> str:
        """Return a path from its worktree, or from the folder of a session recorded elsewhere."""
        path = os.path.normpath(os.path.join(_on_this_system(cwd), _on_this_system(path)))
        folder, name = os.path.split(path)
        if inside := self._in_worktree(folder):
            return os.path.normpath(os.path.join(inside, name))
        if foreign_root:
            foreign_root = os.path.normpath(_on_this_system(foreign_root))
            path = path.removeprefix(os.path.join(foreign_root, ""))
        is_absolute = os.path.isabs(path) or path.startswith(os.sep)  # Perhaps with no drive.
        if is_absolute or _IMPOSSIBLE_IN_A_PATH.search(path):
            return ""
        return path

    def _commits_made(self, event: RawEvent) -> list[raw.Commit]:
        """Return the commits that a command announces and that git knows."""
        if not isinstance(event, raw.Command) or "git" not in event.command:
            return []
        commits = []
        for branch, name in _COMMIT.findall(event.output)[:MAX_COMMITS]:
            for commit, paths in self._look_up(name):
                made = raw.Commit(commit.id, commit.subject, paths, backup=False)
                made.time = event.time
                made.branch = branch.removeprefix("detached ")
                commits.append(made)
        return commits

    def _look_up(self, name: str) -> list[tuple[git.Commit, list[str]]]:
        """Return a commit with the paths that it changed, if git knows it."""
        if name not in self._commits:
            known = git.log(self.vault, "-1", f"{name}^{{commit}}")
            self._commits[name] = [(one, git.changed_by(self.vault, one.id)) for one in known]
        return self._commits[name]

    def _branch_at(self, root: str, time: str) -> str:
        """Return the branch that a worktree had checked out at some time."""
        if root not in self._branches:
            self._branches[root] = self._branch_history(root)
        return next(branch for until, branch in self._branches[root] if time < until)

    def _branch_history(self, root: str) -> list[tuple[str, str]]:
        """Return (until when, branch) from a worktree's reflog, oldest first."""
        if not root:  # A session from elsewhere goes to the current branch.
            return [("9999", git.branch(self.vault))]
        worktree = find(root) or self.vault
        history = []
        for move in reversed(reflog.moves(worktree, git.DETACHED, 10_000)):
            if move.switch:
                branch_left = re.sub("^[0-9a-f]{40,}$", git.DETACHED, move.switch[0])
                history.append((clock.stamp(move.seconds), branch_left))
        history.append(("9999", git.branch(worktree)))
        return history


def _is_another_project(folder: str) -> bool:
    """Return whether a folder is the root of a checkout that the one around it does not serve."""
    if not os.path.exists(os.path.join(folder, ".git")):
        return False
    served = project(folder)
    return not served or served.root == folder


def _on_this_system(path: str) -> str:
    """Return a path as this system spells it. A transcript may come from another."""
    if os.sep == "/":
        return re.sub("^(?=[A-Za-z]:/)", "/", path.replace("\\", "/"))
    return files.native(path)
