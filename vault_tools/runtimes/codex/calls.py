"""The tool calls in a rollout, as commands, edits, todos and answers.

One command may be told of in three ways: by its call's result; by the result of a later call that
polls it, if it was slow; and, in some versions, by a record of its end. The first to tell of its
end gives the one event for it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import unquote

from vault_tools.runtimes import raw, tools
from vault_tools.runtimes.codex import branch, results, script, shell
from vault_tools.runtimes.codex.results import Result
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of, whole_number
from vault_tools.runtimes.reader import MAX_CALLS, Reader, Reading, Refusal

T = TypeVar("T")

OUTPUT_CHARS = 1_000_000  # The most that is held of a running command's output.
_POLL = "write_stdin"
_CONTROL_C = "\x03"
_REJECTED = ("exec command rejected by user", "patch rejected by user")
_IN_A_SCRIPT = "exec-"  # How the id of a call starts that a script made.


@dataclass
class _Process:
    """A command that has outlived its call."""

    arguments: Json
    time: str  # When it was last heard from.
    output: str = ""
    is_told: bool = False  # An event has given all that is known of it.
    may_have_ended: bool = False  # A script polled it, and printed only its output.
    is_interrupted: bool = False
    is_settled: bool = False  # Its end has been told, or it was run again and that run counts.

    def runs(self, arguments: Json) -> bool:
        return tools.command_of(self.arguments) == tools.command_of(arguments)


@dataclass
class _Script:
    """A call of the `exec` tool. If it is slow, it gets a cell, for which the model waits."""

    source: str
    calls: list[tuple[str, object]]
    printed: list[str] = field(default_factory=list)


class Calls:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.processes: dict[str, _Process] = {}
        self.ended: dict[str, None] = {}  # The latest calls whose result told of their end.
        self.cells: dict[str, _Script] = {}
        # Where a script's commands or patches have records of their own, those say more.
        self.records_commands = False
        self.records_patches = False

    def start(self, item: Json) -> Reading:
        """Keep a call until its result comes, and yield the pages that it reads."""
        name = _plain_name(pick(item, "name")) or "shell"
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        calls = [(name, arguments)]
        if name == "exec":
            source = pick(mapping(arguments), "code") or text_of(arguments)
            calls = [(_plain_name(tool), given) for tool, given in script.calls(source)]
            arguments = _Script(source, calls)
        call = pick(item, "call_id")
        self.ended.pop(call, None)  # Some models use an id again.
        self.reader.hold_call(call, name, arguments)
        for tool, given in calls:
            # What a command has printed so far tells of the files as they were before a patch.
            if tool == "apply_patch":
                yield from self.unfinished()
            elif tool not in (_POLL, "wait"):
                yield from self.unfinished(only_if_ended=True)
            yield from tools.reads_through_shell(tool, given)

    def result(self, item: Json) -> Reading:
        """Yield what a call did, now that its result has come."""
        call = pick(item, "call_id")
        name, arguments = self.reader.calls.pop(call, ("", None))
        output = item.get("output")
        told = text_of(output) or pick(mapping(output), "content")
        if name == "wait":
            arguments = self.cells.pop(str(mapping(arguments).get("cell_id")), None)
        if isinstance(arguments, _Script):
            texts = [pick(block, "text") for block in objects(output)]
            yield from self._script_result(arguments, texts or [told])
        elif name == "request_user_input":
            yield from _answers(mapping(arguments), mapping(mapping(told).get("answers")))
        elif name and told.startswith(_REJECTED):
            yield self._refusal(mapping(arguments))
        elif name:
            result = results.of_tool(told)
            if not result.process:
                _keep(self.ended, call, None)
            if name != "apply_patch" or result.code is not None or "Success" in told:
                yield from self._finished_call(name, arguments, result)

    def command_ended(self, record: Json) -> Reading:
        """Yield a command from the record of its end."""
        call = pick(record, "call_id", "id")
        is_of_a_poll = record.get("source") == "unified_exec_interaction"
        if is_of_a_poll or call in self.ended:
            return
        self.reader.calls.pop(call, None)
        self.records_commands |= call.startswith(_IN_A_SCRIPT)
        arguments = {"command": record.get("command"), "cwd": _as_path(pick(record, "cwd"))}
        if record.get("status") == "declined":
            yield self._refusal(arguments)
            return
        code = whole_number(record.get("exit_code"))
        output = pick(record, "aggregated_output") or pick(record, "formatted_output")
        process = self.processes.get(str(record.get("process_id")))
        if process and process.runs(arguments):  # Else its id has been used again.
            yield from self._slow_command(process, output or process.output, code)
        else:
            yield from self._command(arguments, output, code)
        yield from tools.reads_through_shell("shell", arguments)

    def patch_ended(self, record: Json) -> Reading:
        """Yield an edit from the record of a patch."""
        call = pick(record, "call_id", "id")
        if call in self.ended:
            return
        self.reader.calls.pop(call, None)
        self.records_patches |= call.startswith(_IN_A_SCRIPT)
        status = record.get("status", "completed")
        if status == "declined":
            yield self._refusal({})
        elif status == "completed" and record.get("success") is not False:
            paths = []
            for path, change in mapping(record.get("changes")).items():
                paths += [path, pick(mapping(change), "move_path")]
            yield raw.Edit([path for path in paths if path])

    def patches_without_result(self) -> Reading:
        """Yield the patches that the model has moved on from. Some versions log no result."""
        for call, (name, arguments) in list(self.reader.calls.items()):
            if name == "apply_patch":
                del self.reader.calls[call]
                yield from tools.events(name, arguments)

    def unfinished(self, *, only_if_ended: bool = False) -> Iterator[raw.RawEvent]:
        """Yield the commands whose end has not been told, with what they have printed so far."""
        for name, process in self.processes.items():
            if process.is_told or process.is_settled:
                continue
            if only_if_ended and not process.may_have_ended:
                continue
            process.is_told = True
            for event in self._command(process.arguments, process.output, None):
                event.time = process.time
                if isinstance(event, raw.Command) and not process.may_have_ended:
                    event.task = name
                yield event

    def _script_result(self, running: _Script, texts: list[str]) -> Reading:
        header, _, first_text = texts[0].partition("Output:\n")
        if first_text:
            running.printed.append(first_text)
        running.printed += texts[1:]
        if cell := re.match(r"Script running with cell ID (\S+)", header):
            _keep(self.cells, cell[1], running)
        elif header.startswith("Script completed"):
            yield from self._script_calls(running, running.calls)
        elif header.startswith("Script failed") and len(running.printed) > 1:
            # Its error is the last text. Of its calls, only the first is sure to have been made.
            running.printed.pop()
            yield from self._script_calls(running, running.calls[:1])

    def _script_calls(self, ended: _Script, calls: list[tuple[str, object]]) -> Reading:
        count = sum(_runs_or_polls(name) for name, _ in calls)
        printed = [text for text in ended.printed if text != "{}"]  # A patch or a plan gives that.
        told = iter(results.of_script(ended.source, printed, count))
        for name, arguments in calls:
            if _runs_or_polls(name):
                result = next(told)
                if not self.records_commands:
                    yield from self._finished_call(name, arguments, result)
            elif name == "request_user_input":
                for text in printed:
                    yield from _answers(mapping(arguments), mapping(mapping(text).get("answers")))
            elif name == "apply_patch":
                if not self.records_patches:
                    yield from tools.events(name, arguments)
            elif mapping(arguments).get("plan") is not None:  # Else the list was computed.
                yield from tools.events(name, arguments)

    def _finished_call(self, name: str, arguments: object, result: Result) -> Reading:
        fields = mapping(arguments)
        if name == _POLL:
            yield from self._poll(fields, result)
        elif name not in tools.SHELLS:
            yield from tools.events(name, arguments, result.output, result.code)
        else:
            for earlier in self.processes.values():
                if earlier.runs(fields):
                    earlier.is_settled = True
            if result.process:
                started = _Process(fields, self.reader.time, result.output)
                _keep(self.processes, result.process, started)
            else:
                yield from self._command(fields, result.output, result.code)

    def _poll(self, arguments: Json, result: Result) -> Reading:
        process = self.processes.get(str(arguments.get("session_id")))
        if not process or process.is_settled:
            return
        process.time = self.reader.time
        process.output = (process.output + result.output)[-OUTPUT_CHARS:]
        process.is_interrupted |= _CONTROL_C in pick(arguments, "chars")
        if result.code is not None:
            yield from self._slow_command(process, process.output, result.code)
        elif not result.process:
            process.may_have_ended = True
            if result.output.strip():
                process.is_told = False

    def _slow_command(self, process: _Process, output: str, code: int | None) -> Reading:
        """Yield a slow command that has ended. The code of one that was stopped means nothing."""
        was_stopped = process.is_interrupted or (code or 0) < 0
        is_news = not process.is_settled and not (was_stopped and process.is_told)
        process.is_settled = True
        process.output = ""
        if is_news:
            yield from self._command(process.arguments, output, None if was_stopped else code)

    def _command(self, arguments: Json, output: str, code: int | None) -> Iterator[raw.RawEvent]:
        """Yield a command's events, and follow it to the branch that it leaves checked out."""
        reader = self.reader
        yield from shell.events(arguments, output, code)
        folder = shell.folder_of(arguments).replace("\\", "/").rstrip("/")
        if folder not in ("", ".", reader.cwd.replace("\\", "/")):
            return  # It may be in another repository.
        command = tools.command_of(arguments)
        new_name = branch.renamed_by(command, output, code)
        if new_name and reader.branch:
            yield raw.Rename(reader.branch, new_name)
        reader.branch = new_name or branch.shown_by(command, output, code) or reader.branch

    def _refusal(self, arguments: Json) -> Refusal:
        first_line = tools.command_of(arguments).partition("\n")[0]
        is_patch = not first_line or "apply_patch" in first_line
        return Refusal("a patch" if is_patch else first_line, self.reader.time)


def _plain_name(tool: str) -> str:
    """Return the usual name of a tool that scripts or old versions call by another."""
    return tool.removeprefix("message_user__").replace("container.exec", "shell")


def _runs_or_polls(tool: str) -> bool:
    return tool == _POLL or tool in tools.SHELLS


def _keep(held: dict[str, T], name: str, value: T) -> None:
    """Hold a value, in place of the oldest if there are too many. Some are never asked for."""
    held[name] = value
    if len(held) > MAX_CALLS:
        del held[next(iter(held))]


def _as_path(folder: str) -> str:
    """Return a folder that may be written as a URL."""
    if not folder.startswith("file://"):
        return folder
    return re.sub("^/(?=[A-Za-z]:)", "", unquote(folder.removeprefix("file://")))


def _answers(arguments: Json, answers: Json) -> Iterator[raw.Decision]:
    for question in objects(arguments.get("questions")):
        choices = mapping(answers.get(pick(question, "id"))).get("answers")
        if choices:
            words = "; ".join(str(choice).removeprefix("user_note: ") for choice in choices)
            yield tools.answered_question(pick(question, "question"), words)
