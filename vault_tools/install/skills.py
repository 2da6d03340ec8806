"""The skill that teaches an agent to note, search and draft. It is this clone's alone."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from vault_tools import runtimes
from vault_tools.install import exclude, program
from vault_tools.install.ledger import Ledger
from vault_tools.system import files, git, spelling
from vault_tools.vault import Vault

_MARK = b"<!-- Written by `vault-memory init`."


def _file(vault: Vault, name: str) -> str:
    """As git sees it: a project may link one agent's skills folder to another's."""
    folder = runtimes.get(name).setup.skills_folder
    real = spelling.below(vault.root, os.path.realpath(os.path.join(vault.root, folder)))
    return f"{real or folder}/vault-memory/SKILL.md"


def _files(vault: Vault, names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(_file(vault, name) for name in names))


def _exists(vault: Vault, file: str) -> bool:
    return os.path.lexists(os.path.join(vault.root, file))


def wanted(vault: Vault, ledger: Ledger) -> list[str]:
    return _files(vault, ledger.agents)


def missing(vault: Vault, ledger: Ledger) -> list[str]:
    return [file for file in wanted(vault, ledger) if not _exists(vault, file)]


def update(vault: Vault, ledger: Ledger) -> None:
    """One that git tracks, or that has lost our mark, is the user's."""
    for file in _files(vault, runtimes.NAMES):
        is_wanted, exists = file in wanted(vault, ledger), _exists(vault, file)
        if exists and (_MARK not in files.read(vault.inside(file)) or git.tracked(vault, file)):
            continue
        if is_wanted:
            exclude.update(vault, add=[file])
            files.update(vault.inside(file), lambda _: program.script("skill.md"), 0o644)
            ledger.own = list(dict.fromkeys([*ledger.own, file]))
        elif exists:
            files.remove(path := vault.inside(file))
            with suppress(OSError):
                os.removedirs(os.path.dirname(path))
        if not is_wanted and file in ledger.own:
            exclude.update(vault, remove=[file])
            ledger.own.remove(file)


def restore(vault: Vault, ledger: Ledger) -> Iterator[str]:
    for file in missing(vault, ledger):
        if file in ledger.own:
            files.write(vault.inside(file), program.script("skill.md"), 0o644)
            yield file
