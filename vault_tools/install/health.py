"""Does capture really work here? Each problem comes with its remedy."""

import os
import stat
from collections.abc import Iterator
from importlib.util import find_spec

from vault_tools import failures, runtimes, settings
from vault_tools.install import agents, program, skills, trial
from vault_tools.install.commands import Commands, FirstReleaseCommands
from vault_tools.install.git_hooks import HOOKS, OPTIONAL, Hooks
from vault_tools.install.ledger import Ledger
from vault_tools.runtimes.runtime import Runtime
from vault_tools.system import clock, files
from vault_tools.system.errors import VaultError
from vault_tools.vault import STORE, Vault

NO_MCP = (
    "The MCP server needs the extra vault-memory[mcp]. Install again with it: in a clone of "
    "vault-memory, `pipx install --force '.[mcp]'`, or the same with pip or `uv tool`."
)
# With these and HEAD, git takes the store for a repository, and does not clean it away.
GUARD_FOLDERS = (".git/objects", ".git/refs")
MAX_CAUSES = 5  # Of logged failures, in one message.
_INIT = "Run `vault-memory init`."


class Health:
    """Problems make `status` fail. Hints do not."""

    def __init__(self, vault: Vault, ledger: Ledger, *, for_agent: bool) -> None:
        """An agent's commands may run in a sandbox, while its hooks run outside."""
        self.vault, self.ledger = vault, ledger
        self.problems: list[str] = []
        self.hints: list[str] = []
        if not ledger.program:
            self.problems.append(f"No hooks are installed. {_INIT}")
            return
        is_found = self._check_program()
        self._check_git_hooks()
        for name in ledger.agents:
            self._check_agent(runtimes.get(name), run=is_found)
        for file in skills.missing(vault, ledger):
            self.hints.append(f"Agents lack the skill {file}. {_INIT}")
        self._check_store(for_agent)
        self.problems += _of_settings_and_log(vault, ledger)

    def _check_program(self) -> bool:
        """Returns whether hooks can find one."""
        recorded, on_path = self.ledger.program, program.on_path(self.vault)
        if os.access(recorded, os.X_OK):
            if os.path.realpath(recorded) != os.path.realpath(program.location()):
                self.problems.append(
                    f"The hooks call another copy of the program, {recorded}. {_INIT}"
                )
            return True
        if on_path and program.has_current_launcher(self.vault, recorded):
            self.hints.append(
                f"{recorded} is not here, so hooks use {on_path} where their PATH has it. "
                "`vault-memory init` records that one, which editors and the MCP server need."
            )
            return True
        self.problems.append(f"The hooks call {recorded}, which is gone. {_INIT}")
        return False

    def _check_git_hooks(self) -> None:
        hooks = Hooks(self.vault)
        if not os.access(program.launcher(self.vault), os.X_OK):
            self.problems.append(f"The git hooks have lost their launcher. {_INIT}")
        elif program.is_outdated(self.vault):
            self.hints.append(f"The git hooks are from an earlier version. {_INIT}")
        if set(missing := hooks.missing()) - set(OPTIONAL):
            self.problems += hooks.advice(missing)
        elif missing:
            self.hints.append(f"Commits made by `git am` are not recorded. {_INIT}")
        for hook in filter(hooks.earlier.renamed, HOOKS):
            self.hints.append(f"Your own {hook} hook runs under another name. {_INIT}")

    def _check_agent(self, runtime: Runtime, *, run: bool) -> None:
        title, hooks_file = runtime.title, runtime.setup.hooks_file
        try:
            installed = list(agents.installed(self.vault, self.ledger, runtime.name))
        except VaultError as error:
            self.problems.append(f"{title}: {error}. Mend it, then run `vault-memory init`.")
            return
        self.problems += agents.ignored(self.vault, self.ledger, runtime.name)
        for wanted, commands in installed:
            entries = f"{title}: our entries in {wanted.file}"
            if not commands:  # They may have come with a pull, and so are never run.
                self.problems.append(f"{entries} are missing or changed. {_INIT}")
            elif run and wanted.hooks and (cause := self._failure(commands)):
                self.problems.append(f"{entries} do not reach the program: {cause}. {_INIT}")
            elif isinstance(commands, FirstReleaseCommands):
                self.hints.append(f"{entries} are from an earlier version. {_INIT}")
        for file in sorted({hooks_file, hooks_file.replace(".local", "")}):
            packed = b"".join(files.read(os.path.join(self.vault.root, file)).split())
            if b'"disableAllHooks":true' in packed:
                self.problems.append(f"{title}: {file} sets disableAllHooks. Remove that setting.")

    def _failure(self, commands: Commands) -> str:
        try:
            return trial.failure(self.vault, commands)
        except trial.NoShell as error:
            self.hints.append(f"{commands.runtime.title}: its hooks were not tried, as {error}.")
            return ""

    def _check_store(self, for_agent: bool) -> None:
        if not all(os.path.isdir(self.vault.private(folder)) for folder in GUARD_FOLDERS):
            self.problems.append(
                f"{STORE}/.git has lost its empty folders, as happens under a sync service, so "
                f"`git clean -x` would delete the memory. {_INIT}"
            )
        if os.access(self.vault.store, os.W_OK):
            return
        if for_agent and os.stat(self.vault.store).st_mode & stat.S_IWUSR:
            self.hints.append(f"This sandbox cannot write {STORE}/. Hooks run outside it.")
        else:
            remedy = f"Run `chmod -R u+w {STORE}`."
            self.problems.append(f"{STORE}/ is read-only, so nothing is captured. {remedy}")


def _of_settings_and_log(vault: Vault, ledger: Ledger) -> Iterator[str]:
    if ledger.mcp and not has_mcp():
        yield NO_MCP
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
        last_times = {cause: time for time, cause in recent}
        latest = sorted(last_times, key=last_times.__getitem__)[-MAX_CAUSES:]
        lines = (f"\n{clock.ago(last_times[cause])}: {cause}" for cause in latest)
        times = "once" if len(recent) == 1 else f"{len(recent)} times"
        remedy = "Once that is mended, run `vault-memory status --clear`."
        yield f"Capture failed {times}. {remedy}{''.join(lines)}"


def has_mcp() -> bool:
    return find_spec("mcp") is not None
