"""Which commands are checks, and when a later run settles one that failed."""

import re
from itertools import pairwise

from vault_tools.capture import outcomes
from vault_tools.formats.shell import Step

# What a check is for, by the words among its program and its first arguments.
_PURPOSES = {
    "test": (
        r"tests?|(?!latest)\w*(?:unit|test)|r?spec|jest|mocha|playwright|cypress|e2e|tox|nox"
        r"|coverage|pester"
    ),
    "lint": (
        r"\w*lint\w*|ruff|flake8|mypy|pyright|typecheck|biome|clippy|vet|fmt|format|prettier"
        r"|rubocop|scriptanalyzer"
    ),
    "build": (
        r"(?:ms)?build|compile|typecheck|tsc|c?make|ninja|mvnw?|gradlew?|gcc|javac|rustc|bazel"
    ),
    "any": r"\w*checks?|ci|verify|validate",
}
# These run whatever a project defines, for any language or for JavaScript's tools.
_TASK_RUNNERS = ("make", "just", "mise", "task", "rake", "tox", "nox")
_NODE_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_NODE_TOOLS = ("jest", "vitest", "mocha", "playwright", "eslint", "biome", "tsc", *_NODE_RUNNERS)
_MISTYPED = (
    r"(?i)command not found|not recognized as|unrecognized (?:sub|argu|option)|^usage:"
    r"|unknown (?:command|option|flag)|missing script|no rule to make|can't open file"
    r"|(?:sh|cd|\(eval\)):.*no such file or dir|cannot find path"
)


def is_real_failure(command: str, why: str) -> bool:
    """Return whether a failed command was a test, a build or a lint.

    A typo is none, nor is a scratch script or a run that was meant to fail.
    """
    steps = outcomes.working_steps(command)
    for step in steps:
        runs_without_the_change = step.words[:2] == ["git", "stash"]
        if runs_without_the_change or _is_scratch(step):
            return False
    return any(_purposes(step) for step in steps) and not re.search(_MISTYPED, why)


def _purposes(step: Step) -> set[str]:
    """Return what a step checks, as keys of _PURPOSES."""
    if step.words[:2] == ["git", "commit"]:  # A commit runs the project's hooks.
        return {"lint"}
    if step.program == "git":
        return set()
    if step.program in ("pre-commit", "prek"):
        return {"lint"}
    arguments = [word for word in step.words[1:8] if not word.startswith("-")]
    installs = "add" in arguments[:3] or "install" in arguments[:3]
    if installs and not re.fullmatch(_PURPOSES["test"], step.program):
        return set()
    words = _name_words(step.program, arguments)
    purposes = set()
    for purpose, pattern in _PURPOSES.items():
        if any(re.fullmatch(pattern, word) for word in words):
            purposes.add(purpose)
    return purposes


def _name_words(program: str, arguments: list[str]) -> set[str]:
    """Return the words in the names of a program, its script, and any argument but a path."""
    names = [program]
    if arguments and "." in arguments[0][-4:]:
        names.append(arguments[0].rpartition("/")[2])
    names += [word for word in arguments if "/" not in word]
    return set(re.split(r"[\W_]+", " ".join(names).lower()))


def _is_scratch(step: Step) -> bool:
    """Return whether a step runs in a temporary folder, or on a file there."""
    for previous, word in pairwise(["", f"{step.folder}/", *step.words]):
        # An option that names such a file only says where output goes.
        if _is_temporary(word) and not previous.startswith("--"):
            return True
    return False


def _is_temporary(path: str) -> bool:
    on_windows = "/appdata/local/temp/" in path.lower() and not path.startswith("-")
    return on_windows or path.startswith("/tmp/") or path.lower().startswith("$env:temp/")


def checks_again(later: str, earlier: str) -> bool:
    """Return whether a later command covers an earlier one, or does its job for the project."""
    if outcomes.covers(later, earlier):
        return True
    later_steps = outcomes.working_steps(later)
    earlier_checks = [step for step in outcomes.working_steps(earlier) if _purposes(step)]
    for check in earlier_checks:
        if not any(_does_the_same_job(step, check) for step in later_steps):
            return False
    return bool(earlier_checks)


def _does_the_same_job(wide: Step, narrow: Step) -> bool:
    """Return whether one step does another's job, as `make test` does that of `pytest a.py`."""
    if wide.program == "git":
        return wide.words[:2] == narrow.words[:2]
    runs_node_tool = wide.program in _NODE_RUNNERS and narrow.program in _NODE_TOOLS
    is_runner = runs_node_tool or wide.program in _TASK_RUNNERS
    targets = [word for word in wide.words[1:] if word != "run" and not word.startswith("-")]
    if not is_runner or len(targets) != 1:
        return outcomes.includes(wide, narrow)
    purposes = _purposes(Step(targets, wide.folder, ""))
    same_job = purposes == {"any"} or bool(purposes & _purposes(narrow))
    return same_job and outcomes.may_be_one_folder(wide.folder, narrow.folder)
