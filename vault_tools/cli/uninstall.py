"""`vault-memory uninstall`."""

import click

from vault_tools import runtimes
from vault_tools import vault as vaults
from vault_tools.cli.inputs import json_option
from vault_tools.cli.output import say_summary
from vault_tools.install import setup

_AGENT = click.Choice(runtimes.NAMES, case_sensitive=False)


@click.command("uninstall")
@click.option(
    "--agent", "names", type=_AGENT, multiple=True, help="Remove only this agent's hooks."
)
@json_option
def command(names: tuple[str, ...], as_json: bool) -> int:
    """Remove the hooks that init added. The notes stay, still private."""
    return say_summary(setup.uninstall(vaults.checkout(), list(names)), as_json)
