"""The lines of a session note, each with the way it is written and read back."""

import re
from typing import NamedTuple, Self

from vault_tools.formats import notes
from vault_tools.formats.notes import code, uncode
from vault_tools.language import dates

DASH = " — "  # It parts a line's words from its details.

# The marks above the quoted texts of a turn.
REQUEST = "**Request**"
PLAN = "**Approved plan**"
DECIDED = "**Decided**"
READ = "**Read**"
NEXT = "**Next steps, at a compaction**"
REMARKS = "**Last said**"
REPORT = "**Report**"
_QUOTING = (REQUEST, PLAN, DECIDED, READ, NEXT, REMARKS, REPORT)

# The marks that say how a turn stands.
OPEN = "*No answer yet.*"
REWOUND = "*Rewound.*"
POLL = "*Nobody asked: the agent was woken, and made no edit.*"
_IS_GOAL = "**Request:** the goal above."
_STOPPED = "*Stopped by "

PLAN_ABOVE = "The report of the turn before."  # In place of a plan that would repeat that report.

_MARKS_BY_LOWER_CASE = {mark.lower(): mark for mark in (*_QUOTING, _IS_GOAL, OPEN, REWOUND, POLL)}
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(.*\S)")
_TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?"
_TURN_HEADING = re.compile(rf"(?i)### +(?:turn )?(\d{{1,9}})\b\W*({_TIME})?")
_DETAIL = r"((?:(`+).+?\2|[^;`])+)"  # Up to a semicolon that is outside inline code.
_OUTCOMES_BY_VERB = {"passed": "passed", "failed": "failed", "closed": "closed", "ran": "unknown"}


class Todo(NamedTuple):
    text: str
    done: bool

    def line(self) -> str:
        box = "[x]" if self.done else "[ ]"
        return f"- {box} {self.text}"

    @classmethod
    def read(cls, line: str) -> Self | None:
        """Read a list item as a todo. One that has no box is open."""
        match = re.match(r"(?:\[(.)\](?:\s+|$))?(.*)", list_item(line))
        if not match or not match[2]:
            return None
        tick, text = match.groups()
        return cls(text, done=tick not in (None, " "))


class Memo(NamedTuple):
    """A decision or a next step, under Notes."""

    text: str
    time: str

    def line(self) -> str:
        return dated_line(self.text, self.time)

    @classmethod
    def read(cls, line: str) -> Self | None:
        """Read any line that is not blank as a memo. A person's own may have no time."""
        text = list_item(line) or line.strip()
        if not text:
            return None
        words, _, ending = text.rpartition(DASH)
        if words:
            time = _read_time(ending)
            if time:
                return cls(words, time)
        return cls(text, "")


