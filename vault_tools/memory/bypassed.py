"""Lint errors that nobody may have seen. They stand until the file changes.

An agent committed them with git hooks off, or they stopped a commit, such as a timed backup.
"""

import json
import os
from contextlib import suppress

from vault_tools.system import files, git
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

FILE = "slipped.json"
_MOST_SLIPPED = 20  # files
_MOST_REFUSED = 20  # files
_COMPARED_BYTES = 2_000_000


def _stored(vault: Vault) -> dict[str, list[str]]:
    with suppress(ValueError):
        return dict(json.loads(files.read(vault.private(FILE))))
    return {}


def _blob(vault: Vault, path: str) -> str:
    return git.text(vault, "rev-parse", "-q", "--verify", f"HEAD:{path}")


def add(vault: Vault, runtime: str, path: str, rule: str) -> None:
    kept = dict(list(_stored(vault).items())[-(_MOST_SLIPPED - 1) :])
    kept[path] = [_blob(vault, path), runtime, rule]
    files.write(vault.private(FILE), json.dumps(kept).encode())


def _refusal_file(vault: Vault) -> str:
    """Worktrees share one memory, but each has its own commits."""
    worktree = "" if vault.git_dir == vault.common_dir else f"-{os.path.basename(vault.git_dir)}"
    return vault.private(f"cache/refused{worktree}.json")


def _head(vault: Vault) -> str:
    return git.text(vault, "rev-parse", "-q", "--verify", "HEAD")


def _checksum(vault: Vault, path: str) -> str:
    """Of the contents, since the pre-commit framework and sync services change a file's date."""
    from binascii import crc32

    place = os.path.join(vault.root, path)
    if not os.path.isfile(place):
        return ""
    return f"{os.path.getsize(place)}:{crc32(files.read(place, _COMPARED_BYTES))}"


def _refused(vault: Vault) -> dict[str, list[str]]:
    """The rule and checksum of each file that stopped a commit, if neither has moved on since."""
    with suppress(OSError, VaultError, ValueError, TypeError, AttributeError):
        if data := files.read(_refusal_file(vault)):
            head, entries = json.loads(data)
            unchanged = {
                path: [rule, checksum]
                for path, (rule, checksum) in entries.items()
                if checksum == _checksum(vault, path)
            }
            if unchanged and head == _head(vault):
                return unchanged
            clear_refusal(vault)
    return {}


def add_refusal(vault: Vault, rules: dict[str, str]) -> None:
    """Note the rule that each file broke. The pre-commit framework may send them in batches."""
    if not rules or not vault.ready:
        return
    with suppress(OSError, VaultError):
        entries = _refused(vault)
        for path, rule in list(rules.items())[:_MOST_REFUSED]:
            entries[path] = [rule, _checksum(vault, path)]
        files.write(_refusal_file(vault), json.dumps([_head(vault), entries]).encode())


def clear_refusal(vault: Vault) -> None:
    if vault.ready:
        with suppress(OSError, VaultError):
            files.remove(_refusal_file(vault))


def refusal(vault: Vault) -> list[str]:
    named = [f"{path} ({rule})" for path, (rule, _) in _refused(vault).items()]
    if not named:
        return []
    others = " and other files" if len(named) > 1 else ""
    return [
        f"The lint is refusing commits, backups included, because of {named[0]}{others}; "
        "`vault-memory lint` says what to do"
    ]


def warnings(vault: Vault) -> list[str]:
    return [
        f"{path} was committed by {runtime}, which skips git hooks, and fails the lint ({rule}); "
        "run `vault-memory lint` before pushing"
        for path, (blob, runtime, rule) in _stored(vault).items()
        if blob and _blob(vault, path) == blob
    ]
