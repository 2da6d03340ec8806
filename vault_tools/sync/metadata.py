"""Sync for a clone with `capture = "metadata"`, which takes in no conversation and erases none.

The rest of sync sees a copy of the remote from which new conversation has been taken out. The real
remote is fetched into a second repository, which is deleted after the run if it held any.
"""

from collections.abc import Iterator
from contextlib import suppress

from vault_tools.capture import events, journal
from vault_tools.formats import notes
from vault_tools.memory import candidates, fold, kept_rules
from vault_tools.memory.promoted import Source
from vault_tools.memory.session.model import Session
from vault_tools.sync import header, layout, repository
from vault_tools.sync.repository import NOTHING, Repository, Tree
from vault_tools.sync.state import FOLDER, Choices, Originals
from vault_tools.system import files
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault

Change = tuple[str, bytes | None]  # A file's name and its content; None to remove it.
_KEPT_PROPERTIES = ("machine", "review", "reviewed", "promoted_turns")


def opened(vault: Vault, choices: Choices) -> Repository:
    """Return the repository through which this clone sees the remote."""
    folder = vault.private(f"{FOLDER}/git")
    if vault.settings.capture == "metadata":
        return _WithoutConversation(vault, folder, choices)
    discard_real(vault)
    return Repository(folder, choices.url, choices.project)


def discard_real(vault: Vault) -> None:
    repository.delete(_real_folder(vault))


def _real_folder(vault: Vault) -> str:
    return vault.private(f"{FOLDER}/incoming")


class _WithoutConversation(Repository):
    def __init__(self, vault: Vault, folder: str, choices: Choices) -> None:
        super().__init__(folder, choices.url, choices.project)
        self.vault, self.originals = vault, Originals(vault)
        self.real = Repository(_real_folder(vault), choices.url, choices.project)
        self.real_tree, self.may_hold_conversation = NOTHING, True

    def close(self) -> None:
        super().close()
        self.real.close()
        if self.may_hold_conversation:
            discard_real(self.vault)

    def fetch(self) -> str:
        self.may_hold_conversation = True
        commit = self.real.fetch()
        self.real_tree = self.real.tree(commit) if commit else NOTHING
        last = self.fetched()
        before = self.tree(last).blobs if last else {}
        # With no record of them, the files that are here were fetched as they are.
        originals = self.originals.blobs if self.originals.commit == last else before
        real = {n: b for n, b in self.real_tree.blobs.items() if _travels(n)}
        start = Tree("", {name: blob for name, blob in before.items() if name in real}, 0)
        changed = {name for name, blob in real.items() if originals.get(name) != blob}
        changes = _Filter(self, start.blobs, real).changes(changed)
        copy = self.commit(start, changes) if commit else ""
        self._settle(copy)
        return copy

    def push(self, commit: str, replacing: str) -> None:
        new, old = self.tree(commit).blobs, self.tree(replacing).blobs if replacing else {}
        names = {name for name, _ in new.items() ^ old.items()}
        changes = ((name, self.read(new.get(name), layout.MAX_JOURNAL_BYTES)) for name in names)
        real = self.real.commit(self.real_tree, changes)
        self.real.push(real, replacing=self.real_tree.commit)
        self.real_tree = self.real.tree(real)
        self._settle(commit)

    def keep_only(self, commit: str) -> None:
        super().keep_only(commit)
        self.may_hold_conversation = True  # It may hold what has just been erased.

    def _settle(self, copy: str) -> None:
        """Note that a commit of ours stands for the real remote, and where the two differ."""
        self.set_fetched(copy)
        real, ours = self.real_tree.blobs, self.tree(copy).blobs if copy else {}
        self.withheld = {name for name in real if _travels(name) and real[name] != ours.get(name)}
        self.may_hold_conversation = bool(self.withheld) or self.real.is_cluttered
        self.originals.commit, self.originals.blobs = copy, real
        self.originals.save()


def _travels(name: str) -> bool:
    return name == header.NAME or layout.is_known(name)


