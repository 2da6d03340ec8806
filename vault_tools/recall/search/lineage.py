"""Which wiki note came from what, and what it supersedes; and the order that this gives to hits."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from vault_tools.formats import notes
from vault_tools.memory import items, promoted
from vault_tools.memory.promoted import Promoted
from vault_tools.recall.search.documents import Document
from vault_tools.system import files
from vault_tools.vault import Vault

IS, CAME_FROM, SUPERSEDES = "is", "came from", "supersedes"
MAX_RANGE = 5000  # Turns. A person may have typed any range.
_TELLTALES = ("memory_id", "<!-- vault-memory", "supersedes", *promoted.RETIRED)


class Link(NamedTuple):
    """From a note, or a section appended to one. Names are digests: nothing has redacted them."""

    relation: str
    target: str
    path: str
    title: str
    source: str  # With the title, it is how others name this note.
    retired: bool


class Found(NamedTuple):
    document: Document
    passage: str
    superseded_by: str | None  # A note's path; empty if it only says itself that it is retired.


def links(vault: Vault, path: str) -> Iterator[Link]:
    for entry in _entries(vault, path):
        titles = promoted.linked_titles(entry.supersedes)
        ids = re.sub(r"\[\[.*?\]\]", " ", entry.supersedes).split()
        targets = {
            IS: [] if entry.appended else [path],
            CAME_FROM: [name for source in entry.sources for name in _ids_within(source.id)],
            SUPERSEDES: [*titles, *ids],
        }
        own = (path, _digest(entry.title), _digest(entry.source), entry.retired)
        for relation, names in targets.items():
            yield from (Link(relation, _digest(name), *own) for name in names)


def _ids_within(source: str) -> list[str]:
    """Hits name single turns, so a range is spelled out. One from 0 stands for memos alone."""
    session, numbers = items.turn_range(source)
    if not session or 0 in numbers:
        return [source]
    return [f"{session}#{number}" for number in numbers[:MAX_RANGE]]


def _entries(vault: Vault, path: str) -> list[Promoted]:
    """A note that a person wrote may supersede another too."""
    content = files.decode(files.read(vault.inside(path), promoted.MAX_BYTES))
    if not any(word in content.lower() for word in _TELLTALES):
        return []
    entries = list(promoted.read(vault, path))
    if all(entry.appended for entry in entries):
        note = notes.Note(content, lenient=True)
        supersedes, retired = note.get("supersedes"), promoted.is_retired(note)
        title = promoted.title_of(path)
        entries.append(Promoted(path, "note", title, "", "", "", supersedes, retired))
    return entries


def _digest(name: str) -> str:
    return hashlib.sha256(name.lower().encode(errors="replace")).hexdigest()[:16]


class Lineage:
    def __init__(self, links_to: Callable[[str, str], list[Link]]) -> None:
        """`links_to` gives the links that have a relation and a target."""
        self._links_to = links_to

    def superseded_by(self, document: Document) -> str | None:
        """What was promoted more than once is superseded when all of its notes are."""
        if document.kind == "wiki":
            title = _digest(promoted.title_of(document.path))
            unmarked = Link(IS, "", document.path, title, "", retired=False)
            made = self._links_to(IS, _digest(document.path)) or [unmarked]
        else:
            never_promoted = Link(IS, "", "", "", _digest(document.id), retired=False)
            made = self._notes_from(document.id, document.session) or [never_promoted]
        successors = [self._successor(note) for note in made]
        return None if None in successors else successors[0]

    def ordered(
        self, ranked: Iterable[Document], match_in: Callable[[str], Document | None]
    ) -> Iterator[Document]:
        """The best of each session. A note that matches goes above its sources and forerunners."""
        shown: set[object] = set()

        def with_betters(document: Document) -> Iterator[Document]:
            if (key := document.session or document) in shown:
                return
            shown.add(key)
            made = (note.path for note in self._notes_from(document.id, document.session))
            for path in (self.superseded_by(document), *made):
                if path and (better := match_in(path)):
                    yield from with_betters(better)
            yield document

        for document in ranked:
            yield from with_betters(document)

    def _notes_from(self, *sources: str) -> list[Link]:
        each = (self._links_to(CAME_FROM, _digest(source)) for source in sources if source)
        return [link for found in each for link in found]

    def _successor(self, note: Link) -> str | None:
        for name in (note.source, note.title):
            for link in self._links_to(SUPERSEDES, name):
                if (link.path, link.title) != (note.path, note.title):
                    return link.path
        return "" if note.retired else None
