"""What memory already holds of a session, so that an import adds only the rest.

Hooks and transcripts share no event ids, and their clocks differ by a moment. So requests are
paired by their words and times, and the rest of a turn follows its request.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from vault_tools.capture import events, journal, prose
from vault_tools.capture.events import GONE
from vault_tools.capture.pauses import Pause
from vault_tools.importing import paused
from vault_tools.memory.session.model import Session
from vault_tools.redact import excerpt
from vault_tools.runtimes import raw
from vault_tools.runtimes.raw import Kind, RawEvent
from vault_tools.system import clock, files
from vault_tools.vault import Vault

SKEW_SECONDS = 5
_SKEWS = sorted(range(-SKEW_SECONDS, SKEW_SECONDS + 1), key=abs)  # The smallest first.
# What one import may add to a session. A larger note could not be read back.
SESSION_BYTES = 6_000_000
EVENT_BYTES = 200
_IN_A_TURN = (
    Kind.PROMPT, Kind.ANSWER, Kind.COMMAND, Kind.EDIT, Kind.TODO, Kind.TODOS, Kind.PLAN,
    Kind.DECISION, Kind.UNFINISHED, Kind.READ,
)  # fmt: skip
_NEVER_STALE = (Kind.PROMPT, Kind.ANSWER, Kind.COMMIT)


class Request(NamedTuple):
    seconds: int
    # Empty when they were forgotten, or never kept. If a template was taken out of them,
    # it is the checksum of the request as it was typed.
    words: str


def _request(time: str, text: str) -> Request:
    return Request(int(clock.seconds(time)), _opening_words(text))


def _opening_words(text: str) -> str:
    if GONE in text:
        return ""
    return " ".join(text.split())[:200]


def overflow(transcript: Iterable[RawEvent]) -> range:
    """Return the positions of the turns that do not fit in a note. The first and last always do."""
    sizes: list[int] = []
    for event in transcript:
        text = ""
        if isinstance(event, raw.Prompt):
            sizes.append(0)
            text = event.text[: prose.REQUEST_CHARS]
        elif isinstance(event, raw.Answer):
            text = event.text[: prose.REPORT_CHARS]
        if sizes:
            sizes[-1] += EVENT_BYTES + len(text.encode(errors="replace")) + 2 * text.count("\n")
    total = 0
    fitting = 0  # Counted from the last turn back.
    for size in reversed(sizes[1:]):
        total += size
        if total > SESSION_BYTES:
            break
        fitting += 1
    return range(1, len(sizes) - max(fitting, 1))


class Held:
    """What the journal and the note of one session hold."""

    def __init__(self, vault: Vault, session: str, note: Session | None) -> None:
        self.vault = vault
        self.requests: list[Request] = []
        self.reports: set[str] = set()  # Their opening words.
        self.last_reports: set[str] = set()  # Those since the last request.
        self.started = "9999"
        self.updated = ""
        self.unanswered = False  # The last turn has not ended.
        event_count = self._learn_journal(session)
        # Without the whole journal, a turn that the note lacks may be one that a person deleted.
        self.has_whole_journal = not note or event_count >= note.event_count
        if note:
            self._learn_note(note)

    def learn(self, event: RawEvent) -> None:
        """Count an event as held, because the import is adding it."""
        self._learn(event.kind, event.time, self._as_stored(event))

    def opening_words(self, event: RawEvent) -> str:
        return _opening_words(self._as_stored(event))

    def pair(self, transcript: Iterable[RawEvent]) -> set[int] | None:
        """Return the positions of a transcript's requests that are held.

        Return None if it may hold one whose words were forgotten, and there is no telling which.
        """
        positions: dict[object, list[int]] = defaultdict(list)
        prompts = (event for event in transcript if isinstance(event, raw.Prompt))
        for position, prompt in enumerate(prompts):
            request = _request(prompt.time, self._as_stored(prompt))
            by_sum = request._replace(words=events.opening_sum(request.words))
            for key in (request, request.words, request.seconds, by_sum, by_sum.words):
                positions[key].append(position)
        paired: set[int] = set()
        unpaired = self.requests
        for keys_of in (_by_time_and_words, _by_words, _by_time):  # The surest way comes first.
            still_unpaired = []
            for request in unpaired:
                found = _first_free(keys_of(request), positions, paired)
                if found is None:
                    still_unpaired.append(request)
                else:
                    paired.add(found)
            unpaired = still_unpaired
        if any(not request.words for request in unpaired):
            return None
        return paired

    def _learn_journal(self, session: str) -> int:
        """Learn the events of a session's journal, and return how many there are."""
        path = journal.path(self.vault, journal.key(session))
        if not os.path.exists(path):
            return 0
        count = 0
        with open(path, "rb") as lines:
            for line in lines:
                if event := events.decode(line):
                    count += 1
                    # What a person has reworded no longer matches the transcript, but by its time.
                    text = GONE if event.edits else event.text
                    self._learn(event.kind, event.time, event.as_typed or text)
        return count

    def _learn_note(self, note: Session) -> None:
        journal_times = {request.seconds for request in self.requests}
        turns = note.every_turn
        for turn in turns:
            request = _request(turn.time, turn.request)
            if request.seconds not in journal_times and (turn.request or not turn.report):
                self.requests.append(request)
            self.reports.add(_opening_words(turn.report))
        if not self.has_whole_journal:
            self.unanswered = bool(turns) and turns[-1].open
            self.started = min(self.started, note.started)
            self.updated = max(self.updated, note.updated)

    def _learn(self, kind: str, time: str, text: str) -> None:
        if kind == Kind.PROMPT:
            self.requests.append(_request(time, text))
            self.last_reports.clear()
        elif kind == Kind.ANSWER:
            self.reports.add(_opening_words(text))
            self.last_reports.add(_opening_words(text))
        if kind in _IN_A_TURN:
            if time >= self.updated:
                self.unanswered = kind != Kind.ANSWER
            self.started = min(self.started, time)
            self.updated = max(self.updated, time)

    def _as_stored(self, event: RawEvent) -> str:
        """Return the start of a request or an answer, as it would have been stored."""
        if isinstance(event, raw.Prompt):
            return prose.request(prose.whole(self.vault, event.text))
        if isinstance(event, raw.Answer):
            return excerpt(event.text, 500, self.vault.settings.redact)
        return ""


