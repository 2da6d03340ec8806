"""Folding a session's new events into its note.

The note names the last event it holds, so one atomic write moves both. Whatever a kill
interrupts is simply done again by the next reader.
"""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from vault_tools import failures
from vault_tools.capture import events, journal
from vault_tools.capture.events import Event
from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import candidates, scan
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.todos import TodoList
from vault_tools.memory.session.turn_writer import drop_middle_turns
from vault_tools.memory.session.writer import Writer
from vault_tools.runtimes.raw import Kind
from vault_tools.system import files
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault

_TORN = "an event was cut short, by a kill or a full disk, and is lost"


def digest(lines: Iterable[bytes], start: str = "") -> str:
    """A hash chain over events, which an audit computes again."""
    for line in lines:
        start = hashlib.sha256(start.encode() + line).hexdigest()[:16]
    return start


def fold(catalog: Catalog, name: str) -> None:
    """`name` is the journal's."""
    vault, journal_path = catalog.vault, journal.path(catalog.vault, name)
    with journal.lock(vault):
        data = files.read(journal_path)
    lines = journal.lines(data)
    if first := next(filter(None, map(events.decode, lines)), None):
        path = scan.locate(catalog, first.session) or new_path(vault, first.session, first.time)
        try:
            with scan.own_write(catalog, path):
                _update(catalog, path, first, lines)
        except Unreadable:  # The catalog reports it; its events wait until it is mended.
            scan.take_in(catalog, path)
            return
        except files.InUse:  # No failure: its events wait likewise.
            catalog.see_in_use(path)
            return
    elif lines:
        failures.log_once(vault, _TORN)
    with journal.lock(vault):
        if not os.path.exists(journal_path) or os.path.getsize(journal_path) == len(data):
            files.remove(journal.marker(vault, name))


def new_path(vault: Vault, session: str, time: str) -> str:
    return vault.private(f"sessions/{time[:7].replace('-', '/')}/{journal.key(session)}.md")


def _new_note(vault: Vault, first: Event) -> Note:
    from vault_tools import render

    runtime = first.session.partition(":")[0]
    values = {"id": first.session, "runtime": runtime, "date": first.time[:10]}
    note = Note()
    note.body = render.render_anyway(vault, "session", values)
    note.set(format=notes.FORMAT, id=first.session, runtime=runtime, branch=first.branch)
    note.set(started=first.time, updated=first.time, status="waiting")
    return note


def _update(catalog: Catalog, path: str, first: Event, lines: list[bytes]) -> None:
    versions: list[Session] = []  # More than one if a person saves the note meanwhile.

    def with_events(note: Note) -> Note | None:
        session = Session(note if note.text() else _new_note(catalog.vault, first), path)
        versions.append(session)
        if not _write_new_events(catalog.vault, session, first, lines, partial(_count, catalog)):
            return None
        if (excess := _excess(session)) > 0:
            cause = f"the note of {session.id} is full; its middle turns are only in its journal"
            failures.log_once(catalog.vault, cause)
            has_room = drop_middle_turns(session, excess + notes.MAX_BYTES // 10)
            if not has_room and _excess(session) > 0:
                raise Unreadable(f"it would be larger than {notes.MAX_BYTES:,} bytes")
        return session.note_after_folding()

    notes.update(path, with_events)
    catalog.put_session(versions[-1])


def _excess(session: Session) -> int:
    return len(session.note_after_folding().text().encode()) - notes.MAX_BYTES


def folded(vault: Vault, note: bytes, lines: list[bytes]) -> bytes:
    """What some events make of a note, or of none. Nothing is written, and no feedback counted."""
    if not (first := next(filter(None, map(events.decode, lines)), None)):
        return note
    session = Session(notes.parse(note) if note else _new_note(vault, first))
    is_changed = _write_new_events(vault, session, first, lines, count=lambda _: None)
    return session.note_after_folding().text().encode() if is_changed else note


def taken(session: Session, data: bytes) -> bytes:
    """The part of a journal that its note holds."""
    lines = journal.lines(data)
    return b"\n".join(lines[: _count_taken(session, lines)])


def _count_taken(session: Session, lines: list[bytes]) -> int:
    mark = f'{{"id":"{session.cursor}"'.encode()
    return next((i for i in range(len(lines), 0, -1) if lines[i - 1].startswith(mark)), 0)


def _write_new_events(
    vault: Vault,
    session: Session,
    first: Event,
    lines: list[bytes],
    count: Callable[[candidates.Saying], None],
) -> bool:
    """False if there were none."""
    done = _count_taken(session, lines)
    writer, new_lines = Writer(session, _todos_after(lines[:done])), []
    # A journal that has lost its end still holds events that the note has. Ids rise with time.
    since = session.cursor if not done and first.id == session.first_event else ""
    for line in lines[done:]:
        if not (event := events.decode(line)):
            failures.log_once(vault, _TORN)
        elif event.id > since:
            for kind, said in event.statements:
                count(candidates.Saying(event, kind, said, *writer.turns.last_report()))
            writer.write(event)
            session.cursor = event.id
            new_lines.append(line)
    if new_lines:
        session.digest, session.first_event = digest(new_lines, session.digest), first.id
        session.event_count += len(new_lines)
    return bool(new_lines)


def _count(catalog: Catalog, saying: candidates.Saying) -> None:
    with suppress(Unreadable):  # The catalog reports that note.
        if path := candidates.add(catalog.vault, saying, catalog.candidates_like):
            scan.take_in(catalog, path)


def _todos_after(lines: list[bytes]) -> TodoList:
    todos = TodoList()
    about_todos, prompt = journal.mark(Kind.TODO).rstrip(b'"'), journal.mark(Kind.PROMPT)
    for line in lines:
        if about_todos in line and (event := events.decode(line)):
            todos.update(event)
        elif prompt in line:
            todos.start_turn()
    return todos
