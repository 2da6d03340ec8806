"""When a hook gives the block to an agent, and in how many parts."""

from __future__ import annotations

import os

from vault_tools import files
from vault_tools.memory import profiles
from vault_tools.recall.block import project_notes
from vault_tools.settings import CLAUDE_PARTS
from vault_tools.vault import Vault

TYPE_CHECKING = False  # The extra entries run at every start, so they import little.
if TYPE_CHECKING:
    from vault_tools.capture.events import Event

# Claude Code cuts each hook entry's output at 10,000 characters. The first of its four entries
# carries the work; the others carry PROJECT.md and the profile's notes when the first has no room.
PART_CHARS = 9900


def block(vault: Vault, session: str, event: Event, part: int) -> str:
    """`part` counts from 1, or is 0 where one entry takes it all."""
    source = (event.get("source") or "compact") if part else _due(vault, session, event)
    if not source:
        return ""
    profile = profiles.chosen(vault, None, session.partition(":")[0])
    budget, pieces = profile.budget or vault.settings.budget, []
    if part:
        budget = min(budget, PART_CHARS - 100)
        pieces = project_notes.pieces(
            project_notes.sections(vault, profile), PART_CHARS, CLAUDE_PARTS - 1
        )
        if project_notes.size("".join(pieces)) <= PART_CHARS - budget:
            pieces = []
    if part > 1:
        return "".join(pieces[part - 2 : part - 1])
    from vault_tools.recall.block import build, sections

    fresh, process = source not in ("compact", "resume"), event.get("process", "")
    request = sections.Request(profile, None, budget, session, process, fresh, in_hook=True)
    return build.build(vault, request, with_standing=not pieces)


def _due(vault: Vault, session: str, event: Event) -> str:
    """Why the block is due now, if it is. Where a runtime loses it, the next prompt gets it."""
    from vault_tools.capture import journal

    owed = vault.private(f"cache/owed-{journal.key(session)}")
    if event["block"] == "later":
        files.write(owed, str(event.get("source", "compact")).encode())
        return ""
    source = files.read(owed).decode()
    if os.path.exists(owed):
        files.remove(owed)
    return source if event["block"] == "if owed" else event.get("source") or "startup"
