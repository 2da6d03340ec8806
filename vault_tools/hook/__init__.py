"""What the installed hooks call. Whatever goes wrong is logged, and the user's work goes on.

Only the lint may exit with a code other than 0. A tool event imports the standard library alone
and starts no process, so everything else is imported where it is needed.
"""

import sys

from vault_tools import vault as vaults
from vault_tools.system.deadline import HOOK_SECONDS, soon
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault


class _Expired(BaseException):
    """Not an Exception, so that nothing but `main` can catch it and carry on."""


class Log:
    """Where a hook's failures go: to the project it is for, once that is known."""

    def __init__(self, hook: str) -> None:
        self.hook = hook
        self.vault: Vault | None = None

    def failure(self, error: Exception) -> None:
        from contextlib import suppress

        from vault_tools import failures

        with suppress(Exception):
            vault = self.vault or vaults.find()
            if vault and vault.ready and not vault.off:
                failures.log_error(vault, f"{self.hook} hook", error)


def main(args: list[str]) -> int:
    """`args` is `git EVENT [ARG]...`, or a runtime and then its moment's name or `--part N`."""
    is_git = args[0] == "git"
    log = Log(" ".join(args[:2]) if is_git else args[0])
    if is_git and args[1:2] in (["pre-commit"], ["pre-merge-commit"]):
        from vault_tools.hook import git

        return git.before_commit(args[1])
    try:
        _set_alarm()
        if is_git:
            from vault_tools.hook import git

            git.after("".join(args[1:2]), args[2:], soon())
        else:
            from vault_tools.hook import agent

            agent.run(args[0], args[1:], log, soon())
    except BrokenPipeError:
        pass
    except _Expired:
        log.failure(VaultError(f"it took over {HOOK_SECONDS} seconds; check the `redact` patterns"))
    except Exception as error:  # Capture never gets in the way.
        log.failure(error)
    return 0


def _set_alarm() -> None:
    """Git never times a hook out. Where there is no alarm, as on Windows, agents still do."""
    import signal

    def expire(*_: object) -> None:
        raise _Expired

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, expire)
        signal.alarm(HOOK_SECONDS)
