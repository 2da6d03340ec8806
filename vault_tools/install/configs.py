"""Putting our entries into an agent's settings file, and taking them out again."""

import json
import re
from typing import Any, NamedTuple

from vault_tools.formats import jsonc
from vault_tools.install import program
from vault_tools.install.commands import Commands, through_git
from vault_tools.runtimes.payload import mapping
from vault_tools.runtimes.runtime import Runtime
from vault_tools.system import files

SERVER = "vault-memory"
_OURS = re.compile(r"vault-memory\S* hook \w")


class Wanted(NamedTuple):
    """What one of a runtime's files should hold of ours."""

    runtime: Runtime
    file: str
    hooks: bool
    server: bool

    @property
    def anything(self) -> bool:
        return self.hooks or self.server

    @property
    def is_plugin(self) -> bool:
        return bool(self.runtime.setup.plugin) and self.file == self.runtime.setup.hooks_file


def content(wanted: Wanted, old: bytes, commands: Commands) -> bytes:
    """The file with exactly what is wanted. Raises ValueError if it does not parse."""
    if wanted.is_plugin:
        return _plugin(commands) if wanted.hooks else b""
    text = files.decode_exactly(old, wanted.file)
    change = _toml if wanted.file.endswith(".toml") else _json
    new = change(wanted, text, commands)
    if new == text:
        return old
    line_end = "\r\n" if b"\r\n" in old else "\n"
    return new.replace("\n", line_end).encode()


def _plugin(commands: Commands) -> bytes:
    return program.script(
        commands.runtime.setup.plugin,
        program=json.dumps(commands.path),
        cannot_start=json.dumps(program.CANNOT_START),
        through_git=json.dumps(through_git(f"hook {commands.runtime.name}")[1:]),
    )


def is_earlier_plugin(old: bytes, commands: Commands) -> bool:
    """Return whether it is our plugin, of any release, and names the program where it is."""
    spellings = (json.dumps(commands.path), json.dumps(commands.path or SERVER))
    return any(f"\nconst PROGRAM = {path}\n".encode() in old for path in spellings)


def _server(present: object, commands: Commands) -> dict[str, Any]:
    """Our keys of the entry. A list of variables keeps those that the user has added."""
    ours, theirs = commands.server(), mapping(present).get("env_vars")
    if "env_vars" in ours and isinstance(theirs, list):
        ours["env_vars"] = [*theirs, *(name for name in ours["env_vars"] if name not in theirs)]
    return ours


def _toml(wanted: Wanted, text: str, commands: Commands) -> str:
    import tomllib

    from vault_tools.formats import toml

    servers = wanted.runtime.setup.servers_key
    if wanted.server:
        present = mapping(tomllib.loads(text).get(servers)).get(SERVER)
        return toml.with_values(text, (servers, SERVER), _server(present, commands))
    rest = toml.without_table(text, servers, SERVER)
    return rest if rest.strip() else ""


def _json(wanted: Wanted, text: str, commands: Commands) -> str:
    setup, before, table = wanted.runtime.setup, _table(text), _table(text)
    if wanted.file == setup.hooks_file:
        if wanted.hooks and setup.hooks_version:
            table.setdefault("version", setup.hooks_version)
        _merge_hooks(_section(table, "hooks"), setup.hooks(commands.hook) if wanted.hooks else {})
    if wanted.file == setup.mcp_file:
        servers = _section(table, setup.servers_key)
        if wanted.server:
            _section(servers, SERVER).update(_server(servers[SERVER], commands))
        else:
            servers.pop(SERVER, None)
    table = {key: value for key, value in table.items() if value != {} or before.get(key) == {}}
    if table == before:
        return text
    is_worth_keeping = set(table) - {"version"} or jsonc.comments(text)
    return jsonc.with_value(text if text.strip() else "{}\n", table) if is_worth_keeping else ""


def _table(text: str) -> dict[str, Any]:
    table = jsonc.read(text if text.strip() else "{}")
    if not isinstance(table, dict):
        raise ValueError("it is not a JSON object")
    return table


def _section(table: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(section := table.setdefault(key, {}), dict):
        raise ValueError(f'"{key}" is not an object')
    return section


def _merge_hooks(hooks: dict[str, Any], ours: dict[str, list[Any]]) -> None:
    for event in dict.fromkeys([*hooks, *ours]):
        listed, new = hooks.get(event, []), ours.get(event, [])
        if not isinstance(listed, list):
            if new:
                raise ValueError(f'"{event}" is not a list')
            continue
        # Codex approves a hook by its position, so ours stay where they are, or go last.
        others = _without_ours(listed)
        if len(listed) != len(others) + len(new) or any(entry not in listed for entry in new):
            hooks[event] = others + new
            if not hooks[event]:
                del hooks[event]
        elif not new and others != listed:
            hooks[event] = others


def _without_ours(listed: list[Any]) -> list[Any]:
    kept = []
    for entry in listed:
        if not isinstance(entry, dict):
            kept.append(entry)
        elif isinstance(inner := entry.get("hooks"), list) and inner:
            if rest := _without_ours(inner):
                kept.append(entry | {"hooks": rest})
        elif not _OURS.search(str(entry.get("command"))):
            kept.append(entry)
    return kept


def same(file: str, one: bytes, other: bytes) -> bool:
    """Do two versions of a file differ only in layout, or in sections that hold nothing?"""

    def meaning(data: bytes) -> object:
        text = files.decode(data)
        if not file.endswith(".json"):
            return text.strip()
        table = _table(text)
        if isinstance(table.get("hooks"), dict):
            table["hooks"] = {event: listed for event, listed in table["hooks"].items() if listed}
        said = {key: value for key, value in table.items() if value != {} and key != "version"}
        return said, jsonc.comments(text)

    return meaning(one) == meaning(other)
