"""What is searched: each report, request, note, commit, candidate, wiki note and canvas card."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from vault_tools import clock, files, notes, text
from vault_tools.memory import candidates, promoted
from vault_tools.memory.session import model
from vault_tools.recall.search import terms
from vault_tools.redact import redact
from vault_tools.vault import STORE, Vault

KINDS = ("report", "request", "note", "feedback", "commit", "wiki")
SUFFIXES = (".md", ".canvas")
PASSAGE_LINES = 4
MAX_PASSAGES = 4096


class Document(NamedTuple):
    path: str
    kind: str
    id: str
    title: str
    date: str
    review: str  # promoted, unreviewed or dismissed; empty for what a person wrote in the wiki.
    branch: str
    runtime: str
    labels: str  # Words that find it without being in its text.
    text: str


def read(vault: Vault, path: str) -> list[Document]:
    """`path` is relative to the root, or starts with `.memory/`."""
    with suppress(notes.Unreadable):
        if not path.startswith(f"{STORE}/"):
            return list(_wiki(vault, path))
        real = vault.private(path.removeprefix(f"{STORE}/"))
        found = (
            _feedback(path, real) if path.startswith(f"{STORE}/feedback/") else _session(path, real)
        )
        return [document for document in found if document.text]
    return []


def _feedback(path: str, real: str) -> Iterator[Document]:
    said = candidates.load(real)
    if said.review != "dismissed":
        review = "unreviewed" if said.review == "pending" else said.review
        where = (said.note.get("branch"), said.session.partition(":")[0])
        title = text.headline(said.text, 80)
        yield Document(
            path, "feedback", said.id, title, clock.day(said.updated), review, *where, "", said.text
        )


def _session(path: str, real: str) -> Iterator[Document]:
    found = model.load(real)
    review = found.note.get("review").lower() or "unreviewed"
    kept = found.note.get("promoted_turns").split()
    for part in found.parts:
        title = text.headline(part.goal or found.goal, 80) or found.id
        base = Document(
            path,
            "",
            found.id,
            title,
            clock.day(found.updated),
            review,
            part.branch,
            found.runtime,
            "",
            "",
        )
        if not any(turn.is_goal for turn in part.turns):
            yield base._replace(kind="request", text=part.goal)
        for turn in part.turns:
            one = base._replace(id=f"{found.id}#{turn.number}", date=clock.day(turn.time))
            one = one._replace(title=text.headline(turn.request, 80) or title)
            one = one._replace(review="promoted") if str(turn.number) in kept else one
            yield one._replace(kind="request", text=turn.request)
            if model.useful(turn.report):
                yield one._replace(kind="report", text=turn.report)
        for remark in part.remarks:
            yield base._replace(
                kind="note", text=remark.text, date=clock.day(remark.time or found.updated)
            )
        yield base._replace(kind="note", text="\n".join(todo.text for todo in part.todos))
        for commit in part.commits:
            labels = " ".join([*commit.files, *(name[:7] for name in (commit.id, *commit.was))])
            one = base._replace(kind="commit", id=commit.id, title=commit.subject, labels=labels)
            yield one._replace(text=commit.subject, date=clock.day(commit.time or found.updated))
    yield base._replace(kind="note", text=found.moved)


def _wiki(vault: Vault, path: str) -> Iterator[Document]:
    real = vault.inside(path)
    content = text.clean(files.decode(files.read(real, promoted.MAX_BYTES)))
    content = redact(content, vault.settings.redact)
    title, suffix = os.path.splitext(text.line(os.path.basename(path)))
    note = notes.lenient(content)
    stated = (note.get(key) for key in ("date", "created", "promoted", "published"))
    date = next(filter(None, map(day, [*stated, title])), "")
    changed = clock.day(clock.stamp(max(os.path.getmtime(real), 0)))
    review = "promoted" if note.get("memory_id") else ""
    others = (
        note.get(key) for key in note.values if not key.startswith("memory_") and key != "date"
    )
    labels = " ".join([title, *others])[:2000]
    base = Document(
        path,
        "wiki",
        path,
        note.get("title") or title,
        date or changed,
        review,
        note.get("branch"),
        "",
        labels,
        note.body,
    )
    if suffix.lower() != ".canvas":
        yield base
        return
    with suppress(ValueError, RecursionError, AttributeError, TypeError):
        for card in json.loads(content).get("nodes", []):
            if words := card.get("text") or card.get("label"):
                yield base._replace(text=text.clean(str(words)))


def wiki_text(vault: Vault, path: str) -> str:
    """The text of a note that search could have named; nothing for any other path."""
    if not path.lower().endswith(SUFFIXES) or path not in dict(
        promoted.wiki_files(vault, SUFFIXES)
    ):
        return ""
    return "\n\n".join(document.text for document in _wiki(vault, path))


def day(written: str) -> str:
    """A date as `2026-03-09`, also from `9 March 2026`, `March 9, 2026` or `9 mars 2026`."""
    if match := re.search(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", written):
        return f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}"
    words = r"(?:(\d\d?)\w{0,2} )?([a-z]{3,9})\.?,? (?:(\d\d?)\w{0,2},? )?(\d{4})"
    match = re.search(words, text.fold(written))
    month = terms.month(match[2]) if match else 0
    return f"{match[4]}-{month:02}-{match[1] or match[3] or 1:0>2}" if match and month else ""


def paragraphs(content: str) -> list[str]:
    """Lines, with short ones joined to the next and very long ones cut."""
    found = [""]
    for line in re.findall(r"\S.{0,900}(?!\S)|\S{1,900}", content):
        if len(found[-1]) < 40:
            found[-1] = f"{found[-1]}\n{line}".lstrip()
        else:
            found.append(line)
    return found


def passages(parts: Sequence[str]) -> list[str]:
    """Runs of about four paragraphs, each overlapping the next by half."""
    size = max(PASSAGE_LINES, 2 * (len(parts) // MAX_PASSAGES + 1))
    starts = range(0, max(len(parts) - size // 2, 1), size // 2)
    return ["\n".join(parts[start : start + size]) for start in starts]
