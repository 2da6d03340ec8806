"""Which agent, if any, is running this command: shells and git hooks inherit its variables."""

import os

from vault_tools import runtimes
from vault_tools.capture import bookmarks, events, journal, pauses
from vault_tools.runtimes.runtime import Runtime
from vault_tools.system import clock, files, process
from vault_tools.vault import Vault

BY_HAND = "git"  # What stands for the runtime in a person's own sessions.
MAX_SWITCHES = 20
_SWITCHES = "cache/switches"


def agents() -> list[Runtime]:
    """More than one when an agent launched another."""
    return [
        runtime
        for runtime in runtimes.every()
        if os.environ.get(runtime.shell_variable) or os.environ.get(runtime.session_variable)
    ]


def runtime_name(vault: Vault) -> str:
    """Of the calling agent; nothing for a person."""
    running = agents()
    if len(running) > 1 and (innermost := session(vault)):
        return innermost.partition(":")[0]
    return running[0].name if running else ""


def session(vault: Vault, known: Runtime | None = None, native: str = "") -> str | None:
    """The calling agent's session. Of nested agents, it is the one that was last heard from."""
    heard, named = [], None
    for runtime in [known] if known else agents():
        given = native or os.environ.get(runtime.session_variable)
        likely = events.session_id(vault, runtime.name, given) if given else None
        named = named or likely
        if not likely or (runtime.may_name_subagent and not _is_known(vault, likely)):
            likely = _of_own_process(vault, runtime) or _latest(vault, runtime)
        if likely and _is_known(vault, likely):
            heard.append((journal.last_time(vault, likely), likely))
    return max(heard)[1] if heard else named


def _is_known(vault: Vault, session: str) -> bool:
    """Return whether hooks have run for a session, even one that is not recorded."""
    return journal.exists(vault, session) or pauses.is_paused(vault, session)


def certain_session(vault: Vault) -> str | None:
    """Return the calling agent's session, unless it is a guess among several that are at work."""
    likely = session(vault)
    name = (likely or "").partition(":")[0]
    if name not in runtimes.NAMES:
        return None
    runtime = runtimes.get(name)
    given = os.environ.get(runtime.session_variable)
    if likely in (given and events.session_id(vault, name, given), _of_own_process(vault, runtime)):
        return likely
    turns = bookmarks.newest(vault, MAX_SWITCHES)
    rivals = [turn for turn in turns if turn.runtime == name and turn.session != likely]
    return None if any(process.running(turn.process) is not False for turn in rivals) else likely


def remember(vault: Vault, runtime: Runtime, session: str) -> None:
    """Note whose turn it is, and in which process, for shells that cannot say."""
    if _latest(vault, runtime) == session and _of_own_process(vault, runtime) == session:
        return
    files.write(vault.private(f"cache/latest-{runtime.name}"), session.encode())
    if agent_process := process.agent(runtime.name):
        remember_switch(vault, agent_process, session)


def remember_switch(vault: Vault, agent_process: str, session: str) -> None:
    """An agent that goes on under another session keeps the MCP server of its first."""

    def with_switch(old: bytes) -> bytes:
        own = f"{agent_process} ".encode()
        others = [line for line in old.splitlines() if not line.startswith(own)]
        return b"\n".join([own + session.encode(), *others][:MAX_SWITCHES])

    files.update(vault.private(_SWITCHES), with_switch)


def served_session(vault: Vault, runtime: Runtime | None, native: str) -> str | None:
    """The same as `session`, for an MCP server, whose variables date from its start."""
    current = _of_own_process(vault, runtime) if runtime and not native else ""
    return current or session(vault, runtime, native)


def _of_own_process(vault: Vault, runtime: Runtime) -> str:
    """Return the session that was last noted for the agent's process above this one, if any."""
    own_process = process.agent(runtime.name)
    for line in files.decode(files.read(vault.private(_SWITCHES))).split("\n"):
        noted, _, current = line.partition(" ")
        if own_process and noted == own_process:
            return current
    return ""


def _latest(vault: Vault, runtime: Runtime) -> str:
    return files.decode(files.read(vault.private(f"cache/latest-{runtime.name}")))


def person(vault: Vault, branch: str) -> str:
    """A person's own session: one per branch and day, and per machine once they sync."""
    here = f"@{vault.machine[:4]}" if vault.machine else ""
    return events.session_id(vault, BY_HAND, f"{clock.day(clock.stamp())}-{branch}") + here
