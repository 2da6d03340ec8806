"""What a command's run tells us: did it pass, why not, and does it settle an earlier failure."""

import re
from collections.abc import Sequence

from vault_tools.formats import powershell, shell
from vault_tools.formats.shell import Step
from vault_tools.redact import redact, without_private

# Programs that check nothing: a `grep` that finds nothing is not a failure to come back to.
_LOOKING = """
ls cat head tail less grep egrep rg ag find fd wc pwd cd echo printf which type whoami stat file
tree sed awk sort uniq cut tr xargs diff du df env printenv date sleep test [ true jq nl ps tee
mkdir touch command vault-memory pushd popd export source . set for done fi }
"""
# How lines start that name what failed, and others that only show that something did.
_NAMING = ("FAILED ", "FAIL ", "FAIL:", "--- FAIL", "not ok ", "error[", "error TS")
_FAILING = (
    "npm ERR!", "npm error", "panic:", "fatal:", "Traceback (most recent", "make: ***",
    "BUILD FAILURE",
)  # fmt: skip
_BULLETS = ("● ", "✗ ", "× ")
# Flags that do not change what is checked.
_MANNERS = (
    "-q", "-qq", "-v", "-vv", "-x", "-s", "-xvs", "--quiet", "--verbose", "--tb", "--fix", "--write"
)  # fmt: skip
# Programs whose run on a folder, or with no argument, includes their run on a part.
_CHECKERS = ("test", "spec", "jest", "mypy", "ruff", "lint", "tsc", "check", "Pester")
_ECHOING = ("echo", "write-output", "write-host", powershell.EXIT_CODE)
_COMMITTING = ("commit", "merge", "rebase", "cherry-pick", "revert", "pull", " am ")
_FAILED_IN_THE_END = (
    r"(?i)\b[1-9]\d{0,5} (?:fail(?:ed|ing|ures?)?|errors?)\b|: command not found"
    r"|\b(?:task|build|command) failed"
)
_PASSED_IN_THE_END = (
    r"(?i)\b[1-9]\d{0,5} pass(?:ed|ing)?\b|\b(?:0|no) (?:issues|errors?|failures)\b|^ok\b"
    r"|all checks passed|build succe"
)
_LOCATED = r"(?i)[\w./\\-]{1,300}\.\w{1,4}(?::\d+:\d+: |(?::\d+|\(\d+,\d+\)): error)"
_WINDOW = 20_000


def outcome(command: str, exit_code: int | None, output: str) -> str:
    """`passed`, `failed`, or `unknown` when neither the exit code nor the output settles it."""
    steps = shell.steps(command)
    if exit_code and _may_be_a_checks(steps):
        return "failed"
    if exit_code == 0 and _zero_is_everyones(steps):
        return "passed"
    if only_looks(command):
        return "unknown"
    if (echoed := _echoed_exit_code(steps, output[-100:].strip())) is not None:
        return outcome(" ".join(steps[-2].words), echoed, "")
    return outcome_in(output)


def _is_looking(step: Step) -> bool:
    return step.program in _LOOKING.split() or powershell.only_looks(step.words)


def _is_strict(steps: list[Step], option: str) -> bool:
    return any(step.program == "set" and re.search(option, " ".join(step.words)) for step in steps)


def _may_be_a_checks(steps: list[Step]) -> bool:
    """Not so in `pytest | grep FAILED`, which exits with 1 when all is well."""
    if all(map(_is_looking, steps)) or _is_strict(steps, r"pipefail| -\w*e"):
        return True
    last = max(index for index, step in enumerate(steps) if not _is_looking(step))
    return all(step.joiner == "&&" for step in steps[last:-1])


def _zero_is_everyones(steps: list[Step]) -> bool:
    """After `;`, `| tail` or `|| true`, a zero exit code says nothing of what came before."""
    passing_on = {"&&"}
    if _is_strict(steps, "pipefail"):
        passing_on.add("|")
    if _is_strict(steps, r" -\w*e"):
        passing_on.add(";")
    first = next((index for index, step in enumerate(steps) if not _is_looking(step)), len(steps))
    in_background = bool(steps) and steps[-1].joiner == "&"
    return all(step.joiner in passing_on for step in steps[first:-1]) and not in_background


