"""The review queue: drafts, feedback candidates, and one item for each piece of work."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import Self

from vault_tools.memory import drafts, items
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import ALL, Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import CommitItem, Report
from vault_tools.memory.lanes import Member
from vault_tools.memory.session import model
from vault_tools.memory.session.model import Session
from vault_tools.system.errors import Unreadable, VaultError
from vault_tools.vault import Vault
from vault_tools.work import stretches
from vault_tools.work.stretches import Stretch


class Piece:
    """A piece of work: a feature branch's sessions, or those on a trunk that carry one another on.

    Only the newest session is read until `stretches` is asked for.
    """

    def __init__(self, vault: Vault, members: list[Member], session: Session) -> None:
        """`members` are oldest first, and `session` is the last one's."""
        self._vault, self._members = vault, members
        self.session, self.path, self.updated = session, session.path, session.updated
        self.sessions = list(dict.fromkeys(member.session for member in members))

    @property
    def paths(self) -> list[str]:
        return [self._vault.private(member.path) for member in self._members]

    @classmethod
    def alone(cls, vault: Vault, session: Session) -> Self:
        """What one session ended on, whatever other sessions did."""
        last = Member(session.path, session.id, len(stretches.of(session)) - 1, is_last=True)
        return cls(vault, [last], session)

    @cached_property
    def id(self) -> str:
        """The newest session's; with its turns, if that session went on to other work."""
        is_last = self._members[-1].is_last
        return self.session.id if is_last or not self._whole else self._whole[-1].range_id

    @cached_property
    def _whole(self) -> list[Stretch]:
        loaded: dict[str, list[Stretch]] = {self._members[-1].path: stretches.of(self.session)}
        for path in {member.path for member in self._members} - set(loaded):
            with suppress(Unreadable):
                loaded[path] = stretches.of(model.load(self._vault.private(path)))
        places = ((loaded.get(member.path, []), member.position) for member in self._members)
        return [own[position] for own, position in places if position < len(own)]

    @property
    def is_due(self) -> bool:
        return any(stretch.is_due for stretch in self._whole)

    @cached_property
    def stretches(self) -> list[Stretch]:
        """Oldest first. Once a piece has been reviewed, only what is new, if anything is."""
        if not self.is_due:
            return self._whole
        rests = (stretch.unreviewed for stretch in self._whole)
        return [rest for rest in rests if not rest.is_empty]

    @property
    def latest(self) -> str:
        """The time of its newest turn or memo."""
        turns = [turn.time for stretch in self.stretches for turn in stretch.turns]
        memos = [memo.time for stretch in self.stretches for memo in stretch.memos]
        return max(turns + memos, default="")

    def cut_at(self, time: str) -> None:
        """Leave out later work, which someone who decided on it then had not seen."""
        earlier = (stretch.until(time) for stretch in self.stretches)
        self.stretches = [stretch for stretch in earlier if not stretch.is_empty]

    def was_promoted_as(self, source_id: str) -> bool:
        """Does a note with this source hold its work, and not other work of the same session?"""
        owner, numbers = items.turn_range(source_id)
        for stretch in self._whole:
            session, turns = stretch.session, stretch.turns
            if session.id == owner and any(turn.number in numbers for turn in turns):
                return True
            is_promoted = any(session.review_of(turn) == "promoted" for turn in turns)
            if session.id == source_id and (is_promoted or len(turns) == len(session.turns)):
                return True
        return False


Waiting = Draft | Candidate | Piece
Subject = Waiting | Report | CommitItem  # What an id names, for promotion.


def pending(catalog: Catalog, limit: int = ALL) -> Iterator[Waiting]:
    """Drafts, then rules by how often they were said, then work, then validations.

    The queries run now, and each note is read when its turn comes.
    """
    drafted = drafts.pending(catalog.vault)
    hidden = covered(catalog, drafted)
    most = ALL if limit == ALL else limit + len(hidden)
    queue: Iterator[Candidate | Piece] = chain(
        catalog.due_candidates(("correction", "preference"), most),
        _pieces(catalog.vault, catalog.lanes.due(most)),
        catalog.due_candidates(("validation",), most),
    )
    shown = chain(drafted, (item for item in queue if not hidden or item.id not in hidden))
    return shown if limit == ALL else islice(shown, limit)


def covered(catalog: Catalog, drafted: list[Draft]) -> set[str]:
    """The items that some drafts stand in for. They come back if their draft is dismissed."""
    names = {name for draft in drafted for name in draft.covers}
    due = (item for item in (waiting(catalog, name) for name in names) if item)
    listed = (item for item in due if not isinstance(item, Candidate) or item.is_worth_review)
    return names & {item.id for item in listed}


def behind(catalog: Catalog, draft: Draft) -> Iterator[Subject]:
    """What a draft was made from, as it stood then: later work still needs its review."""
    for name in draft.covers:
        with suppress(VaultError):  # It was pruned.
            item = find(catalog, name)
            if isinstance(item, Piece):
                item.cut_at(draft.updated)
            yield item


def _pieces(vault: Vault, each: list[list[Member]]) -> Iterator[Piece]:
    for members in each:
        with suppress(Unreadable):
            yield Piece(vault, members, model.load(vault.private(members[-1].path)))


def find(catalog: Catalog, name: str) -> Subject:
    """As `items.find`, but a session stands for the piece of work that it ended on."""
    if drafts.is_id(name):
        return drafts.find(catalog.vault, name)
    owner, numbers = items.turn_range(name)
    is_range = bool(owner) and not catalog.paths_of(name)
    item = items.find(catalog, name)
    if not isinstance(item, Session):
        return item
    own = stretches.of(item)
    if not is_range:
        return _piece(catalog, item, len(own) - 1)
    for position, stretch in enumerate(own):
        if any(turn.number in numbers for turn in stretch.turns):
            return _piece(catalog, item, position)
    raise VaultError(f"{item.id} has no such turns; see `vault-memory show {item.id}`")


def _piece(catalog: Catalog, session: Session, position: int) -> Piece:
    path = catalog.relative(session.path)
    is_last = position == len(stretches.of(session)) - 1
    alone = [Member(path, session.id, position, is_last)]
    whole = _pieces(catalog.vault, [catalog.lanes.piece_of(path, position) or alone])
    return next(whole, Piece(catalog.vault, alone, session))


def waiting(catalog: Catalog, name: str) -> Waiting | None:
    """What an id names, if it is still on the queue."""
    try:
        item = find(catalog, name)
    except VaultError:
        return None
    if isinstance(item, Draft):
        return item if item.is_pending else None
    if isinstance(item, Piece):
        return item if item.is_due else None
    return item if isinstance(item, Candidate) and item.review == "pending" else None


def waiting_as(catalog: Catalog, name: str) -> str:
    """The id by which it is there now, as a piece takes that of its newest session."""
    item = waiting(catalog, name)
    return item.id if item else ""


def short_id(catalog: Catalog, item: Waiting) -> str:
    """One that ends in a range of turns stays whole."""
    return item.id if "#" in item.id else items.short_id(catalog, item.id)


def ids(catalog: Catalog) -> set[str]:
    """The candidates that await review, and every session with a share in a piece that does."""
    return catalog.due_candidate_ids() | catalog.lanes.sessions_due()


def sharing(catalog: Catalog, item_ids: set[str]) -> set[str]:
    """Some items, and the sessions that share a piece of work with any of them."""
    paths = (path for item_id in item_ids for path in catalog.paths_of(item_id))
    return item_ids.union(*map(catalog.lanes.sessions_beside, paths))
