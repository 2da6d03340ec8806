"""The skill that teaches an agent to note, search and draft. It is this clone's alone."""

import os
from collections.abc import Iterator
from contextlib import suppress

from vault_tools import files, git, runtimes
from vault_tools.install import exclude, program
from vault_tools.install.ledger import Ledger
from vault_tools.vault import Vault

_MARK = b"<!-- Written by `vault-memory init`."


def _file(name: str) -> str:
    return f"{runtimes.get(name).setup.skills_folder}/vault-memory/SKILL.md"


def wanted(ledger: Ledger) -> list[str]:
    return list(dict.fromkeys(map(_file, ledger.agents)))


def missing(vault: Vault, ledger: Ledger) -> list[str]:
    return [file for file in wanted(ledger) if not os.path.lexists(os.path.join(vault.root, file))]


def update(vault: Vault, ledger: Ledger) -> None:
    """One that git tracks, or that has lost our mark, is the user's."""
    for file in dict.fromkeys(map(_file, runtimes.NAMES)):
        is_wanted, exists = file in wanted(ledger), os.path.lexists(os.path.join(vault.root, file))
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
