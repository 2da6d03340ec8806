"""The review inbox: a note in the vault, since Obsidian cannot see `.memory/`.

Whatever a person has typed in it stays in it, unless it has gone into a promoted note.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from vault_tools import __version__
from vault_tools.capture import events
from vault_tools.install import exclude
from vault_tools.language import phrases
from vault_tools.memory import store
from vault_tools.memory.catalog import Catalog
from vault_tools.review import cards, contents, seen, watch
from vault_tools.review.cards import Section
from vault_tools.review.overlaps import Overlaps
from vault_tools.review.seen import Seen
from vault_tools.system import files, git
from vault_tools.system.deadline import NEVER, Deadline
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.wiki.targets import Wiki
from vault_tools.work import queue
from vault_tools.work.items import (
    Item,
)

MAX_ITEMS = 30
MAX_NOTES = 100  # Of sessions and of candidates, how many are read to find those items.


class Outcomes:
    """What became of the ticks, by the names of their sections."""

    def __init__(self, sections: list[Section]) -> None:
        self.sections = sections  # As they were when their ticks were read.
        self.finished: set[str] = set()  # These cards go, or are written anew.
        self.used: dict[str, str] = {}  # The text that went into a note.
        self.problems: dict[str, str] = {}
        self.closed: set[str] = set()  # Todos, as they stood after their boxes.


def parse(vault: Vault, data: bytes) -> tuple[str, list[Section]]:
    name = seen.path(vault)
    content = files.decode_exactly(data, name)
    if content.strip() and "vault_memory" not in content and not re.search(cards.MARK, content):
        raise VaultError(f"{name} is a note of yours; rename it, or change the setting `inbox`")
    empty = set(map(cards.plain, phrases.spellings(contents.EMPTY)))
    lines = (line for line in content.split("\n") if cards.plain(line) not in empty)
    return cards.split("\n".join(lines))


def read(vault: Vault) -> list[Section]:
    name = seen.path(vault)
    if git.tracked(vault, name):  # Its ticks would be someone else's.
        raise VaultError(f"git tracks {name}, so it is not used; `git rm --cached` it")
    return parse(vault, files.read_whole(vault.inside(name), seen.MAX_BYTES))[1]


def keep_current(vault: Vault) -> None:
    """After a command has changed the queue. `review --note` says what is wrong, if anything."""
    if seen.exists(vault):
        with suppress(VaultError, OSError):
            refresh(vault)


def refresh(vault: Vault, deadline: Deadline = NEVER, outcomes: Outcomes | None = None) -> int:
    """Bring the inbox up to date, if it is not. Returns how many items it lists."""
    present, memory = read(vault), Seen(vault)
    exclude.update(vault, add=[seen.path(vault)])
    with store.opened(vault, deadline) as catalog:
        fresh = list(_cards(catalog, present, memory))
        touched = {one.name for one in present if one.role == cards.ITEM and _is_touched(one)}
        undecided = touched - outcomes.finished if outcomes else touched
        current_ids = {name: queue.waiting_as(catalog, name) for name in undecided}
    fresh += contents.outlook(vault, events.branch(vault), deadline)
    merger = _Merger(vault, fresh, current_ids, set(memory.lines), outcomes or Outcomes([]))
    files.update(place := vault.inside(seen.path(vault)), merger.merged, limit=seen.MAX_BYTES)
    content = files.decode(files.read(place))
    ours = {*merger.ours, *(cards.line_sum(line) for one in fresh for line in one.lines)}
    memory.lines = sorted(ours.intersection(map(cards.line_sum, content.split("\n"))))
    if outcomes and not merger.has_untried_ticks():
        memory.tried = events.checksum(content)
    memory.save()
    watch.start(vault)
    return sum(section.role == cards.ITEM for section in cards.split(content)[1])


def _is_touched(section: Section) -> bool:
    return bool(section.ticked) or section.is_edited


def _cards(catalog: Catalog, present: list[Section], memory: Seen) -> Iterator[Section]:
    """A card is written anew only if its item has changed, since that is the slow part."""
    vault, in_force = catalog.vault, Overlaps(Wiki(catalog))
    setting = f"{__version__} {vault.settings_file!r} {in_force.texts}"
    untouched = {
        one.name: one for one in present if one.role == cards.ITEM and not _is_touched(one)
    }
    before, memory.states = memory.states, {}
    for item in islice(queue.pending(catalog, MAX_NOTES), MAX_ITEMS):
        key, state = events.checksum(item.id), events.checksum(f"{setting} {_fingerprints(item)}")
        memory.states[key] = state
        old = untouched.get(item.id)
        card = old if old and before.get(key) == state else contents.card(vault, item, in_force)
        card.problem = old.problem if old else ""  # Why its tick was taken back.
        yield card


def _fingerprints(item: Item) -> list[int]:
    paths = item.paths
    return [files.fingerprint(os.lstat(path)) for path in paths if os.path.exists(path)]


class _Merger:
    """Puts fresh sections together with the note as it is at the moment of writing."""

    def __init__(
        self,
        vault: Vault,
        fresh: list[Section],
        current_ids: Mapping[str, str],
        ours: set[str],
        outcomes: Outcomes,
    ) -> None:
        self.vault, self.words = vault, vault.words
        self.fresh, self.current_ids, self.ours, self.outcomes = fresh, current_ids, ours, outcomes
        self.present: list[Section] = []

    def merged(self, data: bytes) -> bytes:
        header, self.present = parse(self.vault, data)
        for section in self.fresh:
            if problem := self.outcomes.problems.get(section.name):
                section.problem = contents.problem_line(self.words, problem)
        slots = {(one.role, one.name): [one.text()] for one in self.fresh}
        taken: set[tuple[str, str]] = set()
        top = [contents.with_current_header(self.words, header)]
        for section in self.present:
            key = (section.role, self._current_id(section))
            if key not in taken and self._stays(section):
                slots[key] = [self._with_problem(section).text()]
            else:
                top.append(self._typed_in(section))
            taken.add(key)
            slots.get(key, top).append(section.trailing)
        items = [part for (role, _), slot in slots.items() if role == cards.ITEM for part in slot]
        rest = [part for (role, _), slot in slots.items() if role != cards.ITEM for part in slot]
        parts = [*top, *(items or [self.words.phrase(contents.EMPTY)]), *rest]
        new = "\n\n".join(filter(None, parts)) + "\n"
        is_same = cards.sum_of(new.split("\n")) == cards.sum_of(files.decode(data).split("\n"))
        return data if is_same and data else new.encode()

    def _stays(self, section: Section) -> bool:
        """As the person left it: they have not finished with it, or we have not."""
        if section.role == cards.TODOS:
            return bool(set(section.ticked) - self.outcomes.closed)
        if section.role != cards.ITEM or section.name in self.outcomes.finished:
            return False
        return _is_touched(section) and bool(self._current_id(section))

    def _current_id(self, section: Section) -> str:
        """Empty if its item has left the queue."""
        return self.current_ids.get(section.name, section.name)

    def _with_problem(self, section: Section) -> Section:
        if problem := self.outcomes.problems.get(section.name):
            section.problem = contents.problem_line(self.words, problem)
        elif not section.ticked:
            section.problem = ""
        return section

    def _typed_in(self, section: Section) -> str:
        if section.role == cards.KEPT:
            return section.text()
        lines = section.typed(self.ours, self.outcomes.used.get(section.name, ""))
        return contents.kept(self.words, section, lines).text() if lines else ""

    def has_untried_ticks(self) -> bool:
        """A person may have ticked another box while the others were carried out."""
        return _ticks(self.present) != _ticks(self.outcomes.sections)


def _ticks(sections: list[Section]) -> list[tuple[str, list[str]]]:
    return [(section.name, section.ticked) for section in sections]
