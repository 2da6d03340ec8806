"""What every hook adapter does: turn one call's payload into events, and a block into a reply."""

from __future__ import annotations

import os
from collections.abc import Iterator
from enum import Enum

from vault_tools import files
from vault_tools.raw import Kind, RawEvent
from vault_tools.runtimes.payload import pick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.runtimes.payload import Json


class Delivery(Enum):
    """What a hook call is to do about the block."""

    NONE = "none"
    NOW = "now"
    LATER = "later"  # The client has lost it, and cannot be given it at this moment.
    IF_OWED = "if owed"  # The moment to make up for a LATER.


class Adapter:
    # True if no start follows a compaction, so that the block must come with the next prompt.
    owes_block_after_compaction = False

    def __init__(self, payload: Json, hook_name: str) -> None:
        """`hook_name` is the client's name for the moment, from the payload or the command."""
        self.payload, self.hook_name = payload, hook_name

    def events(self) -> Iterator[RawEvent]:
        raise NotImplementedError

    def reply(self, block: str, last: RawEvent) -> Json:
        """What hands a block to the model, in a call whose last event is `last`."""
        raise NotImplementedError

    def delivery(self, last: RawEvent) -> Delivery:
        if last.kind == Kind.START:
            return Delivery.NOW
        if self.owes_block_after_compaction and last.kind == Kind.COMPACT:
            return Delivery.LATER
        if self.owes_block_after_compaction and last.kind == Kind.PROMPT:
            return Delivery.IF_OWED
        return Delivery.NONE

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
    def is_scripted(self) -> bool:
        return False

    @property
    def folder(self) -> str:
        return pick(self.payload, "cwd")
