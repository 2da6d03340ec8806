"""Keeping each agent's settings files in step with what `init` was asked for."""

import os
from collections.abc import Iterator
from contextlib import suppress

from vault_tools import runtimes
from vault_tools.formats import jsonc
from vault_tools.install import configs, exclude
from vault_tools.install.commands import Commands, FirstReleaseCommands
from vault_tools.install.configs import Wanted
from vault_tools.install.ledger import Ledger
from vault_tools.system import files, git
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault


def in_use(vault: Vault) -> list[str]:
    return [
        runtime.name
        for runtime in runtimes.every()
        if any(os.path.exists(os.path.join(vault.root, sign)) for sign in runtime.setup.signs)
    ]


def _wanted(ledger: Ledger, name: str) -> list[Wanted]:
    runtime = runtimes.get(name)
    hooks_file, mcp_file = runtime.setup.hooks_file, runtime.setup.mcp_file
    return [
        Wanted(
            runtime,
            file,
            hooks=file == hooks_file and name in ledger.agents,
            server=file == mcp_file and name in ledger.mcp,
        )
        for file in dict.fromkeys([hooks_file, mcp_file])
    ]


def _commands(vault: Vault, ledger: Ledger, wanted: Wanted) -> Commands:
    private = wanted.file in ledger.own and not git.tracked(vault, wanted.file)
    return Commands(wanted.runtime, ledger.program if private else None)


def _content(wanted: Wanted, old: bytes, commands: Commands) -> bytes:
    try:
        return configs.content(wanted, old, commands)
    except (ValueError, RecursionError) as error:
        raise VaultError(f"{wanted.file} was left alone, as it does not parse: {error}") from None


def update(vault: Vault, ledger: Ledger, name: str) -> Iterator[str]:
    """Add or remove one agent's entries. Yields the files that hold them, or held them."""
    for wanted in _wanted(ledger, name):
        original = os.path.join(vault.git_dir, "vault-memory", "originals", wanted.file)
        if wanted.anything:
            _add(vault, ledger, wanted, original)
            yield wanted.file
        elif b"vault-memory" in files.read(os.path.join(vault.root, wanted.file)):
            _remove(vault, ledger, wanted, original)
            yield wanted.file


def _add(vault: Vault, ledger: Ledger, wanted: Wanted, original: str) -> None:
    """A copy of the user's own file is kept at `original`."""
    file, path = wanted.file, vault.inside(wanted.file)
    personal = ".local." in file or "vault-memory" in file
    if file not in ledger.own and (personal or not os.path.exists(path)):
        ledger.own.append(file)
        exclude.update(vault, add=[file])

    def with_ours(old: bytes) -> bytes:
        new = _content(wanted, old, _commands(vault, ledger, wanted))
        if os.path.exists(path) and b"vault-memory" not in old:
            files.write(original, old)
        return new

    files.update(path, with_ours, 0o644)


def _remove(vault: Vault, ledger: Ledger, wanted: Wanted, original: str) -> None:
    path, had_one = vault.inside(wanted.file), os.path.exists(original)

    def without_ours(old: bytes) -> bytes:
        new, first = _content(wanted, old, _commands(vault, ledger, wanted)), files.read(original)
        return first if had_one and configs.same(wanted.file, first, new) else new

    files.update(path, without_ours, 0o644)
    if not had_one and not files.read(path):
        files.remove(path)
        with suppress(OSError):
            os.removedirs(os.path.dirname(path))
    files.remove(original)


def disown(vault: Vault, ledger: Ledger, name: str) -> None:
    gone = [wanted.file for wanted in _wanted(ledger, name) if wanted.file in ledger.own]
    ledger.own = [file for file in ledger.own if file not in gone]
    exclude.update(vault, remove=gone)


def installed(vault: Vault, ledger: Ledger, name: str) -> Iterator[tuple[Wanted, Commands | None]]:
    """The commands that each file holds: today's, the first release's, or None for any others."""
    for wanted in _wanted(ledger, name):
        if wanted.anything:
            old, current = files.read(vault.inside(wanted.file)), _commands(vault, ledger, wanted)
            known = (current, FirstReleaseCommands(*current))
            yield wanted, next((one for one in known if _holds(wanted, old, one)), None)


def ignored(vault: Vault, ledger: Ledger, name: str) -> Iterator[str]:
    """A message for each file that we can edit, and that the client will not read."""
    runtime = runtimes.get(name)
    for wanted in _wanted(ledger, name):
        if wanted.anything and wanted.file.endswith(".json") and not runtime.setup.takes_comments:
            content = files.decode(files.read(os.path.join(vault.root, wanted.file)))
            if cause := jsonc.first_leniency(content):
                yield f"{runtime.title} ignores {wanted.file}, as it has {cause}. Take that out."


def _holds(wanted: Wanted, old: bytes, commands: Commands) -> bool:
    if wanted.is_plugin and isinstance(commands, FirstReleaseCommands):
        return configs.is_earlier_plugin(old, commands)
    return _content(wanted, old, commands) == old


def restore(vault: Vault, ledger: Ledger) -> Iterator[str]:
    """A new worktree, or one after `git clean`, lacks the files that git ignores."""
    for name in ledger.agents:
        for wanted in _wanted(ledger, name):
            ours = wanted.anything and wanted.file in ledger.own
            if ours and not os.path.lexists(path := vault.inside(wanted.file)):
                commands = _commands(vault, ledger, wanted)
                files.write(path, _content(wanted, b"", commands), 0o644)
                yield wanted.file
