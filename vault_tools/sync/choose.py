"""Changing the user's choices about sync. An agent may not."""

import platform

from vault_tools import files, git, text
from vault_tools.errors import UsageError, VaultError
from vault_tools.install.git_hooks import SYNC_HOOKS, Hooks
from vault_tools.memory import machines
from vault_tools.sync import address
from vault_tools.sync.state import Choices
from vault_tools.vault import Vault


def remote(vault: Vault, choices: Choices, url: str) -> None:
    choices.url, choices.project = address.typed(url), _first_commit(vault)
    choices.name = choices.name or platform.node().partition(".")[0] or "another machine"


def _first_commit(vault: Vault) -> str:
    """It names the project on the remote. A trunk's, since a branch may have a root of its own."""
    trunks = (
        f"{top}/{name}" for name in git.TRUNKS for top in ("refs/heads", "refs/remotes/origin")
    )
    for start in (*trunks, "HEAD"):
        if first := git.text(vault, "rev-list", "--first-parent", "--max-parents=0", start, "--"):
            if git.is_cut_short(vault, first):
                raise VaultError(
                    "this shallow clone lacks the first commit, which names the project; run "
                    "`git fetch --unshallow`"
                )
            return first
    raise VaultError("the project is named by its first commit; make one, then run this again")


def auto(vault: Vault, choices: Choices, *, on: bool) -> list[str]:
    """Returns what is left for the user to do."""
    hooks = Hooks(vault, SYNC_HOOKS)
    choices.auto = on
    choices.save()
    if not on:
        hooks.uninstall()
        return []
    hooks.install()
    return hooks.advice(hooks.missing())


def retire(vault: Vault, name: str) -> None:
    """Its sessions stay. The next sync tells the others."""
    others = [one for one in machines.every(vault).values() if one.id != vault.machine]
    named = [one for one in others if text.comparable(name) in (one.id, text.comparable(one.name))]
    if not others:
        raise UsageError("no other machine is known here")
    if len(named) != 1:
        listed = ", ".join(f"{one.name} ({one.id})" for one in named or others)
        raise UsageError(f"name one other machine, by its name or its id: {listed}")
    files.remove(machines.path(vault, named[0].id))
