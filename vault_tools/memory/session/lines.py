"""The lines of a session note, each with the way it is written and read back."""

import re
from typing import NamedTuple, Self

from vault_tools.formats import notes
from vault_tools.formats.notes import code, uncode
from vault_tools.system import clock

DASH = " — "
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(.*\S)")
_TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?"
_TURN = re.compile(rf"(?i)### +(?:turn )?(\d{{1,9}})\b\W*({_TIME})?")
# The marks above the quoted texts of a turn, and the lines that say how it stands.
REQUEST, PLAN, DECIDED = "**Request**", "**Approved plan**", "**Decided**"
NEXT, REMARKS, REPORT = "**Next steps, at a compaction**", "**Last said**", "**Report**"
_IS_GOAL, OPEN, REWOUND = "**Request:** the goal above.", "*No answer yet.*", "*Rewound.*"
PLAN_ABOVE = "The report of the turn before."
READ = "**Read**"
_QUOTING = (REQUEST, PLAN, DECIDED, READ, NEXT, REMARKS, REPORT)
_MARKS = {mark.lower(): mark for mark in (*_QUOTING, _IS_GOAL, OPEN, REWOUND)}
_STOPPED = "*Stopped by "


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
    each = re.findall(r"((?:(`+).+?\2|[^;`])+)", details.replace(DASH, ";"))
    return words.strip(), dict(detail.strip().partition(" ")[::2] for detail, _ in each)


def _number(details: dict[str, str], name: str) -> int:
    digits = details.get(name, "")[:9]
    return int(digits) if digits.isdecimal() else 0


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
    outcome: str  # passed, failed, closed (a failure, by hand) or unknown
    why: str = ""
    changed: tuple[str, ...] = ()  # Files edited since it failed.
    retried: bool = False  # Run again since, with an unknown outcome.
    comment: str = ""
    turn: int = 0
    job: str = ""  # Its id, while it runs in the background.

    def line(self) -> str:
        verb = "Ran" if self.outcome == "unknown" else self.outcome.capitalize()
        why = f": {self.why.replace(DASH, ' - ')}" if self.why else ""
        details = [
            f"turn {self.turn}" if self.turn else "",
            f"job {code(self.job)}" if self.job else "",
            f"edited since: {', '.join(map(code, self.changed))}" if self.changed else "",
            "retried with unknown outcome" if self.retried else "",
            self.comment,
        ]
        tail = "; ".join(filter(None, details))
        return f"- {verb} {code(self.command)}{why}{DASH if tail else ''}{tail}"

    @classmethod
    def read(cls, line: str) -> Self | None:
        verb, _, rest = list_item(line).partition(" ")
        if verb.lower() not in ("passed", "failed", "closed", "ran"):
            return None
        command, rest = uncode(rest)
        why, details = _details(rest.removeprefix(":"))
        return cls(
            command,
            "unknown" if verb.lower() == "ran" else verb.lower(),
            why,
            changed=tuple(codes(details.get("edited", ""))),
            retried="retried" in details,
            comment=_persons_own(details, "edited", "retried", "turn", "job"),
            turn=_number(details, "turn"),
            job="".join(codes(details.get("job", ""))),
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
        return cls(
            match[1].lower(),
            subject,
            time,
            _number(details, "turn"),
            tuple(codes(details.get("files", ""))),
            tuple(codes(details.get("was", ""))),
            _number(details, "backups"),
            _persons_own(details, "at", "turn", "backups", "files", "was"),
        )


class Turn(NamedTuple):
    number: int
    time: str
    request: str = ""
    report: str = ""
    open: bool = False
    is_goal: bool = False  # Its request stands under Goal and is not repeated.
    plan: str = ""
    decided: str = ""  # The user's answers and refusals, one a line.
    next_steps: str = ""
    remarks: str = ""  # What the agent last said, while the turn is open; one a paragraph.
    stopped_by: str = ""
    rewound: bool = False
    reading_list: str = ""  # The list under READ, with whatever a person has added to it.

    @property
    def read_from(self) -> list[str]:
        """The pages, by their paths in the project, and the URLs that the agent read."""
        items = map(list_item, self.reading_list.split("\n"))
        return [uncode(item)[0] for item in items if item]

    def lines(self) -> list[str]:
        lines = [f"### Turn {self.number} · {when(self.time)}"]
        if self.rewound:
            lines += ["", REWOUND]
        lines += ["", _IS_GOAL] if self.is_goal else quoted(REQUEST, self.request)
        lines += quoted(PLAN, self.plan) + quoted(DECIDED, self.decided)
        lines += quoted(READ, self.reading_list)
        lines += quoted(NEXT, self.next_steps) + quoted(REMARKS, self.remarks)
        if self.stopped_by:
            lines += ["", stopped_line(self.stopped_by)]
        return lines + quoted(REPORT, self.report) + (["", OPEN] if self.open else [])

    @classmethod
    def read(cls, lines: list[str]) -> Self:
        heading = _TURN.match(lines[0])
        assert heading
        said: dict[str, list[str]] = {mark: [] for mark in _QUOTING}
        marks, current, stopped_by = set(), REPORT, ""
        for line in lines[1:]:
            if mark := mark_of(line):
                marks.add(mark)
                current = mark if mark in _QUOTING else REPORT
            elif is_stopped_line(line):
                stopped_by = line.removeprefix(_STOPPED).rstrip(".* ")
            else:
                said[current].append(line)
        texts = {mark: notes.unquote(quote) if quote else "" for mark, quote in said.items()}
        return cls(
            int(heading[1]),
            clock.parse(heading[2] or ""),
            texts[REQUEST],
            texts[REPORT],
            open=OPEN in marks,
            is_goal=_IS_GOAL in marks,
            plan=texts[PLAN],
            decided=texts[DECIDED],
            next_steps=texts[NEXT],
            remarks=texts[REMARKS],
            stopped_by=stopped_by,
            rewound=REWOUND in marks,
            reading_list=texts[READ],
        )


def mark_of(line: str) -> str:
    return _MARKS.get(line.strip().lower(), "") if "*" in line[:8] else ""


def quoted(mark: str, text: str) -> list[str]:
    return ["", mark, *notes.quote(text)] if text else []


def stopped_line(by: str) -> str:
    return f"{_STOPPED}{by}.*"


def is_stopped_line(line: str) -> bool:
    return line.startswith(_STOPPED)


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
