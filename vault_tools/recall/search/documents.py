"""What is searched: each report, request, note, commit, candidate, wiki note and canvas card."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from vault_tools.formats import notes
from vault_tools.memory import candidates, promoted
from vault_tools.memory.session import model
from vault_tools.redact import redact
from vault_tools.system import clock, files, text
from vault_tools.system.errors import Unreadable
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
    labels: str = ""  # Words that find it without being in its text.
    text: str = ""
    session: str = ""  # Whose note it is in.


class Filters(NamedTuple):
    kinds: tuple[str, ...] = ()
    branch: str | None = None
    runtime: str | None = None
    since: str | None = None
    until: str | None = None
    file: str | None = None  # Relative to the root.

    def allow(self, document: Document) -> bool:
        """For a document that is not in the index."""
        return (
            (not self.kinds or document.kind in self.kinds)
            and (not self.branch or document.branch == text.clean(self.branch))
            and (not self.runtime or document.runtime == self.runtime.lower())
            and (self.since or "") <= document.date <= (self.until or "9999")
        )


def read(vault: Vault, path: str) -> list[Document]:
    """`path` is relative to the root, or starts with `.memory/`."""
    with suppress(Unreadable):
        if not path.startswith(f"{STORE}/"):
            return [with_patterns(vault, one) for one in _wiki(vault, path)]
        reader = _feedback if path.startswith(f"{STORE}/feedback/") else _session
        real = vault.private(path.removeprefix(f"{STORE}/"))
        return [with_patterns(vault, one) for one in reader(path, real) if one.text]
    return []


def with_patterns(vault: Vault, document: Document) -> Document:
    """Memory is redacted already, but perhaps before one of the user's patterns was added."""
    patterns = vault.settings.redact
    texts = {"title": document.title, "labels": document.labels, "text": document.text}
    if not any(re.search(pattern, value) for pattern in patterns for value in texts.values()):
        return document
    title, labels, content = (redact(value, patterns) for value in texts.values())
    return document._replace(title=title, labels=labels, text=content)


def _feedback(path: str, real: str) -> Iterator[Document]:
    candidate = candidates.load(real)
    if candidate.review != "dismissed":
        yield Document(
            path,
            "feedback",
            candidate.id,
            title=text.headline(candidate.text, 80),
            date=clock.day(candidate.updated),
            review="unreviewed" if candidate.review == "pending" else candidate.review,
            branch=candidate.branch,
            runtime=candidate.session.partition(":")[0],
            text="\n".join([candidate.text, *candidate.other_words]),
        )


def _session(path: str, real: str) -> Iterator[Document]:
    session = model.load(real)
    for part in session.parts:
        base = Document(
            path,
            "note",
            session.id,
            title=text.headline(part.goal or session.goal, 80) or session.id,
            date=clock.day(session.updated),
            review=session.review or "unreviewed",
            branch=part.branch,
            runtime=session.runtime,
            session=session.id,
        )
        yield from _turns(base, part)
        for memo in part.memos:
            yield base._replace(text=memo.text, date=clock.day(memo.time or session.updated))
        yield base._replace(text="\n".join(todo.text for todo in part.todos))
        for commit in part.commits:
            labels = " ".join([*commit.files, *(name[:7] for name in (commit.id, *commit.was))])
            one = base._replace(kind="commit", id=commit.id, title=commit.subject, labels=labels)
            yield one._replace(text=commit.subject, date=clock.day(commit.time or session.updated))
    yield base._replace(text=session.moved)


def _turns(base: Document, part: model.Part) -> Iterator[Document]:
    if not any(turn.is_goal for turn in part.turns):
        yield base._replace(kind="request", text=part.goal)
    for turn in part.turns:
        one = base._replace(
            id=f"{base.id}#{turn.number}",
            title=text.headline(turn.request, 80) or base.title,
            date=clock.day(turn.time),
            review=part.session.review_of(turn) or "unreviewed",
        )
        yield one._replace(kind="request", text=turn.request)
        if model.useful(turn.report):
            yield one._replace(kind="report", text=turn.report)


def _wiki(vault: Vault, path: str) -> Iterator[Document]:
    real = vault.inside(path)
    content = text.clean(files.decode(files.read(real, promoted.MAX_BYTES)))
    content = redact(content, vault.settings.redact)
    title, suffix = os.path.splitext(text.line(os.path.basename(path)))
    note = notes.Note(content, lenient=True)
    stated = (note.get(key) for key in ("date", "created", "promoted", "published"))
    date = next(filter(None, map(clock.day_within, [*stated, title])), "")
    names = (name for name in note.values if not name.startswith("memory_") and name != "date")
    base = Document(
        path,
        "wiki",
        id=path,
        title=note.get("title") or title,
        date=date or clock.day(clock.stamp(max(os.path.getmtime(real), 0))),
        review="promoted" if note.get("memory_id") else "",
        branch=note.get("branch"),
        runtime="",
        labels=" ".join([title, *map(note.get, names)])[:2000],
        text=note.body,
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
    if path not in dict(promoted.wiki_files(vault, SUFFIXES)):
        return ""
    return "\n\n".join(document.text for document in _wiki(vault, path))


def paragraphs(content: str) -> list[str]:
    """Lines, with short ones joined to the next and very long ones cut."""
    joined = [""]
    for line in re.findall(r"\S.{0,900}(?!\S)|\S{1,900}", content):
        if len(joined[-1]) < 40:
            joined[-1] = f"{joined[-1]}\n{line}".lstrip()
        else:
            joined.append(line)
    return joined


def passages(parts: Sequence[str]) -> list[str]:
    """Runs of about four paragraphs, each overlapping the next by half."""
    size = max(PASSAGE_LINES, 2 * (len(parts) // MAX_PASSAGES + 1))
    starts = range(0, max(len(parts) - size // 2, 1), size // 2)
    return ["\n".join(parts[start : start + size]) for start in starts]
