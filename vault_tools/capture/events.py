"""The stored event, and the redaction that is the only way to make a new one."""

from __future__ import annotations

import binascii
import json
import os
import time
from collections.abc import Callable, Sequence

from vault_tools.redact import excerpt, without_private
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import clock, files, git, spelling, text
from vault_tools.vault import STORE, Vault

TYPE_CHECKING = False  # Importing typing would cost the tool hook a tenth of its budget.
if TYPE_CHECKING:
    from typing import Any

    Fields = dict[str, Any]

MEMO_CHARS = 2000
LINE_CHARS = 200
MAX_ITEMS = 100
MAX_STATEMENTS = 12  # Of one prompt.
GONE = "[forgotten]"
_FRAME = ("id", "time", "event", "branch", "process", "session")
_PROSE = ("text", "said", "command", "why", "subject")
_CONVERSATION = (
    Kind.PROMPT, Kind.ANSWER, Kind.PLAN, Kind.DECISION, Kind.UNFINISHED, Kind.SUMMARY, Kind.READ
)  # fmt: skip
WITHHELD = b'"withheld":"True"'  # In a journal's line whose text is only on another machine.
_last_tick = 0


class Event:
    """One line of a journal. A field that its kind does not have is empty."""

    id = ""  # Ids rise with time.
    time = ""
    session = ""
    branch = ""
    source = ""
    process = ""
    scripted = ""  # Not empty for a prompt that no person typed.
    folder = ""  # Where a prompt was typed, if not at the root.
    text = ""
    feedback = ""  # The kind of feedback in a prompt, if any,
    said = ""  # and the sentence that holds it.
    also: Sequence[Sequence[str]] = ()  # Any further ones, and reminders, as (kind, sentence).
    command = ""
    outcome = ""  # passed, failed or unknown
    why = ""  # A command failed, or a turn stopped.
    todos: Sequence[Sequence[str]] = ()  # Each is (text, status).
    task = ""  # The id of a todo, or of a command in the background.
    status = ""  # open, done or dropped
    paths: Sequence[str] = ()
    commit = ""
    subject = ""  # Of a commit, or of a decision.
    backup = ""  # Not empty for an automatic commit.
    old = ""  # A branch, a rewritten commit, or the sums of rewound texts,
    new = ""  # and what it became.

    def __init__(self, fields: Fields) -> None:
        """For this module alone, so that no event escapes redaction."""
        vars(self).update({name: fields[name] for name in fields if name in _NAMES})
        self.kind: str = fields["event"]  # A `Kind`, unless a later version wrote it.
        self.fields = fields

    @property
    def statements(self) -> list[tuple[str, str]]:
        """All of its feedback, as (kind, sentence)."""
        each = [(self.feedback, self.said), *self.also]
        return [(kind, said) for kind, said in each if said]

    def encode(self) -> bytes:
        return json.dumps(self.fields, ensure_ascii=False, separators=(",", ":")).encode()

    def emptied(self) -> Event:
        """What is left of a forgotten event keeps its place, and the numbers of the turns."""
        kept = {name: self.fields[name] for name in _FRAME if name in self.fields}
        return Event(kept | {"text": GONE} if self.kind in (Kind.PROMPT, Kind.ANSWER) else kept)

    @property
    def holds_conversation(self) -> bool:
        """Return whether it holds text that `capture = "metadata"` would not have kept."""
        return self.kind in _CONVERSATION and any((self.text not in ("", GONE), self.statements))

    def without_conversation(self) -> Event:
        """Return it as a clone with `capture = "metadata"` may receive it.

        A memo goes too, and so does a command of ours, which may spell out a memo or a draft.
        """
        if not (
            self.holds_conversation or self.kind == Kind.NOTE or "vault-memory" in self.command
        ):
            return self
        names = (*_FRAME, "scripted", "folder")
        kept = {name: self.fields[name] for name in names if name in self.fields}
        return Event(kept | {"withheld": "True"})

    def with_text_changed(self, change: Callable[[str], str]) -> Event:
        """All but its ids and its time."""

        def changed(value: object) -> object:
            if isinstance(value, list):
                return list(map(changed, value))
            return change(value) if isinstance(value, str) else value

        kept = set(_FRAME) - {"branch"}
        return Event({k: v if k in kept else changed(v) for k, v in self.fields.items()})

    def with_prose_erased(self, erase: Callable[[str], str]) -> Event:
        fields = self.fields | {
            name: erase(self.fields[name]) for name in _PROSE if name in vars(self)
        }
        if self.todos:
            fields["todos"] = [[erase(words), status] for words, status in self.todos]
        if self.also:
            fields["also"] = [[kind, said] for kind, said in self.also if erase(said) == said]
        if fields.get("said", "") != self.said:  # It must not become a candidate again.
            del fields["said"]
            fields.pop("feedback", None)
        return Event(fields)