class Command(NamedTuple):
    command: str
    outcome: str  # passed, failed, closed (a failure, by hand) or unknown
    why: str = ""
    changed: tuple[str, ...] = ()  # Files edited since it failed.
    retried: bool = False  # Run again since, with an unknown outcome.
    comment: str = ""  # What a person added among the details.
    turn: int = 0
    job: str = ""  # Its id, while it runs in the background.

    def line(self) -> str:
        verb = "Ran" if self.outcome == "unknown" else self.outcome.capitalize()
        line = f"- {verb} {code(self.command)}"
        if self.why:
            line += f": {_without_dash(self.why)}"
        details = []
        if self.turn:
            details.append(f"turn {self.turn}")
        if self.job:
            details.append(f"job {code(self.job)}")
        if self.changed:
            details.append(f"edited since: {_code_list(self.changed)}")
        if self.retried:
            details.append("retried with unknown outcome")
        if self.comment:
            details.append(self.comment)
        if details:
            line += DASH + "; ".join(details)
        return line

    @classmethod
    def read(cls, line: str) -> Self | None:
        verb, _, rest = list_item(line).partition(" ")
        outcome = _OUTCOMES_BY_VERB.get(verb.lower())
        if not outcome:
            return None
        command, rest = uncode(rest)
        why, details = _split_details(rest.removeprefix(":"))
        return cls(
            command,
            outcome,
            why,
            changed=tuple(codes(details.get("edited", ""))),
            retried="retried" in details,
            comment=_comment(details, ours=("edited", "retried", "turn", "job")),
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
    comment: str = ""  # What a person added among the details.

    def line(self) -> str:
        details = []
        if self.time:
            details.append(f"at {_write_time(self.time)}")
        if self.turn:
            details.append(f"turn {self.turn}")
        if self.backups:
            details.append(f"backups {self.backups}")
        if self.files:
            details.append(f"files {_code_list(self.files)}")
        if self.was:
            details.append(f"was {_code_list(self.was)}")
        if self.comment:
            details.append(self.comment)
        return f"- {code(self.id)} {_without_dash(self.subject)}{DASH}{'; '.join(details)}"

    @classmethod
    def read(cls, line: str) -> Self | None:
        match = re.match(r"`?([0-9a-fA-F]{7,64})\b`?(.*)", list_item(line))
        if not match:
            return None
        subject, details = _split_details(match[2])
        return cls(
            match[1].lower(),
            subject,
            time=_read_time(details.get("at", "")),
            turn=_number(details, "turn"),
            files=tuple(codes(details.get("files", ""))),
            was=tuple(codes(details.get("was", ""))),
            backups=_number(details, "backups"),
            comment=_comment(details, ours=("at", "turn", "backups", "files", "was")),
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
    poll: bool = False  # It answers a wake-up, and has no request, edit or commit.
    reading_list: str = ""  # The list under READ, with whatever a person has added to it.

    @property
    def read_from(self) -> list[str]:
        """The pages, by their paths in the project, and the URLs that the agent read."""
        sources = []
        for line in self.reading_list.split("\n"):
            item = list_item(line)
            if item:
                source, _ = uncode(item)
                sources.append(source)
        return sources

    def lines(self) -> list[str]:
        lines = [f"### Turn {self.number} · {_write_time(self.time)}"]
        if self.rewound:
            lines += ["", REWOUND]
        if self.poll:
            lines += ["", POLL]
        if self.is_goal:
            lines += ["", _IS_GOAL]
        else:
            lines += quoted(REQUEST, self.request)
        lines += quoted(PLAN, self.plan)
        lines += quoted(DECIDED, self.decided)
        lines += quoted(READ, self.reading_list)
        lines += quoted(NEXT, self.next_steps)
        lines += quoted(REMARKS, self.remarks)
        if self.stopped_by:
            lines += ["", stopped_line(self.stopped_by)]
        lines += quoted(REPORT, self.report)
        if self.open:
            lines += ["", OPEN]
        return lines

    @classmethod
    def read(cls, lines: list[str]) -> Self:
        """Read a turn from its heading on. Text that is under no mark counts as its report."""
        heading = _TURN_HEADING.match(lines[0])
        assert heading
        quotes: dict[str, list[str]] = {mark: [] for mark in _QUOTING}
        current = quotes[REPORT]
        marks = set()
        stopped_by = ""
        for line in lines[1:]:
            mark = mark_of(line)
            if mark:
                marks.add(mark)
                current = quotes.get(mark, quotes[REPORT])
            elif is_stopped_line(line):
                stopped_by = line.removeprefix(_STOPPED).rstrip(".* ")
            else:
                current.append(line)
        texts = {mark: notes.unquote(quote) for mark, quote in quotes.items() if quote}
        return cls(
            number=int(heading[1]),
            time=dates.parse(heading[2] or ""),
            request=texts.get(REQUEST, ""),
            report=texts.get(REPORT, ""),
            open=OPEN in marks,
            is_goal=_IS_GOAL in marks,
            plan=texts.get(PLAN, ""),
            decided=texts.get(DECIDED, ""),
            next_steps=texts.get(NEXT, ""),
            remarks=texts.get(REMARKS, ""),
            stopped_by=stopped_by,
            rewound=REWOUND in marks,
            poll=POLL in marks,
            reading_list=texts.get(READ, ""),
        )


# The lines of turns


def mark_of(line: str) -> str:
    """Return the mark that a line is, in our own spelling, or nothing if it is none."""
    if "*" not in line[:8]:
        return ""
    return _MARKS_BY_LOWER_CASE.get(line.strip().lower(), "")


def quoted(mark: str, text: str) -> list[str]:
    """Return the lines that quote a text under its mark, or none for an empty text."""
    if not text:
        return []
    return ["", mark, *notes.quote(text)]


def stopped_line(by: str) -> str:
    return f"{_STOPPED}{by}.*"


def is_stopped_line(line: str) -> bool:
    return line.startswith(_STOPPED)


def turn_span(lines: list[str], number: int) -> slice | None:
    """Find one turn among a section's lines. The search starts at the end, with the latest."""
    end = len(lines)
    for index in reversed(range(end)):
        if not lines[index].startswith("###"):
            continue
        heading = _TURN_HEADING.match(lines[index])
        if heading:
            if int(heading[1]) == number:
                return slice(index, end)
            end = index
    return None


def turn_spans(lines: list[str]) -> dict[int, slice]:
    """Return where each turn stands among a section's lines, by its number."""
    numbers = []
    bounds = []
    for index, line in enumerate(lines):
        if not line.startswith("###"):
            continue
        heading = _TURN_HEADING.match(line)
        if heading:
            numbers.append(int(heading[1]))
            bounds.append(index)
    bounds.append(len(lines))
    return {number: slice(bounds[i], bounds[i + 1]) for i, number in enumerate(numbers)}


# The parts of a list item


def list_item(line: str) -> str:
    """Return the text of a list item, or nothing for any other line."""
    match = _LIST_ITEM.match(line)
    return match[1] if match else ""


def dated_line(text: str, time: str) -> str:
    return f"- {text}{DASH}{_write_time(time)}"


def codes(text: str) -> list[str]:
    """Return what each span of inline code in a text holds."""
    return [match[2].strip() for match in re.finditer(r"(`+)(.+?)\1", text)]


def _code_list(texts: tuple[str, ...]) -> str:
    return ", ".join(map(code, texts))


def _write_time(time: str) -> str:
    return f"{time.replace('T', ' ')} UTC"


def _read_time(written: str) -> str:
    return dates.parse(written.removesuffix(" UTC"))


def _without_dash(text: str) -> str:
    """Replace any DASH in a line's words, where it would be read as the start of the details."""
    return text.replace(DASH, " - ")


def _split_details(text: str) -> tuple[str, dict[str, str]]:
    """Split `words — turn 3; files a, b` into the words, and the details by their first word."""
    words, _, rest = f" {text}".partition(DASH)
    details = {}
    for detail, _ in re.findall(_DETAIL, rest.replace(DASH, ";")):
        name, _, value = detail.strip().partition(" ")
        details[name] = value
    return words.strip(), details


def _number(details: dict[str, str], name: str) -> int:
    digits = details.get(name, "")[:9]
    return int(digits) if digits.isdecimal() else 0


def _comment(details: dict[str, str], ours: tuple[str, ...]) -> str:
    """Return the details that a person added, which are those that we do not write."""
    added = [f"{name} {value}".strip() for name, value in details.items() if name not in ours]
    return "; ".join(added)
