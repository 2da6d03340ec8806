"""Which steps of a command are checks, which of them failed, and what runs one of them again."""

import re
from functools import lru_cache
from itertools import pairwise

from vault_tools.capture import ci, outcomes, outputs
from vault_tools.capture.scopes import Scope
from vault_tools.formats import shell
from vault_tools.formats.shell import Step

# What a check is for, by the words among its program and its first arguments.
_PURPOSES = {
    "test": (
        r"tests?|(?!latest)\w*(?:unit|test)|r?spec|jest|mocha|playwright|cypress|e2e|tox|nox"
        r"|coverage|pester"
    ),
    "lint": (
        r"\w*lint\w*|ruff|flake8|mypy|pyright|biome|clippy|vet|prettier|rubocop|scriptanalyzer"
        r"|precommit|prek"
    ),
    "format": r"fmt|format|prettier",
    "types": r"typecheck|tsc|tsgo|mypy|(?:based)?pyright|phpstan",
    "build": r"(?:ms|xcode)?build|compile|tsc|c?make|ninja|mvnw?|gradlew?|gcc|javac|rustc|bazel",
    "any": r"(?!typecheck)\w*checks?|ci|verif(?:y|ication)|validat(?:e|ion)",
}
_ONE_WORD = {
    r"types?[-:]check|check[-:]types?": "typecheck",
    r"pre-commit": "precommit",
    r"(format|fmt|lint)[-:]check": r"\1",
}
# These check nothing, whatever their arguments are called.
_CHORES = ("rm", "rmdir", "mv", "cp", "ln", "chmod", "kill", "pkill", "lsof", "open", "code")
_CLIENTS = ("git", "gh", "glab", "curl", "wget", "psql", "sqlite3", "kubectl", "aws", "brew")
_INSTALLING = ("add", "install", "uninstall", "remove", "view", "pull", "push", "up", "logs")
_GIT_THAT_MAY_FAIL = ("push", "pull", "fetch", "merge", "rebase")
_GIT_REFUSES = (
    r"(?i)(?:fatal|hint):|error: (?:pathspec|failed to (?:push|write)|gpg|1password|cannot lock)"
    r"|! \[|remote:|.*(?:(?:nothing|no changes) (?:added )?to commit|ignored by one of)"
)

# These run whatever a project defines, for any language or for JavaScript's tools.
_TASK_RUNNERS = ("make", "just", "mise", "task", "rake", "tox", "nox")
_NODE_RUNNERS = ("npm", "pnpm", "yarn", "bun", "turbo")
_NODE_TOOLS = ("jest", "vitest", "mocha", "playwright", "eslint", "biome", "tsc", "prettier")
# These run the command that follows them, or that follows their `exec`.
_WRAPPERS = ("bunx", "pnpx", "uvx", "xvfb-run", "nice")
_LAUNCHERS = (*_NODE_RUNNERS, "bundle", "mise")
_PACKAGE_OPTIONS = ("--filter", "-F", "--workspace", "workspace", "--prefix", "--cwd", "-C")
_SUBCOMMANDS = ("run", "check", "test", "lint", "format", "ci", "build", "compile", "verify")
_COMPILING_TO_TEST = ("go", "cargo", "dotnet", "swift", "mvn", "mvnw", "gradle", "gradlew")


class Check:
    """A step, without what only launches it. It has no `purposes` if it checks nothing."""

    def __init__(self, step: Step) -> None:
        self.step = step
        words, package = _without_launchers(step.words)
        self.tool = words[0]
        self.folder = package or step.folder
        self.purposes = _purposes(step, words)
        self.is_task = self.tool in _TASK_RUNNERS + _NODE_RUNNERS
        self.job = self._job(words[1:])
        self.scope = Scope(words[1 + len(self.job) :])
        if self.is_task and self.job and self.purposes:
            self.purposes = _purposes_of_words(self.job[-1:])

    def _job(self, arguments: list[str]) -> list[str]:
        """Return the words that choose the job, as in `npm run test:unit` and `ruff check`."""
        if not self.is_task and _purposes_of_words([self.tool]):
            return [word for word in arguments[:1] if word in _SUBCOMMANDS]
        for index, word in enumerate(arguments[:7]):
            is_a_name = re.fullmatch(r"\w[\w:-]*", word)
            if is_a_name and _purposes_of_words([word]):
                return arguments[: index + 1]
        return []

    @property
    def is_ci(self) -> bool:
        return "ci" in self.purposes


