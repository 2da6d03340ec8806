"""One call of an agent's hook: which project and session it is for, and what it records."""

import os

from vault_tools import files
from vault_tools.capture import events, journal
from vault_tools.errors import VaultError
from vault_tools.raw import Command, Kind
from vault_tools.runtimes.adapter import Adapter
from vault_tools.runtimes.runtime import Runtime
from vault_tools.vault import Vault

_TOOL_KINDS = {Kind.COMMAND, Kind.EDIT, Kind.TODO, Kind.TODOS, Kind.OUTCOME}
_TURN_MOMENTS = (Kind.ANSWER, Kind.PROMPT, Kind.COMPACT, Kind.START, Kind.END)
_PAUSES = {Kind.ANSWER, Kind.COMPACT, Kind.END}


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

    @property
    def is_wanted(self) -> bool:
        """An end may come without a start, and a subagent's subagent names no session we know."""
        session = self.session
        opens_no_session = Kind.END in self.kinds or self.adapter.parent_session
        return not self.vault.off and (not opens_no_session or journal.exists(self.vault, session))

    @property
    def is_time_to_fold(self) -> bool:
        """The agent is not waiting on us, so there is time to bring its note up to date.

        One whose sandbox keeps it from doing so itself needs its request in the note at once.
        """
        if Kind.PROMPT in self.kinds and self.runtime.has_sandbox:
            return os.path.realpath(self.adapter.folder) != self.vault.home
        return bool(self.kinds & _PAUSES)

    @property
    def may_hide_commits(self) -> bool:
        """Whether it ran git where git's own hooks would not tell us."""
        last = self.events[-1]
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
            self._note_whose_turn(session)
        try:
            if moments := [kind for kind in _TURN_MOMENTS if kind in self.kinds]:
                self._follow_transcript(session, moments[0])
        finally:  # Whatever is wrong with the transcript, the hook's own events are kept.
            journal.record(vault, session, self.events)
            journal.mark_heard(vault, self.runtime.name)

    def skip(self) -> None:
        """What is said while capture is off must not be read from the transcript later."""
        from vault_tools.capture import bookmarks

        bookmarks.remove(self.vault, self.session)

    def _note_whose_turn(self, session: str) -> None:
        from vault_tools.capture import process

        self.process, scripted = process.agent(self.runtime.name), self.adapter.is_scripted
        for event in self.events:
            if event.kind in (Kind.START, Kind.PROMPT):
                event.process, event.scripted = self.process, scripted
        if not self.runtime.always_names_session:
            from vault_tools.capture import caller

            caller.remember(self.vault, self.runtime, session)
        elif self.process and self.source in ("clear", "resume"):
            from vault_tools.capture import caller

            caller.remember_switch(self.vault, self.process, session)

    def _follow_transcript(self, session: str, moment: Kind) -> None:
        """Take what the last turn left there, and mark where the next one starts."""
        from vault_tools.capture import bookmarks

        vault, adapter = self.vault, self.adapter
        if vault.settings.capture != "full":
            return self.skip()
        if bookmark := bookmarks.get(vault, session):
            from vault_tools.capture import catch_up

            # Some clients greet a session after its first prompt, or after each compaction.
            goes_on = moment == Kind.START and self.source != "resume"
            catch_up.own_turn(vault, bookmark, Kind.PROMPT if goes_on else moment)
        starts_reading = moment in (Kind.PROMPT, Kind.COMPACT) and adapter.transcript
        if starts_reading and not bookmarks.get(vault, session):
            bookmark = bookmarks.Bookmark(
                session, adapter.session, adapter.transcript, self.process
            )
            bookmark.move_to(adapter.transcript_offset())
            bookmarks.save(vault, bookmark)
