"""Adding one transcript at a time to memory."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from vault_tools.capture import events, journal, pauses
from vault_tools.importing import dedupe, discover, paused
from vault_tools.importing.dedupe import Gaps, Held
from vault_tools.importing.origins import Origins
from vault_tools.importing.place import Project
from vault_tools.memory import store, tombstones
from vault_tools.memory.session import model
from vault_tools.memory.session.model import Session
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import RawEvent
from vault_tools.runtimes.transcript import Transcript
from vault_tools.system import process
from vault_tools.system.deadline import NEVER
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault

BATCH = 500


@dataclass
class Result:
    """`status` is new, extended, unchanged, forgotten, off, running, empty, skipped or failed."""

    source: str
    id: str = ""
    status: str = "failed"
    started: str = ""
    requests: int = 0
    events: int = 0
    unreadable_lines: int = 0
    turns_left_out: int = 0
    turns_while_off: int = 0
    problem: str = ""


def identify(vault: Vault, transcript: Transcript) -> str:
    return events.session_id(vault, transcript.runtime.name, transcript.session)


class Importer:
    def __init__(self, project: Project, notes: Callable[[str], str | None], dry_run: bool) -> None:
        self.project, self.vault, self.notes, self.dry_run = project, project.vault, notes, dry_run
        self.origins = Origins(self.vault)
        self.pauses = pauses.History(self.vault)
        self.held: dict[str, Held] = {}

    def _note(self, name: str) -> Session | None:
        path = self.notes(name)
        return model.load(self.vault.private(path)) if path else None

    def claim_held(self, transcripts: list[Transcript], search: bool) -> None:
        """What was captured or forgotten keeps its turns, whichever copy of them is read first."""
        copying = [one for one in transcripts if one.head.copies_sessions]
        if search and copying:
            starts, given = {one.started for one in copying}, {one.session for one in copying}
            others = discover.own(self.project, {one.runtime for one in copying})
            copying += [one for one in others if one.started in starts and one.session not in given]
        if len(copying) < 2:
            return
        for transcript in copying:
            name = identify(self.vault, transcript)
            with suppress(OSError, Unreadable):
                paired = None
                if not tombstones.has(self.vault, name):
                    held = Held(self.vault, name, self._note(name))
                    if not held.requests:
                        continue
                    paired = held.pair(transcript.events())
                prompts = (event for event in transcript.events() if isinstance(event, raw.Prompt))
                for index, prompt in enumerate(prompts):
                    if paired is None or index in paired:
                        self.origins.claim(name, prompt)

    def add(self, transcript: Transcript) -> Result:
        result = Result(
            transcript.path, identify(self.vault, transcript), started=transcript.started
        )
        try:
            result.status = self._add(transcript, result)
        except Unreadable as error:
            result.problem = f"the note of {result.id} cannot be read ({error}); mend it first"
        except sqlite3.Error as error:
            result.problem = f"cannot be read as a client's database: {error}"
        except FileNotFoundError:
            result.problem = "it was deleted during the import"
        result.unreadable_lines = transcript.unreadable
        if not self.dry_run:
            self.origins.save()
            if result.events:
                store.fold_session(self.vault, result.id, NEVER)
        return result

    def _add(self, transcript: Transcript, result: Result) -> str:
        name = result.id
        if tombstones.has(self.vault, name):
            return "forgotten"
        note = self._note(name)
        live = bool(note and note.status != "ended" and process.running(note.process))
        if note and live and note.status == "working":  # Its hooks are about to record the rest.
            return "running"
        if name not in self.held:
            self.held[name] = Held(self.vault, name, note)
        held = self.held[name]
        known, latest = bool(note or held.updated), held.updated
        last = self._write(name, self._missing(transcript, held, result))
        if not last and not known and result.turns_while_off:
            return "off"
        if not last:
            return "unchanged" if known or transcript.talks else "empty"
        if not live:
            end = raw.End()
            end.time, end.branch = last.time, last.branch
            if last.time < latest:
                end.time, end.branch = latest, note.head if note else ""
            self._write(name, iter([end]))
        return "extended" if known else "new"

    def _missing(self, transcript: Transcript, held: Held, result: Result) -> Iterator[RawEvent]:
        """The events that memory lacks. They are counted in `result` as they go by."""

        def own_events() -> Iterator[RawEvent]:
            return self.origins.originals(result.id, transcript.events())

        paired = held.pair(own_events()) if held.requests else set()
        if paired is None:
            return
        large = transcript.size > dedupe.SESSION_BYTES // 2
        dropped = dedupe.overflow(own_events()) if large else range(0)
        result.turns_left_out = len(set(dropped) - paired)
        off = paused.during(self.pauses, result.id, transcript)
        placed = self.project.place(paused.without_paused(own_events(), off), transcript.folder)
        gaps = Gaps(held, paired, dropped, off, transcript.head.dated)
        for event in gaps.events(placed):
            held.learn(event)
            result.events += 1
            if isinstance(event, raw.Prompt):
                result.requests += 1
            yield event
        result.turns_while_off = gaps.turns_while_off

    def _write(self, name: str, new: Iterator[RawEvent]) -> RawEvent | None:
        """Returns the last event. One batch at a time: a command's output may be large."""
        last = None

        def remembered(event: RawEvent) -> RawEvent:
            nonlocal last
            return (last := event)

        for first in (stream := map(remembered, new)):
            if not self.dry_run:
                journal.record(self.vault, name, chain([first], islice(stream, BATCH)))
        return last