_NAMES = frozenset(Event.__annotations__) | {n for n, v in vars(Event).items() if v == ""}


def decode(line: bytes) -> Event | None:
    """A journal's line, or None if it was torn or altered."""
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or not {"id", "time", "event", "session"} <= fields.keys():
        return None
    scalars = [fields[name] for name in _NAMES.intersection(fields) - {"paths", "todos", "also"}]
    if not _is_pairs(fields.get("todos", [])) or not _is_pairs(fields.get("also", [])):
        return None
    whole = _is_texts([fields["event"], *scalars]) and _is_texts(fields.get("paths", []))
    return Event(fields) if whole else None


def _is_pairs(value: object) -> bool:
    return isinstance(value, list) and all(_is_texts(pair) and len(pair) == 2 for pair in value)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def redacted(vault: Vault, session: str, event: RawEvent, *, opening: bool) -> Event | None:
    """What may be stored of an event, if anything. `opening`: nothing was said before it."""
    own_fields = _own_fields(vault, event, opening)
    if own_fields is None:
        return None
    fields = {
        "id": _new_id(),
        "time": event.time or clock.stamp(),
        "event": event.kind.value,
        "branch": one_line(vault, event.branch),
        **own_fields,
        "source": one_line(vault, event.source),
        "process": one_line(vault, event.process),
        "session": session,
    }
    return Event({name: value for name, value in fields.items() if value or name == "todos"})


