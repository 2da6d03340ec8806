"""What we write in the inbox: its instructions, a card for each item, todos, and the next block."""

import re
from functools import partial

from vault_tools.formats import notes
from vault_tools.language import WRITTEN, phrases
from vault_tools.language.phrases import Phrases
from vault_tools.memory.profiles import Profile
from vault_tools.memory.promoted import KINDS, Promoted
from vault_tools.recall.block import build
from vault_tools.review import cards, overlaps
from vault_tools.review.cards import Section
from vault_tools.review.overlaps import Overlaps
from vault_tools.system import clock, text
from vault_tools.system.deadline import Deadline
from vault_tools.vault import Vault
from vault_tools.wiki import note_text
from vault_tools.wiki.inert import safe
from vault_tools.work.items import (
    Item,
)

EMPTY = "*Nothing awaits review.*"
MAX_TODOS = 30
_UNPUBLISHED = {"publish": False, "draft": True}  # For Obsidian Publish, and for Quartz.
_FIRST_HEADER = (  # As the first release wrote it.
    "Tick **Promote** or **Dismiss**. "
    "Change the title, the kind or the quoted wording first if you like.",
    "Your next commit carries out the ticks, and so does `vault-memory review --apply`.",
)


def header(words: Phrases) -> str:
    instructions = (
        words(
            "Tick a box on each item. Change its title, kind or quoted wording first if you like."
        ),
        words("Ticks are carried out when an agent starts or ends a turn, and when you commit."),
        words("Git ignores this note. Kinds: {}.", ", ".join(map(words.phrase, KINDS))),
    )
    note = notes.Note("\n".join(instructions))
    note.set(**_UNPUBLISHED)
    return note.text().replace("---\n", "---\nvault_memory: inbox\n", 1)


def with_current_header(words: Phrases, top: str) -> str:
    """Return what stands before the first section: ours, or a person's marked as unpublished."""
    headers = [header(phrases.named(code)) for code in WRITTEN]
    ours = set(map(cards.plain, "\n".join(["", *headers, *_FIRST_HEADER]).split("\n")))
    if ours.issuperset(map(cards.plain, top.split("\n"))):
        return header(words)
    note = notes.Note(top, lenient=True)
    for name, value in _UNPUBLISHED.items():
        if f"{name}: {value}".lower() not in notes.split(top)[0].split("\n"):
            note.set(**{name: value})
    return note.text().rstrip("\n")


def card(vault: Vault, item: Item, in_force: Overlaps) -> Section:
    words = vault.words
    said, title = note_text.of(item).changed(partial(safe, vault)), note_text.title(vault, item)
    older, kind = in_force.of(item, title)[:1], item.note_kind
    boxes = [cards.PROMOTE]
    if kind == "preference":
        boxes.insert(0 if item.is_personal else 1, cards.PRIVATE)
    boxes += [cards.REPLACE, cards.DISMISS] if older else [cards.DISMISS]
    fields = {
        cards.TITLE: title,
        cards.KIND: words.phrase(kind),
        cards.CONTEXT: text.line(said.context or said.goal_beyond(title), 300),
        cards.OLDER: "".join(older_line(vault, one) for one in older),
    }
    label = text.line(safe(vault, item.label(words)))
    lines = [f"## {label[0].upper()}{label[1:]}, {clock.day(item.updated)}", ""]
    lines += [*(f"- [ ] {words.phrase(box)}" for box in boxes), ""]
    lines += [words("{}: ", words.phrase(name)) + value for name, value in fields.items() if value]
    lines += ["", *wording(vault, item)]
    section = Section(cards.ITEM, item.id, lines)
    section.shown_until = item.latest
    return section


def wording(vault: Vault, item: Item) -> list[str]:
    """Return the quoted lines of an item's card."""
    return notes.quote(note_text.of(item).changed(partial(safe, vault)).gist)


def problem_line(words: Phrases, problem: str) -> str:
    return words("{}: ", words.phrase(cards.PROBLEM)) + problem


def outlook(vault: Vault, branch: str, deadline: Deadline) -> list[Section]:
    """The open todos, and the block. Its own todos are no boxes, as ticks there would be lost."""
    asker = build.Asker(Profile(vault, ""), deadline=deadline, for_inbox=True)
    block, words = build.build(vault, asker, with_project_notes=False), vault.words
    told = re.sub(r"(?m)^- \[ \] ", "☐ ", safe(vault, block.text))
    told = re.sub(r"(?m)^#+ (.*)", r"**\1**", told)
    preview = [_heading(words, cards.PREVIEW), "", *notes.quote(told)]
    sections = [Section(cards.PREVIEW, "block", preview)]
    if todos := block.sections["open_todos"][:MAX_TODOS]:
        boxes = (f"- [ ] {todo_line(vault, todo)}" for todo in todos)
        sections.insert(0, Section(cards.TODOS, branch, [_heading(words, cards.TODOS), "", *boxes]))
    return sections


def older_line(vault: Vault, entry: Promoted) -> str:
    return text.line(safe(vault, overlaps.statement(entry)), 300)


def todo_line(vault: Vault, todo: str) -> str:
    return text.line(safe(vault, todo))


def kept(words: Phrases, origin: Section, lines: list[str]) -> Section:
    """What a person typed in a section that is gone or renewed."""
    body = re.sub(r"(?:\n[ \t>]*){3,}(?=\n)", "\n", "\n".join(lines)).strip("\n")
    return Section(cards.KEPT, origin.name, [_heading(words, cards.KEPT), "", *body.split("\n")])


def _heading(words: Phrases, role: str) -> str:
    return f"## {words.phrase(cards.HEADINGS[role])}"
