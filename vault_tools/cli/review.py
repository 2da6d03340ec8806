"""review and dismiss."""

from functools import partial
from textwrap import fill

import click

from vault_tools import clock, text
from vault_tools.cli import access
from vault_tools.cli.output import (
    dump,
    edited,
    is_interactive,
    json_option,
    report,
    say,
    styled,
    tell,
    write,
)
from vault_tools.errors import VaultError
from vault_tools.memory import backlog, items, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.session.model import Session
from vault_tools.recall import show
from vault_tools.vault import Vault
from vault_tools.wiki import drafts, inbox, promote


@click.command()
@click.option("--note", is_flag=True, help="Write the inbox note, to review in Obsidian.")
@click.option("--apply", is_flag=True, help="Carry out the ticks in the inbox note.")
@json_option
def review(note: bool, apply: bool, as_json: bool) -> int:
    """Step through what is pending, the most valuable first.

    \b
      vault-memory review            in a terminal; elsewhere it only lists
      vault-memory review --note     tick boxes in Obsidian, then commit
    """
    vault = access.allowed()
    if apply:
        results = inbox.apply(vault)
        report(as_json, results, "\n".join(map(inbox.message, results)) or "Nothing is ticked.")
        return int(any(result["action"] == "left" for result in results))
    with store.opened(vault, reading=True) as found:
        queue = [] if note else list(backlog.queue(found))
    if note:
        listed, path = inbox.refresh(vault), inbox.path(vault)
        report(
            as_json,
            {"path": path, "items": listed},
            f"Wrote {path} with {text.count(listed, 'item')}.",
        )
    elif as_json:
        dump([show.fields(vault, item) for item in queue])
    elif not queue:
        tell("Nothing awaits review.")
    elif not is_interactive():
        say(
            "\n".join(
                f"{item.id}  {drafts.label(item)}  {drafts.title(vault, item)}" for item in queue
            )
        )
        tell("With no terminal: `vault-memory promote ID`, `dismiss ID`, or `review --note`.")
    else:
        for number, item in enumerate(queue, 1):
            _present(item, f"{number}/{len(queue)}")
            if not _decide(vault, item):
                break
        with store.opened(vault, reading=True) as found:
            say(f"\n{backlog.summary(found) or 'Nothing awaits review.'}")
    return 0


def _present(item: Candidate | Session, position: str) -> None:
    said = drafts.substance(item)
    write("\n" + styled(f"{position}  {drafts.label(item)}, {clock.ago(item.updated)}", bold=True))
    write(styled(f"  {item.id}", dim=True) + "\n")
    rows = [
        ("Goal", said["goal"]),
        ("Outcome" if isinstance(item, Session) else "Said", said["body"]),
    ]
    rows += [("In reply to", said["context"]), *(("Note", note) for note in said["decisions"][:5])]
    for label, content in rows:
        if content:
            say(
                fill(
                    f"{label}: {text.line(content, 600)}",
                    80,
                    initial_indent="  ",
                    subsequent_indent="    ",
                )
            )


def _decide(vault: Vault, item: Candidate | Session) -> bool:
    """False when the user quits."""
    kind = drafts.kind(item)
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
                result = promote.promote(
                    vault,
                    item.id,
                    promote.Order(kind),
                    partial(edited, must_save=True) if key == "e" else None,
                )
                say(f"Promoted to {result.path}")
            elif key == "d":
                _dismiss(vault, (item.id,))
            return key != "q"
        except VaultError as error:
            tell(str(error))


def _dismiss(vault: Vault, names: tuple[str, ...]) -> list[str]:
    with store.opened(vault) as found:
        named = [items.find(found, name) for name in names]
        for item in named:
            backlog.dismiss(found, item)
    return [item.id for item in named]


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="ID...")
@json_option
def dismiss(names: tuple[str, ...], as_json: bool) -> None:
    """Take a candidate or a session off the review list, for good.

    \b
      vault-memory dismiss fb-41d0
    """
    done = _dismiss(access.allowed(search=False), names)
    report(as_json, {"dismissed": done}, f"Dismissed {', '.join(done)}.")
