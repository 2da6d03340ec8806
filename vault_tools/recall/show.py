"""One item in full, for `show`, `list` and the MCP server."""

import re
from typing import Any

from vault_tools.capture.events import Event
from vault_tools.memory import drafts, items
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.drafts import Draft
from vault_tools.memory.items import CommitItem, Item
from vault_tools.memory.session.model import Session
from vault_tools.system import clock, text
from vault_tools.vault import Vault
from vault_tools.work.grouping import Thread


def fields(vault: Vault, item: Item | Thread | Draft) -> dict[str, Any]:
    if isinstance(item, Thread):
        return fields(vault, item.session) | {
            "id": item.id,
            "review": "",
            "sessions": item.sessions,
        }
    values: dict[str, Any] = {"id": item.id, "path": vault.relative(item.path)}
    if isinstance(item, Draft):
        values |= {"kind": "draft", "as": item.kind, "title": item.title, "text": item.body}
        values |= {"sources": [source.id for source in item.sources], "session": item.session}
        return values | {
            "review": "pending" if item.is_pending else "done",
            "updated": item.updated,
        }
    if isinstance(item, Candidate):
        values |= {"kind": item.kind, "text": item.text, "session": item.session}
        values |= {"count": item.count, "context": item.context}
        return values | {"review": item.review, "updated": item.updated}
    if isinstance(item, Session):
        values |= {"kind": "session", "runtime": item.runtime, "branch": item.branch}
        values["has_work"] = any(part.has_work for part in item.parts)
        values |= {"goal": item.goal, "started": item.started, "updated": item.updated}
        return values | {"events": item.event_count, "review": item.review}
    values |= {"kind": "report", "session": item.session.id}
    if isinstance(item, CommitItem):
        values |= {"kind": "commit", "subject": item.commit.subject, "branch": item.branch}
        values |= {"files": list(item.commit.files), "was": list(item.commit.was)}
    turn = item.turn
    values["read_from"] = turn.read_from if turn else []
    return values | {"request": turn.request if turn else "", "report": turn.report if turn else ""}


def contents(session: Session) -> dict[str, Any]:
    """What a session's note holds, as data."""
    parts = session.parts
    turns = [
        {"id": f"{session.id}#{turn.number}", "turn": turn.number, "time": turn.time}
        | {"request": turn.request, "text": turn.report, "plan": turn.plan, "open": turn.open}
        | {"decided": turn.decided.splitlines(), "read": turn.read_from}
        | {"review": session.review_of(turn)}
        for turn in session.turns
    ]
    return {
        "status": session.status,
        "branches": [part.branch for part in parts],
        "turns": turns,
        "reports": [turn for turn in turns if turn["text"]],
        "todos": [{"text": todo.text, "done": todo.done} for part in parts for todo in part.todos],
        "notes": [{"text": memo.text, "time": memo.time} for part in parts for memo in part.memos],
        "commits": [
            {"id": commit.id, "subject": commit.subject, "time": commit.time}
            for part in parts
            for commit in part.commits
        ],
        "commands": [
            {"command": run.command, "outcome": run.outcome, "why": run.why}
            for part in parts
            for run in part.commands
        ],
        "files": list(dict.fromkeys(path for part in parts for path in part.files)),
    }


def find(catalog: Catalog, name: str) -> Item | Draft:
    return drafts.find(catalog.vault, name) if drafts.is_id(name) else items.find(catalog, name)


def markdown(vault: Vault, item: Item | Thread | Draft) -> str:
    if isinstance(item, Thread):
        sessions = {share.session.id: share.session for share in item.shares}
        return "\n\n".join(markdown(vault, session) for session in sessions.values())
    if isinstance(item, Draft):
        sources = ", ".join(source.id for source in item.sources)
        return text.clean(
            f"{item.id} ({item.kind}, from {sources})\n\n# {item.title}\n\n{item.body}"
        )
    if isinstance(item, Session | Candidate):
        kind = f"{item.kind}, " if isinstance(item, Candidate) else ""
        return text.clean(f"{item.id} ({kind}{vault.relative(item.path)})\n\n{item.body.strip()}")
    lines = [item.id]
    if isinstance(item, CommitItem):
        commit = item.commit
        lines = [f"{commit.id} {commit.subject}", f"Made in {item.session.id}, on {item.branch}"]
        if commit.was:
            lines.append(f"Formerly {', '.join(commit.was)}")
        if commit.files:
            lines.append(f"Files: {', '.join(commit.files)}")
    if turn := item.turn:
        lines += ["", *turn._replace(is_goal=False).lines()]
    return text.clean("\n".join(lines))


def columns(item: Session | Candidate) -> tuple[str, str, str]:
    """For a list: its day, its branch or kind, and what it is about."""
    if isinstance(item, Candidate):
        times = f" (said {item.count} times)" if item.count > 1 else ""
        state = item.kind if item.review == "pending" else item.review
        return clock.day(item.updated), state, text.line(item.text, 100) + times
    done = [commit.subject for part in item.parts for commit in part.commits]
    done += [memo.text for part in item.parts for memo in part.memos]
    about = item.goal or item.source or "".join(done[-1:]) or "(no work)"
    return clock.day(item.updated), text.line(item.branch, 30), text.line(about, 150)


def event_line(event: Event) -> str:
    details = [event.source, event.outcome, event.command, event.why, event.old, event.new]
    details += [event.commit, event.subject, event.status, event.text, *event.paths]
    details += (f"[{status}] {todo}" for todo, status in event.todos)
    words = re.sub(r"\b([0-9a-f]{12})[0-9a-f]{28,52}\b", r"\1", " ".join(details))
    return f"{event.time.replace('T', ' ')}  {event.kind:<8} {text.line(words, 160)}".strip()
