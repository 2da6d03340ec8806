"""Which agent, if any, is running this command: shells and git hooks inherit its variables."""

import os

from vault_tools import clock, files, runtimes
from vault_tools.capture import events, journal, pauses, process
from vault_tools.runtimes.runtime import Runtime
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
            likely = _latest(vault, runtime)
        if likely and _is_known(vault, likely):
            heard.append((journal.last_time(vault, likely), likely))
    return max(heard)[1] if heard else named


def _is_known(vault: Vault, session: str) -> bool:
    """Return whether hooks have run for a session, even one that is not recorded."""
    return journal.exists(vault, session) or pauses.is_paused(vault, session)


def remember(vault: Vault, runtime: Runtime, session: str) -> None:
    """Note whose turn it is, for shells that cannot say."""
    if _latest(vault, runtime) != session:
        files.write(vault.private(f"cache/latest-{runtime.name}"), session.encode())


def remember_switch(vault: Vault, agent_process: str, session: str) -> None:
    """An agent that goes on under another session keeps the MCP server of its first."""

    def with_switch(old: bytes) -> bytes:
        newest_first = [f"{agent_process} {session}".encode(), *old.splitlines()]
        return b"\n".join(newest_first[:MAX_SWITCHES])

    files.update(vault.private(_SWITCHES), with_switch)


def served_session(vault: Vault, runtime: Runtime | None, native: str) -> str | None:
    """The same as `session`, for an MCP server, whose variables date from its start."""
    own_process = process.agent(runtime.name) if runtime and not native else ""
    switches = files.decode(files.read(vault.private(_SWITCHES))).split("\n")
    for switched, _, current in (line.partition(" ") for line in switches):
        if own_process and switched == own_process:
            return current
    return session(vault, runtime, native)


def _latest(vault: Vault, runtime: Runtime) -> str:
    return files.decode(files.read(vault.private(f"cache/latest-{runtime.name}")))


def person(vault: Vault, branch: str) -> str:
    """A person's own session: one per branch and day, and per machine once they sync."""
    here = f"@{vault.machine[:4]}" if vault.machine else ""
    return events.session_id(vault, BY_HAND, f"{clock.day(clock.stamp())}-{branch}") + here
