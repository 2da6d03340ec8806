"""The review inbox: a note in the vault, since Obsidian cannot see `.memory/`.

Only a line that starts with a checkbox is a tick. Stored text stands in a quote or after a label,
so it cannot start a line.
"""

import os
import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

from vault_tools import clock, files, git, notes, text
from vault_tools import vault as vaults
from vault_tools.capture import events
from vault_tools.errors import VaultError
from vault_tools.install import exclude
from vault_tools.memory import backlog, items, promoted, scrub, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.session.model import Session
from vault_tools.vault import Vault
from vault_tools.wiki import drafts, promote

MAX_ITEMS = 30
HEADER = """\
---
vault_memory: inbox
---
Tick **Promote** or **Dismiss**. Change the title, the kind or the quoted wording first if you like.
Your next commit carries out the ticks, and so does `vault-memory review --apply`.
Git ignores this note. Kinds: decision, preference, skill, note.

"""
_EMPTY = "*Nothing awaits review.*\n"
_MARK = re.compile(r"(?m)^<!-- item (\S+) (\w+) (\w+) -->")
_BOX = re.compile(r"(?im)^[-*+] +\[(.?)\] +(promote|dismiss)\b.*\n?")
_FIELD = re.compile(r"(?im)^(?:[-*+] +)?(title|kind|context) ?:(.*)\n?")


class Card:
    """One `##` section of the inbox. With no `id`, it is a person's own."""

    def __init__(self, content: str) -> None:
        self.text = content.rstrip() + "\n\n"
        mark = _MARK.search(content)
        self.id = unquote(mark[1]) if mark else ""
        self.ticks = {action.lower() for box, action in _BOX.findall(content) if box.strip()}
        self.fields = {key.lower(): value.strip() for key, value in _FIELD.findall(content)[::-1]}
        rest = _FIELD.sub("", _BOX.sub("", _MARK.sub("", content.partition("\n")[2])))
        self.wording = notes.unquote(rest.split("\n"))
        self.reworded = bool(mark and mark[2] != events.checksum(self.wording))
        self.edited = not mark or mark[3] != _sum(content)


def _sum(content: str) -> str:
    return events.checksum(" ".join(_MARK.sub("", content).split()))


def _card(vault: Vault, item: Candidate | Session) -> str:
    said = drafts.mapped(drafts.substance(item), partial(drafts.safe, vault))
    heading = drafts.label(item).capitalize()
    wording = notes.quote(said["body"] or "\n".join(said["decisions"]))
    context = text.line(said["context"] or said["goal"], 300)
    lines = [f"## {text.line(drafts.safe(vault, heading))}, {clock.day(item.updated)}", ""]
    lines += ["- [ ] Promote", "- [ ] Dismiss", "", f"Title: {drafts.title(vault, item)}"]
    lines += [f"Kind: {drafts.kind(item)}", *[f"Context: {context}"] * bool(context), "", *wording]
    content = "\n".join(lines) + "\n\n"
    sums = f"{events.checksum(Card(content).wording)} {_sum(content)}"
    return f"{content}<!-- item {promoted.encoded(item.id)} {sums} -->\n\n"


def path(vault: Vault) -> str:
    return vault.in_wiki(vault.settings.inbox)


def _read(vault: Vault) -> tuple[bytes, str, list[Card]]:
    if git.tracked(vault, path(vault)):  # Its ticks would be someone else's.
        raise VaultError(f"git tracks {path(vault)}, so it is not used; `git rm --cached` it")
    data = files.read(vault.inside(path(vault)))
    try:
        content = files.decode(data, "strict")
    except UnicodeError:
        raise VaultError(f"{path(vault)} is not UTF-8; save it as UTF-8") from None
    if content.strip() and "vault_memory" not in content and not _MARK.search(content):
        raise VaultError(
            f"{path(vault)} is a note of yours; rename it, or change the setting `inbox`"
        )
    header, *sections = re.split(r"(?m)^(?=## )", content.replace(_EMPTY, ""))
    # A card ends at its mark. What follows is a person's own.
    pieces = (piece for s in sections for piece in re.split(r"(?ms)\A(.*?^<!-- item .*?-->)", s))
    sections = [piece.lstrip("\n") for piece in pieces if piece.strip()]
    return data, header.rstrip() + "\n\n" if header.strip() else HEADER, list(map(Card, sections))


