"""The files and commits of some work, checked against git as it is now."""

from functools import cached_property

from vault_tools import clock, git, text
from vault_tools.memory.session.model import Part
from vault_tools.recall.block.branches import Branch


class Changes:
    def __init__(self, branch: Branch, parts: list[Part], lead: Part | None) -> None:
        self.branch, self.parts, self.lead = branch, parts, lead
        self.edited = list(dict.fromkeys(path for part in parts for path in reversed(part.files)))
        self._subjects: dict[str, str] = {}  # Of the recorded commits that the branch still has.
        self._by_agents: set[str] = set()
        self._follow_commits()

    def _follow_commits(self) -> None:
        """A rewrite that no hook saw is followed by its subject."""
        by_id = {commit.short_id: commit for commit in self.branch.history}
        by_subject = {commit.subject: commit for commit in reversed(self.branch.history)}
        for part in self.parts:
            for made in part.commits:
                if now := by_id.get(made.id) or by_subject.get(made.subject):
                    backups = text.count(made.backups, "vault backup")
                    self._subjects.setdefault(now.id, backups if made.backups else made.subject)
                    if not part.session.by_hand:
                        self._by_agents.add(now.id)
                    continue
                # Squashed onto another branch, and still here as it was.
                for original in filter(None, map(by_id.get, made.was)):
                    self._subjects[original.id] = original.subject
                    self._by_agents.add(original.id)

    def commits(self) -> list[tuple[str, str]]:
        """(id, subject), newest first."""
        ids = (commit.id for commit in self.branch.history if commit.id not in self.later_commits)
        return [(commit, self._subjects[commit]) for commit in ids if commit in self._subjects]

    @cached_property
    def later_commits(self) -> dict[str, str]:
        """The subjects of those made without an agent since work stopped, newest first."""
        if not self.lead or not self.lead.talks:
            return {}
        stopped = clock.seconds(self.lead.session.updated)

        def is_later(commit: git.Commit) -> bool:
            return commit.authored >= stopped and commit.id not in self._by_agents

        if not any(map(is_later, self.branch.history)):  # Which spares a call to git.
            return {}
        return {
            commit.id: self._subjects.get(commit.id, commit.subject)
            for commit in filter(is_later, self.branch.own_history())
            if commit.id in self._subjects or "vault backup" not in commit.subject
        }

    @cached_property
    def _status(self) -> dict[str, str]:
        checked_out = git.branch(self.branch.vault) == self.branch.git_name
        return git.uncommitted(self.branch.vault) if checked_out and self.lead else {}

    @cached_property
    def _new_folders(self) -> tuple[str, ...]:
        return tuple(path for path in self._status if path.endswith("/"))

    def is_dirty(self, path: str) -> bool:
        return path in self._status or path.startswith(self._new_folders)

    def unexplained(self) -> list[str]:
        """Tracked files that have changed, though no agent's tool edited them."""
        edited = set(self.edited)
        return [
            path for path, state in self._status.items() if state != "??" and path not in edited
        ]
