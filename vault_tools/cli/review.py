"""`vault-memory review`."""

from itertools import islice
from typing import Any

import click

from vault_tools.cli import stepping
from vault_tools.cli.inputs import is_interactive, json_option
from vault_tools.cli.output import dump, report, say_table, tell
from vault_tools.language import phrases
from vault_tools.memory import access, store
from vault_tools.recall import show
from vault_tools.review import inbox, overlaps, seen, ticks
from vault_tools.review.overlaps import Overlaps
from vault_tools.system import text
from vault_tools.vault import Vault
from vault_tools.wiki import note_text
from vault_tools.wiki.targets import Wiki
from vault_tools.work import queue
from vault_tools.work.items import (
    Item,
)

MAX_DESCRIBED = 200  # Of the items in --json. Working out a title takes time.
_WITHOUT_TERMINAL = "With no terminal: `vault-memory promote ID`, `dismiss ID`, or `review --note`."
_FOR_AGENTS = "A person decides on these. You can propose a note with `vault-memory draft`."


@click.command("review")
@click.option("--note", is_flag=True, help="Write the inbox note, to review in Obsidian.")
@click.option("--apply", is_flag=True, help="Carry out the ticks in the inbox note.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N.")
@json_option
def command(note: bool, apply: bool, limit: int | None, as_json: bool) -> int:
    """Step through what is pending, the most valuable first.

    \b
      vault-memory review            in a terminal; elsewhere it only lists
      vault-memory review --note     tick boxes in Obsidian instead
    """
    vault = access.allowed()
    can_step = is_interactive() and access.may_decide(vault)
    if apply:
        access.require_decider(vault, "carry out ticks", ["review", "--apply"])
        results = ticks.apply(vault)
        report(as_json, results, "\n".join(map(ticks.message, results)) or "Nothing is ticked.")
        return 1 if any(result["action"] == "left" for result in results) else 0
    if note:
        listed, path = inbox.refresh(vault), seen.path(vault)
        words = f"{path} lists {text.count(listed, 'item')}, and keeps itself current."
        report(as_json, {"path": path, "items": listed}, words)
        return 0
    with store.opened(vault, reading=True) as catalog:
        pending = islice(queue.pending(catalog), limit)
        if as_json:
            in_force = Overlaps(Wiki(catalog))
            first = islice(pending, max(limit or 0, MAX_DESCRIBED))
            described = [_described(vault, item, in_force) for item in first]
            dump(described + [show.fields(vault, item) for item in pending])
            return 0
        items = list(pending)
        if items and not can_step:
            say_table([_row(vault, item.short_id(catalog), item) for item in items])
            tell(_WITHOUT_TERMINAL if access.may_decide(vault) else _FOR_AGENTS)
            return 0
    if items:
        stepping.Stepper(vault, iter(items), len(items)).run()
    else:
        tell("Nothing awaits review.")
    return 0


def _row(vault: Vault, name: str, item: Item) -> list[str]:
    return [name, item.label(phrases.named("en")), note_text.title(vault, item)]


def _described(vault: Vault, item: Item, in_force: Overlaps) -> dict[str, Any]:
    title = note_text.title(vault, item)
    older = [
        {"id": overlaps.name_of(entry), "path": entry.path, "text": overlaps.statement(entry)}
        for entry in in_force.of(item, title)
    ]
    return show.fields(vault, item) | {
        "title": title,
        "summary": note_text.of(item).gist,
        "as": item.note_kind,
        "personal": item.is_personal,
        "overlaps": older,
    }
