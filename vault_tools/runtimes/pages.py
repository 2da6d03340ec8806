"""Tool calls that read a page or fetch a URL. No hook is installed for them: readers ask here."""

import os
import re
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.payload import Json, mapping, pick

SUFFIXES = (".md", ".pdf", ".txt")  # Each costs the end of a turn one more search of its text.
# What a transcript's line holds if one of its JSON strings ends as a page's name does.
TELLTALES = tuple(f'{suffix}"'.encode() for suffix in SUFFIXES)
MAX_COMMAND_CHARS = 2000
_READERS = ("read", "read_file", "readfile", "view")
_FETCHERS = ("webfetch", "web_fetch", "fetch", "open_page")
_PRINTERS = ("cat", "sed", "head", "tail", "nl", "pdftotext")
_NOT_PRINTING = (">", "1>", "&>", "*>", "<<")  # Redirections, with which a printer writes a file.
_URL = r"(?i)https?://[^\s<>\"'`]*[^\s<>\"'`.,;]"
_NOT_PROSE = r"(?i)(?:requirements|constraints|cmakelists|robots)[^/]*\.txt"


def events(name: str, arguments: object) -> Iterator[raw.Read]:
    name, args = name.lower(), mapping(arguments)
    if name in _READERS:
        path = pick(args, "file_path", "filePath", "path", "absolute_path", "target_file")
        if _is_page(path):
            yield raw.Read(path=path)
    elif name in _FETCHERS:
        for url in re.findall(_URL, pick(args, "url", "prompt")):
            yield raw.Read(url=url)


def printed(name: str, arguments: object) -> Iterator[raw.Read]:
    """For a client that reads files through the shell."""
    args = mapping(arguments)
    command = tools.command_of(args) if name.lower() in tools.SHELLS else ""
    if len(command) <= MAX_COMMAND_CHARS and any(suffix in command for suffix in SUFFIXES):
        yield from (raw.Read(path=path) for path in _printed_pages(command, args))


def _printed_pages(command: str, args: Json) -> Iterator[str]:
    from vault_tools.formats import shell

    steps = shell.steps(shell.without_input(command))
    if steps and steps[-1].has_open_quote:  # The shell has refused it.
        return
    folder = pick(args, "workdir", "working_directory", "cwd")
    for step in steps:
        if step.program not in _PRINTERS:
            continue
        if any(word.startswith(("-i", "--in-place")) for word in step.words):
            continue
        if any(operator.startswith(_NOT_PRINTING) for operator, _ in step.redirections):
            continue
        inputs = [target for operator, target in step.redirections if operator == "<"]
        for word in step.words[1:] + inputs:
            if _is_page(word):
                yield os.path.join(folder, step.folder, word)


def _is_page(path: str) -> bool:
    return path.lower().endswith(SUFFIXES) and not re.fullmatch(_NOT_PROSE, os.path.basename(path))
