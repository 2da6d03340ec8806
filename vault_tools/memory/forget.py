"""Forgetting one item wherever its text is, and choosing what is old enough to go."""

import os
from collections.abc import Callable, Iterator

from vault_tools import files, notes
from vault_tools.capture import journal
from vault_tools.capture.events import Event
from vault_tools.errors import VaultError
from vault_tools.memory import candidates, database, items, promoted, scan, scrub, tombstones
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.items import Item, Report
from vault_tools.memory.session import fold, outline
from vault_tools.memory.session.lines import Turn, turn_span
from vault_tools.memory.session.model import Session, useful
from vault_tools.notes import Note
from vault_tools.raw import Kind
from vault_tools.vault import Vault

# A shorter sentence ("Perfect.") is erased where it was said, not wherever those words occur.
MIN_SCRUBBED = 16


def erase(catalog: Catalog, doomed: list[Item], *, pruning: bool = False) -> list[str]:
    """Erase items and, unless `pruning`, copies of their text in other notes.

    Returns their sentences, which the caller erases from the inbox.
    """
    vault, phrases = catalog.vault, list[str]()
    for item in doomed:
        if isinstance(item, Session):
            _forget_session(catalog, item, pruning)
        elif isinstance(item, Report):
            phrases += _forget_report(catalog, item)
        elif isinstance(item, Candidate):
            # What was only pruned may be said again, and count.
            if not pruning or item.review != "pending":
                tombstones.add(vault, item.id)
            phrases += [] if pruning else _unsay(catalog, item)
            _remove_with_copies(item.path, item.id)
        else:
            raise VaultError(f"a commit cannot be forgotten alone; forget {item.session.id}")
    phrases = sorted({p for p in phrases if len(p) >= MIN_SCRUBBED}, key=len, reverse=True)
    for path in _files(vault, "sessions", "feedback", "journal", "runs"):
        if path.endswith(".tmp"):  # Left by a kill.
            files.remove(path)
        elif phrases and path.endswith(".jsonl"):
            scrub.events(vault, path, phrases)
        elif phrases:
            scrub.note(path, phrases)
    index = vault.private(database.SEARCH_FILE)
    with files.locked(f"{index}.lock", database.INDEX_WAIT):
        database.discard(index)
    scan.refresh(catalog)
    return phrases


def _files(vault: Vault, *tops: str) -> Iterator[str]:
    for top in tops:
        for folder, _, names in os.walk(vault.private(top)):
            paths = (os.path.join(folder, name) for name in names)
            yield from (path for path in paths if not os.path.islink(path))


def _remove_with_copies(path: str, name: str) -> None:
    """Sync services make copies beside a note, under a longer name."""
    files.remove(path)
    for other in files.names(os.path.dirname(path)):
        if other.startswith(name):
            files.remove(os.path.join(os.path.dirname(path), other))


def _forget_session(catalog: Catalog, session: Session, pruning: bool) -> None:
    vault, name = catalog.vault, journal.key(session.id)
    tombstones.add(vault, session.id)
    if not pruning:
        _withdraw(catalog, {event.id for event in journal.read(vault, session.id)}, session.id)
    with journal.lock(vault):
        files.remove(journal.path(vault, name))
        files.remove(journal.marker(vault, name))
    if not pruning or catalog.problems():
        _remove_with_copies(session.path, name)
    files.remove(session.path)


def _withdraw(catalog: Catalog, events: set[str], session: str = "") -> None:
    """Take some events out of the candidates. One that was said nowhere else goes with them."""
    for candidate in catalog.candidates():
        gone = events.intersection(candidate.seen)
        first_said_there = bool(session) and candidate.session == session
        if first_said_there:  # Without a journal, that is all we know.
            gone.update(candidate.seen[:1])
        if not gone and not first_said_there:
            continue
        if gone.issuperset(candidate.seen):
            _remove_with_copies(candidate.path, candidate.id)
        else:
            candidates.withdraw(candidate.path, gone)


def _forget_report(catalog: Catalog, report: Report) -> list[str]:
    vault, (session, turn) = catalog.vault, report
    _rewrite_turn(session.path, turn.number, lambda old: Turn(old.number, old.time, open=old.open))
    events = _events_of(journal.read(vault, session.id), turn)
    ids = {event.id for event in events}
    _withdraw(catalog, ids)
    # A person may have reworded the note since, so the journal's own words count too.
    texts = [words for event in events for words in (event.text, event.said) if words]
    scrub.events(vault, journal.path(vault, journal.key(session.id)), texts, ids)
    return [*texts, turn.request, turn.report]