def _by_time_and_words(request: Request) -> list[object]:
    return [Request(request.seconds + skew, request.words) for skew in _SKEWS]


def _by_words(request: Request) -> list[object]:
    return [request.words]


def _by_time(request: Request) -> list[object]:
    return [request.seconds + skew for skew in _SKEWS]


def _first_free(
    keys: list[object], positions: dict[object, list[int]], paired: set[int]
) -> int | None:
    """Return the first position under any of the keys that is not paired yet."""
    for key in keys:
        for position in positions.get(key, ()):
            if position not in paired:
                return position
    return None


class _Turn(Enum):
    """How a turn of the transcript stands to what is held."""

    HELD = "held"
    LAST_HELD = "last held"  # Its end may be missing.
    NEW = "new"
    EARLIER = "earlier"  # Missed, but later turns are held.


class Gaps:
    """The events that a session lacks, going by what was held before the first was added."""

    def __init__(
        self, held: Held, paired: set[int], dropped: range, off: list[Pause], dated: bool
    ) -> None:
        self.held = held
        self.paired = paired
        self.last_paired = max(paired, default=-1)
        self.dropped = dropped
        self.off = off
        self.dated = dated
        self.turns_while_off = 0  # Counted as the events go by.
        # These are copies, since `held` goes on learning.
        self.started = held.started
        self.updated = held.updated
        self.unanswered = held.unanswered
        self.reports = set(held.reports)
        self.last_reports = set(held.last_reports)

    def events(self, transcript: Iterable[RawEvent]) -> Iterator[RawEvent]:
        """Yield the events of a transcript that are to be added."""
        position = -1
        turn = _Turn.HELD if self.paired else _Turn.LAST_HELD
        owed_answer = None  # An old request must not seem to await its answer still.
        for event in transcript:
            if isinstance(event, raw.Prompt):
                if owed_answer:
                    yield owed_answer
                    owed_answer = None
                position += 1
                turn = self._turn(position, event.time)
            if turn == _Turn.NEW or (turn == _Turn.LAST_HELD and self._ends_last_turn(event)):
                yield event
            elif turn == _Turn.EARLIER and self._is_worth_adding_late(event):
                event.source = "earlier"
                yield event
                if event.kind == Kind.PROMPT:
                    owed_answer = _empty_answer(event)
                elif event.kind == Kind.ANSWER:
                    owed_answer = None
        if owed_answer:
            yield owed_answer

    def _turn(self, position: int, time: str) -> _Turn:
        if position == self.last_paired:
            return _Turn.LAST_HELD
        if position in self.paired or position in self.dropped:
            return _Turn.HELD
        if paused.overlap(self.off, time, time):
            self.turns_while_off += 1
            return _Turn.HELD
        follows_held = self.held.has_whole_journal and bool(self.paired)
        if position > self.last_paired and (time > self.updated or follows_held):
            return _Turn.NEW
        if self.held.has_whole_journal or time < self.started:
            return _Turn.EARLIER
        return _Turn.HELD

    def _is_held_report(self, event: RawEvent) -> bool:
        return event.kind == Kind.ANSWER and self._is_among(event, self.reports)

    def _is_among(self, answer: RawEvent, reports: set[str]) -> bool:
        """Return whether an answer is one of some reports, perhaps with less at its end.

        An earlier release may have kept a client's markup there.
        """
        words = self.held.opening_words(answer)
        if words in reports:
            return True
        return bool(words) and any(report.startswith(f"{words} ") for report in reports)

    def _ends_last_turn(self, event: RawEvent) -> bool:
        """Return whether an event belongs to the missing end of the last turn that is held."""
        if event.kind == Kind.PROMPT:
            return False
        if event.kind == Kind.ANSWER and self.unanswered and self.paired:
            # A slow command may have ended after an answer that is held.
            return not self._is_among(event, self.last_reports)
        is_newer = event.time > self.updated and (self.dated or self.unanswered)
        return is_newer and not self._is_held_report(event)

    def _is_worth_adding_late(self, event: RawEvent) -> bool:
        return event.kind in _NEVER_STALE and not self._is_held_report(event)


