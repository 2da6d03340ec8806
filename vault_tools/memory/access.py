"""Who is running a command, and what their profile lets them see and change."""

import shlex

from vault_tools import vault as vaults
from vault_tools.capture import caller
from vault_tools.memory import profiles
from vault_tools.memory.profiles import Profile
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault


def profile(vault: Vault, given: str | None = None) -> Profile:
    """An agent that names another profile gains nothing by it."""
    runtime = caller.runtime_name(vault)
    return profiles.chosen(vault, None if runtime else given, runtime)


def allowed(given: str | None = None, *, search: bool = True) -> Vault:
    """This vault, if both the caller's profile and the one it names may look things up in it."""
    vault = vaults.current()
    profile(vault).require(search=search)
    if given:
        Profile(vault, given).require(search=search)
    return vault


def require_person(what: str) -> None:
    """Refuse an agent what no profile can allow it."""
    if caller.agents():
        raise VaultError(
            f"{what} are for people to change, and an agent is running this command. Ask the "
            "user to run it in a terminal of their own"
        )


def may_decide(vault: Vault) -> bool:
    """Return whether the caller is a person, or an agent whose profile has `decide` on."""
    return not caller.agents() or profile(vault).decide


def require_decider(vault: Vault, deed: str, command: list[str]) -> None:
    if not may_decide(vault):
        raise refusal(deed, command)


def refusal(deed: str, command: list[str]) -> VaultError:
    """Return the error for an agent that tries a person's deed, with a line to pass on."""
    typed = shlex.join(["vault-memory", *command])
    return VaultError(
        f"only a person may {deed}. Do not try another way, but tell the user: "
        f"“If you agree, run `{typed}` in a terminal of your own.”"
    )


def may_read_notes(vault: Vault, wanted: Profile) -> bool:
    return not caller.agents() or (profile(vault).name == wanted.name and wanted.memory)
