"""Claude Code's `projects/<folder>/<session>.jsonl`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.runtimes import pages, raw, typed
from vault_tools.runtimes.claude import hooks
from vault_tools.runtimes.payload import (
    Json,
    last_lines,
    mapping,
    objects,
    pick,
    text_of,
    whole_number,
)
from vault_tools.runtimes.reader import (
    BY_THE_USER,
    Reader,
    Reading,
    Said,
    Signal,
    files_under,
    stopped_by_error,
)
from vault_tools.runtimes.records import parse
from vault_tools.runtimes.turns import MESSAGE_CHARS
from vault_tools.system import files

_NOT_TYPED = ("isMeta", "isVisibleInTranscriptOnly")
_SKILL = re.compile(r"<command-message>.*?<command-name>(.*?)</.*?<command-args>(.*)</", re.DOTALL)
_ANSWER = r'"([^"]+)"="(.*?)"(?=, "|\. |$)'
_HTTP_ERRORS = 400
_RECOGNISED_CHARS = 1000  # Enough of a text to know it again.


class _Turn(NamedTuple):
    parent: str  # The record before its request.
    texts: list[str]  # Its request, then the last thing that the agent said.


class TranscriptReader(Reader):
    telltales = (
        b"ExitPlanMode", b"approved your plan", b'"answers"', b"answered your questions",
        b"user said:", b'"userFeedback"', b'"isCompactSummary"', b'"exitCode"', b"<task-id>",
        b'"WebFetch"', b'"codeText"', *pages.TELLTALES,
    )  # fmt: skip
    copies_sessions = True

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.seen: set[int] = set()
        self.turns: list[_Turn] = []
        # A resumed copy begins with lines that still name the session it was copied from.
        last = map(parse, reversed(files.tail(path, 65_536).split(b"\n")))
        self.session = next(filter(None, (pick(r, "sessionId") for r in last if r)), "")

    @staticmethod
    def stored() -> Iterator[str]:
        return files_under("CLAUDE_CONFIG_DIR", "~/.claude", "projects/*/*.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        talk = record.get("type") in ("user", "assistant")
        return talk and "sessionId" in record and "message" in record

    def read(self, record: Json) -> Reading:
        if record.get("isSidechain"):
            self.subagent = self.subagent or not self.time
            return
        kind, message = record.get("type"), mapping(record.get("message"))
        queued = mapping(record.get("attachment"))
        if queued.get("type") == "queued_command" and queued.get("commandMode") != "bash":
            kind, message = "user", {"content": queued.get("prompt")}  # Typed during a turn.
            record = {**queued, **record}
        if kind not in ("user", "assistant") or self._repeats(record):
            return
        self.subagent = False
        self.session = self.session or pick(record, "sessionId")
        self.cwd = pick(record, "cwd") or self.cwd
        self.branch = pick(record, "gitBranch") or self.branch
        self.scripted = pick(record, "entrypoint").startswith("sdk")
        self.at(record.get("timestamp"))
        yield from (self._user if kind == "user" else self._assistant)(record, message)

    def _repeats(self, record: Json) -> bool:
        """A compaction may write the lines that it keeps a second time."""
        key = hash((pick(record, "uuid"), pick(record, "timestamp")))
        again = "uuid" in record and key in self.seen
        self.seen.add(key)
        return again

    def _assistant(self, record: Json, message: Json) -> Reading:
        text = text_of(message.get("content"))
        if record.get("isApiErrorMessage"):
            yield stopped_by_error(f"{record.get('error')} {text}")
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        if text:
            yield Said(text, pick(message, "id"))
            if self.turns:
                self.turns[-1].texts[1:] = [text[:_RECOGNISED_CHARS]]
        for block in objects(message.get("content")):
            if block.get("type") == "tool_use":
                self.hold_call(pick(block, "id"), pick(block, "name"), block.get("input"))
                yield Signal.WORKING
        if message.get("stop_reason") == "tool_use":
            yield Signal.WORKING

    def _user(self, record: Json, message: Json) -> Reading:
        content = message.get("content")
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        for block in results:
            yield from self._result(record, block)
        text = text_of(content)
        if record.get("isCompactSummary"):
            yield raw.Summary(text)
        elif results or any(record.get(flag) for flag in _NOT_TYPED):
            return
        elif text.startswith("[Request interrupted"):
            yield BY_THE_USER
        elif mapping(record.get("origin")).get("kind", "human") != "human":
            yield from (event for event in hooks.prompt(text) if isinstance(event, raw.Outcome))
            yield Signal.DONE
        else:
            yield from self._prompt(record, text)

    def _result(self, record: Json, block: Json) -> Reading:
        call = pick(block, "tool_use_id")
        name, arguments = self.calls.pop(call, ("", None))
        output, told = text_of(block.get("content")), mapping(record.get("toolUseResult"))
        if block.get("is_error"):
            yield from hooks.failure(name, arguments, output)
            if words := _refusal(record, output):
                refused = (name, arguments) if name else self._skipped_call(call)
                yield raw.Decision(f"Refused {_described(*refused)}", words)
            return
        yield from hooks.tool(name, arguments, {"stdout": output, **told})
        if (whole_number(told.get("code")) or 0) < _HTTP_ERRORS:
            yield from pages.events(name, arguments)
        if name == "ExitPlanMode" or output.startswith("User has approved your plan"):
            if plan := pick(told, "plan") or pick(mapping(arguments), "plan"):
                yield raw.Plan(plan)
        elif "questions" in told or name == "AskUserQuestion":
            answers = mapping(told.get("answers")).items() or re.findall(_ANSWER, output)
            yield from (raw.Decision(f"Asked “{asked}”", str(said)) for asked, said in answers)
        task = mapping(told.get("task"))
        if (code := whole_number(task.get("exitCode"))) is not None:
            yield raw.Outcome(pick(task, "task_id"), code, pick(task, "output"))

    def _skipped_call(self, call: str) -> tuple[str, object]:
        """A hook reads only some lines, so it can meet a result without having met its call."""
        for line in last_lines(self.path, call) if call else ():
            for block in objects(mapping(line.get("message")).get("content")):
                if block.get("id") == call:
                    return pick(block, "name"), block.get("input")
        return "", None

    def _prompt(self, record: Json, text: str) -> Reading:
        if skill := _SKILL.match(text[:MESSAGE_CHARS]):
            text = f"{skill[1]} {skill[2]}"
        for event in hooks.prompt(text):
            if isinstance(event, raw.Prompt):
                event.origin = pick(record, "uuid") and record["uuid"] + pick(record, "timestamp")
                text = typed.own_words(event.text)
            yield event
        if text and record.get("type") == "user" and (parent := pick(record, "parentUuid")):
            yield from self._rewound_to(parent)
            self.turns.append(_Turn(parent, [text[:_RECOGNISED_CHARS]]))

    def _rewound_to(self, parent: str) -> Iterator[raw.Rewind]:
        """A rewind leaves its turns in the file, and gives the next request the same parent."""
        if self.offset and not self.turns:
            self.turns = self._turns_before_offset(parent)
        parents = [turn.parent for turn in self.turns]
        if parent in parents:
            first = parents.index(parent)
            yield raw.Rewind([text for turn in self.turns[first:] for text in turn.texts])
            del self.turns[first:]

    def _turns_before_offset(self, parent: str) -> list[_Turn]:
        before = files.read_span(self.path, max(self.offset - 2_000_000, 0), self.offset)
        earlier = TranscriptReader(self.path)
        for line in before[max(before.find(parent.encode()), 0) :].split(b"\n"):
            if earlier.turns or parent.encode() in line:
                earlier.items(parse(line))
        return earlier.turns


def _refusal(record: Json, output: str) -> str:
    """What the user typed, if they refused the call."""
    refused = output.startswith("The user doesn't want")
    words = pick(record, "userFeedback") or (output.partition("user said:")[2] if refused else "")
    return typed.own_words(words.partition("\n\nNote: The user's next message")[0])


def _described(tool: str, arguments: object) -> str:
    what = {"ExitPlanMode": "the plan", "AskUserQuestion": "a question", "": "a step"}
    return pick(mapping(arguments), "command").partition("\n")[0] or what.get(tool, tool)