def _events_of(events: list[Event], turn: Turn) -> list[Event]:
    """A turn's prompt and answer: by its number, or by its time if the journal has gaps."""
    turns: list[list[Event]] = []
    for event in events:
        answers = event.kind == Kind.ANSWER and turns and turns[-1][-1].kind == Kind.PROMPT
        if answers:
            turns[-1].append(event)
        elif event.kind in (Kind.PROMPT, Kind.ANSWER) and useful(event.text):
            turns.append([event])
    timely = [each for each in turns if each[0].time == turn.time]
    numbered = [each for each in turns[turn.number - 1 : turn.number] if each in timely]
    return [event for each in numbered or timely for event in each]


def _rewrite_turn(path: str, number: int, change: Callable[[Turn], Turn]) -> None:
    def rewritten(note: Note) -> Note:
        session = Session(note)
        for turn in (turn for turn in session.every_turn if turn.number == number):
            for section in session.outline.find(outline.TURNS):
                if span := turn_span(section.lines, number):
                    section.lines[span] = [*change(turn)._replace(is_goal=False).lines(), ""]
                    if turn.is_goal:
                        session.outline.lines(outline.GOAL, section.branch).clear()
        session.outline.drop_if_empty(outline.GOAL)
        return session.note_with_new_body()

    notes.update(path, rewritten)


def _unsay(catalog: Catalog, candidate: Candidate) -> list[str]:
    """Erase a candidate from the requests that held it. Returns each wording that it had."""
    seen, wordings = candidate.seen, [candidate.text]
    for path in _files(catalog.vault, "journal"):
        data = files.read(path)
        for event in journal.decoded(data) if any(name.encode() in data for name in seen) else ():
            if event.id in seen and (said := event.said):
                wordings.append(said)
                scrub.events(catalog.vault, path, [said], [event.id])
                if len(said) < MIN_SCRUBBED:
                    _unsay_in_note(catalog, event)
    return wordings


def _unsay_in_note(catalog: Catalog, prompt: Event) -> None:
    def unsaid(turn: Turn) -> Turn:
        return turn._replace(request=scrub.text(turn.request, [prompt.said]))

    if session := catalog.session(prompt.session):
        for turn in session.every_turn:
            if turn.time == prompt.time and prompt.said in turn.request:
                _rewrite_turn(session.path, turn.number, unsaid)


def find(catalog: Catalog, name: str) -> Item:
    """Also a session whose note was deleted by hand, since its journal still holds it all."""
    try:
        return items.find(catalog, name)
    except VaultError:
        named = [orphan for orphan in orphans(catalog) if orphan.id.startswith(name)]
        if len(named) != 1:
            raise
        return named[0]


def orphans(catalog: Catalog) -> Iterator[Session]:
    """Sessions whose note was deleted by hand, as far as their journals tell."""
    known = {journal.key(name) for name in catalog.paths_by_id()}
    known.update(journal.pending(catalog.vault))
    for path in _files(catalog.vault, "journal"):
        if path.endswith(".jsonl") and os.path.basename(path)[:-6] not in known:
            events = journal.decoded(files.read(path))
            if events and not scan.locate(catalog, events[0].session):
                note = Note()
                note.set(format=notes.FORMAT, id=events[0].session, updated=events[-1].time)
                yield Session(note, fold.new_path(catalog.vault, events[0].session, events[0].time))


def backing(catalog: Catalog, item: Item) -> list[str]:
    """The wiki notes that were promoted from an item, from a part of it, or from its session."""
    said = list(catalog.candidates())
    sources = {item.id, *(candidate.id for candidate in said if candidate.session == item.id)}
    if isinstance(item, Report):
        sources |= {item.session.id, *(c.id for c in said if c.text in item.turn.request)}
    made = promoted.everything(catalog)
    return sorted({n.path for n in made if n.source in sources or _session(n.source) == item.id})


def _session(source: str) -> str:
    return source.rpartition("#")[0]


def stale(catalog: Catalog, before: str, *, everything: bool) -> tuple[list[Item], int]:
    """(the items older than a time, how many more were spared)."""
    old: list[Item] = [*catalog.older_than(before)]
    old += (session for session in orphans(catalog) if session.updated < before)
    if everything:
        return old, 0
    sources = {entry.source for entry in promoted.everything(catalog)}
    spared = sources | set(map(_session, sources))
    spared.update(catalog.pending_ids())
    spared.update(said.session for said in catalog.candidates() if said.id in sources)
    doomed = [item for item in old if item.id not in spared]
    return doomed, len(old) - len(doomed)
