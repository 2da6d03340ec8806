"""Doing here what another machine has forgotten or pruned, with all that only we know of it."""

from collections.abc import Collection
from contextlib import suppress

from vault_tools.capture import journal
from vault_tools.erasure import erase, stale, targets
from vault_tools.erasure.kinds import TurnErasure
from vault_tools.erasure.origins import number_of
from vault_tools.erasure.stale import Old
from vault_tools.formats import notes
from vault_tools.memory import drafts, standing, tombstones
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import Report
from vault_tools.memory.session.model import Session
from vault_tools.memory.tombstones import FORGOT, PRUNED, TURN, Mark
from vault_tools.sync import layout
from vault_tools.sync.sessions import Version
from vault_tools.system import files
from vault_tools.system.errors import Unreadable, VaultError
from vault_tools.vault import Vault


def replay(catalog: Catalog, new: Collection[str]) -> None:
    """`new` are the names of some tombstones. Doing it again changes nothing."""
    if not new:
        return
    vault, wanted, pruned = catalog.vault, set(map(layout.stem, new)), list[Old]()
    present = [*catalog.paths_by_id(), *(one.id for one in drafts.everything(vault))]
    present += (orphan.id for orphan in stale.orphans(catalog))
    present += (said.session for said in catalog.candidates() if said.session)
    for name in dict.fromkeys(present):
        if not wanted.isdisjoint(tombstones.names_for(name).values()):
            for mark in tombstones.marks(vault, name):
                pruned += _replay_one(catalog, name, mark)
    if pruned:
        erase.prune(catalog, pruned)
    _remove_what_was_derived(catalog, wanted)


def _remove_what_was_derived(catalog: Catalog, wanted: set[str]) -> None:
    """Drafts and rules that another machine made from an item which had been forgotten here."""
    vault = catalog.vault
    made = [(draft.path, draft.sources) for draft in drafts.everything(vault)]
    made += [(kept.file, list(kept.rule.sources)) for kept in standing.kept(vault)]
    for path, sources in made:
        owners = (source.id.partition("#")[0] for source in sources)
        forgotten = (one for one in owners if tombstones.names_for(one)[FORGOT] in wanted)
        if any(not catalog.paths_of(one) for one in forgotten):
            files.remove(path)


def _replay_one(catalog: Catalog, name: str, mark: Mark) -> list[Old]:
    """Returns the item if it is to be pruned, which is quicker for many at once."""
    try:
        item = targets.find(catalog, name)
    except VaultError:  # It has gone with another.
        return []
    if not isinstance(item, Session | Candidate | Draft):
        return []
    if isinstance(item, Session) and not item.path:
        item = as_session(Version(journal=journal.data(catalog.vault, name))) or item
    if mark.how == TURN and isinstance(item, Session):
        _erase_turn(catalog, item, mark)
    elif mark.how == FORGOT and _takes(mark, item):
        erase.carry_out(catalog, item, targets.erasure(catalog, item))
    return [item] if mark.how == PRUNED and _takes(mark, item) else []


def _takes(mark: Mark, item: Old) -> bool:
    """A session that goes on after it was erased begins anew, and that is not taken."""
    if mark.how == PRUNED or isinstance(item, Draft):
        has_stood_still = isinstance(item, Session) and item.cursor in mark.details
        return has_stood_still or item.updated <= mark.time
    if mark.how != FORGOT or isinstance(item, Candidate):
        return mark.how == FORGOT
    # Another machine may have imported it for itself. A person's own day there is another matter.
    is_older = item.started < mark.time and not item.by_hand
    return item.first_event in mark.details or is_older


def _erase_turn(catalog: Catalog, session: Session, mark: Mark) -> None:
    number, *event_ids = mark.details or ("",)
    if event_ids and (timeline := journal.read(catalog.vault, session.id)):
        if number_here := number_of(timeline, event_ids):  # A merge may have renumbered it.
            number = str(number_here)
        else:  # Each machine may have imported it for itself, with other ids.
            event_ids = []
    for turn in session.every_turn:
        if turn.time == mark.time and str(turn.number) == number:
            report = Report(session, turn)
            erase.carry_out(catalog, report, TurnErasure(catalog, report, only=event_ids))


def is_erased(vault: Vault, session: Session) -> bool:
    return any(_takes(mark, session) for mark in tombstones.marks(vault, session.id))


def as_session(version: Version) -> Session | None:
    """Its id, its times and its first event: from its note, or failing that from its journal."""
    with suppress(Unreadable):
        return Session(notes.parse(version.note))
    if not (timeline := journal.decoded(version.journal)):
        return None
    note, first = notes.Note(), timeline[0]
    note.set(id=first.session, started=first.time, updated=timeline[-1].time)
    note.set(journal=f"{timeline[-1].id} - {first.id}")
    with suppress(Unreadable):
        return Session(note)
    return None
