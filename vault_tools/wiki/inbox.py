"""The review inbox: a note in the vault, since Obsidian cannot see `.memory/`."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial

from vault_tools import clock, failures, files, git, notes, spelling, text
from vault_tools import vault as vaults
from vault_tools.errors import VaultError
from vault_tools.install import exclude
from vault_tools.memory import backlog, items, promoted, queue, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.queue import Piece
from vault_tools.vault import Vault
from vault_tools.wiki import cards, promote, substance
from vault_tools.wiki.cards import MARK, Card, path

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


def _card(vault: Vault, item: Candidate | Piece) -> str:
    said = substance.of(item).changed(partial(substance.safe, vault))
    heading = substance.label(item).capitalize()
    lines = [f"## {text.line(substance.safe(vault, heading))}, {clock.day(item.updated)}", ""]
    lines += ["- [ ] Promote", "- [ ] Dismiss", ""]
    lines += [f"Title: {substance.title(vault, item)}", f"Kind: {substance.kind(item)}"]
    if context := text.line(said.context or said.goal, 300):
        lines.append(f"Context: {context}")
    lines += ["", *notes.quote(said.body or "\n".join(said.decisions))]
    card = Card("\n".join(lines) + "\n\n")
    mark = f"<!-- item {promoted.encoded(item.id)} {card.wording_sum} {card.whole_sum} -->"
    return "\n".join(lines) + f"\n\n{mark}\n\n"


def _parse(vault: Vault, data: bytes) -> tuple[str, list[Card]]:
    name = path(vault)
    if git.tracked(vault, name):  # Its ticks would be someone else's.
        raise VaultError(f"git tracks {name}, so it is not used; `git rm --cached` it")
    content = files.decode_exactly(data, name)
    if content.strip() and "vault_memory" not in content and not re.search(MARK, content):
        raise VaultError(f"{name} is a note of yours; rename it, or change the setting `inbox`")
    header, listed = cards.split(content.replace(_EMPTY, ""))
    return header.rstrip() + "\n\n" if header.strip() else HEADER, listed


def drop_cards(vault: Vault, ids: Collection[str]) -> list[str]:
    """From every worktree's inbox and its copies. Returns why some could not be read."""

    def without(data: bytes) -> bytes:
        content = files.decode(data, "surrogateescape")
        header, listed = cards.split(content)
        kept = [card.text for card in listed if not _is_among(card, ids)]
        new = header.rstrip() + "\n\n" + "".join(kept)
        return data if len(kept) == len(listed) else new.encode(errors="surrogateescape")

    unread = []
    for place in (place for tree in _worktrees(vault) for place in _with_copies(tree)):
        try:
            files.update(place, without, limit=cards.MAX_BYTES)
        except (OSError, VaultError) as error:
            unread.append(f"{vault.relative(place)}: {failures.describe(error)}")
    return unread


def _is_among(card: Card, ids: Collection[str]) -> bool:
    return card.id in ids or items.turn_range(card.id)[0] in ids


def _worktrees(vault: Vault) -> list[Vault]:
    others = (vaults.find(root) for root in git.worktrees(vault) if os.path.isdir(root))
    sharing = (tree for tree in (*others, vault) if tree and spelling.same(tree.home, vault.home))
    return list({tree.root: tree for tree in sharing}.values())


def _with_copies(vault: Vault) -> Iterator[str]:
    """Sync services put theirs beside it under a longer name, and Obsidian in its trash."""
    folder, name = os.path.split(vault.inside(path(vault)))
    files.remove_temporaries(folder)
    for parent in (folder, vault.inside(vault.in_wiki(".trash"))):
        named = (one for one in files.names(parent) if one.startswith(name.removesuffix(".md")))
        places = (os.path.join(parent, one) for one in named)
        yield from (one for one in places if os.path.isfile(one) and not os.path.islink(one))


def refresh_everywhere(vault: Vault) -> None:
    for tree in filter(exists, _worktrees(vault)):
        with suppress(VaultError):  # `review --note` will say what is wrong with it.
            refresh(tree)


def refresh(vault: Vault) -> int:
    """Write the inbox, keeping what a person changed. Returns how many items it lists."""
    exclude.update(vault, add=[path(vault)])
    with store.opened(vault) as catalog:
        pending = queue.ids(catalog)
        listed = queue.pending(catalog, MAX_ITEMS)
    fresh = {item.id: _card(vault, item) for item in listed}

    def refreshed(data: bytes) -> bytes:
        header, listed = _parse(vault, data)
        kept = [card for card in listed if not card.id or card.id in fresh or card.id in pending]
        sections = [card.text if card.edited else fresh.get(card.id, "") for card in kept]
        sections += [new for name, new in fresh.items() if name not in {card.id for card in kept}]
        content = "".join(sections)
        return (header + ("" if re.search(MARK, content) else _EMPTY) + content).encode()

    files.update(place := vault.inside(path(vault)), refreshed, limit=cards.MAX_BYTES)
    return len(re.findall(MARK, files.decode(files.read(place))))


def exists(vault: Vault) -> bool:
    return os.path.isfile(os.path.join(vault.root, path(vault)))


def apply(vault: Vault) -> list[dict[str, str]]:
    """Carry out the ticks. Each result has an `action`: promoted, dismissed or left."""
    if not exists(vault):
        raise VaultError("there is no inbox yet; run `vault-memory review --note`")
    _, listed = _parse(vault, files.read_whole(vault.inside(path(vault)), cards.MAX_BYTES))
    results = list(_carried_out(vault, [card for card in listed if card.id and card.ticks]))
    refresh(vault)
    return results


def _carried_out(vault: Vault, ticked: list[Card]) -> Iterator[dict[str, str]]:
    with store.opened(vault) as catalog:
        pending = {card.id for card in ticked if queue.awaits(catalog, card.id)}
    for card in ticked:
        if card.id in pending:
            try:
                result = _carry_out(vault, card)
                pending.remove(card.id)
            except VaultError as error:
                result = {"action": "left", "reason": str(error)}
            yield {"id": card.id, "title": card.title, **result}


def _carry_out(vault: Vault, card: Card) -> dict[str, str]:
    if len(card.ticks) > 1:
        raise VaultError("both boxes are ticked")
    if card.ticks == {"dismiss"}:
        backlog.dismiss(vault, [card.id])
        return {"action": "dismissed"}
    if card.kind and card.kind not in promote.KINDS:
        raise VaultError(f"its kind must be one of {', '.join(promote.KINDS)}")
    options = promote.Options(
        card.kind or None, card.title, card.wording if card.reworded else None
    )
    return {"action": "promoted", "path": promote.promote(vault, card.id, options).path}


def message(result: dict[str, str]) -> str:
    name = f"“{result['title']}”" if result["title"] else result["id"]
    if result["action"] == "left":
        return text.line(f"Left {name} in the inbox: {result['reason']}")
    return text.line(f"Promoted to {result['path']}" if "path" in result else f"Dismissed {name}")
