"""What memory already holds of a session, so that an import adds only the rest.

Hooks and transcripts share no event ids, and their clocks differ by a moment. So requests are
paired by their words and times, and the rest of a turn follows its request.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from vault_tools import clock
from vault_tools.capture import events, journal
from vault_tools.memory.scrub import GONE
from vault_tools.memory.session.model import Session
from vault_tools.redact import excerpt
from vault_tools.runtimes.reader import Event
from vault_tools.vault import Vault

SKEW_SECONDS = 5
# What one import may add to a session. A larger note could not be read back.
SESSION_BYTES = 6_000_000
EVENT_BYTES = 200


class Request(NamedTuple):
    seconds: int
    words: str  # Empty when they were forgotten, or never kept.


def _request(time: str, text: str) -> Request:
    return Request(int(clock.seconds(time)), "" if GONE in text else " ".join(text.split())[:200])


def overflow(transcript: Iterable[Event]) -> range:
    """The turns that do not fit in a note, by position. The first and the latest always do."""
    sizes, limits = [0], {"prompt": events.REQUEST_CHARS, "answer": events.REPORT_CHARS}
    for event in transcript:
        sizes += [0] * (event["event"] == "prompt")
        text = event["text"][: limits[event["event"]]] if event["event"] in limits else ""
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
                for event in filter(None, map(journal.decode, lines)):
                    count += 1
                    self._learn(event, event.get("text", ""))
        # Without the whole journal, a turn that the note lacks may be one that a person deleted.
        self.whole = not note or count >= note.note.number("events")
        if note:
            self._learn_note(note)

    def _learn(self, event: Event, text: str) -> None:
        kind, time = event["event"], event["time"]
        if kind == "prompt":
            self.requests.append(_request(time, text))
        elif kind == "answer":
            self.reports.add(_request(time, text).words)
        if kind in ("prompt", "answer", "command", "edit", "todo", "todos"):
            self.open = kind != "answer" if time >= self.updated else self.open
            self.started, self.updated = min(self.started, time), max(self.updated, time)

    def _learn_note(self, note: Session) -> None:
        journalled, turns = {request.seconds for request in self.requests}, note.turns
        for turn in turns:
            request = _request(turn.time, turn.request)
            if request.seconds not in journalled and (turn.request or not turn.report):
                self.requests.append(request)
            self.reports.add(_request(turn.time, turn.report).words)
        if not self.whole:
            self.open = bool(turns) and turns[-1].open
            self.started = min(self.started, note.started)
            self.updated = max(self.updated, note.updated)

    def _kept(self, event: Event) -> str:
        """The start of a raw event's text, as it would have been stored."""
        return excerpt(event.get("text") or "", events.REQUEST_CHARS, self.vault.settings.redact)

    def learn(self, event: Event) -> None:
        self._learn(event, self._kept(event))

    def pair(self, transcript: Iterable[Event]) -> set[int] | None:
        """Which of a transcript's requests are held, by position.

        None if it may hold one whose words were forgotten, and there is no telling which.
        """
        prompts = (event for event in transcript if event["event"] == "prompt")
        asked = [_request(event["time"], self._kept(event)) for event in prompts]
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
                if (found := next(free, None)) is None:
                    left.append(request)
                else:
                    paired.add(found)
        return paired if all(request.words for request in left) else None

    def missing(
        self, transcript: Iterable[Event], paired: set[int], dropped: range, dated: bool
    ) -> Iterator[Event]:
        """The events to add. Of turns before the last one held, only what cannot be out of date."""
        started, updated, unanswered = self.started, self.updated, self.open
        reports, last = set(self.reports), max(paired, default=-1)
        index, mode, owed = -1, "tail" if last < 0 else "held", list[Event]()
        for event in transcript:
            kind, time = event["event"], event["time"]
            if kind == "prompt":
                yield from owed
                index, owed = index + 1, []
                if index in paired or index in dropped:
                    mode = "tail" if index == last else "held"
                    continue
                later = index > last and (time > updated or (self.whole and last >= 0))
                mode = "new" if later else "earlier" if self.whole or time < started else "held"
            again = kind == "answer" and mode != "new"
            again = again and _request(time, self._kept(event)).words in reports
            if mode == "tail":
                newer = time > updated and (dated or unanswered)
                if (kind == "answer" and unanswered and paired) or (newer and not again):
                    yield event
            elif mode == "new":
                yield event
            elif mode == "earlier" and kind in ("prompt", "answer", "commit") and not again:
                yield {**event, "source": "earlier"}
                # An old request must not end the note as if it still awaited its answer.
                if kind != "commit":
                    owed = [{**event, "event": "answer", "text": ""}] * (kind == "prompt")
        yield from owed
