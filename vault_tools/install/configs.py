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
_OUR_COMMAND = re.compile(r"vault-memory\S* hook \w")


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
    """Return a file with exactly our wanted entries. Raises ValueError if it does not parse."""
    if wanted.is_plugin:
        return _plugin(commands) if wanted.hooks else b""
    text = files.decode_exactly(old, wanted.file)
    if wanted.file.endswith(".toml"):
        new = _edited_toml(wanted, text, commands)
    else:
        new = _edited_json(wanted, text, commands)
    if new == text:
        return old
    return files.encode_like(new, old)


def _plugin(commands: Commands) -> bytes:
    return program.script(
        commands.runtime.setup.plugin,
        program=json.dumps(commands.path),
        cannot_start=json.dumps(program.CANNOT_START),
        through_git=json.dumps(through_git(f"hook {commands.runtime.name}")[1:]),
    )


def _server_keys(present: object, commands: Commands) -> dict[str, Any]:
    """Return our keys of the MCP entry. Variables that the user has added to its list stay."""
    ours = commands.server()
    listed = mapping(present).get("env_vars")
    if "env_vars" in ours and isinstance(listed, list):
        lacking = [name for name in ours["env_vars"] if name not in listed]
        ours["env_vars"] = listed + lacking
    return ours


def _edited_toml(wanted: Wanted, text: str, commands: Commands) -> str:
    """Return a TOML file with or without our MCP server, or "" if nothing is left in it."""
    import tomllib

    from vault_tools.formats import toml

    servers_key = wanted.runtime.setup.servers_key
    if wanted.server:
        servers = mapping(tomllib.loads(text).get(servers_key))
        keys = _server_keys(servers.get(SERVER), commands)
        return toml.with_values(text, (servers_key, SERVER), keys)
    rest = toml.without_table(text, servers_key, SERVER)
    return rest if rest.strip() else ""


def _edited_json(wanted: Wanted, text: str, commands: Commands) -> str:
    """Return a JSON file with exactly our wanted entries, or "" if nothing is left in it."""
    setup = wanted.runtime.setup
    before = _table(text)
    table = _table(text)
    if wanted.file == setup.hooks_file:
        if wanted.hooks and setup.hooks_version:
            table.setdefault("version", setup.hooks_version)
        ours = setup.hooks(commands.hook) if wanted.hooks else {}
        _merge_hooks(_section(table, "hooks"), ours)
    if wanted.file == setup.mcp_file:
        servers = _section(table, setup.servers_key)
        if wanted.server:
            server = _section(servers, SERVER)
            server.update(_server_keys(server, commands))
        else:
            servers.pop(SERVER, None)
    for key in list(table):
        if table[key] == {} and before.get(key) != {}:  # We added this section, or emptied it.
            del table[key]
    if table == before:
        return text
    if set(table) <= {"version"} and not jsonc.comments(text):
        return ""
    if not text.strip():
        text = "{}\n"
    return jsonc.with_value(text, table)


def _table(text: str) -> dict[str, Any]:
    if not text.strip():
        return {}
    table = jsonc.read(text)
    if not isinstance(table, dict):
        raise ValueError("it is not a JSON object")
    return table


def _section(table: dict[str, Any], key: str) -> dict[str, Any]:
    """Return the object under a key, which is added if need be."""
    section = table.setdefault(key, {})
    if not isinstance(section, dict):
        raise ValueError(f'"{key}" is not an object')
    return section


def _merge_hooks(hooks: dict[str, Any], ours: dict[str, list[Any]]) -> None:
    """Change a file's hooks so that at each event our entries are exactly those in `ours`."""
    for event in dict.fromkeys([*hooks, *ours]):
        listed = hooks.get(event, [])
        wanted = ours.get(event, [])
        if not isinstance(listed, list):
            if wanted:
                raise ValueError(f'"{event}" is not a list')
            continue
        merged = _without_ours(listed) + wanted
        # Codex approves a hook by its position, so ours stay where they are, or go last.
        is_in_place = len(listed) == len(merged) and all(entry in listed for entry in wanted)
        if merged == listed or (wanted and is_in_place):
            continue
        if merged:
            hooks[event] = merged
        else:
            del hooks[event]


def _without_ours(listed: list[Any]) -> list[Any]:
    """Return the entries that do not call us. A group of entries goes if only ours were in it."""
    kept = []
    for entry in listed:
        if not isinstance(entry, dict):
            kept.append(entry)
            continue
        group = entry.get("hooks")
        if isinstance(group, list) and group:
            others = _without_ours(group)
            if others:
                kept.append(entry | {"hooks": others})
        elif not _OUR_COMMAND.search(str(entry.get("command"))):
            kept.append(entry)
    return kept


def mean_the_same(file: str, one: bytes, other: bytes) -> bool:
    """Return whether two versions of a file differ only in layout, or in empty sections."""
    return _meaning(file, one) == _meaning(file, other)


def _meaning(file: str, data: bytes) -> object:
    text = files.decode(data)
    if not file.endswith(".json"):
        return text.strip()
    table = _table(text)
    table.pop("version", None)
    if isinstance(table.get("hooks"), dict):
        table["hooks"] = {event: listed for event, listed in table["hooks"].items() if listed}
    sections = {key: value for key, value in table.items() if value != {}}
    return sections, jsonc.comments(text)
