"""`vault-memory forget`."""

import click

from vault_tools import text
from vault_tools.cli.inputs import is_interactive, json_option
from vault_tools.cli.output import dump, say
from vault_tools.memory import access, forget, store
from vault_tools.review import erase
from vault_tools.wiki import substance


@click.command("forget")
@click.argument("name", metavar="ID")
@json_option
def command(name: str, as_json: bool) -> None:
    """Erase a session, a report, a candidate or a draft from memory. No import brings it back.

    \b
      vault-memory forget claude:b23c#2
    """
    vault = access.allowed(search=False)
    with store.opened(vault) as catalog:
        item = forget.find(catalog, name)
    if item.id != name and is_interactive() and not as_json:  # A short prefix is easy to mistype.
        question = text.line(f"Forget {item.id}, “{substance.title(vault, item)}”?")
        click.confirm(question, abort=True, err=True)
    remaining = erase.item(vault, item.id)
    if as_json:
        return dump({"id": item.id, "promoted": remaining})
    say(f"Forgot {item.id}.")
    if vault.machine:
        say("`vault-memory sync` erases it from the remote, and from this clone's copy of that.")
    if remaining:
        say("These wiki notes were promoted from it, and remain:\n  " + "\n  ".join(remaining))
