"""Taking a template out of the first sessions that it opened.

It is known for a template only once it has opened several. Until then it was stored as the
person's own words, and its orders as their feedback.
"""

from contextlib import suppress
from functools import partial

from vault_tools.capture import events, own_words
from vault_tools.capture.events import Event
from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import taken_out
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session import outline
from vault_tools.memory.session.model import Session
from vault_tools.system import files
from vault_tools.system.errors import Unreadable


def mend(catalog: Catalog, path: str, prompt: Event, of_template: set[str]) -> None:
    """Take the sentences with some checksums out of a session's first request and its feedback.

    The note at `path` is changed as a person would change it, so the journal then follows.
    """
    own = []
    for kind, said in prompt.statements:
        if own_words.parted(said, of_template).own:
            own.append([kind, said])
    with suppress(Unreadable, files.InUse):  # The template's next use tries again.
        taken_out.of_candidates(catalog, prompt, prompt.changed(feedback="", said="", also=own))
        notes.update(path, partial(_without_template, prompt, of_template))


def _without_template(prompt: Event, of_template: set[str], note: Note) -> Note | None:
    """Return a note with only the person's words as its goal, unless they have edited that."""
    session = Session(note)
    request = own_words.parted(prompt.text, of_template).request
    for section in session.outline.find(outline.GOAL):
        if notes.unquote(section.lines) == prompt.text != request:
            section.lines = notes.quote(request)
            session.goal_sums.append(events.checksum(request))
            note = session.note_with_new_body()
            note.set(goals=" ".join(session.goal_sums))
            return note
    return None
