"""Sync for a clone with `capture = "metadata"`, which takes in no conversation and erases none.

The rest of sync sees a copy of the remote from which new conversation has been taken out. The real
remote is fetched into a second repository, which is deleted after the run if it held any.
"""

from collections.abc import Iterator

from vault_tools.capture import events, journal
from vault_tools.formats import notes
from vault_tools.memory import candidates, drafts, fold, kept_rules
from vault_tools.memory.promoted import Source
from vault_tools.memory.session.model import REVIEW_PROPERTIES, Session
from vault_tools.sync import layout, masks, repository
from vault_tools.sync.repository import NOTHING, Change, Repository, Tree
from vault_tools.sync.state import INCOMING, OBJECTS, Choices, Originals
from vault_tools.system import files
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault

_KEPT_PROPERTIES = ("machine", *REVIEW_PROPERTIES)


def open_repository(vault: Vault, choices: Choices) -> Repository:
    """Return the repository through which this clone sees the remote."""
    folder = vault.private(OBJECTS)
    if vault.settings.capture == "metadata":
        return _WithoutConversation(vault, folder, choices)
    discard_real(vault)
    return Repository(folder, choices.url, choices.project)


def discard_real(vault: Vault) -> None:
    """Delete the repository that holds the remote as it really is, conversation included."""
    repository.delete(vault.private(INCOMING))


class _WithoutConversation(Repository):
    """A repository that holds the filtered copy, and fetches and pushes through the real one."""

    def __init__(self, vault: Vault, folder: str, choices: Choices) -> None:
        super().__init__(folder, choices.url, choices.project)
        self.vault = vault
        self.originals = Originals(vault)
        self.real = Repository(vault.private(INCOMING), self.url, self.project, self.algorithm)
        self.real_tree = NOTHING
        self.must_discard_real = True

    def close(self) -> None:
        super().close()
        self.real.close()
        if self.must_discard_real:
            discard_real(self.vault)

    def fetch(self) -> str:
        """Fetch the real remote, and return the commit of a filtered copy of it."""
        self.must_discard_real = True
        self.real_tree = self.real.tree(self.real.fetch())
        real = self._real_blobs()
        last_copy = masks.lift(self, self.fetched(), self.real, self.real_tree)
        if self.originals.commit == last_copy.commit:
            originals = self.originals.blobs
        else:  # With no record of them, the files that are here were fetched as they are.
            originals = last_copy.blobs
        copy = ""
        if self.real_tree.commit:
            kept = {name: blob for name, blob in last_copy.blobs.items() if name in real}
            changed = {name for name, blob in real.items() if originals.get(name) != blob}
            copy = self.commit(Tree("", kept, 0), _Filter(self, kept, real).changes(changed))
        self._record_copy(copy)
        return copy

    def push(self, commit: str, replacing: str) -> None:
        """Make on the real remote the changes that lead from one copy to the next."""
        new = self.tree(commit).blobs
        names = layout.changed_names(self.tree(replacing).blobs, new)
        changes = ((name, self.read(new.get(name), layout.MAX_JOURNAL_BYTES)) for name in names)
        real_commit = self.real.commit(self.real_tree, changes)
        self.real.push(real_commit, replacing=self.real_tree.commit)
        self.real_tree = self.real.tree(real_commit)
        self._record_copy(commit)

    def keep_only(self, commit: str, *others: str) -> None:
        super().keep_only(commit, *others)
        self.must_discard_real = True  # It may hold what has just been erased.

    def _record_copy(self, copy: str) -> None:
        """Note that a commit of ours stands for the real remote, and where the two differ."""
        self.set_fetched(copy)
        ours = self.tree(copy).blobs
        self.withheld = {
            name for name, blob in self._real_blobs().items() if blob != ours.get(name)
        }
        self.must_discard_real = bool(self.withheld) or self.real.is_cluttered
        self.originals.commit = copy
        self.originals.blobs = self.real_tree.blobs
        self.originals.save()

    def _real_blobs(self) -> dict[str, str]:
        """Return the real remote's header and its files that can be memory."""
        blobs = {}
        for name, blob in self.real_tree.blobs.items():
            if name == layout.HEADER or layout.is_known(name):
                blobs[name] = blob
        return blobs


