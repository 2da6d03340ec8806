"""Keeping each agent's files in step with the ledger: its settings files, and our skill.

`configs.py` knows what goes inside a settings file. The skill teaches an agent to note, search
and draft, and is this clone's alone.
"""

import os
from collections.abc import Iterable
from contextlib import suppress

from vault_tools import runtimes
from vault_tools.formats import jsonc
from vault_tools.install import configs, exclude, program
from vault_tools.install.commands import Commands
from vault_tools.install.configs import Wanted
from vault_tools.install.ledger import Ledger
from vault_tools.system import files, git, pathnames
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

_SKILL_MARK = b"<!-- Written by `vault-memory init`."


def in_use(vault: Vault) -> list[str]:
    """Return the runtimes that the project's files show it to use."""
    names = []
    for runtime in runtimes.every():
        if any(os.path.exists(os.path.join(vault.root, sign)) for sign in runtime.setup.signs):
            names.append(runtime.name)
    return names


# Settings files


def wanted_files(ledger: Ledger, name: str) -> list[Wanted]:
    """Return what each of a runtime's settings files should hold of ours, which may be nothing."""
    runtime = runtimes.get(name)
    setup = runtime.setup
    wanted = []
    for file in dict.fromkeys([setup.hooks_file, setup.mcp_file]):
        hooks = file == setup.hooks_file and name in ledger.agents
        server = file == setup.mcp_file and name in ledger.mcp
        wanted.append(Wanted(runtime, file, hooks, server))
    return wanted


def commands_for(vault: Vault, ledger: Ledger, wanted: Wanted) -> Commands:
    """Return a file's commands. They name the program's path only if no teammate gets the file."""
    if wanted.file in ledger.own and not git.tracked(vault, wanted.file):
        return Commands(wanted.runtime, ledger.program)
    return Commands(wanted.runtime, None)


def _new_content(vault: Vault, ledger: Ledger, wanted: Wanted, old: bytes) -> bytes:
    commands = commands_for(vault, ledger, wanted)
    try:
        return configs.content(wanted, old, commands)
    except (ValueError, RecursionError) as error:
        raise VaultError(f"{wanted.file} was left alone, as it does not parse: {error}") from None


def is_up_to_date(vault: Vault, ledger: Ledger, wanted: Wanted) -> bool:
    """Return whether a file holds what `init` would write. Raises VaultError if it is broken."""
    old = files.read(vault.inside(wanted.file))
    return _new_content(vault, ledger, wanted, old) == old


def update_settings(vault: Vault, ledger: Ledger, name: str) -> list[str]:
    """Add or remove one runtime's entries. Return the files that hold them, or held them."""
    updated = []
    for wanted in wanted_files(ledger, name):
        if wanted.anything:
            _add_entries(vault, ledger, wanted)
            updated.append(wanted.file)
        elif b"vault-memory" in files.read(os.path.join(vault.root, wanted.file)):
            _remove_entries(vault, ledger, wanted)
            updated.append(wanted.file)
    return updated


def _backup_path(vault: Vault, file: str) -> str:
    """Return where the user's file is kept as it was before we added to it."""
    return os.path.join(vault.git_dir, "vault-memory", "originals", file)


def _add_entries(vault: Vault, ledger: Ledger, wanted: Wanted) -> None:
    file = wanted.file
    path = vault.inside(file)
    is_personal = ".local." in file or "vault-memory" in file
    if file not in ledger.own and (is_personal or not os.path.exists(path)):
        _own(vault, ledger, file)

    def with_ours(old: bytes) -> bytes:
        new = _new_content(vault, ledger, wanted, old)
        if os.path.exists(path) and b"vault-memory" not in old:
            files.write(_backup_path(vault, file), old)
        return new

    files.update(path, with_ours, 0o644)


def _remove_entries(vault: Vault, ledger: Ledger, wanted: Wanted) -> None:
    """Take our entries out. If the user has changed nothing else, their file is as it first was."""
    path = vault.inside(wanted.file)
    backup = _backup_path(vault, wanted.file)
    has_backup = os.path.exists(backup)

    def without_ours(old: bytes) -> bytes:
        new = _new_content(vault, ledger, wanted, old)
        original = files.read(backup)
        if has_backup and configs.mean_the_same(wanted.file, original, new):
            return original
        return new

    files.update(path, without_ours, 0o644)
    if not has_backup and not files.read(path):
        _remove_with_empty_folders(path)
    files.remove(backup)


