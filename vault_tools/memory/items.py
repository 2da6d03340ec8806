"""Finding what an id on the command line names: a session, a report, a candidate or a commit."""

import re
from typing import NamedTuple

from vault_tools.capture.caller import BY_HAND
from vault_tools.memory import candidates
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session import model
from vault_tools.memory.session.lines import Commit, Turn
from vault_tools.memory.session.model import Session
from vault_tools.system import git, text
from vault_tools.system.errors import UsageError, VaultError
from vault_tools.system.git import ID_CHARS


class Report(NamedTuple):
    session: Session
    turn: Turn

    @property
    def id(self) -> str:
        return f"{self.session.id}#{self.turn.number}"

    @property
    def path(self) -> str:
        return self.session.path


class CommitItem(NamedTuple):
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


Item = Session | Report | Candidate | CommitItem


def find(catalog: Catalog, name: str) -> Item:
    """By its id or any unique prefix; a session's runtime may be left out.

    A range of turns, as the review queue may name one, gives its session.
    """
    name = text.line(name)
    if not name:
        raise UsageError("the id is empty; `vault-memory list sessions` shows the ids")
    paths = {name: known[0]} if (known := catalog.paths_of(name)) else {}
    if not paths and (turn := re.fullmatch(r"(.+)#(\d{1,9})", name)):
        return _report(find(catalog, turn[1]), int(turn[2]))
    if not paths and (owner := turn_range(name)[0]):
        return find(catalog, owner)
    paths = paths or catalog.paths_by_id_prefix(name)
    if len(paths) > 1:
        more = ", …" if len(paths) > 4 else ""
        raise VaultError(
            f"{name} could be {', '.join(sorted(paths)[:4])}{more}; type more of the id"
        )
    for path in paths.values():
        load = candidates.load if path.startswith("feedback/") else model.load
        return load(catalog.vault.private(path))
    if made := _commit(catalog, name):
        return made
    hint = "some notes cannot be read, see `vault-memory status`" if catalog.problems() else ""
    raise VaultError(
        f"nothing in memory has the id {name}; {hint or 'see `vault-memory list sessions`'}"
    )


def turn_range(name: str) -> tuple[str, range]:
    """(session, turn numbers) of an id such as `claude:b23c#2-5`; nothing for any other."""
    match = re.fullmatch(r"(.+)#(\d{1,9})-(\d{1,9})", name)
    return (match[1], range(int(match[2]), int(match[3]) + 1)) if match else ("", range(0))


def _report(owner: Item, number: int) -> Report:
    if isinstance(owner, Session):
        for turn in owner.every_turn:
            if turn.number == number:
                return Report(owner, turn)
    raise VaultError(f"{owner.id} has no turn {number}; see `vault-memory show {owner.id}`")


def _commit(catalog: Catalog, name: str) -> CommitItem | None:
    if not re.fullmatch(r"[0-9a-fA-F]{4,64}", name):
        name = git.text(
            catalog.vault, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}"
        )
    prefix = name.lower()[:ID_CHARS]
    made = [
        CommitItem(owner, commit, part.branch)
        for owner in (catalog.sessions_with_commit(prefix) if prefix else ())
        for part in owner.parts
        for commit in part.commits
        if any(known.startswith(prefix) for known in (commit.id, *commit.was))
    ]
    if len({one.id for one in made}) > 1:
        raise VaultError(f"several commits start with {prefix}; type more of the id")
    best = min(made, key=lambda one: one.session.by_hand, default=None)
    return _with_its_agent(catalog, best) if best and best.session.by_hand else best


def _with_its_agent(catalog: Catalog, made: CommitItem) -> CommitItem:
    """A person often commits what an agent wrote. Then the request behind it is the agent's."""
    for session in catalog.sessions_at(catalog.latest_paths_on(made.branch)):
        for part in session.parts:
            asked = [turn for turn in part.turns if turn.request and turn.time <= made.commit.time]
            uncommitted = set(part.files).difference(*(commit.files for commit in part.commits))
            if part.branch == made.branch and asked and uncommitted & set(made.commit.files):
                return CommitItem(session, made.commit._replace(turn=asked[-1].number), made.branch)
    return made


def session_id_of(item: Item) -> str:
    """The session that an item is, or comes from."""
    if isinstance(item, Candidate):
        return item.session
    return item.id if isinstance(item, Session) else item.session.id


def short_id(catalog: Catalog, full: str) -> str:
    """The shortest readable prefix that names one session."""
    size = full.find(":") + 9
    while size < len(full) and not catalog.is_unique_prefix(full[:size], full):
        size += 5
    return full if full.startswith(f"{BY_HAND}:") or len(full) < size + 8 else full[:size]
