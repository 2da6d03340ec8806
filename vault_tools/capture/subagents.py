"""Keeping a session where it is while its subagent works in a worktree of its own.

The subagent's edits, commands and commits are listed under the subagent's branch. The request,
the report, the todos and the memos stay on the session's.
"""

import os
from collections.abc import Sequence

from vault_tools import runtimes
from vault_tools.capture import events, journal
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import SUBAGENT, Kind, RawEvent
from vault_tools.system import files, git
from vault_tools.vault import Vault


def set_apart(vault: Vault, session: str, new: Sequence[RawEvent]) -> None:
    """Mark a subagent's events, if its session is still at work in another worktree."""
    if not new or not _other_worktrees(vault):
        return
    own_branch = _own_branch(vault, session)
    elsewhere = _branches_elsewhere(vault)
    if own_branch not in elsewhere and "" not in elsewhere:
        return
    for event in new:
        if isinstance(event, raw.Todo | raw.Todos | raw.Memo):
            event.branch = own_branch
        elif event.branch != own_branch:
            event.apart = True


def may_be_calling(vault: Vault, session: str) -> bool:
    """Return whether a git hook or a command of ours may be run by a subagent of a session.

    No variable says so. But the worktree may be named for one, or one may be at work in this turn.
    """
    name = session.partition(":")[0]
    if name not in runtimes.NAMES or not _other_worktrees(vault):
        return False
    if runtimes.get(name).is_subagent_worktree(vault.root):
        return True
    for event in journal.latest_first(vault, session):
        if event.source == SUBAGENT:
            return True
        if event.kind == Kind.PROMPT:
            break
    return False


def _own_branch(vault: Vault, session: str) -> str:
    """Return the branch where the session itself was last seen."""
    for event in journal.latest_first(vault, session):
        if event.branch and not event.apart:
            return event.branch
    return ""


def _other_worktrees(vault: Vault) -> list[str]:
    """Return git's folder for each worktree but this one. It starts no process."""
    linked = os.path.join(vault.common_dir, "worktrees")
    folders = [vault.common_dir, *(os.path.join(linked, name) for name in files.names(linked))]
    return [folder for folder in folders if folder != vault.git_dir]


def _branches_elsewhere(vault: Vault) -> set[str]:
    """Return the branches that the other worktrees have checked out; "" if only git can tell."""
    branches = set()
    for git_dir in _other_worktrees(vault):
        branch = git.branch(git.Checkout("", git_dir), ask=False)
        branches.add(events.one_line(vault, branch))
    return branches
