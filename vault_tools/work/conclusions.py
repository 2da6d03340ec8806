"""The turns that are worth a review: they found a cause, chose between options, or gave one up.

The shape of the work says where to look: an answered question, a refusal, an option picked from a
list, a failure that was got past, a revert, a fix after an investigation. `statements.py` then
finds the sentence. A turn that states nothing has no conclusion, however much it did.
"""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from vault_tools.capture import feedback
from vault_tools.language import condense, lexicon, matching
from vault_tools.memory.session import quotes
from vault_tools.memory.session.model import Session, review_mark
from vault_tools.system import text
from vault_tools.work import corrections, decisions, reports, requests, statements, tasks, wording
from vault_tools.work.decisions import Decision
from vault_tools.work.goal import Step
from vault_tools.work.statements import Prose, Statement, says

CAUSE, CHOICE, GIVEN_UP = "root cause", "choice", "given up"
SAME_SHARE = 0.6  # Two conclusions of a session are one if they share more of their subjects.
NOTED_SHARE = 0.5  # A memo with this share of a conclusion's subjects stands in for it.
OPENING_CHARS = 400  # The answer to a question stands so near the start of its report.
_FIX = r"(?i)(?:bug|hot)?fix|corrig"  # How the subject of a commit that mends something begins.
_REVERT = r"(?i)revert"
_RECOMMENDED = r" \(Recomm\w+\)"  # As a client marks one of the answers that it offers.


class Conclusion(NamedTuple):
    kind: str
    step: Step
    sentence: str  # It says the conclusion, and makes the title.
    passage: str  # What the turn says about it, as markdown.

    @property
    def is_reviewed(self) -> bool:
        """Whether a review has covered it, which may have been while its turn was still open."""
        part, turn = self.step
        if part.session.has_reviewed(turn):
            return True
        was_seen_open = review_mark(turn._replace(open=True)) in part.session.reviewed
        return was_seen_open and not self.is_in_the_report

    @property
    def lacks_its_symptom(self) -> bool:
        """Whether it is a cause whose sentence does not say what went wrong."""
        return self.kind == CAUSE and not says(self.sentence, "fault")

    @property
    def is_in_the_report(self) -> bool:
        """Whether the turn's report states it, and not its plan or the user."""
        return _opens_in(self.passage, self.step.turn.report)


def of(session: Session, wiki: str) -> list[Conclusion]:
    """Return what a session concluded, reviewed or not, oldest first. `wiki` is the wiki's folder.

    A turn has one conclusion at most. One that a later turn overturns or says again is left out.
    """
    if session.scripted or not _may_conclude(session):
        return []
    steps = tasks.steps_of(session)
    by_step = {}
    for index, step in enumerate(steps):
        conclusion = _Reading(steps, index).conclusion()
        if conclusion:
            by_step[step] = conclusion
    if by_step:
        _correct(by_step, steps)
    found: list[Conclusion] = []
    for conclusion in filter(None, map(by_step.get, steps)):
        found = [earlier for earlier in found if not _is_repeated(earlier, conclusion)]
        found.append(conclusion)
    return [one for one in found if not _is_noted(one) and not _is_in_the_wiki(one, wiki)]


def _may_conclude(session: Session) -> bool:
    """Return whether a session's turns are worth reading, which takes far longer than this."""
    has_a_shape = session.turn_count > 1 or quotes.DECIDED in session.body
    return has_a_shape or statements.may_conclude(session.body)


def _correct(by_step: dict[Step, Conclusion], steps: list[Step]) -> None:
    """Put right the conclusions that later turns corrected, and take out those they disputed."""
    for step, following in pairwise(steps):
        is_a_cause = step in by_step and by_step[step].kind == CAUSE
        if is_a_cause and says(following.turn.request, "still wrong"):
            del by_step[step]
    for step, corrected in corrections.among(steps).items():
        wrong = by_step.pop(step, None)
        if wrong and corrected.is_mended:
            index = steps.index(step)
            mended = [*steps[:index], step._replace(turn=corrected.turn), *steps[index + 1 :]]
            right = _Reading(mended, index).conclusion()
            if right:
                by_step[step] = right
        elif wrong and not corrected.turn.report:  # The agent gave another answer in its place.
            answer = _opening_of(corrected.by)
            if answer:
                right = Conclusion(wrong.kind, corrected.by, answer.sentence, answer.passage)
                by_step.setdefault(corrected.by, right)


def _opening_of(step: Step) -> Statement | None:
    return Prose(reports.without_small_talk(step.turn.report)).opening()


