"""What every hook adapter does: turn one call's payload into events, and a block into a reply."""

from __future__ import annotations

import os
from collections.abc import Iterator
from enum import Enum

from vault_tools.runtimes.payload import pick
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.runtimes.payload import Json

TURN_BYTES = 16_000_000  # The most of one turn that a hook searches, from its transcript's end.
TRIAL = "vault_memory_trial"  # The one field of the payload that `status` sends, and gets back.


class Delivery(Enum):
    """What a hook call is to do about the block."""

    NONE = "none"
    NOW = "now"
    LATER = "later"  # The client has lost it, and cannot be given it at this moment.
    IF_OWED = "if owed"  # The moment to make up for a LATER.


class Adapter:
    # Where no start follows a compaction: the moments that can carry the block, in lower case.
    later_chances: tuple[str, ...] = ()

    def __init__(self, payload: Json, hook_name: str) -> None:
        """`hook_name` is the client's name for the moment, from the payload or the command."""
        self.payload, self.hook_name = payload, hook_name

    def events(self) -> Iterator[RawEvent]:
        raise NotImplementedError

    def reply(self, block: str) -> Json:
        """What hands a block to the model."""
        raise NotImplementedError

    def notice(self, message: str) -> Json:
        """Return what tells the model, or better the user, of a problem at a session's start."""
        return self.reply(message)

    def delivery(self, last: Kind | None) -> Delivery:
        """For a call whose last event, if it has any, is of this kind."""
        if last == Kind.START:
            return Delivery.NOW
        if self.later_chances and last == Kind.COMPACT:
            return Delivery.LATER
        return Delivery.IF_OWED if self.hook_name.lower() in self.later_chances else Delivery.NONE

    @property
    def session(self) -> str:
        """The client's own id for the session."""
        return pick(self.payload, "session_id", "sessionId")

    @property
    def parent_session(self) -> str:
        """For a subagent with an id of its own, the session that its work belongs to."""
        return ""

    @property
    def transcript(self) -> str:
        return os.path.expanduser(pick(self.payload, "transcript_path"))

    def transcript_offset(self) -> int:
        """Where what is said from now on will start, as the runtime's reader counts."""
        return files.size(self.transcript)

    @property
    def remarks(self) -> list[str] | None:
        """Return the turn's texts that may hold a private tag, for a client that sends them."""
        return None

    @property
    def mark_in_transcript(self) -> str:
        """For a client that writes late: a text that follows all that came before this call."""
        return ""

    @property
    def is_scripted(self) -> bool:
        return False

    @property
    def shares_window(self) -> bool:
        """Return whether other projects are open beside ours. The next three matter only then."""
        return False

    @property
    def touches_project(self) -> bool:
        """Return whether this call reads, edits or runs something in our project."""
        return True

    @property
    def forgets_session(self) -> bool:
        """Return whether this call has run `forget --this-session`, in any of the projects."""
        return False

    @property
    def ends_turn(self) -> bool:
        return False

    @property
    def folder(self) -> str:
        return files.native(pick(self.payload, "cwd"))
