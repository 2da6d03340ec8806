"""VS Code's agent, which runs Copilot's hooks with tools of its own. Built from documentation."""

from collections.abc import Iterator

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.payload import Json, mapping, objects, pick
from vault_tools.runtimes.raw import RawEvent

_TERMINALS = ("run_in_terminal", "runTerminalCommand")
_EDITORS = (
    "create_file", "createFile", "replace_string_in_file", "multi_replace_string_in_file",
    "insert_edit_into_file", "edit_notebook_file", "editFiles",
)  # fmt: skip
_PLANNER = "manage_todo_list"
TOOLS = (*_TERMINALS, *_EDITORS, _PLANNER)


def has_sent(payload: Json) -> bool:
    in_its_storage = "workspaceStorage" in pick(payload, "transcript_path", "transcriptPath")
    return in_its_storage or "hookEventName" in payload


def tool(name: str, arguments: object, output: str) -> Iterator[RawEvent]:
    args = mapping(arguments)
    if name in _TERMINALS:
        # It names the exit code only when that is not 0, and only in a shell that tells it.
        code, output = tools.exit_code(output, "Command exited with code")
        yield from tools.events("shell", args, output, code)
    elif name in _EDITORS:
        changes = [args, *objects(args.get("replacements"))]
        listed = args["files"] if isinstance(args.get("files"), list) else []
        paths = [*(pick(change, "filePath", "path") for change in changes), *listed]
        yield raw.Edit([path for path in paths if path and isinstance(path, str)])
    elif rows := objects(args.get("todoList")):
        yield raw.Todos([(pick(row, "title"), pick(row, "status")) for row in rows])
