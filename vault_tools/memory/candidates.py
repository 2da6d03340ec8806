"""Feedback candidates: one note for each thing the user corrected, preferred or validated."""

import hashlib
from collections.abc import Collection

from vault_tools import clock, notes, text
from vault_tools.capture import feedback
from vault_tools.capture.events import Event
from vault_tools.capture.feedback import standing
from vault_tools.errors import Unreadable
from vault_tools.memory import tombstones
from vault_tools.memory.session.outline import Outline
from vault_tools.notes import Note
from vault_tools.vault import Vault

KINDS = ("correction", "preference", "validation")
CONTEXT = "In reply to"
CONTEXT_CHARS = 300
MAX_SEEN = 200


class Candidate:
    def __init__(self, note: Note, path: str = "") -> None:
        self.path, self.body = path, note.body
        self.id, self.kind = note.get("id"), note.get("kind").lower()
        if not self.id or self.kind not in KINDS:
            raise Unreadable(f"it needs an `id`, and a `kind` among {', '.join(KINDS)}")
        said, *others = Outline(note.body, "").sections
        self.text = notes.unquote(said.lines)
        context = [line for s in others if s.name.lower() == CONTEXT.lower() for line in s.lines]
        self.context = notes.unquote(context)
        self.count = note.number("count") or 1
        self.seen = note.get("seen").split()  # The events where it was said.
        self.session, self.branch = note.get("session"), note.get("branch")  # Of the first.
        self.reply_to = note.number("reply_to")  # The turn, in that session, of its context.
        self.updated = clock.parse(note.get("updated"), clock.stamp(0))
        self.started = clock.parse(note.get("started"), self.updated)
        self.review = note.get("review").lower() or "pending"

    @property
    def is_worth_review(self) -> bool:
        """It would still be true next month, or had to be said again. Bare praise is neither."""
        if standing.outlasts(self.kind, self.text):
            return True
        return self.count > 1 and self.kind != "validation" and standing.names_a_subject(self.text)

    @property
    def rule(self) -> str:
        """Its text without the words that only led up to it."""
        return standing.as_rule(self.text)

    @property
    def is_personal(self) -> bool:
        """It is about how the agent talks to this person, and not about the project."""
        return self.kind != "validation" and standing.is_personal(self.text)


def load(path: str) -> Candidate:
    return Candidate(notes.load(path), path)


def _identify(prompt: Event, report: str) -> str:
    key = feedback.gist(prompt.said)
    if prompt.feedback == "validation" and len(key.split()) < 3:
        key += report  # "Perfect." means something new each time.
    return "fb-" + hashlib.sha256(key.encode()).hexdigest()[:10]


def add(vault: Vault, prompt: Event, report: str, reply_to: int) -> str | None:
    """Make or count up the candidate of a prompt. Folding an event twice counts it once."""
    name = _identify(prompt, report)
    if tombstones.has(vault, name):
        return None

    def counted(note: Note) -> Note | None:
        note = note if note.text() else _new_note(name, prompt, report, reply_to)
        seen = note.get("seen").split()
        if prompt.id in seen:
            return None
        note.set(
            updated=max(clock.parse(note.get("updated")), prompt.time),
            count=note.number("count") + 1,
            seen=" ".join([*seen, prompt.id][-MAX_SEEN:]),
        )
        return note

    notes.update(path := vault.private(f"feedback/{name}.md"), counted)
    return path


def _new_note(name: str, prompt: Event, report: str, reply_to: int) -> Note:
    note = Note("\n".join(notes.quote(prompt.said)) + "\n")
    if report and prompt.feedback != "preference":
        context = "\n".join(notes.quote(text.cut(report, CONTEXT_CHARS)))
        note.body += f"\n## {CONTEXT}\n\n{context}\n"
    note.set(format=notes.FORMAT, id=name, kind=prompt.feedback, review="pending")
    note.set(session=prompt.session, branch=prompt.branch, started=prompt.time)
    if CONTEXT in note.body:
        note.set(reply_to=reply_to)
    return note


def withdraw(path: str, events: Collection[str], *, context: bool) -> None:
    """Take out some of the times that it was said, and perhaps what it replied to."""

    def without(note: Note) -> Note:
        candidate = Candidate(note)
        rest = [event for event in candidate.seen if event not in events]
        first_is_gone = rest[:1] != candidate.seen[:1]
        if context or first_is_gone:
            body = Outline(note.body, "")
            body.sections = [s for s in body.sections if s.name.lower() != CONTEXT.lower()]
            note.body = body.text()
        if first_is_gone:
            note.set(session="", branch="")
        withdrawn = len(candidate.seen) - len(rest)
        note.set(seen=" ".join(rest), count=max(candidate.count - withdrawn, 1))
        return note

    notes.update(path, without)