def _echoed_exit_code(steps: list[Step], output: str) -> int | None:
    """What `pytest; echo "exit=$?"` printed."""
    if len(steps) < 2 or steps[-1].program.lower() not in _ECHOING:
        return None
    if not steps[-1].words[-1].lower().endswith(("$?", powershell.EXIT_CODE)):
        return None
    code = re.search(r"\b\d{1,3}$", output)
    return int(code[0]) if code and _zero_is_everyones(steps[:-1]) else None


def outcome_in(output: str) -> str:
    lines = [line.strip() for line in output[-_WINDOW:].strip().split("\n")]
    if any(line.startswith(_NAMING + _FAILING) or _is_located_error(line) for line in lines):
        return "failed"
    closing = [line for line in lines if line][-8:]
    if any(re.search(_FAILED_IN_THE_END, line) for line in closing):
        return "failed"
    return "passed" if any(re.search(_PASSED_IN_THE_END, line) for line in closing) else "unknown"


def _is_located_error(line: str) -> bool:
    """As compilers and linters write them: `a.go:3:7: …`, or `a.cs(3,7): error …`."""
    if ":" not in line or "warning" in line.lower() or "note:" in line:
        return False
    return bool(re.match(_LOCATED, line))


def reason(output: str, patterns: Sequence[str] = ()) -> str:
    """The one line that best says why a command failed."""
    output = without_private(output)
    if len(output) > _WINDOW:
        # A private key is known by its first line, and half a line may hold half a secret.
        start = output.rfind("-----BEGIN", max(len(output) - 2 * _WINDOW, 0))
        output = (
            output[start:]
            if 0 <= start < len(output) - _WINDOW
            else output[-_WINDOW:].partition("\n")[2]
        )
    output = redact(output, patterns)  # Before a line is picked: the one above may announce it.
    lines = [line.strip() for line in output.split("\n") if any(map(str.isalpha, line))]
    named = [line for line in lines if line.startswith(_NAMING + _BULLETS)]
    named = named or list(filter(_is_located_error, lines))
    errors = [line for line in lines if "error:" in line.lower() or "error TS" in line]
    raised = [line for line in errors if line.partition(":")[0].endswith("Error")]
    vague = [line for line in lines if "error" in line.lower() or "fail" in line.lower()]
    best = next(iter(named or raised[-1:] or errors or vague[-1:] or lines[-1:]), "")
    return best.removeprefix("FAILED ")


def working_steps(command: str) -> list[Step]:
    return [step for step in shell.steps(command) if not _is_looking(step)]


def only_looks(command: str) -> bool:
    """Git's own business is no more worth keeping than a look around is."""
    return all(s.program == "git" and s.words[1:2] != ["push"] for s in working_steps(command))


def commits(command: str) -> bool:
    return any(step.words[:2] == ["git", "commit"] for step in shell.steps(command))


def covers(later: str, earlier: str) -> bool:
    """Does one command run all that another ran? The whole test suite covers one of its files."""
    wide, narrow = working_steps(later), working_steps(earlier)
    narrow = [step for step in narrow if step.program != "git"] or narrow
    covered = all(any(includes(one, step) for one in wide) for step in narrow)
    return later == earlier or (bool(narrow) and covered)


def includes(wide: Step, narrow: Step) -> bool:
    if wide.words[:2] == narrow.words[:2] == ["git", "push"]:
        return True
    if not may_be_one_folder(wide.folder, narrow.folder):
        return False
    whole, part = _without_manners(wide), _without_manners(narrow)
    scope = whole.removesuffix("/...").rstrip("/. ")
    checks = any(name in scope for name in _CHECKERS)
    within = part.startswith((f"{scope} ", f"{scope}/", f"{scope}::"))
    return whole == part or (checks and (within or _names_more_paths(whole, part)))


def _names_more_paths(whole: str, part: str) -> bool:
    """As `mypy a.py b.py` does, against `mypy b.py`."""
    wide, narrow = set(whole.split()), set(part.split())
    paths = {word for word in wide if "/" in word or "." in word}
    return narrow <= wide and wide - narrow <= paths and bool(narrow & paths)


def may_be_one_folder(one: str, other: str) -> bool:
    """An agent's shell stays where it was, so a command with no `cd` may be anywhere."""
    shorter, longer = sorted((one, other), key=len)
    return not shorter or f"/{longer}".endswith(f"/{shorter.removeprefix('../')}")


def _without_manners(step: Step) -> str:
    return " ".join(word for word in step.words if word.partition("=")[0] not in _MANNERS)


def may_commit(command: str) -> bool:
    """By its words alone, since git may be called from within a quoted script."""
    return "git" in command and any(verb in command for verb in _COMMITTING)
