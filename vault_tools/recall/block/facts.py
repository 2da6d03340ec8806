"""What the sections of the block draw their lines from."""

from collections.abc import Iterator
from functools import cached_property

from vault_tools.memory import kept_rules, machines, promoted
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.machines import Machine
from vault_tools.memory.session.model import Part, Session
from vault_tools.recall.block import project_notes
from vault_tools.recall.block.excerpts import Line, shown
from vault_tools.redact import excerpt
from vault_tools.system import clock, files, text
from vault_tools.system.deadline import Deadline
from vault_tools.system.errors import VaultError
from vault_tools.work import reports, rules, wording
from vault_tools.work.current import Work
from vault_tools.work.goal import Step
from vault_tools.work.goal import line as goal_line

Lines = Iterator[Line]
MAX_CANDIDATES = 40
WHOLE_GOAL_CHARS = 300  # A request that its goal nearly repeats is given once, up to this length.


class Sources:
    """Whatever several sections need is worked out once."""

    def __init__(self, catalog: Catalog, work: Work, deadline: Deadline, *, dated: bool) -> None:
        """`dated`: with days for ages, in a text that is kept."""
        self.dated = dated
        self.catalog, self.vault, self.work = catalog, catalog.vault, work
        self.words = self.vault.words
        self.goal = goal_line(work.goal.turn) if work.goal else ""
        if work.lead and not work.steps:  # A goal that a person has written, and nothing else.
            self.goal = work.lead.goal
        self.promoted: list[promoted.Promoted] = []
        self.todo_note = self.wiki_problem = ""
        try:
            in_wiki = promoted.everything(catalog, deadline)
            self.promoted = kept_rules.with_kept(self.vault, in_wiki)
            path = project_notes.wiki_file(self.vault, self.vault.settings.todo)
            self.todo_note = files.decode(files.read(self.vault.inside(path), 200_000))
        except VaultError as error:
            self.wiki_problem = str(error)

    @cached_property
    def candidates(self) -> list[Candidate]:
        settled = {source.id for entry in self.promoted for source in entry.sources}
        settled.update(name for entry in self.promoted for name in entry.supersedes.split())
        pending = self.catalog.pending_candidates(MAX_CANDIDATES)
        stated = {kept_rules.key(rule.text) for rule in self.standing_rules}
        new = (
            one
            for one in pending
            if one.text and one.kind != "validation" and one.id not in settled
        )
        return [one for one in new if kept_rules.key(one.rule) not in stated]

    @cached_property
    def standing_rules(self) -> list[promoted.Promoted]:
        return kept_rules.in_force(self.promoted)

    @cached_property
    def rules(self) -> list[Candidate]:
        """Newest first: of two that conflict, the later leads."""
        stated = filter(rules.is_rule, self.candidates)
        return sorted(stated, key=lambda rule: (rule.updated, rule.seen[-1:]), reverse=True)

    @cached_property
    def main_report(self) -> str:
        """The account of the work in hand, rather than the answer to a question about it."""
        work = self.work
        accounts = [step for step in work.reports if step in work.in_hand]
        if not work.unanswered:
            accounts = [step for step in accounts if not wording.is_question(step.turn.request)]
        own = accounts or [step for step in work.reports if step.part in work.thread]
        return reports.main([turn.report for _, turn in own or work.reports])

    def label(self, english: str, *values: str) -> str:
        return self.words("{}: ", self.words(english, *values))

    def when(self, time: str) -> str:
        return clock.day(time) if self.dated else self.words.ago(time)

    @cached_property
    def machines(self) -> dict[str, Machine]:
        return machines.every(self.vault)

    def machine_of(self, session: Session) -> str:
        """Its name, if the session's last work was not done here."""
        if not session.machine:
            return ""
        known = self.machines.get(session.machine)
        return shown(known.name, 40) if known else self.words("another machine")

    def whose(self, part: Part) -> str:
        """For a line from another agent's work on the same branch."""
        owner = self.words("{}'s", shown(part.session.runtime, 40))
        return f" ({owner})" if self.work.is_beside(part) else ""

    def redacted(self, content: str) -> str:
        """For what git says now, which has not been through capture."""
        return excerpt(content, 120, self.vault.settings.redact)

    @cached_property
    def shown_goal(self) -> str:
        """The goal, or the whole request if the goal is its start and lacks little of it."""
        request = text.line(self.work.goal.turn.request) if self.work.goal else ""
        is_its_start = self.goal.endswith("…") and request.startswith(self.goal[:-1])
        return request if is_its_start and len(request) <= WHOLE_GOAL_CHARS else self.goal

    def is_goal(self, step: Step) -> bool:
        """Does the goal's line hold the whole request?"""
        return text.line(step.turn.request) == self.shown_goal
