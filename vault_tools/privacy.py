"""The strictest privacy settings that this clone has seen hold, whatever branch is checked out.

They are relaxed only on purpose: by editing the settings file, or with `on --relax`.
"""

import json
import os
from contextlib import suppress
from typing import Any

from vault_tools import files, git, settings, text
from vault_tools.errors import VaultError
from vault_tools.vault import Vault

_METADATA = "capture"  # In a list of protections; each of the others is "pattern " and a pattern.


def in_force(vault: Vault) -> dict[str, Any]:
    """The file's values, with whatever is held added."""
    values = settings.parse(vault.settings_file)
    stated, stored = _protections(values), _load(vault)
    held, typed_here = stored
    if stated or held:
        committed = _committed(vault)
        in_commit, edited = _protections(committed), committed != values
        if edited:  # What an edit takes out is dropped. A checkout drops nothing.
            taken_out = {*_never_committed(vault, typed_here), *in_commit}
            if values.get("capture") == "full" and committed.get("capture") != "full":
                taken_out.add(_METADATA)
            held = [one for one in held if one not in taken_out]
        held = list(dict.fromkeys([*stated, *held]))
        typed_here = [one for one in stated if one not in in_commit]
    with suppress(OSError):
        if (held, typed_here) != stored:
            files.write(_path(vault), json.dumps([held, typed_here]).encode())
        if vault.settings_file and files.read(vault.spare_settings) != vault.settings_file:
            files.write(vault.spare_settings, vault.settings_file)
    patterns = [one.removeprefix("pattern ") for one in held if one != _METADATA]
    return values | {"redact": patterns, "capture": "metadata" if _METADATA in held else "full"}


def notices(vault: Vault) -> list[str]:
    """For `status`: what is in force though the file here does not say so."""
    stated, chosen = settings.parse(vault.settings_file), vault.settings
    held = []
    if chosen.capture == "metadata" and stated.get("capture") != "metadata":
        held.append('capture = "metadata"')
    if patterns := set(chosen.redact) - set(stated.get("redact", ())):
        held.append(text.count(len(patterns), "redact pattern"))
    remedy = "`vault-memory on --relax` drops what the file does not say."
    said = f"Still in force from another version of {settings.FILE}: {' and '.join(held)}. {remedy}"
    return [said] if held else []


def relax(vault: Vault) -> None:
    files.remove(_path(vault))
    files.remove(vault.private("cache/settings"))


def _protections(values: dict[str, Any]) -> list[str]:
    patterns = [f"pattern {pattern}" for pattern in values.get("redact", ())]
    return [_METADATA, *patterns] if values.get("capture") == "metadata" else patterns


def _committed(vault: Vault, commit: str = "HEAD") -> dict[str, Any]:
    with suppress(VaultError):
        return settings.parse(git.raw(vault, "cat-file", "blob", f"{commit}:{settings.FILE}"))
    return {}


def _never_committed(vault: Vault, typed: list[str]) -> set[str]:
    """A commit leaves the file as it is, so we may not have looked since. A recent branch tells."""
    recent = ("--sort=-committerdate", "--count=10", "--format=%(objectname)", "refs/heads")
    tips = git.text(vault, "for-each-ref", *recent).split() if typed else []
    return set(typed).difference(*(_protections(_committed(vault, tip)) for tip in tips))


def _path(vault: Vault) -> str:
    return os.path.join(vault.state, "privacy.json")


def _load(vault: Vault) -> tuple[list[str], list[str]]:
    """(all that is held, those of them that were last seen in an edit not yet committed)."""
    with suppress(ValueError):
        held, typed_here = json.loads(files.read(_path(vault)))
        return held, typed_here
    return [], []
