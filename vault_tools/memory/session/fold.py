"""Folding a session's new events into its note.

The note names the last event it holds, so one atomic write moves both. Whatever a kill
interrupts is simply done again by the next reader.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress

from vault_tools import failures, files, notes
from vault_tools.capture import journal
from vault_tools.capture.events import Event
from vault_tools.memory import candidates
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.todos import TodoList
from vault_tools.memory.session.writer import Scribe
from vault_tools.notes import Note, Unreadable
from vault_tools.vault import Vault

_TORN = "an event was cut short, by a kill or a full disk, and is lost"


def digest(lines: Iterable[bytes], start: str = "") -> str:
    """A hash chain over events, which an audit computes again."""
    for line in lines:
        start = hashlib.sha256(start.encode() + line).hexdigest()[:16]
    return start


def fold(catalog: Catalog, name: str) -> None:
    vault = catalog.vault
    with journal.lock(vault):
        data = files.read(journal.path(vault, name))
    lines = [line for line in data.split(b"\n") if line]
    if first := next(filter(None, map(journal.decode, lines)), None):
        path = catalog.locate(first["session"]) or new_path(vault, first["session"], first["time"])
        try:
            with catalog.changing(path):
                while not _update(catalog, path, first, lines):
                    pass  # A person saved the note meanwhile: start again from their version.
        except Unreadable:  # The catalog reports it; its events wait until it is mended.
            catalog.read(path)
            return
    elif lines:
        _report(vault, _TORN)
    with journal.lock(vault):
        path = journal.path(vault, name)
        if not os.path.exists(path) or os.path.getsize(path) == len(data):
            files.remove(journal.marker(vault, name))


def new_path(vault: Vault, session: str, time: str) -> str:
    return vault.private(f"sessions/{time[:7].replace('-', '/')}/{journal.key(session)}.md")


def _new_note(vault: Vault, event: Event) -> Note:
    from vault_tools import render

    runtime = event["session"].partition(":")[0]
    values = {"id": event["session"], "runtime": runtime, "date": event["time"][:10]}
    note = Note()
    note.body = render.render_anyway(vault, "session", values)
    note.set(
        format=notes.FORMAT, id=event["session"], runtime=runtime, branch=event.get("branch", "")
    )
    note.set(started=event["time"], updated=event["time"], status="waiting", turns=0, events=0)
    note.set(head="", process="", journal="")
    return note


def _update(catalog: Catalog, path: str, first: Event, lines: list[bytes]) -> bool:
    vault, data = catalog.vault, notes.read(path)
    session = Session(notes.parse(data) if data else _new_note(vault, first), path)
    mark = f'{{"id":"{session.cursor}"'.encode()
    done = next((i for i in range(len(lines), 0, -1) if lines[i - 1].startswith(mark)), 0)
    todos = TodoList()
    for line in lines[:done]:
        if b'"event":"todo' in line and (event := journal.decode(line)):
            todos.update(event)
        elif b'"event":"prompt"' in line:
            todos.update({"event": "prompt"})
    scribe, folded = Scribe(session, todos), []
    # A journal that has lost its end still holds events that the note has. Ids rise with time.
    since = session.cursor if not done and first["id"] == session.origin else ""
    for line in lines[done:]:
        if not (event := journal.decode(line)):
            _report(vault, _TORN)
        elif event["id"] > since:
            if event.get("said"):
                with suppress(Unreadable):  # The catalog reports that note.
                    if made := candidates.add(vault, event, scribe.last_report()):
                        catalog.read(made)
            scribe.write(event)
            session.cursor = event["id"]
            folded.append(line)
    if folded:
        note = session.note
        state = (session.cursor, digest(folded, session.digest), first["id"], session.last_work)
        note.set(
            branch=session.outline.first_branch, started=session.started, updated=session.updated
        )
        note.set(events=note.number("events") + len(folded), journal=" ".join(state).strip())
        note.body = session.outline.text()
        if len(new := note.text().encode()) > notes.MAX_BYTES:
            cause = f"the note of {session.id} is full; start a new session"
            _report(vault, cause)
            return True
        if not files.write(path, new, expect=data):
            return False
    catalog.put_session(session)
    return True


def _report(vault: Vault, cause: str) -> None:
    if cause not in (logged for _, logged in failures.recent(vault)[-1:]):
        failures.log(vault, cause)
