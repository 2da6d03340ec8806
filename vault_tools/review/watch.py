"""Telling a person's ticks in the inbox from an agent's, which decide nothing.

Every hook notes which boxes are ticked. When a tool call has edited the inbox, the ticks that are
new since the hook before are taken back. A tool event comes through here, so it imports little.
"""

import json
import os
import time
from contextlib import suppress

from vault_tools import vault as vaults
from vault_tools.review import seen
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import RawEvent
from vault_tools.system import files, spelling
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

_MAX_TURNS = 4
_LONGEST_CALL = 600  # In seconds. A turn that is silent for longer has been left.


class _Watch:
    """The inbox as a hook last saw it. If this is lost, an agent's edit takes back every tick."""

    def __init__(self, vault: Vault) -> None:
        self._file = os.path.join(vault.store, "cache", f"ticks-{os.path.basename(vault.git_dir)}")
        self._root = vault.root
        self.path = ""  # From the root. Finding the wiki would cost a tool event too much.
        self.fingerprint = 0
        self.ticks: list[str] = []  # Their checksums.
        self.editor = ""  # The runtime whose ticks could not be taken back yet.
        with suppress(ValueError, TypeError):
            self.path, self.fingerprint, self.ticks, self.editor = json.loads(
                files.read(self._file)
            )

    @property
    def place(self) -> str:
        return os.path.join(self._root, self.path)

    def has_changed(self) -> bool:
        if not os.path.isfile(self.place):
            return False
        return files.fingerprint(os.stat(self.place)) != self.fingerprint

    def save(self) -> None:
        values = [self.path, self.fingerprint, self.ticks, self.editor]
        files.write(self._file, json.dumps(values).encode())


def start(vault: Vault) -> None:
    """Tell the hooks where the inbox is."""
    watch = _Watch(vault)
    if watch.path != seen.path(vault) and seen.exists(vault):
        watch.path = seen.path(vault)
        watch.save()


def look(vault: Vault, session: str, events: list[RawEvent], folder: str) -> None:
    """Note the inbox's ticks at a hook, or take back those that its tool call may have made."""
    with suppress(VaultError):  # Whoever carries out the ticks says what is wrong with the note.
        runtime, name = session.partition(":")[0], os.path.basename(vault.settings.inbox)
        edited = _inboxes_edited(vault, events, folder, name)
        for tree in edited:
            _look_at(tree, runtime)
        watch = _Watch(vault)
        if edited or not watch.has_changed():
            return
        from vault_tools.review import suspects

        commands = (event.command for event in events if isinstance(event, raw.Command))
        if any(suspects.may_tick(one, folder or vault.root, name) for one in commands):
            _look_at(vault, runtime)
        elif not may_be_anothers(vault, session):
            _look_at(vault, "")


def may_be_anothers(vault: Vault, session: str) -> bool:
    """Return whether the inbox changed during a tool call of another agent, which goes on still."""
    from vault_tools.capture import bookmarks, journal
    from vault_tools.system import process

    watch = _Watch(vault)
    if not watch.has_changed():
        return False
    for turn in bookmarks.newest(vault, _MAX_TURNS):
        heard = journal.last_time(vault, turn.session)
        is_in_call = time.time() - _LONGEST_CALL < heard < os.path.getmtime(watch.place)
        if turn.session != session and is_in_call and process.running(turn.process) is not False:
            return True
    return False


def _inboxes_edited(vault: Vault, events: list[RawEvent], folder: str, name: str) -> list[Vault]:
    """Return the worktrees whose inbox an editing tool has changed."""
    trees = []
    for event in events:
        for path in event.paths if isinstance(event, raw.Edit) else ():
            place = os.path.join(vault.root, folder, files.native(path))
            if spelling.folded(os.path.basename(place)) == spelling.folded(name):
                trees.append(vaults.find(os.path.dirname(place)) or vault)
    return [tree for tree in trees if tree.ready]


def _look_at(vault: Vault, editor: str) -> None:
    """`editor` is the runtime whose agent may have changed the note, if one may have."""
    start(vault)
    watch = _Watch(vault)
    if not watch.has_changed():
        return
    watch.editor = editor or watch.editor
    if watch.editor and not _may_decide(vault, watch.editor):
        watch.save()  # If another program has the note open, the next hook tries again.
        files.update(
            vault.inside(watch.path),
            lambda data: _with_only(vault, data, watch.ticks),
            limit=seen.MAX_BYTES,
        )
    watch.fingerprint, watch.editor = files.fingerprint(os.stat(watch.place)), ""
    watch.ticks = _ticks_in(files.decode(files.read(vault.inside(watch.path), seen.MAX_BYTES)))
    watch.save()


def _may_decide(vault: Vault, runtime: str) -> bool:
    from vault_tools.memory import profiles

    return profiles.chosen(vault, None, runtime).decide


def _ticks_in(content: str) -> list[str]:
    if not seen.has_ticks(content):
        return []
    from vault_tools.review import cards

    return [tick for section in cards.split(content)[1] for tick in section.ticks.values()]


def _with_only(vault: Vault, data: bytes, known: list[str]) -> bytes:
    """Return the inbox with every tick that is not known taken back, and a line that says why."""
    from vault_tools.review import cards, contents

    words = vault.words
    why = words("an agent ticked or changed this; only your own tick counts")
    header, sections = cards.split(files.decode(data, "surrogateescape"))
    parts, has_changed = [header], False
    for section in sections:
        for index, tick in section.ticks.items():
            if tick not in known:
                section.untick(index)
                section.problem, has_changed = contents.problem_line(words, why), True
        parts += [section.text(), section.trailing]
    new = "\n\n".join(filter(None, parts)) + "\n"
    return new.encode(errors="surrogateescape") if has_changed else data
