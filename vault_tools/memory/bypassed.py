"""Lint errors that nobody may have seen. Each is reported until its file changes.

Either an agent committed the file with git hooks off, or the error stopped a commit that nobody
was watching, such as a timed backup.
"""

import os
from binascii import crc32
from contextlib import suppress

from vault_tools.system import files, git, state
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

_COMMITTED_FILE = "slipped.json"
_MAX_COMMITTED = 20  # Files remembered in all.
_MAX_REFUSED = 20  # Files remembered from one run of the lint.
_COMPARED_BYTES = 2_000_000


# Files that were committed without the lint


def add(vault: Vault, runtime: str, path: str, rule: str) -> None:
    """Remember that a runtime has committed a file that breaks a rule of the lint."""
    newest = list(_committed(vault).items())[-(_MAX_COMMITTED - 1) :]
    entries = dict(newest)
    entries[path] = [_object_id(vault, f"HEAD:{path}"), runtime, rule]
    state.save(vault.private(_COMMITTED_FILE), entries)


def warnings(vault: Vault) -> list[str]:
    """Return a warning for each of those files that HEAD still holds unchanged."""
    lines = []
    for path, (blob, runtime, rule) in _committed(vault).items():
        if blob and _object_id(vault, f"HEAD:{path}") == blob:
            lines.append(
                f"{path} was committed by {runtime}, which skips git hooks, and fails the lint "
                f"({rule}); run `vault-memory lint` before pushing"
            )
    return lines


def _committed(vault: Vault) -> dict[str, list[str]]:
    """Return the blob, runtime and rule of each such file, oldest first."""
    entries: dict[str, list[str]] = state.load(vault.private(_COMMITTED_FILE), {})
    return entries


def _object_id(vault: Vault, revision: str) -> str:
    return git.text(vault, "rev-parse", "-q", "--verify", revision)


# Files that stopped a commit


def add_refusal(vault: Vault, rules: dict[str, str]) -> None:
    """Remember the rule that each file broke. The pre-commit framework may send them in batches."""
    if not rules or not vault.ready:
        return
    with suppress(OSError, VaultError):
        entries = _refused(vault)
        for path, rule in list(rules.items())[:_MAX_REFUSED]:
            entries[path] = [rule, _checksum(vault, path)]
        state.save(_refusal_file(vault), [_object_id(vault, "HEAD"), entries])


def clear_refusal(vault: Vault) -> None:
    if vault.ready:
        with suppress(OSError, VaultError):
            files.remove(_refusal_file(vault))


def refusal(vault: Vault) -> list[str]:
    """Return one warning if the lint is still refusing commits, and otherwise none."""
    entries = _refused(vault)
    if not entries:
        return []
    path, (rule, _) = next(iter(entries.items()))
    others = " and other files" if len(entries) > 1 else ""
    return [
        f"The lint is refusing commits, backups included, because of {path} ({rule}){others}; "
        "`vault-memory lint` says what to do"
    ]


def _refused(vault: Vault) -> dict[str, list[str]]:
    """Return the rule and checksum of each file that stopped a commit and has not changed since.

    The refusal is forgotten once HEAD has moved, or all of its files have changed.
    """
    with suppress(OSError, VaultError, ValueError, TypeError, AttributeError):
        head, entries = state.load(_refusal_file(vault), ["", {}])
        if not entries:
            return {}
        unchanged = {}
        for path, (rule, checksum) in entries.items():
            if checksum == _checksum(vault, path):
                unchanged[path] = [rule, checksum]
        if unchanged and head == _object_id(vault, "HEAD"):
            return unchanged
        clear_refusal(vault)
    return {}


def _refusal_file(vault: Vault) -> str:
    """Return this worktree's file. Worktrees share one memory, but each has its own commits."""
    if vault.git_dir == vault.common_dir:
        return vault.private("cache/refused.json")
    return vault.private(f"cache/refused-{os.path.basename(vault.git_dir)}.json")


def _checksum(vault: Vault, path: str) -> str:
    """Sum a file's contents. Its date is no guide: pre-commit and sync services change that."""
    place = os.path.join(vault.root, path)
    if not os.path.isfile(place):
        return ""
    return f"{os.path.getsize(place)}:{crc32(files.read(place, _COMPARED_BYTES))}"
