"""Changing the user's choices about sync. An agent may not."""

import platform

from vault_tools.install.git_hooks import SYNC_HOOKS, Hooks
from vault_tools.memory import machines
from vault_tools.sync import address, projects, remote_checks, repository
from vault_tools.sync.state import Choices, Progress
from vault_tools.system import files, text
from vault_tools.system.errors import UsageError
from vault_tools.vault import Vault


def remote(vault: Vault, choices: Choices, url: str | None, project: str | None = None) -> str:
    """Check a remote, and choose this project's memory on it. Returns a line for the user, if any.

    `url` and `project` are as they were typed. Nothing is sent, or saved, unless all is well.
    """
    old_url, old_project = choices.url, choices.project
    choices.url = choices.url if url is None else address.typed(url)
    choices.name = choices.name or platform.node().partition(".")[0] or "another machine"
    choices.require_url()
    address.require_not_the_projects(vault, choices.url)
    if choices.url != old_url:
        projects.first_commit(vault)  # Its refusals need no network.
        remote_checks.require_fit(vault, choices.url)
    if choices.url == old_url and project is None:
        return ""
    notice = projects.choose(vault, choices, project)
    if choices.url == old_url and choices.project != old_project:
        _leave(vault, old_url, old_project)
    return notice


def _leave(vault: Vault, url: str, project: str) -> None:
    """Leave a memory. If no other machine uses it, it goes, since `forget` would not reach it."""
    others = [one for one in machines.every(vault) if one != vault.machine]
    for machine_id in others:
        files.remove(machines.path(vault, machine_id))
    with repository.temporary(url, project) as left:
        commit = left.fetch()
        users = projects.machines_in(left, left.tree(commit)) if commit else []
        is_alone = all(projects.is_this_clone(vault, one) for one in users)
        if users and is_alone and commit == Progress(vault).base:
            left.push("", replacing=commit)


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
