"""What an agent learns of CI through GitHub's `gh` or GitLab's `glab`.

Their exit codes say little: reading a red run succeeds, and reading one that is pending may not.
"""

import re
from collections.abc import Sequence

from vault_tools.formats.shell import Step

LABEL = "CI"  # The reason for a red run starts with it.

_READINGS = (
    ("gh", "pr", "checks"), ("gh", "run", "view"), ("gh", "run", "watch"), ("gh", "run", "list"),
    ("glab", "ci", "status"), ("glab", "ci", "view"), ("glab", "ci", "get"),
)  # fmt: skip
_ASKING_FOR_CHECKS = ("statusCheckRollup", "/check-runs")
_LOG_LINE = r"(?m)^(?:\d+[:-])?([^\t\n]+)\t.*\t\ufeff?\d{4}-[\d-]+T[\d:.]+Z ?(?:##\[error\])?(.*)"
# A job in the table of `gh pr checks`, in the list of `gh run view`, and in that of `glab`.
_RED_JOB = r"(?m)^([^\t\n]+)\tfail\b|^X ([^\n·]+?) in \d|^\(failed\) •.*\t(\S+)$"
_RED = (
    r"(?im)\"(?:conclusion|state|bucket)\": ?\"fail|(?:^|[\t ])failure(?:\t|$)|^X .* · \d+$"
    r"|completed with 'failure'|pipeline state: failed"
)
_PENDING = r"(?im)\b(?:pending|in_progress|queued|running)\b|^\* "
_GREEN = r"(?im)\tpass\b|\bsuccess(?:ful)?\b|^✓ "
_STATE = r"\b(?:failure|success|in_progress|queued)\b"


def is_reading(step: Step) -> bool:
    """Return whether a step asks how CI went."""
    if tuple(step.words[:3]) in _READINGS:
        return True
    return step.program == "gh" and any(name in " ".join(step.words) for name in _ASKING_FOR_CHECKS)


def branch_asked_for(step: Step) -> str:
    """Return the branch whose runs a step lists, if it names one outright."""
    named = re.search(r" (?:--branch|-b)[ =]([\w./-]+)", " ".join(step.words))
    return named[1] if named else ""


def verdict(readings: list[Step], output: str) -> str:
    """Return `failed` for a red run, `passed` for a green one, or else `unknown`."""
    if all(step.words[1:3] == ["run", "list"] for step in readings):
        return _verdict_of_newest_run(readings[-1], output)
    if any("--log-failed" in step.words for step in readings) and re.search(_LOG_LINE, output):
        return "failed"
    output = output.rpartition("Refreshing ")[2]  # A watch prints the whole state again and again.
    if re.search(_RED_JOB, output) or re.search(_RED, output):
        return "failed"
    if re.search(_GREEN, output) and not re.search(_PENDING, output):
        return "unknown" if re.search(_LOG_LINE, output) else "passed"
    return "unknown"


def _verdict_of_newest_run(listing: Step, output: str) -> str:
    """Judge a list of runs by its first. Unless a branch was named, a red one may be anybody's."""
    state = re.search(_STATE, output)
    if state and state[0] == "success":
        return "passed"
    is_narrowed = any(word.startswith(("--branch", "-b", "--commit")) for word in listing.words)
    is_filtered = any(word.startswith(("--status", "-s")) for word in listing.words)
    if state and state[0] == "failure" and is_narrowed and not is_filtered:
        return "failed"
    return "unknown"


def reason(output: str, patterns: Sequence[str]) -> str:
    """Return the jobs that failed, with the finding in their log if it was read, redacted."""
    from vault_tools.capture import outputs

    output = outputs.redacted_end(output, patterns)
    logged = re.findall(_LOG_LINE, output)
    jobs = ["".join(groups) for groups in re.findall(_RED_JOB, output)]
    jobs += [job for job, _ in logged]
    # Without what stands before each line, more of the log may be known for a secret.
    log = outputs.redacted_end("\n".join(line for _, line in logged), patterns)
    finding = outputs.best_line(outputs.lines_of(log))
    words = [LABEL, ", ".join(list(dict.fromkeys(jobs))[:3])]
    if outputs.is_a_finding(finding):
        words.append(finding)
    return ": ".join(filter(None, words))
