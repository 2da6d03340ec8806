"""`vault-memory list`."""

from collections.abc import Iterator

import click

from vault_tools.cli.inputs import json_option, profile_option
from vault_tools.cli.output import dump, say, styled, tell, write
from vault_tools.memory import access, items, store
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import ALL
from vault_tools.memory.session.model import Session
from vault_tools.recall import show
from vault_tools.vault import STORE


@click.command("list")
@click.argument("what", type=click.Choice(["sessions", "feedback"], case_sensitive=False))
@click.option("--all", "everything", is_flag=True, help="Feedback that was reviewed, too.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@profile_option
@json_option
def command(
    what: str, everything: bool, limit: int | None, profile: str | None, as_json: bool
) -> None:
    """List sessions, or pending feedback, newest first.

    \b
      vault-memory list sessions --limit 10
      vault-memory list feedback --json
    """
    vault = access.allowed(profile)
    listed: Iterator[Session | Candidate]
    with store.opened(vault, reading=True) as catalog:
        if what == "sessions":
            listed = catalog.sessions(limit or ALL)
        else:
            listed = catalog.candidates(limit or ALL, only_pending=not everything)
        rows = {} if as_json else {items.short_id(catalog, i.id): show.columns(i) for i in listed}
        for path, why in catalog.problems():
            tell(f"{STORE}/{path} is not used: {why}")
    if as_json:
        dump([show.fields(vault, item) for item in listed])
    elif rows:
        _say_table(list(rows), list(rows.values()))
    else:
        tell("No sessions yet." if what == "sessions" else "No feedback awaits review.")


def _say_table(names: list[str], rows: list[tuple[str, str, str]]) -> None:
    name_width, where_width = max(map(len, names)), max(len(where) for _, where, _ in rows)
    for name, (day, where, about) in zip(names, rows, strict=True):
        write(f"{styled(name.ljust(name_width), bold=True)}  ")
        say(f"{day}  {where:<{where_width}}  {about}".rstrip())
