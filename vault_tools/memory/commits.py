"""What git did, as events in the right sessions: commits, merges and branch moves."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from vault_tools import clock, git
from vault_tools.capture import caller, events, journal
from vault_tools.capture.events import Event
from vault_tools.memory import rewrites, store
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.session.writer import ID_CHARS
from vault_tools.vault import Vault

_BACKUP = re.compile(r"(?i)vault backup|(auto(matic|mated)?[ -]?(backup|commit|sync|save))\b")


def after(vault: Vault, hook: str, args: list[str], stdin: str) -> None:
    """Record what one of git's post-* hooks announces."""
    branch = events.branch(vault)
    session = caller.session(vault) or caller.person(vault, branch)
    moves = git.reflog(vault, "HEAD", 3)
    cause = moves[0][2] if moves else ""
    raws: list[Event] = []
    pairs: dict[str, str] = {}
    if hook == "post-commit":
        pairs = rewrites.replaced_by_head(vault, moves)
        raws += _commit(vault, "HEAD", merged=True)
    elif hook == "post-merge":
        raws += _merge(vault, cause, squash=args[:1] == ["1"])
    elif hook == "post-checkout":
        moved = re.fullmatch(r"checkout: moving from (\S+) to (\S+)", cause)
        if not moved or moved[1] == moved[2]:
            return
        raws.append({"event": "switch", "old": moved[1][: ID_CHARS if moved[1] in args else None]})
    elif hook == "post-rewrite":
        pairs = dict(re.findall(r"(?m)^(\w+) (\w+)", stdin))
        pairs = rewrites.rebased(vault, pairs) if args == ["rebase"] else pairs
    # Saved before the store is locked, in case another process holds it.
    if pairs:
        rewrites.queue(vault, pairs)
    else:
        _record(vault, session, branch, raws)
    journal.mark_heard(vault, "git")
    with store.opened(vault, quick=True) as found:
        if not rewrites.apply_queued(found) and pairs:
            _record(vault, session, branch, raws)
        if args == ["rebase"]:
            _record(vault, session, branch, _made_in_rebase(found))
        if hook == "post-checkout" and cause.startswith(
            f"checkout: moving from {''.join(args[1:2])} "
        ):
            _adopt_detached(found, branch)
        store.fold_pending(found)
        follow_renames(found, git.branch(vault))


def _record(vault: Vault, session: str, branch: str, raws: Iterable[Event]) -> None:
    journal.record(vault, session, ({**raw, "branch": branch} for raw in raws))


def _made_in_rebase(found: Catalog) -> Iterator[Event]:
    """Commits added at an `edit` stop, when our hooks stand aside. Git's list leaves them out."""
    moves = git.reflog(found.vault, "HEAD", rewrites.MOST)
    during = takewhile(lambda move: "(start)" not in move[2], moves)
    made = {commit for commit, _, cause in during if cause.startswith("commit")}
    for commit in reversed(git.log(found.vault, f"-{rewrites.MOST}") if made else []):
        if commit.id in made and not rewrites.is_known(found, commit.id):
            yield from _commit(found.vault, commit.id)


def _adopt_detached(found: Catalog, branch: str) -> None:
    """Commits made on a detached HEAD belong to the branch that is then made there."""
    query = (
        "SELECT notes.id FROM commits JOIN notes USING (path) WHERE commits.id = ? AND branch = ?"
    )
    recent = (commit.id[:ID_CHARS] for commit in git.log(found.vault, "-50"))
    for owner in {name for commit in recent for name in found.column(query, commit, git.DETACHED)}:
        journal.record(
            found.vault, owner, [{"event": "rename", "old": git.DETACHED, "new": branch}]
        )


def _commit(vault: Vault, name: str, *, merged: bool = False) -> Iterator[Event]:
    for commit in git.log(vault, "-1", name):
        dated = os.environ.get("OBSIDIAN_GIT") and re.search(r"\d\d:\d\d", commit.subject)
        yield {
            "event": "commit",
            "commit": commit.id,
            "subject": commit.subject,
            "paths": git.changed_by(vault, commit.id),
            "backup": bool(dated or _BACKUP.match(commit.subject)),
        }
        source = re.match(r"Merge branch '(\S+)'", commit.subject)
        if merged and source and len(commit.parents) > 1:  # After a conflict: no post-merge.
            yield {"event": "merge", "old": source[1]}


def _merge(vault: Vault, cause: str, *, squash: bool) -> Iterator[Event]:
    if squash:
        at = (f"--points-at={rewrites.squashing(vault)}", "--format=%(refname:lstrip=2)")
        for name in git.text(vault, "for-each-ref", *at, "refs/heads").split():
            yield {"event": "merge", "old": name}
        return
    if source := re.match(r"merge (\S+):", cause):
        yield {"event": "merge", "old": source[1]}
    if "Fast-forward" not in cause:
        yield from _commit(vault, "HEAD")


def follow_renames(found: Catalog, branch: str) -> None:
    """No hook reports a rename, but the branch's reflog remembers it."""
    vault = found.vault
    moves = git.reflog(vault, git.ref(branch), 200) if branch != git.DETACHED else []
    for _, at, cause in reversed(moves):
        if renamed := re.fullmatch(r"Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)", cause):
            old, new = (events.one_line(vault, name) for name in renamed.groups())
            # Work recorded later is on a new branch that took the old name.
            before = clock.stamp(at + 1)
            query = "SELECT path FROM parts WHERE branch = ?"
            for session in found.sessions(query, old):
                if session.started < before and old != new:
                    journal.record(vault, session.id, [{"event": "rename", "old": old, "new": new}])
            store.fold_pending(found)


def unhooked(vault: Vault, session: str, since: float) -> list[str]:
    """Catch up with an agent that switches git hooks off. Returns the commits it made since."""
    branch, made = events.branch(vault), []
    moves = git.reflog(vault, "HEAD", 50)
    with store.opened(vault, quick=True) as found:
        for index, (commit, at, cause) in reversed(list(enumerate(moves))):
            if at < int(since) or (rewrites.is_known(found, commit) and "(finish)" not in cause):
                continue
            raws: list[Event] = []
            if "(finish)" in cause:
                rewrites.apply(found, rewrites.rebased(vault, {}))
            elif re.match(r"(commit|cherry-pick|revert)\b|merge .*: Merge made", cause):
                made.append(commit)
                amended = cause.startswith("commit (amend)") and moves[index + 1 :]
                if not (amended and rewrites.apply(found, {moves[index + 1][0]: commit})):
                    raws += _commit(vault, commit, merged=True)
            _record(vault, session, branch, raws)
            store.fold_pending(found)
    return made
