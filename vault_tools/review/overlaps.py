"""The rules and decisions in force that a new one may replace."""

from vault_tools.formats import markdown
from vault_tools.memory import promoted
from vault_tools.memory.promoted import Promoted
from vault_tools.system import text
from vault_tools.wiki import note_text
from vault_tools.wiki.targets import Wiki
from vault_tools.work import overlap, wording
from vault_tools.work.items import (
    Item,
    ThreadItem,
)

MAX_SHOWN = 3


class Overlaps:
    """The rules and decisions in force, with which items are compared."""

    def __init__(self, wiki: Wiki) -> None:
        in_force = promoted.in_force(wiki.entries + wiki.private)
        self.old = [entry for entry in in_force if entry.kind in ("decision", "preference")]
        self.texts = [statement(entry) for entry in self.old]

    def of(self, item: Item, title: str) -> list[Promoted]:
        """Return the few that are about the same thing as an item, the closest first.

        Only what each one concludes is compared, since any two long texts share some words.
        """
        if not self.old:
            return []
        said = note_text.of(item)
        if isinstance(item, ThreadItem):
            statements = list(said.decisions)
        elif item.note_kind == "preference":
            statements = [text.line(" ".join(markdown.first_paragraph(said.body)))]
        else:
            statements = [title]
        others = [entry for entry in self.old if entry.source != item.id]
        conclusions = [_conclusion(entry) for entry in others]
        positions: list[int] = []
        for new in statements:
            positions += overlap.overlapping(new, conclusions)
        named = [at for at, entry in enumerate(others) if name_of(entry) == item.replaces]
        return [others[position] for position in dict.fromkeys(named + positions)][:MAX_SHOWN]


def _conclusion(entry: Promoted) -> str:
    """Return a rule, or a decision's title. A title such as "ADR 7" gives way to the text."""
    if entry.kind == "preference" or len(wording.subjects(entry.name)) < overlap.FEWEST_SHARED:
        return statement(entry)
    return entry.name


def statement(entry: Promoted) -> str:
    """Return what a rule or a decision says.

    That is its first paragraph, after a decision's title if the paragraph does not repeat that.
    """
    repeats_title = text.comparable(entry.text).startswith(text.comparable(entry.name)[:30])
    if entry.kind == "preference" or repeats_title:
        return entry.text
    return f"{entry.name}. {entry.text}"


def keeps_private(older: Promoted | None, kind: str | None) -> bool:
    """Return whether a note of some kind stays private, because it replaces a private rule."""
    return older is not None and older.private and kind == "preference"


def fields(entry: Promoted) -> dict[str, str]:
    """Return an older rule or decision as JSON."""
    return {"id": name_of(entry), "path": entry.path, "text": statement(entry)}


def name_of(entry: Promoted) -> str:
    """Return the name by which `--supersedes` finds it."""
    return entry.source or entry.path
