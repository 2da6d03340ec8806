"""`vault-memory audit`."""

import click

from vault_tools import vault as vaults
from vault_tools.cli.inputs import json_option
from vault_tools.cli.output import report, tell
from vault_tools.memory import promoted, store
from vault_tools.wiki import audit


@click.command("audit")
@json_option
def command(as_json: bool) -> None:
    """Say how far each promoted note can be traced.

    \b
    replayable  the journal it came from is here, whole and unaltered
    partial     only the memory note is here, or a journal with gaps
    missing     neither is here, as in a teammate's clone
    """
    with store.opened(vaults.current(), reading=True) as catalog:
        rows = audit.audit(catalog)
        for notice in promoted.eviction_notice(promoted.evicted(catalog.vault)):
            tell(notice)
    lines = (f"{row['provenance']:<10}  {row['path']}  ({row['id']})" for row in rows)
    report(as_json, rows, "\n".join(lines) or "The wiki has no promoted notes.")
