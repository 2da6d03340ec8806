"""Where a person's own git hooks are kept while ours stand in their place.

A hook may go by its own name, or look beside or above itself. So it keeps its name, in a folder
next to `hooks/`, and our stub links everything else in `hooks/` into that folder before it runs.
"""

import os
import shutil
from contextlib import suppress

from vault_tools.system import files

FOLDER = "earlier-hooks"
_RENAMED = ".before-vault-memory"  # How the first release kept one, beside ours.


class EarlierHooks:
    def __init__(self, hooks_folder: str) -> None:
        self.hooks = hooks_folder
        self.folder = os.path.join(os.path.dirname(hooks_folder), FOLDER)

    def keep(self, hook: str, path: str) -> None:
        kept = os.path.join(self.folder, hook)
        os.makedirs(self.folder, exist_ok=True)
        if os.path.lexists(kept):  # Its caller was overwritten: keep it, out of the way.
            os.rename(kept, f"{kept}.{os.urandom(2).hex()}")
        os.rename(path, kept)

    def renamed(self, hook: str) -> str:
        """Its path, if it still has the name that the first release gave it."""
        path = os.path.join(self.hooks, hook + _RENAMED)
        return path if os.path.lexists(path) else ""

    def put_back(self, hook: str, path: str) -> None:
        kept = self.renamed(hook) or os.path.join(self.folder, hook)
        if os.path.lexists(kept):
            os.rename(kept, path)

    def clear(self, hooks: tuple[str, ...]) -> None:
        """Remove the links, and bring back what the hooks have written beside themselves."""
        if any(os.path.lexists(os.path.join(self.folder, hook)) for hook in hooks):
            return  # One of our stubs has stayed, and still calls it.
        for name in files.names(self.folder):
            path, original = os.path.join(self.folder, name), os.path.join(self.hooks, name)
            if os.path.islink(path):
                files.remove(path)
            elif not os.path.lexists(original):
                os.rename(path, original)
            elif os.path.isdir(path):  # Git for Windows makes a copy for a link.
                shutil.rmtree(path)
            else:
                files.remove(path)
        with suppress(OSError):
            os.rmdir(self.folder)
