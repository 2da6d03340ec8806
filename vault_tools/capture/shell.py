"""What a shell command's run tells us: did it pass, why not, and is it the same as another."""

import re
from functools import cache

from vault_tools.redact import redact

_LOOKING = """
ls cat head tail less grep egrep rg ag find fd wc pwd cd echo printf which type whoami stat file
tree sed awk sort uniq cut tr xargs diff du df env printenv date sleep test [ true jq nl ps tee
mkdir touch command vault-memory
"""
_FAILURES = (
    "FAILED ", "FAIL ", "FAIL:", "--- FAIL", "not ok ", "error[", "error TS", "npm ERR!",
    "npm error", "panic:", "fatal:", "Traceback (most recent", "make: ***", "BUILD FAILURE",
)  # fmt: skip
_WINDOW = 20_000


def without_input(command: str) -> str:
    """A here-document is a file's contents, which are never kept."""
    head, _, rest = command.partition("<<")
    return f"{head}<<{rest.partition(chr(10))[0]} …" if "\n" in rest else command


def outcome(command: str, exit_code: int | None, output: str) -> str:
    """`passed`, `failed`, or `unknown` when neither the exit code nor the output settles it."""
    if exit_code:
        return "failed"
    # After `| tail` or `|| true`, a zero exit code belongs to another program.
    if exit_code == 0 and ("|" not in command or "pipefail" in command):
        return "passed"
    if not output or only_looks(command[:_WINDOW]):
        return "unknown"
    lines = [line.strip() for line in output[-_WINDOW:].strip().split("\n")]
    summary = " ".join(lines[-5:])
    if any(line.startswith(_FAILURES) for line in lines):
        return "failed"
    if re.search(r"\b[1-9]\d{0,5} (failed|failing|errors?)\b|: command not found", summary):
        return "failed"
    # A test runner's closing count is knowledge, if that runner was the last thing to run.
    return "passed" if re.search(r"\b[1-9]\d{0,5} passed\b", lines[-1]) else "unknown"


def reason(output: str) -> str:
    """The one line that best says why a command failed."""
    if "PRIVATE KEY" in output or "<private" in output.lower():  # These span lines.
        output = redact(output[: 50 * _WINDOW])
    window = output[-_WINDOW:].split("\n")[len(output) > _WINDOW :]
    lines = [line.strip() for line in window if any(map(str.isalpha, line))]
    named = [line for line in lines if line.startswith((*_FAILURES[:7], "● ", "✗ ", "× "))]
    errors = [line for line in lines if "error:" in line.lower() or "error TS" in line]
    raised = [line for line in errors if line.partition(":")[0].endswith("Error")]
    vague = [line for line in lines if "error" in line.lower() or "fail" in line.lower()]
    best = next(iter(named or raised[-1:] or errors or vague[-1:] or lines[-1:]), "")
    return best.removeprefix("FAILED ")


@cache
def _steps(command: str) -> list[list[str]]:
    """The words of each step that does something: no `cd`, filter, redirection or variable."""
    bare = re.sub(r"""\d?>>? ?&?[\w/.-]+|"[^"]*[|;][^"]*"|'[^']*[|;][^']*'""", " ", command)
    steps = []
    for step in bare.replace("&&", ";").replace("|", ";").split(";"):
        words = step.split()
        while words and ("=" in words[0] or words[0] in ("time", "env", "npx")):
            words = words[1:]
        if words[1:2] in (["-m"], ["run"]) and words[0].startswith(("python", "uv", "poetry")):
            words = words[2:]
        if words and words[0].rpartition("/")[2] not in _LOOKING.split():
            steps.append([words[0].rpartition("/")[2], *words[1:]])
    return steps


def only_looks(command: str) -> bool:
    """A `grep` that finds nothing is not a failure to come back to; nor is git's own business."""
    return all(step[0] == "git" and step[1:2] != ["push"] for step in _steps(command))


def is_slip(command: str, why: str) -> bool:
    """A typo or a scratch script: nothing to come back to once the agent has moved on."""
    return "command not found" in why or " /tmp/" in f" {command}".partition(">")[0]


def covers(passed: str, failed: str) -> bool:
    """Does this pass settle that failure? The whole test suite settles one of its files."""
    quiet = ("-q", "-qq", "-v", "-vv", "-x", "-s", "-xvs", "--quiet", "--verbose", "--tb")
    good, bad = (
        [[w for w in step if w.partition("=")[0] not in quiet] for step in _steps(command)]
        for command in (passed, failed)
    )

    def includes(wide: list[str], narrow: list[str]) -> bool:
        whole, part = " ".join(wide).removesuffix("/...").rstrip("/."), " ".join(narrow)
        checks = re.search(r"test|spec|jest|mypy|ruff|lint|tsc", whole)
        if wide[:2] == narrow[:2] == ["git", "push"]:
            return True
        wider = part.startswith((f"{whole.rstrip()} ", f"{whole}/", f"{whole}::"))
        return wide == narrow or bool(checks and wider)

    bad = [step for step in bad if step[0] != "git"] or bad
    return passed == failed or (bool(bad) and all(any(includes(g, b) for g in good) for b in bad))


def may_commit(command: str) -> bool:
    verbs = ("commit", "merge", "rebase", "cherry-pick", "revert", "pull")
    return "git" in command and any(verb in command for verb in verbs)
