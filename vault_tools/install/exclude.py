"""Our lines in `.git/info/exclude`, which hides files from git in this clone alone."""

import os
import re
from collections.abc import Iterable

from vault_tools.system import files
from vault_tools.vault import Vault

_START, _END = "# Added by vault-memory\n", "# End of what vault-memory added\n"


def update(vault: Vault, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
    """Paths are relative to the root."""
    added, gone = [*map(pattern, add)], {"", *map(pattern, remove)}

    def changed(old: bytes) -> bytes:
        before, _, rest = os.fsdecode(old).partition(_START)
        ours, _, after = rest.partition(_END)
        if before and not before.endswith("\n"):
            before += "\n"
        lines = dict.fromkeys([files.TEMPORARY, *ours.split("\n"), *added])
        ours = "".join(f"{line}\n" for line in lines if line not in gone)
        return os.fsencode(before + _START + ours + _END + after)

    files.update(
        os.path.realpath(os.path.join(vault.common_dir, "info", "exclude")), changed, 0o644
    )


def pattern(path: str) -> str:
    """Return the line of an ignore file that names one path, and no other."""
    return "/" + re.sub(r"([*?[\\])", r"\\\1", path)
