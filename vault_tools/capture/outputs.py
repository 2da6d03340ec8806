"""What a command's output says: whether something failed, and the line that tells why."""

import re
from collections.abc import Callable, Sequence

from vault_tools.redact import redact, without_private
from vault_tools.system import text

_WINDOW = 20_000  # How much of the end of an output is read,
_LINE_CHARS = 500  # and how much of each line.
_LAST_LINES = 8  # A tool sums up within so many lines of its end.
_COUNT_CHARS = 60  # A count of failures up to this length goes before a reason that lacks one.

# What a client puts around an output: tags such as `<untrusted_context>`, and lines of its own.
_TAGS = r"</?[a-z]+(?:[_-][a-z]+)+>|^</?[a-z]+>$|^<[^<>]*exit code[^<>]*>$|^Output:"
_CLIENT_LINES = (
    "Exit code", "Exit Code", "Process exited with", "Process Group PGID", "Wall time", "Chunk ID",
    "Original token count", "Shell cwd was reset", "Command exited with", "(empty)", "(no output)",
)  # fmt: skip
# What mise, turbo and pnpm put before each line of a task: `[lint]`, `web:build:`, `api test:`.
_TASK_NAME = (
    r"\[(?!error|warn)[a-z][\w:./-]*\] +|[\w@./-]+(?::[a-z][\w-]*)+: +"
    r"|[\w@.-]*/[\w./-]+ [a-z][\w:-]*: +"
)

_FAILED_TEST_STARTS = ("FAILED ", "FAIL ", "FAIL:", "--- FAIL", "not ok ", "(fail) ")
_FAILED_TEST = (
    r"\S+\.py::\S+(?: FAILED| - )|ERROR \S+\.py|ERROR: test"
    r"|test \S+ \.\.\. FAILED|rspec \./|\d+\) \[\w+\] ›"
    r"|Failed [\w.]+\.\w+.* \[.*s\]$|.*\[FAIL\]|\S+ > .* FAILED$"
)
_BULLETS = ("● ", "✗ ", "× ", "✘ ", "✕ ")
_PASSED_TEST_STARTS = ("✓", "✔", "√", "(pass)", "PASS", "--- PASS", "=== RUN")
_DIAGNOSTIC = (
    r"\S+\.\w{1,6}(?::\d+:\d+: |:\d+:\d+ lint/|:\[\d+,\d+\] "
    r"|(?::\d+){1,2}(?::| -) (?i:error)|\(\d+,\d+\): error)"
    r"|\[ERROR\] \S+:\[\d|\d+:\d+ +error |error\[|Type error: |(?:.*\W)?error [A-Z]{2,6}\d{3,5}:"
)
_COUNTS_FAILURES = (
    r"(?i)(?<![\w.:/-])[1-9]\d{0,5} (?:fail(?:s|ed|ing|ures?)?|err(?:ors?|o\(s|eur\(s))\b(?!:)"
    r"|\b(?:fail(?:ed|ures)?|com falha): *[1-9]|^# fail [1-9]|^[1-9]\d* issues?:$"
    r"|\b(?:build|checks?|tests?|result:) fail(?:ed|ure)\b|^failed to compile|could not compile"
    r"|errors were emitted|^FAIL\t|would be reformatted|code style issues|threshold.* not met"
)
# A task runner's last words, which tell only that its task failed.
_RUNNER_GIVES_UP = (
    r"(?i)(?:npm (?:err!|error) (?:code|lifecycle|command|path|errno|workspace|location|a complete)"
    r"|elifecycle|err_pnpm_recursive_\w+_first_fail|g?make(?:\[\d+\])?: \*\*\* \[|exit status [1-9]"
    r"|error: (?:script|recipe) .* (?:exited|failed)|husky - "
    r"|(?:error:? +)?(?:task|command|run) failed)"
)
_CRASH_STARTS = ("npm ERR!", "npm error", "panic:", "fatal:", "Traceback (most recent")
_PASSED = (
    r"(?i)\b[1-9]\d{0,5} pass(?:ed|ing)?\b|\b(?:0|no) (?:issues|errors?|erro\(s|fail(?:ures)?)\b"
    r"|^ok\b|^pass$|all checks passed|build succe|\bfailed: +0\b|com falha: +0\b"
)
_MISTYPED = (
    r"(?i)command (?:\S+ )?not found|sh: .*: not found$|not recognized as|^usage:"
    r"|unrecognized (?:sub|argu|option)|unknown (?:command|(?:compiler )?option|flag)"
    r"|missing script|script not found|_no_script|no rule to make|can't open file"
    r"|(?:sh|cd|\(eval\)):.*no (?:such file or dir|matches found)|cannot find path"
    r"|no module named '?(?:pytest|mypy|ruff)|file or directory not found|no tests (?:found|ran)"
)
_UNAVAILABLE = (
    r"(?i)daemon running|(?:cannot|can't|could not|couldn't|failed to|unable to) connect"
    r"|connection refused|econnrefused|\benotfound|eai_again|eaddrinuse|address already in use"
    r"|could not resolve host|name resolution|no such host|network is unreachable"
    r"|\bhttp (?:error )?[45]\d\d\b|returned error: [45]\d\d|\be40[134]\b|\b404:? not found"
    r"|operation not permitted|read-only file system|no space left|^command timed out"
)


