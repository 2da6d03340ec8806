"""What `status` says of sync. It reaches no network."""

from typing import Any

from vault_tools.install.git_hooks import SYNC_HOOKS, Hooks
from vault_tools.memory import machines
from vault_tools.sync import address, header, layout
from vault_tools.sync.layout import Manifest
from vault_tools.sync.state import Choices, Progress
from vault_tools.system import clock
from vault_tools.vault import STORE, Vault


def added_to(vault: Vault, state: dict[str, Any]) -> dict[str, Any]:
    choices, progress = Choices(vault), Progress(vault)
    if not choices.url:
        return state | {"sync": None}
    manifest = Manifest(vault)
    before = set(manifest.entries)
    manifest.scan()
    unsent = {name for name, entry in manifest.entries.items() if not entry.blob}
    unsent |= {name for name in before - manifest.entries.keys() if not layout.is_session(name)}
    conflicts = [
        f"{STORE}/{path}"
        for path, time in progress.collisions.items()
        if time > progress.cleared and clock.age(time) < header.COLLISION_DAYS * clock.DAY
    ]
    others = (one for one in machines.every(vault).values() if one.id != vault.machine)
    summary = {
        "remote": address.shown(choices.url),
        "name": choices.name,
        "auto": choices.auto,
        "last_sync": progress.last_sync or None,
        "unsent": sum(layout.counted(unsent).values()),
        "conflicts": conflicts,
        "machines": [{"id": one.id, "name": one.name, "last_sent": one.updated} for one in others],
    }
    warnings = [
        f"{path} was edited in the same place on two machines, and holds both versions. Tidy it, "
        "then run `vault-memory status --clear`."
        for path in conflicts
    ]
    warnings += progress.doubts
    if progress.last_error:
        warnings.append(f"The last sync did not finish: {progress.last_error}.")
    if choices.auto and Hooks(vault, SYNC_HOOKS).missing():
        warnings.append("Push and pull do not reach sync. Run `vault-memory sync --auto on`.")
    return state | {"sync": summary, "warnings": state["warnings"] + warnings}


def clear(vault: Vault) -> None:
    progress = Progress(vault)
    if progress.collisions or progress.last_error:
        progress.cleared, progress.last_error = clock.stamp(), ""
        progress.save()
