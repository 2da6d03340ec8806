"""`vault-memory dismiss`."""

import click

from vault_tools.cli.inputs import json_option
from vault_tools.cli.output import report
from vault_tools.memory import access, backlog


@click.command("dismiss")
@click.argument("names", nargs=-1, required=True, metavar="ID...")
@json_option
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Take a candidate or a session off the review list, for good.

    \b
      vault-memory dismiss fb-41d0
    """
    done = backlog.dismiss(access.allowed(search=False), list(names))
    report(as_json, {"dismissed": done}, f"Dismissed {', '.join(done)}.")
