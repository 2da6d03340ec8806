"""The review at a terminal: one item on the screen, and one key for each decision."""

import re
from collections.abc import Iterator
from functools import partial
from textwrap import fill

import click

from vault_tools.cli.inputs import edited
from vault_tools.cli.output import say, styled, tell, width, write
from vault_tools.language import phrases
from vault_tools.memory import store
from vault_tools.memory.promoted import KINDS, Promoted
from vault_tools.recall import show
from vault_tools.review import inbox, overlaps
from vault_tools.review.undo import Snapshot
from vault_tools.system import clock, text
from vault_tools.system.deadline import soon
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.wiki import note_text, promote
from vault_tools.wiki.targets import Wiki
from vault_tools.work import backlog, queue
from vault_tools.work.items import (
    CandidateItem,
    Item,
    ThreadItem,
)

MAX_WIDTH = 100
FIELD_CHARS = 500


class Stepper:
    def __init__(self, vault: Vault, pending: Iterator[Item], total: int) -> None:
        self.vault, self.pending, self.total = vault, pending, total
        self.met: list[Item] = []
        self.position = 0
        self.key = ""  # The last one pressed.
        self.taken: list[tuple[int, Snapshot]] = []  # Where each step was taken.

    def run(self) -> None:
        try:
            while self._ask():
                pass
        finally:
            inbox.keep_current(self.vault)
        with store.opened(self.vault, reading=True) as catalog:
            say(f"\n{backlog.summary(backlog.size(catalog)) or 'Nothing awaits review.'}")

    def _ask(self) -> bool:
        """About the next item that still waits. False when the review is over."""
        while self.position < len(self.met) or self._meet_another():
            if self._waits(self.position):
                return self._decide(self.met[self.position])
            self.position += 1
        just_decided = bool(self.taken) and self.key != "s"
        if not just_decided or _key("\nThat was the last. [u]ndo, [q]uit? ", "uq") != "u":
            return False
        self._undo()
        return True

    def _meet_another(self) -> bool:
        if item := next(self.pending, None):
            self.met.append(item)
        return self.position < len(self.met)

    def _waits(self, position: int) -> bool:
        with store.opened(self.vault, soon(), reading=True) as catalog:
            return bool(queue.waiting_as(catalog, self.met[position].id))

    def _decide(self, item: Item) -> bool:
        kind, older = item.note_kind, self._present(item)
        while True:
            key = self.key = _key(*self._choices(kind, older))
            if key == "k":
                kind = KINDS[(KINDS.index(kind) + 1) % len(KINDS)]
            elif key == "v":
                say(f"\n{show.markdown(self.vault, item)}\n")
            elif key == "q":
                return False
            else:
                try:
                    self._act(key, item, kind, older)
                    return True
                except VaultError as error:
                    tell(str(error))

    def _choices(self, kind: str, older: list[Promoted]) -> tuple[str, str]:
        """(the prompt, its keys)."""
        offers = {
            "p": f"[p]romote as {kind}",
            "r": "[r]eplace the older" if older else "",
            "m": "keep for [m]e only" if kind == "preference" else "",
            "e": "[e]dit first",
            "k": "[k]ind",
            "v": "[v]iew",
            "d": "[d]ismiss",
            "a": "dismiss [a]ll the rest",
            "s": "[s]kip",
            "b": "[b]ack" if self.position else "",
            "u": "[u]ndo" if self.taken else "",
            "q": "[q]uit?",
        }
        unbroken = (offer.replace(" ", "\xa0") for offer in offers.values() if offer)
        prompt = fill(", ".join(unbroken), _columns() - 2).replace("\xa0", " ")
        return f"{prompt} ", "".join(key for key, offer in offers.items() if offer)

    def _act(self, key: str, item: Item, kind: str, older: list[Promoted]) -> None:
        if key == "u":
            self._undo()
        elif key == "b":
            earlier = (place for place in reversed(range(self.position)) if self._waits(place))
            if (place := next(earlier, None)) is None:
                raise VaultError("Everything before this is decided; [u]ndo takes a step back.")
            self.position = place
        elif key == "s":
            self.position += 1
        elif key != "a" and self._has_changed(item):
            tell("It has changed since it was shown, so nothing was decided. Here it is again.")
        elif key == "a":
            self.met += self.pending
            self._dismiss(self.met[self.position :])
        elif key == "d":
            self._dismiss([item])
        else:
            replaced = overlaps.name_of(older[0]) if key == "r" else None
            self._promote(item, promote.Options(kind, supersedes=replaced, private=key == "m"), key)

    def _has_changed(self, item: Item) -> bool:
        """Return whether an item now says something else. If so, it is met anew."""
        with store.opened(self.vault, reading=True) as catalog:
            now = queue.waiting(catalog, item.id)
        if not now or note_text.of(now) == note_text.of(item):
            return False
        self.met[self.position] = now
        return True

    def _promote(self, item: Item, options: promote.Options, key: str) -> None:
        snapshot = Snapshot(self.vault, [item.id])
        edit = partial(edited, must_save=True) if key == "e" else None
        snapshot.result = promote.promote(self.vault, item.id, options, edit)
        say("Kept for you alone." if options.private else f"Promoted to {snapshot.result.path}")
        self._advance(snapshot)

    def _dismiss(self, doomed: list[Item]) -> None:
        with store.opened(self.vault) as catalog:
            names = [item.id for item in doomed if queue.waiting_as(catalog, item.id)]
        snapshot = Snapshot(self.vault, names)
        backlog.dismiss(self.vault, names)
        if len(names) > 1:
            say(f"Dismissed {len(names)} items.")
        self._advance(snapshot)

    def _advance(self, snapshot: Snapshot) -> None:
        self.taken.append((self.position, snapshot))
        self.position += 1

    def _undo(self) -> None:
        position, snapshot = self.taken.pop()
        try:
            snapshot.restore()
        except VaultError as error:
            return tell(str(error))
        self.position = position
        say("Undone.")

    def _present(self, item: Item) -> list[Promoted]:
        """Returns the older rules and decisions that it overlaps."""
        said, title = note_text.of(item), note_text.title(self.vault, item)
        with store.opened(self.vault, soon(), reading=True) as catalog:
            older = overlaps.Overlaps(Wiki(catalog)).of(item, title)[:1]
            name = item.short_id(catalog)
        about = f"{self.position + 1}/{self.total}  {item.label(phrases.named('en'))}"
        write(f"\n{styled(f'{about}, {clock.ago(item.updated)}', bold=True)}")
        write(f"  {styled(name, dim=True)}\n")
        rows = [] if isinstance(item, CandidateItem) else [("Title", title)]
        rows.append(("Goal", said.goal_beyond(title)))
        rows.append(("Outcome" if isinstance(item, ThreadItem) else "Says", said.body))
        if said.plan and not said.body:
            rows.append(("Planned", said.gist))
        rows.append(("Also", " · ".join(name for name, _ in said.also)))
        rows += [("In reply to", said.context), *(("Decided", one) for one in said.decisions[:5])]
        rows += [("Older", overlaps.statement(entry)) for entry in older]
        if item.is_personal:
            rows.append(("Hint", "This sounds like your own rule, rather than the team's."))
        for label, content in rows:
            if content:
                unmarked = re.sub(r"(?m)^(?:#+ |```.*|---+$)|\*\*", "", content)
                row = f"{label}: {text.line(unmarked, FIELD_CHARS)}"
                say(fill(row, _columns(), initial_indent="  ", subsequent_indent="    "))
        return older


def _columns() -> int:
    return min(width() or MAX_WIDTH, MAX_WIDTH)


def _key(prompt: str, keys: str) -> str:
    """The end of the input quits."""
    write(prompt)
    while (key := click.getchar().lower()[:1] or "q") not in keys:
        pass
    say(key)
    return key
