"""Does capture really work here? Each problem comes with its remedy."""

import os
from collections.abc import Iterator
from importlib.util import find_spec

from vault_tools import clock, failures, files, runtimes, settings
from vault_tools.errors import VaultError
from vault_tools.install import agents, program
from vault_tools.install.git_hooks import Hooks
from vault_tools.install.ledger import Ledger
from vault_tools.vault import STORE, Vault

NO_MCP = (
    "The MCP server needs the extra vault-memory[mcp]. Install again with it: in a clone of "
    "vault-memory, `pipx install --force '.[mcp]'`, or the same with pip or `uv tool`."
)
_INIT = "Run `vault-memory init`."


def problems(vault: Vault, ledger: Ledger) -> Iterator[str]:
    if not ledger.program:
        yield f"No hooks are installed. {_INIT}"
        return
    if not os.access(ledger.program, os.X_OK):
        yield f"The hooks call {ledger.program}, which is gone. {_INIT}"
    elif os.path.realpath(ledger.program) != os.path.realpath(program.location()):
        yield f"The hooks call another copy of the program, {ledger.program}. {_INIT}"
    if not os.access(program.launcher(vault), os.X_OK):
        yield f"The git hooks have lost their launcher. {_INIT}"
    yield from Hooks(vault).advice()
    for name in ledger.agents:
        yield from _agent(vault, ledger, name)
    if ledger.mcp and not has_mcp():
        yield NO_MCP
    if not os.access(vault.store, os.W_OK):
        yield f"{STORE}/ is read-only, so nothing is captured. Run `chmod -R u+w {STORE}`."
    if unknown := ", ".join(vault.settings.unknown):
        known = ", ".join(settings.keys())
        yield f"{settings.FILE} has unknown keys: {unknown}. The keys are {known}."
    for number, pattern in enumerate(vault.settings.redact, 1):
        if "\b" in pattern or "\f" in pattern:
            yield (
                f"Pattern {number} of `redact` cannot match: in double quotes, TOML turns \\b into "
                "a backspace. Put it in single quotes."
            )
    if recent := failures.recent(vault):
        causes = {cause: time for time, cause in recent}
        lines = (f"\n{clock.ago(time)}: {cause}" for cause, time in list(causes.items())[-5:])
        times = "once" if len(recent) == 1 else f"{len(recent)} times"
        remedy = "Once that is mended, run `vault-memory status --clear`."
        yield f"Capture failed {times}. {remedy}{''.join(lines)}"


def _agent(vault: Vault, ledger: Ledger, name: str) -> Iterator[str]:
    runtime = runtimes.get(name)
    hooks_file = runtime.setup.hooks_file
    try:
        for file in agents.outdated(vault, ledger, name):
            yield f"{runtime.title}: our entries in {file} are missing or changed. {_INIT}"
    except VaultError as error:
        yield f"{runtime.title}: {error}. Mend it, then run `vault-memory init`."
        return
    for file in {hooks_file, hooks_file.replace(".local", "")}:
        packed = b"".join(files.read(os.path.join(vault.root, file)).split())
        if b'"disableAllHooks":true' in packed:
            yield f"{runtime.title}: {file} sets disableAllHooks. Remove that setting."


def has_mcp() -> bool:
    return find_spec("mcp") is not None