@lru_cache(maxsize=512)
def among(command: str) -> list[Check]:
    """Return the checks in a command, unless it is a scratch run or one that was meant to fail.

    The result is cached, so do not change it.
    """
    steps = outcomes.working_steps(command)
    for step in steps:
        runs_without_the_change = step.git_verb == "stash"
        if runs_without_the_change or _is_scratch(step):
            return []
    return [check for check in map(Check, steps) if check.purposes]


# What a step is


def _without_launchers(words: list[str]) -> tuple[list[str], str]:
    """Return the words from the tool on, and the package of a monorepo that they are for."""
    package = ""
    while len(words) > 1:
        program, first, *rest = words
        option, _, value = first.partition("=")
        if program in _WRAPPERS:
            words = [program, *rest] if first.startswith("-") and rest else words[1:]
        elif program in _NODE_RUNNERS and option in _PACKAGE_OPTIONS and rest:
            package = (value or rest.pop(0)).rstrip("./").rpartition("/")[2]
            words = [program, *rest]
        elif program in _LAUNCHERS and first in ("exec", "dlx", "x") and rest:
            words = [word for word in rest if word != "--"] or rest
        elif program in _NODE_RUNNERS and first in _NODE_TOOLS:
            words = words[1:]
        else:
            break
    return words, package


def _purposes(step: Step, words: list[str]) -> set[str]:
    """Return what a step checks: keys of _PURPOSES, or `ci`."""
    program = words[0]
    if step.git_verb == "commit":  # A commit runs the project's hooks.
        return {"lint"}
    if ci.is_reading(step):
        return {"ci"}
    if program in _CHORES + _CLIENTS or words[:2] == ["npm", "ci"] or "--help" in words:
        return set()
    arguments = [word for word in words[1:8] if not word.startswith("-") and " " not in word]
    installs = not set(arguments[:2]).isdisjoint(_INSTALLING)
    if installs and not re.fullmatch(_PURPOSES["test"], program):
        return set()
    purposes = _purposes_of_words([program, *arguments], with_paths=False)
    if arguments and "." in arguments[0][-4:]:  # A script is known by its name.
        purposes |= _purposes_of_words(arguments[:1])
    return purposes


def _purposes_of_words(names: list[str], *, with_paths: bool = True) -> set[str]:
    """Return the purposes that some names speak of. Of a path, only the last name counts."""
    kept = [name.rpartition("/")[2] for name in names if with_paths or "/" not in name]
    joined = " ".join(kept).lower()
    for pattern, word in _ONE_WORD.items():
        joined = re.sub(pattern, word, joined)
    words = set(re.split(r"[\W_]+", joined))
    purposes = set()
    for purpose, pattern in _PURPOSES.items():
        if any(re.fullmatch(pattern, word) for word in words):
            purposes.add(purpose)
    return purposes


def _is_scratch(step: Step) -> bool:
    """Return whether a step runs in a temporary folder, or on a file there."""
    if step.program in _CHORES:
        return False
    for previous, word in pairwise(["", f"{step.folder}/", *step.words]):
        # An option that names such a file only says where output goes.
        if _is_temporary(word) and not previous.startswith(("--", "-o")):
            return True
    return False


def _is_temporary(path: str) -> bool:
    on_windows = "/appdata/local/temp/" in path.lower() and not path.startswith("-")
    return on_windows or path.lower().startswith(("/tmp/", "/private/tmp/", "$env:temp/"))


# Which step failed


def blamed(command: str, why: str) -> list[Check]:
    """Return the checks of a failed command that its reason may come from.

    There are none if another step failed, or if the check could not be run at all.
    """
    found = among(command)
    if why.partition(":")[0] == ci.LABEL:
        return [check for check in found if check.is_ci][-1:]
    found = [check for check in found if not check.is_ci] or found
    if not found or outputs.could_not_run(why) or _is_another_steps(why, command, found):
        return []
    for purposes in _purposes_told_by(why):
        likely = [check for check in found if check.purposes & purposes]
        if likely:
            return likely
    return found


