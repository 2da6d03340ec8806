"""Codex's `rollout-*.jsonl`. It tells most things twice: as sent to the model, and as shown."""

import re
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools, typed
from vault_tools.runtimes.codex import hooks
from vault_tools.runtimes.payload import Json, mapping, objects, pick, text_of, whole_number
from vault_tools.runtimes.raw import RawEvent
from vault_tools.runtimes.reader import (
    BY_THE_USER,
    Reader,
    Reading,
    Said,
    Signal,
    files_under,
    stopped_by_error,
)

_EXIT = re.compile(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,9})$")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")


class TranscriptReader(Reader):
    copies_sessions = True
    search_terms = (
        b"request_user_input", b'answers\\"', b'"compacted"', b'"open_page"',
        *map(str.encode, tools.PAGE_SUFFIXES),
    )  # fmt: skip

    def __init__(self, path: str) -> None:
        super().__init__(path)
        # What the model gets in the user's name includes much that the user never typed. So it
        # counts only in a transcript that shows no prompts, and only the last before a reply.
        self.shows_prompts = False
        self.sent_prompt: list[RawEvent] = []
        self.first_session = ""  # Of those that this one was forked from.
        self.prompt_count = 0

    @staticmethod
    def stored() -> Iterator[str]:
        patterns = ("sessions/*/*/*/*.jsonl", "archived_sessions/*.jsonl")
        return files_under("CODEX_HOME", "~/.codex", *patterns)

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session_meta" and "payload" in record

    def read(self, record: Json) -> Reading:
        kind = record.get("type")
        payload = mapping(record.get("payload"))
        self.at(record.get("timestamp"))
        if kind == "session_meta":
            self._read_header(payload)
        elif kind == "turn_context":
            self.cwd = pick(payload, "cwd") or self.cwd
        elif kind == "compacted":
            yield raw.Summary(pick(payload, "message"))
        elif kind == "event_msg":
            yield from self._shown(payload)
        elif kind == "response_item":
            yield from self._sent(payload)

    def finish(self) -> Iterator[RawEvent]:
        return self._release_sent_prompt()

    def _release_sent_prompt(self) -> Iterator[RawEvent]:
        events = self.sent_prompt
        self.sent_prompt = []
        yield from events

    def _read_header(self, header: Json) -> None:
        """Read the file's own header, which comes first, or that of a session that it forks."""
        self.first_session = pick(header, "forked_from_id", "id")
        self.cwd = pick(header, "cwd") or self.cwd
        if self.session:
            return
        self.session = pick(header, "id", "session_id")
        self.branch = pick(mapping(header.get("git")), "branch")
        sources = [*mapping(header.get("source")), header.get("thread_source")]
        self.subagent = "subagent" in sources
        self.scripted = header.get("originator") == "codex_exec"

    def _shown(self, payload: Json) -> Reading:
        """Yield the items of something that the user was shown."""
        item = mapping(payload.get("item")) or payload
        kind = payload.get("type")
        if kind == "item_completed":
            kind = item.get("type")
        text = pick(item, "message", "last_agent_message") or text_of(item.get("content"))
        if kind in ("UserMessage", "user_message"):
            self.shows_prompts = True
            self.sent_prompt = []
            yield from self._prompt(text)
        elif kind in ("AgentMessage", "agent_message"):
            yield from self._agent_message(text, item)
        elif kind == "task_complete":
            yield from self._agent_message(text, item)
            yield stopped_by_error(str(item["error"])) if item.get("error") else Signal.DONE
        elif kind == "Plan":
            yield Said(pick(item, "text"))
        elif kind == "turn_aborted":
            yield BY_THE_USER
        elif kind == "error":
            yield stopped_by_error(str(item))
        elif kind in ("CommandExecution", "FileChange"):
            yield from self._shown_call(item, is_command=kind == "CommandExecution")

    def _shown_call(self, item: Json, *, is_command: bool) -> Reading:
        yield from self._release_sent_prompt()
        self.calls.pop(pick(item, "id"), None)
        status = item.get("status", "completed")
        if is_command and status != "declined":
            code = whole_number(item.get("exit_code"))
            yield from tools.events("shell", item, pick(item, "aggregated_output"), code)
            yield from tools.reads_through_shell("shell", item)
        elif status == "completed":
            yield raw.Edit(list(mapping(item.get("changes"))))

    def _sent(self, item: Json) -> Reading:
        """Yield the items of something that was sent to the model, or by it."""
        kind = pick(item, "type")
        call = pick(item, "call_id")
        if kind == "message" and item.get("role") == "user" and not self.shows_prompts:
            if text := _typed_text(item):
                self.sent_prompt = list(self._prompt(text))
                self.sent_prompt[0].time = self.time
        elif kind == "message" and item.get("role") == "assistant":
            yield from self._agent_message(text_of(item.get("content")), item)
        elif kind in _CALLS:
            yield from self._release_sent_prompt()
            name = pick(item, "name") or "shell"
            arguments = item.get("arguments") or item.get("input") or item.get("action")
            self.hold_call(call, name, arguments)
            yield Signal.WORKING
            yield from tools.reads_through_shell(name, arguments)
        elif kind == "web_search_call":
            yield from self._release_sent_prompt()
            action = mapping(item.get("action"))
            yield from tools.reads(pick(action, "type"), action)
        elif kind.endswith("_call_output") and call in self.calls:
            name, arguments = self.calls.pop(call)
            yield from _tool_result(name, arguments, text_of(item.get("output")))

    def _agent_message(self, text: str, item: Json) -> Reading:
        yield from self._release_sent_prompt()
        for call, (name, arguments) in list(self.calls.items()):
            if name == "apply_patch":  # Its result has not come.
                del self.calls[call]
                yield from tools.events(name, arguments)
        if "<proposed_plan>" not in text:  # The plan also comes as an item of its own.
            yield Said(text)
        if item.get("phase") == "commentary":
            yield Signal.WORKING

    def _prompt(self, text: str) -> Iterator[RawEvent]:
        self.prompt_count += 1
        for event in hooks.prompt(text):
            if isinstance(event, raw.Prompt):
                # A fork replays its parent's requests under new times, but in the same order.
                event.origin = f"{self.first_session}/{self.prompt_count}"
            yield event


