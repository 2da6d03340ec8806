"""An agent's hook: read its payload, record it, and print the block if that is due."""

from __future__ import annotations

import json
import sys

from vault_tools import runtimes
from vault_tools.runtimes.adapter import TRIAL, Delivery
from vault_tools.runtimes.raw import Kind
from vault_tools.system.deadline import Deadline
from vault_tools.system.errors import VaultError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.capture.calls import Call
    from vault_tools.hook import Log
    from vault_tools.runtimes.payload import Json
    from vault_tools.runtimes.runtime import Runtime

MAX_PAYLOAD = 32_000_000


def run(called_as: str, args: list[str], log: Log, deadline: Deadline) -> None:
    if called_as not in runtimes.NAMES:
        raise VaultError(f"the runtime must be one of {', '.join(runtimes.NAMES)}")
    piece = int(args[1]) if args[:1] == ["--part"] else 0
    payload = _payload()
    if TRIAL in payload:
        return _reply(payload)
    runtime = runtimes.sender(called_as, payload)
    is_guest = runtime.name != called_as
    if piece > 1:
        if not is_guest:
            _later_piece(runtime, payload, piece)
        return
    from vault_tools.capture import calls

    adapter = runtime.adapter(payload, str(payload.get("hook_event_name") or "".join(args[:1])))
    log.vault = vault = runtime.find_project(adapter.folder)
    if not vault or (is_guest and calls.has_own_hooks(vault, runtime)):
        return
    call = calls.Call(vault, runtime, adapter)
    try:
        _capture(call, deadline)
    except Exception as error:  # The block can still be given, and will say so.
        log.failure(error)
    if call.delivery != Delivery.NONE:
        from vault_tools.recall.block import delivery

        if block := delivery.block(call, deadline, in_pieces=piece == 1 and not is_guest):
            _reply(adapter.reply(block))


def _later_piece(runtime: Runtime, payload: Json, piece: int) -> None:
    from vault_tools.recall.block import project_notes

    adapter = runtime.adapter(payload, str(payload.get("hook_event_name")))
    vault = runtime.find_project(adapter.folder)
    if vault and (text := project_notes.for_entry(vault, runtime, piece)):
        _reply(adapter.reply(text))


def _reply(reply: Json) -> None:
    print(json.dumps(reply), flush=True)


def _payload() -> Json:
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if len(data) > MAX_PAYLOAD:
        while sys.stdin.buffer.read(1 << 20):  # The client may not expect a closed pipe.
            pass
        raise VaultError(f"the payload is larger than {MAX_PAYLOAD:,} bytes")
    source = data.decode("utf-8-sig", "replace")
    del data
    try:
        payload = json.loads(source)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise VaultError("the payload is not a JSON object")
    return payload


def _capture(call: Call, deadline: Deadline) -> None:
    from vault_tools.review import watch

    if not call.events and not call.adapter.shares_window:
        return
    try:
        watch.look(call.vault, call.session, call.events, call.adapter.folder)
        _carry_in(call)  # It may stop capture.
    finally:
        if is_wanted := call.is_wanted():
            _record(call, deadline)
    if is_wanted and call.kinds & {Kind.START, Kind.ANSWER, Kind.END}:
        _tend_inbox(call, deadline)


def _tend_inbox(call: Call, deadline: Deadline) -> None:
    """Before a block is built, so that it holds the rules that were just ticked."""
    from vault_tools.review import seen, watch

    vault = call.vault
    if call.kinds == {Kind.START}:
        watch.start(vault)  # The cache may have been deleted.
    if watch.may_be_anothers(vault, call.session):
        return
    if seen.has_new_ticks(vault) or (Kind.END in call.kinds and seen.exists(vault)):
        from vault_tools import failures
        from vault_tools.review import ticks
        from vault_tools.system import files

        try:
            ticks.apply(vault, deadline)
        except files.Busy:  # The next hook will.
            pass
        except VaultError as error:
            failures.log_once(vault, f"review inbox: {error}")


def _carry_in(call: Call) -> None:
    from vault_tools.capture import outbox

    for path in outbox.waiting(call.vault, call.session, call.adapter.folder):
        from vault_tools.hook import carry

        carry.carry_in(call.vault, call.session, path)
    if call.adapter.shares_window and call.adapter.forgets_session:
        from vault_tools.erasure import forget

        forget.whole_conversation(call.vault, call.session)  # It ran in one of the projects only.


def _record(call: Call, deadline: Deadline) -> None:
    if call.may_hide_commits:
        from vault_tools.capture import journal
        from vault_tools.wiki.lint import run as lint

        since = journal.last_time(call.vault, call.session)
        call.record()
        return lint.unhooked(call.vault, call.session, since, deadline)
    call.record()
    if call.is_time_to_fold:
        from vault_tools.memory import store

        store.fold_session(call.vault, call.session, deadline)
