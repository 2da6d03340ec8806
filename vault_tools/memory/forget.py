"""Forgetting one item wherever its text is, and choosing what is old enough to go."""

import os
from collections.abc import Iterator

from vault_tools import files, notes
from vault_tools.capture import journal
from vault_tools.capture.events import Event
from vault_tools.errors import VaultError
from vault_tools.memory import database, promoted, scrub, tombstones
from vault_tools.memory.candidates import CONTEXT, Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.items import Item, Report
from vault_tools.memory.session import fold, lines, outline
from vault_tools.memory.session.lines import Turn
from vault_tools.memory.session.model import Session, useful
from vault_tools.memory.session.outline import Outline
from vault_tools.notes import Note
from vault_tools.vault import Vault

# A shorter sentence ("Perfect.") is erased where it was said, not wherever those words occur.
MIN_SCRUBBED = 16


def forget(found: Catalog, items: list[Item], *, pruning: bool = False) -> list[str]:
    """Erase items and, unless `pruning`, copies of their text in other notes.

    Returns their sentences, which the caller erases from the inbox.
    """
    vault, phrases = found.vault, list[str]()
    for item in items:
        if isinstance(item, Session):
            _forget_session(found, item, pruning)
        elif isinstance(item, Report):
            phrases += _forget_report(found, item)
        elif isinstance(item, Candidate):
            # What was only pruned may be said again, and count.
            if not pruning or item.review != "pending":
                tombstones.add(vault, item.id)
            phrases += [] if pruning else _unsay(found, item)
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
    found.refresh()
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


def _forget_session(found: Catalog, session: Session, pruning: bool) -> None:
    vault, name = found.vault, journal.key(session.id)
    tombstones.add(vault, session.id)
    if not pruning:
        _withdraw(found, {event["id"] for event in journal.read(vault, session.id)}, session.id)
    with journal.lock(vault):
        files.remove(journal.path(vault, name))
        files.remove(journal.marker(vault, name))
    if not pruning or found.problems():
        _remove_with_copies(session.path, name)
    files.remove(session.path)


def _withdraw(found: Catalog, events: set[str], session: str = "") -> None:
    """Take some events out of the candidates. One that was said nowhere else goes with them."""
    for said in found.feedback():
        seen = said.note.get("seen").split()
        # Without a journal, all we know is that it was first said in this session.
        gone = events.intersection(seen) | set(seen[:1] if said.session == session else ())
        if not gone and said.session != session:
            continue
        if not (rest := [event for event in seen if event not in gone]):
            _remove_with_copies(said.path, said.id)
            continue
        if seen[0] in gone:  # What it replied to is from there.
            body = Outline(said.note.body, "")
            body.sections = [section for section in body.sections if section.name != CONTEXT]
            said.note.body = body.text()
            said.note.set(session="", branch="")
        said.note.set(seen=" ".join(rest), count=max(said.count - len(gone), 1))
        files.write(said.path, said.note.text().encode())


def _forget_report(found: Catalog, report: Report) -> list[str]:
    vault, (session, turn) = found.vault, report
    _rewrite_turn(session, turn._replace(request="", report=""))
    events = _events_of(journal.read(vault, session.id), turn)
    ids = {event["id"] for event in events}
    _withdraw(found, ids)
    # A person may have reworded the note since, so the journal's own words count too.
    texts = [event[key] for event in events for key in ("text", "said") if key in event]
    scrub.events(vault, journal.path(vault, journal.key(session.id)), texts, ids)
    return [*texts, turn.request, turn.report]


def _events_of(events: list[Event], turn: Turn) -> list[Event]:
    """A turn's prompt and answer: by its number, or by its time if the journal has gaps."""
    turns: list[list[Event]] = []
    for event in events:
        answers = event["event"] == "answer" and turns and turns[-1][-1]["event"] == "prompt"
        if answers:
            turns[-1].append(event)
        elif event["event"] in ("prompt", "answer") and useful(event.get("text", "")):
            turns.append([event])
    timely = [each for each in turns if each[0]["time"] == turn.time]
    numbered = [each for each in turns[turn.number - 1 : turn.number] if each in timely]
    return [event for each in numbered or timely for event in each]


