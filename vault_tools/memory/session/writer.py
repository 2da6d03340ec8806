"""What each event writes in a session note.

An event adds or changes only the lines it is about, and looks at nothing but the note and the
todo list as the agent last sent it. So a person's edits survive, and batches do not matter.
"""

from collections.abc import Callable
from typing import NamedTuple

from vault_tools import notes
from vault_tools.capture import outcomes
from vault_tools.capture.events import Event
from vault_tools.git import ID_CHARS
from vault_tools.memory.session.lines import (
    Command,
    Commit,
    Memo,
    Todo,
    Turn,
    dated_line,
    is_open,
    report_lines,
    turn_span,
    turn_spans,
)
from vault_tools.memory.session.model import Session, useful
from vault_tools.memory.session.outline import (
    BRANCH,
    COMMANDS,
    COMMITS,
    FILES,
    GOAL,
    NOTES,
    TODOS,
    TURNS,
)
from vault_tools.memory.session.todos import TodoList
from vault_tools.raw import Kind

MAX_COMMANDS = 40
MAX_COMMIT_FILES = 12
_NOT_WORK = (Kind.START, Kind.END, Kind.COMPACT, Kind.REWRITE, Kind.RENAME, Kind.SWITCH)
_STATUS: dict[str, str] = {
    Kind.START: "waiting",
    Kind.PROMPT: "working",
    Kind.ANSWER: "waiting",
    Kind.END: "ended",
}


class _Placed(NamedTuple):
    """A turn, with its branch, its section's lines and its place among them."""

    turn: Turn
    branch: str
    lines: list[str]
    span: slice


