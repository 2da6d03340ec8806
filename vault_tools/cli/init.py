"""`vault-memory init`."""

import os

import click

from vault_tools import runtimes, settings
from vault_tools import vault as vaults
from vault_tools.cli.inputs import json_option
from vault_tools.cli.output import (
    say_summary,
)
from vault_tools.importing import run
from vault_tools.install import setup

_AGENT = click.Choice(runtimes.NAMES, case_sensitive=False)


@click.command("init")
@click.option(
    "--wiki", metavar="DIR", help="The wiki's folder; . for the root. Default: look for it."
)
@click.option(
    "--agent", "names", type=_AGENT, multiple=True, help="Default: those the project uses."
)
@click.option("--mcp", is_flag=True, help="Also give each agent the MCP server.")
@json_option
def command(wiki: str | None, names: tuple[str, ...], mcp: bool, as_json: bool) -> int:
    """Set up the store, git hooks and agent hooks. Safe to repeat.

    \b
      vault-memory init
      vault-memory init --wiki docs/wiki --agent claude --agent codex --mcp
    """
    vault = vaults.checkout()
    if wiki is not None:
        wiki = settings.relative_path(vault.relative(os.path.realpath(wiki)), "--wiki")
    summary = setup.init(vault, wiki, list(names), mcp=mcp)
    if past := run.available(vaults.current()):
        counts = ", ".join(f"{number} of {client}" for client, number in past.items())
        summary.left.append(f"Past sessions can be imported ({counts}): `vault-memory import`.")
    return say_summary(summary, as_json)
