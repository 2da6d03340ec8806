"""Placing a transcript's events in this repository: their paths, branches and commits."""

import os
import re
from collections.abc import Iterable, Iterator

from vault_tools import clock, git
from vault_tools.runtimes.reader import Event
from vault_tools.vault import Vault, find

_COMMIT = re.compile(
    r"(?m)^(?:Output: )?\[(\S+|detached HEAD) (?:\(.{1,40}\) )?([0-9a-f]{7,64})\] "
)
_SWITCH = re.compile(r"checkout: moving from (\S+) to (\S+)")
_IMPOSSIBLE = re.compile(r"[\x00\ud800-\udfff]")
MAX_COMMITS = 20


class Project:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        listed = _worktrees(vault)
        self.roots = sorted({vault.root, *map(os.path.realpath, listed)}, key=len, reverse=True)
        self._branches: dict[str, list[tuple[str, str]]] = {}
        self._commits: dict[str, Event] = {}

    def root_of(self, folder: str) -> str:
        """The worktree that holds a folder; nothing if it is another repository's, or none's."""
        if not os.path.isabs(folder) or _IMPOSSIBLE.search(folder):
            return ""
        folder = os.path.realpath(folder)
        while folder not in self.roots:
            if os.path.exists(os.path.join(folder, ".git")) or os.path.dirname(folder) == folder:
                return ""
            folder = os.path.dirname(folder)
        return folder

    def place(self, events: Iterable[Event], folder: str) -> Iterator[Event]:
        """`folder` is where the session began."""
        root, recorded, branch = self.root_of(folder), "", ""
        for event in events:
            if event["branch"] != recorded:
                recorded = branch = event["branch"]
            made = list(self._made(event))
            # Most clients name the branch only at the start; a commit shows that it has changed.
            branch = made[-1]["branch"] if made and recorded else branch
            event = {**event, "branch": branch or self._branch_at(root, event["time"])}
            cwd = event.pop("cwd")
            if "paths" in event:
                paths = (self._path(path, cwd, "" if root else folder) for path in event["paths"])
                event["paths"] = [path for path in paths if path]
            yield event
            yield from ({**commit, "time": event["time"]} for commit in made)

    def _path(self, path: str, cwd: str, elsewhere: str) -> str:
        """Relative to its worktree, or to the folder of a session that was recorded elsewhere."""
        path, cwd, elsewhere = (
            re.sub("^(?=[A-Za-z]:/)", "/", name.replace("\\", "/")) if os.sep == "/" else name
            for name in (path, cwd, elsewhere)
        )
        path = os.path.normpath(os.path.join(cwd, path))
        folder, name = os.path.split(path)
        if root := self.root_of(folder):
            return os.path.relpath(os.path.join(os.path.realpath(folder), name), root)
        path = path.removeprefix(os.path.join(elsewhere, ""))
        return "" if os.path.isabs(path) or _IMPOSSIBLE.search(path) else path

    def _made(self, event: Event) -> Iterator[Event]:
        """The commits that a command announces and that git knows."""
        if event["event"] != "command" or "git" not in event["command"]:
            return
        for branch, name in _COMMIT.findall(event["output"])[:MAX_COMMITS]:
            if name not in self._commits:
                self._commits[name] = {}
                for commit in git.log(self.vault, "-1", f"{name}^{{commit}}"):
                    paths = git.changed_by(self.vault, commit.id)
                    known = {"commit": commit.id, "subject": commit.subject, "paths": paths}
                    self._commits[name] = {"event": "commit", **known}
            if self._commits[name]:
                yield {**self._commits[name], "branch": branch.removeprefix("detached ")}

    def _branch_at(self, root: str, time: str) -> str:
        """By the worktree's reflog. A session from elsewhere goes to the branch in hand."""
        if root not in self._branches:
            tree = (find(root) if root else None) or self.vault
            moves = git.reflog(tree, "HEAD", 10_000) if root else []
            left = [(at, m[1]) for _, at, cause in moves if (m := _SWITCH.fullmatch(cause))]
            self._branches[root] = [
                (clock.stamp(at), re.sub("^[0-9a-f]{40,}$", git.DETACHED, name))
                for at, name in reversed(left)
            ] + [("9999", git.branch(tree))]
        return next(name for until, name in self._branches[root] if time < until)


def _worktrees(vault: Vault) -> list[str]:
    fields = os.fsdecode(git.raw(vault, "worktree", "list", "--porcelain", "-z")).split("\0")
    return [field.removeprefix("worktree ") for field in fields if field.startswith("worktree ")]
