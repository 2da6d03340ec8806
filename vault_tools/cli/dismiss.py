"""`vault-memory dismiss`."""

import click

from vault_tools.cli import inputs
from vault_tools.cli.inputs import json_option
from vault_tools.cli.output import report
from vault_tools.language import dates
from vault_tools.memory import access
from vault_tools.review import inbox
from vault_tools.system import text
from vault_tools.system.errors import UsageError
from vault_tools.work import backlog


@click.command("dismiss")
@click.argument("names", nargs=-1, metavar="ID...")
@click.option("--all", "everything", is_flag=True, help="All that `review --all` lists.")
@click.option(
    "--older-than",
    "before",
    metavar="AGE",
    callback=inputs.read_with(dates.since),
    help="All that is older, such as 30d.",
)
@json_option
def command(names: tuple[str, ...], everything: bool, before: str | None, as_json: bool) -> None:
    """Take items off the review list, for good. They stay searchable.

    \b
      vault-memory dismiss fb-41d0
      vault-memory dismiss --older-than 30d
    """
    if bool(names) == bool(everything or before):
        raise UsageError("give some ids, or else --all or --older-than AGE")
    vault = access.allowed(search=False)
    if names:
        access.require_decider(vault, "dismiss", ["dismiss", *names])
        done = backlog.dismiss(vault, list(names))
        named = ", ".join(done)
    else:
        access.require_decider(vault, "dismiss", ["review"])
        done = backlog.dismiss_all(vault, before)
        named = text.count(len(done), "item")
    inbox.keep_current(vault)
    report(as_json, {"dismissed": done}, f"Dismissed {named}.")
