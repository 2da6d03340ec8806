"""Putting our entries into an agent's settings file, and taking them out again."""

import json
import re
import shlex
from typing import Any, NamedTuple

from vault_tools import files
from vault_tools.install import program
from vault_tools.runtimes.runtime import Runtime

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


def content(wanted: Wanted, old: bytes, path: str | None) -> bytes:
    """The file with exactly what is wanted. Raises ValueError if it does not parse.

    `path` is the program's, or None for a file that a team shares.
    """
    setup = wanted.runtime.setup
    if setup.plugin and wanted.file == setup.hooks_file:
        plugin = program.script(setup.plugin, program=json.dumps(path or SERVER))
        return plugin if wanted.hooks else b""
    text = files.decode_exactly(old, wanted.file)
    new = _toml(wanted, text, path) if wanted.file.endswith(".toml") else _json(wanted, text, path)
    return old if new == text else (new.replace("\n", "\r\n") if b"\r\n" in old else new).encode()


def is_earlier_plugin(wanted: Wanted, old: bytes, new: bytes) -> bool:
    """It still works if it starts as today's does: that is where it names the program."""
    setup = wanted.runtime.setup
    start, export, _ = new.partition(b"\nexport ")
    return bool(setup.plugin) and wanted.file == setup.hooks_file and old.startswith(start + export)


def _server(runtime: Runtime, path: str | None) -> dict[str, Any]:
    arguments = ["mcp", "--runtime", runtime.name]
    shared = ["sh", "-c", f"exec {program.SHARED} {' '.join(arguments)}"]
    return runtime.setup.server([path, *arguments] if path else shared)


def _toml(wanted: Wanted, text: str, path: str | None) -> str:
    from vault_tools import toml

    servers = wanted.runtime.setup.servers_key
    if wanted.server:
        return toml.with_values(text, (servers, SERVER), _server(wanted.runtime, path))
    rest = toml.without_table(text, servers, SERVER)
    return rest if rest.strip() else ""


def _json(wanted: Wanted, text: str, path: str | None) -> str:
    setup, before, table = wanted.runtime.setup, _table(text), _table(text)
    if wanted.file == setup.hooks_file:
        call = f"{shlex.quote(path) if path else program.SHARED} hook {wanted.runtime.name}"
        if wanted.hooks and setup.hooks_version:
            table.setdefault("version", setup.hooks_version)
        _merge_hooks(_section(table, "hooks"), setup.hooks(call) if wanted.hooks else {})
    if wanted.file == setup.mcp_file:
        servers = _section(table, setup.servers_key)
        if wanted.server:
            _section(servers, SERVER).update(_server(wanted.runtime, path))
        else:
            servers.pop(SERVER, None)
    table = {key: value for key, value in table.items() if value != {} or before.get(key) == {}}
    if table == before:
        return text
    indent = re.search(r'(?m)^[ \t]+(?=")', text)
    dumped = json.dumps(table, indent=indent[0] if indent else 2, ensure_ascii=False)
    return dumped + "\n" if set(table) - {"version"} else ""


def _table(text: str) -> dict[str, Any]:
    table = json.loads(text.strip() or "{}")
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
            kept += [entry | {"hooks": rest}] if (rest := _without_ours(inner)) else []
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
        return {key: value for key, value in table.items() if value != {} and key != "version"}

    return meaning(one) == meaning(other)