class Writer:
    def __init__(self, session: Session, todos: TodoList) -> None:
        self.session, self.outline, self.todos = session, session.outline, todos
        self.branch = ""
        self._handlers: dict[str, Callable[[Event], None]] = {
            Kind.PROMPT: self._prompt,
            Kind.ANSWER: self._answer,
            Kind.NOTE: self._memo,
            Kind.TODOS: self._todos,
            Kind.TODO: self._todos,
            Kind.EDIT: self._edit,
            Kind.COMMAND: self._command,
            Kind.COMMIT: self._commit,
            Kind.REWRITE: self._rewrite,
            Kind.MERGE: self._merge,
            Kind.SWITCH: self._switch,
            Kind.RENAME: self._rename,
        }

    def write(self, event: Event) -> None:
        session = self.session
        self.branch = event.branch or session.head or session.branch
        if handler := self._handlers.get(event.kind):
            handler(event)
        session.started = min(session.started, event.time)
        if event.kind not in _NOT_WORK:
            session.updated, session.last_work = max(session.updated, event.time), event.id
        if event.kind in _STATUS:
            self._set_status(event)
        if event.kind not in (Kind.REWRITE, Kind.RENAME):
            session.head = self.branch

    def _set_status(self, event: Event) -> None:
        session = self.session
        # A start from the process that is mid-turn is a compaction, or a client's late greeting.
        same_process = bool(event.process) and event.process == session.process
        if event.source == "compact" or (event.kind == Kind.START and same_process):
            return
        session.status = _STATUS[event.kind]
        if event.process or event.kind in (Kind.START, Kind.END):
            session.process = event.process

    def last_report(self) -> str:
        for number in range(self.session.turn_count, 0, -1)[:3]:
            if (placed := self._turn(number)) and useful(placed.turn.report):
                return placed.turn.report
        return ""

    def _turn(self, number: int | None = None) -> _Placed | None:
        """The latest turn, or a given one."""
        for section in self.outline.find(TURNS):
            if span := turn_span(section.lines, number or self.session.turn_count):
                return _Placed(Turn.read(section.lines[span]), section.branch, section.lines, span)
        return None

    def _add_turn(self, turn: Turn, *, by_time: bool = False) -> None:
        """`by_time` is for what an import fills in. Otherwise a clock cannot be trusted."""
        lines = self.outline.lines(TURNS, self.branch)
        if turn.request and not self._has_goal():
            self.outline.lines(GOAL, self.branch)[:] = notes.quote(turn.request)
            turn = turn._replace(is_goal=True)
        spans = turn_spans(lines).values() if by_time else ()
        later = [s.start for s in spans if Turn.read(lines[s.start : s.start + 1]).time > turn.time]
        if later:
            lines[later[0] : later[0]] = [*turn.lines(), ""]
        else:
            lines += ["", *turn.lines()] if lines else turn.lines()
        self.session.turn_count = turn.number

    def _has_goal(self) -> bool:
        """Also when a person deleted it: the next request must not take its place."""
        if any(section.lines for section in self.outline.find(GOAL, self.branch)):
            return True
        sections = self.outline.find(TURNS, self.branch)
        return any(line.startswith("**Request") for s in sections for line in s.lines)

    def _bring_open_turn_here(self) -> None:
        """A request belongs to the branch where its work is done, not where it was typed."""
        placed = self._turn()
        if not placed or not placed.turn.open or placed.branch == self.branch:
            return
        turn, origin, lines, span = placed
        if turn.is_goal:
            goal = self.outline.lines(GOAL, origin)
            turn = turn._replace(request=notes.unquote(goal), is_goal=False)
            goal.clear()
        del lines[max(span.start - 1, 0) : span.stop]
        self.outline.drop_if_empty(GOAL)
        self.outline.drop_if_empty(TURNS)
        self._add_turn(turn)
        for section in self.outline.find(TODOS, origin):
            for line in list(section.lines):
                if (todo := Todo.read(line)) and todo.text in self.todos.added_this_turn:
                    section.lines.remove(line)
                    self.outline.lines(TODOS, self.branch).append(line)
        self.outline.drop_if_empty(TODOS)

    def _prompt(self, event: Event) -> None:
        self.todos.start_turn()
        if useful(event.text):
            turn = Turn(self.session.turn_count + 1, event.time, event.text, open=True)
            self._add_turn(turn, by_time=event.source == "earlier")

    def _answer(self, event: Event) -> None:
        placed = self._turn()
        if placed and placed.turn.open:
            lines, span = placed.lines, placed.span
            mark = next(i for i in range(span.start, span.stop) if is_open(lines[i]))
            start = mark if lines[mark - 1] else mark - 1  # With the blank line above it.
            lines[start : mark + 1] = report_lines(event.text)
        elif useful(event.text) and not (placed and placed.turn.report == event.text):
            self._add_turn(Turn(self.session.turn_count + 1, event.time, report=event.text))

    def _memo(self, event: Event) -> None:
        if event.text:
            self.outline.lines(NOTES, self.branch).append(Memo(event.text, event.time).line())

    def _todos(self, event: Event) -> None:
        for former_text, text, status in self.todos.update(event):
            line = Todo(text, status == "done").line()
            if place := self._place_of_todo(former_text or text):
                lines, index = place
                if status == "dropped":
                    del lines[index]
                    self.outline.drop_if_empty(TODOS)
                elif status == "done" or former_text:
                    lines[index] = line
            elif not former_text and status != "dropped":  # Else a person has deleted it.
                self.outline.lines(TODOS, self.branch).append(line)

    def _place_of_todo(self, text: str) -> tuple[list[str], int] | None:
        for section in self.outline.find(TODOS):
            for index, todo in enumerate(map(Todo.read, section.lines)):
                if todo and todo.text == text:
                    return section.lines, index
        return None

    def _edit(self, event: Event) -> None:
        self._bring_open_turn_here()
        lines = self.outline.lines(FILES, self.branch)
        lines += [line for path in event.paths if (line := f"- {notes.code(path)}") not in lines]
        for section in self.outline.find(COMMANDS, self.branch):
            for index, run in enumerate(map(Command.read, section.lines)):
                if run and run.outcome == "failed":
                    changed = tuple(dict.fromkeys([*run.changed, *event.paths]))[:3]
                    section.lines[index] = run._replace(changed=changed).line()

    def _command(self, event: Event) -> None:
        if not outcomes.only_looks(event.command):
            lines = self.outline.lines(COMMANDS, self.branch)
            lines[:] = _with_run(lines, Command(event.command, event.outcome, event.why))
            _drop_oldest_run(lines)

    def _commit(self, event: Event) -> None:
        short = event.commit[:ID_CHARS]
        if any(short in line for s in self.outline.find(COMMITS) for line in s.lines):
            return
        self._bring_open_turn_here()
        placed, number = self._turn(), self.session.turn_count
        if self.session.status == "working" and not (placed and placed.turn.open):
            number += 1  # After an "ok" there is no turn yet: the report to come will make it.
        paths, backups = tuple(event.paths), 1 if event.backup else 0
        lines = self.outline.lines(COMMITS, self.branch)
        if backups and lines and (last := Commit.read(lines[-1])) and last.backups:
            lines.pop()
            paths, backups = tuple(dict.fromkeys(last.files + paths)), last.backups + 1
        files = paths[:MAX_COMMIT_FILES]
        lines.append(Commit(short, event.subject, event.time, number, files, (), backups).line())

    def _rewrite(self, event: Event) -> None:
        old, new = event.old[:ID_CHARS], event.new[:ID_CHARS]
        for section in self.outline.find(COMMITS):
            lines = section.lines
            likely = [i for i, line in enumerate(lines) if old in line or (new or old) in line]
            commits = {i: c for i in likely if (c := Commit.read(lines[i])) and c.id in (old, new)}
            for index in reversed(commits):
                del lines[index]
            if commits and new:  # Several, if they were squashed together.
                lines.insert(min(commits), _survivor(list(commits.values()), new, event).line())
        self.outline.drop_if_empty(COMMITS)

    def _tell_move(self, event: Event, branch: str, words: str) -> None:
        self.outline.lines(BRANCH, branch).append(dated_line(words, event.time))

    def _merge(self, event: Event) -> None:
        self._tell_move(event, self.branch, f"Merged {notes.code(event.old)}")

    def _switch(self, event: Event) -> None:
        # Told where the session already has work, so that passing through a branch adds no part.
        here = self.branch if self.branch in self.outline.branches() else self.session.branch
        words = f"Switched from {notes.code(event.old)} to {notes.code(self.branch)}"
        self._tell_move(event, here, words)

    def _rename(self, event: Event) -> None:
        had_work = event.old in self.outline.branches()
        self.session.rename_branch(event.old, event.new)
        if had_work:
            words = f"Renamed from {notes.code(event.old)} to {notes.code(event.new)}"
            self._tell_move(event, event.new, words)


