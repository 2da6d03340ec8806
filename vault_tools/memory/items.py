"""Finding what an id on the command line names: a session, a report, a candidate or a commit."""

import re
from typing import NamedTuple

from vault_tools import git, text
from vault_tools.errors import UsageError, VaultError
from vault_tools.memory import candidates
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session import model
from vault_tools.memory.session.lines import Commit, Turn
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.writer import ID_CHARS


class Report(NamedTuple):
    session: Session
    turn: Turn

    @property
    def id(self) -> str:
        return f"{self.session.id}#{self.turn.number}"

    @property
    def path(self) -> str:
        return self.session.path


class Made(NamedTuple):
    """A commit, with the session and the turn behind it."""

    session: Session
    commit: Commit
    branch: str

    @property
    def id(self) -> str:
        return self.commit.id

    @property
    def path(self) -> str:
        return self.session.path

    @property
    def turn(self) -> Turn | None:
        turns = [turn for turn in self.session.turns if turn.number <= self.commit.turn]
        asked = next((turn.request for turn in reversed(turns) if turn.request), "")
        return turns[-1]._replace(request=asked) if turns else None


Item = Session | Report | Candidate | Made


def find(found: Catalog, name: str) -> Item:
    """By its id or any unique prefix; a session's runtime may be left out."""
    name = text.line(name)
    if not name:
        raise UsageError("the id is empty; `vault-memory list sessions` shows the ids")
    named = "SELECT id, path FROM notes WHERE id != '' AND "
    rows = found.rows(named + "id = ?", name)
    if not rows and (turn := re.fullmatch(r"(.+)#(\d{1,9})", name)):
        return _report(find(found, turn[1]), int(turn[2]))
    starts = "?1 IN (substr({0}, 1, length(?1)), substr({0}, instr(id, ':') + 1, length(?1)))"
    rows = rows or found.rows(named + starts.format("id"), name)
    rows = rows or found.rows(named + starts.format("lower(id)"), name.lower())
    if len(ids := sorted({row[0] for row in rows})) > 1:
        more = ", …" if len(ids) > 4 else ""
        raise VaultError(f"{name} could be {', '.join(ids[:4])}{more}; type more of the id")
    if rows:
        load = candidates.load if rows[0][1].startswith("feedback/") else model.load
        return load(found.vault.private(rows[0][1]))
    if made := _commit(found, name):
        return made
    hint = "some notes cannot be read, see `vault-memory status`" if found.problems() else ""
    raise VaultError(
        f"nothing in memory has the id {name}; {hint or 'see `vault-memory list sessions`'}"
    )


def _report(owner: Item, number: int) -> Report:
    if isinstance(owner, Session):
        for turn in owner.turns:
            if turn.number == number:
                return Report(owner, turn)
    raise VaultError(f"{owner.id} has no turn {number}; see `vault-memory show {owner.id}`")


def _commit(found: Catalog, name: str) -> Made | None:
    if not re.fullmatch(r"[0-9a-fA-F]{4,64}", name):
        name = git.text(
            found.vault, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}"
        )
    prefix = name.lower()[:ID_CHARS]
    query = "SELECT DISTINCT path FROM commits WHERE id BETWEEN ? AND ? ORDER BY sort"
    made = [
        Made(owner, commit, part.branch)
        for owner in (found.sessions(query, prefix, prefix + "g") if prefix else ())
        for part in owner.parts
        for commit in part.commits
        if any(known.startswith(prefix) for known in (commit.id, *commit.was))
    ]
    if len({one.id for one in made}) > 1:
        raise VaultError(f"several commits start with {prefix}; type more of the id")
    return min(made, key=lambda one: one.session.runtime == "git", default=None)


def short_id(found: Catalog, full: str) -> str:
    """The shortest readable prefix that names one session."""
    size = full.find(":") + 9
    query = "SELECT id FROM notes WHERE id BETWEEN ?1 AND ?1 || 'zzzz' AND id != ?2 LIMIT 1"
    while size < len(full) and found.column(query, full[:size], full):
        size += 5
    return full if full.startswith("git:") or len(full) < size + 8 else full[:size]
