"""The branch that a session is on, going by its git commands. A rollout seldom says it again."""

import re

from vault_tools.formats import shell
from vault_tools.formats.shell import Step

_NAME = r"\w[\w./+@#-]*"
_SWITCHED = r"(?m)^(?:Switched to (?:a new |and reset )?branch|Already on|Reset branch) '(\S+)'"
_COMMITTED = rf"(?m)^\[({_NAME}) (?:\(.{{1,40}}\) )?[0-9a-f]{{7,64}}\] "
_STATUS = r"(?:On branch |## )(?!No commits yet|HEAD \(no branch)(\S+?)(?:\.\.\.|\s|$)"
# These need no output, which may be silenced, or in the user's language.
_SWITCHING = rf"git (?:switch(?: -[cC]| --create)?|checkout -[bB]) ({_NAME})(?: \S+)?"
_RENAMING = rf"git branch -[mM] ({_NAME})"


def shown_by(command: str, output: str, code: int | None) -> str:
    """Return the branch that is checked out after a command, if the command shows it."""
    steps = _own_steps(command)
    if not steps:
        return ""
    verbs = {step.words[1] for step in steps if step.program == "git" and step.words[1:]}
    if verbs & {"switch", "checkout"} or any(step.program == "gh" for step in steps):
        switches: list[str] = re.findall(_SWITCHED, output)
        return switches[-1] if switches else _last_named(_SWITCHING, steps, output, code)
    if "commit" in verbs:
        commit = re.search(_COMMITTED, output)
        return commit[1] if commit else ""
    if steps[0].words[:2] == ["git", "status"] and _lists_branch(steps[0]):
        status = re.match(_STATUS, output)
        return status[1] if status else ""
    if [step.words for step in steps] == [["git", "branch", "--show-current"]]:
        return output.strip() if re.fullmatch(_NAME, output.strip()) else ""
    return ""


def renamed_by(command: str, output: str, code: int | None) -> str:
    """Return the new name that a command gives to the current branch, if it does."""
    return _last_named(_RENAMING, _own_steps(command), output, code)


def _own_steps(command: str) -> list[Step]:
    """Return the steps of a command that uses git; none if it may do so in another folder."""
    if "git " not in command and "gh pr checkout" not in command:
        return []
    steps = shell.steps(shell.without_input(command))
    if any(step.folder or step.words[:2] == ["git", "-C"] for step in steps):
        return []
    return steps


def _lists_branch(status: Step) -> bool:
    """Return whether a `git status` opens with the branch. If not, it may print nothing."""
    options = set(status.words[2:])
    return not options or bool(options & {"-b", "-sb", "-bs", "--branch"})


def _last_named(pattern: str, steps: list[Step], output: str, code: int | None) -> str:
    """Return the branch in the last step that matches a pattern, if the command succeeded."""
    if code != 0 or re.search(r"(?m)^(?:fatal|error) ?:", output):
        return ""
    for step in reversed(steps):
        words = [word for word in step.words if word not in ("-q", "--quiet")]
        if named := re.fullmatch(pattern, " ".join(words)):
            return named[1]
    return ""
