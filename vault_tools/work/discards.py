"""Work that has been thrown away since it was done: reverted, reset, restored or deleted.

A false alarm would have an agent do the work again, so any sign that it lives on clears it. What
the block has read anyway, and the dates of files, raise a suspicion. Only then is git asked.
"""

import filecmp
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from vault_tools.capture import events
from vault_tools.memory import machines
from vault_tools.memory.session.lines import Commit, Turn
from vault_tools.memory.session.model import Part
from vault_tools.system import clock, git, text
from vault_tools.work.changes import Changes

MAX_PARTS = 3  # The latest so many that changed something are looked into,
MAX_PATHS = 50  # and of each so many files,
MAX_COMMITS = 5  # and so many missing commits.
_EVERY_BRANCH = ("--branches", "--remotes", "--tags", "HEAD", "--full-history")


class Discard(NamedTuple):
    part: Part
    how: str  # reverted, reset, restored or deleted
    paths: tuple[str, ...]
    commit: Commit | None = None


class Discards:
    """What is gone of the latest work on a branch."""

    def __init__(self, changes: Changes, parts: list[Part]) -> None:
        """`parts` are in the order in which they matter."""
        self.found: list[Discard] = []
        changing = [part for part in parts if part.talks and (part.files or part.commits)]
        for part in changing[:MAX_PARTS]:
            self.found += _Inquiry(changes, part).discards()

    def of(self, part: Part) -> list[Discard]:
        return [discard for discard in self.found if discard.part is part]

    def is_all_of(self, part: Part) -> bool:
        """Return whether nothing is left of a part's edits and commits."""
        gone = self.of(part)
        paths = {path for discard in gone for path in discard.paths}
        commits = [discard.commit for discard in gone]
        has_commits_left = any(commit not in commits for commit in part.commits)
        return bool(gone) and paths.issuperset(part.files) and not has_commits_left

    def has_taken(self, part: Part, path: str) -> bool:
        """Return whether a part's edits of a file are gone, with every commit that held any."""
        gone = self.of(part)
        commits_gone = [discard.commit for discard in gone]
        for discard in gone:
            if path in discard.paths:
                left = [commit for commit in part.commits if commit not in commits_gone]
                return not discard.commit or not any(path in commit.files for commit in left)
        return False

    def is_told_of_in(self, part: Part, turn: Turn) -> bool:
        """Return whether a turn's report tells of something that is gone."""
        for discard in self.of(part):
            if discard.commit and discard.commit.turn == turn.number:
                return True
            if discard.commit:
                continue
            (path,) = discard.paths
            commits = [commit for commit in part.commits if commit.turn >= turn.number]
            is_kept = discard.how == "restored" and any(path in one.files for one in commits)
            is_its_work = path in part.files_by_turn.get(turn.number, ()) or _names(turn, path)
            if is_its_work and not is_kept:
                return True
        return False


