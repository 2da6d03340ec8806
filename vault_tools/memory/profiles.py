"""Agent profiles: a person's notes for one agent, and its switches."""

import os
import sys

from vault_tools import settings
from vault_tools.formats import notes
from vault_tools.formats.notes import Note, Value
from vault_tools.system import files, text
from vault_tools.system.errors import Unreadable, UsageError, VaultError
from vault_tools.vault import STORE, Vault

MAX_CHARS = 20_000
_NAMING = "a profile's name may hold letters, digits, `-` and `_`"
_DEVICES = {"con", "prn", "aux", "nul"}
_DEVICES |= {f"{port}{number}" for port in ("com", "lpt") for number in range(1, 10)}
SWITCHES = {"memory": True, "search": True, "decide": False}  # With their defaults.
_ON, _OFF = ("true", "yes", "on", "1", "oui"), ("false", "no", "off", "0", "non")


class Profile:
    """With no file, each switch has its default. With one that cannot be read, all are off."""

    def __init__(self, vault: Vault, name: str) -> None:
        self.name, self.problem = name.strip().lower(), ""
        if not _is_name(self.name):
            raise UsageError(_NAMING)
        if sys.platform == "win32" and self.name.partition(".")[0].strip() in _DEVICES:
            raise UsageError(f"Windows keeps the name {self.name} for a device; choose another")
        spelled = {known.lower(): known for known in names(vault)}.get(self.name, self.name)
        self.path = vault.private(f"profiles/{spelled}.md")
        self.note, self.budget = Note(), 0
        self.memory = self.search = self.decide = False
        try:
            self._read()
        except Unreadable as error:
            self.problem = f"{STORE}/profiles/{spelled}.md cannot be read: {error}"

    def _read(self) -> None:
        note = notes.load(self.path)
        if not note.values and note.body.lstrip().startswith("---"):
            raise Unreadable("its properties have no closing `---`")
        switches = [_switch(note, key) for key in SWITCHES]
        budget = "".join(note.get("budget").replace(",", "").replace("_", "").split())
        if budget and not (budget.isdecimal() and int(budget[:9]) >= settings.MIN_BUDGET):
            raise Unreadable(f"`budget` must be a whole number, {settings.MIN_BUDGET} or more")
        self.note, self.budget = note, int(budget[:9] or 0)
        self.memory, self.search, self.decide = switches

    @property
    def switches(self) -> dict[str, bool]:
        return {key: getattr(self, key) for key in SWITCHES}

    @property
    def notes(self) -> str:
        return text.clean(self.note.body).strip()

    def require(self, *, search: bool) -> None:
        """Refuse what this profile's switches forbid."""
        if self.problem:
            raise VaultError(self.problem)
        if not self.memory or (search and not self.search):
            switch = "search" if self.memory else "memory"
            raise VaultError(f"{switch} is switched off for the profile {self.name}")


def _switch(note: Note, key: str) -> bool:
    word = note.get(key).lower()
    if word and word not in _ON + _OFF:
        raise Unreadable(f"`{key}` must be true or false")
    return word in _ON if word else SWITCHES[key]


def save(vault: Vault, profile: Profile, values: dict[str, Value], content: str | None) -> Profile:
    """Set some switches, and replace the notes unless `content` is None."""
    if not profile.name or profile.problem:
        raise VaultError(f"{profile.problem}; mend it in an editor" if profile.name else _NAMING)
    from vault_tools.redact import redact

    body = redact(text.clean(content or ""), vault.settings.redact).strip()
    if len(body) > MAX_CHARS:
        raise UsageError(
            f"a profile's notes hold at most {MAX_CHARS:,} characters; nothing was changed"
        )

    def changed(note: Note) -> Note:
        note.set(format=notes.FORMAT, **{**profile.switches, **values})
        if content is not None:
            note.body = body + "\n"
        return note

    notes.update(profile.path, changed)
    return Profile(vault, profile.name)


def _is_name(name: str) -> bool:
    return all(c.isalnum() or c in "-_. " for c in name) and name[:1] != "." and len(name) <= 64


def names(vault: Vault) -> list[str]:
    folder = vault.private("profiles")
    listed = files.names(folder)
    return [name[:-3] for name in listed if name.endswith(".md") and _is_name(name[:-3])]


def chosen(vault: Vault, given: str | None, runtime: str = "") -> Profile:
    """`--profile`, else VAULT_MEMORY_PROFILE, else the runtime's name."""
    return Profile(vault, given or os.environ.get("VAULT_MEMORY_PROFILE") or runtime)
