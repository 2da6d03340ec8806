"""From a reader's texts and signals to how each turn ended: with an answer, or unfinished."""

from collections.abc import Iterable, Iterator

from vault_tools.redact.private import Remarks
from vault_tools.runtimes import raw, typed
from vault_tools.runtimes.raw import RawEvent
from vault_tools.runtimes.reader import Item, Reader, Said, Signal, Stopped

MESSAGE_CHARS = 100_000
MAX_REMARKS = 8
MAX_READ = 40  # In a turn. Some will prove to be outside the project.


class Turns:
    def __init__(self, reader: Reader, private_depth: int = 0) -> None:
        self.reader, self.remarks = reader, Remarks(private_depth)
        self.said: list[Said] = []  # The agent's latest texts in this turn.
        self.answer: raw.Answer | None = None  # The last of them, while nothing has followed it.
        self.read: set[tuple[str, str]] = set()  # In this turn.

    def events(self, items: Iterable[Item], *, ended: bool) -> Iterator[RawEvent]:
        """A text that closes the last turn is its answer only if that turn has `ended`."""
        for item in items:
            if isinstance(item, Said):
                self._hear(item)
            elif item is Signal.WORKING:
                self.answer = None
            elif item is Signal.DONE:
                yield from self._answered()
            elif isinstance(item, Stopped):
                yield from self._unfinished(item.by)
            elif isinstance(item, RawEvent):
                yield from self._event(item)
        if ended:
            yield from self._answered()
        yield from self._unfinished("")

    def _event(self, event: RawEvent) -> Iterator[RawEvent]:
        if isinstance(event, raw.Prompt | raw.Summary):
            yield from self._answered()
        if isinstance(event, raw.Summary):
            yield from self._unfinished("")
        if isinstance(event, raw.Prompt):
            event.text = typed.own_words(event.text)
            if not event.text:
                return
            self.read.clear()
            if not self.said:  # Else it was typed while the agent worked.
                self.remarks = Remarks()
        if self.remarks.depth and event.may_be_private:
            return
        if isinstance(event, raw.Read):
            if (event.path, event.url) in self.read or len(self.read) >= MAX_READ:
                return
            self.read.add((event.path, event.url))
        yield self._placed(event)

    def _hear(self, said: Said) -> None:
        said = said._replace(text=self.remarks.hidden(said.text))
        if not said.text:
            return
        if self.said and self.said[-1].text == said.text:  # Some clients write each text twice.
            self.said.pop()
        elif self.answer and said.message and said.message == self.said[-1].message:
            said = Said(f"{self.said.pop().text}\n\n{said.text}"[:MESSAGE_CHARS], said.message)
        self.said.append(said)
        del self.said[:-MAX_REMARKS]
        self.answer = raw.Answer(said.text)
        self._placed(self.answer)

    def _answered(self) -> Iterator[RawEvent]:
        if self.answer:
            yield self.answer
            self.said, self.answer = [], None

    def _unfinished(self, stopped_by: str) -> Iterator[RawEvent]:
        if self.said or stopped_by:
            yield self._placed(raw.Unfinished([said.text for said in self.said], stopped_by))
        self.said, self.answer = [], None

    def _placed(self, event: RawEvent) -> RawEvent:
        reader = self.reader
        event.time, event.branch, event.cwd = event.time or reader.time, reader.branch, reader.cwd
        event.scripted = reader.scripted
        return event