def _rewrite_turn(session: Session, turn: Turn) -> None:
    for section in session.outline.find(outline.TURNS):
        if span := lines.turn_span(section.lines, turn.number):
            section.lines[span] = [*turn._replace(is_goal=False).lines(), ""]
            if turn.is_goal:
                session.outline.lines(outline.GOAL, section.branch).clear()
    session.outline.drop_if_empty(outline.GOAL)
    session.note.body = session.outline.text()
    files.write(session.path, session.note.text().encode())


def _unsay(found: Catalog, candidate: Candidate) -> list[str]:
    """Erase a candidate from the requests that held it. Returns each wording that it had."""
    seen, wordings = candidate.note.get("seen").split(), [candidate.text]
    for path in _files(found.vault, "journal"):
        data = files.read(path)
        lines = data.split(b"\n") if any(name.encode() in data for name in seen) else []
        for event in filter(None, map(journal.decode, lines)):
            if event["id"] in seen and (said := event.get("said")):
                wordings.append(said)
                scrub.events(found.vault, path, [said], [event["id"]])
                if len(said) < MIN_SCRUBBED:
                    _unsay_in_note(found, event)
    return wordings


def _unsay_in_note(found: Catalog, event: Event) -> None:
    for session in found.sessions("SELECT path FROM notes WHERE id = ?", event["session"]):
        for turn in session.turns:
            if turn.time == event["time"] and event["said"] in turn.request:
                request = scrub.text(turn.request, [event["said"]])
                _rewrite_turn(session, turn._replace(request=request))


def orphans(found: Catalog) -> Iterator[Session]:
    """Sessions whose note was deleted by hand, as far as their journals tell."""
    known = {journal.key(name) for name in found.column("SELECT id FROM notes")}
    known.update(journal.pending(found.vault))
    for path in _files(found.vault, "journal"):
        if path.endswith(".jsonl") and os.path.basename(path)[:-6] not in known:
            events = list(filter(None, map(journal.decode, files.read(path).split(b"\n"))))
            if events and not found.locate(events[0]["session"]):
                note = Note()
                note.set(format=notes.FORMAT, id=events[0]["session"], updated=events[-1]["time"])
                yield Session(note, fold.new_path(found.vault, note.get("id"), events[0]["time"]))


def backing(found: Catalog, item: Item) -> list[str]:
    """The wiki notes that were promoted from an item, from a part of it, or from its session."""
    said = list(found.feedback())
    sources = {item.id, *(candidate.id for candidate in said if candidate.session == item.id)}
    if isinstance(item, Report):
        sources |= {item.session.id, *(c.id for c in said if c.text in item.turn.request)}
    made = promoted.everything(found)
    return sorted({n.path for n in made if n.source in sources or _session(n.source) == item.id})


def _session(source: str) -> str:
    return source.rpartition("#")[0]


def stale(found: Catalog, before: str, *, everything: bool) -> tuple[list[Item], int]:
    """(the items older than a time, how many more were spared)."""
    old = "SELECT path FROM notes WHERE sort < ? AND review != 'problem' AND (kind = 'session') = ?"
    items: list[Item] = [*found.sessions(old, before, True), *found.candidates(old, before, False)]
    items += (session for session in orphans(found) if session.updated < before)
    if everything:
        return items, 0
    sources = {entry.source for entry in promoted.everything(found)}
    spared = sources | set(map(_session, sources))
    spared.update(found.column("SELECT id FROM notes WHERE review = 'pending'"))
    spared.update(said.session for said in found.feedback() if said.id in sources)
    doomed = [item for item in items if item.id not in spared]
    return doomed, len(items) - len(doomed)
