"""`vault-memory on`."""

import click

from vault_tools import vault as vaults
from vault_tools.cli.inputs import json_option
from vault_tools.cli.output import report


@click.command("on")
@json_option
def command(as_json: bool) -> None:
    """Restart capture."""
    vault = vaults.current()
    vault.switch_on()
    but = ", except in this shell, which sets VAULT_MEMORY" if vault.off else ""
    report(as_json, {"capture": "off" if vault.off else "on"}, f"Capture is on{but}.")
