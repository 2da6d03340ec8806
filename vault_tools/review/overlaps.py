"""The rules and decisions in force that a new one may replace."""

from vault_tools.memory import promoted
from vault_tools.memory.promoted import Promoted
from vault_tools.system import text
from vault_tools.wiki import note_text
from vault_tools.wiki.targets import Wiki
from vault_tools.work import overlap
from vault_tools.work.items import (
    Item,
    ThreadItem,
)

MAX_SHOWN = 3


class Overlaps:
    def __init__(self, wiki: Wiki) -> None:
        in_force = promoted.in_force(wiki.entries + wiki.private)
        self.old = [entry for entry in in_force if entry.kind in ("decision", "preference")]
        self.texts = list(map(statement, self.old))

    def of(self, item: Item, title: str) -> list[Promoted]:
        """The closest first."""
        if not self.old:
            return []
        said = note_text.of(item)
        new = said.decisions if isinstance(item, ThreadItem) else [f"{title}. {said.body}"]
        places = (place for one in new for place in overlap.overlapping(one, self.texts))
        others = (self.old[place] for place in dict.fromkeys(places))
        return [entry for entry in others if entry.source != item.id][:MAX_SHOWN]


def statement(entry: Promoted) -> str:
    """A rule is its first paragraph; a decision's title says more than that."""
    repeats = text.comparable(entry.text).startswith(text.comparable(entry.name)[:30])
    return entry.text if entry.kind == "preference" or repeats else f"{entry.name}. {entry.text}"


def name_of(entry: Promoted) -> str:
    """As `--supersedes` takes it."""
    return entry.source or entry.path