class _Filter:
    """Works out what this clone may have of the files that have changed on the real remote."""

    def __init__(
        self, copy: _WithoutConversation, old_blobs: dict[str, str], real_blobs: dict[str, str]
    ) -> None:
        self.copy = copy
        self.old_blobs = old_blobs
        self.real_blobs = real_blobs
        # The names of the files that the copy has just as the real remote does.
        self.complete = {name for name, blob in real_blobs.items() if old_blobs.get(name) == blob}

    def changes(self, changed: set[str]) -> Iterator[Change]:
        """Yield sessions and candidates before the drafts and rules that are made of them."""
        for key in layout.session_keys(changed):
            yield from self._session_changes(key)
        others = [name for name in changed if not layout.is_session(name)]
        others.sort(key=lambda name: not layout.is_candidate(name))
        for name in others:
            content = self._read_real(name)
            if content is not None and not self._holds_new_conversation(name, content):
                self.complete.add(name)
                yield name, content

    def _read_real(self, name: str) -> bytes | None:
        return self.copy.real.read(self.real_blobs.get(name), layout.size_limit(name))

    def _read_old(self, name: str) -> bytes:
        return self.copy.read(self.old_blobs.get(name), layout.size_limit(name)) or b""

    def _holds_new_conversation(self, name: str, content: bytes) -> bool:
        if not name.startswith(("feedback/", "drafts/", f"{kept_rules.FOLDER}/")):
            return False
        note = notes.Note(files.decode(content), lenient=True)
        _, old_body = notes.split(files.decode(self._read_old(name)))
        if note.body == old_body:
            return False
        if layout.is_candidate(name):
            return True
        return any(self._is_withheld(Source.read(source)) for source in note.many("sources"))

    def _is_withheld(self, source: Source) -> bool:
        item_id = source.id.partition("#")[0]
        if item_id.startswith(drafts.RULE_PREFIX):  # If it came from a turn, that is a source too.
            return False
        if item_id.startswith(candidates.PREFIX):
            name = layout.candidate_name(item_id)
        else:
            name, _ = layout.session_names(journal.key(item_id))
        return name not in self.complete

    def _session_changes(self, key: str) -> list[Change]:
        """Return a session's files as they are, or else with their new conversation left out."""
        note_name, journal_name = layout.session_names(key)
        real_note = self._read_real(note_name) or b""
        real_journal = self._read_real(journal_name) or b""
        real_lines = journal.lines(real_journal)
        old_note = self._read_old(note_name)
        old_lines = journal.lines(self._read_old(journal_name))
        known = set(old_lines)

        has_new_conversation = any(_is_conversation(line) for line in set(real_lines) - known)
        if not has_new_conversation and _conversation_in(real_note) <= _conversation_in(old_note):
            self.complete.update([note_name, journal_name])
            both = [(note_name, real_note), (journal_name, real_journal)]
            return [(name, content) for name, content in both if content]

        self.complete.difference_update([note_name, journal_name])
        lines = _without_conversation(real_lines, known)
        has_only_grown = lines[: len(old_lines)] == old_lines
        try:
            folded, _ = fold.folded(self.copy.vault, old_note if has_only_grown else b"", lines)
            if not lines or not folded:
                return []
            note = _with_properties_of(real_note, folded)
        except Unreadable:
            return []
        return [(note_name, note), (journal_name, journal.joined(lines))]


def _is_conversation(line: bytes) -> bool:
    """Return whether a journal's line holds any conversation. One that is torn may."""
    event = events.decode(line)
    return not event or event.holds_conversation


def _without_conversation(lines: list[bytes], known: set[bytes]) -> list[bytes]:
    """Take the conversation out of the journal lines that are new, and drop those that are torn."""
    allowed = []
    for line in lines:
        if line in known:
            allowed.append(line)
            continue
        event = events.decode(line)
        if event:
            allowed.append(event.without_conversation().encode())
    return allowed


def _conversation_in(note: bytes) -> set[str]:
    """Return the conversation that a session's note holds: all of it, if it cannot be read."""
    try:
        session = Session(notes.parse(note))
    except Unreadable:
        return {files.decode(note)} - {""}
    said = {part.goal for part in session.parts}
    said.add(session.moved)
    for turn in session.every_turn:
        said.update([turn.request, turn.report, turn.plan, turn.decided])
        said.update([turn.remarks, turn.next_steps, *turn.read_from])
    return said - {"", events.GONE}


def _with_properties_of(real_note: bytes, folded: bytes) -> bytes:
    """Give a note that was folded here the real note's properties that no event tells."""
    real = notes.Note(files.decode(real_note), lenient=True)
    note = notes.parse(folded)
    for name in _KEPT_PROPERTIES:
        note.set_or_drop(name, real.get(name))
    return note.text().encode()
