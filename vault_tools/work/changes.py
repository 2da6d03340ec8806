"""The files and commits of some work, checked against git as it is now."""

from collections.abc import Callable
from functools import cached_property

from vault_tools.memory.session.model import Part
from vault_tools.system import clock, git, text
from vault_tools.work import commits
from vault_tools.work.branches import Branch


class Changes:
    def __init__(self, branch: Branch, parts: list[Part]) -> None:
        self.branch = branch
        self.parts = parts
        self.edited: dict[str, Part] = {}  # Each file with who last edited it, the latest first.
        self._subjects: dict[str, str] = {}  # Of the recorded commits that the branch still has.
        self._backups: dict[str, int] = {}  # How many automatic commits each stands for.
        self._by_agents: set[str] = set()
        self._later: list[git.Commit] = []
        self._by_id = {commit.short_id: commit for commit in branch.history}
        self._by_subject = {commit.subject: commit for commit in reversed(branch.history)}

    def follow(self, lead: Part | None, thread: list[Part]) -> None:
        """Gather the edits and commits, once it is known whose work is in hand."""
        for part in dict.fromkeys([*thread, *self.parts]):
            for path in reversed(part.files):
                self.edited.setdefault(path, part)
            self._follow_commits(part)
        if lead and lead.talks:
            stopped = clock.seconds(lead.session.updated)
            if self._made_since(stopped, self.branch.history):  # If not, git is spared a call.
                self._later = self._made_since(stopped, self.branch.own_history)

    def _follow_commits(self, part: Part) -> None:
        """Find a part's commits in the history; by their subjects, if no hook saw a rewrite."""
        for recorded in part.commits:
            commit = self._by_id.get(recorded.id) or self._by_subject.get(recorded.subject)
            if commit:
                self._subjects.setdefault(commit.id, recorded.subject)
                if recorded.backups:
                    self._backups[commit.id] = recorded.backups
                if not part.session.by_hand:
                    self._by_agents.add(commit.id)
                continue
            for old_id in recorded.was:  # Squashed onto another branch, and still here as it was.
                original = self._by_id.get(old_id)
                if original:
                    self._subjects[original.id] = original.subject
                    self._by_agents.add(original.id)

    def _made_since(self, stopped: float, history: list[git.Commit]) -> list[git.Commit]:
        return [c for c in history if c.authored >= stopped and c.id not in self._by_agents]

    def commits(self) -> list[tuple[str, str]]:
        """Return the id and subject of each commit of the work, newest first."""
        own_ids = self._subjects.keys() - {commit.id for commit in self._later}
        own = [commit for commit in self.branch.history if commit.id in own_ids]
        return self._with_backups_as_one(own, lambda commit: self._backups.get(commit.id, 0))

    def later_commits(self) -> list[tuple[str, str]]:
        """Return the same for the commits made without an agent since work stopped."""

        def backups(commit: git.Commit) -> int:
            return int(commit.id in self._backups or commits.is_backup(commit.subject))

        return self._with_backups_as_one(self._later, backups)

    def _with_backups_as_one(
        self, listed: list[git.Commit], backups_in: Callable[[git.Commit], int]
    ) -> list[tuple[str, str]]:
        rows = []
        backups = []
        for commit in listed:
            if backups_in(commit):
                backups.append(commit)
            else:
                rows.append((commit.id, self._subjects.get(commit.id, commit.subject)))
        if backups:
            total = sum(map(backups_in, backups))
            rows.append((backups[0].id, text.count(total, "vault backup")))
        return rows

    @cached_property
    def is_checked_out(self) -> bool:
        return git.branch(self.branch.vault) == self.branch.git_name

    @cached_property
    def _status(self) -> dict[str, str]:
        """What is uncommitted, by composed names, as notes have them whatever the disk holds."""
        if not self.parts or not self.is_checked_out:
            return {}
        vault = self.branch.vault
        return {text.clean(path): state for path, state in git.uncommitted(vault).items()}

    @cached_property
    def _new_folders(self) -> tuple[str, ...]:
        return tuple(path for path in self._status if path.endswith("/"))

    def state(self, path: str) -> str:
        """Return git's two status letters for a path, or nothing."""
        return self._status.get(path, "")

    def is_dirty(self, path: str) -> bool:
        return path in self._status or path.startswith(self._new_folders)

    def unexplained(self) -> list[str]:
        """Return the tracked files that have changed, though no agent's tool edited them."""
        changed = [path for path, state in self._status.items() if state != "??"]
        return [path for path in changed if path not in self.edited]
