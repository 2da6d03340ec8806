"""Our lines in `.git/info/exclude`, which hides files from git in this clone alone."""

import os
import re
from collections.abc import Iterable

from vault_tools.system import files
from vault_tools.vault import Vault

_START = "# Added by vault-memory\n"
_END = "# End of what vault-memory added\n"


def update(vault: Vault, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
    """Hide some files from git, and stop hiding others. Paths are relative to the root."""
    added = [pattern(path) for path in add]
    removed = [pattern(path) for path in remove]

    def changed(old: bytes) -> bytes:
        before, _, rest = os.fsdecode(old).partition(_START)
        old_lines, _, after = rest.partition(_END)
        if before and not before.endswith("\n"):
            before += "\n"
        new_lines = ""
        for line in dict.fromkeys([files.TEMPORARY, *old_lines.split("\n"), *added]):
            if line and line not in removed:
                new_lines += f"{line}\n"
        return os.fsencode(before + _START + new_lines + _END + after)

    path = os.path.realpath(os.path.join(vault.common_dir, "info", "exclude"))
    files.update(path, changed, 0o644)


def pattern(path: str) -> str:
    """Return the line of an ignore file that names one path, and no other."""
    return "/" + re.sub(r"([*?[\\])", r"\\\1", path)