def _empty_answer(prompt: RawEvent) -> raw.Answer:
    answer = raw.Answer()
    answer.time = prompt.time
    answer.branch = prompt.branch
    return answer


class Origins:
    """The session in which each imported request was first seen.

    A client may start a resumed or forked session with a copy of the earlier one. The list holds
    hashes only and outlives `forget`, so a copy neither repeats nor revives the original.
    """

    def __init__(self, vault: Vault) -> None:
        self.path = vault.private("imported")
        self.owners: dict[str, str] = {}
        for line in files.decode(files.read(self.path)).split("\n"):
            origin, _, owner = line.partition(" ")
            if owner:
                self.owners[origin] = owner
        self.saved_count = len(self.owners)

    def register(self, session: str, prompt: raw.Prompt) -> bool:
        """Give a request to a session unless another has it, and return whether it is its own."""
        if not prompt.origin:
            return True
        origin = _hash(prompt.origin + prompt.text[:200])
        owner = self.owners.setdefault(origin, _hash(session))
        return owner == _hash(session)

    def originals(self, session: str, transcript: Iterable[RawEvent]) -> Iterator[RawEvent]:
        """Yield a transcript's events, less the turns that it copied from another session."""
        is_own_turn = True
        for event in transcript:
            if isinstance(event, raw.Prompt):
                is_own_turn = self.register(session, event)
            if is_own_turn:
                yield event

    def save(self) -> None:
        new = list(self.owners.items())[self.saved_count :]
        if not new:
            return
        lines = "".join(f"\n{origin} {owner}" for origin, owner in new)
        with open(files.create(self.path, os.O_WRONLY | os.O_APPEND), "wb") as file:
            file.write(lines.encode())
        self.saved_count = len(self.owners)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
