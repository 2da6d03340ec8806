"""What the model was told of a command: by the tool itself, or by a script that called it."""

import json
import re
from typing import NamedTuple

from vault_tools.runtimes.payload import Json, mapping, pick, whole_number

_EXITED = re.compile(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,9})$")
_RUNNING = re.compile(r"(?m)^Process running with session ID (\d+)$")
# A script words these as it likes: `exit=1`, `EXIT_CODE: 1`, `[session 4711]`.
_PRINTED_CODE = re.compile(r"(?im)^\W{0,4}exit(?:[ _]?code)?[ :=\"]{1,3}(-?\d{1,9})\b.{0,40}$")
_PRINTED_PROCESS = re.compile(r"(?im)^\W{0,4}session(?:[ _]?id)?[ :=\"]{1,3}(\d{1,9})\b.{0,40}$")


class Result(NamedTuple):
    """With neither a code nor a process, it does not tell whether the command has ended."""

    output: str = ""
    code: int | None = None
    process: str = ""  # Codex's id for it, if it is still running.


def of_tool(told: str) -> Result:
    """Read a tool's own result, which is either JSON or a text with a header."""
    if fields := mapping(told):
        return _from_fields(mapping(fields.get("metadata")) | fields)
    header, has_body, body = told.partition("Output:\n")
    exited = _EXITED.search(header[:1000])
    running = _RUNNING.search(header[:1000])
    return Result(
        body if has_body else told,
        int(exited[1]) if exited else None,
        running[1] if running else "",
    )


def of_script(source: str, printed: list[str], count: int) -> list[Result]:
    """Return the result of each of a script's commands, from the texts that it printed.

    A command's result is left empty unless it is clear which texts are its own.
    """
    whole = []
    for text in printed:
        whole += _whole_results(text)
    if len(whole) == count:
        return whole
    texts: list[str] = []
    for text in printed:
        is_footnote = _PRINTED_PROCESS.fullmatch(text) and texts  # Only some commands have one.
        if is_footnote:
            texts[-1] += f"\n{text}"
        else:
            texts.append(text)
    if not count or whole or len(texts) % count:
        return [Result()] * count
    share = len(texts) // count
    results = []
    for index in range(count):
        own = texts[index * share : (index + 1) * share]
        results.append(_from_text(source, "\n".join(own)))
    return results


def _whole_results(text: str) -> list[Result]:
    """Return the results in a text, if a script printed one or a list of them as JSON."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return []
    results = []
    for item in value if isinstance(value, list) else [value]:
        fields = mapping(item)
        fields = mapping(fields.get("value")) or fields  # As `Promise.allSettled` wraps it.
        if "output" in fields and fields.keys() & {"exit_code", "session_id", "wall_time_seconds"}:
            results.append(_from_fields(fields))
    return results


def _from_fields(fields: Json) -> Result:
    process = whole_number(fields.get("session_id")) or ""
    return Result(pick(fields, "output"), whole_number(fields.get("exit_code")), str(process))


def _from_text(source: str, text: str) -> Result:
    """Read a command's output, and the code or the process if its script printed that too."""
    codes = _PRINTED_CODE.findall(text) if "exit_code" in source else []
    processes = _PRINTED_PROCESS.findall(text) if ".session_id" in source else []
    if codes:
        return Result(_PRINTED_CODE.sub("", text), code=int(codes[-1]))
    if processes:
        return Result(_PRINTED_PROCESS.sub("", text), process=processes[-1])
    return Result(text)
