"""What memory already holds of a session, so that an import adds only the rest.

Hooks and transcripts share no event ids, and their clocks differ by a moment. So requests are
paired by their words and times, and the rest of a turn follows its request.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import accumulate
from typing import NamedTuple

from vault_tools.capture import events, journal, pauses, prose
from vault_tools.capture.events import GONE
from vault_tools.capture.pauses import Pause
from vault_tools.memory.session.model import Session
from vault_tools.redact import excerpt
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import clock
from vault_tools.vault import Vault

SKEW_SECONDS = 5
# What one import may add to a session. A larger note could not be read back.
SESSION_BYTES = 6_000_000
EVENT_BYTES = 200
_IN_A_TURN = (
    Kind.PROMPT, Kind.ANSWER, Kind.COMMAND, Kind.EDIT, Kind.TODO, Kind.TODOS, Kind.PLAN,
    Kind.DECISION, Kind.UNFINISHED, Kind.READ,
)  # fmt: skip


class Request(NamedTuple):
    seconds: int
    words: str  # Empty when they were forgotten, or never kept.


def _request(time: str, text: str) -> Request:
    return Request(int(clock.seconds(time)), "" if GONE in text else " ".join(text.split())[:200])


def _text(event: RawEvent) -> str:
    return event.text if isinstance(event, raw.Prompt | raw.Answer) else ""


def overflow(transcript: Iterable[RawEvent]) -> range:
    """The turns that do not fit in a note, by position. The first and the latest always do."""
    sizes = [0]
    for event in transcript:
        is_prompt = isinstance(event, raw.Prompt)
        if is_prompt:
            sizes.append(0)
        text = _text(event)[: prose.REQUEST_CHARS if is_prompt else prose.REPORT_CHARS]
        sizes[-1] += EVENT_BYTES + len(text.encode(errors="replace")) + 2 * text.count("\n")
    fitting = sum(total <= SESSION_BYTES for total in accumulate(reversed(sizes[2:])))
    return range(1, len(sizes) - 1 - max(fitting, 1))


class Held:
    def __init__(self, vault: Vault, session: str, note: Session | None) -> None:
        self.vault = vault
        self.requests: list[Request] = []
        self.reports: set[str] = set()
        self.started, self.updated, self.open = "9999", "", False
        count = 0
        if os.path.exists(path := journal.path(vault, journal.key(session))):
            with open(path, "rb") as lines:
                for event in filter(None, map(events.decode, lines)):
                    count += 1
                    self._learn(event.kind, event.time, event.text)
        # Without the whole journal, a turn that the note lacks may be one that a person deleted.
        self.whole = not note or count >= note.event_count
        if note:
            self._learn_note(note)

    def _learn(self, kind: str, time: str, text: str) -> None:
        if kind == Kind.PROMPT:
            self.requests.append(_request(time, text))
        elif kind == Kind.ANSWER:
            self.reports.add(_request(time, text).words)
        if kind in _IN_A_TURN:
            if time >= self.updated:
                self.open = kind != Kind.ANSWER
            self.started, self.updated = min(self.started, time), max(self.updated, time)

    def _learn_note(self, note: Session) -> None:
        journalled, turns = {request.seconds for request in self.requests}, note.every_turn
        for turn in turns:
            request = _request(turn.time, turn.request)
            if request.seconds not in journalled and (turn.request or not turn.report):
                self.requests.append(request)
            self.reports.add(_request(turn.time, turn.report).words)
        if not self.whole:
            self.open = bool(turns) and turns[-1].open
            self.started = min(self.started, note.started)
            self.updated = max(self.updated, note.updated)

    def _kept(self, event: RawEvent) -> str:
        """The start of a raw event's text, as it would have been stored."""
        if isinstance(event, raw.Prompt):
            return prose.request(prose.whole(self.vault, event.text))
        return excerpt(_text(event), 500, self.vault.settings.redact)

    def learn(self, event: RawEvent) -> None:
        self._learn(event.kind, event.time, self._kept(event))

    def pair(self, transcript: Iterable[RawEvent]) -> set[int] | None:
        """Which of a transcript's requests are held, by position.

        None if it may hold one whose words were forgotten, and there is no telling which.
        """
        prompts = (event for event in transcript if isinstance(event, raw.Prompt))
        asked = [_request(event.time, self._kept(event)) for event in prompts]
        places: dict[object, list[int]] = defaultdict(list)
        for index, (seconds, words) in enumerate(asked):
            for key in ((seconds, words), seconds, words):
                places[key].append(index)
        near = sorted(range(-SKEW_SECONDS, SKEW_SECONDS + 1), key=abs)
        paired, left = set[int](), self.requests
        for rule in ("both", "words", "time"):
            left, requests = [], left
            for request in requests:
                times = [request.seconds + skew for skew in near]
                keys: dict[str, list[object]] = {
                    "both": [(seconds, request.words) for seconds in times],
                    "words": [request.words],
                    "time": [*times],
                }
                free = (i for key in keys[rule] for i in places.get(key, ()) if i not in paired)
                if (place := next(free, None)) is None:
                    left.append(request)
                else:
                    paired.add(place)
        return paired if all(request.words for request in left) else None

    def words(self, event: RawEvent) -> str:
        return _request(event.time, self._kept(event)).words


