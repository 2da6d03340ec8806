"""Taking in what a client has written in a memory of its own. Its files are only ever read."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from vault_tools.capture import events, feedback, journal, lesson_marks, pauses
from vault_tools.capture.feedback import scope
from vault_tools.capture.lesson_marks import DELETED, UNRECORDED, WRITER
from vault_tools.language import condense, matching
from vault_tools.memory import fold, lessons, store, tombstones
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.lessons import Record, sum_of
from vault_tools.memory.session.model import Session
from vault_tools.memory.tombstones import FORGOT, PRUNED
from vault_tools.redact import redact, without_private
from vault_tools.runtimes import raw
from vault_tools.runtimes.runtime import Page, Runtime
from vault_tools.system import clock, files, text
from vault_tools.system.deadline import Deadline
from vault_tools.vault import Vault

MAX_BYTES = 200_000  # Of a file.
MAX_LESSONS = 200  # Of a file.
HOOK_SECONDS = 2.0
_MIN_OWN_LINE_CHARS = 20
_LIST_MARK = r"(?:[-*+]|\d+[.)])\s+"


class File:
    """One file of a client's own memory."""

    def __init__(self, vault: Vault, runtime: Runtime, entry: os.DirEntry[str]) -> None:
        self.vault = vault
        self.runtime = runtime
        self.path = entry.path
        self.name = entry.name
        self.session = lessons.session_id(runtime.name, entry.name)
        self.marks = lesson_marks.stem(vault, entry.path)
        self.fingerprint = files.fingerprint(entry.stat())
        self.time = min(clock.stamp(max(entry.stat().st_mtime, 0)), clock.stamp())

    def has_changed(self, since: str) -> bool:
        """Return whether it is unread, and a hook has seen it written or its date is that late."""
        was_seen = os.path.exists(self.marks + WRITER) or os.path.exists(self.marks + UNRECORDED)
        is_recent = was_seen or self.time >= since
        return is_recent and Record(self.marks).fingerprint != self.fingerprint

    def take_in(self, catalog: Catalog, *, dry_run: bool = False) -> int:
        """Make its note agree with it, and return how many lessons that adds."""
        session = catalog.session(self.session)
        has_journal = journal.exists(self.vault, self.session)
        pruned_at = self._pruned_at()
        is_forgotten = tombstones.has(self.vault, self.session) and not pruned_at
        if is_forgotten or (has_journal and not session):
            return 0
        record = Record(self.marks)
        if not session and not pruned_at:  # The store may have been deleted.
            record.lessons = {}
        page = self._read(record, dry_run=dry_run)
        if page.is_one_lesson and record.lessons and session and not session.memos:
            return 0  # It was forgotten or deleted, and so stays out in any wording.
        current = {sum_of(lesson.text): lesson for lesson in _lessons_in(page)}
        new = self._new(current, record, session)
        if dry_run:
            return len(new)

        if page.is_one_lesson and session and session.dismissed_memos:
            for lesson in new:  # Its new wording does not ask for another review.
                lesson.lesson = raw.FACT
        if journal.record(self.vault, self.session, new):
            fold.fold(catalog, journal.key(self.session))
        if session:
            _remove_outdated(catalog, session, record, current)
        self._remember(record, current)
        return len(new)

    def _pruned_at(self) -> str:
        """Return the time of the last lesson that was pruned; nothing if its note was forgotten."""
        if tombstones.marks(self.vault, self.session, FORGOT):
            return ""
        marks = tombstones.marks(self.vault, self.session, PRUNED)
        return max((mark.time for mark in marks), default="")

    def _read(self, record: Record, *, dry_run: bool) -> Page:
        """Return what it says, redacted, less the lines written unrecorded in this or any file."""
        unrecorded = lessons.unrecorded_lines(self.vault)
        content = text.clean(files.decode(files.read(self.path, MAX_BYTES)))
        lines = redact(without_private(content)).split("\n")
        sums = {sum_of(line) for line in lines if line.strip()}
        is_unrecorded = record.fingerprint != self.fingerprint and self._was_written_unrecorded()
        for line in lines:
            if not line.strip() or sum_of(line) in record.lines:
                continue
            wording = _wording_sum(line)
            if is_unrecorded or wording in unrecorded:
                record.withheld.add(sum_of(line))
                if wording:
                    unrecorded.add(wording)
        if is_unrecorded and not dry_run:
            lessons.save_unrecorded_lines(self.vault, unrecorded)
        record.lines = sums
        kept = [line for line in lines if sum_of(line) not in record.withheld]
        return self.runtime.memory.read(self.name, "\n".join(kept))

    def _was_written_unrecorded(self) -> bool:
        if os.path.exists(self.marks + UNRECORDED):
            return True
        if os.path.exists(self.marks + WRITER):  # A hook saw it written, with capture on.
            return False
        return pauses.includes(self.vault, self.time)

    def _new(
        self, current: dict[str, raw.Memo], record: Record, session: Session | None
    ) -> list[raw.Memo]:
        """Return the lessons that neither this clone nor another has taken in."""
        if not record.lessons and self.time <= self._pruned_at():
            return []
        held = {sum_of(memo.text) for memo in session.memos} if session else set()
        new = []
        for checksum, lesson in current.items():
            stored = self._as_stored(lesson)
            if checksum in record.lessons or sum_of(stored) in held:
                continue
            if not lessons.is_kept_out(self.vault, stored):
                lesson.time = self.time
                new.append(lesson)
        return new

    def _as_stored(self, lesson: raw.Memo) -> str:
        return events.one_line(self.vault, lesson.text, events.LESSON_CHARS)

    def _remember(self, record: Record, current: dict[str, raw.Memo]) -> None:
        writer = files.read(self.marks + WRITER).decode()
        earlier_lessons, earlier_writers = record.lessons, record.writers
        record.lessons, record.writers = {}, {}
        for checksum, lesson in current.items():
            stored = earlier_lessons.get(checksum) or sum_of(self._as_stored(lesson))
            record.lessons[checksum] = stored
            record.writers[stored] = earlier_writers.get(stored, writer)
        record.session = self.session
        record.fingerprint = self.fingerprint
        record.save()
        files.remove(self.marks + WRITER)
        files.remove(self.marks + UNRECORDED)


