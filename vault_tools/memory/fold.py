"""Folding a session's new events into its note.

The note names the last event it holds, so one atomic write moves both. Whatever a kill
interrupts is simply done again by the next reader.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress

from vault_tools import failures
from vault_tools.capture import events, journal
from vault_tools.capture.events import Event
from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import candidates, scan
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session import todos
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.turn_writer import drop_middle_turns
from vault_tools.memory.session.writer import Writer
from vault_tools.runtimes.raw import Kind
from vault_tools.system import files
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault

_TORN = "an event was cut short, by a kill or a full disk, and is lost"


def fold(catalog: Catalog, name: str) -> None:
    """Write the new events of the journal called `name` into its session's note."""
    vault = catalog.vault
    journal_path = journal.path(vault, name)
    with journal.lock(vault):
        data = files.read(journal_path)
    lines = journal.lines(data)
    first = _first_event(lines)
    if first:
        path = scan.locate(catalog, first.session) or new_path(vault, first.session, first.time)
        try:
            with scan.own_write(catalog, path):
                _update_note(catalog, path, first, lines)
        except Unreadable:  # The catalog reports the note. Its events wait until it is mended.
            scan.take_in(catalog, path)
            return
        except files.InUse:  # This is no failure. Its events wait until it is free.
            catalog.see_in_use(path)
            return
    elif lines:
        failures.log_once(vault, _TORN)
    with journal.lock(vault):
        # The session stays pending if an event has come in meanwhile.
        if not os.path.exists(journal_path) or os.path.getsize(journal_path) == len(data):
            files.remove(journal.marker(vault, name))


def folded(vault: Vault, note: bytes, lines: list[bytes]) -> bytes:
    """Return a note with a journal's new events folded in. An empty `note` starts a new one.

    Nothing is written to disk, and no feedback is counted.
    """
    first = _first_event(lines)
    if not first:
        return note
    session = Session(notes.parse(note) if note else _new_note(vault, first))
    if not _write_new_events(vault, session, first, lines, catalog=None):
        return note
    return session.note_after_folding().text().encode()


def taken(session: Session, data: bytes) -> bytes:
    """Return the part of a journal that its note already holds."""
    lines = journal.lines(data)
    return b"\n".join(lines[: _count_folded(session, lines)])


def digest(lines: Iterable[bytes], start: str = "") -> str:
    """Return a hash chain over a journal's lines, which an audit can compute again."""
    chain = start
    for line in lines:
        chain = hashlib.sha256(chain.encode() + line).hexdigest()[:16]
    return chain


def new_path(vault: Vault, session: str, time: str) -> str:
    """Return where the note belongs of a session that starts at `time`."""
    month = time[:7].replace("-", "/")
    return vault.private(f"sessions/{month}/{journal.key(session)}.md")


def _first_event(lines: list[bytes]) -> Event | None:
    for line in lines:
        event = events.decode(line)
        if event:
            return event
    return None


def _new_note(vault: Vault, first: Event) -> Note:
    from vault_tools import render

    runtime = first.session.partition(":")[0]
    values = {"id": first.session, "runtime": runtime, "date": first.time[:10]}
    note = Note()
    note.body = render.render_anyway(vault, "session", values)
    note.set(format=notes.FORMAT, id=first.session, runtime=runtime, branch=first.branch)
    note.set(started=first.time, updated=first.time, status="waiting")
    return note


def _update_note(catalog: Catalog, path: str, first: Event, lines: list[bytes]) -> None:
    """Fold new events into the note on disk, and enter the result in the catalog."""
    vault = catalog.vault
    versions: list[Session] = []  # There are several if a person saves the note meanwhile.

    def add_events(note: Note) -> Note | None:
        if not note.text():
            note = _new_note(vault, first)
        session = Session(note, path)
        versions.append(session)
        if not _write_new_events(vault, session, first, lines, catalog):
            return None
        _shrink_to_fit(vault, session)
        return session.note_after_folding()

    notes.update(path, add_events)
    catalog.put_session(versions[-1])


def _shrink_to_fit(vault: Vault, session: Session) -> None:
    """Drop turns from a note that has grown too large, and leave it some room to grow."""
    excess = _excess_bytes(session)
    if excess <= 0:
        return
    cause = f"the note of {session.id} is full; its middle turns are only in its journal"
    failures.log_once(vault, cause)
    has_room = drop_middle_turns(session, excess + notes.MAX_BYTES // 10)
    if not has_room and _excess_bytes(session) > 0:
        raise Unreadable(f"it would be larger than {notes.MAX_BYTES:,} bytes")


def _excess_bytes(session: Session) -> int:
    return len(session.note_after_folding().text().encode()) - notes.MAX_BYTES


def _count_folded(session: Session, lines: list[bytes]) -> int:
    """Count a journal's lines up to the last event that the note holds, or 0 if it has none."""
    last_folded = f'{{"id":"{session.cursor}"'.encode()
    for index in reversed(range(len(lines))):
        if lines[index].startswith(last_folded):
            return index + 1
    return 0


def _write_new_events(
    vault: Vault, session: Session, first: Event, lines: list[bytes], catalog: Catalog | None
) -> bool:
    """Write the events that a session lacks, and return whether there were any.

    Given a catalog, also count the feedback in them.
    """
    folded_count = _count_folded(session, lines)
    writer = Writer(session, todos.replay(lines[:folded_count]))
    newest_known = ""
    if not folded_count and first.id == session.first_event:
        # A journal that has lost its end still holds events that the note has. Ids rise with time.
        newest_known = session.cursor

    new_lines = []
    for line in lines[folded_count:]:
        event = events.decode(line)
        if not event:
            failures.log_once(vault, _TORN)
        elif event.id > newest_known:
            if catalog and event.statements:
                _count_feedback(catalog, event, writer)
            elif catalog and event.kind == Kind.WAKE and event.old:
                _withdraw_feedback(catalog, event.old, lines)
            writer.write(event)
            session.cursor = event.id
            new_lines.append(line)
    if not new_lines:
        return False
    session.digest = digest(new_lines, session.digest)
    session.first_event = first.id
    session.event_count += len(new_lines)
    return True


def _withdraw_feedback(catalog: Catalog, prompt_id: str, lines: list[bytes]) -> None:
    """Take a prompt that nobody typed out of the candidates that it has made or counted up."""
    start = f'{{"id":"{prompt_id}"'.encode()
    prompt = _first_event([line for line in lines if line.startswith(start)])
    if not prompt:
        return
    for _, said in prompt.statements:
        for candidate in list(catalog.candidates_like(said)):
            if candidate.seen == [prompt_id] and candidate.review == "pending":
                files.remove(candidate.path)
            elif prompt_id in candidate.seen:
                candidates.withdraw(candidate.path, [prompt_id], context=False)
            scan.take_in(catalog, candidate.path)


def _count_feedback(catalog: Catalog, prompt: Event, writer: Writer) -> None:
    """Make or count up a candidate for each statement in a prompt that is not yet written."""
    report, reply_to = writer.turns.last_report()
    for kind, said in prompt.statements:
        saying = candidates.Saying(prompt, kind, said, report, reply_to)
        with suppress(Unreadable):  # The catalog reports that note.
            path = candidates.add(catalog.vault, saying, catalog.candidates_like)
            if path:
                scan.take_in(catalog, path)
