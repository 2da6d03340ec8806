"""Tool calls as events. Runtimes have much the same tools, under different names."""

import os
import re
from collections.abc import Iterator

from vault_tools.runtimes import raw
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of
from vault_tools.runtimes.raw import RawEvent

SHELLS = ("bash", "shell", "powershell", "run_shell_command", "exec_command", "shell_command")
_EDITORS = (
    "write", "edit", "multiedit", "notebookedit", "write_file", "replace", "create", "strreplace",
    "delete",
)  # fmt: skip
_PATCHERS = ("apply_patch", "applypatch", "patch")
_PLANNERS = ("todowrite", "write_todos", "update_plan")
_READERS = ("read", "read_file", "readfile", "view")
_FETCHERS = ("webfetch", "web_fetch", "fetch", "open_page")
_PATCH_LINES = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")

# Each suffix costs the end of a turn one more search of its text.
PAGE_SUFFIXES = (".md", ".pdf", ".txt")
_NOT_PROSE = r"(?i)(?:requirements|constraints|cmakelists|robots)[^/]*\.txt"
_URL = r"(?i)https?://[^\s<>\"'`]*[^\s<>\"'`.,;]"
_PRINTERS = ("cat", "sed", "head", "tail", "nl", "pdftotext")
_WRITING = (">", "1>", "&>", "*>", "<<")  # With these redirections, a printer writes a file.
_MAX_PRINTING_CHARS = 2000  # A longer command is not searched for pages.


def events(
    name: str, arguments: object, output: str = "", code: int | None = None
) -> Iterator[RawEvent]:
    """Yield the command, edit or todos of a finished call. `code` is its exit code, if known."""
    name = name.lower()
    args = mapping(arguments)
    if name in SHELLS:
        if args.get("run_in_background") or args.get("is_background") or args.get("isBackground"):
            code = None
        if command := command_of(args):
            yield raw.Command(command, output, code)
    elif code:
        return
    elif name in _EDITORS:
        if path := pick(args, "file_path", "filePath", "path", "notebook_path"):
            yield raw.Edit([path])
    elif name in _PATCHERS:
        patch = pick(args, "command", "patch", "patchText", "input") or text_of(arguments)
        yield raw.Edit(patched_paths(patch))
    elif name in _PLANNERS:
        todos = []
        for row in objects(args.get("todos") or args.get("plan")):
            text = pick(row, "content", "step", "description", "text")
            todos.append((text, pick(row, "status")))
        yield raw.Todos(todos)


def patched_paths(patch: str) -> list[str]:
    """Return the files that a patch in Codex's format adds, changes, moves or deletes."""
    paths = []
    for line in patch.split("\n"):
        if line.startswith(_PATCH_LINES):
            paths.append(line.partition(":")[2].strip())
    return paths


def command_of(args: Json) -> str:
    """Return what a shell tool was asked to run."""
    command = args.get("command") or args.get("cmd")
    if isinstance(command, str):
        return command
    if not isinstance(command, list):
        return ""
    words = [str(word) for word in command]
    if {"-c", "-lc", "-Command"} & set(words):
        return words[-1]
    return " ".join(words)


def exit_code(text: str, label: str) -> tuple[int | None, str]:
    """Return the number after the last `label` in a text, and the text without that line."""
    before, has_label, after = text.rpartition(label)
    code = after[:12].partition("\n")[0].strip(" >")
    if not has_label or not code.lstrip("-").isdecimal():
        return None, text
    lines_before = before.rpartition("\n")[0]
    lines_after = after.partition("\n")[2]
    return int(code), f"{lines_before}\n{lines_after}"


def in_background(events: Iterator[RawEvent], task: str) -> Iterator[RawEvent]:
    """Yield the same events, giving a command the id by which its outcome will come, if any."""
    for event in events:
        if isinstance(event, raw.Command):
            event.task = task
        yield event


def approved_plan(plan: str) -> Iterator[RawEvent]:
    """Yield a request and its plan, for a client that starts a fresh session with the plan."""
    heading = plan.strip().partition("\n")[0]
    yield raw.Prompt(heading.lstrip("# ").removeprefix("Plan:").strip())
    yield raw.Plan(plan)


def answered_question(question: str, answer: str) -> raw.Decision:
    return raw.Decision(f"Asked “{question}”", answer)


def refused(what: str, words: str) -> raw.Decision:
    """Return what the user typed when they refused a command, a tool or "the plan"."""
    return raw.Decision(f"Refused {what}", words)


def reads(name: str, arguments: object) -> Iterator[raw.Read]:
    """Yield the page that a call reads, or the URLs that it fetches.

    No hook is installed for such tools, so only the readers of transcripts ask.
    """
    name = name.lower()
    args = mapping(arguments)
    if name in _READERS:
        path = pick(args, "file_path", "filePath", "path", "absolute_path", "target_file")
        if _is_page(path):
            yield raw.Read(path=path)
    elif name in _FETCHERS:
        for url in re.findall(_URL, pick(args, "url", "prompt")):
            yield raw.Read(url=url)


def reads_through_shell(name: str, arguments: object) -> Iterator[raw.Read]:
    """Yield the pages that a command prints, for a client that has no tool to read files."""
    if name.lower() not in SHELLS:
        return
    args = mapping(arguments)
    command = command_of(args)
    names_a_page = any(suffix in command for suffix in PAGE_SUFFIXES)
    if names_a_page and len(command) <= _MAX_PRINTING_CHARS:
        folder = pick(args, "workdir", "working_directory", "cwd")
        for path in _printed_pages(command):
            yield raw.Read(path=os.path.join(folder, path))


def _printed_pages(command: str) -> Iterator[str]:
    from vault_tools.formats import shell

    steps = shell.steps(shell.without_input(command))
    if steps and steps[-1].has_open_quote:  # The shell has refused it.
        return
    for step in steps:
        if step.program not in _PRINTERS:
            continue
        if any(word.startswith(("-i", "--in-place")) for word in step.words):
            continue
        if any(operator.startswith(_WRITING) for operator, _ in step.redirections):
            continue
        inputs = [target for operator, target in step.redirections if operator == "<"]
        for word in step.words[1:] + inputs:
            if _is_page(word):
                yield os.path.join(step.folder, word)


def _is_page(path: str) -> bool:
    if not path.lower().endswith(PAGE_SUFFIXES):
        return False
    return not re.fullmatch(_NOT_PROSE, os.path.basename(path))
