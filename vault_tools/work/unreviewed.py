"""Which of a session's work has had no review, and whether `review --all` lists it."""

from vault_tools.memory.session.lines import Turn
from vault_tools.work import goal, tasks, wording
from vault_tools.work.threads import SessionThread


def rest_of(work: SessionThread) -> SessionThread:
    """Return the turns and memos that no review has covered."""
    session = work.session
    steps = [step for step in work.steps if not session.has_reviewed(step.turn)]
    memos = [memo for memo in work.memos if not session.has_reviewed(memo)]
    return work.only(steps, memos)


def is_empty(work: SessionThread) -> bool:
    if work.steps or work.memos:
        return False
    return not work.session.moved or bool(work.session.review)


def is_due(work: SessionThread) -> bool:
    """Return whether it holds something that is worth a review, and has had none."""
    rest = rest_of(work)
    if is_empty(rest):
        return False
    # A memo that has a name is an item of its own.
    if any(not memo.name for memo in rest.memos) or work.session.moved:
        return True
    if work.session.scripted:
        return False
    is_first_review = rest is work
    for turn in rest.turns:
        if _is_worth_review(turn, work, is_first_review):
            return True
    return _is_research(rest)


def is_work(work: SessionThread) -> bool:
    """Return whether it belongs in a thread's item, even if it would not bring one to review."""
    if work.memos or work.session.moved:
        return True
    if work.session.scripted or not work.steps:
        return False
    return bool(work.files or work.commits or work.request) or work.continues or is_due(work)


def _is_research(work: SessionThread) -> bool:
    """Return whether its answers draw on the web or on several pages, and not on one file."""
    sources: set[str] = set()
    for step in filter(tasks.is_sourced_answer, work.steps):
        sources.update(step.turn.read_from)
    return len(sources) > 1 or any("://" in source for source in sources)


def _is_worth_review(turn: Turn, work: SessionThread, is_first_review: bool) -> bool:
    if turn.plan:
        return not wording.is_upkeep(goal.line(turn))
    if not wording.gives_account(turn.request, turn.report) or wording.is_upkeep(turn.request):
        return False
    if wording.only_looks(turn.request) and not work.commits:
        return False
    if work.files or work.commits:  # A question may lead to edits; a later one is an aside.
        return is_first_review or not wording.is_question(turn.request)
    # A session that opens with a reply goes on from another, as with "No, use cents."
    goes_on = turn.number == 1 and wording.is_reply(turn.request) and "?" not in turn.request
    return tasks.sets_work(turn) or goes_on or work.continues or not work.session.goal
