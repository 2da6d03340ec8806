"""The strictest privacy settings that this clone has seen hold, whatever branch is checked out.

They are relaxed only on purpose: by editing the settings file, or with `on --relax`.

A *protection* is one such setting, as text: `capture`, or `pattern ` followed by a pattern.
"""

from contextlib import suppress
from typing import Any

from vault_tools import settings
from vault_tools.system import git, state, text
from vault_tools.system.errors import VaultError

_METADATA = "capture"
_PATTERN = "pattern "


def in_force(repo: git.Checkout, held_path: str, settings_file: bytes) -> dict[str, Any]:
    """Return the file's values with the held protections added, and remember those."""
    values = settings.parse(settings_file)
    stated = _protections(values)
    # `typed_here` were last seen in an edit that was not yet committed.
    stored: list[list[str]] = state.load(held_path, [[], []])
    held, typed_here = stored
    if stated or held:
        committed = _committed(repo)
        if committed != values:  # What an edit takes out is dropped. A checkout drops nothing.
            editable = _open_to_an_edit(repo, values, committed, typed_here)
            held = [one for one in held if one not in editable]
        held = list(dict.fromkeys([*stated, *held]))
        typed_here = [one for one in stated if one not in _protections(committed)]
    if [held, typed_here] != stored:
        with suppress(OSError):
            state.save(held_path, [held, typed_here])
    patterns = [one.removeprefix(_PATTERN) for one in held if one != _METADATA]
    capture = "metadata" if _METADATA in held else "full"
    return values | {"redact": patterns, "capture": capture}


def notices(settings_file: bytes, chosen: settings.Settings) -> list[str]:
    """Say, for `status`, what is in force though the file does not say so."""
    stated = settings.parse(settings_file)
    held = []
    if chosen.capture == "metadata" and stated.get("capture") != "metadata":
        held.append('capture = "metadata"')
    patterns = set(chosen.redact) - set(stated.get("redact", ()))
    if patterns:
        held.append(text.count(len(patterns), "redact pattern"))
    if not held:
        return []
    return [
        f"Still in force from another version of {settings.FILE}: {' and '.join(held)}. "
        "`vault-memory on --relax` drops what the file does not say."
    ]


def _open_to_an_edit(
    repo: git.Checkout, values: dict[str, Any], committed: dict[str, Any], typed_here: list[str]
) -> set[str]:
    """Return the protections that the person who edited the file saw there, or has overruled."""
    seen = _never_committed(repo, typed_here) | set(_protections(committed))
    if values.get("capture") == "full" and committed.get("capture") != "full":
        seen.add(_METADATA)
    return seen


def _protections(values: dict[str, Any]) -> list[str]:
    protections = [_PATTERN + pattern for pattern in values.get("redact", ())]
    if values.get("capture") == "metadata":
        protections.insert(0, _METADATA)
    return protections


def _committed(repo: git.Checkout, commit: str = "HEAD") -> dict[str, Any]:
    try:
        return settings.parse(git.raw(repo, "cat-file", "blob", f"{commit}:{settings.FILE}"))
    except VaultError:
        return {}


def _never_committed(repo: git.Checkout, typed: list[str]) -> set[str]:
    """Return those of the typed protections that no recent branch holds.

    A commit leaves the file as it is, so they may have been committed since we last looked.
    """
    left = set(typed)
    if left:
        recent = ("--sort=-committerdate", "--count=10", "--format=%(objectname)", "refs/heads")
        for tip in git.text(repo, "for-each-ref", *recent).split():
            left.difference_update(_protections(_committed(repo, tip)))
    return left