def verdict(output: str) -> str:
    """Return `passed`, `failed` or `unknown`, going by a command's output alone."""
    lines = lines_of(output[-_WINDOW:])
    if any(names_a_test(line) or is_diagnostic(line) or is_runners(line) for line in lines):
        return "failed"
    if any(line.startswith(("× ", "✘ ")) for line in lines):
        return "failed"
    last_lines = lines[-_LAST_LINES:]
    if any(counts_failures(line) or ": command not found" in line for line in last_lines):
        return "failed"
    # Tests that pass may log a crash on their way, so the later of the two decides.
    for distance, line in enumerate(reversed(lines)):
        if line.startswith(_CRASH_STARTS):
            return "failed"
        if distance < _LAST_LINES and tells_of_a_pass(line):
            return "passed"
    return "unknown"


def lines_of(output: str) -> list[str]:
    """Return the lines that say something, without colours and without what a client added."""
    lines = []
    for line in text.clean(output).split("\n"):
        line = line.strip()[:_LINE_CHARS]
        if "<" in line or line.startswith("Output:"):
            line = re.sub(_TAGS, "", line).strip().removeprefix("Output:").strip()
        if any(map(str.isalpha, line)) and not line.startswith(_CLIENT_LINES):
            lines.append(line)
    return lines


# The kinds of line


def _own_words(line: str) -> str:
    """Return a line without the name of the task that printed it."""
    task = re.match(_TASK_NAME, line)
    return line[task.end() :] if task else line


def names_a_test(line: str) -> bool:
    """Return whether a line names a test that failed."""
    line = _own_words(line)
    return line.startswith(_FAILED_TEST_STARTS) or bool(re.match(_FAILED_TEST, line))


def is_diagnostic(line: str) -> bool:
    """Return whether a line is a compiler's or a linter's error, as `a.go:3:7: …` is."""
    if ":" not in line or re.search(r"(?i)[ :]warning\b|: note:", line):
        return False
    return bool(re.match(_DIAGNOSTIC, _own_words(line)))


def _is_marked_wrong(line: str) -> bool:
    """Return whether a line opens with a cross, and says more than that there were errors."""
    line = _own_words(line)
    return line.startswith(_BULLETS) and line != "● Console" and not counts_failures(line)


def counts_failures(line: str) -> bool:
    """Return whether a line sums up a check that failed, as "2 failed, 9 passed" does."""
    return not line.startswith(_PASSED_TEST_STARTS) and bool(re.search(_COUNTS_FAILURES, line))