def _with_run(lines: list[str], new: Command) -> list[str]:
    """The list of commands, less what a new run repeats or settles, and with that run."""
    kept, listed = [], False
    for line in lines:
        if not (old := Command.read(line)):
            kept.append(line)
            continue
        same = old.command == new.command
        if same and old.comment:
            new = new._replace(comment=old.comment)
        if old.outcome == "failed" and outcomes.covers(new.command, old.command):
            if new.outcome == "unknown":  # The failure stands until a pass is known.
                kept.append(old._replace(retried=True).line())
                listed = listed or same
            elif new.outcome == "failed" and not outcomes.covers(old.command, new.command):
                kept.append(line)
        elif not same:
            kept.append(line)
    return kept if listed else [*kept, new.line()]


def _drop_oldest_run(lines: list[str]) -> None:
    """If there are too many. Failures go last."""
    if len(lines) > MAX_COMMANDS:
        runs = {index: run for index, run in enumerate(map(Command.read, lines)) if run}
        if len(runs) > MAX_COMMANDS:
            del lines[next((i for i, run in runs.items() if run.outcome != "failed"), min(runs))]


def _survivor(commits: list[Commit], new: str, rewrite: Event) -> Commit:
    was = (name for commit in commits for name in (*commit.was, commit.id) if name != new)
    paths = [*(path for commit in commits for path in commit.files), *rewrite.paths]
    return commits[0]._replace(
        id=new,
        subject=rewrite.subject,
        was=tuple(dict.fromkeys(was)),
        files=tuple(dict.fromkeys(paths))[:MAX_COMMIT_FILES],
    )
