"""Which commands are checks, and when a later run settles one that failed."""

import re
from itertools import pairwise

from vault_tools.capture import outcomes
from vault_tools.formats import shell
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


def _purposes(step: Step) -> set[str]:
    if step.program == "git":  # A commit runs the project's hooks.
        return {"lint"} if step.words[1:2] == ["commit"] else set()
    if step.program in ("pre-commit", "prek"):
        return {"lint"}
    arguments = [word for word in step.words[1:8] if not word.startswith("-")]
    scripts = [word.rpartition("/")[2] for word in arguments[:1] if "." in word[-4:]]
    named = [step.program, *scripts, *(word for word in arguments if "/" not in word)]
    is_test_runner = re.fullmatch(_PURPOSES["test"], step.program)
    if {"add", "install"} & set(arguments[:3]) and not is_test_runner:
        return set()
    words = set(re.split(r"[\W_]+", " ".join(named).lower()))
    return {
        name for name, pattern in _PURPOSES.items() if any(re.fullmatch(pattern, w) for w in words)
    }


def is_real_failure(command: str, why: str) -> bool:
    """A test, a build or a lint: no typo, scratch script, or failure on purpose."""
    steps = outcomes.working_steps(command)
    scratch = any(map(_is_scratch, steps))
    without_the_change = any(step.words[:2] == ["git", "stash"] for step in steps)
    return any(map(_purposes, steps)) and not (
        scratch or without_the_change or re.search(_MISTYPED, why)
    )


def _is_scratch(step: Step) -> bool:
    """It runs in /tmp or on a file there. An option that names one only says where output goes."""
    pairs = pairwise(["", f"{step.folder}/", *step.words])
    return any(_is_temporary(word) and not before.startswith("--") for before, word in pairs)


def _is_temporary(path: str) -> bool:
    on_windows = "/appdata/local/temp/" in path.lower() and not path.startswith("-")
    return on_windows or path.startswith("/tmp/") or path.lower().startswith("$env:temp/")


def checks_again(later: str, earlier: str) -> bool:
    """Does a later command cover an earlier one, or do the same job for the whole project?"""
    wide = outcomes.working_steps(later)
    narrow = [step for step in outcomes.working_steps(earlier) if _purposes(step)]
    each = (any(_does_the_same_job(one, step) for one in wide) for step in narrow)
    return outcomes.covers(later, earlier) or (bool(narrow) and all(each))


def _does_the_same_job(wide: Step, narrow: Step) -> bool:
    if wide.program == "git":
        return wide.words[:2] == narrow.words[:2]
    node = wide.program in _NODE_RUNNERS and narrow.program in _NODE_TOOLS
    arguments = [word for word in wide.words[1:] if word != "run" and not word.startswith("-")]
    if len(arguments) != 1 or not (node or wide.program in _TASK_RUNNERS):
        return outcomes.includes(wide, narrow)
    jobs = _purposes(shell.Step(arguments, wide.folder, ""))
    same_job = jobs == {"any"} or bool(jobs & _purposes(narrow))
    return same_job and outcomes.may_be_one_folder(wide.folder, narrow.folder)
