"""Where work stands on a branch, worked out from its sessions' notes and from git as it is now."""

import re
from functools import cached_property

from vault_tools import clock, git, text
from vault_tools.capture import feedback, process, shell
from vault_tools.memory.session.lines import Command, Remark, Todo, Turn
from vault_tools.memory.session.model import Part, sets_work, useful
from vault_tools.memory.session.writer import ID_CHARS
from vault_tools.recall.block.branches import REPORTS, Lineage

QUIET_SECONDS = 900  # With no process to ask, a turn this young may still be running.
TRUNK_DAYS = 14  # On a trunk, work this much older than the latest is other work.


class Work:
    def __init__(self, lineage: Lineage, current: str = "", own_process: str = "") -> None:
        self.lineage, self.current, self.own_process = lineage, current, own_process
        parts = lineage.parts
        talking = [part for part in parts if part.talks]
        own = [part for part in talking if part.session.id == current]
        agents = [part for part in parts if part.session.runtime != "git"]
        self.lead: Part | None = next(iter(own + talking + agents + parts), None)
        self.window = parts
        if self.lead and lineage.is_trunk:
            start = clock.seconds(self.lead.session.updated) - TRUNK_DAYS * clock.DAY
            self.window = [p for p in parts if clock.seconds(p.session.updated) >= start]

    def state(self, part: Part) -> str:
        """current, running, unsure, interrupted, or nothing for a session that stopped in order."""
        note = part.session.note
        status, started = note.get("status").lower(), note.get("process")
        if part.session.id == self.current and status == "working":
            return "current"
        unfinished = status == "working" or bool(_unanswered(part))
        if status != "ended" and part.session.id != self.current:
            # After `/clear` the same process goes on under another session.
            alive = False if started and started == self.own_process else process.running(started)
            if alive:
                return "running"
            if (
                alive is None
                and status == "working"
                and clock.age(part.session.updated) < QUIET_SECONDS
            ):
                return "unsure"
        return "interrupted" if unfinished else ""

    @cached_property
    def goals(self) -> list[str]:
        """The request that began the work in hand, then the latest session's own if it differs."""
        talking = [part for part in self.window if part.talks]
        if not self.lead or self.lead not in talking:
            return []
        chain = [self.lead]
        for earlier in talking[talking.index(self.lead) + 1 :]:
            same_feature = not self.lineage.is_trunk and earlier.branch == self.lineage.name
            if same_feature or _carries_on(chain[-1], earlier):
                chain.append(earlier)
            elif earlier.task:
                break
        first = [] if self.lineage.is_trunk else self.lineage.earliest()
        # A session may have agreed on the work before it made the branch.
        asked = [*(part.task for part in [*first, *reversed(chain)]), chain[-1].session.goal]
        asked = [goal for goal in asked if goal]
        origin = [goal for goal in asked if sets_work(goal) and not feedback.continues(goal)]
        origin = origin or [goal for goal in asked if not feedback.continues(goal)] or asked
        return list(dict.fromkeys(filter(None, [*origin[:1], self.lead.task])))

    def requests(self) -> list[tuple[Part, Turn]]:
        """Requests left without an answer, until a later session takes the work up."""
        found = [(self.lead, turn) for turn in _unanswered(self.lead)] if self.lead else []
        for part in self.window:
            if part is not self.lead:
                found += [(part, turn) for turn in _unanswered(part)]
            resumed = part.files or part.commits or not part.goal or feedback.continues(part.goal)
            if part.has_report and resumed:
                break
        return found[:3]

    def last_request(self) -> str:
        turns = self.lead.turns if self.lead else []
        return next((turn.request for turn in reversed(turns) if turn.request), "")

    def follow_ups(self) -> list[str]:
        """The latest session's other requests, newest first. Feedback has its own section."""
        turns = reversed(self.lead.turns[-8:] if self.lead else [])
        asked = (turn.request for turn in turns if len(turn.request) > 30 and not turn.open)
        return [r for r in asked if sets_work(r) and not feedback.classify(r, first=False)]

    def goes_on(self) -> bool:
        """Is a turn under way that began with a mere "go ahead"?"""
        if not self.lead or not self.lead.turns or _unanswered(self.lead):
            return False
        note = self.lead.session.note
        return note.get("status") == "working" and note.get("head") == self.lead.branch

    def reports(self) -> list[tuple[Part, Turn]]:
        found = [(part, turn) for part in self.lineage.parts for turn in reversed(part.turns)]
        found.sort(key=lambda entry: entry[1].time, reverse=True)
        kept: dict[str, tuple[Part, Turn]] = {}
        for part, turn in found:
            if len(kept) < REPORTS and useful(turn.report):
                kept.setdefault(turn.report, (part, turn))
        return list(kept.values())

    def todos(self) -> list[Todo]:
        """Each as the latest session that knew it left it."""
        latest: dict[str, Todo] = {}
        for part in self.window:
            for todo in part.todos:
                latest.setdefault(text.fold(todo.text).rstrip("."), todo)
        return list(latest.values())

    def failing(self) -> list[Command]:
        found, later, edited = list[Command](), list[Command](), list[str]()
        for part in self.window:
            for run in reversed(part.commands):
                if run.outcome != "failed" or len(found) >= 6:
                    continue
                if later + part.commands[part.commands.index(run) + 1 :] and shell.is_slip(
                    run.command, run.why
                ):
                    continue
                reruns = [other for other in later if shell.covers(other.command, run.command)]
                again = any(other.command == run.command for other in found)
                if not again and not any(other.outcome == "passed" for other in reruns):
                    retried = run.retried or any(other.outcome == "unknown" for other in reruns)
                    changed = tuple(dict.fromkeys([*run.changed, *edited]))[:3]
                    found.append(run._replace(changed=changed, retried=retried))
            later += part.commands
            edited += part.files
        return found

    def remarks(self) -> list[Remark]:
        return [remark for part in self.window for remark in reversed(part.remarks)]

    @cached_property
    def _status(self) -> dict[str, str]:
        here = git.branch(self.lineage.vault) == self.lineage.branch
        return git.uncommitted(self.lineage.vault) if here and self.lead else {}

    @cached_property
    def files(self) -> dict[str, bool]:
        """Edited files and whether each is uncommitted, those first."""
        folders = tuple(path for path in self._status if path.endswith("/"))
        paths = (path for part in self.window for path in reversed(part.files))
        found = {path: path in self._status or path.startswith(folders) for path in paths}
        return dict(sorted(found.items(), key=lambda entry: not entry[1]))

    def other_changes(self) -> list[str]:
        return [p for p, state in self._status.items() if state != "??" and p not in self.files]

    def commits(self) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """(those of this work, those made since without an agent) as (id, subject), newest first.

        Ids come from the branch as it is now: a rewrite that no hook saw is followed by subject.
        """
        history = self.lineage.history
        by_id = {commit.id[:ID_CHARS]: commit for commit in history}
        by_subject = {commit.subject: commit for commit in reversed(history)}
        subjects, agents = dict[str, str](), set[str]()
        for part in self.window:
            for made in part.commits:
                if now := by_id.get(made.id) or by_subject.get(made.subject):
                    backups = text.count(made.backups, "vault backup")
                    subjects.setdefault(now.id, backups if made.backups else made.subject)
                    agents.update([now.id] if part.session.runtime != "git" else [])
                else:  # Squashed onto another branch, and still here as it was.
                    kept = {c.id: c.subject for name in made.was if (c := by_id.get(name))}
                    subjects |= kept
                    agents.update(kept)
        since = []
        if self.lead and self.lead.talks:
            stopped = clock.seconds(self.lead.session.updated)
            if any(c.authored >= stopped and c.id not in agents for c in history):
                own = self.lineage.own_history()
                since = [c for c in own if c.authored >= stopped and c.id not in agents]
                since = [c for c in since if c.id in subjects or "vault backup" not in c.subject]
        later = {commit.id for commit in since}
        return (
            [(c.id, subjects[c.id]) for c in history if c.id in subjects and c.id not in later],
            [(c.id, subjects.get(c.id, c.subject)) for c in since],
        )


def _unanswered(part: Part) -> list[Turn]:
    """The open turns at the end: a request typed mid-turn shares the answer of the next."""
    found = []
    for turn in reversed(part.turns[-2:]):
        if not turn.open:
            break
        found.append(turn)
    return found


def _carries_on(later: Part, earlier: Part) -> bool:
    """On a trunk, sessions follow one another without being the same work."""
    goal = later.task
    if not goal or feedback.continues(goal) or not sets_work(goal):
        return True
    unfinished = _unanswered(earlier) or any(not todo.done for todo in earlier.todos)
    unfinished = unfinished or any(run.outcome == "failed" for run in earlier.commands)
    before = " ".join([earlier.task, *(todo.text for todo in earlier.todos)])
    shared = len(_topics(goal) & _topics(before)) + len(set(later.files) & set(earlier.files))
    return shared >= (1 if unfinished else 3)


def _topics(request: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[^\W\d_]{6,}", text.fold(request))}
