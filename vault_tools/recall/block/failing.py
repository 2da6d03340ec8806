"""The checks that still fail in the work in hand."""

from collections.abc import Iterator

from vault_tools.capture import checks, outcomes
from vault_tools.memory.session.lines import Command
from vault_tools.memory.session.model import Part
from vault_tools.recall.block.work import Work

RECENT_TURNS = 4


def still_failing(work: Work) -> Iterator[tuple[Part, Command]]:
    """Newest first. Each check is named once."""
    later, edited = list[Command](), list[str]()
    own = [part for part in work.window if work.is_beside(part) or not part.talks]
    for part in sorted({*own, *work.thread}, key=lambda part: part.session.order, reverse=True):
        for run in reversed(part.commands):
            if run.outcome == "failed" and checks.is_real_failure(run.command, run.why):
                reruns = {one.outcome for one in later if _is_rerun(one, run)}
                changed = tuple(dict.fromkeys([*run.changed, *edited]))
                failure = run._replace(changed=changed, retried=run.retried or bool(reruns))
                if reruns <= {"unknown"} and not _is_probably_mended(work, part, failure):
                    yield part, failure
            later.append(run)
        edited += part.files


def _is_rerun(later: Command, failed: Command) -> bool:
    same_failure = bool(later.why) and later.why == failed.why
    return same_failure or checks.checks_again(later.command, failed.command)


def _is_probably_mended(work: Work, part: Part, run: Command) -> bool:
    """It failed only by what it printed, and has since printed no such thing; or work has gone
    on for several turns without anyone seeing it fail again.
    """
    told_by_output = outcomes.outcome(run.command, 0, "") != "passed"
    if told_by_output and run.retried and not run.job:
        return True
    numbers = [turn.number if of is part else None for of, turn in work.steps]
    return run.turn in numbers[RECENT_TURNS:] and bool(run.changed or run.retried)
