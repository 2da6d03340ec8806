"""`init` and `uninstall`. Both are safe to repeat."""

import os
from dataclasses import dataclass, field

from vault_tools import runtimes, settings
from vault_tools.formats import toml
from vault_tools.install import agents, exclude, health, packagers, program, skills
from vault_tools.install.git_hooks import HOOKS, SYNC_HOOKS, Hooks
from vault_tools.install.ledger import Ledger
from vault_tools.system import files, git
from vault_tools.system.errors import UsageError, VaultError
from vault_tools.vault import STORE, Vault


@dataclass
class Summary:
    done: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)  # For the user to do.
    failed: list[str] = field(default_factory=list)

    def add_failure(self, error: VaultError) -> None:
        self.failed.append(f"{error}. Mend it and run this again.")


def init(vault: Vault, wiki: str | None, names: list[str], *, mcp: bool) -> Summary:
    """`wiki` is relative to the root."""
    if os.path.islink(vault.store) or os.path.isfile(vault.store):
        raise VaultError(f"{STORE} is a link or a file; remove it, then run `vault-memory init`")
    git.require_trusted(vault)
    vault.require_untracked_store()
    wiki = wiki or vault.settings.wiki or vault.find_wiki() or "wiki"
    if os.path.isfile(vault.inside(wiki)):
        raise UsageError(f"{wiki} is a file; name a folder with --wiki")
    summary, ledger = Summary(), Ledger(vault)
    if _save_wiki(vault, wiki):
        summary.left.append(f"Commit {settings.FILE}, so that teammates and CI find the wiki.")
    os.makedirs(vault.inside(wiki), exist_ok=True)
    _make_store(vault)
    summary.done.append(f"Wiki: {'the repository root' if wiki == '.' else wiki + '/'}")
    summary.done.append(f"Memory: {vault.relative(vault.store)}/, private to this clone")
    ledger.program = program.location()
    program.write_launcher(vault, ledger.program)
    _install_git_hooks(vault, summary)
    _keep_out_of_packages(vault, wiki, summary)
    known = list(ledger.agents)
    ledger.agents = list(dict.fromkeys([*known, *(names or known or agents.in_use(vault))]))
    ledger.mcp = list(ledger.agents) if mcp or ledger.mcp else []
    _install_agents(vault, ledger, summary, known)
    _update_skills(vault, ledger, summary)
    if ledger.agents:
        summary.done.append(f"Skill: {', '.join(skills.wanted(vault, ledger))}")
    if mcp and not health.has_mcp():
        summary.left.append(health.NO_MCP)
    ledger.save()
    return summary


def renew_scripts(vault: Vault, ledger: Ledger) -> None:
    """Bring the launcher and our git hook files up to date after an upgrade."""
    Hooks(vault, HOOKS + SYNC_HOOKS).renew()
    program.write_launcher(vault, ledger.program)


def _install_git_hooks(vault: Vault, summary: Summary) -> None:
    hooks = Hooks(vault)
    hooks.install()
    Hooks(vault, SYNC_HOOKS).renew()
    missing = hooks.missing()
    if working := [hook for hook in HOOKS if hook not in missing]:
        summary.done.append(f"Git hooks: {', '.join(working)}")
    summary.left += hooks.advice(missing)


def _keep_out_of_packages(vault: Vault, wiki: str, summary: Summary) -> None:
    vault.wiki = wiki  # It may only just have been chosen.
    changed = []
    for leak in packagers.leaks(vault):
        try:
            leak.mend(vault)
        except VaultError as error:
            summary.add_failure(error)
        else:
            summary.done.append(f"{leak.tool}: added {', '.join(leak.lines)} to {leak.file}")
            changed.append(leak.file)
    if changed:
        names = ", ".join(dict.fromkeys(changed))
        summary.left.append(f"Commit {names}, so that memory is not packaged or published.")