def forget(vault: Vault, phrases: list[str], changed: str = "") -> None:
    """Bring each worktree's inbox in line. The card of the session `changed` starts afresh."""
    others = (vaults.find(root) for root in git.worktrees(vault) if os.path.isdir(root))
    for tree in {tree.root: tree for tree in (*others, vault) if tree}.values():
        if tree.home == vault.home and exists(tree):
            refresh(tree, phrases, changed)


def refresh(vault: Vault, forgotten: list[str] | None = None, changed: str = "") -> int:
    """Write the inbox, keeping what a person changed. Returns how many items it lists."""
    exclude.update(vault, add=[path(vault)])
    while True:
        data, header, cards = _read(vault)
        with store.opened(vault) as found:
            pending = set(found.column("SELECT id FROM notes WHERE review = 'pending'"))
            fresh = {item.id: _card(vault, item) for item in backlog.queue(found, MAX_ITEMS)}
        fresh = dict(list(fresh.items())[:MAX_ITEMS])
        kept = [card for card in cards if not card.id or card.id in pending - {changed}]
        sections = [card.text if card.edited else fresh.get(card.id, "") for card in kept]
        sections += [new for name, new in fresh.items() if name not in {card.id for card in kept}]
        content = "".join(sections)
        if forgotten is not None:  # The context of an edited card may be from a forgotten session.
            known = {line for card in fresh.values() for line in card.split("\n")}
            lines = (row for row in content.split("\n") if row[:8] != "Context:" or row in known)
            content = scrub.text("\n".join(lines), forgotten)
        listed = len(_MARK.findall(content))
        new = (header + _EMPTY * (not listed) + content).encode()
        if new == data or files.write(vault.inside(path(vault)), new, expect=data):
            return listed


def exists(vault: Vault) -> bool:
    return os.path.isfile(os.path.join(vault.root, path(vault)))


def apply(vault: Vault) -> list[dict[str, str]]:
    """Carry out the ticks. Each result has an `action`: promoted, dismissed or left."""
    if not exists(vault):
        raise VaultError("there is no inbox yet; run `vault-memory review --note`")
    results = [
        result
        for card in _read(vault)[2]
        if card.id and card.ticks
        for result in _carry_out(vault, card)
    ]
    refresh(vault)
    return results


def _carry_out(vault: Vault, card: Card) -> Iterator[dict[str, str]]:
    title, kind = card.fields.get("title", ""), card.fields.get("kind", "").lower()
    result = {"id": card.id, "title": title}
    try:
        with store.opened(vault) as found:
            if not found.rows("SELECT 1 FROM notes WHERE id = ? AND review = 'pending'", card.id):
                return
            if card.ticks == {"dismiss"}:
                backlog.dismiss(found, items.find(found, card.id))
        if len(card.ticks) > 1:
            raise VaultError("both boxes are ticked")
        if card.ticks == {"dismiss"}:
            yield result | {"action": "dismissed"}
        elif kind and kind not in promote.KINDS:
            raise VaultError(f"its kind must be one of {', '.join(promote.KINDS)}")
        else:
            order = promote.Order(kind or None, title, card.wording if card.reworded else None)
            yield result | {
                "action": "promoted",
                "path": promote.promote(vault, card.id, order).path,
            }
    except VaultError as error:
        yield result | {"action": "left", "reason": str(error)}


def message(result: dict[str, str]) -> str:
    name = f"“{result['title']}”" if result["title"] else result["id"]
    if result["action"] == "left":
        return text.line(f"Left {name} in the inbox: {result['reason']}")
    return text.line(f"Promoted to {result['path']}" if "path" in result else f"Dismissed {name}")
