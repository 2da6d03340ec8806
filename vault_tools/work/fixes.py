"""Whether an earlier session met the same failure, and what it did before the command passed.

A note drops a failure once it has passed, so this is read from the journal. A wrong fix costs more
than none, so each doubt ends in no fix.
"""

import re
from collections.abc import Iterator

from vault_tools.capture import checks, ci, failure_marks, journal, outcomes, outputs
from vault_tools.capture.checks import Check
from vault_tools.capture.events import Event
from vault_tools.runtimes.raw import Kind

MAX_BYTES = 30_000  # Of the journal after a failure. A pass that comes later has other causes too.
MAX_TRIES = 6  # Of one session's runs that failed so.
MAX_PROMPTS = 1  # Between a failure and its pass.
MAX_FILES = 5
MAX_COMMANDS = 2

# A word in quotes, a file, or an identifier.
_NAME = r"(?<=['\"`‘])[\w@./-]{3,}(?=['\"`’])|[\w-]+\.[a-z]{1,4}\b|\w*(?:\w_\w|[a-z][A-Z])\w*"
_MENDING_WORDS = {"fix", "write", "format", "fmt"}  # As in `lint:fix` and `prettier --write`.
_SKIPPING = r"no-verify|ignore|skip|exclude|deselect|disable|--force|passwithnotests|exit-zero"


class Fix:
    """What happened between a failure and its pass."""

    def __init__(self, failure: Event) -> None:
        self.failure = failure
        self.passing = failure  # The run that passed, once it is found.
        self.instead = ""  # Its step, if that was typed in another way than the one that failed.
        self.commands: list[Event] = []
        self.files: list[str] = []
        self.is_retry = False  # The very next thing was the same command, and it passed.


def find(failure: Event, content: bytes) -> Fix | None:
    """Return how a failure was last got past in another session, given that session's journal."""
    tries = 0
    for earlier, end in journal.failures(content):
        if tries == MAX_TRIES:
            break
        if not _is_same(failure, earlier):
            continue
        tries += 1
        fix = _follow(earlier, journal.decoded(content[end : end + MAX_BYTES]))
        if fix and _applies(fix, failure):
            return fix
    return None


# Whether two failures are the same


def has_telling_reason(failure: Event) -> bool:
    """Return whether a reason says what went wrong, and not only that something did."""
    why = failure_marks.reason(failure)
    if failure.why.partition(":")[0] == ci.LABEL:  # It names only the job that was red.
        return False
    if outputs.names_a_test(failure.why) or outputs.is_diagnostic(failure.why):
        return True
    if outputs.is_runners(why) or outputs.counts_failures(why) or outputs.tells_of_a_pass(why):
        return False
    if re.search(r"(?i)\bwarn(?:ing)?\b", why):  # Runs that pass may print it too.
        return False
    return len(why.split()) > 1 or bool(names_in(why))


def _is_same(one: Event, other: Event) -> bool:
    if failure_marks.reason(one) != failure_marks.reason(other):
        return False
    if _names_its_place(one.why):  # Then it does not matter what ran the test or the compiler.
        return True
    return not _jobs(one).isdisjoint(_jobs(other))


def _names_its_place(why: str) -> bool:
    return outputs.names_a_test(why) or outputs.is_diagnostic(why) or ".py::" in why


def _names_its_subject(why: str) -> bool:
    """Return whether a reason is of one piece of code. "This import is unused" may be of any."""
    return _names_its_place(why) or bool(names_in(why))


def names_in(why: str) -> list[str]:
    """Return the names from the project's code that a reason holds. A kind of error is none."""
    return [name for name in re.findall(_NAME, why) if not name.endswith(("Error", "Exception"))]


def _jobs(failure: Event) -> set[str]:
    """Return what each step does that may have failed, such as `pytest` or `npm run lint`."""
    jobs = set()
    for check in _suspects(failure):
        names = [word for word in check.step.words[1:] if not word.startswith("-")]
        if check.purposes and check.tool != "git":
            names = check.job
        jobs.add(" ".join([check.tool, *names[:2]]))
    return jobs


def _suspects(failure: Event) -> list[Check]:
    """Return the steps of a command that its failure may come from."""
    return checks.blamed(failure.command, failure.why) or list(_steps(failure))


def _steps(run: Event) -> Iterator[Check]:
    return map(Check, outcomes.working_steps(run.command))


# What followed a failure


