"""When a hook gives the block to an agent, and in how many pieces.

Where a client cuts each hook entry's output short, the first entry carries the work, and the others
carry the project notes if it has no room for them. They run at every start, so they import little.
"""

import os

from vault_tools import files
from vault_tools.capture import journal
from vault_tools.capture.calls import Call
from vault_tools.errors import VaultError
from vault_tools.memory import profiles
from vault_tools.recall.block import project_notes
from vault_tools.runtimes.adapter import Delivery


def block(call: Call, piece: int) -> str:
    """`piece` counts from 1, or is 0 where one entry takes it all."""
    try:
        reason = (call.events[-1].source or "compact") if piece else _reason_due(call)
        return _piece(call, piece, reason) if reason else ""
    except VaultError as error:
        if piece > 1:  # The first entry tells.
            return ""
        from vault_tools import failures

        if not call.vault.off:
            failures.log_once(call.vault, f"{call.runtime.name} hook: {error}")
        cause = " ".join(str(error).split())[:300]
        at_start = call.delivery == Delivery.NOW
        return f"# Memory\nNot available; tell the user: {cause}." if at_start else ""


def _reason_due(call: Call) -> str:
    """Why the block is due now, such as `startup` or `compact`; nothing if it is not."""
    owed = call.vault.private(f"cache/owed-{journal.key(call.session)}")
    source = call.events[-1].source
    if call.delivery == Delivery.LATER:
        files.write(owed, (source or "compact").encode())
        return ""
    owed_for = files.read(owed).decode()
    if os.path.exists(owed):
        files.remove(owed)
    return owed_for if call.delivery == Delivery.IF_OWED else source or "startup"


def _piece(call: Call, piece: int, reason: str) -> str:
    vault, limit = call.vault, call.runtime.piece_chars
    profile = profiles.chosen(vault, None, call.runtime.name)
    budget, overflow = profile.budget or vault.settings.budget, []
    if piece:
        budget = min(budget, limit - 100)
        texts = project_notes.texts(vault, profile)
        overflow = project_notes.pieces(texts, limit, call.runtime.block_pieces - 1)
        if project_notes.size("".join(overflow)) <= limit - budget:
            overflow = []
    if piece > 1:
        return "".join(overflow[piece - 2 : piece - 1])
    from vault_tools.capture import catch_up
    from vault_tools.recall.block import build

    catch_up.other_turns(vault)
    asker = build.Asker(
        profile,
        budget=budget,
        session=call.session,
        process=call.process,
        folder=call.adapter.folder,
        fresh=reason not in ("compact", "resume"),
        in_hook=True,
    )
    return build.build(vault, asker, with_project_notes=not overflow)
