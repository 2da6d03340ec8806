"""Which project an agent's hook is called for."""

import os

from vault_tools import vault as vaults
from vault_tools.runtimes.runtime import Runtime
from vault_tools.system import spelling
from vault_tools.vault import Vault


def find(runtime: Runtime, folder: str) -> Vault | None:
    """An agent that wanders into another repository still works for the project it began in."""
    here = vaults.find(folder if os.path.isdir(folder) else ".")
    began = os.environ.get(runtime.project_variable)
    own = vaults.find(began) if began else None
    if own and own.ready and not (here and spelling.same(here.home, own.home)):
        return own
    return here if here and here.ready else None