class _Inquiry:
    """Looks into what became of one part's work."""

    def __init__(self, changes: Changes, part: Part) -> None:
        self.changes = changes
        self.branch = changes.branch
        self.vault = changes.branch.vault
        self.part = part
        self.session = part.session
        self.began = events.recorded_at(self.session.first_event)
        self.ended = events.recorded_at(self.session.last_work)

    def discards(self) -> list[Discard]:
        found = []
        for commit in self.part.commits:
            if self._is_reverted(commit):
                found.append(Discard(self.part, "reverted", commit.files, commit))
        is_here = self.changes.is_checked_out and not self.session.machine
        if not is_here or git.is_rebasing(self.vault):
            return found
        suspects = [commit for commit in self.part.commits if self._has_left_the_branch(commit)]
        for commit in suspects[-MAX_COMMITS:]:
            paths = git.changed_by(self.vault, commit.id)
            if paths and not self._lives_on(commit, paths[:MAX_PATHS]):
                found.append(Discard(self.part, "reset", tuple(paths), commit))
        judged = {path for discard in found for path in discard.paths}
        judged.update(path for commit in suspects for path in commit.files)
        paths = [path for path in self.part.files[-MAX_PATHS:] if path not in judged]
        return found + list(self._lost_files(paths))

    # Commits

    def _is_reverted(self, commit: Commit) -> bool:
        """Return whether the last word on a commit in the history is its revert."""
        for later in self.branch.history:
            if commit.subject not in later.subject:
                continue
            if later.subject == commit.subject or later.short_id == commit.id:
                return False
            undoing = f'Revert "{commit.subject}"'
            if later.subject.startswith(undoing):
                return True
            if undoing in later.subject or later.subject.startswith("Reapply"):
                return False
        return False

    def _has_left_the_branch(self, commit: Commit) -> bool:
        """Return whether a commit was on this branch until a reset or a rebase."""
        if self.branch.has_commit(commit):
            return False
        was_rewritten = False
        for move in self.branch.moves:
            if move.commit.startswith(commit.id):
                return was_rewritten
            was_rewritten |= move.is_reset or move.finishes_rebase
        return False

    def _lives_on(self, commit: Commit, paths: list[str]) -> bool:
        """Return whether a commit's files have changes that may be its own, in whatever form."""
        if any(self.changes.is_dirty(text.clean(path)) for path in paths):
            return True
        since = clock.seconds(commit.time or self.session.started) - 1
        return bool(self._history(paths, since, "--not", f"{commit.id}^@") or self._stashed(paths))

    # Files

    def _lost_files(self, paths: list[str]) -> Iterator[Discard]:
        restored = [path for path in paths if self._seems_restored(path)]
        deleted = self._seeming_deleted(paths)
        if not restored and not deleted:
            return
        # A commit in the very second of the session's start is older than its edits.
        history = self._history(restored + deleted, clock.seconds(self.session.started) + 1)
        restored = [path for path in restored if not self._was_committed(path, history[path])]
        if restored:  # Git says nothing of a file that it ignores.
            tracked = git.paths(self.vault, "ls-files", "--", *restored)
            restored = [path for path in restored if path in tracked]
        deleted = [path for path in deleted if self._was_made_and_lost(path, history[path])]
        stashed = self._stashed(restored + deleted) if restored or deleted else []
        for path in restored + deleted:
            if path in stashed or self._is_elsewhere(path):
                continue
            if path in restored:
                yield Discard(self.part, "restored", (path,))
            elif not self._may_be_renamed(path):
                yield Discard(self.part, "deleted", (path,))

    def _seems_restored(self, path: str) -> bool:
        """Return whether a file is as git has it, though no commit is known to have taken it."""
        modified = self._modified(path)
        if modified is None or self.changes.is_dirty(path) or path in self._committed:
            return False
        return modified > (self.began if self._is_named_earlier(path) else self.ended)

    def _is_named_earlier(self, path: str) -> bool:
        """Return whether a report before the last one names a file."""
        return os.path.basename(path) in self._earlier_reports

    @cached_property
    def _earlier_reports(self) -> str:
        return "\n".join(turn.report for turn in self.part.turns[:-1])

    def _was_committed(self, path: str, history: list[str]) -> bool:
        """Return whether a file's last edit may be in a commit, given the file's recent history."""
        earlier = [commit for commit in self.part.commits if self._precedes_an_edit(commit, path)]
        if history and earlier:
            since = clock.seconds(self.session.started)
            return bool(self._history([path], since, "--not", earlier[-1].id))
        return bool(history)

    def _precedes_an_edit(self, commit: Commit, path: str) -> bool:
        """Return whether the work edited a file again after a commit, which was never amended."""
        later = [paths for turn, paths in self.part.files_by_turn.items() if turn > commit.turn]
        is_as_made = not commit.was and any(c.short_id == commit.id for c in self.branch.history)
        return path in commit.files and any(path in paths for paths in later) and is_as_made

    def _seeming_deleted(self, paths: list[str]) -> list[str]:
        """Return the missing files that matter: all of the work, or those that a report names.

        Any other is likely a scratch file, which the agent itself has cleared away.
        """
        missing = [path for path in paths if self._modified(path) is None]
        is_all = all(path in missing or self._seems_restored(path) for path in paths)
        suspects = []
        for path in missing:
            if self._is_named_earlier(path):
                since = self.began
            elif is_all or any(_names(turn, path) for turn in self.part.turns[-1:]):
                since = self.ended
            else:
                continue
            if self._folder_modified(path) > since and not self._was_moved_by_the_agent(path):
                suspects.append(path)
        return suspects

    def _was_moved_by_the_agent(self, path: str) -> bool:
        name = os.path.basename(path)
        commands = [run.command for run in self.part.commands if name in run.command]
        return any({"rm", "mv"} & set(command.split()) for command in commands)

    def _was_made_and_lost(self, path: str, history: list[str]) -> bool:
        """Return whether a missing file is one that the work made, and did not itself delete."""
        state = self.changes.state(path)
        if not history:
            return "D" not in state or state == "AD" or path in self._committed
        own_commits = sum(path in commit.files for commit in self.part.commits)
        is_deleted = "D" in state or (history[0] == "D" and own_commits < len(history))
        return is_deleted and "A" in history

    @cached_property
    def _committed(self) -> set[str]:
        """The files whose last edits a recorded commit has taken, which is still here."""
        paths: set[str] = set()
        for commit in filter(self.branch.has_commit, self.part.commits):
            paths.update(path for path in commit.files if not self._precedes_an_edit(commit, path))
        for part in self.changes.parts:
            if part.session.order > self.session.order:
                for commit in filter(self.branch.has_commit, part.commits):
                    if commit.time >= self.session.started:
                        paths.update(commit.files)
        return paths

    # Where else the work may be

    def _history(self, paths: list[str], since: float, *more: str) -> dict[str, list[str]]:
        """Return what commits on any branch have done to each path: A, M or D, newest first."""
        options = ("--format=", "--name-status", "--no-renames", f"--since={clock.stamp(since)}Z")
        fields = git.paths(self.vault, "log", *options, *_EVERY_BRANCH, *more, "--", *paths)
        history = defaultdict(list)
        for change, path in zip(fields[::2], fields[1::2], strict=False):
            history[text.clean(path)].append(change.strip())
        return history

    def _stashed(self, paths: list[str]) -> list[str]:
        """Return those of some paths that were stashed since the work began."""
        since = f"--since={self.session.started}Z"
        commits = []
        for line in git.text(self.vault, "stash", "list", since, "--format=%H %P").splitlines():
            stash, _, _, *untracked = line.split()
            commits += [stash, *untracked]
        if not commits:
            return []
        options = ("--no-walk", "--format=", "--name-only", "--no-renames", "--diff-merges=1")
        stashed = git.paths(self.vault, "log", "--root", *options, *commits, "--", *paths)
        return list(map(text.clean, stashed))

    def _is_elsewhere(self, path: str) -> bool:
        """Return whether a file has changes on another machine or in another worktree."""
        for machine in machines.every(self.vault).values():
            if path in machine.uncommitted_on(self.part.branch):
                return True
        ours = os.path.join(self.vault.root, path)
        for root in self._worktrees:
            theirs = os.path.join(root, path)
            is_new = os.path.isfile(theirs) and os.path.getmtime(theirs) > self.began
            if is_new and not (os.path.isfile(ours) and filecmp.cmp(ours, theirs)):
                return True
        return False

    @cached_property
    def _worktrees(self) -> list[str]:
        has_several = os.path.isdir(os.path.join(self.vault.common_dir, "worktrees"))
        return git.worktrees(self.vault) if has_several else []

    def _may_be_renamed(self, path: str) -> bool:
        """Return whether a file of its type has appeared that the work did not write.

        Memory keeps no contents, so nothing surer can be known.
        """
        suffix = os.path.splitext(path)[1]
        for new in self._new_files:
            is_alike = os.path.splitext(new)[1] == suffix and new not in self.part.files
            if is_alike and (self._modified(new) or 0) > self.began:
                return True
        return False

    @cached_property
    def _new_files(self) -> list[str]:
        """The files that are untracked, or were added to git since the work began."""
        added = ("--format=", "--name-only", "--no-renames", "--diff-filter=A")
        paths = git.paths(self.vault, "log", *added, f"--since={self.session.started}Z")
        paths += git.paths(self.vault, "ls-files", "--others", "--exclude-standard")
        paths += [path for path in self.changes.unexplained() if "A" in self.changes.state(path)]
        return [text.clean(path) for path in paths]

    # The disk

    def _modified(self, path: str) -> float | None:
        """Return when a file or folder last changed, or None if it is not there."""
        with suppress(OSError, ValueError):
            return os.lstat(os.path.join(self.vault.root, path)).st_mtime
        return None

    def _folder_modified(self, path: str) -> float:
        """Return when a file was last added or removed in the nearest folder that is left."""
        while path:
            path = os.path.dirname(path)
            if modified := self._modified(path):
                return modified
        return 0


def _names(turn: Turn, path: str) -> bool:
    return os.path.basename(path) in turn.report
