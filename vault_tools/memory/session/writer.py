"""What each event writes in a session note.

An event adds or changes only the lines it is about, and looks at nothing but the note and the
todo list as the agent last sent it. So a person's edits survive, and batches do not matter.
"""

import re
from collections.abc import Callable

from vault_tools.capture import outcomes
from vault_tools.capture.events import Event
from vault_tools.formats import notes
from vault_tools.memory.session.lines import (
    Command,
    Commit,
    Memo,
    Todo,
    dated_line,
)
from vault_tools.memory.session.model import Session
from vault_tools.memory.session.outline import (
    BRANCH,
    COMMANDS,
    COMMITS,
    FILES,
    NOTES,
    TODOS,
)
from vault_tools.memory.session.todos import TodoList
from vault_tools.memory.session.turn_writer import TurnWriter
from vault_tools.runtimes.raw import Kind
from vault_tools.system.git import ID_CHARS

MAX_COMMANDS = 40
MAX_COMMIT_FILES = 12
_NO_HOOKS = (
    r"^(fatal|hint|error: pathspec)|(nothing|no changes) (added )?to commit"  # Git's own refusals.
)
_NOT_WORK = (Kind.START, Kind.END, Kind.COMPACT, Kind.REWRITE, Kind.RENAME, Kind.SWITCH)
# These are read from a transcript, perhaps long after, so their ids say nothing of their order.
_READ_LATER = (
    Kind.PLAN, Kind.DECISION, Kind.UNFINISHED, Kind.SUMMARY, Kind.REWIND, Kind.OUTCOME, Kind.READ
)  # fmt: skip
_STATUS: dict[str, str] = {
    Kind.START: "waiting",
    Kind.PROMPT: "working",
    Kind.ANSWER: "waiting",
    Kind.END: "ended",
}


class Writer:
    def __init__(self, session: Session, todos: TodoList) -> None:
        self.session, self.outline, self.todos = session, session.outline, todos
        self.turns = TurnWriter(session)
        self.branch = ""
        self._handlers: dict[str, Callable[[Event], None]] = {
            Kind.PROMPT: self._prompt,
            Kind.ANSWER: self.turns.answer,
            Kind.PLAN: self.turns.plan,
            Kind.DECISION: self.turns.decision,
            Kind.UNFINISHED: self.turns.unfinished,
            Kind.SUMMARY: self.turns.summary,
            Kind.REWIND: self.turns.rewind,
            Kind.READ: self.turns.read,
            Kind.NOTE: self._memo,
            Kind.TODOS: self._todos,
            Kind.TODO: self._todos,
            Kind.EDIT: self._edit,
            Kind.COMMAND: self._command,
            Kind.OUTCOME: self._outcome,
            Kind.COMMIT: self._commit,
            Kind.REWRITE: self._rewrite,
            Kind.MERGE: self._merge,
            Kind.SWITCH: self._switch,
            Kind.RENAME: self._rename,
        }

    def write(self, event: Event) -> None:
        session = self.session
        self.branch = self.turns.branch = event.branch or session.head or session.branch
        if handler := self._handlers.get(event.kind):
            handler(event)
        session.started = min(session.started, event.time)
        if event.kind not in _NOT_WORK:
            session.updated = max(session.updated, event.time)
        if event.kind not in _NOT_WORK + _READ_LATER:
            session.last_work, session.machine = event.id, ""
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

    def _bring_open_turn_here(self) -> None:
        """With the todos that it added."""
        if origin := self.turns.bring_open_turn_here():
            for section in self.outline.find(TODOS, origin):
                for line in list(section.lines):
                    if (todo := Todo.read(line)) and todo.text in self.todos.added_this_turn:
                        section.lines.remove(line)
                        self.outline.lines(TODOS, self.branch).append(line)
            self.outline.drop_if_empty(TODOS)

    def _prompt(self, event: Event) -> None:
        self.todos.start_turn()
        if not self.session.turn_count:
            self.session.folder, self.session.scripted = event.folder, bool(event.scripted)
        elif not event.scripted:  # Once a person has typed in it, it is theirs.
            self.session.scripted = False
        self.turns.prompt(event)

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
        edited = dict.fromkeys(f"- {notes.code(path)}" for path in event.paths)
        lines[:] = [*(line for line in lines if line not in edited), *edited]  # The latest go last.
        for section in self.outline.find(COMMANDS, self.branch):
            for index, run in enumerate(map(Command.read, section.lines)):
                if run and run.outcome == "failed":
                    changed = tuple(dict.fromkeys([*run.changed, *event.paths]))[:3]
                    section.lines[index] = run._replace(changed=changed).line()

    def _command(self, event: Event) -> None:
        if outcomes.commits(event.command) and event.outcome == "passed":
            self._drop_refused_commits()
        refused = outcomes.commits(event.command) and event.outcome == "failed"
        if not outcomes.only_looks(event.command) or (
            refused and not re.search(_NO_HOOKS, event.why)
        ):
            lines = self.outline.lines(COMMANDS, self.branch)
            turn = self.turns.number_in_hand()
            run = Command(event.command, event.outcome, event.why, turn=turn, job=event.task)
            lines[:] = _with_run(lines, run)
            _drop_oldest_run(lines)

    def _drop_refused_commits(self) -> None:
        def is_refused_commit(line: str) -> bool:
            run = Command.read(line) if "commit" in line else None
            return bool(
                run
                and run.outcome == "failed"
                and outcomes.commits(run.command)
                and outcomes.only_looks(run.command)
            )

        for section in self.outline.find(COMMANDS, self.branch):
            section.lines[:] = [line for line in section.lines if not is_refused_commit(line)]
        self.outline.drop_if_empty(COMMANDS)

    def _outcome(self, event: Event) -> None:
        """A command that has been run again since has lost its job, and keeps its own outcome."""
        for section in self.outline.find(COMMANDS):
            for run in filter(None, map(Command.read, list(section.lines))):
                if run.job and run.job == event.task:
                    trusted = (
                        event.outcome == "failed"
                        or outcomes.outcome(run.command, 0, "") == "passed"
                    )
                    outcome = event.outcome if trusted else "unknown"
                    ended = Command(run.command, outcome, event.why, turn=run.turn)
                    section.lines[:] = _with_run(section.lines, ended)

    def _commit(self, event: Event) -> None:
        short = event.commit[:ID_CHARS]
        if any(short in line for s in self.outline.find(COMMITS) for line in s.lines):
            return
        self._bring_open_turn_here()
        self._drop_refused_commits()
        number = self.turns.number_in_hand()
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
                kept.append(old._replace(retried=True, job=new.job if same else old.job).line())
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
