"""The lines about what the user asked for and said, the most useful first in each section."""

from typing import NamedTuple

from vault_tools.language import condense
from vault_tools.recall.block.excerpts import Line, shown
from vault_tools.recall.block.facts import Lines, Sources
from vault_tools.system import clock
from vault_tools.work import decisions as decided
from vault_tools.work import wording
from vault_tools.work.current import LIVE, State
from vault_tools.work.goal import Step
from vault_tools.work.goal import line as goal_line

# The goal and the requests


def _request_label(sources: Sources, step: Step) -> str:
    labels = {
        State.CURRENT: sources.words("Current request"),
        State.RUNNING: sources.words("Request in progress elsewhere"),
    }
    return labels.get(sources.work.state(step.part), sources.words("Unanswered request"))


def goal(sources: Sources) -> Lines:
    unanswered = [step for step in sources.work.unanswered if sources.is_goal(step)]
    state = f" ({_request_label(sources, unanswered[0]).lower()})" if unanswered else ""
    if sources.goal:
        yield Line(sources.shown_goal, sources.label("Goal"), state, place=-2)


def context(sources: Sources) -> Lines:
    if (step := sources.work.beginning) and (first := goal_line(step.turn)) != sources.goal:
        if sources.work.branch.is_trunk:
            yield Line(first, sources.label("The session began with"), place=-1)
        else:
            yield Line(first, sources.label("The branch began with"), place=-1)


def goal_in_full(sources: Sources) -> Lines:
    step = sources.work.goal
    if not step or sources.is_goal(step) or step in sources.work.unanswered:
        return
    if wording.subjects(step.turn.request):
        yield Line(step.turn.request, sources.label("As asked"), shorten=condense.request)


def unanswered_requests(sources: Sources) -> Lines:
    steps = {step.turn.request: step for step in sources.work.unanswered[::-1]}
    for request, step in reversed(steps.items()):
        if request and not sources.is_goal(step):
            place = -3 if sources.work.is_own else 0  # After a compaction, it comes first.
            label = sources.words("{}: ", _request_label(sources, step))
            yield Line(request, label, place=place, shorten=condense.request)


def answered_requests(sources: Sources) -> Lines:
    """Those since the goal was set, unless they stand whole among the rules."""
    work, rules = sources.work, {rule.text for rule in sources.rules}
    later = (step for step in work.in_hand[:4] if step != work.goal and step not in work.unanswered)
    for step in later:
        is_news = wording.subjects(step.turn.request) and step.turn.request not in rules
        if is_news and not step.turn.open:
            label = sources.label("Earlier request (answered)")
            if step == work.steps[0]:
                label = sources.label("Last request (answered)")
            yield Line(step.turn.request, label, shorten=condense.request)


def go_ahead(sources: Sources) -> Lines:
    if sources.work.goes_on():
        yield Line(
            sources.words("The user then told the agent to go on; that turn has no report yet.")
        )


def others_requests(sources: Sources) -> Lines:
    """Of other sessions on the branch, beside the lead or since."""
    work, words = sources.work, sources.words
    people = (part for part in work.recent if work.is_beside(part) and not part.session.scripted)
    for part in list(people)[:3]:
        if requests := [turn for turn in part.turns if turn.request]:
            live = work.state(part) in LIVE
            state = words("in progress") if live else words("unanswered")
            runtime = shown(part.session.runtime, 40)
            about = f"{runtime}, {state if requests[-1].open else words('answered')}"
            yield Line(
                goal_line(requests[-1]), sources.label("Another session's request ({})", about)
            )


# What the user has said about the work


class Statement(NamedTuple):
    text: str
    time: str
    times: int = 1


def said_line(sources: Sources, statement: Statement) -> Line:
    words = sources.words
    often = ""
    if statement.times == 2:
        often = words("said twice")
    elif statement.times != 1:
        often = words("said {} times", statement.times)
    marks = ", ".join(filter(None, [words("unreviewed"), often, clock.day(statement.time)]))
    newest_first = -int(clock.seconds(statement.time))
    return Line(statement.text, after=f" ({marks})", place=newest_first, shorten=condense.request)


def _still_applying(sources: Sources, statements: list[Statement]) -> Lines:
    """Less repeats, and orders for the moment that a later turn has overtaken."""
    seen = [rule.text for rule in sources.rules]
    latest = sources.work.steps[0].turn.time if sources.work.steps else ""
    for statement in statements:
        overtaken = wording.is_for_the_moment(statement.text) and statement.time < latest
        repeats = any(one in statement.text or statement.text in one for one in seen)
        if not (overtaken or repeats or statement.text == sources.goal):
            seen.append(statement.text)
            yield said_line(sources, statement)


def decisions(sources: Sources) -> Lines:
    statements = []
    for index, (_, turn) in enumerate(sources.work.steps):
        for decision in reversed(decided.made_in(turn)):
            if index == 0 or decision.outlasts_its_turn:
                statements.append(Statement(sources.words.opening(decision.line), turn.time))
    return _still_applying(sources, statements)


def constraints(sources: Sources) -> Lines:
    corrections = [one.text for one in sources.candidates if one not in sources.rules]
    statements = []
    for part, turn in sources.work.in_hand:
        if not part.session.scripted:
            said = [one for one in corrections if one in turn.request]
            said += decided.constraints(turn.request)
            statements += [Statement(one, turn.time) for one in said]
    return _still_applying(sources, statements)
