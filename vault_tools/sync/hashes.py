"""Following a remote from sha1 to sha256, or back. Git exchanges nothing between the two."""

import os

from vault_tools.sync import repository
from vault_tools.sync.repository import NOTHING, SHA1, SHA256, Repository
from vault_tools.sync.state import INCOMING, OBJECTS, Choices, Progress
from vault_tools.vault import Vault


def change(vault: Vault, choices: Choices, progress: Progress) -> None:
    """Make our repository anew with the other hash, and keep in it the base of the next merge."""
    folder = vault.private(OBJECTS)
    new_folder = vault.private(INCOMING)
    with Repository(folder, choices.url, choices.project) as old:
        algorithm = SHA256 if old.algorithm == SHA1 else SHA1
        with Repository(new_folder, choices.url, choices.project, algorithm) as new:
            base = _copy(progress.base, old, new)
            sending = _copy(progress.sending, old, new)
            new.keep_only(base, sending)
    repository.delete(folder)
    os.rename(new_folder, folder)
    progress.base = base
    progress.sending = sending
    progress.merging = ""
    progress.save()


def _copy(commit: str, old: Repository, new: Repository) -> str:
    """Copy a commit's files into another repository, and return the commit that they make there."""
    blobs = old.tree(commit).blobs
    if not blobs:
        return ""
    return new.commit(NOTHING, ((name, old.read(blob)) for name, blob in blobs.items()))
