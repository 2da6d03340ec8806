"""What a promoted note says: the substance of an item, never its turn-by-turn log."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Self

from vault_tools import clock, notes, text
from vault_tools.errors import VaultError
from vault_tools.memory import reports
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.items import CommitItem, Item, Report
from vault_tools.memory.session.model import Session, useful
from vault_tools.redact import redact
from vault_tools.vault import Vault
from vault_tools.wiki.inert import inert
from vault_tools.wiki.lint import fix

TITLE_CHARS = 70


class Substance(NamedTuple):
    """The values that a template is given. All but the first two are captured text."""

    date: str
    times_said: int = 1
    branch: str = ""
    body: str = ""
    goal: str = ""
    context: str = ""
    decisions: Sequence[str] = ()
    open: Sequence[str] = ()
    commits: Sequence[tuple[str, str]] = ()  # (id, subject)

    @property
    def is_empty(self) -> bool:
        return not any((self.body, self.goal, self.decisions, self.open, self.commits))

    def changed(self, change: Callable[[str], str]) -> Self:
        """With all of its text changed."""
        return self._replace(
            branch=change(self.branch),
            body=change(self.body),
            goal=change(self.goal),
            context=change(self.context),
            decisions=list(map(change, self.decisions)),
            open=list(map(change, self.open)),
            commits=[(commit, change(subject)) for commit, subject in self.commits],
        )


def kind(item: Item) -> str:
    if isinstance(item, Candidate):
        return "decision" if item.kind == "validation" else "preference"
    return "note"


def label(item: Candidate | Session) -> str:
    """What an item is, for a review."""
    if isinstance(item, Candidate):
        return f"{item.kind}, said {item.count} times" if item.count > 1 else item.kind
    if item.moved:
        return "transcript moved from the wiki"
    return "work by hand" if item.by_hand else f"session with {item.runtime}"


def title(vault: Vault, item: Item) -> str:
    if isinstance(item, CommitItem):
        return item.commit.subject
    if isinstance(item, Session) and item.moved:
        return safe(vault, os.path.splitext(os.path.basename(item.source))[0])
    said = of(item).changed(partial(safe, vault))
    sources = [said.goal, said.body, *said.decisions, *(subject for _, subject in said.commits)]
    if isinstance(item, Candidate) and item.kind == "validation":
        sources.insert(0, said.context)
    words = next(filter(None, (text.headline(source, TITLE_CHARS) for source in sources)), "Note")
    return words[0].upper() + words[1:] if words.split()[0].isalpha() else words


def of(item: Item) -> Substance:
    if isinstance(item, CommitItem):
        raise VaultError(f"a commit is in git already; promote its session, {item.session.id}")
    if isinstance(item, Candidate):
        rule = _as_rule(item.text)
        return Substance(clock.day(item.updated), item.count, body=rule, context=item.context)
    if isinstance(item, Report):
        session, turn = item
        return Substance(
            clock.day(turn.time),
            branch=session.head or session.branch,
            body=_account(turn.report),
            goal=turn.request,
            commits=_commits(session, turn.number),
        )
    main = reports.main([turn.report for turn in reversed(item.turns) if useful(turn.report)])
    return Substance(
        clock.day(item.updated),
        branch=item.head or item.branch,
        body=_account(main) or fix.last_answer(item.moved),
        goal=next((part.task for part in item.parts if part.task), ""),
        decisions=[memo.text for part in item.parts for memo in part.memos],
        open=_open_points(item),
        commits=_commits(item),
    )


def _commits(session: Session, turn: int | None = None) -> list[tuple[str, str]]:
    made = (commit for part in session.parts for commit in part.commits if not commit.backups)
    return [(commit.id[:7], commit.subject) for commit in made if turn in (None, commit.turn)]


def _open_points(session: Session) -> list[str]:
    points = [turn.request for turn in session.turns[-1:] if turn.open and not turn.is_goal]
    points += [todo.text for part in session.parts for todo in part.todos if not todo.done]
    for run in (run for part in session.parts for run in part.commands if run.outcome == "failed"):
        why = f": {run.why}" if run.why else ""
        points.append(f"{notes.code(run.command)} fails{why}")
    return [text.line(point) for point in points]


def _account(report: str) -> str:
    return reports.without_offer(reports.without_cheer(report))


def _as_rule(said: str) -> str:
    """Without the "No, " that made sense only in the conversation."""
    rest = re.sub(
        r"(?i)^(?:(?:no|non|nope|ok|okay|yes|oui|also|actually) ?[,.!:] +)+(?=\w+ )", "", said
    )
    return rest if rest == said else rest[0].upper() + rest[1:]


def safe(vault: Vault, content: str) -> str:
    """Fit for the wiki. It is redacted again, since a person may have edited it in memory."""
    return inert(redact(text.clean(content), vault.settings.redact)).strip()
