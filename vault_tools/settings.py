"""`.vault-memory.toml`. It arrives with a clone, so every value is checked."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress

from vault_tools import language
from vault_tools.system import files
from vault_tools.system.errors import VaultError

TYPE_CHECKING = False  # Importing typing would cost the tool hook a tenth of its budget.
if TYPE_CHECKING:
    from typing import Any

FILE = ".vault-memory.toml"
MAX_BYTES = 65_536
_CACHE_VERSION = 3
MIN_BUDGET = 300
PROJECT_CHARS = 8000  # How much of PROJECT.md agents are given.
PATHS = ("wiki", "templates", "todo", "inbox", "decisions", "preferences", "skills", "notes")


class Settings:
    """Every key and its default. An empty `wiki` means: look for it."""

    wiki = ""
    capture = "full"
    language = "en"
    budget = 4000
    redact: tuple[str, ...] = ()
    lint_allow: tuple[str, ...] = ()
    templates = ".vault-memory/templates"
    todo = "TODO.md"
    inbox = "Memory inbox.md"
    decisions = "Decisions"
    preferences = "Preferences"
    skills = "Skills"
    notes = "Notes"

    def __init__(self, values: dict[str, Any]) -> None:
        self.unknown = sorted(key for key in values if key not in keys())
        vars(self).update({key: values[key] for key in values if key in keys()})


def keys() -> list[str]:
    return [key for key in vars(Settings) if not key.startswith("_")]


def load(data: bytes, cache: str, in_force: Callable[[], dict[str, Any]]) -> Settings:
    """The settings for a file's contents. A cache of `in_force` saves hooks its imports."""
    # Stored as hex: a `redact` pattern may be the very word that must not be in the store.
    source = [_CACHE_VERSION, data.decode("latin-1")]
    with suppress(ValueError, OSError):
        cached_source, values = json.loads(bytes.fromhex(files.read(cache).decode()))
        if cached_source == source:
            return Settings(values)
    values = in_force()
    with suppress(OSError):
        files.write(cache, json.dumps([source, values]).encode().hex().encode())
    return Settings(values)


def parse(data: bytes) -> dict[str, Any]:
    if not data:
        return {}
    import tomllib

    if len(data) > MAX_BYTES:
        raise VaultError(f"{FILE} is larger than {MAX_BYTES:,} bytes; shorten it")
    try:
        table = tomllib.loads(files.decode_exactly(data, FILE))
    except (ValueError, RecursionError) as error:
        raise VaultError(f"{FILE} is not valid TOML: {error}") from None
    named = {key.lower().replace("-", "_"): value for key, value in table.items()}
    return {key: _checked(key, value) if key in keys() else None for key, value in named.items()}


def _checked(key: str, value: Any) -> Any:
    if key in ("redact", "lint_allow"):
        value = [value] if isinstance(value, str) else value
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise VaultError(f"{FILE}: {key} must be a list of strings")
        for number, pattern in enumerate(value if key == "redact" else [], 1):
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                raise VaultError(f"{FILE}: redact pattern {number} is invalid: {error}") from None
    elif key == "budget":
        if not isinstance(value, int) or value < MIN_BUDGET:
            raise VaultError(f"{FILE}: budget must be a whole number, {MIN_BUDGET} or more")
    elif not isinstance(value, str):
        raise VaultError(f"{FILE}: {key} must be text in quotes")
    elif key == "capture":
        value = value.strip().lower()
        if value not in ("full", "metadata"):
            raise VaultError(f'{FILE}: capture must be "full" or "metadata"')
    elif key == "language":
        value = re.split("[-_]", value.strip().lower())[0]  # As in fr-CA.
        if value not in language.WRITTEN:
            raise VaultError(f"{FILE}: language must be one of {', '.join(language.WRITTEN)}")
    elif key in PATHS:
        value = relative_path(value, f"{FILE}: {key}")
    return value


def relative_path(value: str, subject: str) -> str:
    """A path in normal form that stays in the repository, out of git's files and of ours."""
    path = os.path.normpath(value.strip().replace("\\", "/")).replace(os.sep, "/")
    hidden = {"..", ".git", ".memory"} & set(path.lower().split("/"))
    if hidden or path.startswith(("/", "~")) or path[1:2] == ":" or not path.isprintable():
        raise VaultError(f"{subject} must be a path inside the repository, not in .git or .memory")
    return path
