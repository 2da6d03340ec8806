"""The one way from memory into the wiki."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from vault_tools import clock, files, markdown, render, text
from vault_tools.errors import UsageError, VaultError
from vault_tools.memory import backlog, items, promoted, queue, store, wording
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.promoted import Source
from vault_tools.memory.queue import Piece, Subject
from vault_tools.notes import Note, Value
from vault_tools.redact import redact
from vault_tools.settings import PROJECT_CHARS
from vault_tools.vault import Vault
from vault_tools.wiki import audit, names, substance
from vault_tools.wiki.inert import inert, nested
from vault_tools.wiki.lint import rules

KINDS = ("decision", "preference", "skill", "note")
MAX_BODY = 200_000


class Options(NamedTuple):
    """What was asked for. Anything left out comes from the item."""

    kind: str | None = None
    title: str | None = None
    body: str | None = None
    to: str | None = None  # An existing note to append to.
    supersedes: str | None = None
    dry_run: bool = False


class Result(NamedTuple):
    path: str
    text: str
    already: bool = False


def promote(
    vault: Vault, name: str, options: Options, edit: Callable[[str], str] | None = None
) -> Result:
    """`edit` may change the draft. The store is not locked meanwhile: hooks must go on."""
    with store.opened(vault) as catalog:
        item = queue.find(catalog, name)
        sources = audit.sources(catalog, item)
        entries = promoted.everything(catalog)
        if earlier := _earlier(entries, item, sources):
            if not options.dry_run:
                backlog.mark(catalog, item, "promoted", substance.quoted(item))
            return earlier
        if notice := promoted.eviction_notice(promoted.evicted_promotions(catalog)):
            raise VaultError(f"cannot tell whether {item.id} is promoted already: {notice[0]}")
        replaced = (
            _replaced(catalog, entries, options.supersedes) if options.supersedes else ("", "")
        )
    target = _target(vault, options.to) if options.to else None
    kind = options.kind or substance.kind(item)
    title = text.line(substance.safe(vault, options.title or "")) or substance.title(vault, item)
    body = _body(vault, item, kind, title, options.body, replaced[0], target)
    if edit:
        body = redact(text.clean(edit(body)), vault.settings.redact).strip() + "\n"
        if not body.strip():
            raise VaultError("the draft is empty, so nothing was promoted")
        title = inert(markdown.title(body)[0]) or title
    if target:
        mark = promoted.comment(
            kind=kind,
            id=sources[0].id,
            journal=sources[0].journal,
            sources=",".join(source.written() for source in sources[1:]),
            supersedes=" ".join(replaced).strip(),
        )
        path, content = target, f"{mark}\n{nested(body.rstrip(), 2)}\n"
    else:
        path = names.new_path(vault, getattr(vault.settings, f"{kind}s"), title, sources[0].id)
        note = Note()
        note.body = body
        note.set(**_properties(vault, item, kind, title, sources, replaced))
        content = note.text()
    _require_clean(path, content, edited=body if edit else "")
    if not options.dry_run:
        with store.opened(vault) as catalog:
            if earlier := _earlier(promoted.everything(catalog), item, sources):
                return earlier  # From another terminal.
            _write(vault, path, content, append=bool(target))
            with suppress(files.InUse):  # It stays in the backlog; promoting it again marks it.
                backlog.mark(catalog, item, "promoted", substance.quoted(item))
    return Result(path, content)


def _require_clean(path: str, content: str, edited: str) -> None:
    """What a person has `edited` is given back with the refusal."""
    for finding in rules.check(path, content.encode()):
        if finding.severity == "error":
            cause = finding.message.partition(";")[0]
            then = (
                f". Your draft:\n\n{edited}" if edited else "; give a summary with --edit or --body"
            )
            raise VaultError(f"not promoted: the note would fail the lint ({cause}){then}")


def overfills_project_note(vault: Vault, path: str) -> bool:
    content = files.decode(files.read(vault.inside(path), 8 * PROJECT_CHARS))
    return path.lower().endswith("project.md") and len(content) > PROJECT_CHARS


def _earlier(
    entries: list[promoted.Promoted], item: Subject, sources: list[Source]
) -> Result | None:
    """The note that was made of it already."""
    made = [entry for entry in entries if entry.source == sources[0].id]
    if not made and isinstance(item, Piece) and not item.is_due:
        made = [e for e in entries if any(item.was_promoted_as(one.id) for one in e.sources)]
    return Result(made[-1].path, "", already=True) if made else None


def _body(
    vault: Vault,
    item: Subject,
    kind: str,
    title: str,
    given: str | None,
    link: str,
    target: str | None,
) -> str:
    said = substance.of(item)
    if given is not None:
        if not given.strip() or len(given) > MAX_BODY:
            raise UsageError(f"the body must hold between 1 and {MAX_BODY:,} characters")
        untitled = markdown.title(given)[1]  # The note has its own title.
        said = said._replace(body=untitled if untitled.strip() else given)
    elif said.is_empty:
        raise VaultError(f"{item.id} holds nothing to promote; write it with --body")
    said = said.changed(partial(substance.safe, vault))
    linker = names.Linker([path for path in names.listed(vault) if path != target])

    def placed(content: str, top: int = 3) -> str:
        return linker.link(nested(content, top))

    values = {
        "title": title,
        "kind": kind,
        "date": said.date,
        "branch": said.branch,
        "count": said.times_said,
        "body": placed(said.body, 2 if given else 3),
        "goal": placed(said.goal),
        "plan": placed(said.plan),
        "also": [{"title": name, "summary": placed(words, 4)} for name, words in said.also],
        "context": placed(said.context),
        "decisions": list(map(placed, said.decisions)),
        "open": list(map(placed, said.open)),
        "commits": [{"id": commit, "subject": subject} for commit, subject in said.commits],
        "supersedes": link,
        "written": given is not None,
        "goal_repeats": bool(said.plan) and wording.subjects(said.goal) <= wording.subjects(title),
        "repeats": text.line(said.body).rstrip(".! ").lower() == title.lower(),
    }
    return re.sub(r"\n{3,}", "\n\n", render.render(vault, kind, values)).strip() + "\n"


def _properties(
    vault: Vault,
    item: Subject,
    kind: str,
    title: str,
    sources: list[Source],
    replaced: tuple[str, str],
) -> dict[str, Value]:
    said = substance.of(item)
    values: dict[str, Value] = {
        "kind": kind,
        "aliases": [title],
        "date": said.date,
        "promoted": clock.day(clock.stamp()),
        "branch": substance.safe(vault, said.branch),
        "supersedes": replaced[0],
        "supersedes_id": promoted.encoded(replaced[1]),
        "memory_id": promoted.encoded(sources[0].id),
        "memory_journal": sources[0].journal,
        "memory_sources": [source.written() for source in sources[1:]],
    }
    return {key: value for key, value in values.items() if value}


def _replaced(catalog: Catalog, entries: list[promoted.Promoted], name: str) -> tuple[str, str]:
    """(link, id) of what is superseded. The id still finds it after a rename."""
    by_id = [e for e in entries if len(name) > 5 and e.source.startswith(name)]
    by_title = [
        e for e in entries if e.appended and text.comparable(e.title) == text.comparable(name)
    ]
    if len(matches := by_id or by_title) > 1:
        raise VaultError(f"{name} matches several promoted notes; `vault-memory audit` lists them")
    if matches and matches[0].appended:
        return "", matches[0].source
    if path := matches[0].path if matches else names.find(catalog.vault, name):
        sources = [entry.source for entry in entries if entry.path == path and not entry.appended]
        return f"[[{inert(names.stem(path))}]]", "".join(sources)
    try:
        return "", items.find(catalog, name).id
    except VaultError:
        raise VaultError(f"--supersedes: no note or rule is called {name}") from None


def _target(vault: Vault, name: str) -> str:
    project = vault.in_wiki("PROJECT.md")
    if name.lower() in ("project", "project.md", project.lower()):
        return next((p for p in names.listed(vault) if p.lower() == project.lower()), project)
    if path := names.find(vault, name):
        return path
    raise VaultError(f"--to: the wiki has no note called {name}; leave --to out to make a new one")


def _write(vault: Vault, path: str, content: str, *, append: bool) -> None:
    def with_content(old: bytes) -> bytes:
        if old and not append:
            raise VaultError(f"{path} was saved by someone else just now; promote again")
        if b"\0" in old:  # UTF-16, to which we cannot append.
            raise files.NotUtf8(path)
        before = files.decode_exactly(old, path)
        newlines = before.count("\n", len(before.rstrip())) if before.strip() else 2
        added = "\n" * max(2 - newlines, 0) + content
        return old + (added.replace("\n", "\r\n") if b"\r\n" in old else added).encode()

    files.update(vault.inside(path), with_content, 0o666, rules.MAX_BYTES)
