"""Feedback candidates: one note for each thing the user corrected, preferred or validated."""

import hashlib
from typing import Any

from vault_tools import clock, files, notes, text
from vault_tools.capture import feedback
from vault_tools.memory import tombstones
from vault_tools.memory.session.outline import Outline
from vault_tools.notes import Note, Unreadable
from vault_tools.vault import Vault

KINDS = ("correction", "preference", "validation")
CONTEXT = "In reply to"
CONTEXT_CHARS = 300


class Candidate:
    def __init__(self, note: Note, path: str) -> None:
        self.note, self.path = note, path
        self.id, self.kind = note.get("id"), note.get("kind").lower()
        if not self.id or self.kind not in KINDS:
            raise Unreadable(f"it needs an `id`, and a `kind` among {', '.join(KINDS)}")
        said, *others = Outline(note.body, "").sections
        self.text = notes.unquote(said.lines)
        context = [line for s in others if s.name.lower() == CONTEXT.lower() for line in s.lines]
        self.context = notes.unquote(context)
        self.count = note.number("count") or 1
        self.session = note.get("session")
        self.updated = clock.normal(note.get("updated"), clock.stamp(0))
        self.review = note.get("review").lower() or "pending"


def load(path: str) -> Candidate:
    return Candidate(notes.parse(notes.read(path)), path)


def _identify(event: dict[str, Any], report: str) -> str:
    key = feedback.gist(event["said"])
    if event["feedback"] == "validation" and len(key.split()) < 3:
        key += report  # "Perfect." means something new each time.
    return "fb-" + hashlib.sha256(key.encode()).hexdigest()[:10]


def add(vault: Vault, event: dict[str, Any], report: str) -> str | None:
    """Make or count up the candidate of a prompt event. Folding an event twice counts it once."""
    name = _identify(event, report)
    if tombstones.has(vault, name):
        return None
    path = vault.private(f"feedback/{name}.md")
    while True:
        if data := notes.read(path):
            note = notes.parse(data)
        else:
            note = Note("\n".join(notes.quote(event["said"])) + "\n")
            if report and event["feedback"] != "preference":
                context = "\n".join(notes.quote(text.cut(report, CONTEXT_CHARS)))
                note.body += f"\n## {CONTEXT}\n\n{context}\n"
            note.set(format=notes.FORMAT, id=name, kind=event["feedback"], review="pending")
            note.set(
                session=event["session"], branch=event.get("branch", ""), started=event["time"]
            )
        seen = note.get("seen").split()
        if event["id"] in seen:
            return path
        updated = max(clock.normal(note.get("updated")), event["time"])
        note.set(updated=updated, count=note.number("count") + 1)
        note.set(seen=" ".join([*seen, event["id"]][-200:]))
        if files.write(path, note.text().encode(), expect=data):
            return path
