"""forget and prune."""

import re
import time

import click

from vault_tools import clock, text
from vault_tools.cli import access
from vault_tools.cli.output import dump, is_interactive, json_option, say, tell
from vault_tools.errors import VaultError
from vault_tools.memory import forget, items, store
from vault_tools.memory.catalog import Catalog
from vault_tools.vault import Vault
from vault_tools.wiki import drafts, inbox

_DAYS = {"": 1, "d": 1, "w": 7, "m": 30, "y": 365}


@click.command("forget")
@click.argument("name", metavar="ID")
@json_option
def forget_(name: str, as_json: bool) -> None:
    """Erase a session, a report or a candidate from memory. No import brings it back.

    \b
      vault-memory forget claude:b23c#2
    """
    vault = access.allowed(search=False)
    with store.opened(vault) as found:
        item = _find(found, name)
    if item.id != name and is_interactive() and not as_json:  # A short prefix is easy to mistype.
        question = text.line(f"Forget {item.id}, “{_about(vault, item)}”?")
        click.confirm(question, abort=True, err=True)
    with store.opened(vault) as found:
        item = _find(found, item.id)
        remaining = forget.backing(found, item)
        phrases = forget.forget(found, [item])
    inbox.forget(vault, phrases, item.session.id if isinstance(item, items.Report) else "")
    if as_json:
        return dump({"id": item.id, "promoted": remaining})
    say(f"Forgot {item.id}.")
    if remaining:
        say("These wiki notes were promoted from it, and remain:\n  " + "\n  ".join(remaining))


def _find(found: Catalog, name: str) -> items.Item:
    """Also a session whose note was deleted by hand, since its journal still holds it all."""
    try:
        return items.find(found, name)
    except VaultError:
        named = [one for one in forget.orphans(found) if one.id.startswith(name)]
        if len(named) != 1:
            raise
        return named[0]


def _about(vault: Vault, item: items.Item) -> str:
    return item.commit.subject if isinstance(item, items.Made) else drafts.title(vault, item)


def _cutoff(context: click.Context, option: click.Parameter, value: str) -> str:
    if age := re.fullmatch(r"(\d{1,5}) ?(?:([dwmy])(?:ays?|eeks?|onths?|ears?)?)?", value.lower()):
        return clock.stamp(max(time.time() - int(age[1]) * _DAYS[age[2] or ""] * clock.DAY, 0))
    if not clock.normal(value):
        raise click.BadParameter(
            "give an age such as 90d, 12w, 6m or 1y, or a date such as 2026-03-09"
        )
    return clock.normal(value)


@click.command()
@click.option(
    "--older-than",
    "before",
    metavar="AGE",
    required=True,
    callback=_cutoff,
    help="Such as 90d, 6m, or a date.",
)
@click.option(
    "--all", "everything", is_flag=True, help="Also what is pending or backs a promoted note."
)
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
def prune(before: str, everything: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Erase old sessions and candidates, after showing them and asking.

    \b
      vault-memory prune --older-than 6m
    """
    vault = access.allowed()
    with store.opened(vault) as found:
        doomed, spared = forget.stale(found, before, everything=everything)
    if not as_json:
        for item in doomed:
            say(f"{item.id}  {_about(vault, item)}")
        kept = f" Spared {spared:,} that are pending or back a promoted note; see --all."
        tell(f"{text.count(len(doomed), 'item')} to erase.{kept if spared else ''}")
    wanted, can_ask = bool(doomed) and not dry_run, is_interactive() and not as_json
    erase = wanted and (yes or (can_ask and click.confirm("Erase them?", err=True)))
    if erase:
        with store.opened(vault) as found:  # A session may have come back to life meanwhile.
            agreed = {item.id for item in doomed}
            still, _ = forget.stale(found, before, everything=everything)
            doomed = [item for item in still if item.id in agreed]
            forget.forget(found, doomed, pruning=True)
        inbox.forget(vault, [])
    if as_json:
        dump({"items": [item.id for item in doomed], "spared": spared, "erased": erase})
    if wanted and not yes and not can_ask:
        raise VaultError("nothing was erased; with no terminal to ask in, add --yes")
    if doomed:
        tell(f"Erased {text.count(len(doomed), 'item')}." if erase else "Nothing was erased.")
