"""Keeping drafts and candidates pointed at their turns, when a sync gives those new numbers."""

import re
from contextlib import suppress

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import drafts
from vault_tools.memory.catalog import Catalog
from vault_tools.system.errors import Unreadable


def follow(catalog: Catalog, session: str, new_numbers: dict[int, int]) -> None:
    """Change each reference to a session's turns. `new_numbers` gives them by their old."""

    def renumbered(item_id: str) -> str:
        owner, _, turns = item_id.rpartition("#")
        if owner != session:
            return item_id
        turns = re.sub(r"\d+", lambda old: str(new_numbers.get(int(old[0]), old[0])), turns)
        return f"{owner}#{turns}"

    for draft in drafts.everything(catalog.vault):
        sources = [one._replace(id=renumbered(one.id)) for one in draft.sources]
        if sources != draft.sources:
            written = [source.written() for source in sources]
            covers = [renumbered(item_id) for item_id in draft.covers]
            _set(draft.path, sources=written, covers=covers)
    for candidate in catalog.candidates_of(session):
        if candidate.reply_to in new_numbers:
            _set(candidate.path, reply_to=new_numbers[candidate.reply_to])


def _set(path: str, **values: notes.Value) -> None:
    def changed(note: Note) -> Note:
        note.set(**values)
        return note

    with suppress(Unreadable):
        notes.update(path, changed)
