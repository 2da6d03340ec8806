"""`vault-memory redact`."""

import sys

import click

from vault_tools import vault as vaults
from vault_tools.cli import inputs
from vault_tools.redact import redact
from vault_tools.system import files


@click.command("redact")
def command() -> None:
    """Filter stdin to stdout, replacing secrets with markers.

    \b
      vault-memory redact < build.log
    """
    vault = vaults.project()
    try:
        content = files.decode(inputs.stdin(), "surrogateescape", keep_line_ends=True)
    except UnicodeError:
        raise files.NotUtf8("the input") from None
    result = redact(content, vault.settings.redact if vault else ())
    sys.stdout.buffer.write(result.encode(errors="surrogateescape"))
    sys.stdout.flush()
