"""`vault-memory redact`."""

import sys

import click

from vault_tools import vault as vaults
from vault_tools.cli import inputs
from vault_tools.redact import redact


@click.command("redact")
def command() -> None:
    """Filter stdin to stdout, replacing secrets with markers.

    \b
      vault-memory redact < build.log
    """
    vault, data = vaults.find(), inputs.stdin()
    wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    content = data.decode("utf-16" if wide else "utf-8", "replace" if wide else "surrogateescape")
    result = redact(content, vault.settings.redact if vault else ())
    sys.stdout.buffer.write(result.encode(errors="surrogateescape"))
    sys.stdout.flush()
