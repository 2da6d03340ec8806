"""Keeping sessions pointed at the commits that survive an amend, a rebase or a squash."""

import json
import os
import re
import time
from contextlib import suppress
from itertools import pairwise

from vault_tools.capture import journal
from vault_tools.memory import store
from vault_tools.memory.catalog import Catalog
from vault_tools.runtimes import raw
from vault_tools.system import files, git, reflog
from vault_tools.system.git import ID_CHARS
from vault_tools.system.reflog import Move
from vault_tools.vault import Vault

MOST = 500
_QUEUE = "cache/rewrites"
_SQUASH = "cache/squash"


def replaced_by_head(vault: Vault, moves: list[Move]) -> dict[str, str]:
    """Old to new ids after a commit, given the newest moves of HEAD."""
    if len(moves) < 2:
        return {}
    latest, previous, *earlier = moves
    new, parent = latest.commit, previous.commit
    if latest.is_amend:
        return {parent: new}
    tip = files.read(vault.private(_SQUASH)).decode()
    if tip:
        files.remove(vault.private(_SQUASH))
    elif previous.is_reset and earlier:
        tip = earlier[0].commit
    # The squash may have been given up, or the reset a hard one: some content must have survived.
    if not tip or not _contents(vault, parent, tip) & _contents(vault, parent, new):
        return {}
    return {commit.id: new for commit in reversed(git.log(vault, f"-{MOST}", f"{parent}..{tip}"))}


def _contents(vault: Vault, start: str, end: str) -> set[tuple[str, str, str, str]]:
    return set(git.changes(vault, "diff", start, end))


def squashing(vault: Vault) -> str:
    """After `merge --squash`: the tip being squashed, which is kept for the commit to come."""
    draft = files.read(os.path.join(vault.git_dir, "SQUASH_MSG"), 200).decode(errors="replace")
    if tip := re.search(r"commit ([0-9a-f]{40,})", draft):
        files.write(vault.private(_SQUASH), tip[1].encode())
    return tip[1] if tip else ""


def rebased(vault: Vault, told: dict[str, str]) -> dict[str, str]:
    """Old to new ids after a rebase; to nothing for a commit that was dropped.

    The pre-commit framework withholds git's own list. A rebase keeps author dates, so those serve.
    """
    moves = reflog.moves(vault, git.branch(vault), 2)
    if len(moves) < 2 or not moves[0].finishes_rebase:
        return told
    return _between(vault, moves[1].commit, moves[0].commit, told)


def follow_history(catalog: Catalog, moves: list[Move]) -> None:
    """Point sessions at the commits that `git history` made in some moves, given newest first."""
    for before, move in pairwise(reversed(moves)):
        if move.is_by_history:
            apply(catalog, _between(catalog.vault, before.commit, move.commit, {}))


def _between(vault: Vault, old_tip: str, new_tip: str, told: dict[str, str]) -> dict[str, str]:
    """Return old to new ids for a branch that was rewritten. `told` is git's own list, if any."""
    new = git.log(vault, "--reverse", f"-{MOST}", f"{old_tip}..{new_tip}")
    old = git.log(vault, "--reverse", f"-{MOST}", f"{new_tip}..{old_tip}")
    dropped = git.log(vault, f"-{MOST}", old_tip, "--not", "--branches") if told else []
    new_ids = {commit.id: "" for commit in dropped} | told
    for commit in old:
        same = [other for other in new if other.authored == commit.authored]
        named = [other for other in same if other.subject == commit.subject]
        reworded = [other for other in same if other.subject not in (c.subject for c in old)]
        # After an `edit` stop, git names whichever commit was made there last.
        if (named or reworded) and (not told or (len(named) == 1 and commit.id in told)):
            new_ids[commit.id] = (named or reworded)[0].id
    return new_ids


def queue(vault: Vault, new_ids: dict[str, str]) -> None:
    files.write(vault.private(f"{_QUEUE}/{time.time_ns()}.json"), json.dumps(new_ids).encode())


def apply_queued(catalog: Catalog) -> bool:
    """What `apply` said of the last of them."""
    known = False
    for name in files.names(folder := catalog.vault.private(_QUEUE)):
        if name.endswith(".json"):
            with suppress(ValueError):
                known = apply(catalog, json.loads(files.read(os.path.join(folder, name))))
            files.remove(os.path.join(folder, name))
    return known


def apply(catalog: Catalog, new_ids: dict[str, str]) -> bool:
    """False if no session knew any of these commits."""
    if not new_ids:
        return False
    vault, changes = catalog.vault, dict[str, list[raw.Rewrite]]()
    survivors = list(dict.fromkeys(filter(None, new_ids.values())))
    subjects = {c.id: c.subject for c in git.log(vault, "--no-walk", *survivors[:MOST])}
    paths = git.changed_by(vault, survivors[0]) if len(survivors) == 1 else []
    for old, new in new_ids.items():
        for session, _ in catalog.commit_owners(old[:ID_CHARS]) if old != new else ():
            rewrite = raw.Rewrite(old, new, subjects.get(new, ""), paths)
            changes.setdefault(session, []).append(rewrite)
    for session, rewritten in changes.items():
        journal.record(vault, session, rewritten)
    store.fold_pending(catalog)
    return bool(changes) or any(catalog.knows_commit(new[:ID_CHARS]) for new in survivors)
