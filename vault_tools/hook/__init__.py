"""What the installed hooks call. Whatever goes wrong is logged, and the user's work goes on.

Only the lint may exit with a code other than 0. A tool event imports the standard library alone
and starts no process, so everything else is imported where it is needed.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress

from vault_tools import files
from vault_tools import vault as vaults
from vault_tools.errors import VaultError
from vault_tools.vault import Vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_tools.capture.events import Event

MAX_PAYLOAD = 32_000_000
MAX_SECONDS = 25


class _Expired(BaseException):
    """Not an Exception, so that nothing but `main` can catch it and carry on."""


def main(args: list[str]) -> int:
    if args[:2] in (["git", "pre-commit"], ["git", "pre-merge-commit"]):
        return _lint(args[1])
    places, name = ["."], " ".join(args[: 1 + (args[0] == "git")])
    try:
        _set_deadline()
        if args[0] == "git":
            _git(args[1], args[2:])
        else:
            _agent(args, places)
    except BrokenPipeError:
        pass
    except _Expired:
        cause = f"it took over {MAX_SECONDS} seconds; check the `redact` patterns"
        _log(places[-1], name, VaultError(cause))
    except Exception as error:  # Capture never gets in the way.
        _log(places[-1], name, error)
    return 0


def _set_deadline() -> None:
    """Git never times a hook out. Where there is no alarm, as on Windows, agents still do."""
    import signal

    def expire(*_: object) -> None:
        raise _Expired

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, expire)
        signal.alarm(MAX_SECONDS)


def _log(place: str, hook: str, error: Exception) -> None:
    from vault_tools import failures

    with suppress(Exception):
        if (vault := vaults.find(place)) and vault.ready and not vault.off:
            failures.log(vault, f"{hook} hook: {failures.describe(error)}")


def _payload() -> Event:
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


def _agent(args: list[str], places: list[str]) -> None:
    """`args` is the runtime, then an event's name or `--part N`. `places` learns where to log."""
    from vault_tools import runtimes

    if args[0] not in runtimes.NAMES:
        raise VaultError(f"the runtime must be one of {', '.join(runtimes.NAMES)}")
    part = int(args[2]) if args[1:2] == ["--part"] else 0
    payload = _payload()
    runtime = runtimes.sender(args[0], payload)
    if not (vault := _project(runtime, runtimes.folder(payload))):
        return
    places.append(vault.root)
    if runtime != args[0]:  # Copilot and Cursor also run Claude Code's hooks.
        own_hooks = files.read(os.path.join(vault.root, runtimes.OWN_HOOKS[runtime]))
        if part > 1 or (b"vault-memory" in own_hooks and f" hook {runtime}".encode() in own_hooks):
            return
        args, part = args[:1], 0
    adapter = runtimes.adapter(runtime)
    name = str(payload.get("hook_event_name") or "".join(args[1:2]))
    if not (raws := list(adapter.read(payload, name))):
        return
    last, block = raws[-1], ""
    try:
        session = _capture(vault, runtime, payload, raws) if part < 2 else f"{runtime}:"
        if "block" in last:
            from vault_tools.recall.block import delivery

            block = delivery.block(vault, session, last, part)
    except VaultError as error:
        if part > 1:  # The first entry tells.
            return
        if last.get("block") == "now":
            block = f"# Memory\nNot available; tell the user: {' '.join(str(error).split())[:300]}."
        raise
    finally:
        if block:
            print(json.dumps(adapter.reply(block, last["event"])), flush=True)


def _project(runtime: str, folder: str) -> Vault | None:
    """An agent that wanders into another repository still works for the project it began in."""
    here = vaults.find(folder if os.path.isdir(folder) else ".")
    began = os.environ.get("CLAUDE_PROJECT_DIR") if runtime == "claude" else None
    own = vaults.find(began) if began else None
    if own and own.ready and not (here and here.home == own.home):
        return own
    return here if here and here.ready else None


