"""What a promoted note says: the substance of an item, never its turn-by-turn log."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from vault_tools import clock, notes, text
from vault_tools.errors import VaultError
from vault_tools.memory import reports
from vault_tools.memory.candidates import Candidate
from vault_tools.memory.items import Item, Made, Report
from vault_tools.memory.session.model import Session, useful
from vault_tools.redact import redact
from vault_tools.vault import Vault
from vault_tools.wiki.inert import inert
from vault_tools.wiki.lint import fix

TITLE_CHARS = 70


def kind(item: Item) -> str:
    if isinstance(item, Candidate):
        return "decision" if item.kind == "validation" else "preference"
    return "note"


def label(item: Candidate | Session) -> str:
    """What an item is, for a review."""
    if isinstance(item, Candidate):
        return item.kind + f", said {item.count} times" * (item.count > 1)
    if item.moved:
        return "transcript moved from the wiki"
    return "work by hand" if item.runtime == "git" else f"session with {item.runtime}"


def title(vault: Vault, item: Item) -> str:
    if isinstance(item, Session) and item.moved:
        return safe(vault, os.path.splitext(os.path.basename(item.note.get("source")))[0])
    said = mapped(substance(item), partial(safe, vault))
    validated = isinstance(item, Candidate) and item.kind == "validation"
    sources = [said["context"] * validated, said["goal"], said["body"], *said["decisions"]]
    sources += [commit["subject"] for commit in said["commits"]]
    words = next(filter(None, (text.headline(source, TITLE_CHARS) for source in sources)), "Note")
    return words[0].upper() + words[1:] if words.split()[0].isalpha() else words


def substance(item: Item) -> dict[str, Any]:
    """The values that a template is given. All of them are captured text."""
    values: dict[str, Any] = {"body": "", "goal": "", "context": "", "branch": "", "count": 1}
    values |= {"decisions": [], "open": [], "commits": []}
    if isinstance(item, Made):
        raise VaultError(f"a commit is in git already; promote its session, {item.session.id}")
    if isinstance(item, Candidate):
        values |= {"body": _as_rule(item.text), "context": item.context, "count": item.count}
        return values | {"date": clock.day(item.updated)}
    session = item.session if isinstance(item, Report) else item
    parts = session.parts
    commits = [commit for part in parts for commit in part.commits if not commit.backups]
    values |= {"branch": session.note.get("head") or session.outline.first_branch}
    if isinstance(item, Report):
        commits = [commit for commit in commits if commit.turn == item.turn.number]
        values |= {"goal": item.turn.request, "body": _account(item.turn.report)}
        values |= {"date": clock.day(item.turn.time)}
    else:
        turns = session.turns
        told = reports.main([turn.report for turn in reversed(turns) if useful(turn.report)])
        points = [turn.request for turn in turns[-1:] if turn.open and not turn.is_goal]
        points += [todo.text for part in parts for todo in part.todos if not todo.done]
        failing = (run for part in parts for run in part.commands if run.outcome == "failed")
        points += [
            f"{notes.code(run.command)} fails{': ' * bool(run.why)}{run.why}" for run in failing
        ]
        values |= {
            "goal": next((part.task for part in parts if part.task), ""),
            "body": _account(told) or fix.last_answer(session.moved),
            "decisions": [remark.text for part in parts for remark in part.remarks],
            "open": [text.line(point) for point in points],
            "date": clock.day(session.updated),
        }
    return values | {"commits": [{"id": c.id[:7], "subject": c.subject} for c in commits]}


def _account(report: str) -> str:
    return reports.without_offer(reports.without_cheer(report))


def _as_rule(said: str) -> str:
    """Without the "No, " that made sense only in the conversation."""
    rest = re.sub(
        r"(?i)^(?:(?:no|non|nope|ok|okay|yes|oui|also|actually) ?[,.!:] +)+(?=\w+ )", "", said
    )
    return rest if rest == said else rest[0].upper() + rest[1:]


def safe(vault: Vault, content: str) -> str:
    """Fit for the wiki. It is redacted again, since a person may have edited it in memory."""
    return inert(redact(text.clean(content), vault.settings.redact)).strip()


def mapped(value: Any, change: Callable[[str], str]) -> Any:
    """A value with every string in it changed."""
    if isinstance(value, dict):
        return {key: mapped(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [mapped(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
