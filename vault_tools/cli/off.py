"""`vault-memory off`."""

import click

from vault_tools import vault as vaults
from vault_tools.cli.inputs import json_option
from vault_tools.cli.output import report


@click.command("off")
@json_option
def command(as_json: bool) -> None:
    """Stop all capture in this clone. The lint stays.

    For one shell only, set VAULT_MEMORY=off instead.
    """
    vaults.current().switch_off()
    words = "Capture is off; the lint stays. `vault-memory on` restarts it."
    report(as_json, {"capture": "off"}, words)
