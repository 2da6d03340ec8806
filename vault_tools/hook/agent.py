"""An agent's hook: read its payload, record it, and print the block if that is due."""

import json
import sys
from contextlib import suppress

from vault_tools import runtimes
from vault_tools.capture import calls, journal
from vault_tools.capture.calls import Call
from vault_tools.errors import VaultError
from vault_tools.hook import Log
from vault_tools.runtimes.adapter import Delivery
from vault_tools.runtimes.payload import Json

MAX_PAYLOAD = 32_000_000


def run(called_as: str, args: list[str], log: Log) -> None:
    if called_as not in runtimes.NAMES:
        raise VaultError(f"the runtime must be one of {', '.join(runtimes.NAMES)}")
    piece = int(args[1]) if args[:1] == ["--part"] else 0
    payload = _payload()
    runtime = runtimes.sender(called_as, payload)
    adapter = runtime.adapter(payload, str(payload.get("hook_event_name") or "".join(args[:1])))
    if not (vault := calls.project(runtime, adapter.folder)):
        return
    log.vault = vault
    if runtime.name != called_as:
        if piece > 1 or calls.has_own_hooks(vault, runtime):
            return
        piece = 0
    call = Call(vault, runtime, adapter)
    try:
        if call.events and piece <= 1:
            _capture(call)
    except (OSError, VaultError) as error:
        log.failure(error)  # The block can still be given, and will say so.
    if call.delivery != Delivery.NONE:
        from vault_tools.recall.block import delivery

        if block := delivery.block(call, piece):
            print(json.dumps(adapter.reply(block, call.events[-1])), flush=True)


def _payload() -> Json:
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if len(data) > MAX_PAYLOAD:
        while sys.stdin.buffer.read(1 << 20):  # The client may not expect a closed pipe.
            pass
        raise VaultError(f"the payload is larger than {MAX_PAYLOAD:,} bytes")
    source = data.decode("utf-8-sig", "replace")
    del data
    with suppress(ValueError, RecursionError):
        if isinstance(payload := json.loads(source), dict):
            return payload
    raise VaultError("the payload is not a JSON object")


def _capture(call: Call) -> None:
    if not call.is_wanted:
        return call.skip()
    if call.may_hide_commits:
        from vault_tools.wiki.lint import run as lint

        since = journal.last_time(call.vault, call.session)
        call.record()
        lint.unhooked(call.vault, call.session, since)
        return
    call.record()
    if call.is_pause:
        from vault_tools.memory import store

        store.settle(call.vault, call.session)
