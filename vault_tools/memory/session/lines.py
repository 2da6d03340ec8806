"""The lines of a session note, each with the way it is written and read back."""

import re
from typing import NamedTuple, Self

from vault_tools import clock, notes
from vault_tools.notes import code, uncode

DASH = " — "
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(.*\S)")
_TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?"
_TURN = re.compile(rf"(?i)### +(?:turn )?(\d{{1,9}})\b\W*({_TIME})?")
_REQUEST, REPORT = "**Request**", "**Report**"
_IS_GOAL, _OPEN = "**Request:** the goal above.", "*No answer yet.*"
_MARKS = {mark.lower(): mark for mark in (_REQUEST, REPORT, _IS_GOAL, _OPEN)}


def list_item(line: str) -> str:
    """The text of a list item; nothing for any other line."""
    match = _ITEM.match(line)
    return match[1] if match else ""


def when(time: str) -> str:
    return f"{time.replace('T', ' ')} UTC"


def dated_line(text: str, time: str) -> str:
    return f"- {text}{DASH}{when(time)}"


def codes(text: str) -> list[str]:
    return [match[2].strip() for match in re.finditer(r"(`+)(.+?)\1", text)]


def _details(text: str) -> tuple[str, dict[str, str]]:
    """Split `words — turn 3; files a, b` into the words and the details by their first word."""
    words, _, details = f" {text}".partition(DASH)
    each = re.findall(r"((?:(`+).+?\2|[^;`])+)", details)
    return words.strip(), dict(detail.strip().partition(" ")[::2] for detail, _ in each)


def _persons_own(details: dict[str, str], *ours: str) -> str:
    """What a person added among the details."""
    return "; ".join(f"{k} {v}".strip() for k, v in details.items() if k not in ours)


class Todo(NamedTuple):
    text: str
    done: bool

    def line(self) -> str:
        return f"- [{'x' if self.done else ' '}] {self.text}"

    @classmethod
    def read(cls, line: str) -> Self | None:
        match = re.match(r"(?:\[(.)\](?:\s+|$))?(.*)", list_item(line))
        return cls(match[2], (match[1] or " ") != " ") if match and match[2] else None


class Memo(NamedTuple):
    """A decision or a next step, under Notes."""

    text: str
    time: str

    def line(self) -> str:
        return dated_line(self.text, self.time)

    @classmethod
    def read(cls, line: str) -> Self | None:
        text = list_item(line) or line.strip()
        words, _, time = text.rpartition(DASH)
        time = clock.parse(time.removesuffix(" UTC")) if words else ""
        return cls(words if time else text, time) if text else None


class Command(NamedTuple):
    command: str
    outcome: str  # passed, failed or unknown
    why: str = ""
    changed: tuple[str, ...] = ()  # Files edited since it failed.
    retried: bool = False  # Run again since, with an unknown outcome.
    comment: str = ""

    def line(self) -> str:
        verb = {"passed": "Passed", "failed": "Failed"}.get(self.outcome, "Ran")
        why = f": {self.why.replace(DASH, ' - ')}" if self.why else ""
        details = [f"edited since: {', '.join(map(code, self.changed))}"] if self.changed else []
        details += ["retried with unknown outcome"] if self.retried else []
        details += [self.comment] if self.comment else []
        return f"- {verb} {code(self.command)}{why}{DASH if details else ''}{'; '.join(details)}"

    @classmethod
    def read(cls, line: str) -> Self | None:
        verb, _, rest = list_item(line).partition(" ")
        outcome = {"passed": "passed", "failed": "failed", "ran": "unknown"}.get(verb.lower())
        if not outcome:
            return None
        command, rest = uncode(rest)
        why, details = _details(rest.removeprefix(":"))
        changed = tuple(codes(details.get("edited", "")))
        return cls(
            command,
            outcome,
            why,
            changed,
            "retried" in details,
            _persons_own(details, "edited", "retried"),
        )


class Commit(NamedTuple):
    id: str
    subject: str
    time: str = ""
    turn: int = 0
    files: tuple[str, ...] = ()
    was: tuple[str, ...] = ()  # Its ids before an amend, a rebase or a squash.
    backups: int = 0  # How many automatic commits this one line stands for.
    comment: str = ""

    def line(self) -> str:
        details = {
            "at": when(self.time) if self.time else "",
            "turn": self.turn,
            "backups": self.backups,
            "files": ", ".join(map(code, self.files)),
            "was": ", ".join(map(code, self.was)),
        }
        known = (f"{name} {value}" for name, value in details.items() if value)
        tail = "; ".join(filter(None, [*known, self.comment]))
        return f"- {code(self.id)} {self.subject.replace(DASH, ' - ')}{DASH}{tail}"

    @classmethod
    def read(cls, line: str) -> Self | None:
        if not (match := re.match(r"`?([0-9a-fA-F]{7,64})\b`?(.*)", list_item(line))):
            return None
        subject, details = _details(match[2])
        time = clock.parse(details.get("at", "").removesuffix(" UTC"))
        turn, backups = (details.get(name, "")[:9] for name in ("turn", "backups"))
        return cls(
            match[1].lower(),
            subject,
            time,
            int(turn) if turn.isdecimal() else 0,
            tuple(codes(details.get("files", ""))),
            tuple(codes(details.get("was", ""))),
            int(backups) if backups.isdecimal() else 0,
            _persons_own(details, "at", "turn", "backups", "files", "was"),
        )


class Turn(NamedTuple):
    number: int
    time: str
    request: str = ""
    report: str = ""
    open: bool = False
    is_goal: bool = False  # Its request stands under Goal and is not repeated.

    def lines(self) -> list[str]:
        lines = [f"### Turn {self.number} · {when(self.time)}"]
        if self.is_goal:
            lines += ["", _IS_GOAL]
        elif self.request:
            lines += ["", _REQUEST, *notes.quote(self.request)]
        return lines + (["", _OPEN] if self.open else report_lines(self.report))

    @classmethod
    def read(cls, lines: list[str]) -> Self:
        heading = _TURN.match(lines[0])
        assert heading
        said: dict[str, list[str]] = {_REQUEST: [], REPORT: []}
        marks, current = set(), REPORT
        for line in lines[1:]:
            if mark := _MARKS.get(line.strip().lower()):
                marks.add(mark)
                current = _REQUEST if mark == _REQUEST else REPORT
            else:
                said[current].append(line)
        request, report = notes.unquote(said[_REQUEST]), notes.unquote(said[REPORT])
        time = clock.parse(heading[2] or "")
        return cls(int(heading[1]), time, request, report, _OPEN in marks, _IS_GOAL in marks)


def is_open(line: str) -> bool:
    return line.strip().lower() == _OPEN.lower()


def report_lines(report: str) -> list[str]:
    return ["", REPORT, *notes.quote(report)] if report else []


def turn_span(lines: list[str], number: int) -> slice | None:
    """Where one turn stands. It is looked for from the end, where the latest are."""
    end = len(lines)
    for index in range(end - 1, -1, -1):
        if lines[index][:3] == "###" and (heading := _TURN.match(lines[index])):
            if int(heading[1]) == number:
                return slice(index, end)
            end = index
    return None


def turn_spans(lines: list[str]) -> dict[int, slice]:
    """Where each turn stands among the lines of a section, by its number."""
    headings = [(i, _TURN.match(line)) for i, line in enumerate(lines) if line.startswith("###")]
    starts = [(index, int(heading[1])) for index, heading in headings if heading]
    ends = [*(index for index, _ in starts[1:]), len(lines)]
    return {number: slice(start, end) for (start, number), end in zip(starts, ends, strict=False)}
