"""The checks that failed, with no sign that they have passed since."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vault_tools.capture import checks, ci, outcomes, outputs
from vault_tools.capture.checks import Check
from vault_tools.language import matching
from vault_tools.memory.session.lines import Command
from vault_tools.memory.session.model import Part
from vault_tools.work.goal import Step

RECENT_TURNS = 4
# The start of an absolute path, which would fill the line. Its last two folders are kept.
_LEADING_FOLDERS = r"(?<![^\s'\"(])/(?:[^/\s]+/){2,}(?=[^/\s]+/[^/\s]+/[^/\s]+)"


class _Failure(NamedTuple):
    part: Part
    run: Command  # With all that was edited since, in later sessions too.
    later_runs: list[Command]


def among(
    parts: list[Part], steps: list[Step], is_dirty: Callable[[str], bool] | None = None
) -> Iterator[tuple[Part, Command]]:
    """Yield each check that still fails, once, with what was edited or run again since.

    `steps` are the turns of the thread. They, the parts and the result are all newest first.
    Each command is cut down to the step that failed.
    """
    later_runs: list[Command] = []
    later_edits: list[str] = []
    for part in parts:
        for run in reversed(part.commands):
            if run.outcome == "failed":
                changed = tuple(dict.fromkeys([*run.changed, *later_edits]))
                failure = _Failure(part, run._replace(changed=changed), later_runs)
                failing = _still_failing(failure)
                if failing and not _has_been_left_behind(failure, steps, is_dirty):
                    yield part, _as_shown(failure, failing)
            later_runs.append(run)
        later_edits += part.files


def _still_failing(failure: _Failure) -> list[Check]:
    """Return the checks that a run's failure is blamed on, less those that were settled since."""
    run = failure.run
    if any(later.why == run.why for later in failure.later_runs if outputs.is_a_finding(later.why)):
        return []  # The later run tells of it.
    failing = []
    for check in checks.blamed(run.command, run.why):
        branch = ci.branch_asked_for(check.step) if check.is_ci else ""
        if branch in ("", failure.part.branch) and not _is_settled(check, failure):
            failing.append(check)
    return failing


def _is_settled(check: Check, failure: _Failure) -> bool:
    """Return whether a check has passed since, or has failed anew.

    Where only its output can tell, it has passed if that output no longer shows a failure.
    """
    run = failure.run
    if check.is_ci and any(map(_merges, failure.later_runs)):
        return True
    was_piped = _hides_its_exit_code(run) and not check.is_ci
    if was_piped and run.retried and not run.job:
        return True
    for later in _reruns(check, failure):
        if later.outcome == "failed" and "| grep" in later.command and not run.changed:
            continue  # It only picks some lines out of the same failure.
        if later.outcome != "unknown":
            return True
        is_telling = was_piped or (run.changed and _hides_its_exit_code(later))
        if is_telling and not later.job and not check.is_ci:
            return True
    return False


def _merges(run: Command) -> bool:
    return run.outcome == "passed" and "gh pr merge" in run.command and "--auto" not in run.command


def _hides_its_exit_code(run: Command) -> bool:
    return outcomes.outcome(run.command, 0, "") != "passed"


def _reruns(check: Check, failure: _Failure) -> Iterator[Command]:
    """Yield the later runs that would have found what a check found."""
    why = failure.run.why
    for later in failure.later_runs:
        for other in _checks_reached(later):
            if not checks.does_the_job_of(other, check):
                continue
            scope = other.scope
            is_whole = check.is_ci or other.tool == "git" or scope.includes(check.scope)
            is_part = later.outcome != "failed" and scope.may_reach(why, check.scope)
            if is_whole or scope.reaches(why) or (is_part and _is_said_to_be_done(failure)):
                yield later


def _checks_reached(run: Command) -> list[Check]:
    """Return the checks that a command got as far as running."""
    found = checks.among(run.command)
    if run.outcome != "failed":
        return found
    blamed = [check.step for check in checks.blamed(run.command, run.why)]
    if not blamed:
        return [] if outputs.could_not_run(run.why) else found
    steps = [check.step for check in found]
    return found[: steps.index(blamed[-1]) + 1]


def _is_said_to_be_done(failure: _Failure) -> bool:
    """Return whether the agent edited something since, and then reported no failure."""
    reports = [turn.report for turn in failure.part.turns if turn.number >= failure.run.turn]
    if not failure.run.changed or not reports or not reports[-1]:
        return False
    return not matching.read(reports[-1]).has("failure")


def _has_been_left_behind(
    failure: _Failure, steps: list[Step], is_dirty: Callable[[str], bool] | None
) -> bool:
    """Return whether a failure has likely ended, though no run was seen to pass.

    Either the agent committed its fix, or work went on for several turns without it failing again.
    """
    part, run = failure.part, failure.run
    if not (run.changed or run.retried):
        return False
    if any(step.part is part and step.turn.number == run.turn for step in steps[RECENT_TURNS:]):
        return True
    has_committed = any(commit.turn >= run.turn for commit in part.commits)
    is_fix_committed = has_committed and is_dirty and not any(map(is_dirty, run.changed))
    return bool(is_fix_committed) and _is_said_to_be_done(failure)


def _as_shown(failure: _Failure, failing: list[Check]) -> Command:
    """Return a run with only the steps that failed, and a reason only if it says something."""
    run = failure.run
    outcomes_since = [later.outcome for check in failing for later in _reruns(check, failure)]
    is_retried = run.retried or "unknown" in outcomes_since
    typed = ["git commit" if check.tool == "git" else check.step.typed for check in failing]
    command = " && ".join(dict.fromkeys(typed))
    if folder := failing[0].step.folder:
        command = f"cd {folder} && {command}"
    why = "".join(outputs.lines_of(run.why))  # An older note may hold a client's tag.
    return run._replace(
        command=re.sub(_LEADING_FOLDERS, "…/", command),
        why="" if outputs.is_runners(why) else re.sub(f"^{_LEADING_FOLDERS}", "…/", why),
        retried=is_retried and not failing[0].is_ci,
    )