def _install_agents(vault: Vault, ledger: Ledger, summary: Summary, known: list[str]) -> None:
    """The user has already been told what is left to do for those that are `known`."""
    for runtime in map(runtimes.get, ledger.agents):
        hooks_file = os.path.join(vault.root, runtime.setup.hooks_file)
        before = files.read(hooks_file)
        if changed := _update(vault, ledger, runtime.name, summary):
            summary.done.append(f"{runtime.title}: {', '.join(changed)}")
            summary.left += agents.ignored(vault, ledger, runtime.name)
            asks_again = runtime.setup.approves_commands and files.read(hooks_file) != before
            if runtime.setup.left and (asks_again or runtime.name not in known):
                summary.left.append(runtime.setup.left)
    if not ledger.agents:
        choices = "|".join(runtimes.NAMES)
        summary.left.append(f"No agent is set up here yet: `vault-memory init --agent {choices}`.")


def _save_wiki(vault: Vault, wiki: str) -> bool:
    """Returns whether the setting changed."""
    path = vault.inside(settings.FILE)
    spare = vault.spare_settings  # For when `git clean` takes the first.
    changed = vault.settings.wiki != wiki

    def with_wiki(old: bytes) -> bytes:
        old = old if os.path.exists(path) else files.read(spare)
        if old and not changed:
            return old
        return toml.with_values(files.decode(old), (), {"wiki": wiki}).encode()

    files.update(path, with_wiki, 0o644)
    files.write(spare, files.read(path))
    return changed


def _make_store(vault: Vault) -> None:
    """An empty repository of its own, which `git clean -fdx` and `git stash -a` leave alone."""
    exclude.update(vault, add=[STORE])
    os.makedirs(vault.store, mode=0o700, exist_ok=True)
    os.chmod(vault.store, 0o700)
    for folder in health.GUARD_FOLDERS:
        os.makedirs(vault.private(folder), exist_ok=True)
    files.write(vault.private(".git/HEAD"), b"ref: refs/heads/main\n")
    files.write(vault.private(".gitignore"), b"*\n")
    if os.path.basename(vault.common_dir) != ".git":  # Only the main checkout knows where it is.
        pointer = os.path.relpath(vault.home, vault.state)
        files.write(os.path.join(vault.state, "home"), os.fsencode(pointer))


def _update(vault: Vault, ledger: Ledger, name: str, summary: Summary) -> list[str]:
    """One agent's files in every worktree. Returns those of this one."""
    changed = []
    try:
        changed = list(agents.update(vault, ledger, name))
        adds_to_shared_file = name in ledger.agents and not set(changed) <= set(ledger.own)
        for other in vault.other_worktrees():
            if adds_to_shared_file:  # It is for the user to ask for that, from there.
                list(agents.restore(other, ledger))
            else:
                list(agents.update(other, ledger, name))
    except VaultError as error:
        summary.add_failure(error)
    return changed


def _update_skills(vault: Vault, ledger: Ledger, summary: Summary) -> None:
    try:
        for tree in (vault, *vault.other_worktrees()):
            skills.update(tree, ledger)
    except VaultError as error:
        summary.add_failure(error)


def uninstall(vault: Vault, names: list[str]) -> Summary:
    """Everything, or only some agents' entries. The notes stay, and git still ignores them."""
    summary, ledger = Summary(), Ledger(vault)
    going = names or list(runtimes.NAMES)
    ledger.agents = [name for name in ledger.agents if name not in going]
    ledger.mcp = [name for name in ledger.mcp if name not in going]
    for name in going:
        if changed := _update(vault, ledger, name, summary):
            summary.done.append(f"Removed from {runtimes.get(name).title}: {', '.join(changed)}")
        if ledger.own:
            agents.disown(vault, ledger, name)
    if not ledger.program:
        return summary
    _update_skills(vault, ledger, summary)
    if not names:
        hooks = Hooks(vault)
        hooks.uninstall()
        Hooks(vault, SYNC_HOOKS).uninstall()
        if len(hooks.missing()) < len(HOOKS):
            summary.left.append(
                "The lines you added to your own hooks now do nothing; delete them."
            )
        files.remove(program.launcher(vault))
        ledger.program = ""
        summary.done.append("Removed the git hooks")
        summary.done.append(f"Kept {vault.relative(vault.store)}/ and {settings.FILE}")
    ledger.save()
    return summary
