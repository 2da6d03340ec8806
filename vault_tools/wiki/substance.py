"""What a promoted note says: the substance of an item, never its turn-by-turn log."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Self

from vault_tools import clock, text
from vault_tools.errors import VaultError
from vault_tools.memory import reports
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.goal import Step
from vault_tools.memory.items import CommitItem, Report
from vault_tools.memory.queue import Piece, Subject
from vault_tools.memory.session.lines import Commit
from vault_tools.memory.session.model import Session
from vault_tools.redact import redact
from vault_tools.vault import Vault
from vault_tools.wiki import titles
from vault_tools.wiki.account import Account
from vault_tools.wiki.inert import inert
from vault_tools.wiki.lint import fix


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
    plan: str = ""
    also: Sequence[tuple[str, str]] = ()  # (title, summary) of the work's other tasks.

    @property
    def is_empty(self) -> bool:
        return not any((self.body, self.goal, self.plan, self.decisions, self.open, self.commits))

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
            plan=change(self.plan),
            also=[(change(title), change(summary)) for title, summary in self.also],
        )


def kind(item: Subject) -> str:
    if isinstance(item, Candidate):
        return "decision" if item.kind == "validation" else "preference"
    return "note"


def label(item: Candidate | Piece) -> str:
    """What an item is, for a review."""
    if isinstance(item, Candidate):
        return f"{item.kind}, said {item.count} times" if item.count > 1 else item.kind
    if len(item.sessions) > 1:
        return f"work in {len(item.sessions)} sessions"
    if item.session.moved:
        return "transcript moved from the wiki"
    return "work by hand" if item.session.by_hand else f"session with {item.session.runtime}"


def title(vault: Vault, item: Subject | Session) -> str:
    if isinstance(item, CommitItem):
        return item.commit.subject
    if isinstance(item, Session):
        item = Piece.alone(vault, item)
    if isinstance(item, Piece) and item.session.moved:
        return safe(vault, os.path.splitext(os.path.basename(item.session.source))[0])
    said = of(item).changed(partial(safe, vault))
    subjects = [subject for _, subject in said.commits]
    named = ""
    if isinstance(item, Piece):
        named = safe(vault, Account(item).title)
    elif isinstance(item, Report):
        turn = item.turn._replace(request=said.goal, plan=safe(vault, item.turn.plan))
        named = titles.of_work(turn, subjects, said.body)
    elif item.kind == "validation":
        named = titles.of_text(said.context)
    return named or titles.of_text(said.goal, said.body, *said.decisions, *subjects) or "Note"


def of(item: Subject) -> Substance:
    if isinstance(item, CommitItem):
        raise VaultError(f"a commit is in git already; promote its session, {item.session.id}")
    if isinstance(item, Candidate):
        rule = _as_rule(item.text)
        return Substance(clock.day(item.updated), item.count, body=rule, context=item.context)
    if isinstance(item, Report):
        session, turn = item
        made = (commit for part in session.parts for commit in part.commits)
        return Substance(
            clock.day(turn.time),
            branch=session.head or session.branch,
            body=reports.account(turn.report),
            goal=turn.request,
            plan=_plan(turn.plan),
            commits=_listed([one for one in made if one.turn == turn.number and not one.backups]),
        )
    work = Account(item)
    return Substance(
        clock.day(item.updated),
        branch=work.branch,
        body=(work.main.report if work.main else "") or fix.last_answer(item.session.moved),
        goal=work.goal,
        plan=_plan(work.main.turn.plan) if work.main else "",
        decisions=work.decisions,
        also=[(task.title, task.summary) for task in work.others],
        open=work.open_points,
        commits=_listed(work.commits),
    )


def quoted(item: Subject) -> list[Step]:
    """The turns of a piece of work that its note tells of."""
    return Account(item).quoted if isinstance(item, Piece) else []


def _plan(stored: str) -> str:
    return reports.plan(titles.untitled(stored))


def _listed(commits: list[Commit]) -> list[tuple[str, str]]:
    return list(dict.fromkeys((commit.id[:7], commit.subject) for commit in commits))


def _as_rule(said: str) -> str:
    """Without the "No, " that made sense only in the conversation."""
    rest = re.sub(
        r"(?i)^(?:(?:no|non|nope|ok|okay|yes|oui|also|actually) ?[,.!:] +)+(?=\w+ )", "", said
    )
    return rest if rest == said else rest[0].upper() + rest[1:]


def safe(vault: Vault, content: str) -> str:
    """Fit for the wiki. It is redacted again, since a person may have edited it in memory."""
    return inert(redact(text.clean(content), vault.settings.redact)).strip()
