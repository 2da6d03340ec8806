"""The checks that failed, with no sign that they have passed since."""

from collections.abc import Iterator

from vault_tools.capture import checks, outcomes
from vault_tools.memory.session.lines import Command
from vault_tools.memory.session.model import Part
from vault_tools.work.goal import Step

RECENT_TURNS = 4


def among(parts: list[Part], steps: list[Step]) -> Iterator[tuple[Part, Command]]:
    """Yield each check that still fails, once, with what was edited or run again since.

    `steps` are the turns of the thread. They, the parts and the result are all newest first.
    """
    later_runs: list[Command] = []
    later_edits: list[str] = []
    for part in parts:
        for run in reversed(part.commands):
            if run.outcome == "failed" and checks.is_real_failure(run.command, run.why):
                reruns = {one.outcome for one in later_runs if _is_rerun(one, run)}
                failure = run._replace(
                    changed=tuple(dict.fromkeys([*run.changed, *later_edits])),
                    retried=run.retried or bool(reruns),
                )
                if reruns <= {"unknown"} and not _is_probably_mended(failure, part, steps):
                    yield part, failure
            later_runs.append(run)
        later_edits += part.files


def _is_rerun(later: Command, failed: Command) -> bool:
    if later.why and later.why == failed.why:
        return True
    return checks.checks_again(later.command, failed.command)


def _is_probably_mended(run: Command, part: Part, steps: list[Step]) -> bool:
    """Return whether a failure has likely ended, though no run was seen to pass.

    Either only its output told of it, and a rerun printed no such thing; or work has gone on for
    several turns without anyone seeing it fail again.
    """
    is_told_by_output = outcomes.outcome(run.command, 0, "") != "passed"
    if is_told_by_output and run.retried and not run.job:
        return True
    if not (run.changed or run.retried):
        return False
    return any(step.part is part and step.turn.number == run.turn for step in steps[RECENT_TURNS:])