def files_in(vault: Vault, runtime: Runtime, folders: Iterable[str]) -> list[File]:
    """Return the files in some of a client's memory folders; none if lessons may not be kept."""
    found = []
    if vault.settings.capture == "full":
        for folder in dict.fromkeys(map(os.path.realpath, folders)):
            with suppress(OSError):
                found += [File(vault, runtime, entry) for entry in files.markdown_in(folder)]
    return sorted(found, key=lambda file: (file.time, file.name))


def at_turn_end(vault: Vault, runtime: Runtime, session: str, deadline: Deadline) -> None:
    """Take in the files that were written during a session. Older ones wait for `import`."""
    folders = runtime.memory.of_project(list(dict.fromkeys([vault.home, vault.root])))
    since = journal.first_time(vault, session) if folders else ""
    changed = [file for file in files_in(vault, runtime, folders) if file.has_changed(since)]
    if not changed and not lesson_marks.deleted(vault):
        return
    deadline = deadline.step(HOOK_SECONDS)
    with suppress(files.Busy), store.opened(vault, deadline) as catalog:
        had_leftovers = os.path.exists(vault.leftovers_mark)
        _remove_deleted(catalog)
        for file in changed:
            if not deadline.has_passed:
                file.take_in(catalog)
        if not had_leftovers:  # An outdated wording is not worth a new search index, in a hook.
            files.remove(vault.leftovers_mark)


def _remove_deleted(catalog: Catalog) -> None:
    """Remove the lessons of the files that a hook has seen an agent delete."""
    for stem in lesson_marks.deleted(catalog.vault):
        record = Record(stem)
        session = catalog.session(record.session)
        if session and session.memos:
            _remove_outdated(catalog, session, record, current=())
            record.lessons = {}  # They may come in again, if the file is put back.
            record.fingerprint = 0
            record.save()
        files.remove(stem + DELETED)


def _remove_outdated(
    catalog: Catalog, session: Session, record: Record, current: Collection[str]
) -> None:
    """Remove the lessons that a file no longer has, unless a person has reworded them."""
    gone = {stored for lesson, stored in record.lessons.items() if lesson not in current}
    outdated = [memo for memo in session.memos if sum_of(memo.text) in gone]
    if outdated:
        lessons.remove(catalog, session, outdated)


def _wording_sum(line: str) -> str:
    """Return a sum by which a line is known in another file, as a list item or a paragraph too.

    A short line has none, since any file may hold a `---` or a `type: project`.
    """
    words = re.sub(rf"^\s*(?:{_LIST_MARK}|description:)", "", line).strip(" \"'.")
    return sum_of(text.comparable(words)) if len(words) >= _MIN_OWN_LINE_CHARS else ""


def _lessons_in(page: Page) -> list[raw.Memo]:
    if page.is_one_lesson:
        whole = _with_description(page)
        return [raw.Memo(whole, page.kind or _kind_by_words(whole))] if whole else []
    found = []
    for heading, passage in islice(_passages(page.body), MAX_LESSONS):
        kind = _kind_by_words(passage, heading)
        is_named = heading and kind != raw.RULE  # A rule must read well alone.
        found.append(raw.Memo(f"{heading}: {passage}" if is_named else passage, kind))
    return found


def _with_description(page: Page) -> str:
    """Return a lesson with its description as its first sentence, which titles it."""
    body = re.sub(r"(?m)^#+ +(.*?)[ .:]*$", r"\1:", page.body).strip()
    description = page.description.rstrip(". ")
    if text.comparable(body).startswith(text.comparable(description)):
        return body
    return f"{description}. {body}"


def _passages(body: str) -> Iterator[tuple[str, str]]:
    """Yield each paragraph and each outermost list item of a text, with the heading above it."""
    from vault_tools.formats import markdown  # It is slow to import, and most turns need none.

    lines = body.split("\n")
    headings = markdown.headings(lines)
    code = markdown.code_lines(lines)
    heading = ""
    passages: list[tuple[str, list[str]]] = []
    goes_on = False  # Whether a line of plain text would belong to the last passage.
    for index, line in enumerate(lines):
        is_inner = index in code or line.startswith((" ", "\t", "```", "~~~"))
        if index in headings:
            heading = line.strip("# :") if headings[index] > 1 else ""
        elif not line.strip():
            pass
        elif passages and (is_inner or (goes_on and not re.match(_LIST_MARK, line))):
            passages[-1][1].append(line)
        else:
            passages.append((heading, [re.sub(f"^{_LIST_MARK}", "", line)]))
        goes_on = bool(line.strip()) and index not in headings
    for heading, its_lines in passages:
        if re.search(r"\w", "".join(its_lines)):
            yield heading, "\n".join(its_lines)


def _kind_by_words(lesson: str, heading: str = "") -> str:
    """Return whether a lesson opens as a rule does, tells of a decision, or is a fact."""
    plain = text.line(lesson.replace("**", ""), 400)
    opening = "".join(condense.sentences(plain)[:1])
    for kind, said in feedback.statements(opening, first=True):
        if kind == "preference" and scope.outlasts(kind, said):
            return raw.RULE
    if matching.read(f"{heading}. {plain}").has("tells of a decision"):
        return raw.DECISION
    return raw.FACT
