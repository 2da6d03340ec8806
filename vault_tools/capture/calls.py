"""One call of an agent's hook: which project and session it is for, and what it records."""

import os

from vault_tools.capture import bookmarks, events, journal, pauses, private_spans
from vault_tools.runtimes.adapter import Adapter
from vault_tools.runtimes.raw import Command, Kind
from vault_tools.runtimes.runtime import Runtime
from vault_tools.system import files
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault

_TOOL_KINDS = {Kind.COMMAND, Kind.EDIT, Kind.TODO, Kind.TODOS, Kind.OUTCOME}
_TURN_MOMENTS = (Kind.ANSWER, Kind.PROMPT, Kind.COMPACT, Kind.START, Kind.END)
_RESTS = {Kind.ANSWER, Kind.COMPACT, Kind.END}


def has_own_hooks(vault: Vault, runtime: Runtime) -> bool:
    """If so, what it also sends through another runtime's hooks is a repeat."""
    hooks = files.read(os.path.join(vault.root, runtime.setup.hooks_file))
    return b"vault-memory" in hooks and f" hook {runtime.name}".encode() in hooks


class Call:
    def __init__(self, vault: Vault, runtime: Runtime, adapter: Adapter) -> None:
        self.vault, self.runtime, self.adapter = vault, runtime, adapter
        self.events = list(adapter.events())
        self.process = ""
        self.kinds = {event.kind for event in self.events}
        self.delivery = adapter.delivery(self.events[-1].kind if self.events else None)
        self.source = self.events[-1].source if self.events else ""

    @property
    def session(self) -> str:
        if not (native := self.adapter.parent_session or self.adapter.session):
            raise VaultError("the payload names no session")
        return events.session_id(self.vault, self.runtime.name, native)

    def is_wanted(self) -> bool:
        """Return whether its events are to be recorded, and note where a pause begins or ends.

        A turn that began while capture was off stays unrecorded to its end.
        """
        vault, session = self.vault, self.session
        if vault.off:
            pauses.begin(vault, session)
        if Kind.END in self.kinds or (Kind.PROMPT in self.kinds and not vault.off):
            pauses.end(vault, session)
        if self.kinds & {Kind.START, Kind.PROMPT} and not self.runtime.always_names_session:
            from vault_tools.capture import caller

            caller.remember(vault, self.runtime, session)
        if vault.off or pauses.is_paused(vault, session):
            return False
        # An end may come without a start, and a subagent's subagent names no session we know.
        opens_no_session = Kind.END in self.kinds or self.adapter.parent_session
        return not opens_no_session or journal.exists(vault, session)

    @property
    def is_time_to_fold(self) -> bool:
        """The agent is not waiting on us, so there is time to bring its note up to date.

        One whose sandbox keeps it from doing so itself needs its request in the note at once.
        """
        if Kind.PROMPT in self.kinds and self.runtime.has_sandbox:
            return os.path.realpath(self.adapter.folder) != self.vault.home
        return bool(self.kinds & _RESTS)

    @property
    def may_hide_commits(self) -> bool:
        """Whether it ran git where git's own hooks would not tell us."""
        last = self.events[-1] if self.events else None
        if not self.runtime.skips_git_hooks or not isinstance(last, Command):
            return False
        from vault_tools.capture import outcomes

        return outcomes.may_commit(last.command)

    def record(self) -> None:
        vault, session, folder = self.vault, self.session, self.adapter.folder
        branch = events.branch(vault, ask=not self.kinds <= _TOOL_KINDS)
        for event in self.events:
            event.branch, event.cwd = branch, folder if os.path.isdir(folder) else ""
        if self.kinds & {Kind.START, Kind.PROMPT}:
            self._note_process(session)
        if self.adapter.shares_window and not self._is_for_this_project():
            return
        kept, in_private = self.events, False
        try:
            if self.kinds & {*_TOOL_KINDS, Kind.ANSWER}:
                kept, in_private = private_spans.outside(vault, session, self.adapter, self.events)
            if moments := [kind for kind in _TURN_MOMENTS if kind in self.kinds]:
                self._follow_transcript(session, moments[0])
        finally:  # Whatever is wrong with the transcript, the hook's own events are kept.
            journal.record(vault, session, kept)
            journal.mark_heard(vault, self.runtime.name)
        if in_private and Kind.ANSWER in self.kinds:  # Some clients answer more than once a turn.
            pauses.begin(vault, session)

    def _is_for_this_project(self) -> bool:
        """In a window with several projects, hold a request back until its turn touches ours."""
        from vault_tools.capture import shared_window

        if Kind.PROMPT in self.kinds and not self.adapter.touches_project:
            shared_window.hold(self.vault, self.session, self.adapter, self.events)
            return False
        if Kind.PROMPT in self.kinds:
            bookmarks.remove(self.vault, self.session)  # It may hold another project's request.
        has_turn = shared_window.has_turn(self.vault, self.session, self.adapter)
        return bool(self.events) and (has_turn or self.kinds <= {Kind.START, Kind.END})

    def _note_process(self, session: str) -> None:
        from vault_tools.system import process

        self.process, scripted = process.agent(self.runtime.name), self.adapter.is_scripted
        for event in self.events:
            if event.kind in (Kind.START, Kind.PROMPT):
                event.process, event.scripted = self.process, scripted
        has_switched = self.process and self.source in ("clear", "resume")
        if has_switched and self.runtime.always_names_session:
            from vault_tools.capture import caller

            caller.remember_switch(self.vault, self.process, session)

    def _follow_transcript(self, session: str, moment: Kind) -> None:
        """Take what the last turn left there, and mark where the next one starts."""
        vault, adapter = self.vault, self.adapter
        bookmark = bookmarks.get(vault, session)
        if bookmark and bookmark.may_be_read(vault):
            from vault_tools.capture import catch_up

            # Some clients greet a session after its first prompt, or after each compaction.
            goes_on = moment == Kind.START and self.source != "resume"
            catch_up.own_turn(vault, bookmark, Kind.PROMPT if goes_on else moment)
        elif bookmark and moment in (Kind.PROMPT, Kind.ANSWER, Kind.END):
            bookmarks.remove(vault, session)
        starts_reading = moment in (Kind.PROMPT, Kind.COMPACT) and adapter.transcript
        if starts_reading and not bookmarks.get(vault, session):
            new = bookmarks.Bookmark(session, adapter.session, adapter.transcript, self.process)
            bookmarks.start(vault, new, adapter.transcript_offset())
