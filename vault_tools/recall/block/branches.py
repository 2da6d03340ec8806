"""Which work belongs to a branch: its own, what was merged in, or its base's while it is new."""

import re
from functools import cached_property

from vault_tools import clock, git
from vault_tools.capture import events, feedback
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.model import Part, Session
from vault_tools.memory.session.writer import ID_CHARS

TRUNKS = ("main", "master", "trunk", "develop", "development", "dev")
SESSIONS = 12
REPORTS = 8
HISTORY = 300


class Lineage:
    def __init__(self, found: Catalog, branch: str, fresh: str = "") -> None:
        """`fresh` is a session that has only just begun, and is no part of the past."""
        self.found, self.vault, self.fresh = found, found.vault, fresh
        self.branch, self.name = branch, events.one_line(found.vault, branch)
        self.is_trunk = branch in TRUNKS
        self.history = git.log(self.vault, f"-{HISTORY}", git.ref(branch))
        self._sessions: dict[str, Session] = {}
        parts = self._recent(self.name)
        self.names = {self.name, *self._merged(parts)}
        began = any(part.goal and not feedback.continues(part.goal) for part in parts)
        if not self.is_trunk and not began and (base := self._base()):
            self.names |= Lineage(found, base).names if base in TRUNKS else {base}
        parts += [part for name in sorted(self.names - {self.name}) for part in self._recent(name)]
        # Newest first. Of one session's parts, the later branch comes first.
        self.parts = sorted(
            parts, key=lambda p: (p.session.order, p.session.parts.index(p)), reverse=True
        )

    def _load(self, name: str, where: str, order: str, limit: int) -> list[Part]:
        query = f"SELECT path FROM parts WHERE branch = ? AND {where} ORDER BY sort {order} LIMIT ?"
        paths = self.found.column(query, name, limit)
        for path in set(paths) - set(self._sessions):
            for session in self.found.sessions("SELECT ?", path):
                self._sessions[path] = session
        sessions = (self._sessions[path] for path in paths if path in self._sessions)
        parts = (p for s in sessions if s.id != self.fresh for p in s.parts if p.branch == name)
        return [part for part in parts if not self._abandoned(part)]

    def _abandoned(self, part: Part) -> bool:
        """Was it work on an earlier branch of this name, deleted along with its commits?"""
        if self.is_trunk or part.branch != self.name or not part.commits:
            return False
        here = {key for commit in self.history for key in (commit.id[:ID_CHARS], commit.subject)}
        if any(here & {made.id, made.subject, *made.was} for made in part.commits):
            return False
        _, born, cause = self._moves[-1] if self._moves else ("", 0, "")
        return cause.startswith("branch: Created") and part.commits[-1].time <= clock.stamp(born)

    @cached_property
    def _moves(self) -> list[tuple[str, int, str]]:
        return git.reflog(self.vault, git.ref(self.branch), 200)

    def _recent(self, name: str) -> list[Part]:
        parts = self._load(name, "agent = 1", "DESC", SESSIONS)
        parts += self._load(name, "agent = 1 AND reports", "DESC", REPORTS)
        return list(dict.fromkeys(parts + self._load(name, "agent = 0", "DESC", 4)))

    def earliest(self) -> list[Part]:
        return self._load(self.name, "agent = 1", "ASC", 3)

    @cached_property
    def recorded_on(self) -> dict[str, str]:
        """The branch that each commit of the history was made on, where memory knows."""
        ids = [commit.id[:ID_CHARS] for commit in self.history]
        query = (
            f"SELECT id, branch FROM commits WHERE current AND id IN ({','.join('?' * len(ids))})"
        )
        return dict(self.found.rows(query, *ids))

    def _merged(self, parts: list[Part]) -> list[str]:
        """Merging the trunk in, or rebasing onto it, does not make its work this branch's."""
        names = [name for part in parts for name in reversed(part.merged) if name not in TRUNKS]
        if self.is_trunk:  # Merges made on a server arrive with a pull.
            newest = (
                "SELECT id FROM commits WHERE branch = ? AND current = 1 ORDER BY sort DESC LIMIT 1"
            )
            made = (self.recorded_on.get(commit.id[:ID_CHARS]) for commit in self.history)
            for name in list(dict.fromkeys(filter(None, made)))[:6]:
                if name != git.DETACHED and self.found.column(newest, name)[0] in self.recorded_on:
                    names.append(name)
        return list(dict.fromkeys(names))[:5]

    def _base(self) -> str:
        made = self._moves[-1][2].partition("branch: Created from ")[2] if self._moves else ""
        base = made.removeprefix("refs/heads/").removeprefix("origin/")
        if base not in self.existing or base == self.branch:
            causes = (cause for _, _, cause in git.reflog(self.vault, "HEAD", 200))
            switches = [
                m for c in causes if (m := re.fullmatch(r"checkout: moving from (\S+) to (\S+)", c))
            ]
            into = [m[1] for m in reversed(switches) if m[2] == self.branch]
            left = [m[1] for m in switches if self.branch == git.DETACHED]
            base = next((b for b in [*into[:1], *left, *TRUNKS] if b in self.existing), "")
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
            history = git.log(self.vault, f"-{HISTORY}", git.ref(self.branch), "--not", *trunks)
        return [
            c for c in history if self.recorded_on.get(c.id[:ID_CHARS], self.name) in self.names
        ]

    def others(self) -> list[str]:
        """Other branches that agents have worked on, the latest first."""
        active = "SELECT 1 FROM parts WHERE branch = ? AND agent = 1 LIMIT 1"
        names = (name for name in self.existing[:50] if name not in self.names)
        return [name for name in names if self.found.column(active, name)][:4]
