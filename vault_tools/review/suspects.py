"""Whether an agent's shell command may have ticked a box in the inbox."""

import os
import re
from fnmatch import fnmatchcase

from vault_tools.formats import shell
from vault_tools.system import files, spelling

_READERS = ("cat", "cd", "echo", "gh", "git", "grep", "head", "ls", "rg", "tail", "wc")
_REDIRECTION = r">(?!&|\s*/dev/null)"
_SCRIPT_BYTES = 100_000


def may_tick(command: str, folder: str, inbox: str) -> bool:
    """Return whether a command that can write names the inbox or holds a ticked box.

    A script that it runs counts too. `folder` is where it ran, and `inbox` the note's file name.
    """
    steps = shell.steps(command)
    only_reads = bool(steps) and all(step.program in _READERS for step in steps)
    if only_reads and not re.search(_REDIRECTION, command):
        return False
    name = spelling.folded(inbox)
    if _has_sign(command, name):
        return True
    for step in steps:
        for word in step.words:
            wildcard = spelling.folded(word.rpartition("/")[2])
            if wildcard.strip("*.") and fnmatchcase(name, wildcard):
                return True
            script = os.path.join(folder, step.folder, word.replace("\0", ""))
            is_script = step.program not in _READERS and not word.lower().endswith(".md")
            if is_script and _has_sign(
                files.decode(files.read_span(script, 0, _SCRIPT_BYTES)), name
            ):
                return True
    return False


def _has_sign(text: str, inbox: str) -> bool:
    bare = spelling.folded(text).replace("\\", "")
    return "[x]" in bare or inbox.removesuffix(".md") in bare
