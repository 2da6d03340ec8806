"""What a command's run tells us: did it pass, why not, and does it settle an earlier failure."""

import re
from collections.abc import Sequence

from vault_tools.capture import ci
from vault_tools.formats import powershell, shell
from vault_tools.formats.shell import Step

# Programs that check nothing: a `grep` that finds nothing is not a failure to come back to.
_LOOKING = """
ls cat head tail less grep egrep rg ag find fd wc pwd cd echo printf which type whoami stat file
tree sed awk sort uniq cut tr xargs diff du df env printenv date sleep test [ true jq nl ps tee
mkdir touch command vault-memory pushd popd export source . set for done fi }
"""
# Flags that do not change what is checked.
NEUTRAL_FLAGS = (
    "-q", "-qq", "-v", "-vv", "-x", "-s", "-xvs", "--quiet", "--verbose", "--tb", "--fix", "--write"
)  # fmt: skip
# Programs whose run on a folder, or with no argument, includes their run on a part.
_CHECKERS = ("test", "spec", "jest", "mypy", "ruff", "lint", "tsc", "check", "Pester")
_ECHOING = ("echo", "write-output", "write-host", powershell.EXIT_CODE)
_COMMITTING = ("commit", "merge", "rebase", "cherry-pick", "revert", "pull", " am ")
_EXIT_ON_ERROR = r" -\w*e"  # As in `set -eu`.


def outcome(command: str, exit_code: int | None, output: str) -> str:
    """Return `passed`, `failed`, or `unknown` if neither exit code nor output settles it."""
    steps = shell.steps(command)
    readings = list(filter(ci.is_reading, steps))
    if readings:
        verdict = ci.verdict(readings, output)
        if verdict == "failed" or working_steps(command)[-1] in readings:
            return verdict
    if exit_code and _nonzero_means_failure(steps):
        return "failed"
    if exit_code == 0 and _zero_means_success(steps):
        return "passed"
    if only_looks(command):
        return "unknown"
    echoed_code = _echoed_exit_code(steps, output[-100:].strip())
    if echoed_code is not None:
        return "failed" if echoed_code else "passed"
    from vault_tools.capture import outputs  # Most commands are spared its patterns.

    return outputs.verdict(output)


def _is_looking(step: Step) -> bool:
    return step.program in _LOOKING.split() or powershell.only_looks(step.words)


def _sets_option(steps: list[Step], option: str) -> bool:
    """Return whether a step runs the shell's `set` with an option that matches a pattern."""
    return any(step.program == "set" and re.search(option, " ".join(step.words)) for step in steps)


def _working_positions(steps: list[Step]) -> list[int]:
    return [index for index, step in enumerate(steps) if not _is_looking(step)]


def _nonzero_means_failure(steps: list[Step]) -> bool:
    """Return whether an exit code other than 0 may come from a check.

    That is not so in `pytest | grep FAILED`, which exits with 1 when all is well.
    """
    working = _working_positions(steps)
    if not working or _sets_option(steps, f"pipefail|{_EXIT_ON_ERROR}"):
        return True
    return all(step.joiner == "&&" for step in steps[working[-1] : -1])


def _zero_means_success(steps: list[Step]) -> bool:
    """Return whether an exit code of 0 shows that every check passed.

    After `;`, `| tail` or `|| true`, it says nothing of what came before.
    """
    if steps and steps[-1].joiner == "&":  # It goes on in the background.
        return False
    passing_failure_on = {"&&"}
    if _sets_option(steps, "pipefail"):
        passing_failure_on.add("|")
    if _sets_option(steps, _EXIT_ON_ERROR):
        passing_failure_on.add(";")
    for index, step in enumerate(steps):
        if not _is_looking(step):
            return all(later.joiner in passing_failure_on for later in steps[index:-1])
    return True


def _echoed_exit_code(steps: list[Step], output: str) -> int | None:
    """Return the exit code that a command such as `pytest; echo "exit=$?"` printed."""
    if len(steps) < 2 or steps[-1].program.lower() not in _ECHOING:
        return None
    if not steps[-1].words[-1].lower().endswith(("$?", powershell.EXIT_CODE)):
        return None
    code = re.search(r"\b\d{1,3}$", output)
    if code and _zero_means_success(steps[:-1]):
        return int(code[0])
    return None


def reason(command: str, output: str, patterns: Sequence[str] = ()) -> str:
    """Return the one line that best says why a command failed, redacted."""
    from vault_tools.capture import outputs

    readings = list(filter(ci.is_reading, shell.steps(command)))
    if readings and ci.verdict(readings, output) == "failed":
        return ci.reason(output, patterns)
    return outputs.reason(output, patterns)


def working_steps(command: str) -> list[Step]:
    """Return the steps of a command that do more than look around."""
    return [step for step in shell.steps(command) if not _is_looking(step)]


def only_looks(command: str) -> bool:
    """Return whether a command only looks around. Any use of git but a push counts as that."""
    for step in working_steps(command):
        if step.program != "git" or step.git_verb == "push":
            return False
    return True


def commits(command: str) -> bool:
    """Return whether a command runs `git commit`."""
    return any(step.git_verb == "commit" for step in shell.steps(command))


def may_commit(command: str) -> bool:
    """Return whether a command may make a commit.

    This goes by its words alone, since git may be called from within a quoted script.
    """
    return "git" in command and any(verb in command for verb in _COMMITTING)


def covers(later: str, earlier: str) -> bool:
    """Return whether one command runs all that another ran, as a suite runs one of its files."""
    if later == earlier:
        return True
    later_steps = working_steps(later)
    earlier_steps = working_steps(earlier)
    earlier_steps = [step for step in earlier_steps if step.program != "git"] or earlier_steps
    for narrow in earlier_steps:
        if not any(includes(wide, narrow) for wide in later_steps):
            return False
    return bool(earlier_steps)


def includes(wide: Step, narrow: Step) -> bool:
    """Return whether one step runs all that another runs."""
    if wide.git_verb == narrow.git_verb == "push":
        return True
    if not may_be_one_folder(wide.folder, narrow.folder):
        return False
    whole = _without_neutral_flags(wide)
    part = _without_neutral_flags(narrow)
    if whole == part:
        return True
    scope = whole.removesuffix("/...").rstrip("/. ")
    if not any(name in scope for name in _CHECKERS):
        return False
    is_within = part.startswith((f"{scope} ", f"{scope}/", f"{scope}::"))
    return is_within or _names_more_paths(whole, part)


def _names_more_paths(whole: str, part: str) -> bool:
    """Return whether one step only adds paths to another: `mypy a.py b.py` to `mypy b.py`."""
    wide = set(whole.split())
    narrow = set(part.split())
    paths = {word for word in wide if "/" in word or "." in word}
    return narrow <= wide and wide - narrow <= paths and bool(narrow & paths)


def may_be_one_folder(one: str, other: str) -> bool:
    """Return whether two steps' folders may be the same.

    An agent's shell stays where it was, so a command with no `cd` may be anywhere.
    """
    shorter, longer = sorted((one, other), key=len)
    return not shorter or f"/{longer}".endswith(f"/{shorter.removeprefix('../')}")


def _without_neutral_flags(step: Step) -> str:
    return " ".join(word for word in step.words if word.partition("=")[0] not in NEUTRAL_FLAGS)
