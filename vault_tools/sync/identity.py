"""Giving a copy of a clone an id of its own. Under one id, each would claim the other's work.

The file that holds the id stays the same file when its folder is moved, and not when it is copied.
A copy of a whole disk shows only on the remote, by a push under our id that we did not make.
"""

import os
import platform
from collections.abc import Iterable
from contextlib import suppress

from vault_tools.memory import machines, store
from vault_tools.memory.machines import Machine
from vault_tools.sync import local
from vault_tools.sync.layout import Header
from vault_tools.sync.local import Manifest
from vault_tools.sync.repository import Repository, Tree
from vault_tools.sync.state import Choices, IdFile
from vault_tools.system import files
from vault_tools.vault import Vault


def host_name() -> str:
    return platform.node().partition(".")[0]


def remember(vault: Vault) -> None:
    """Record which file holds this clone's id, and where."""
    status = os.stat(vault.machine_file)
    known = IdFile(vault)
    known.machine = vault.machine
    known.host = host_name()
    known.path = vault.machine_file
    known.inode = status.st_ino
    known.changed = status.st_ctime_ns
    known.save()


def _copy_time(vault: Vault) -> int:
    """Return when the id's file was copied here, in nanoseconds, or 0 if it is the one we know."""
    known = IdFile(vault)
    if not vault.machine or known.machine != vault.machine:
        return 0
    status = os.stat(vault.machine_file)
    # Either is enough: `chown` changes the time, and a container may show another inode.
    if status.st_ino == known.inode or status.st_ctime_ns == known.changed:
        return 0
    return status.st_ctime_ns


def is_copy(vault: Vault) -> bool:
    """Return whether this clone was copied from one that may go on beside it.

    That is not so if it was moved to another disk of this computer, or restored in its own place.
    """
    if not _copy_time(vault):
        return False
    known = IdFile(vault)
    if known.host != host_name():
        return True
    with suppress(OSError):
        return os.stat(known.path).st_ino == known.inode
    return False


def is_used_by_another(vault: Vault, remote: Header, base: Header, sending: Header) -> bool:
    """Return whether the remote has a push under our id that this clone knows nothing of."""
    latest = remote.pushes.get(vault.machine)
    merged = base.pushes.get(vault.machine)
    if not latest or not merged or latest in (merged, sending.pushes.get(vault.machine)):
        return False
    return latest.number > merged.number  # Otherwise it is the remote that has gone back.


def leave_work_to_original(manifest: Manifest, repository: Repository, base: Tree) -> None:
    """Write the present id into each note that has not changed since the copy or the last sync.

    A note that names no machine counts as this clone's own work, whatever its id.
    """
    vault = manifest.vault
    machine = vault.machine
    copy_time = _copy_time(vault)

    def mark(name: str, path: str) -> None:
        is_older = os.stat(path).st_mtime_ns < copy_time

        def marked(note: bytes) -> bytes:
            named = local.with_machine(name, note, machine)
            is_unchanged = repository.blob_id(named) == base.blobs.get(name)
            return named if is_older or is_unchanged else note

        files.update(path, marked)

    with store.opened(vault):
        manifest.scan()
        for name, entry in manifest.entries.items():
            if name.endswith(".md"):
                mark(name, vault.private(entry.path))


def renew(vault: Vault, choices: Choices, on_remote: Iterable[Machine]) -> None:
    """Give this clone a new id, and a new name unless a person has just given it one."""
    known = machines.every(vault) | {machine.id: machine for machine in on_remote}
    taken = {machine.name for machine in known.values()}
    name = choices.name
    if name in taken and IdFile(vault).host not in ("", host_name()):
        name = host_name()
    choices.name = name
    number = 1
    while choices.name in taken:
        number += 1
        choices.name = f"{name} {number}"
    choices.save()
    vault.name_machine(anew=True)