def _is_another_steps(why: str, command: str, found: list[Check]) -> bool:
    """Return whether a reason is likelier to come from a step that is no check."""
    if outputs.is_a_finding(why):
        return False
    steps = shell.steps(command)
    if any(step.program == "git" for step in steps) and re.match(_GIT_REFUSES, why):
        return True
    checking = [check.step for check in found]
    others = [step for step in steps if step not in checking and not step.changes_folder]
    if any(why.startswith(f"{step.program}:") for step in others):
        return True
    is_followed = steps[-1] not in checking and checking[-1].joiner == "&&"
    if is_followed and steps[-1].program != "echo" and (not why or outputs.tells_of_a_pass(why)):
        return True
    rivals = [step for step in outcomes.working_steps(command) if step in others]
    names_a_check = outputs.is_runners(why) and _purposes_told_by(why)
    return any(map(_may_fail_aloud, rivals)) and not names_a_check


def _may_fail_aloud(step: Step) -> bool:
    """Return whether a step may fail in words that do not show whose they are."""
    if step.program == "git":
        return step.git_verb in _GIT_THAT_MAY_FAIL
    return step.program not in _CHORES


def _purposes_told_by(why: str) -> list[set[str]]:
    """Return what kinds of check give such a reason, the likeliest first."""
    if outputs.is_runners(why):
        named = _purposes_of_words(re.findall(r"[\w:-]+", why.removeprefix("make")))
        return [named] if named else []
    if outputs.names_a_test(why) or re.search(
        r"::\w|^● |\d (?:fail|pass)|Total: +\d|^Assertion", why
    ):
        return [{"test"}]
    if re.search(r"error TS\d|: error: .*\[[a-z-]+\]$", why):
        return [{"types"}, {"build"}]
    if outputs.is_a_finding(why):
        return [{"lint", "types", "build", "any"}]
    return []


# What runs a check again


def does_the_job_of(later: Check, failed: Check) -> bool:
    """Return whether a check is of the kind that finds what another found, wherever it looks."""
    if later.is_ci or failed.is_ci:
        return later.is_ci and failed.is_ci
    if later.tool == "git":
        return failed.tool == "git"
    if not outcomes.may_be_one_folder(later.folder, failed.folder):
        return False
    if (later.tool, later.job[-1:]) == (failed.tool, failed.job[-1:]):
        return True
    if later.tool == failed.tool and not later.is_task:
        if not later.job or not failed.job:  # As `vitest` is to `vitest run`.
            return bool(later.purposes & failed.purposes)
        compiles = later.tool in _COMPILING_TO_TEST and "test" in later.purposes
        return compiles and failed.purposes <= {"build", "any"}
    return _is_the_task_for(later, failed) or _is_the_tool_of(later, failed)


def _is_the_task_for(later: Check, failed: Check) -> bool:
    """Return whether a project's task does a check's job, as `make test` does that of `pytest`."""
    runs_node_tool = later.tool in _NODE_RUNNERS and failed.tool in _NODE_TOOLS + _NODE_RUNNERS
    if not later.job or not (runs_node_tool or later.tool in _TASK_RUNNERS):
        return False
    if _is_a_sibling(later.job[-1], "".join(failed.job[-1:])):
        return False
    purposes = later.purposes | ({"format"} if "lint" in later.purposes else set())
    return purposes == {"any"} or bool(purposes & failed.purposes)


def _is_a_sibling(task: str, other: str) -> bool:
    """Return whether two tasks are different parts of one, as `test:unit` and `test:e2e` are."""
    whole, _, part = task.partition(":")
    other_whole, _, other_part = other.partition(":")
    is_all_of_it = {part, other_part} & {"", "ci", "all", "fix", "cov"}
    return whole == other_whole and not is_all_of_it


def _is_the_tool_of(later: Check, failed: Check) -> bool:
    """Return whether a check is what a task is likely to have run, as `tsc` is for `typecheck`."""
    runs_node_tool = failed.tool in _NODE_RUNNERS and later.tool in _NODE_TOOLS
    if not runs_node_tool and failed.tool not in _TASK_RUNNERS:
        return False
    return bool(later.purposes & failed.purposes)
