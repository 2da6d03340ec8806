"""Which turns made a change, as opposed to those that only committed it or followed it."""

from collections.abc import Collection

from vault_tools.memory.session import model
from vault_tools.memory.session.lines import Commit
from vault_tools.memory.session.model import Session
from vault_tools.work import corrections, reports, tasks, wording
from vault_tools.work.goal import Step


def of_files(session: Session, names: Collection[str]) -> list[Step]:
    """Return the turns of a session that edited any of some files, newest first."""
    numbers = [number for number, paths in _edits(session).items() if not paths.isdisjoint(names)]
    return _with_their_reports(session, sorted(numbers, reverse=True))


def of_commit(session: Session, commit: Commit) -> list[Step]:
    """Return the turns whose edits a commit holds, with the main one first.

    That one edited most of its files, or else says most of its subject. A turn that was corrected
    before the commit gives way to its correction.
    """
    edits = _edits(session)
    shares = {}
    for number, paths in edits.items():
        held = paths.intersection(commit.files) - _committed_since(session, number, commit)
        if held and number <= commit.turn:
            shares[number] = len(held)
    if not shares:
        return []
    subject = wording.subjects(commit.subject)
    turns = {turn.number: turn for turn in session.turns}

    def on_subject(number: int) -> int:
        turn = turns.get(number)
        return len(subject & wording.subjects(turn.report)) if turn else 0

    numbers = sorted(shares, key=lambda number: (-shares[number], -on_subject(number), number))
    # A command's changes are not recorded, so the turn that worked and committed may be the one.
    is_unlisted = commit.turn in edits and commit.turn not in shares
    if is_unlisted and on_subject(commit.turn) > on_subject(numbers[0]):
        numbers.insert(0, commit.turn)
    corrected = corrections.in_session(session).get(numbers[0])
    if corrected and corrected.by.turn.number <= commit.turn:
        numbers.insert(0, corrected.by.turn.number)
    return _with_their_reports(session, numbers)


def likeliest(session: Session, last_turn: int) -> Step | None:
    """Return the turn to go by where no edit was recorded, as when a command changed the files.

    That is the given turn. If that one only commits or ships, it is the outcome of its task.
    """
    steps = [step for step in tasks.steps_of(session) if step.turn.number <= last_turn]
    if not steps:
        return None
    request = steps[-1].turn.request
    if wording.is_chore(request) or wording.only_ships(request):
        return tasks.split(steps)[-1].outcome or steps[-1]
    return steps[-1]


def request_behind(step: Step) -> str:
    """Return a turn's request. One that follows a go-ahead or a wake-up has the one before it."""
    for turn in reversed(step.part.session.turns):
        if turn.number <= step.turn.number and turn.request:
            return turn.request
    return ""


def _edits(session: Session) -> dict[int, set[str]]:
    """Return the files that each turn edited. A subagent's may stand under another branch."""
    edits: dict[int, set[str]] = {}
    for part in session.parts:
        for number, paths in part.files_by_turn.items():
            edits.setdefault(number, set()).update(paths)
    return edits


def _committed_since(session: Session, number: int, commit: Commit) -> set[str]:
    """Return the files that were committed from a turn on, in turns before that of a commit."""
    paths: set[str] = set()
    for part in session.parts:
        for other in part.commits:
            if number <= other.turn < commit.turn and not other.backups:
                paths.update(other.files)
    return paths


def _with_their_reports(session: Session, numbers: list[int]) -> list[Step]:
    """Return the turns with some numbers, less those that were rewound.

    A turn that was cut short, or that left a subagent at work, is told of by the next one, if no
    new request began that.
    """
    steps = {step.turn.number: step for step in tasks.steps_of(session)}
    found = []
    for number in numbers:
        while number + 1 in steps and not steps[number + 1].turn.request:
            if number in steps and _tells(steps[number].turn.report):
                break
            number += 1
        if number in steps and steps[number] not in found:
            found.append(steps[number])
    return found


def _tells(report: str) -> bool:
    return model.useful(report) and reports.tells(report, is_last=False)