def _typed_text(message: Json) -> str:
    """Return what the user typed of a message that was sent in their name."""
    texts = []
    for block in objects(message.get("content")):
        text = typed.own_words(pick(block, "text"))
        if not re.match(r"</?(skill|image)\b", text):
            texts.append(text)
    return "\n".join(texts)


def _tool_result(name: str, arguments: object, output: str) -> Reading:
    if name == "request_user_input":
        return _answers(mapping(arguments), mapping(mapping(output).get("answers")))
    command = mapping(arguments).get("command")
    if isinstance(command, list) and command[:1] == ["apply_patch"]:
        name = "apply_patch"
        arguments = command[-1]
    code, output = _exit_code_and_output(name, output)
    return tools.events(name, arguments, output, code)


def _exit_code_and_output(name: str, result: str) -> tuple[int | None, str]:
    """Split a tool's result, which is either JSON or a text with a header."""
    if fields := mapping(result):
        metadata = mapping(fields.get("metadata"))
        return whole_number(metadata.get("exit_code")), pick(fields, "output")
    header, has_body, body = result.partition("Output:\n")
    output = body if has_body else result
    if stated := _EXIT.search(header[:1000]):
        return int(stated[1]), output
    if name == "apply_patch" and "Success" not in result:
        return 1, output
    return None, output


def _answers(arguments: Json, answers: Json) -> Iterator[raw.Decision]:
    for question in objects(arguments.get("questions")):
        choices = mapping(answers.get(pick(question, "id"))).get("answers")
        if choices:
            words = "; ".join(str(choice).removeprefix("user_note: ") for choice in choices)
            yield tools.answered_question(pick(question, "question"), words)
