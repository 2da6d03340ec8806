"""Telling a person's ticks in the inbox from an agent's, which decide nothing.

Every hook notes which boxes are ticked. When a tool call has edited the inbox, the ticks that are
new since the hook before are taken back. A tool event comes through here, so it imports little.
"""

import json
import os
from contextlib import suppress

from vault_tools import files, raw, spelling
from vault_tools import vault as vaults
from vault_tools.errors import VaultError
from vault_tools.raw import RawEvent
from vault_tools.review import seen
from vault_tools.vault import Vault


class _Watch:
    """The inbox as a hook last saw it. If this is lost, an agent's edit takes back every tick."""

    def __init__(self, vault: Vault) -> None:
        self._file = os.path.join(vault.store, "cache", f"ticks-{os.path.basename(vault.git_dir)}")
        self.path = ""  # From the root. Finding the wiki would cost a tool event too much.
        self.fingerprint = 0
        self.ticks: list[str] = []  # Their checksums.
        self.editor = ""  # The runtime whose ticks could not be taken back yet.
        with suppress(ValueError, TypeError):
            self.path, self.fingerprint, self.ticks, self.editor = json.loads(
                files.read(self._file)
            )

    def save(self) -> None:
        values = [self.path, self.fingerprint, self.ticks, self.editor]
        files.write(self._file, json.dumps(values).encode())


def start(vault: Vault) -> None:
    """Tell the hooks where the inbox is."""
    watch = _Watch(vault)
    if watch.path != seen.path(vault):
        watch.path = seen.path(vault)
        watch.save()


def look(vault: Vault, runtime: str, events: list[RawEvent], folder: str) -> None:
    """Note the inbox's ticks at a hook, or take back those that its tool call may have made."""
    with suppress(VaultError):  # Whoever carries out the ticks says what is wrong with the note.
        edited = _inboxes_edited(vault, events, folder)
        for tree in edited:
            _look_at(tree, runtime)
        if not edited:
            _look_at(vault, "")


def _inboxes_edited(vault: Vault, events: list[RawEvent], folder: str) -> list[Vault]:
    """Return the worktrees whose inbox some events may have changed."""
    name = spelling.folded(os.path.basename(vault.settings.inbox))
    trees = []
    for event in events:
        if isinstance(event, raw.Command) and _may_tick(event.command, name):
            trees.append(vault)
        for path in event.paths if isinstance(event, raw.Edit) else ():
            place = os.path.join(vault.root, folder, files.native(path))
            if spelling.folded(os.path.basename(place)) == name:
                trees.append(vaults.find(os.path.dirname(place)) or vault)
    return [tree for tree in trees if tree.ready]


def _may_tick(command: str, inbox: str) -> bool:
    """Return whether a command holds a ticked box, or names the inbox even in part."""
    bare = spelling.folded(command).replace("\\", "")
    stem = inbox.removesuffix(".md")
    last_word = stem.rpartition(" ")[2]
    return any(sign in bare for sign in ("[x]", stem, f"{last_word}.md", f"{last_word}*"))


def _look_at(vault: Vault, editor: str) -> None:
    """`editor` is the runtime whose agent may have changed the note, if one may have."""
    watch = _Watch(vault)
    if editor:
        watch.path = seen.path(vault)
    place = os.path.join(vault.root, watch.path)
    if not os.path.isfile(place) or files.fingerprint(os.stat(place)) == watch.fingerprint:
        return
    watch.editor = editor or watch.editor
    if watch.editor and not _may_decide(vault, watch.editor):
        watch.save()  # If another program has the note open, the next hook tries again.
        files.update(
            vault.inside(watch.path),
            lambda data: _with_only(vault, data, watch.ticks),
            limit=seen.MAX_BYTES,
        )
    watch.fingerprint, watch.editor = files.fingerprint(os.stat(place)), ""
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
    from vault_tools import language
    from vault_tools.review import cards, contents

    words = language.of(vault)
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