def _is_repeated(earlier: Conclusion, later: Conclusion) -> bool:
    first, second = wording.subjects(earlier.sentence), wording.subjects(later.sentence)
    return len(first & second) > SAME_SHARE * min(len(first), len(second))


def _is_noted(conclusion: Conclusion) -> bool:
    """Return whether a memo of its session says it outright. That is an item of its own."""
    subjects = wording.subjects(conclusion.sentence)
    for memo in conclusion.step.part.session.memos:
        if len(subjects & wording.subjects(memo.text)) >= NOTED_SHARE * len(subjects):
            return True
    return False


def _is_in_the_wiki(conclusion: Conclusion, wiki: str) -> bool:
    """Return whether its turn, or a later one, wrote it into a page of the wiki."""
    part, turn = conclusion.step
    subjects = wording.subjects(f"{turn.request[:200]} {conclusion.sentence}")
    for number, paths in part.files_by_turn.items():
        pages = [path for path in paths if _is_a_page(path, wiki)]
        if number == turn.number and len(pages) == len(paths):
            return True
        names = " ".join(os.path.basename(page).removesuffix(".md") for page in pages)
        if number >= turn.number and subjects & wording.subjects(names.replace("_", " ")):
            return True
    return False


def _is_a_page(path: str, wiki: str) -> bool:
    return path.lower().endswith(".md") and (wiki == "." or path.startswith(f"{wiki}/"))


class _Reading:
    """Reads one turn for its conclusion, with the turns on either side of it."""

    def __init__(self, steps: list[Step], index: int) -> None:
        self.step = steps[index]
        self.turn = self.step.turn
        self.before = steps[index - 1] if index else None
        self.after = steps[index + 1] if steps[index + 1 :] else None

    def conclusion(self) -> Conclusion | None:
        kinds = ((GIVEN_UP, self._given_up), (CAUSE, self._causes), (CHOICE, self._choices))
        for kind, find in kinds:
            for sentence, passage, _ in find():
                is_a_slip = kind == CAUSE and says(passage, "slip")
                if is_a_slip or self._is_routine() or says(passage, "about looks"):
                    return None
                return Conclusion(kind, self.step, sentence, passage)
        return None

    def _is_routine(self) -> bool:
        asked = self.turn.request
        return wording.is_upkeep(asked) or says(asked, "release")

    @cached_property
    def _report(self) -> Prose:
        return Prose(self.turn.report)

    @cached_property
    def _by_agent(self) -> list[Prose]:
        return [Prose(self.turn.plan), self._report]

    @cached_property
    def _by_user(self) -> list[Prose]:
        """The user's own words, if they may state anything but a rule, which is an item itself."""
        request = self.turn.request
        if not statements.may_conclude(request) or _is_a_preference(request):
            return []
        return [Prose("\n".join(requests.spoken_rows(request)))]

    # A root cause

    def _causes(self) -> Iterator[Statement]:
        """Yield the causes that it states, the surest first."""
        for prose in self._by_agent:
            yield from prose.labelled("cause label")
            yield from prose.saying("names a cause")
        for prose in self._by_agent:
            yield from filter(self._explains_the_fault, prose.saying("explains"))
        if self._led_to_a_fix():
            opening = _opening_of(self.step)
            if opening:
                yield opening

    def _explains_the_fault(self, statement: Statement) -> bool:
        """Return whether a "because" tells why something went wrong, in a turn about that."""
        if not says(statement.sentence, "fault"):
            return self._investigates() and statement.sentence in self.turn.report[:OPENING_CHARS]
        if says(self.turn.request, "fault") or _has_commit(self.step, _FIX):
            return True
        return _opens_in(statement.passage, self.turn.report) and self._got_past_a_failure()

    def _got_past_a_failure(self) -> bool:
        runs = [run for run in self.step.part.commands if run.turn == self.turn.number]
        return any(run.outcome == "failed" for run in runs) and runs[-1].outcome == "passed"

    def _led_to_a_fix(self) -> bool:
        """Return whether it only looked into a fault, which the next turn then mended."""
        if not self.after or not self.turn.report or self.step.files:
            return False
        if not _has_commit(self.after, _FIX) and not self.after.files:
            return False
        if wording.stands_alone(self.after.turn.request):  # That was other work.
            return False
        if _has_commit(self.after, _FIX) and wording.is_question(self.turn.request):
            return True
        return self._investigates()

    def _investigates(self) -> bool:
        return says(self.turn.request, "fault") and says(self.turn.request, "investigates")

    # A choice

    def _choices(self) -> Iterator[Statement]:
        """Yield the choices that it states, the surest first."""
        for prose in self._by_agent + self._by_user:
            for statement in prose.saying("chooses"):
                if _is_weighed(statement) or says(self.turn.request, "asks to choose"):
                    yield statement
        yield from self._answers()
        yield from self._picked_option()
        for prose in self._by_agent:
            yield from filter(_is_weighed, prose.labelled("one choice label"))
            yield from filter(_gives_a_reason, prose.labelled("choice label"))
            yield from prose.labelled("rejected label")
            for statement in prose.saying("sets aside"):
                if says(statement.sentence, "explains"):
                    yield statement

    def _answers(self) -> Iterator[Statement]:
        """Yield the questions that the user answered about the product, as one statement."""
        answered = list(filter(_chooses_a_design, decisions.made_in(self.turn)))
        if answered:
            first = answered[0]
            answer = re.sub(_RECOMMENDED, "", first.answer)
            sentences = condense.sentences(first.question)
            question = next(filter(wording.is_question, sentences), sentences[0]).rstrip("? ")
            lines = [f"- {one.summary}" for one in answered]
            yield Statement(f"{answer}: {question}", "\n".join(lines))

    def _picked_option(self) -> Iterator[Statement]:
        """Yield the option that the request picks from those that the report before it set out."""
        names = "|".join(lexicon.in_any_language("@option"))
        request = text.comparable(self.turn.request)
        picked = re.match(rf".{{0,40}}\b(?:{names}) (\w)\b|(\w)(?: ?[,.!)]|$)", request)
        if not picked or not self.before or wording.is_question(self.turn.request):
            return
        options = Prose(self.before.turn.report).options()
        name = picked[1] or picked[2]
        if len(options) > 1 and name in options:
            yield options[name]

    # An attempt given up

    def _given_up(self) -> Iterator[Statement]:
        """Yield what it says was tried or proposed, and then dropped for a reason."""
        # In a plan, a revert is only a step.
        yield from filter(_says_why_it_failed, self._report.saying("gives up"))
        if _has_commit(self.step, _REVERT):
            yield from self._report.saying("explains")
        for prose in self._by_user:
            for statement in prose.saying("gives up"):
                if says(statement.sentence, "explains"):
                    yield statement
        for refusal in decisions.made_in(self.turn):
            if _refuses_a_design(refusal):
                yield Statement(refusal.answer, refusal.line)


