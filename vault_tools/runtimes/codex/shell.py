"""What a command means in Codex's shell, where `apply_patch` is a program."""

import os
import re
from collections.abc import Iterator

from vault_tools.formats import shell
from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.payload import Json, pick
from vault_tools.runtimes.raw import RawEvent

_PATCH = r"(?s)\*\*\* Begin Patch.*?(?:\*\*\* End Patch(?!\n[-+ ])|\Z)"
_PATCHERS = ("apply_patch", "applypatch")
APPLIED = "Success. Updated the following files"


def events(arguments: Json, output: str, code: int | None) -> Iterator[RawEvent]:
    """Yield the edits of the patches in a finished command, and the command if it does more."""
    command = tools.command_of(arguments)
    if code is not None and code < 0:  # Codex has killed it, as it does when a session ends.
        code = None
    patches = re.findall(_PATCH, command) if "*** Begin Patch" in command else []
    if patches:
        command = re.sub(_PATCH, "…", command)  # A patch is a file's contents.
        steps = shell.steps(shell.without_input(command))
        patching = [step for step in steps if step.program in _PATCHERS]
        only_patches = all(step in patching or step.changes_folder for step in steps)
        if APPLIED in output or (only_patches and code == 0):
            for step, patch in zip(patching, patches, strict=False):
                folder = os.path.join(folder_of(arguments), step.folder)
                yield raw.Edit([os.path.join(folder, path) for path in tools.patched_paths(patch)])
        if only_patches:
            return
    if command:
        yield raw.Command(command, output, code)


def folder_of(arguments: Json) -> str:
    """Return the folder that a command was told to run in, if any."""
    return pick(arguments, "workdir", "working_directory", "cwd")
