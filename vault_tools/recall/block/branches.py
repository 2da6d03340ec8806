"""Which work belongs to a branch: its own, what was merged in, or its base's while it is new."""

from functools import cached_property

from vault_tools.capture import events, feedback
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.model import Part, Session
from vault_tools.system import clock, git, reflog
from vault_tools.system.git import TRUNKS
from vault_tools.work import commits

REPORTS = 8
HISTORY = 300


class Branch:
    def __init__(self, catalog: Catalog, git_name: str, fresh_session: str = "") -> None:
        """A session that has only just begun is no part of the past."""
        self.catalog, self.vault, self.fresh_session = catalog, catalog.vault, fresh_session
        self.git_name, self.name = git_name, events.one_line(catalog.vault, git_name)
        self.is_trunk = git_name in TRUNKS
        self.history = git.log(self.vault, f"-{HISTORY}", git.ref(git_name))
        self._moves = reflog.moves(self.vault, git_name, 200)
        # Notes keep an old name until the next git hook, so we follow renames for ourselves.
        self._renames = commits.renames(self.vault, self._moves)
        self._own_names = [self.name, *(rename.old for rename in self._renames)]
        self._sessions: dict[str, Session] = {}
        parts = self._recent(self.name)
        parts += self._adopted()
        self._merged_in = self._merged(parts)
        self.names = {self.name, *self._merged_in}  # Of all the branches whose work counts.
        began = any(part.goal and not feedback.continues(part.goal) for part in parts)
        if not self.is_trunk and not began and (base := self._base()):
            self.names |= Branch(catalog, base).names if base in TRUNKS else {base}
        parts += [part for name in sorted(self.names - {self.name}) for part in self._recent(name)]
        # Newest first. Of one session's parts, the later branch comes first.
        self.parts = sorted(
            parts, key=lambda p: (p.session.order, p.session.parts.index(p)), reverse=True
        )

    def _recent(self, name: str) -> list[Part]:
        paths = []
        for stored in self._own_names if name == self.name else [name]:
            paths += self.catalog.latest_paths_on(stored)
        return self._parts_on(name, paths)

    def earliest(self) -> list[Part]:
        paths = [p for name in self._own_names for p in self.catalog.earliest_paths_on(name, 3)]
        return sorted(self._parts_on(self.name, paths), key=lambda part: part.session.order)

    def _parts_on(self, name: str, paths: list[str]) -> list[Part]:
        for path in set(paths) - set(self._sessions):
            for session in self.catalog.sessions_at([path]):
                for old, new, before in self._renames:
                    if session.started < before:
                        session.rename_branch(old, new)
                self._sessions[path] = session
        sessions = filter(None, map(self._sessions.get, dict.fromkeys(paths)))
        parts = (part for s in sessions if s.id != self.fresh_session for part in s.parts)
        return [part for part in parts if part.branch == name and not self._is_abandoned(part)]

    def _adopted(self) -> list[Part]:
        """Work on a detached HEAD that has since got this branch, with or without git's hooks."""
        if self.name == git.DETACHED or not self.catalog.has_work_on(git.DETACHED):
            return []
        parts = self._recent(git.DETACHED)
        adopted = [part for part in parts if self._grew_from(part)]
        for part in adopted:
            part.session.rename_branch(git.DETACHED, self.name)
            part.branch = self.name
        return adopted

    def _grew_from(self, part: Part) -> bool:
        started, updated = (clock.seconds(t) for t in (part.session.started, part.session.updated))
        later = [m for m in reversed(self._head_moves) if m.switch and m.seconds >= started]
        leaving = next((m for m in later if m.switch and m.switch[1] in self.existing), None)
        if leaving and leaving.switch == (leaving.commit, self.git_name):  # As `switch -c` does.
            return True
        since = [commit for commit in self.history if commit.authored >= started]
        if any(made.subject == commit.subject for made in part.commits for commit in since):
            return True
        soon = [commit for commit in since if commit.authored < updated + clock.DAY][-3:]
        own = soon and not self.is_trunk
        return bool(own) and any(
            set(part.files) & set(git.changed_by(self.vault, c.id)) for c in soon
        )

    @cached_property
    def _head_moves(self) -> list[reflog.Move]:
        return reflog.moves(self.vault, git.DETACHED, 200)

    def _is_abandoned(self, part: Part) -> bool:
        """Was it work on an earlier branch of this name, deleted along with its commits?"""
        if self.is_trunk or part.branch != self.name or not part.commits or not self._moves:
            return False
        here = {key for commit in self.history for key in (commit.short_id, commit.subject)}
        if any(here & {made.id, made.subject, *made.was} for made in part.commits):
            return False
        birth = self._moves[-1]
        return bool(birth.created_from) and part.commits[-1].time <= clock.stamp(birth.seconds)

    @cached_property
    def _made_on(self) -> dict[str, str]:
        """The branch that each commit of the history was made on, where memory knows."""
        stored = self.catalog.branches_of([commit.short_id for commit in self.history])
        return {c: self.name if name in self._own_names else name for c, name in stored.items()}

    def _merged(self, parts: list[Part]) -> list[str]:
        """Merging the trunk in, or rebasing onto it, does not make its work this branch's."""
        names = [name for part in parts for name in reversed(part.merged) if name not in TRUNKS]
        if self.is_trunk:  # Merges made on a server arrive with a pull.
            made_on = (self._made_on.get(commit.short_id) for commit in self.history)
            for name in list(dict.fromkeys(filter(None, made_on)))[:6]:
                if name != git.DETACHED and self.catalog.newest_commit_on(name) in self._made_on:
                    names.append(name)
        return list(dict.fromkeys(names))[:5]

    def _base(self) -> str:
        start = self._moves[-1].created_from if self._moves else ""
        base = start.removeprefix("refs/heads/").removeprefix("origin/")
        if base not in self.existing or base == self.git_name:
            switches = [m.switch for m in self._head_moves if m.switch]
            if self.git_name == git.DETACHED:
                came_from = [left for left, _ in switches]
            else:
                came_from = [left for left, entered in switches if entered == self.git_name][-1:]
            base = next((name for name in [*came_from, *TRUNKS] if name in self.existing), "")
        return events.one_line(self.vault, base)

    @cached_property
    def existing(self) -> list[str]:
        return git.branches(self.vault)

    @cached_property
    def own_history(self) -> list[git.Commit]:
        """The history, less what came from the trunk or from another branch."""
        history = self.history
        if not self.is_trunk:
            history = git.log(self.vault, f"-{HISTORY}", git.ref(self.git_name), *self._not_trunks)
        return [c for c in history if self._made_on.get(c.short_id, self.name) in self.names]

    @cached_property
    def _not_trunks(self) -> list[str]:
        local = [git.ref(name) for name in TRUNKS if name in self.existing]
        return ["--not", *local, *(f"--remotes=*/{name}" for name in TRUNKS)]

    def is_merged(self, part: Part) -> bool:
        """Has this work gone into another branch: into this one, or from this one into a trunk?"""
        if part.branch != self.name:
            return part.branch in self._merged_in
        if self.is_trunk or not part.commits or not self.history:
            return False
        last, tip = part.commits[-1], self.history[0]
        if tip.short_id not in (last.id, *last.was) or any(turn.open for turn in part.turns[-1:]):
            return False
        if git.log(self.vault, "-1", last.id, *self._not_trunks):
            return False
        return git.has_any(self.vault, [last.id])  # Not if another machine has rewritten it.

    def report_count(self) -> int:
        former = set(self._own_names) - set(self.existing)
        return self.catalog.report_count(self.names | former)

    def others(self) -> list[str]:
        """Other branches that agents have worked on, the latest first."""
        names = (name for name in self.existing[:50] if name not in self.names)
        return [name for name in names if self.catalog.has_work_on(name, by_agent=True)][:4]
