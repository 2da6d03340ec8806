"""`vault-memory review`."""

from collections.abc import Iterator
from functools import partial
from textwrap import fill

import click

from vault_tools import clock, text
from vault_tools.cli.inputs import edited, is_interactive, json_option
from vault_tools.cli.output import dump, report, say, styled, tell, write
from vault_tools.errors import VaultError
from vault_tools.memory import access, backlog, queue, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.queue import Piece
from vault_tools.recall import show
from vault_tools.vault import Vault
from vault_tools.wiki import cards, inbox, promote, substance


@click.command("review")
@click.option("--note", is_flag=True, help="Write the inbox note, to review in Obsidian.")
@click.option("--apply", is_flag=True, help="Carry out the ticks in the inbox note.")
@json_option
def command(note: bool, apply: bool, as_json: bool) -> int:
    """Step through what is pending, the most valuable first.

    \b
      vault-memory review            in a terminal; elsewhere it only lists
      vault-memory review --note     tick boxes in Obsidian, then commit
    """
    vault = access.allowed()
    if apply:
        results = inbox.apply(vault)
        report(as_json, results, "\n".join(map(inbox.message, results)) or "Nothing is ticked.")
        return 1 if any(result["action"] == "left" for result in results) else 0
    if note:
        listed, path = inbox.refresh(vault), cards.path(vault)
        words = f"Wrote {path} with {text.count(listed, 'item')}."
        report(as_json, {"path": path, "items": listed}, words)
        return 0
    with store.opened(vault, reading=True) as catalog:
        total, pending = catalog.pending_count_and_start()[0], queue.pending(catalog)
    if as_json:
        dump([show.fields(vault, item) for item in pending])
    elif not total:
        tell("Nothing awaits review.")
    elif is_interactive():
        _step_through(vault, pending, total)
    else:
        for item in pending:
            say(f"{item.id}  {substance.label(item)}  {substance.title(vault, item)}")
        tell("With no terminal: `vault-memory promote ID`, `dismiss ID`, or `review --note`.")
    return 0


def _step_through(vault: Vault, pending: Iterator[Candidate | Piece], total: int) -> None:
    for number, item in enumerate(pending, 1):
        _present(item, f"{number}/{total}")
        if not _decide(vault, item):
            break
    with store.opened(vault, reading=True) as catalog:
        say(f"\n{backlog.summary(catalog) or 'Nothing awaits review.'}")


def _present(item: Candidate | Piece, position: str) -> None:
    said = substance.of(item)
    write(
        "\n" + styled(f"{position}  {substance.label(item)}, {clock.ago(item.updated)}", bold=True)
    )
    write(styled(f"  {item.id}", dim=True) + "\n")
    rows = [("Goal", said.goal), ("Outcome" if isinstance(item, Piece) else "Said", said.body)]
    rows += [("In reply to", said.context), *(("Note", memo) for memo in said.decisions[:5])]
    for label, content in rows:
        if content:
            row = f"{label}: {text.line(content, 600)}"
            say(fill(row, 80, initial_indent="  ", subsequent_indent="    "))


def _decide(vault: Vault, item: Candidate | Piece) -> bool:
    """False when the user quits."""
    kind = substance.kind(item)
    while True:
        write(f"[p]romote as {kind}, [e]dit first, [k]ind, [v]iew, [d]ismiss, [s]kip, [q]uit? ")
        while (key := click.getchar().lower()[:1]) not in tuple("pekvdsq"):
            if not key:
                return False
        say(key)
        try:
            if key == "k":
                kind = promote.KINDS[(promote.KINDS.index(kind) + 1) % len(promote.KINDS)]
                continue
            if key == "v":
                say(f"\n{show.markdown(vault, item)}\n")
                continue
            if key in "pe":
                edit = partial(edited, must_save=True) if key == "e" else None
                result = promote.promote(vault, item.id, promote.Options(kind), edit)
                say(f"Promoted to {result.path}")
            elif key == "d":
                backlog.dismiss(vault, [item.id])
            return key != "q"
        except VaultError as error:
            tell(str(error))