def _capture(vault: Vault, runtime: str, payload: Event, raws: list[Event]) -> str:
    """Record one call's events, and return their session."""
    from vault_tools import runtimes
    from vault_tools.capture import events, journal

    if not (native := runtimes.native_id(payload)):
        raise VaultError("the payload names no session")
    session, last = events.session_id(vault, runtime, native), raws[-1]
    if last["event"] in ("start", "prompt"):
        from vault_tools.capture import process

        last["process"] = process.agent(runtime)
    # An end may come without a start, and a subagent's subagent names no session that we know.
    orphan = last["event"] == "end" or native != runtimes.native_id(payload, parent=False)
    if not vault.off and not (orphan and not journal.exists(vault, session)):
        try:
            _record(vault, session, raws, runtimes.folder(payload))
        except (OSError, VaultError) as error:
            if "block" not in last:
                raise
            _log(vault.root, runtime, error)  # The block can still be given, and will say so.
    return session


def _record(vault: Vault, session: str, raws: list[Event], cwd: str) -> None:
    from vault_tools.capture import events, journal, shell

    runtime, kinds = session.partition(":")[0], {raw["event"] for raw in raws}
    unhooked = runtime == "gemini" and shell.may_commit(raws[-1].get("command", ""))
    since = journal.last_time(vault, session) if unhooked else 0
    branch = events.branch(vault, ask=not kinds <= {"command", "edit", "todo", "todos"})
    cwd = cwd if os.path.isdir(cwd) else ""
    journal.record(vault, session, ({**raw, "branch": branch, "cwd": cwd} for raw in raws))
    journal.mark_heard(vault, runtime)
    if kinds & {"start", "prompt"} and runtime not in ("claude", "codex"):
        from vault_tools.capture import caller

        caller.remember(vault, session)
    if unhooked:
        _catch_up(vault, session, since)
    if kinds & {"answer", "compact", "end"}:
        from vault_tools.memory import store

        store.settle(vault, session)


def _catch_up(vault: Vault, session: str, since: float) -> None:
    """Gemini switches git hooks off, so we look for ourselves at what its git commands did."""
    from vault_tools.memory import bypassed, commits
    from vault_tools.wiki.lint import run

    for commit in commits.unhooked(vault, session, since):
        for finding in run.commits(vault, f"{commit}^!"):
            if finding.severity == "error":
                bypassed.add(vault, session.partition(":")[0], finding.path, finding.rule)


def _git(hook: str, args: list[str]) -> None:
    vault = vaults.find()
    if not vault or not vault.ready:
        return
    stdin = sys.stdin.buffer.read().decode(errors="replace") if hook == "post-rewrite" else ""
    new_tree = hook == "post-checkout" and not "".join(args[:1]).strip("0")
    rebasing = any(os.path.isdir(f"{vault.git_dir}/rebase-{kind}") for kind in ("merge", "apply"))
    if args[2:] == ["0"] or (rebasing and args != ["rebase"]):
        return
    if not vault.off and not new_tree:
        from vault_tools.memory import commits

        commits.after(vault, hook, args, stdin)
    if hook in ("post-checkout", "post-commit"):
        _restore_settings(vault)
    if hook == "post-commit":
        _apply_ticks(vault)


def _restore_settings(vault: Vault) -> None:
    from vault_tools.install.ledger import Ledger

    ledger = Ledger(vault)
    if not all(os.path.lexists(os.path.join(vault.root, file)) for file in ledger.own):
        from vault_tools.install import agents

        for file in agents.restore(vault, ledger):
            print(f"vault-memory: wrote {file}, which this worktree lacked", file=sys.stderr)


def _apply_ticks(vault: Vault) -> None:
    note = files.decode(files.read(vault.inside(vault.in_wiki(vault.settings.inbox)))).lower()
    if any(note.count(f"] {box}") > note.count(f"[ ] {box}") for box in ("promote", "dismiss")):
        from vault_tools.wiki import inbox

        for result in inbox.apply(vault):
            print(f"vault-memory: {inbox.message(result)}", file=sys.stderr)


def _lint(hook: str) -> int:
    """The lint blocks when it cannot decide."""
    from vault_tools.wiki.lint import findings, run

    try:
        vault = vaults.checkout()
        if os.path.exists(os.path.join(vault.root, ".pre-commit-config.yaml")):
            from vault_tools.install import git_hooks

            if git_hooks.framework_lints(vault, hook):
                return 0
        found = run.staged(vault)
    except (VaultError, OSError) as error:
        print(f"vault-memory could not check this commit: {error}", file=sys.stderr)
        return 1
    if found:
        os.write(2, f"{findings.as_text(found)}\n".encode(errors="replace"))
    return int(findings.blocks(found))
