"""Codex's `rollout-*.jsonl`. It tells most things twice: as sent to the model, and as shown.

The oldest rollouts hold only what was sent, after a header with no type. Those of the first
releases are one JSON document.
"""

import re
from collections.abc import Iterator

from vault_tools.runtimes import raw, tools, typed
from vault_tools.runtimes.codex import hooks, kinds
from vault_tools.runtimes.codex.calls import Calls
from vault_tools.runtimes.codex.directives import without_directives
from vault_tools.runtimes.payload import Json, mapping, objects, parse, pick, text_of, whole_number
from vault_tools.runtimes.raw import RawEvent
from vault_tools.runtimes.reader import (
    BY_THE_USER,
    RECOGNISED_CHARS,
    Reader,
    Reading,
    Said,
    Signal,
    files_under,
    stopped_by_error,
)
from vault_tools.system import files

_STORED = ("sessions/*/*/*/*.jsonl", "archived_sessions/*.jsonl", "sessions/rollout-*.json*")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_WRAPPED = ("session_meta", "turn_context", "event_msg", "response_item")
# Where the oldest rollouts name their folder: in what the model is told, or else in its commands.
_FOLDER = (
    r'(?:<cwd>|Current working directory: |workdir\\": ?\\")(?=/|[A-Za-z]:)((?:[^"<\\]|\\\\)+)'
)


