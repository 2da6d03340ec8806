"""What may be kept of the things that an agent read: where they are, and nothing else."""

import os
import re

from vault_tools.vault import Vault

URL_CHARS = 300
_URL = r"(?i)(https?://)(?:[^/?#]*@)?([\w.-]+|\[[\da-f:]+\])(:\d+)?(/[^?#;]*)?(?:[?#;]|$)"


def bare_url(url: str) -> str:
    """Without credentials, query or fragment. Empty if they cannot be told from the rest."""
    parts = re.match(_URL, url)
    return "".join(parts.groups("")) if parts else ""


def is_own_page(vault: Vault, path: str) -> bool:
    """Some clients tell only of the attempt to read. Hidden folders hold tools' own files."""
    is_hidden = any(part.startswith(".") for part in path.split("/"))
    return not is_hidden and os.path.isfile(os.path.join(vault.root, path))