def _follow(failure: Event, later: list[Event]) -> Fix | None:
    """Return what led from a failure to a pass, unless it next failed again or was left."""
    fix = Fix(failure)
    prompts = 0
    for event in later:
        prompts += event.kind == Kind.PROMPT
        if prompts > MAX_PROMPTS or event.kind in (Kind.END, Kind.SWITCH):
            return None
        if event.apart != failure.apart:
            continue
        if event.kind == Kind.EDIT:
            fix.files += [path for path in event.paths if path not in fix.files]
        if event.kind != Kind.COMMAND or not event.command:
            continue
        rerun = _rerun_in(event, failure)
        if rerun and _has_passed(event, failure):
            fix.passing = event
            if not fix.files or outputs.could_not_run(failure.why):
                fix.instead = _other_way(rerun, event, failure)
            fix.is_retry = event is later[0] and event.command == failure.command
            return fix
        if rerun and event.outcome == "failed":
            return None
        if event.outcome != "failed" and _may_mend(event, failure):
            fix.commands.append(event)
    return None


def _rerun_in(run: Event, failure: Event) -> Check | None:
    """Return the step of a run that does again what failed, if it leaves out none of that."""
    rerun = None
    for failed in _suspects(failure):
        repeats = [step for step in _steps(run) if _repeats(step, failed, failure.why)]
        if not repeats:
            return None
        rerun = repeats[0]
    return rerun


def _repeats(later: Check, failed: Check, why: str) -> bool:
    if re.search(_SKIPPING, " ".join(_options(later) - _options(failed)).lower()):
        return False
    if failed.tool == "git":
        return later.step.git_verb == failed.step.git_verb
    if outcomes.includes(later.step, failed.step):
        return True
    if outputs.could_not_run(why) and later.step.words[1:] == failed.step.words[1:] != []:
        return True  # As `pnpm test` is to an `npm test` that was not found.
    if not (later.purposes and failed.purposes and checks.does_the_job_of(later, failed)):
        return False
    return later.scope.includes(failed.scope) or later.scope.reaches(why)


def _has_passed(rerun: Event, failure: Event) -> bool:
    """Return whether a run passed. In a pipe, one that no longer shows its failure has."""
    if rerun.outcome != "unknown" or rerun.task:
        return rerun.outcome == "passed"
    is_piped = outcomes.outcome(failure.command, 0, "") != "passed"
    return is_piped and "grep" not in rerun.command


def _may_mend(run: Event, failure: Event) -> bool:
    """Return whether a command changes something, as an install or a formatter does.

    A build may mend a test. After a failed build, it only looks at that failure again.
    """
    was_a_build = any("build" in step.purposes for step in _steps(failure))
    mending = set() if was_a_build else {"build"}
    for step in _steps(run):
        if step.tool != "git" and (_mends(step) or step.purposes <= mending):
            return True
    return False


def _mends(step: Check) -> bool:
    names = [word for word in step.step.words if "/" not in word and "." not in word]
    words = set(re.split(r"\W+", " ".join(names)))
    return bool(words & _MENDING_WORDS) and "--check" not in names


def _other_way(rerun: Check, run: Event, failure: Event) -> str:
    """Return what was typed for a rerun, if that differs from the failed run in a telling way."""
    step = rerun.step
    in_its_folder = f"cd {step.folder} && {step.typed}" if step.folder else step.typed
    alike = [failed for failed in _steps(failure) if _way(failed) == _way(rerun)]
    if not alike and rerun.tool != "git":
        return step.typed if step.folder.startswith("/") else in_its_folder  # It may be a worktree.
    if _may_mend(run, failure) and not outcomes.covers(failure.command, run.command):
        return run.command  # As in `npm ci && npm test`.
    has_moved = step.folder and all(failed.step.folder != step.folder for failed in alike)
    return in_its_folder if has_moved and outputs.could_not_run(failure.why) else ""


def _way(step: Check) -> tuple[str, str, bool, frozenset[str]]:
    """Return how a step was run: its launcher and variables, its tool, and its options."""
    launcher = step.step.typed.partition(step.step.program)[0]
    return launcher, step.tool, _mends(step), _options(step)


def _options(step: Check) -> frozenset[str]:
    options = {word for word in step.step.words if word.startswith("-")}
    return frozenset(one for one in options if one.partition("=")[0] not in outcomes.NEUTRAL_FLAGS)


def _applies(fix: Fix, failure: Event) -> bool:
    """Return whether a fix is plain enough to tell, and may help with a new failure."""
    if len(fix.files) > MAX_FILES or len(fix.commands) > MAX_COMMANDS:
        return False
    if fix.files:
        return _names_its_subject(failure_marks.reason(failure))
    remedies = [run.command for run in fix.commands]
    if fix.instead:
        remedies.append(fix.instead)
    if remedies:
        return not all(remedy in failure.command for remedy in remedies)  # It has just tried that.
    return fix.is_retry and _names_its_place(failure.why)
