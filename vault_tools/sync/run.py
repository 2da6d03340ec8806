"""One run of `sync`: fetch the remote's state, merge it into the store, and send the result."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from vault_tools import failures
from vault_tools.capture import catch_up, events
from vault_tools.erasure import views
from vault_tools.memory import machines, store
from vault_tools.memory.machines import Machine
from vault_tools.sync import address, header, layout, metadata, projects, remote_checks
from vault_tools.sync.header import Header
from vault_tools.sync.layout import Manifest
from vault_tools.sync.receive import Receiver, Track
from vault_tools.sync.repository import NOTHING, Repository, Tree
from vault_tools.sync.send import Outgoing
from vault_tools.sync.state import FOLDER, Choices, Progress
from vault_tools.system import clock, files, git, text
from vault_tools.system.errors import VaultError
from vault_tools.vault import STORE, Vault

TRIES = 6  # Each time, another machine has pushed first.
LOCK_SECONDS = 120
MAX_UNCOMMITTED = 50


class Summary(NamedTuple):
    sent: dict[str, int]  # How many, of each kind of thing.
    received: dict[str, int]
    conflicts: list[str]  # Paths.
    warnings: list[str]


class Screen(NamedTuple):
    say: Callable[[str], None]
    track: Track


def sync(vault: Vault, choices: Choices, screen: Screen, *, is_new: bool = False) -> Summary:
    """`is_new`: the remote has just been named, and is remembered once it has been checked."""
    choices.require_url()
    address.require_not_the_projects(vault, choices.url)
    vault.require_untracked_store()
    with files.locked(vault.private(f"{FOLDER}/lock"), LOCK_SECONDS):
        progress = Progress(vault)
        try:
            with metadata.opened(vault, choices) as repository:
                remote_checks.require_private(repository, progress, is_new=is_new)
                choices.save()
                vault.name_machine()
                return _Run(vault, choices, repository, progress, screen).to_the_end()
        except (VaultError, OSError) as error:
            progress.note_error(failures.describe(error))
            raise


class _Run:
    def __init__(
        self,
        vault: Vault,
        choices: Choices,
        repository: Repository,
        progress: Progress,
        screen: Screen,
    ) -> None:
        self.vault, self.choices, self.repository = vault, choices, repository
        self.progress, self.screen = progress, screen
        self.manifest, self.clone = Manifest(vault), projects.this_clone(vault, choices)
        self.receiver = Receiver(repository, self.manifest, screen.track)
        self._trees, self._headers = {"": NOTHING}, {"": Header(None)}

    def to_the_end(self) -> Summary:
        progress = self.progress
        catch_up.other_turns(self.vault)  # The last words of a turn that was killed travel too.
        if progress.merging:  # Against a later state, the half that is done would look like edits.
            with suppress(VaultError, OSError):  # The remote may since have lost what stopped it.
                self._receive(progress.merging)
        self.screen.say(f"Syncing with {address.shown(self.choices.url)}")
        remote = self.repository.fetch()
        self._check_project(remote)
        for tries_left in reversed(range(TRIES)):
            self._receive(remote)
            try:
                sent = self._send(self._tree(remote))
                break
            except VaultError:
                time.sleep(random.uniform(0, 0.3))
                merged, remote = remote, self.repository.fetch()
                if remote == merged or not tries_left:
                    raise
        return self._finished(sent)

    def _check_project(self, commit: str) -> None:
        """Stop before memory passes between two projects. A clone set up earlier is only warned."""
        vault, choices = self.vault, self.choices
        listed = projects.machines_in(self.repository, self._tree(commit))
        stranger = projects.doubt(vault, self.clone, listed, choices.project)
        if stranger and choices.is_checked:
            raise VaultError(f"nothing was sent or received: {stranger}")
        twin = projects.twin(vault, choices, self.clone, self.repository)
        self.progress.doubts = [f"{doubt}." for doubt in (stranger, twin) if doubt]

    def _tree(self, commit: str) -> Tree:
        """With only the files that we know, besides its header."""
        if commit not in self._trees:
            whole = self.repository.tree(commit)
            seen = self.manifest.entries
            known = {n: b for n, b in whole.blobs.items() if n in seen or layout.is_known(n)}
            self._headers[commit] = Header(
                self.repository.read(whole.blobs.get(header.NAME), header.MAX_BYTES)
            )
            others = whole.blobs.keys() - known.keys() - {header.NAME}
            self._trees[commit] = Tree(commit, known, whole.oddities + len(others))
        return self._trees[commit]

    def _header(self, commit: str) -> Header:
        self._tree(commit)
        return self._headers[commit]

    def _receive(self, commit: str) -> None:
        progress, theirs = self.progress, self._header(commit)
        if theirs.format > header.FORMAT:
            raise VaultError(
                f"another machine has written format {theirs.format} to the remote, so nothing was "
                "sent or received; upgrade vault-memory here"
            )
        # A push that was cut short may have arrived all the same.
        earlier = (progress.sending, progress.base)
        base = next((one for one in earlier if theirs.descends_from(self._header(one))), "")
        if commit != progress.base:
            progress.base, progress.merging, progress.sending = base, commit, ""
            progress.save()
        with store.opened(self.vault) as catalog:
            self.receiver.take(catalog, self._tree(base), self._tree(commit))
        progress.must_purge = progress.must_purge or self.receiver.has_erased
        progress.base, progress.merging = commit, ""
        progress.save()

    def _send(self, remote: Tree) -> Outgoing:
        outgoing = Outgoing(self.manifest, remote, self.repository.withheld, self.screen.track)
        changes = outgoing.changes()
        first = next(changes, None)
        own = self._own_note(has_news=bool(first or remote.oddities))
        if first or own:
            next_header = self._header(remote.commit).next(
                self.vault.machine, self.receiver.collided
            )
            written = chain(filter(None, [first]), changes, own, [(header.NAME, next_header)])
            commit = self.progress.sending = self.repository.commit(remote, written)
            self.progress.save()
            self.repository.push(commit, replacing=remote.commit)
            self._headers[commit] = Header(next_header)
            self.progress.base, self.progress.sending = commit, ""
        outgoing.have_arrived()
        return outgoing

    def _own_note(self, *, has_news: bool) -> list[tuple[str, bytes]]:
        """This machine's, if there is a reason to send it."""
        vault, name = self.vault, events.one_line(self.vault, self.choices.name, 60)
        now = Machine(vault.machine, name, clock.stamp(), _uncommitted(vault), self.clone)
        known = machines.every(vault).get(now.id)
        if known and known._replace(updated=now.updated) == now and not has_news:
            return []
        machines.save(vault, now)
        return [(f"{machines.FOLDER}/{now.id}.md", files.read(machines.path(vault, now.id)))]

    def _finished(self, sent: Outgoing) -> Summary:
        progress, receiver, entries = self.progress, self.receiver, self.manifest.entries
        self.manifest.save()
        ignored = len(receiver.refused) + max(tree.oddities for tree in self._trees.values())
        if progress.must_purge or ignored or self.repository.is_cluttered:
            progress.save()
            self.repository.keep_only(progress.base)
        collisions = self._headers[progress.base].collisions.items()
        progress.collisions = {entries[n].path: time for n, time in collisions if n in entries}
        progress.must_purge, progress.last_sync, progress.last_error = False, clock.stamp(), ""
        progress.save()
        if receiver.received:
            views.refresh_inboxes(self.vault)
        warnings = [f"{STORE}/{path} is too large to send." for path in sent.too_large]
        warnings += progress.doubts
        if ignored:
            warnings.append(f"The remote held {text.count(ignored, 'file')} that cannot be memory.")
        collided = (entries[name].path for name in sorted(receiver.collided) if name in entries)
        conflicts = [self.vault.relative(self.vault.private(path)) for path in collided]
        return Summary(
            layout.counted(sent.names), layout.counted(receiver.received), conflicts, warnings
        )


def _uncommitted(vault: Vault) -> list[str]:
    entries: list[str] = []
    for tree in (vault, *vault.other_worktrees()):
        branch = events.branch(tree)
        paths = list(git.uncommitted(tree))[:MAX_UNCOMMITTED]
        entries += (f"{branch} {events.one_line(vault, path, 400)}" for path in paths)
    return sorted(entries)