class _Turn(Enum):
    """How a turn of the transcript stands to what is held."""

    HELD = "held"
    LAST_HELD = "last held"  # Its end may be missing.
    NEW = "new"
    EARLIER = "earlier"  # Missed, but later turns are held.


class Gaps:
    """Picks the events to add, by what was held before the first of them was added."""

    def __init__(
        self, held: Held, paired: set[int], dropped: range, off: list[Pause], dated: bool
    ) -> None:
        self.held, self.paired, self.dropped, self.dated = held, paired, dropped, dated
        self.off = off
        self.turns_while_off = 0  # Counted as the events go by.
        self.started, self.updated, self.unanswered = held.started, held.updated, held.open
        self.reports, self.last_paired = set(held.reports), max(paired, default=-1)

    def events(self, transcript: Iterable[RawEvent]) -> Iterator[RawEvent]:
        index, turn = -1, _Turn.HELD if self.paired else _Turn.LAST_HELD
        owed: list[RawEvent] = []  # An old request must not seem to await its answer still.
        for event in transcript:
            if isinstance(event, raw.Prompt):
                yield from owed
                index, owed = index + 1, []
                turn = self._turn(index, event.time)
            if turn == _Turn.NEW or (turn == _Turn.LAST_HELD and self._ends_last_turn(event)):
                yield event
            elif turn == _Turn.EARLIER and self._never_goes_stale(event):
                event.source = "earlier"
                yield event
                if event.kind != Kind.COMMIT:
                    owed = [_empty_answer(event)] if event.kind == Kind.PROMPT else []
        yield from owed

    def _turn(self, index: int, time: str) -> _Turn:
        if index in self.paired or index in self.dropped:
            return _Turn.LAST_HELD if index == self.last_paired else _Turn.HELD
        if pauses.overlap(self.off, time, time):
            self.turns_while_off += 1
            return _Turn.HELD
        follows_held = self.held.whole and bool(self.paired)
        if index > self.last_paired and (time > self.updated or follows_held):
            return _Turn.NEW
        return _Turn.EARLIER if self.held.whole or time < self.started else _Turn.HELD

    def _is_held_report(self, event: RawEvent) -> bool:
        return event.kind == Kind.ANSWER and self.held.words(event) in self.reports

    def _ends_last_turn(self, event: RawEvent) -> bool:
        if event.kind == Kind.PROMPT:
            return False
        if event.kind == Kind.ANSWER and self.unanswered and self.paired:
            return True
        newer = event.time > self.updated and (self.dated or self.unanswered)
        return newer and not self._is_held_report(event)

    def _never_goes_stale(self, event: RawEvent) -> bool:
        lasting = event.kind in (Kind.PROMPT, Kind.ANSWER, Kind.COMMIT)
        return lasting and not self._is_held_report(event)


def _empty_answer(prompt: RawEvent) -> raw.Answer:
    answer = raw.Answer()
    answer.time, answer.branch = prompt.time, prompt.branch
    return answer