def _new_id() -> str:
    global _last_tick
    _last_tick = max(time.time_ns() // 1000, _last_tick + 1)
    return f"{_last_tick:014x}{os.getpid() % 65536:04x}"


def _own_fields(vault: Vault, event: RawEvent, opening: bool) -> Fields | None:
    def lines(**values: str) -> Fields:
        return {name: one_line(vault, value) for name, value in values.items()}

    match event:
        case raw.Prompt():
            return _request(vault, event, opening)
        case (
            raw.Answer()
            | raw.Plan()
            | raw.Decision()
            | raw.Unfinished()
            | raw.Summary()
            | raw.Read()
        ):
            return _talk(vault, event) if vault.settings.capture == "full" else _no_talk(event)
        case raw.Rewind():
            sums = (opening_sum(one_line(vault, words)) for words in event.texts[-MAX_ITEMS:])
            return {"old": " ".join(sums)}
        case raw.Outcome():
            return _outcome(vault, event)
        case raw.Memo():
            return {"text": one_line(vault, event.text, MEMO_CHARS)}
        case raw.Command():
            return _command(vault, event)
        case raw.Edit():
            paths = _paths(vault, event.paths, event.cwd)
            return {"paths": paths} if paths else None
        case raw.Todos():
            todos = event.todos[:MAX_ITEMS]
            return {"todos": [[one_line(vault, words), _status(word)] for words, word in todos]}
        case raw.Todo():
            status = event.status and _status(event.status)
            return lines(text=event.text, status=status, task=event.task)
        case raw.Commit():
            named = lines(commit=event.commit, subject=event.subject)
            return {"paths": _paths(vault, event.paths), **named, "backup": event.backup and "True"}
        case raw.Rewrite():
            named = lines(subject=event.subject, old=event.old, new=event.new)
            return {"paths": _paths(vault, event.paths), **named}
        case raw.Rename():
            return lines(old=event.old, new=event.new)
        case raw.Merge() | raw.Switch():
            return lines(old=event.old)
    return {}


def _request(vault: Vault, prompt: raw.Prompt, opening: bool) -> Fields | None:
    """Feedback is looked for now, in the whole prompt: only an excerpt of it will be kept."""
    from vault_tools.capture import prose
    from vault_tools.runtimes import typed

    if not (words := typed.own_words(prompt.text)):
        return None
    folder = _path(vault, "_", prompt.cwd).rpartition("/")[0]
    place = {"scripted": prompt.scripted and "True", "folder": folder}
    if vault.settings.capture != "full":
        return place
    whole = prose.whole(vault, words)
    return {"text": prose.request(whole), **_feedback(prompt, whole, opening), **place}


def _feedback(event: RawEvent, words: str, opening: bool) -> Fields:
    from vault_tools.capture import feedback

    told = [] if event.scripted else feedback.statements(words, first=opening)[:MAX_STATEMENTS]
    if not told:
        return {}
    pairs = [[kind, said] for kind, said in told]
    kind, said = pairs[0]
    if kind == feedback.REMINDER:
        return {"also": pairs}
    return {"feedback": kind, "said": said, "also": pairs[1:]}


def _talk(vault: Vault, event: RawEvent) -> Fields | None:
    from vault_tools.capture import prose

    match event:
        case raw.Answer():
            return {"text": prose.report(vault, event.text)}
        case raw.Plan():
            return {"text": prose.plan(vault, event.text)}
        case raw.Read():
            return _read(vault, event)
        case raw.Unfinished():
            return {"text": prose.remarks(vault, event.remarks), "why": event.stopped_by}
        case raw.Summary() if steps := prose.next_steps(vault, event.text):
            return {"text": steps}
        case raw.Decision() if words := text.line(prose.whole(vault, event.text)):
            typed_freely = event.about.startswith("Refused")
            return {
                "subject": one_line(vault, event.about),
                "text": text.cut(words, prose.DECISION_CHARS),
                **(_feedback(event, words, opening=False) if typed_freely else {}),
            }
    return None


def _no_talk(event: RawEvent) -> Fields | None:
    """Where only metadata is captured, the end of a turn is still told."""
    return {} if event.kind == Kind.ANSWER else None


def _read(vault: Vault, read: raw.Read) -> Fields | None:
    from vault_tools.capture import sources

    if read.url:
        place = one_line(vault, sources.bare_url(read.url), sources.URL_CHARS)
    else:
        path = _path(vault, read.path, read.cwd)
        place = path if sources.is_own_page(vault, path) else ""
    return {"text": place} if place else None


def opening_sum(stored: str) -> str:
    """By which a text is known again without being kept twice."""
    return checksum(" ".join(stored.split())[:60])


def _outcome(vault: Vault, end: raw.Outcome) -> Fields:
    from vault_tools.capture import outcomes

    outcome = "failed" if end.exit_code else outcomes.outcome_in(end.output)
    why = outcomes.reason(end.output, vault.settings.redact) if outcome == "failed" else ""
    return {
        "task": one_line(vault, end.task),
        "outcome": "passed" if outcome == "unknown" else outcome,
        "why": one_line(vault, why),
    }


def _command(vault: Vault, run: raw.Command) -> Fields:
    from vault_tools.capture import outcomes
    from vault_tools.formats import shell

    command = shell.without_input(without_private(run.command))
    outcome = outcomes.outcome(command, run.exit_code, run.output)
    why = outcomes.reason(run.output, vault.settings.redact) if outcome == "failed" else ""
    start = excerpt(command, 2 * LINE_CHARS, vault.settings.redact)
    return {
        "command": text.line(shell.on_one_line(start), LINE_CHARS),
        "outcome": outcome,
        "why": one_line(vault, why),
        "task": one_line(vault, run.task),
    }


def _status(status: str) -> str:
    word = status.lower()
    if word in ("completed", "done"):
        return "done"
    return "dropped" if word in ("cancelled", "canceled", "deleted", "dropped") else "open"


def _paths(vault: Vault, paths: Sequence[str], cwd: str = "") -> list[str]:
    return list(filter(None, (_path(vault, path, cwd) for path in paths[:MAX_ITEMS])))


def _path(vault: Vault, path: str, cwd: str) -> str:
    """Relative to the root. A file outside the project is not this project's memory."""
    if "\0" in path or len(path) > 4096:
        return ""
    folder, name = os.path.split(os.path.join(vault.root, files.native(cwd), files.native(path)))
    real = os.path.join(os.path.realpath(folder), name)
    relative = spelling.below(vault.root, real) or spelling.below(vault.home, real)
    if relative and vault.ignores_case:
        relative = spelling.as_git_does(vault.root, relative)
    return "" if relative.startswith((".git/", f"{STORE}/")) else one_line(vault, relative, 400)


def one_line(vault: Vault, value: str, limit: int = LINE_CHARS) -> str:
    """A short text as it is stored."""
    return " ".join(excerpt(value, limit, vault.settings.redact).split()) if value else ""


def branch(vault: Vault, *, ask: bool = True) -> str:
    """The branch in hand, as it is stored."""
    return one_line(vault, git.branch(vault, ask=ask))


def session_id(vault: Vault, runtime: str, native: str) -> str:
    """`<runtime>:<its own id>`. One that had to be redacted or cut keeps a sum of the original."""
    safe = native
    if len(native) > 64 or native.strip("0123456789abcdef-"):
        safe = one_line(vault, f"id: {native}", 120).removeprefix("id:").strip()
    return f"{runtime}:{safe}" if safe == native else f"{runtime}:{safe}-{checksum(native)}"


def checksum(content: str) -> str:
    return f"{binascii.crc32(content.encode(errors='replace')):08x}"
