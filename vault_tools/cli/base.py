"""`vault-memory base`."""

import click

from vault_tools import vault as vaults
from vault_tools.cli.inputs import json_option
from vault_tools.cli.output import report
from vault_tools.wiki import base


@click.command("base")
@json_option
def command(as_json: bool) -> None:
    """Write an Obsidian Base that lists the promoted notes."""
    path = base.write(vaults.served())
    report(as_json, {"path": path}, f"Wrote {path}")