class TranscriptReader(Reader):
    unknown_in = staticmethod(kinds.unknown_in)
    copies_sessions = True
    hooks_miss_work = True
    names_branch_once = True
    search_terms = (
        b'_call"', b'_call_output"', b'"CommandExecution"', b'"exec_command_end"', b'"FileChange"',
        b'"patch_apply_end"', b'"compacted"',
    )  # fmt: skip

    def __init__(self, path: str) -> None:
        super().__init__(path)
        # What the model gets in the user's name includes much that the user never typed. So it
        # counts only in a transcript that shows no prompts, and only the last before a reply.
        self.shows_prompts = False
        self.sent_prompt: list[RawEvent] = []
        self.first_session = ""  # Of those that this one was forked from.
        self.prompt_count = 0
        self.tool_calls = Calls(self)
        self.turns: list[list[str]] = []  # Each is a request, then the last thing that was said.
        self.rewound: list[str] = []  # The texts of the turns that the user has just taken back.

    @staticmethod
    def stored() -> Iterator[str]:
        return files_under("CODEX_HOME", "~/.codex", *_STORED)

    @staticmethod
    def recognises(record: Json) -> bool:
        is_wrapped = record.get("type") in _WRAPPED and "payload" in record
        return is_wrapped or record.get("record_type") == "state" or bool(_old_header(record))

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
        elif header := _old_header(record):
            self._read_header(header)
            self.at(header.get("timestamp"))
            self.cwd = self.cwd or _old_folder(self.path)
        elif not payload:
            yield from self._sent(record)

    def finish(self) -> Iterator[RawEvent]:
        yield from self.tool_calls.unfinished()
        yield from self._release_sent_prompt()

    def _release_sent_prompt(self) -> Iterator[RawEvent]:
        events = self.sent_prompt
        self.sent_prompt = []
        yield from events

    def _drop_sent_prompt(self) -> None:
        if self.sent_prompt:
            del self.turns[-1:]
        self.sent_prompt = []

    def _read_header(self, header: Json) -> None:
        """Read the file's own header, which comes first, or that of a session that it forks.

        The desktop app writes its own again, with the branch as it is by then.
        """
        self.first_session = pick(header, "forked_from_id", "id")
        self.cwd = pick(header, "cwd") or self.cwd
        session = pick(header, "id", "session_id")
        if not self.session:
            self.session = session
            sources = [*mapping(header.get("source")), header.get("thread_source")]
            self.subagent = "subagent" in sources
            self.scripted = header.get("originator") == "codex_exec"
        if session == self.session:
            self.branch = pick(mapping(header.get("git")), "branch") or self.branch

    def _shown(self, payload: Json) -> Reading:
        """Yield the items of something that the user was shown."""
        item = mapping(payload.get("item")) or payload
        kind = payload.get("type")
        if kind == "item_completed":
            kind = item.get("type")
        text = pick(item, "message", "last_agent_message") or text_of(item.get("content"))
        if kind in ("UserMessage", "user_message"):
            self.shows_prompts = True
            self._drop_sent_prompt()
            yield from self._prompt(text)
        elif kind in ("AgentMessage", "agent_message"):
            yield from self._agent_message(text, item)
        elif kind in ("task_complete", "turn_complete"):
            yield from self.tool_calls.unfinished()
            yield from self._agent_message(text, item)
            yield stopped_by_error(str(item["error"])) if item.get("error") else Signal.DONE
        elif kind == "Plan":
            yield Said(without_directives(pick(item, "text")))
        elif kind == "turn_aborted":
            yield from self.tool_calls.unfinished()
            yield BY_THE_USER
        elif kind == "thread_rolled_back":
            self._roll_back(whole_number(item.get("num_turns")) or 0)
        elif kind == "error":
            yield stopped_by_error(str(item))
        elif kind in ("CommandExecution", "exec_command_end"):
            yield from self._release_sent_prompt()
            yield from self.tool_calls.command_ended(item)
        elif kind in ("FileChange", "patch_apply_end"):
            yield from self._release_sent_prompt()
            yield from self.tool_calls.patch_ended(item)

    def _roll_back(self, count: int) -> None:
        for _ in range(min(count, len(self.turns))):
            self.rewound[:0] = self.turns.pop()

    def _sent(self, item: Json) -> Reading:
        """Yield the items of something that was sent to the model, or by it."""
        kind = pick(item, "type")
        is_user_message = kind == "message" and item.get("role") == "user"
        if is_user_message and typed.is_wake_up(text_of(item.get("content"))):
            yield raw.Wake()
        elif is_user_message and not self.shows_prompts:
            if text := _typed_text(item):
                yield from self.tool_calls.unfinished()
                self._drop_sent_prompt()
                self.sent_prompt = list(self._prompt(text))
                self.sent_prompt[0].time = self.time
        elif kind == "message" and item.get("role") == "assistant":
            yield from self._agent_message(text_of(item.get("content")), item)
        elif kind in _CALLS:
            yield from self._release_sent_prompt()
            yield Signal.WORKING
            yield from self.tool_calls.start(item)
        elif kind == "web_search_call":
            yield from self._release_sent_prompt()
            action = mapping(item.get("action"))
            yield from tools.reads(pick(action, "type"), action)
        elif kind.endswith("_call_output"):
            yield from self.tool_calls.result(item)

    def _agent_message(self, text: str, item: Json) -> Reading:
        yield from self._release_sent_prompt()
        yield from self.tool_calls.patches_without_result()
        if "<proposed_plan>" not in text:  # The plan also comes as an item of its own.
            text = without_directives(text)
            yield Said(text)
            if text and self.turns:
                self.turns[-1][1:] = [text[:RECOGNISED_CHARS]]
        if item.get("phase") == "commentary":
            yield Signal.WORKING

    def _prompt(self, text: str) -> Iterator[RawEvent]:
        self.prompt_count += 1
        for event in hooks.prompt(text):
            if isinstance(event, raw.Prompt):
                # A fork replays its parent's requests under new times, but in the same order.
                event.origin = f"{self.first_session or self.session}/{self.prompt_count}"
                self.turns.append([typed.own_words(event.text)[:RECOGNISED_CHARS]])
            yield event
        if self.rewound:
            yield raw.Rewind(self.rewound)
            self.rewound = []


def _old_header(record: Json) -> Json:
    """Return the header that a record holds, if it opens one of the oldest rollouts."""
    header = mapping(record.get("session")) or record
    is_header = "type" not in header and header.keys() >= {"id", "timestamp"}
    if is_header and (len(header) == 2 or header.keys() & {"instructions", "git", "originator"}):
        return header
    return {}


def _old_folder(path: str) -> str:
    named = re.search(_FOLDER, files.decode(files.read(path, 200_000)))
    return pick(parse(f'{{"folder": "{named[1]}"}}') or {}, "folder") if named else ""


def _typed_text(message: Json) -> str:
    """Return what the user typed of a message that was sent in their name."""
    texts = []
    for block in objects(message.get("content")):
        text = typed.own_words(pick(block, "text"))
        if not re.match(r"</?(skill|image)\b|Warning: apply_patch was requested", text):
            texts.append(text)
    return "\n".join(texts)
