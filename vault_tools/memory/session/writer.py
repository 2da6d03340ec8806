"""What each event writes in a session note.

An event adds or changes only the lines it is about, and looks at nothing but the note and the
todo list as the agent last sent it. So a person's edits survive, and batches do not matter.
"""

from vault_tools import notes
from vault_tools.capture import shell
from vault_tools.capture.events import Event
from vault_tools.memory.session import lines as entries
from vault_tools.memory.session.lines import Command, Commit, Remark, Todo, Turn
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

ID_CHARS = 12
MAX_COMMANDS = 40
MAX_COMMIT_FILES = 12
_NOT_WORK = ("start", "end", "compact", "rewrite", "rename", "switch")
_STATUS = {"start": "waiting", "prompt": "working", "answer": "waiting", "end": "ended"}


class Scribe:
    def __init__(self, session: Session, todos: TodoList) -> None:
        self.session, self.note, self.outline = session, session.note, session.outline
        self.todos = todos
        self.branch = ""

    def write(self, event: Event) -> None:
        kind, session = event["event"], self.session
        self.branch = event.get("branch") or self.note.get("head") or self.outline.first_branch
        if handler := getattr(self, f"_on_{kind}", None):
            handler(event)
        session.started = min(session.started, event["time"])
        if kind not in _NOT_WORK:
            session.updated, session.last_work = max(session.updated, event["time"]), event["id"]
        # A start from the process that is mid-turn is a compaction, or Copilot's late greeting.
        same = event.get("process") == self.note.get("process") != ""
        ongoing = event.get("source") == "compact" or (kind == "start" and same)
        if kind in _STATUS and not ongoing:
            self.note.set(status=_STATUS[kind], process=event.get("process", self._process(kind)))
        if kind not in ("rewrite", "rename"):
            self.note.set(head=self.branch)

    def _process(self, kind: str) -> str:
        return "" if kind in ("start", "end") else self.note.get("process")

    def last_report(self) -> str:
        for number in range(self.note.number("turns"), 0, -1)[:3]:
            if (found := self._turn(number)) and useful(found[0].report):
                return found[0].report
        return ""

    def _turn(self, number: int | None = None) -> tuple[Turn, str, list[str], slice] | None:
        """The latest turn (or a given one), with its branch, its section's lines and its place."""
        for section in self.outline.find(TURNS):
            if span := entries.turn_span(section.lines, number or self.note.number("turns")):
                return Turn.read(section.lines[span]), section.branch, section.lines, span
        return None

    def _add_turn(self, turn: Turn, *, by_time: bool = False) -> None:
        """`by_time` is for what an import fills in. Otherwise a clock cannot be trusted."""
        lines = self.outline.lines(TURNS, self.branch)
        if turn.request and not self._has_goal():
            self.outline.lines(GOAL, self.branch)[:] = notes.quote(turn.request)
            turn = turn._replace(is_goal=True)
        spans = entries.turn_spans(lines).values() if by_time else ()
        later = [s.start for s in spans if Turn.read(lines[s.start : s.start + 1]).time > turn.time]
        if later:
            lines[later[0] : later[0]] = [*turn.lines(), ""]
        else:
            lines += [""] * bool(lines) + turn.lines()
        self.note.set(turns=turn.number)

    def _has_goal(self) -> bool:
        """Also when a person deleted it: the next request must not take its place."""
        if any(section.lines for section in self.outline.find(GOAL, self.branch)):
            return True
        sections = self.outline.find(TURNS, self.branch)
        return any(line.startswith("**Request") for s in sections for line in s.lines)

    def _follow(self) -> None:
        """A request belongs to the branch where its work is done, not where it was typed."""
        found = self._turn()
        if not found or not found[0].open or found[1] == self.branch:
            return
        turn, origin, lines, span = found
        if turn.is_goal:
            goal = self.outline.lines(GOAL, origin)
            turn, goal[:] = turn._replace(request=notes.unquote(goal), is_goal=False), []
        del lines[max(span.start - 1, 0) : span.stop]
        self.outline.drop_if_empty(GOAL)
        self.outline.drop_if_empty(TURNS)
        self._add_turn(turn)
        for section in self.outline.find(TODOS, origin):
            for line in list(section.lines):
                if (todo := Todo.read(line)) and todo.text in self.todos.fresh:
                    section.lines.remove(line)
                    self.outline.lines(TODOS, self.branch).append(line)
        self.outline.drop_if_empty(TODOS)

    def _on_prompt(self, event: Event) -> None:
        self.todos.update(event)
        if useful(event.get("text", "")):
            turn = Turn(self.note.number("turns") + 1, event["time"], event["text"], open=True)
            self._add_turn(turn, by_time=event.get("source") == "earlier")

    def _on_answer(self, event: Event) -> None:
        report, found = event.get("text", ""), self._turn()
        if found and found[0].open:
            _, _, lines, span = found
            mark = next(i for i in range(span.start, span.stop) if entries.is_open(lines[i]))
            lines[mark - (not lines[mark - 1]) : mark + 1] = entries.report_lines(report)
        elif useful(report) and not (found and found[0].report == report):
            self._add_turn(Turn(self.note.number("turns") + 1, event["time"], report=report))

    def _on_note(self, event: Event) -> None:
        if event.get("text"):
            self.outline.lines(NOTES, self.branch).append(
                Remark(event["text"], event["time"]).line()
            )

    def _on_todos(self, event: Event) -> None:
        for former, text, status in self.todos.update(event):
            line = Todo(text, status == "done").line()
            places = [
                (section.lines, index)
                for section in self.outline.find(TODOS)
                for index, todo in enumerate(map(Todo.read, section.lines))
                if todo and todo.text == (former or text)
            ]
            for lines, index in places[:1]:
                if status == "dropped":
                    del lines[index]
                    self.outline.drop_if_empty(TODOS)
                elif status == "done" or former:
                    lines[index] = line
            if not places and not former and status != "dropped":
                self.outline.lines(TODOS, self.branch).append(line)

    _on_todo = _on_todos

    def _on_edit(self, event: Event) -> None:
        self._follow()
        lines = self.outline.lines(FILES, self.branch)
        lines += [line for path in event["paths"] if (line := f"- {notes.code(path)}") not in lines]
        for section in self.outline.find(COMMANDS, self.branch):
            for index, run in enumerate(map(Command.read, section.lines)):
                if run and run.outcome == "failed":
                    changed = tuple(dict.fromkeys([*run.changed, *event["paths"]]))[:3]
                    section.lines[index] = run._replace(changed=changed).line()

    def _on_command(self, event: Event) -> None:
        new = Command(event.get("command", ""), event["outcome"], event.get("why", ""))
        if shell.only_looks(new.command):
            return
        lines, kept, listed = self.outline.lines(COMMANDS, self.branch), [], False
        for line in lines:
            old = Command.read(line)
            same = bool(old and old.command == new.command)
            if old and same and old.comment:
                new = new._replace(comment=old.comment)
            if old and old.outcome == "failed" and shell.covers(new.command, old.command):
                if new.outcome == "unknown":  # The failure stands until a pass is known.
                    kept.append(old._replace(retried=True).line())
                    listed |= same
                elif new.outcome == "failed" and not shell.covers(old.command, new.command):
                    kept.append(line)
            elif not same:
                kept.append(line)
        lines[:] = kept if listed else [*kept, new.line()]
        if len(lines) > MAX_COMMANDS:
            runs = [
                (run.outcome == "failed", i)
                for i, run in enumerate(map(Command.read, lines))
                if run
            ]
            if len(runs) > MAX_COMMANDS:
                del lines[min(runs)[1]]

    def _on_commit(self, event: Event) -> None:
        short = event["commit"][:ID_CHARS]
        if any(short in line for s in self.outline.find(COMMITS) for line in s.lines):
            return
        self._follow()
        turn = self._turn()
        working = self.note.get("status") == "working"
        # After an "ok" there is no open turn yet: the report to come will have the next number.
        number = self.note.number("turns") + (working and not (turn and turn[0].open))
        paths = tuple(event.get("paths", ()))
        commit = Commit(short, event.get("subject", ""), event["time"], number, paths)
        lines = self.outline.lines(COMMITS, self.branch)
        if event.get("backup"):
            last = Commit.read(lines[-1]) if lines else None
            commit = commit._replace(backups=1)
            if last and last.backups:
                lines.pop()
                paths = tuple(dict.fromkeys(last.files + paths))
                commit = commit._replace(backups=last.backups + 1)
        lines.append(commit._replace(files=paths[:MAX_COMMIT_FILES]).line())

    def _on_rewrite(self, event: Event) -> None:
        old, new = event["old"][:ID_CHARS], event.get("new", "")[:ID_CHARS]
        for section in self.outline.find(COMMITS):
            lines = section.lines
            hits = [i for i, line in enumerate(lines) if old in line or (new or old) in line]
            found = [(i, c) for i in hits if (c := Commit.read(lines[i])) and c.id in (old, new)]
            if not found:
                continue
            was = [name for _, commit in found for name in (*commit.was, commit.id) if name != new]
            paths = [
                *(path for _, commit in found for path in commit.files),
                *event.get("paths", ()),
            ]
            lines[found[0][0]] = (
                found[0][1]
                ._replace(
                    id=new,
                    subject=event.get("subject", ""),
                    was=tuple(dict.fromkeys(was)),
                    files=tuple(dict.fromkeys(paths))[:MAX_COMMIT_FILES],
                )
                .line()
            )
            for index, _ in reversed(found[bool(new) :]):  # Squashed together, or dropped.
                del lines[index]
        self.outline.drop_if_empty(COMMITS)

    def _moved(self, event: Event, branch: str, words: str) -> None:
        self.outline.lines(BRANCH, branch).append(Remark(words, event["time"]).line())

    def _on_merge(self, event: Event) -> None:
        self._moved(event, self.branch, f"Merged {notes.code(event['old'])}")

    def _on_switch(self, event: Event) -> None:
        # Told where the session already has work, so that passing through a branch adds no part.
        here = self.branch if self.branch in self.outline.branches() else self.outline.first_branch
        self._moved(
            event, here, f"Switched from {notes.code(event['old'])} to {notes.code(self.branch)}"
        )

    def _on_rename(self, event: Event) -> None:
        old, new = event["old"], event["new"]
        if old in self.outline.branches():
            self.outline.rename(old, new)
            self._moved(event, new, f"Renamed from {notes.code(old)} to {notes.code(new)}")
        if self.note.get("head") == old:
            self.note.set(head=new)
