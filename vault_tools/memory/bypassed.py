"""Lint errors that an agent committed with git hooks off. They stand until the file changes."""

import json
from contextlib import suppress

from vault_tools import files, git
from vault_tools.vault import Vault

FILE = "slipped.json"


def _stored(vault: Vault) -> dict[str, list[str]]:
    with suppress(ValueError):
        return dict(json.loads(files.read(vault.private(FILE))))
    return {}


def _blob(vault: Vault, path: str) -> str:
    return git.text(vault, "rev-parse", "-q", "--verify", f"HEAD:{path}")


def add(vault: Vault, runtime: str, path: str, rule: str) -> None:
    kept = dict(list(_stored(vault).items())[-19:])
    kept[path] = [_blob(vault, path), runtime, rule]
    files.write(vault.private(FILE), json.dumps(kept).encode())


def warnings(vault: Vault) -> list[str]:
    return [
        f"{path} was committed by {runtime}, which skips git hooks, and fails the lint ({rule}); "
        "run `vault-memory lint` before pushing"
        for path, (blob, runtime, rule) in _stored(vault).items()
        if blob and _blob(vault, path) == blob
    ]
