"""`vault-memory mcp`."""

import click

from vault_tools import runtimes
from vault_tools import vault as vaults
from vault_tools.cli.inputs import profile_option
from vault_tools.install import health
from vault_tools.memory import access
from vault_tools.system.errors import VaultError


@click.command("mcp")
@click.option("--runtime", type=click.Choice(runtimes.NAMES), help="The agent that starts it.")
@profile_option
def command(runtime: str | None, profile: str | None) -> None:
    """Serve resume, search, show, note, draft and done over MCP, on stdio.

    `vault-memory init --mcp` registers it with each agent.
    """
    if not health.has_mcp():
        raise VaultError(health.NO_MCP)
    from vault_tools import mcp_server

    if not runtime and not profile:
        profile = access.profile(vaults.current()).name
    mcp_server.serve(runtimes.get(runtime) if runtime else None, profile)