def disown_settings(vault: Vault, ledger: Ledger, name: str) -> None:
    """Let git see a runtime's settings files again."""
    _disown(vault, ledger, [wanted.file for wanted in wanted_files(ledger, name)])


def ignored_settings(vault: Vault, ledger: Ledger, name: str) -> list[str]:
    """Return a message for each file that we can edit, and that the client will not read."""
    runtime = runtimes.get(name)
    if runtime.setup.takes_comments:
        return []
    messages = []
    for wanted in wanted_files(ledger, name):
        if not wanted.anything or not wanted.file.endswith(".json"):
            continue
        content = files.decode(files.read(os.path.join(vault.root, wanted.file)))
        cause = jsonc.first_leniency(content)
        if cause:
            messages.append(
                f"{runtime.title} ignores {wanted.file}, as it has {cause}. Take that out."
            )
    return messages


def restore_settings(vault: Vault, ledger: Ledger) -> list[str]:
    """Write this clone's own settings files where they are missing, and return them.

    A new worktree, or one after `git clean`, lacks the files that git ignores.
    """
    restored = []
    for name in ledger.agents:
        for wanted in wanted_files(ledger, name):
            if not wanted.anything or wanted.file not in ledger.own:
                continue
            path = vault.inside(wanted.file)
            if not os.path.lexists(path):
                files.write(path, _new_content(vault, ledger, wanted, b""), 0o644)
                restored.append(wanted.file)
    return restored


# The skill


def skill_files(vault: Vault, names: Iterable[str]) -> list[str]:
    """Return where some runtimes look for our skill, by the names that git gives those files.

    A project may link one runtime's skills folder to another's.
    """
    found = []
    for name in names:
        folder = runtimes.get(name).setup.skills_folder
        real_path = os.path.realpath(os.path.join(vault.root, folder))
        real_folder = pathnames.below(vault.root, real_path)
        file = f"{real_folder or folder}/vault-memory/SKILL.md"
        if file not in found:
            found.append(file)
    return found


def missing_skills(vault: Vault, ledger: Ledger) -> list[str]:
    return [file for file in skill_files(vault, ledger.agents) if not _exists(vault, file)]


def update_skills(vault: Vault, ledger: Ledger) -> None:
    """Write the skill for the ledger's runtimes, and remove it for the others."""
    wanted = skill_files(vault, ledger.agents)
    for file in skill_files(vault, runtimes.NAMES):
        if _is_users_skill(vault, file):
            continue
        if file in wanted:
            _own(vault, ledger, file)
            files.update(vault.inside(file), lambda _: program.script("skill.md"), 0o644)
            continue
        if _exists(vault, file):
            _remove_with_empty_folders(vault.inside(file))
        if file in ledger.own:
            _disown(vault, ledger, [file])


def _is_users_skill(vault: Vault, file: str) -> bool:
    """Return whether a skill is for the user to keep: git tracks it, or it has lost our mark."""
    if not _exists(vault, file):
        return False
    return _SKILL_MARK not in files.read(vault.inside(file)) or bool(git.tracked(vault, file))


def restore_skills(vault: Vault, ledger: Ledger) -> list[str]:
    """Write this clone's own skill files where they are missing, and return them."""
    restored = [file for file in missing_skills(vault, ledger) if file in ledger.own]
    for file in restored:
        files.write(vault.inside(file), program.script("skill.md"), 0o644)
    return restored


# Files that are this clone's alone


def _own(vault: Vault, ledger: Ledger, file: str) -> None:
    """Record a file as this clone's alone, and hide it from git."""
    exclude.update(vault, add=[file])
    if file not in ledger.own:
        ledger.own.append(file)


def _disown(vault: Vault, ledger: Ledger, names: list[str]) -> None:
    owned = [file for file in names if file in ledger.own]
    exclude.update(vault, remove=owned)
    ledger.own = [file for file in ledger.own if file not in owned]


def _exists(vault: Vault, file: str) -> bool:
    return os.path.lexists(os.path.join(vault.root, file))


def _remove_with_empty_folders(path: str) -> None:
    files.remove(path)
    with suppress(OSError):
        os.removedirs(os.path.dirname(path))
