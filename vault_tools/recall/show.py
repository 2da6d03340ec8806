"""One item in full, for `show` and for the MCP server."""

import re
from typing import Any

from vault_tools import text
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.items import Item, Made
from vault_tools.memory.session.model import Session
from vault_tools.vault import Vault


def fields(vault: Vault, item: Item) -> dict[str, Any]:
    found: dict[str, Any] = {"id": item.id, "path": vault.relative(item.path)}
    if isinstance(item, Candidate):
        found |= {"kind": item.kind, "text": item.text, "session": item.session}
        return found | {
            "count": item.count,
            "context": item.context,
            "review": item.review,
            "updated": item.updated,
        }
    if isinstance(item, Session):
        found |= {"kind": "session", "runtime": item.runtime, "branch": item.outline.first_branch}
        found |= {"goal": item.goal, "started": item.started, "updated": item.updated}
        return found | {"events": item.note.number("events"), "review": item.note.get("review")}
    found |= {"kind": "report", "session": item.session.id}
    if isinstance(item, Made):
        found |= {"kind": "commit", "subject": item.commit.subject, "branch": item.branch}
        found |= {"files": list(item.commit.files), "was": list(item.commit.was)}
    turn = item.turn
    return found | {"request": turn.request if turn else "", "report": turn.report if turn else ""}


def markdown(vault: Vault, item: Item) -> str:
    if isinstance(item, Session | Candidate):
        kind = f"{item.kind}, " if isinstance(item, Candidate) else ""
        return text.clean(
            f"{item.id} ({kind}{vault.relative(item.path)})\n\n{item.note.body.strip()}"
        )
    lines = [item.id]
    if isinstance(item, Made):
        commit = item.commit
        lines = [f"{commit.id} {commit.subject}", f"Made in {item.session.id}, on {item.branch}"]
        lines += [f"Formerly {', '.join(commit.was)}"] * bool(commit.was)
        lines += [f"Files: {', '.join(commit.files)}"] * bool(commit.files)
    turn = item.turn
    return text.clean(
        "\n".join(lines + (["", *turn._replace(is_goal=False).lines()] if turn else []))
    )


def event_line(event: dict[str, Any]) -> str:
    todos = (f"[{status}] {todo}" for todo, status in event.get("todos", ()))
    keys = (
        "source",
        "outcome",
        "command",
        "why",
        "old",
        "new",
        "commit",
        "subject",
        "status",
        "text",
    )
    details = [*(event[key] for key in keys if key in event), *event.get("paths", ()), *todos]
    words = re.sub(r"\b([0-9a-f]{12})[0-9a-f]{28,52}\b", r"\1", " ".join(details))
    return f"{event['time'].replace('T', ' ')}  {event['event']:<8} {text.line(words, 160)}".strip()
