"""What a promoted note says: the substance of an item, never its turn-by-turn log."""

import os
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, Self

from vault_tools.language import phrases
from vault_tools.language.phrases import Phrases
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import CommitItem, Report
from vault_tools.memory.session.lines import Commit
from vault_tools.memory.session.model import Session
from vault_tools.redact import redact
from vault_tools.system import clock, text
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.wiki import summary, titles
from vault_tools.wiki.inert import inert
from vault_tools.wiki.lint import fix
from vault_tools.wiki.summary import Summary
from vault_tools.work import reports, wording
from vault_tools.work.goal import Step
from vault_tools.work.grouping import Thread
from vault_tools.work.queue import Subject, Waiting

GIST_CHARS = 700
_summary = lru_cache(maxsize=1)(Summary)  # A card or a note asks for the same one several times.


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
    read: Sequence[str] = ()  # Pages and URLs.

    @property
    def is_empty(self) -> bool:
        return not any((self.body, self.goal, self.plan, self.decisions, self.open, self.commits))

    @property
    def gist(self) -> str:
        """What a review shows. Work that was cut short has a plan, and no outcome."""
        planned = reports.opening(self.plan, GIST_CHARS) if self.plan else ""
        return self.body or re.sub(r"\n{3,}", "\n\n", planned) or "\n".join(self.decisions)

    def goal_beyond(self, title: str) -> str:
        """The goal, unless the title says it all."""
        return "" if wording.subjects(self.goal) <= wording.subjects(title) else self.goal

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
            read=list(map(change, self.read)),
            also=[(change(title), change(summary)) for title, summary in self.also],
        )


def kind(item: Subject) -> str:
    if isinstance(item, Draft):
        return item.kind
    if isinstance(item, Candidate):
        return "decision" if item.kind == "validation" else "preference"
    return "note"


def is_personal(item: Waiting) -> bool:
    """A rule that sounds like one person's own, and is best kept private."""
    return isinstance(item, Candidate) and item.is_personal


def label(item: Waiting, words: Phrases | None = None) -> str:
    """What an item is, for a review."""
    words = words or phrases.named("en")
    if isinstance(item, Draft):
        author = item.session.partition(":")[0]
        return words("draft by {}", author) if author else words("draft")
    if isinstance(item, Candidate):
        often = words("said {} times", item.count) if item.count > 1 else ""
        return ", ".join(filter(None, [words.phrase(item.kind), often]))
    if len(item.sessions) > 1:
        return words("work in {} sessions", len(item.sessions))
    if item.session.moved:
        return words("transcript moved from the wiki")
    if item.session.by_hand:
        return words("work by hand")
    return words("session with {}", item.session.runtime)


def title(vault: Vault, item: Subject | Session) -> str:
    if isinstance(item, CommitItem):
        return item.commit.subject
    if isinstance(item, Draft):
        return text.line(safe(vault, item.title)) or "Note"
    if isinstance(item, Session):
        item = Thread.alone(vault, item)
    if isinstance(item, Thread) and item.session.moved:
        return safe(vault, os.path.splitext(os.path.basename(item.session.source))[0])
    said = of(item).changed(partial(safe, vault))
    subjects = [subject for _, subject in said.commits]
    named = ""
    if isinstance(item, Thread):
        named = safe(vault, _summary(item).title)
    elif isinstance(item, Report):
        turn = item.turn._replace(request=said.goal, plan=safe(vault, item.turn.plan))
        named = titles.of_work(turn, subjects, said.body)
    return named or titles.of_text(said.goal, said.body, *said.decisions, *subjects) or "Note"


def of(item: Subject) -> Substance:
    if isinstance(item, CommitItem):
        raise VaultError(f"a commit is in git already; promote its session, {item.session.id}")
    if isinstance(item, Draft):
        return Substance(clock.day(item.updated), branch=item.branch, body=item.body)
    if isinstance(item, Candidate):
        return Substance(clock.day(item.updated), item.count, body=item.rule, context=item.context)
    if isinstance(item, Report):
        session, turn = item
        made = (commit for part in session.parts for commit in part.commits)
        return Substance(
            clock.day(turn.time),
            branch=session.head or session.branch,
            body=reports.account(turn.report),
            goal=turn.request,
            plan=_plan(turn.plan),
            read=_read([Step(part, turn) for part in session.parts if turn in part.turns]),
            commits=_listed([one for one in made if one.turn == turn.number and not one.backups]),
        )
    work = _summary(item)
    return Substance(
        clock.day(item.updated),
        branch=work.branch,
        body=(summary.report_of(work.main) if work.main else "")
        or fix.last_answer(item.session.moved),
        goal=work.goal,
        plan=_plan(work.main.turn.plan) if work.main else "",
        decisions=work.decisions,
        also=[(summary.title_of(task), summary.short_report_of(task)) for task in work.others],
        open=work.open_points,
        commits=_listed(work.commits),
        read=_read(work.steps),
    )


def quoted(item: Subject) -> list[Step]:
    """The turns of a piece of work that its note tells of."""
    return _summary(item).quoted if isinstance(item, Thread) else []


def _plan(stored: str) -> str:
    return reports.plan(titles.untitled(stored))


def _listed(commits: list[Commit]) -> list[tuple[str, str]]:
    return list(dict.fromkeys((commit.id[:7], commit.subject) for commit in commits))


def _read(steps: list[Step]) -> list[str]:
    """Where the answers come from. In work on code, the commits say more."""
    return list(
        dict.fromkeys(one for part, turn in steps if not part.edits_code for one in turn.read_from)
    )


@lru_cache(maxsize=64)
def safe(vault: Vault, content: str) -> str:
    """Fit for the wiki. It is redacted again, since a person may have edited it in memory."""
    return inert(redact(text.clean(content), vault.settings.redact)).strip()
