"""What git did, as events in the right sessions: commits, merges and branch moves."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from vault_tools.capture import caller, events, journal, pauses, subagents
from vault_tools.memory import fold, rewrites, store
from vault_tools.memory.catalog import Catalog
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import clock, git, reflog
from vault_tools.system.deadline import Deadline
from vault_tools.system.git import ID_CHARS
from vault_tools.system.reflog import Move
from vault_tools.vault import Vault
from vault_tools.work import invitations, squashes, trunks

RENAME_SECONDS = 0.15
RECENT_MOVES = 10
_BACKUP = (
    r"(?i)vault backup|auto(matic|mated)?[ -]?(backup|commit|sync|save)\b"
    r"(?! (?!(?:at|by|from|of|on)\b)[a-z])"  # "Autosave drafts every minute" is work.
)


class News(NamedTuple):
    """What one of git's post-* hooks is given."""

    hook: str
    args: list[str]
    stdin: str

    @property
    def ends_rebase(self) -> bool:
        return self.args == ["rebase"]

    @property
    def makes_worktree(self) -> bool:
        """Whether it is a checkout from no commit at all."""
        return self.hook == "post-checkout" and not "".join(self.args[:1]).strip("0")

    def is_noise(self, vault: Vault) -> bool:
        """Return whether it is a checkout of files, or one step of a rebase, whose end has all."""
        if self.hook == "post-applypatch":  # `git am` keeps its state where a rebase does.
            return not os.path.exists(os.path.join(vault.git_dir, "rebase-apply", "applying"))
        return self.args[2:] == ["0"] or (git.is_rebasing(vault) and not self.ends_rebase)


class Rename(NamedTuple):
    old: str
    new: str
    before: str  # A session that started later is on a new branch that took the old name.


def record(vault: Vault, news: News, deadline: Deadline) -> None:
    """Record what a git hook was told, and bring the notes that it affects up to date."""
    if vault.off or news.makes_worktree:
        return
    branch = events.branch(vault)
    session = caller.session(vault) or caller.person(vault, branch)
    moves = reflog.moves(vault, git.DETACHED, RECENT_MOVES)
    announced = list(_announced(vault, news, moves))
    if news.hook == "post-checkout" and not announced:
        return
    # Saved before the store is locked, in case another process holds it.
    new_ids = _new_ids(vault, news, moves)
    if new_ids:
        rewrites.queue(vault, new_ids)
    else:
        _record_on(vault, session, branch, announced)
    journal.mark_heard(vault, caller.BY_HAND)
    with store.opened(vault, deadline) as catalog:
        rewrites.follow_history(catalog, moves)
        if not rewrites.apply_queued(catalog) and new_ids:
            _record_on(vault, session, branch, announced)
        if news.ends_rebase:
            _record_on(vault, session, branch, _made_in_rebase(catalog))
        if news.hook == "post-checkout" and _left_detached_head_in_place(news, moves[0]):
            _adopt_detached(catalog, branch)
        store.fold_pending(catalog)
        if news.hook == "post-commit" and not new_ids and _holds_work(announced):
            invitations.prepare(catalog, session)
        if news.hook != "post-commit" and branch in trunks.of(vault):
            rewrites.apply(catalog, squashes.new_ids(catalog))
        _follow_renames(catalog, git.branch(vault), deadline.step(RENAME_SECONDS))


def _holds_work(announced: list[RawEvent]) -> bool:
    """Return whether some events are one commit, which is neither a backup nor a merge."""
    return len(announced) == 1 and isinstance(announced[0], raw.Commit) and not announced[0].backup


def _announced(vault: Vault, news: News, moves: list[Move]) -> Iterator[RawEvent]:
    if news.hook in ("post-commit", "post-applypatch"):
        yield from _commit(vault, "HEAD", merged=True)
    elif news.hook == "post-merge" and news.args[:1] == ["1"]:
        at = (f"--points-at={rewrites.squashing(vault)}", "--format=%(refname:lstrip=2)")
        yield from map(raw.Merge, git.text(vault, "for-each-ref", *at, "refs/heads").split())
    elif news.hook == "post-merge":
        if moves and moves[0].merged:
            yield raw.Merge(moves[0].merged)
        if not (moves and moves[0].is_fast_forward):
            yield from _commit(vault, "HEAD")
    elif news.hook == "post-checkout" and moves and (switch := moves[0].switch):
        left, entered = switch
        if left != entered:
            yield raw.Switch(left[:ID_CHARS] if left in news.args else left)


