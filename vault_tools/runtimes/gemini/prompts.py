"""Gemini expands a prompt before any hook sees it. This finds what was typed."""

import os
from collections.abc import Iterator

from vault_tools.system import files


def as_typed(prompt: str, folder: str) -> str:
    """Without the files that `@` attached, and with `/name` for a command's template."""
    prompt = prompt.partition("--- Content from referenced")[0]
    for name, template in _commands(folder):
        before, has_arguments, after = template.strip().partition("{{args}}")
        start = before.partition("!{")[0].partition("@{")[0].strip()
        if len(start) >= 12 and start in prompt:
            if has_arguments:
                rest = prompt.partition(before)[2]
                return f"/{name} {rest.partition(after[:20])[0] if after else rest}".strip()
            arguments = prompt.partition(f"\n/{name}")[2]  # It appends the call.
            return f"/{name}{arguments}"
    return prompt


def _commands(folder: str) -> Iterator[tuple[str, str]]:
    for top in (folder, os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")):
        commands = os.path.join(top, ".gemini", "commands")
        for parent, _, names in os.walk(commands):
            for path in (os.path.join(parent, name) for name in names if name.endswith(".toml")):
                name = os.path.relpath(path, commands).removesuffix(".toml").replace(os.sep, ":")
                yield name, _template(path)


def _template(path: str) -> str:
    import tomllib

    try:
        return str(tomllib.loads(files.decode(files.read_span(path, 0, 200_000))).get("prompt", ""))
    except ValueError:
        return ""
