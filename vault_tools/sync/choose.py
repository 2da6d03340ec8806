"""Changing the user's choices about sync. An agent may not."""

from vault_tools.install.git_hooks import SYNC_HOOKS, Hooks
from vault_tools.memory import machines, removals
from vault_tools.memory.machines import Machine
from vault_tools.sync import address, identity, look, projects, remote_checks
from vault_tools.sync.state import Choices, Progress
from vault_tools.system import text
from vault_tools.system.errors import UsageError
from vault_tools.vault import Vault


def remote(vault: Vault, choices: Choices, url: str | None, project: str | None = None) -> str:
    """Check a remote, and choose this project's memory on it. Returns a line for the user, if any.

    `url` and `project` are as they were typed. Nothing is sent, or saved, unless all is well.
    """
    old_url = choices.url
    old_project = choices.project
    if url is not None:
        choices.url = address.parse(url)
    if not choices.name:
        choices.name = identity.host_name() or "another machine"
    choices.require_url()
    remote_checks.require_not_the_projects(vault, choices.url)
    if choices.url != old_url:
        projects.first_commit(vault)  # Its refusals need no network, so they come first.
        remote_checks.require_no_other_work(vault, choices.url)
    elif project is None:
        return ""
    notice = projects.choose(vault, choices, project)
    if choices.url == old_url and choices.project != old_project:
        _leave(vault, old_url, old_project)
    return notice


def _leave(vault: Vault, url: str, project: str) -> None:
    """Leave a memory. If no other machine uses it, it goes, since `forget` would not reach it."""
    if identity.is_copy(vault):
        vault.name_machine(anew=True)  # The original stays in that memory.
    for machine in _other_machines(vault):
        removals.remove(vault, machines.path(vault, machine.id))
    with look.temporary(url, project) as old_remote:
        commit = old_remote.fetch()
        users = projects.machines_in(old_remote, old_remote.tree(commit))
        is_alone = all(projects.is_this_clone(vault, user) for user in users)
        if users and is_alone and commit == Progress(vault).base:
            old_remote.push("", replacing=commit)


def auto(vault: Vault, choices: Choices, *, on: bool) -> list[str]:
    """Make git push and git pull sync too, or stop that. Returns what the user has left to do."""
    hooks = Hooks(vault, SYNC_HOOKS)
    choices.auto = on
    choices.save()
    if not on:
        hooks.uninstall()
        return []
    hooks.install()
    return hooks.advice(hooks.missing())


def retire(vault: Vault, name: str) -> None:
    """Remove another machine's note. Its sessions stay, and the next sync tells the others."""
    others = _other_machines(vault)
    if not others:
        raise UsageError("no other machine is known here")
    wanted = text.comparable(name)
    named = [machine for machine in others if wanted in (machine.id, text.comparable(machine.name))]
    if len(named) != 1:
        listed = ", ".join(f"{machine.name} ({machine.id})" for machine in named or others)
        raise UsageError(f"name one other machine, by its name or its id: {listed}")
    removals.remove(vault, machines.path(vault, named[0].id))


def _other_machines(vault: Vault) -> list[Machine]:
    return [machine for machine in machines.every(vault).values() if machine.id != vault.machine]
