"""Which work belongs to a branch: its own, what was merged in, or its base's while it is new."""

from functools import cached_property

from vault_tools import clock, git, reflog
from vault_tools.capture import events, feedback
from vault_tools.memory import commits
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.model import Part, Session

TRUNKS = ("main", "master", "trunk", "develop", "development", "dev")
SESSIONS = 12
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
        self.names = {self.name, *self._merged(parts)}  # Of all the branches whose work counts.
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
            paths += self.catalog.latest_paths_on(
                stored, agents=SESSIONS, reporting=REPORTS, people=4
            )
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
            switches = [m.switch for m in reflog.moves(self.vault, git.DETACHED, 200) if m.switch]
            if self.git_name == git.DETACHED:
                came_from = [left for left, _ in switches]
            else:
                came_from = [left for left, entered in switches if entered == self.git_name][-1:]
            base = next((name for name in [*came_from, *TRUNKS] if name in self.existing), "")
        return events.one_line(self.vault, base)

    @cached_property
    def existing(self) -> list[str]:
        return git.branches(self.vault)

    def own_history(self) -> list[git.Commit]:
        """The history, less what came from the trunk or from another branch."""
        history = self.history
        if not self.is_trunk:
            trunks = [git.ref(name) for name in TRUNKS if name in self.existing]
            trunks += [f"--remotes=*/{name}" for name in TRUNKS]
            history = git.log(self.vault, f"-{HISTORY}", git.ref(self.git_name), "--not", *trunks)
        return [c for c in history if self._made_on.get(c.short_id, self.name) in self.names]

    def report_count(self) -> int:
        former = set(self._own_names) - set(self.existing)
        return self.catalog.report_count(self.names | former)

    def others(self) -> list[str]:
        """Other branches that agents have worked on, the latest first."""
        names = (name for name in self.existing[:50] if name not in self.names)
        return [name for name in names if self.catalog.has_work_on(name, by_agent=True)][:4]