def _opens_in(passage: str, report: str) -> bool:
    """Return whether a passage was taken from a report, however that breaks its lines."""
    return text.line(passage.partition("\n")[0])[:OPENING_CHARS] in text.line(report)


def _has_commit(step: Step, subject: str) -> bool:
    """Return whether a turn made a commit whose subject begins with a pattern."""
    commits = [commit for commit in step.part.commits if commit.turn == step.turn.number]
    return any(re.match(subject, commit.subject) for commit in commits)


def _gives_a_reason(statement: Statement) -> bool:
    return says(statement.sentence, "reason")


def _says_why_it_failed(statement: Statement) -> bool:
    """Return whether a sentence gives a reason, or it or the next one tells what went wrong."""
    explained = wording.subjects(statement.sentence.partition(": ")[2])
    if _gives_a_reason(statement) or len(explained) >= statements.SUBJECTS_IN_A_STATEMENT:
        return True
    return says(statement.sentence, "fault") or says(statement.following, "fault")


def _is_weighed(statement: Statement) -> bool:
    """Return whether a choice comes with a reason, or with what else was possible."""
    if says(statement.sentence, "about the process"):
        return False
    return _gives_a_reason(statement) or says(statement.sentence, "contrast")


def _is_a_preference(words: str) -> bool:
    found = feedback.classify(words, first=False)
    return found is not None and found[0] == "preference"


def _chooses_a_design(decision: Decision) -> bool:
    """Return whether an answer settles how the product works, and not how the session goes on."""
    if not decision.question or not decision.outlasts_its_turn:
        return False
    if decision.question.endswith(condense.GAP) and "?" not in decision.question:
        return False  # What was asked is cut off.
    if says(decision.summary, "about the process") or says(decision.summary, "about looks"):
        return False
    return not matching.read(decision.answer).opens_with("assents")


def _refuses_a_design(decision: Decision) -> bool:
    """Return whether a refusal says why, or what to do instead, and is not a rule of its own."""
    if decision.question or not decision.outlasts_its_turn or "?" in decision.answer:
        return False
    says_why = says(decision.answer, "explains") or says(decision.answer, "sets aside")
    return says_why and not _is_a_preference(decision.answer)
