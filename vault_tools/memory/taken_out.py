"""Taking words that a person removed from a session's note out of what had copied them."""

from contextlib import suppress

from vault_tools.capture import events
from vault_tools.capture.events import GONE, Event
from vault_tools.formats.reformatting import has_lost_words
from vault_tools.memory import candidates, removals, scan
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.model import Session
from vault_tools.runtimes.raw import Kind
from vault_tools.system import files
from vault_tools.system.errors import Unreadable


def of_copies(catalog: Catalog, session: Session, changes: dict[bytes, bytes]) -> None:
    """Update the candidates, and call for `erasure/leftovers.py`."""
    files.touch(catalog.vault.leftovers_mark)
    for old_line, new_line in changes.items():
        old, new = events.decode(old_line), events.decode(new_line)
        assert old and new
        with suppress(Unreadable):  # The catalog reports that note.
            if old.kind == Kind.ANSWER:
                _withdraw_context(catalog, session, old, new)
            elif not _is_being_forgotten(old, new):
                of_candidates(catalog, old, new)


def _is_being_forgotten(old: Event, new: Event) -> bool:
    """Return whether `forget` made the change. It needs the candidate until it has finished."""
    was_reworded = "also" in new.fields  # One that was deleted whole is emptied.
    return was_reworded and new.text.count(GONE) > old.text.count(GONE)


def _withdraw_context(catalog: Catalog, session: Session, old: Event, new: Event) -> None:
    """Take a report out of the candidates that replied to it, if they quote a lost word."""
    for candidate in catalog.candidates_of(session.id):
        quoted = candidate.context.rstrip("…")
        if quoted and old.text.startswith(quoted) and has_lost_words(quoted, new.text):
            candidates.withdraw(candidate.path, (), context=True)
            scan.take_in(catalog, candidate.path)


def of_candidates(catalog: Catalog, old: Event, new: Event) -> None:
    """Count a request for what it says now, and no longer for the feedback that it has lost."""
    for kind, said in old.statements:
        if (kind, said) in new.statements:
            continue
        for candidate in catalog.candidates_like(said):
            if old.id in candidate.seen and candidate.is_said_by(kind, said):
                _withdraw(catalog, candidate, old.id)
    for kind, said in new.statements:
        if (kind, said) not in old.statements:
            saying = candidates.Saying(new, kind, said, "", 0)
            path = candidates.add(catalog.vault, saying, catalog.candidates_like)
            if path:
                scan.take_in(catalog, path)


def _withdraw(catalog: Catalog, candidate: Candidate, event_id: str) -> None:
    if candidate.seen != [event_id]:
        candidates.withdraw(candidate.path, [event_id], context=False)
    elif candidate.review != "promoted":  # That one backs a rule, until it is forgotten.
        removals.remove(catalog.vault, candidate.path)
    scan.take_in(catalog, candidate.path)
