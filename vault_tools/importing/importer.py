"""Adding one transcript at a time to memory."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from vault_tools.capture import events, journal, process
from vault_tools.importing import dedupe, discover
from vault_tools.importing.dedupe import Held
from vault_tools.importing.origins import Origins
from vault_tools.importing.place import Project
from vault_tools.memory import store, tombstones
from vault_tools.memory.session import model
from vault_tools.memory.session.model import Session
from vault_tools.notes import Unreadable
from vault_tools.runtimes.reader import Event
from vault_tools.runtimes.transcript import Transcript
from vault_tools.vault import Vault

BATCH = 500


@dataclass
class Outcome:
    """`status` is new, extended, unchanged, forgotten, running, empty, skipped or failed."""

    source: str
    id: str = ""
    status: str = "failed"
    started: str = ""
    requests: int = 0
    events: int = 0
    unreadable_lines: int = 0
    turns_left_out: int = 0
    problem: str = ""


def identify(vault: Vault, transcript: Transcript) -> str:
    return events.session_id(vault, transcript.runtime, transcript.native)


class Importer:
    def __init__(self, project: Project, notes: Callable[[str], str | None], dry_run: bool) -> None:
        self.project, self.vault, self.notes, self.dry_run = project, project.vault, notes, dry_run
        self.origins = Origins(self.vault)
        self.held: dict[str, Held] = {}

    def _note(self, name: str) -> Session | None:
        path = self.notes(name)
        return model.load(self.vault.private(path)) if path else None

    def claim_held(self, transcripts: list[Transcript], search: bool) -> None:
        """What was captured or forgotten keeps its turns, whichever copy of them is read first."""
        claude = [one for one in transcripts if one.runtime == "claude"]
        starts = {one.started for one in claude}
        if search and claude:
            given = {one.native for one in claude}
            others = discover.own(self.project, discover.claude_files())
            claude += [one for one in others if one.started in starts and one.native not in given]
        for transcript in claude if len(claude) > 1 else ():
            name = identify(self.vault, transcript)
            with suppress(OSError, Unreadable):
                paired = None
                if not tombstones.has(self.vault, name):
                    held = Held(self.vault, name, self._note(name))
                    if not held.requests:
                        continue
                    paired = held.pair(transcript.events())
                prompts = (event for event in transcript.events() if event["event"] == "prompt")
                for index, prompt in enumerate(prompts):
                    if paired is None or index in paired:
                        self.origins.claim(name, prompt)

    def add(self, transcript: Transcript) -> Outcome:
        outcome = Outcome(
            transcript.path, identify(self.vault, transcript), started=transcript.started
        )
        try:
            outcome.status = self._add(transcript, outcome)
        except Unreadable as error:
            outcome.problem = f"the note of {outcome.id} cannot be read ({error}); mend it first"
        except sqlite3.Error as error:
            outcome.problem = f"cannot be read as OpenCode's database: {error}"
        except FileNotFoundError:
            outcome.problem = "it was deleted during the import"
        outcome.unreadable_lines = transcript.unreadable
        if not self.dry_run:
            self.origins.save()
            if outcome.events:
                with store.opened(self.vault, only=outcome.id):
                    pass
        return outcome

    def _add(self, transcript: Transcript, outcome: Outcome) -> str:
        name = outcome.id
        if tombstones.has(self.vault, name):
            return "forgotten"
        note = self._note(name)
        status, head = (note.note.get(key) if note else "" for key in ("status", "head"))
        live = bool(note and status != "ended" and process.running(note.note.get("process")))
        if live and status == "working":  # Its hooks are about to record the rest of this turn.
            return "running"
        held = self.held.get(name) or self.held.setdefault(name, Held(self.vault, name, note))
        known, latest = bool(note or held.updated), held.updated
        paired = held.pair(self._own(name, transcript)) if held.requests else set()
        if paired is None:
            return "unchanged"
        large = transcript.size > dedupe.SESSION_BYTES // 2
        dropped = dedupe.overflow(self._own(name, transcript)) if large else range(0)
        outcome.turns_left_out = len(set(dropped) - paired)
        placed = self.project.place(self._own(name, transcript), transcript.folder)
        last: Event = {}

        def counted(new: Iterable[Event]) -> Iterator[Event]:
            for event in new:
                held.learn(event)
                outcome.requests += event["event"] == "prompt"
                outcome.events += 1
                last.update(time=event["time"], branch=event["branch"])
                yield event

        self._write(name, counted(held.missing(placed, paired, dropped, transcript.kind.dated)))
        if not last:
            return "unchanged" if known or transcript.talks else "empty"
        if not live:
            last |= {"time": latest, "branch": head} if last["time"] < latest else {}
            self._write(name, iter([{"event": "end", **last}]))
        return "extended" if known else "new"

    def _own(self, name: str, transcript: Transcript) -> Iterator[Event]:
        return self.origins.originals(name, transcript.events())

    def _write(self, name: str, new: Iterator[Event]) -> None:
        for first in new:
            if not self.dry_run:
                journal.record(self.vault, name, chain([first], islice(new, BATCH)))
