"""Tool calls as events. Runtimes differ in their tools' names more than in substance."""

from collections.abc import Iterator

from vault_tools.runtimes import raw
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of
from vault_tools.runtimes.raw import RawEvent

SHELLS = ("bash", "shell", "powershell", "run_shell_command", "exec_command", "shell_command")
_EDITORS = (
    "write", "edit", "multiedit", "notebookedit", "write_file", "replace", "create", "strreplace",
    "delete",
)  # fmt: skip
_PATCHERS = ("apply_patch", "patch")
_PLANNERS = ("todowrite", "write_todos", "update_plan")
_PATCH_LINES = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def exit_code(text: str, label: str) -> tuple[int | None, str]:
    """(the number after the last `label`, the text without that line)."""
    before, labelled, after = text.rpartition(label)
    code = after[:12].partition("\n")[0].strip(" >")
    if not labelled or not code.lstrip("-").isdecimal():
        return None, text
    return int(code), before.rpartition("\n")[0] + "\n" + after.partition("\n")[2]


def in_background(events: Iterator[RawEvent], task: str) -> Iterator[RawEvent]:
    """The same events, with the id by which the command's outcome will come, if there is one."""
    for event in events:
        if isinstance(event, raw.Command):
            event.task = task
        yield event


def approved_plan(plan: str) -> Iterator[RawEvent]:
    """For a client that starts a fresh session with the plan as its prompt."""
    title = plan.strip().partition("\n")[0].lstrip("# ").removeprefix("Plan:").strip()
    yield raw.Prompt(title)
    yield raw.Plan(plan)


def command_of(args: Json) -> str:
    """What a shell tool was asked to run."""
    command = args.get("command") or args.get("cmd")
    if isinstance(command, list):
        words = list(map(str, command))
        command = words[-1] if {"-c", "-lc", "-Command"} & set(words) else " ".join(words)
    return command if isinstance(command, str) else ""


def events(
    name: str, arguments: object, output: str = "", code: int | None = None
) -> Iterator[RawEvent]:
    """What a finished call means to memory. `code` is its exit code, where that is known."""
    name, args = name.lower(), mapping(arguments)
    if name in SHELLS:
        if command := command_of(args):
            detached = any(map(args.get, ("run_in_background", "is_background", "isBackground")))
            yield raw.Command(command, output, None if detached else code)
    elif code:
        return
    elif name in _EDITORS:
        if path := pick(args, "file_path", "filePath", "path", "notebook_path"):
            yield raw.Edit([path])
    elif name in _PATCHERS:
        patch = pick(args, "command", "patch", "patchText", "input") or text_of(arguments)
        lines = (line for line in patch.split("\n") if line.startswith(_PATCH_LINES))
        yield raw.Edit([line.partition(":")[2].strip() for line in lines])
    elif name in _PLANNERS:
        rows = objects(args.get("todos") or args.get("plan"))
        names = ("content", "step", "description", "text")
        yield raw.Todos([(pick(row, *names), pick(row, "status")) for row in rows])