class _Filter:
    """Works out what this clone may have of the files that have changed on the real remote."""

    def __init__(
        self, view: _WithoutConversation, before: dict[str, str], real: dict[str, str]
    ) -> None:
        self.view, self.before, self.real = view, before, real
        self.whole = {name for name, blob in real.items() if before.get(name) == blob}

    def changes(self, changed: set[str]) -> Iterator[Change]:
        """Yield sessions and candidates before the drafts and rules that are made of them."""
        for key in {layout.stem(name) for name in changed if layout.is_session(name)}:
            yield from self._session(key)
        others = (name for name in changed if not layout.is_session(name))
        for name in sorted(others, key=lambda name: not name.startswith("feedback/")):
            content = self._real(name)
            if content is not None and not self._holds_new_conversation(name, content):
                self.whole.add(name)
                yield name, content

    def _real(self, name: str) -> bytes | None:
        return self.view.real.read(self.real.get(name), layout.size_limit(name))

    def _before(self, name: str) -> bytes:
        return self.view.read(self.before.get(name), layout.size_limit(name)) or b""

    def _holds_new_conversation(self, name: str, content: bytes) -> bool:
        if not name.startswith(("feedback/", "drafts/", f"{kept_rules.FOLDER}/")):
            return False
        note = notes.Note(files.decode(content), lenient=True)
        if note.body == notes.split(files.decode(self._before(name)))[1]:
            return False
        sources = (Source.read(one).id.partition("#")[0] for one in note.many("sources"))
        return name.startswith("feedback/") or any(map(self._is_withheld, sources))

    def _is_withheld(self, item: str) -> bool:
        if item.startswith(candidates.PREFIX):
            return f"feedback/{item}.md" not in self.whole
        return layout.session_names(journal.key(item))[0] not in self.whole

    def _session(self, key: str) -> Iterator[Change]:
        names = note_name, journal_name = layout.session_names(key)
        note, events_there = self._real(note_name) or b"", self._real(journal_name) or b""
        old_note, old_lines = self._before(note_name), journal.lines(self._before(journal_name))
        known = set(old_lines)
        there = journal.lines(events_there)
        is_whole = all(line in known or not _is_conversation(line) for line in there)
        if is_whole and _talk_in(note) <= _talk_in(old_note):
            self.whole.update(names)
            for name, content in ((note_name, note), (journal_name, events_there)):
                if content:
                    yield name, content
            return
        self.whole.difference_update(names)
        allowed = (line if line in known else _withheld(line) for line in there)
        lines = [line for line in allowed if line]
        with suppress(Unreadable):
            has_only_grown = lines[: len(old_lines)] == old_lines
            folded = fold.folded(self.view.vault, old_note if has_only_grown else b"", lines)
            if lines and folded:
                yield note_name, _with_properties_of(note, folded)
                yield journal_name, b"".join(line + b"\n" for line in lines)


def _is_conversation(line: bytes) -> bool:
    """Return whether a journal's line holds any. One that is torn may."""
    event = events.decode(line)
    return not event or event.holds_conversation


def _withheld(line: bytes) -> bytes:
    event = events.decode(line)
    return event.without_conversation().encode() if event else b""


def _talk_in(note: bytes) -> set[str]:
    """Return the conversation that a session's note holds: all of it, if it cannot be read."""
    try:
        session = Session(notes.parse(note))
    except Unreadable:
        return {files.decode(note)} - {""}
    said = {session.moved, *(part.goal for part in session.parts)}
    for turn in session.every_turn:
        said.update([turn.request, turn.report, turn.plan, turn.decided])
        said.update([turn.remarks, turn.next_steps, *turn.read_from])
    return said - {"", events.GONE}


def _with_properties_of(original: bytes, folded: bytes) -> bytes:
    theirs, note = notes.Note(files.decode(original), lenient=True), notes.parse(folded)
    for name in _KEPT_PROPERTIES:
        note.set_or_drop(name, theirs.get(name))
    return note.text().encode()
