"""Keeping sessions pointed at the commits that survive an amend, a rebase or a squash.

Throughout, `new_ids` maps each old commit's id to its new one, or to nothing if it was dropped.
"""

import os
import re
import time
from itertools import pairwise

from vault_tools.capture import journal
from vault_tools.memory import store
from vault_tools.memory.catalog import Catalog
from vault_tools.runtimes import raw
from vault_tools.system import files, git, reflog, state
from vault_tools.system.git import ID_CHARS
from vault_tools.system.reflog import Move
from vault_tools.vault import Vault

MOST = 500  # Commits that are followed through one rewrite.
_QUEUE = "cache/rewrites"
_SQUASH = "cache/squash"


# Finding what became of each commit


def replaced_by_head(vault: Vault, moves: list[Move]) -> dict[str, str]:
    """Return the new ids after a commit that amends or squashes, given HEAD's newest moves."""
    if len(moves) < 2:
        return {}
    latest, previous, *earlier = moves
    if latest.is_amend:
        return {previous.commit: latest.commit}

    tip = files.decode(files.read(vault.private(_SQUASH)))
    if tip:
        files.remove(vault.private(_SQUASH))
    elif previous.is_reset and earlier:
        tip = earlier[0].commit
    else:
        return {}

    # The squash may have been given up, or the reset a hard one: some content must have survived.
    parent = previous.commit
    squashed_changes = set(git.changes(vault, "diff", parent, tip))
    committed_changes = set(git.changes(vault, "diff", parent, latest.commit))
    if squashed_changes.isdisjoint(committed_changes):
        return {}
    squashed = git.log(vault, f"-{MOST}", f"{parent}..{tip}")
    return {commit.id: latest.commit for commit in reversed(squashed)}


def squashing(vault: Vault) -> str:
    """Return the tip that `merge --squash` has just taken, and keep it for the commit to come."""
    message = files.read(os.path.join(vault.git_dir, "SQUASH_MSG"), 200).decode(errors="replace")
    match = re.search(r"commit ([0-9a-f]{40,})", message)
    if not match:
        return ""
    files.write(vault.private(_SQUASH), match[1].encode())
    return match[1]


def rebased(vault: Vault, told: dict[str, str]) -> dict[str, str]:
    """Return the new ids after a rebase.

    `told` is git's own list of them. It may be empty, as the pre-commit framework withholds it.
    """
    moves = reflog.moves(vault, git.branch(vault), 2)
    if len(moves) < 2 or not moves[0].finishes_rebase:
        return told
    return _new_ids_between(vault, moves[1].commit, moves[0].commit, told)


def _new_ids_between(
    vault: Vault, old_tip: str, new_tip: str, told: dict[str, str]
) -> dict[str, str]:
    """Return the new ids on a branch that was rewritten. `told` is git's own list, if any.

    A rewrite keeps author dates, so commits are paired by those, and then by their subjects.
    """
    new_commits = git.log(vault, "--reverse", f"-{MOST}", f"{old_tip}..{new_tip}")
    old_commits = git.log(vault, "--reverse", f"-{MOST}", f"{new_tip}..{old_tip}")
    old_subjects = {commit.subject for commit in old_commits}
    new_ids = {}
    if told:  # A commit that is on no branch now was dropped, unless git names its successor.
        for commit in git.log(vault, f"-{MOST}", old_tip, "--not", "--branches"):
            new_ids[commit.id] = ""
        new_ids.update(told)

    for old in old_commits:
        same_date = [new for new in new_commits if new.authored == old.authored]
        same_subject = [new for new in same_date if new.subject == old.subject]
        reworded = [new for new in same_date if new.subject not in old_subjects]
        if told:
            # After an `edit` stop, git names whichever commit was made there last.
            if old.id in told and len(same_subject) == 1:
                new_ids[old.id] = same_subject[0].id
        elif same_subject:
            new_ids[old.id] = same_subject[0].id
        elif reworded:
            new_ids[old.id] = reworded[0].id
    return new_ids


# Telling the sessions


def apply(catalog: Catalog, new_ids: dict[str, str]) -> bool:
    """Point sessions at their commits' new ids. Return whether any session knew any of them."""
    if not new_ids:
        return False
    vault = catalog.vault
    survivors = [new for new in dict.fromkeys(new_ids.values()) if new]
    surviving_commits = git.log(vault, "--no-walk", *survivors[:MOST])
    subjects = {commit.id: commit.subject for commit in surviving_commits}
    paths = []
    if len(survivors) == 1:
        paths = git.changed_by(vault, survivors[0])

    by_session: dict[str, list[raw.Rewrite]] = {}
    for old, new in new_ids.items():
        if old == new:
            continue
        for session, _ in catalog.commit_owners(old[:ID_CHARS]):
            rewrite = raw.Rewrite(old, new, subjects.get(new, ""), paths)
            by_session.setdefault(session, []).append(rewrite)
    for session, rewrites in by_session.items():
        journal.record(vault, session, rewrites)
    store.fold_pending(catalog)
    return bool(by_session) or any(catalog.knows_commit(new[:ID_CHARS]) for new in survivors)


def follow_history(catalog: Catalog, moves: list[Move]) -> None:
    """Point sessions at the commits that `git history` made in some moves, given newest first."""
    for before, move in pairwise(reversed(moves)):
        if move.is_by_history:
            apply(catalog, _new_ids_between(catalog.vault, before.commit, move.commit, {}))


def queue(vault: Vault, new_ids: dict[str, str]) -> None:
    """Save some new ids for `apply_queued`. This needs no lock on the store."""
    state.save(vault.private(f"{_QUEUE}/{time.time_ns()}.json"), new_ids)


def apply_queued(catalog: Catalog) -> bool:
    """Apply the queued rewrites in order, and return what `apply` returned for the last."""
    was_known = False
    folder = catalog.vault.private(_QUEUE)
    for name in files.names(folder):
        if not name.endswith(".json"):
            continue
        path = os.path.join(folder, name)
        new_ids = state.load(path, {})
        if new_ids:
            was_known = apply(catalog, new_ids)
        files.remove(path)
    return was_known
