"""Placing a transcript's events in this repository: their paths, branches and commits."""

import os
import re
from collections.abc import Iterable, Iterator

from vault_tools.capture import sources
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import clock, files, git, reflog, spelling
from vault_tools.vault import Vault, find

_COMMIT = re.compile(
    r"(?m)^(?:Output: )?\[(\S+|detached HEAD) (?:\(.{1,40}\) )?([0-9a-f]{7,64})\] "
)
_IMPOSSIBLE = re.compile(r"[\x00\ud800-\udfff]")
MAX_COMMITS = 20


def _on_this_system(path: str) -> str:
    """A transcript may come from another."""
    if os.sep == "/":
        return re.sub("^(?=[A-Za-z]:/)", "/", path.replace("\\", "/"))
    return files.native(path)


class Project:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        listed = git.worktrees(vault)
        self.roots = sorted({vault.root, *map(os.path.realpath, listed)}, key=len, reverse=True)
        self._branches: dict[str, list[tuple[str, str]]] = {}
        self._commits: dict[str, list[tuple[git.Commit, list[str]]]] = {}

    def root_of(self, folder: str) -> str:
        """The worktree that holds a folder; nothing if it is another repository's, or none's."""
        folder = files.native(folder)
        if not os.path.isabs(folder) or _IMPOSSIBLE.search(folder):
            return ""
        folder = os.path.realpath(folder)
        while not (roots := [root for root in self.roots if spelling.same(root, folder)]):
            if os.path.exists(os.path.join(folder, ".git")) or os.path.dirname(folder) == folder:
                return ""
            folder = os.path.dirname(folder)
        return roots[0]

    def place(self, events: Iterable[RawEvent], folder: str) -> Iterator[RawEvent]:
        """`folder` is where the session began."""
        root, recorded, branch = self.root_of(folder), "", ""
        for event in events:
            if event.branch == ".invalid":  # What a client reads from HEAD under reftable.
                event.branch = ""
            if event.branch != recorded:
                recorded = branch = event.branch
            made = list(self._made(event)) if isinstance(event, raw.Command) else []
            # Most clients name the branch only at the start; a commit shows that it has changed.
            branch = made[-1].branch if made and recorded else branch
            event.branch = branch or self._branch_at(root, event.time)
            elsewhere = "" if root else folder
            if isinstance(event, raw.Read) and event.path:
                event.path = self._path(event.path, event.cwd, elsewhere)
                if not sources.is_own_page(self.vault, event.path):
                    continue
            if isinstance(event, raw.Edit):
                paths = (self._path(path, event.cwd, elsewhere) for path in event.paths)
                event.paths = [path for path in paths if path]
            event.cwd = self._in_worktree(event.cwd) if isinstance(event, raw.Prompt) else ""
            yield event
            yield from made

    def _in_worktree(self, folder: str) -> str:
        """As named from its root: `.` for the root itself, and nothing if it is in none."""
        if not (root := self.root_of(folder)):
            return ""
        return spelling.below(root, os.path.realpath(files.native(folder))) or "."

    def _path(self, path: str, cwd: str, elsewhere: str) -> str:
        """Relative to its worktree, or to the folder of a session that was recorded elsewhere."""
        path, cwd, elsewhere = map(_on_this_system, (path, cwd, elsewhere))
        path = os.path.normpath(os.path.join(cwd, path))
        folder, name = os.path.split(path)
        if inside := self._in_worktree(folder):
            return os.path.normpath(os.path.join(inside, name))
        if elsewhere:
            path = path.removeprefix(os.path.join(os.path.normpath(elsewhere), ""))
        is_absolute = os.path.isabs(path) or path.startswith(os.sep)  # Perhaps with no drive.
        return "" if is_absolute or _IMPOSSIBLE.search(path) else path

    def _made(self, run: raw.Command) -> Iterator[raw.Commit]:
        """The commits that a command announces and that git knows."""
        if "git" not in run.command:
            return
        for branch, name in _COMMIT.findall(run.output)[:MAX_COMMITS]:
            if name not in self._commits:
                known = git.log(self.vault, "-1", f"{name}^{{commit}}")
                self._commits[name] = [(c, git.changed_by(self.vault, c.id)) for c in known]
            for commit, paths in self._commits[name]:
                made = raw.Commit(commit.id, commit.subject, paths, backup=False)
                made.time, made.branch = run.time, branch.removeprefix("detached ")
                yield made

    def _branch_at(self, root: str, time: str) -> str:
        """By the worktree's reflog. A session from elsewhere goes to the branch in hand."""
        if root not in self._branches:
            tree = (find(root) if root else None) or self.vault
            moves = reflog.moves(tree, git.DETACHED, 10_000) if root else []
            self._branches[root] = [
                (clock.stamp(move.seconds), re.sub("^[0-9a-f]{40,}$", git.DETACHED, move.switch[0]))
                for move in reversed(moves)
                if move.switch
            ] + [("9999", git.branch(tree))]
        return next(name for until, name in self._branches[root] if time < until)
