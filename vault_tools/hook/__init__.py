"""What the installed hooks call. Whatever goes wrong is logged, and the user's work goes on.

Only the lint may exit with a code other than 0. A tool event imports the standard library alone
and starts no process, so everything else is imported where it is needed.
"""

import sys

from vault_tools.hook.log import Log
from vault_tools.system.deadline import HOOK_SECONDS, soon
from vault_tools.system.errors import VaultError


class _Expired(BaseException):
    """The hook has run out of time. It is no Exception, so that only `main` catches it."""


def main(args: list[str]) -> int:
    """Run a hook and return its exit code.

    `args` is `git HOOK [ARG]...`, or a runtime and then its moment's name or `--part N`.
    """
    is_git = args[0] == "git"
    git_hook = args[1] if is_git and len(args) > 1 else ""
    if git_hook in ("pre-commit", "pre-merge-commit"):
        from vault_tools.hook import git

        return git.before_commit(git_hook)
    log = Log(f"git {git_hook}" if git_hook else args[0])
    try:
        _set_alarm()
        if is_git:
            from vault_tools.hook import git

            git.after(git_hook, args[2:], soon())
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
    """Have `_Expired` raised once the hook's time is up, since git never times a hook out.

    Windows has no alarm. Agents still apply their own time limit there.
    """
    # `signal` is this module with enums, and making those would be a thirtieth of a tool event.
    import _signal as signal  # type: ignore[import-not-found]

    def expire(*_: object) -> None:
        raise _Expired

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, expire)
        signal.alarm(HOOK_SECONDS)
