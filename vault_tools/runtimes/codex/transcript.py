"""Codex's `rollout-*.jsonl`. It tells most things twice: as sent to the model, and as shown."""

import re
from collections.abc import Iterator

from vault_tools.runtimes import pages, raw, tools, typed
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
    telltales = (
        b"request_user_input", b'answers\\"', b'"compacted"', b'"open_page"',
        *map(str.encode, pages.SUFFIXES),
    )  # fmt: skip

    def __init__(self, path: str) -> None:
        super().__init__(path)
        # What the model gets in the user's name includes much that the user never typed. So it
        # counts only in a transcript that shows no prompts, and only the last before a reply.
        self.shows_prompts = False
        self.sent: list[RawEvent] = []
        self.first_session, self.prompts = "", 0  # Of those that this one was forked from.

    @staticmethod
    def stored() -> Iterator[str]:
        patterns = ("sessions/*/*/*/*.jsonl", "archived_sessions/*.jsonl")
        return files_under("CODEX_HOME", "~/.codex", *patterns)

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session_meta" and "payload" in record

    def read(self, record: Json) -> Reading:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        self.at(record.get("timestamp"))
        if kind == "session_meta" and not self.session:
            self.session = pick(payload, "id", "session_id")
            self.branch = pick(mapping(payload.get("git")), "branch")
            self.subagent = "subagent" in (
                *mapping(payload.get("source")),
                payload.get("thread_source"),
            )
            self.scripted = payload.get("originator") == "codex_exec"
        if kind == "session_meta":
            self.first_session = pick(payload, "forked_from_id", "id")
        if kind == "compacted":
            yield raw.Summary(pick(payload, "message"))
        elif kind in ("session_meta", "turn_context"):
            self.cwd = pick(payload, "cwd") or self.cwd
        elif kind == "event_msg":
            yield from self._shown(mapping(payload.get("item")) or payload, payload.get("type"))
        elif kind == "response_item":
            yield from self._sent(payload)

    def finish(self) -> Iterator[RawEvent]:
        sent, self.sent = self.sent, []
        yield from sent

    def _shown(self, item: Json, news: object) -> Reading:
        kind = item.get("type") if news == "item_completed" else news
        text = pick(item, "message", "last_agent_message") or text_of(item.get("content"))
        if kind in ("UserMessage", "user_message"):
            self.shows_prompts, self.sent = True, []
            yield from self._prompt(text)
        elif kind in ("AgentMessage", "agent_message", "task_complete"):
            yield from self._said(text, item)
            if kind == "task_complete":
                yield stopped_by_error(str(item["error"])) if item.get("error") else Signal.DONE
        elif kind == "Plan":
            yield Said(pick(item, "text"))
        elif kind in ("turn_aborted", "error"):
            yield BY_THE_USER if kind == "turn_aborted" else stopped_by_error(str(item))
        elif kind in ("CommandExecution", "FileChange"):
            yield from self.finish()
            self.calls.pop(pick(item, "id"), None)
            if kind == "CommandExecution" and item.get("status") != "declined":
                code = whole_number(item.get("exit_code"))
                yield from tools.events("shell", item, pick(item, "aggregated_output"), code)
                yield from pages.printed("shell", item)
            elif item.get("status", "completed") == "completed":
                yield raw.Edit(list(mapping(item.get("changes"))))

    def _sent(self, item: Json) -> Reading:
        kind, call = pick(item, "type"), pick(item, "call_id")
        if kind == "message" and item.get("role") == "user" and not self.shows_prompts:
            blocks = (typed.own_words(pick(b, "text")) for b in objects(item.get("content")))
            if text := "\n".join(b for b in blocks if not re.match(r"</?(skill|image)\b", b)):
                self.sent = list(self._prompt(text))
                self.sent[0].time = self.time
        elif kind == "message" and item.get("role") == "assistant":
            yield from self._said(text_of(item.get("content")), item)
        elif kind in _CALLS:
            yield from self.finish()
            arguments = item.get("arguments") or item.get("input") or item.get("action")
            self.hold_call(call, pick(item, "name") or "shell", arguments)
            yield Signal.WORKING
            yield from pages.printed(pick(item, "name") or "shell", arguments)
        elif kind == "web_search_call":
            yield from self.finish()
            yield from pages.events(pick(mapping(item.get("action")), "type"), item.get("action"))
        elif kind.endswith("_call_output") and call in self.calls:
            yield from _result(*self.calls.pop(call), text_of(item.get("output")))

    def _said(self, text: str, item: Json) -> Reading:
        yield from self.finish()
        for call in [call for call, (name, _) in self.calls.items() if name == "apply_patch"]:
            yield from tools.events(*self.calls.pop(call))
        if "<proposed_plan>" not in text:  # The plan also comes as an item of its own.
            yield Said(text)
        if item.get("phase") == "commentary":
            yield Signal.WORKING

    def _prompt(self, text: str) -> Iterator[RawEvent]:
        """A fork replays its parent's requests under new times, but in the same order."""
        self.prompts += 1
        for event in hooks.prompt(text):
            if isinstance(event, raw.Prompt):
                event.origin = f"{self.first_session}/{self.prompts}"
            yield event


def _answers(asked: Json, answers: Json) -> Iterator[raw.Decision]:
    for question in objects(asked.get("questions")):
        if chosen := mapping(answers.get(pick(question, "id"))).get("answers"):
            words = "; ".join(str(one).removeprefix("user_note: ") for one in chosen)
            yield raw.Decision(f"Asked “{pick(question, 'question')}”", words)


def _result(name: str, arguments: object, output: str) -> Reading:
    if name == "request_user_input":
        return _answers(mapping(arguments), mapping(mapping(output).get("answers")))
    command = mapping(arguments).get("command")
    if isinstance(command, list) and command[:1] == ["apply_patch"]:
        name, arguments = "apply_patch", command[-1]
    if wrapped := mapping(output):
        code, output = mapping(wrapped.get("metadata")).get("exit_code"), pick(wrapped, "output")
    else:
        header, has_body, body = output.partition("Output:\n")
        if told := _EXIT.search(header[:1000]):
            code = int(told[1])
        else:
            code = 1 if name == "apply_patch" and "Success" not in output else None
        output = body if has_body else output
    return tools.events(name, arguments, output, whole_number(code))