def is_runners(line: str) -> bool:
    """Return whether a line is a task runner's, and says no more than that its task failed."""
    return bool(re.match(_RUNNER_GIVES_UP, _own_words(line)))


def tells_of_a_pass(line: str) -> bool:
    return bool(re.search(_PASSED, line)) and not is_a_finding(line)


def is_a_finding(line: str) -> bool:
    """Return whether a line is one that only a check prints, when it has found something."""
    kinds = (names_a_test, is_diagnostic, _is_marked_wrong, counts_failures)
    return ".py::" in line or any(is_of_kind(line) for is_of_kind in kinds)


def could_not_run(line: str) -> bool:
    """Return whether a line tells of a typo, or of a service or a right that the machine lacks."""
    if names_a_test(line) or is_diagnostic(line) or re.match(r"\w*Assertion", line):
        return False
    return bool(re.search(_MISTYPED, line) or re.search(_UNAVAILABLE, line))


# The reason


def reason(output: str, patterns: Sequence[str] = ()) -> str:
    """Return the one line that best says why a command failed, redacted."""
    return best_line(lines_of(redacted_end(output, patterns))).removeprefix("FAILED ")


def redacted_end(output: str, patterns: Sequence[str]) -> str:
    """Return the end of an output, redacted.

    This comes before a line is picked, since the line above a secret may be what announces it.
    """
    return redact(text.clean(_end_of(without_private(output))), patterns)


def _end_of(output: str) -> str:
    """Return the end of a long output, cut where that splits no secret."""
    start = len(output) - _WINDOW
    if start <= 0:
        return output
    key_start = output.rfind("-----BEGIN", max(start - _WINDOW, 0))
    if 0 <= key_start < start:  # A private key is known by its first line.
        return output[key_start:]
    return output[start:].partition("\n")[2]  # Half a line may hold half a secret.


def best_line(lines: list[str]) -> str:
    """Return the line that says most about a failure. The surest signs are tried first."""
    for is_of_kind in (names_a_test, _is_marked_wrong, is_diagnostic):
        if line := _first(is_of_kind, lines):
            return line
    count = _first(counts_failures, lines[::-1])
    cause = "" if count else _first(could_not_run, lines[-_LAST_LINES * 2 :])
    cause = cause or _error_among(lines)
    if cause and count and cause != count and len(count) <= _COUNT_CHARS:
        return f"{count}; {cause}"
    return cause or count or _first(is_runners, lines) or _last_words(lines)


def _first(is_of_kind: Callable[[str], bool], lines: list[str]) -> str:
    return next(filter(is_of_kind, lines), "")


def _error_among(lines: list[str]) -> str:
    """Return the last exception that was raised, or else the first line labelled as an error."""
    errors = []
    for line in lines:
        is_labelled = re.search(r"(?i)(?:error|exception):(?!:)|error TS|^panic:", line)
        if is_labelled and not is_runners(line) and not _is_quoted_code(line):
            errors.append(line)
    for line in reversed(errors):
        if line.partition(":")[0].endswith(("Error", "Exception")):
            return line
    return errors[0] if errors else ""


def _is_quoted_code(line: str) -> bool:
    """Return whether a line is a frame of a stack, a numbered line of source, or an echo."""
    return bool(re.match(r"at .*:\d+|\S+:\d+\)$|File \"|[>\d ]+[|│]|[$>] ", line))


def _last_words(lines: list[str]) -> str:
    """Return the last line that speaks of an error or a failure, or else the last of all."""
    lines = [line for line in lines if not _is_quoted_code(line)]
    for line in reversed(lines):
        is_bad_news = "error" in line.lower() or "fail" in line.lower()
        if is_bad_news and not line.startswith(_PASSED_TEST_STARTS):
            return line
    return lines[-1] if lines else ""