def _new_ids(vault: Vault, news: News, moves: list[Move]) -> dict[str, str]:
    """Return the new id of each commit that was rewritten, by its old one."""
    if news.hook == "post-commit":
        return rewrites.replaced_by_head(vault, moves)
    told = dict(re.findall(r"(?m)^(\w+) (\w+)", news.stdin))
    return rewrites.rebased(vault, told) if news.ends_rebase else told


def _record_on(vault: Vault, session: str, branch: str, raw_events: Iterable[RawEvent]) -> None:
    if not pauses.is_recorded(vault, session):
        return
    placed = list(raw_events)
    for event in placed:
        event.branch = branch
    if subagents.may_be_calling(vault, session):
        subagents.set_apart(vault, session, placed)
    journal.record(vault, session, placed)


def is_backup(subject: str) -> bool:
    return bool(re.match(_BACKUP, subject))


def _commit(vault: Vault, name: str, *, merged: bool = False) -> Iterator[RawEvent]:
    for commit in git.log(vault, "-1", name):
        dated = os.environ.get("OBSIDIAN_GIT") and re.search(r"\d\d:\d\d", commit.subject)
        backup = bool(dated) or is_backup(commit.subject)
        yield raw.Commit(commit.id, commit.subject, git.changed_by(vault, commit.id), backup)
        source = re.match(r"Merge branch '(\S+)'", commit.subject)
        if merged and source and len(commit.parents) > 1:  # After a conflict: no post-merge.
            yield raw.Merge(source[1])


def _made_in_rebase(catalog: Catalog) -> Iterator[RawEvent]:
    """Yield the commits added at an `edit` stop, which neither our hooks nor git's list has."""
    vault = catalog.vault
    moves = reflog.moves(vault, git.DETACHED, rewrites.MOST)
    during = takewhile(lambda move: not move.starts_rebase, moves)
    made = {move.commit for move in during if move.is_commit}
    for commit in reversed(git.log(vault, f"-{rewrites.MOST}") if made else []):
        if commit.id in made and not catalog.knows_commit(commit.short_id):
            yield from _commit(vault, commit.id)


def _left_detached_head_in_place(checkout: News, move: Move) -> bool:
    """Return whether a checkout left a detached HEAD at the same commit, as `switch -c` does."""
    return bool(move.switch and [move.switch[0]] == checkout.args[1:2])


def _adopt_detached(catalog: Catalog, branch: str) -> None:
    """Move the sessions that committed on a detached HEAD to the branch that was made there."""
    owners = set()
    for commit in git.log(catalog.vault, "-50"):
        for session, made_on in catalog.commit_owners(commit.short_id):
            if made_on == git.DETACHED:
                owners.add(session)
    for session in owners:
        journal.record(catalog.vault, session, [raw.Rename(git.DETACHED, branch)])


def renames(vault: Vault, moves: list[Move]) -> list[Rename]:
    """Return a branch's renames, oldest first. No hook reports one, but its reflog does."""
    listed = []
    for move in reversed(moves):
        if move.rename and move.rename[0] != move.rename[1]:
            old, new = (events.one_line(vault, name) for name in move.rename)
            listed.append(Rename(old, new, clock.stamp(move.seconds + 1)))
    return listed


def _follow_renames(catalog: Catalog, branch: str, deadline: Deadline) -> None:
    """Rename a branch in its sessions' notes, newest first. The next hooks do what is left."""
    vault = catalog.vault
    moves = reflog.moves(vault, branch, 200) if branch != git.DETACHED else []
    for old, new, before in renames(vault, moves):
        for session in catalog.sessions_on(old):
            if deadline.has_passed:
                return
            if session.started < before:
                journal.record(vault, session.id, [raw.Rename(old, new)])
                fold.fold(catalog, journal.key(session.id))


def record_unhooked(vault: Vault, session: str, since: float, deadline: Deadline) -> list[str]:
    """Catch up with an agent that switches git hooks off. Returns the commits it made since."""
    branch = events.branch(vault)
    made = []
    moves = reflog.moves(vault, git.DETACHED, 50)[::-1]
    with store.opened(vault, deadline) as catalog:
        for before, move in zip([None, *moves], moves, strict=False):
            if move.seconds < int(since):
                continue
            if move.finishes_rebase:
                rewrites.apply(catalog, rewrites.rebased(vault, {}))
            elif move.makes_commit and not catalog.knows_commit(move.commit[:ID_CHARS]):
                made.append(move.commit)
                amended = {before.commit: move.commit} if before and move.is_amend else {}
                if not (amended and rewrites.apply(catalog, amended)):
                    _record_on(vault, session, branch, _commit(vault, move.commit, merged=True))
            store.fold_pending(catalog)
        if made:
            invitations.prepare(catalog, session)
    return made
