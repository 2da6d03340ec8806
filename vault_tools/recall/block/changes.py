"""The files and commits of some work, checked against git as it is now."""

from collections.abc import Callable
from functools import cached_property

from vault_tools.memory.session.model import Part
from vault_tools.recall.block.branches import Branch
from vault_tools.system import clock, git, text
from vault_tools.work import commits


class Changes:
    def __init__(self, branch: Branch, parts: list[Part]) -> None:
        self.branch, self.parts = branch, parts
        self.edited: dict[str, Part] = {}  # Each file with who last edited it, the latest first.
        self._subjects: dict[str, str] = {}  # Of the recorded commits that the branch still has.
        self._backups: dict[str, int] = {}  # How many automatic commits each stands for.
        self._by_agents: set[str] = set()
        self._later: list[git.Commit] = []

    def follow(self, lead: Part | None, thread: list[Part]) -> None:
        """Once it is known whose work is in hand."""
        for part in dict.fromkeys([*thread, *self.parts]):
            for path in reversed(part.files):
                self.edited.setdefault(path, part)
            self._follow_commits(part)
        if lead and lead.talks:
            stopped = clock.seconds(lead.session.updated)
            if self._made_since(stopped, self.branch.history):  # If not, git is spared a call.
                self._later = self._made_since(stopped, self.branch.own_history)

    def _follow_commits(self, part: Part) -> None:
        """A rewrite that no hook saw is followed by its subject."""
        by_id, by_subject = self._history
        for made in part.commits:
            if now := by_id.get(made.id) or by_subject.get(made.subject):
                self._subjects.setdefault(now.id, made.subject)
                if made.backups:
                    self._backups[now.id] = made.backups
                if not part.session.by_hand:
                    self._by_agents.add(now.id)
                continue
            # Squashed onto another branch, and still here as it was.
            for original in filter(None, map(by_id.get, made.was)):
                self._subjects[original.id] = original.subject
                self._by_agents.add(original.id)

    @cached_property
    def _history(self) -> tuple[dict[str, git.Commit], dict[str, git.Commit]]:
        history = self.branch.history
        return {c.short_id: c for c in history}, {c.subject: c for c in reversed(history)}

    def _made_since(self, stopped: float, history: list[git.Commit]) -> list[git.Commit]:
        return [c for c in history if c.authored >= stopped and c.id not in self._by_agents]

    def commits(self) -> list[tuple[str, str]]:
        """(id, subject), newest first."""
        later = {commit.id for commit in self._later}
        own = [c for c in self.branch.history if c.id in self._subjects and c.id not in later]
        return self._with_backups_as_one(own, count=lambda commit: self._backups.get(commit.id, 0))

    def later_commits(self) -> list[tuple[str, str]]:
        """Those made without an agent since work stopped."""

        def count(commit: git.Commit) -> int:
            return 1 if commit.id in self._backups or commits.is_backup(commit.subject) else 0

        return self._with_backups_as_one(self._later, count)

    def _with_backups_as_one(
        self, listed: list[git.Commit], count: Callable[[git.Commit], int]
    ) -> list[tuple[str, str]]:
        real = [(c.id, self._subjects.get(c.id, c.subject)) for c in listed if not count(c)]
        backups = [commit for commit in listed if count(commit)]
        total = text.count(sum(map(count, backups)), "vault backup")
        return real + [(commit.id, total) for commit in backups[:1]]

    @cached_property
    def _status(self) -> dict[str, str]:
        """By composed names, as they are stored, whatever the disk holds."""
        checked_out = git.branch(self.branch.vault) == self.branch.git_name
        status = git.uncommitted(self.branch.vault) if checked_out and self.parts else {}
        return {text.clean(path): state for path, state in status.items()}

    @cached_property
    def _new_folders(self) -> tuple[str, ...]:
        return tuple(path for path in self._status if path.endswith("/"))

    def is_dirty(self, path: str) -> bool:
        return path in self._status or path.startswith(self._new_folders)

    def unexplained(self) -> list[str]:
        """Tracked files that have changed, though no agent's tool edited them."""
        changed = (path for path, state in self._status.items() if state != "??")
        return [path for path in changed if path not in self.edited]
