"""The one way from memory into the wiki."""

import re
from collections.abc import Callable
from typing import NamedTuple

from vault_tools import clock, files, render, text
from vault_tools.errors import UsageError, VaultError
from vault_tools.memory import items, promoted, store
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.items import Item, Report
from vault_tools.notes import Note, Value
from vault_tools.redact import redact
from vault_tools.vault import Vault
from vault_tools.wiki import audit, drafts, names
from vault_tools.wiki.inert import inert, nested
from vault_tools.wiki.lint import rules

KINDS = ("decision", "preference", "skill", "note")
MAX_BODY = 200_000


class Order(NamedTuple):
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
    vault: Vault, name: str, order: Order, edit: Callable[[str], str] | None = None
) -> Result:
    """`edit` may change the draft. The store is not locked meanwhile: hooks must go on."""
    with store.opened(vault) as found:
        item = items.find(found, name)
        entries = promoted.everything(found)
        if earlier := _earlier(entries, item):
            if not order.dry_run:
                _mark(found, item)
            return earlier
        replaced = _replaced(found, entries, order.supersedes) if order.supersedes else ("", "")
        trail = audit.trail(found, item)
    target = _target(vault, order.to) if order.to else None
    kind = order.kind or drafts.kind(item)
    title = text.line(drafts.safe(vault, order.title or "")) or drafts.title(vault, item)
    body = _body(vault, item, kind, title, order.body, replaced[0], target)
    if edit:
        body = redact(text.clean(edit(body)), vault.settings.redact).strip() + "\n"
        if not body.strip():
            raise VaultError("the draft is empty, so nothing was promoted")
        title = inert(heading[1]) if (heading := re.match(r"# +(.+)", body)) else title
    if target:
        mark = promoted.comment(
            kind=kind, id=item.id, journal=trail, supersedes=" ".join(replaced).strip()
        )
        path, content = target, f"{mark}\n{nested(body.rstrip(), 2)}\n"
    else:
        path = names.new_path(vault, getattr(vault.settings, f"{kind}s"), title, item.id)
        note = Note()
        note.body = body
        note.set(**_properties(vault, item, kind, title, trail, replaced))
        content = note.text()
    for finding in rules.check(path, content.encode()):
        if finding.severity == "error":
            cause = finding.message.partition(";")[0]
            kept = f". Your draft:\n\n{body}" if edit else "; give a summary with --edit or --body"
            raise VaultError(f"not promoted: the note would fail the lint ({cause}){kept}")
    if not order.dry_run:
        with store.opened(vault) as found:
            if earlier := _earlier(promoted.everything(found), item):  # From another terminal.
                return earlier
            _write(vault, path, content, append=bool(target))
            _mark(found, items.find(found, item.id))
    return Result(path, content)


def _earlier(entries: list[promoted.Promoted], item: Item) -> Result | None:
    return next((Result(e.path, "", already=True) for e in entries if e.source == item.id), None)


def _body(
    vault: Vault,
    item: Item,
    kind: str,
    title: str,
    given: str | None,
    link: str,
    target: str | None,
) -> str:
    values = drafts.substance(item)
    if given is not None:
        if not given.strip() or len(given) > MAX_BODY:
            raise UsageError(f"the body must hold between 1 and {MAX_BODY:,} characters")
        values["body"] = re.sub(r"\A\s*# .*\n(?=\s*\S)", "", given)  # The note has its title.
    elif not any(values[key] for key in ("body", "goal", "decisions", "open", "commits")):
        raise VaultError(f"{item.id} holds nothing to promote; write it with --body")
    values = drafts.mapped(values, lambda content: drafts.safe(vault, content))
    said, linker = (
        values["body"],
        names.Linker([path for path in names.listed(vault) if path != target]),
    )
    values["body"] = linker.link(nested(values["body"], 2 if given else 3))
    for key in ("goal", "context", "decisions", "open"):
        values[key] = drafts.mapped(values[key], lambda content: linker.link(nested(content, 3)))
    values["repeats"] = text.line(said).rstrip(".! ").lower() == title.lower()
    values |= {"title": title, "kind": kind, "supersedes": link, "written": given is not None}
    return re.sub(r"\n{3,}", "\n\n", render.render(vault, kind, values)).strip() + "\n"


def _properties(
    vault: Vault, item: Item, kind: str, title: str, trail: str, replaced: tuple[str, str]
) -> dict[str, Value]:
    said = drafts.substance(item)
    values: dict[str, Value] = {
        "kind": kind,
        "aliases": [title],
        "date": said["date"],
        "promoted": clock.day(clock.stamp()),
        "branch": drafts.safe(vault, said["branch"]),
        "supersedes": replaced[0],
        "supersedes_id": promoted.encoded(replaced[1]),
        "memory_id": promoted.encoded(item.id),
        "memory_journal": trail,
    }
    return {key: value for key, value in values.items() if value}


def _replaced(found: Catalog, entries: list[promoted.Promoted], name: str) -> tuple[str, str]:
    """(link, id) of what is superseded. The id still finds it after a rename."""
    by_id = [e for e in entries if len(name) > 5 and e.source.startswith(name)]
    by_title = [e for e in entries if e.appended and text.fold(e.title) == text.fold(name)]
    if len(matches := by_id or by_title) > 1:
        raise VaultError(f"{name} matches several promoted notes; `vault-memory audit` lists them")
    if matches and matches[0].appended:
        return "", matches[0].source
    if path := matches[0].path if matches else names.find(found.vault, name):
        sources = [entry.source for entry in entries if entry.path == path and not entry.appended]
        return f"[[{inert(names.stem(path))}]]", "".join(sources)
    try:
        return "", items.find(found, name).id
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
    place = vault.inside(path)
    old = files.read(place) if append else b""
    if b"\0" in old or "\ufffd" in old.decode(errors="replace"):
        raise VaultError(f"{path} is not UTF-8; save it as UTF-8, then promote again")
    ending = "\r\n" if b"\r\n" in old else "\n"
    gap = "\n\n"[old.count(b"\n", len(old.rstrip())) :] if old.strip() else ""
    new = old + (gap + content).replace("\n", ending).encode()
    if not files.write(place, new, 0o666, expect=old):
        raise VaultError(f"{path} was saved by someone else just now; promote again")


def _mark(found: Catalog, item: Item) -> None:
    if isinstance(item, Report):
        kept = dict.fromkeys(
            [*item.session.note.get("promoted_turns").split(), str(item.turn.number)]
        )
        store.mark(found, item.path, promoted_turns=" ".join(kept))
    else:
        store.mark(found, item.path, review="promoted")
