"""Which of an entry's files have changed since it was written."""

import os
from contextlib import suppress

from vault_tools.recall.prompt.index import Entry
from vault_tools.system import clock, git
from vault_tools.vault import Vault, is_outside

MAX_COMMITS = 10
_SLACK_SECONDS = 5


def since(vault: Vault, entry: Entry) -> list[str]:
    """Return the files that a later commit has changed, or that differ from the last commit.

    A file that has not been written since is not asked about: a later commit of it holds the
    entry's own work. That alone shows no change, since a checkout writes files too.
    """
    ended = clock.seconds(entry.ended or entry.time) + _SLACK_SECONDS
    named = [path for path in entry.named if os.path.isfile(os.path.join(vault.root, path))]
    written = [path for path in entry.edited or named if _may_have_changed(vault, path, ended)]
    if not written:
        return []
    changed = set(git.paths(vault, "diff", "--name-only", "HEAD", "--", *written))
    changed.update(_not_merged(vault, entry, written))
    options = (f"--since={clock.stamp(ended)}Z", f"-{MAX_COMMITS}", "--format=%x01%H")
    is_own = False
    for field in git.paths(vault, "log", *options, "--name-only", "--", *written):
        if field.startswith("\x01"):
            is_own = field[1:].startswith(tuple(entry.commits))
        elif not is_own:
            changed.add(field.lstrip("\n"))
    return [path for path in written if path in changed]


def _not_merged(vault: Vault, entry: Entry, paths: list[str]) -> list[str]:
    """Return the files that differ from what the entry's session committed on another branch."""
    if not entry.commits:
        return []
    only_there = ("--ignore-missing", *entry.commits, "--not", "HEAD")
    last = git.text(vault, "rev-list", "-1", *only_there, "--", *paths)
    if last:
        return git.paths(vault, "diff", "--name-only", last, "--", *paths)
    if git.text(vault, "rev-list", "--no-walk", "--ignore-missing", *entry.commits, "--"):
        return []
    # Git has pruned the commits, or never had them.
    return [path for path in paths if not os.path.lexists(os.path.join(vault.root, path))]


def _may_have_changed(vault: Vault, path: str, ended: float) -> bool:
    if is_outside(os.path.normpath(path).replace(os.sep, "/")):
        return False
    with suppress(OSError):
        return os.path.getmtime(os.path.join(vault.root, path)) > ended
    return True  # It may have been deleted.
