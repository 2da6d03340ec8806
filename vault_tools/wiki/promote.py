"""The one way from memory into the wiki."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from vault_tools import failures
from vault_tools.formats import markdown
from vault_tools.formats.notes import Note, Value
from vault_tools.memory import drafts, kept_rules, promoted, store
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.promoted import Promoted, Source
from vault_tools.redact import redact
from vault_tools.system import clock, files, text
from vault_tools.system.errors import UsageError, VaultError
from vault_tools.vault import Vault
from vault_tools.wiki import compose, names, note_text, targets
from vault_tools.wiki.drafts import Proposal, propose
from vault_tools.wiki.drafts import written as written_draft
from vault_tools.wiki.inert import inert, nested, safe
from vault_tools.wiki.lint import rules
from vault_tools.wiki.targets import Replaced, Wiki
from vault_tools.work import backlog, items
from vault_tools.work.items import (
    DraftItem,
    Item,
)


class Options(NamedTuple):
    """What was asked for. Anything left out comes from the item."""

    kind: str | None = None
    title: str | None = None
    body: str | None = None
    to: str | None = None  # An existing note to append to.
    supersedes: str | None = None
    dry_run: bool = False
    private: bool = False  # A rule for this person alone.


class Result(NamedTuple):
    path: str
    text: str
    already: bool = False


def promote(
    vault: Vault, name: str, options: Options, edit: Callable[[str], str] | None = None
) -> Result:
    """`edit` may change the text. The store is not locked meanwhile: hooks must go on."""
    with store.opened(vault) as catalog:
        wiki = Wiki(catalog)
        promotion = Promotion(catalog, items.find(catalog, name).for_review(catalog), options)
        if not edit or promotion.earlier(wiki):
            return promotion.run(catalog, wiki)
        promotion.prepare(catalog, wiki)
    promotion.take_edit(edit(promotion.body))
    try:
        with store.opened(vault) as catalog:
            result = promotion.run(catalog, Wiki(catalog))
        if result.already:
            raise VaultError(f"it was promoted to {result.path} meanwhile")
        return result
    except (VaultError, OSError) as error:
        raise VaultError(f"{failures.describe(error)}. {promotion.rescued_edit()}") from None


def as_draft(vault: Vault, name: str, options: Options, author: str | None) -> str:
    """Save what a promotion would say as a draft, and return its id. `author` is a session."""
    with store.opened(vault, reading=True) as catalog:
        item = items.find(catalog, name).for_review(catalog)
        promotion = Promotion(catalog, item, options._replace(to=None, supersedes=None))
        promotion.prepare(catalog, Wiki(catalog))
    said = note_text.of(item)
    if options.body:
        body = options.body
    elif isinstance(item, DraftItem) or promotion.kind == "preference":
        body = said.gist or said.goal  # The template adds the rest when it is promoted.
    else:
        body = promotion.body
    proposal = Proposal([item.id], promotion.kind, promotion.title, body)
    if isinstance(item, DraftItem) and proposal == (
        [item.id],
        item.draft.kind,
        item.draft.title,
        item.draft.body,
    ):
        return item.id
    return propose(vault, proposal, author)


class Promotion:
    def __init__(self, catalog: Catalog, item: Item, options: Options) -> None:
        if options.private and (options.to or options.kind not in (None, "preference")):
            raise UsageError("--private keeps a preference, and takes no --to or other kind")
        self.vault, self.item, self.options = catalog.vault, item, options
        self.sources = item.sources(catalog)
        self.kind = "preference" if options.private else options.kind or item.note_kind
        self.title = self.body = self.target = ""
        self.replaced = Replaced()
        self.is_edited = False

    def run(self, catalog: Catalog, wiki: Wiki) -> Result:
        """Several may run on one look at the wiki."""
        result = self.earlier(wiki)
        if not result:
            if not self.body:
                self.prepare(catalog, wiki)
            result = self._result()
            if not self.options.dry_run:
                self._write(result, wiki)
        if not self.options.dry_run:
            with suppress(files.InUse):  # It stays in the backlog; promoting it again marks it.
                backlog.mark_promoted(catalog, self.item, note_text.quoted(self.item))
        return result

    def earlier(self, wiki: Wiki) -> Result | None:
        """The note that was made of it already. A private rule may still go into the wiki."""
        item, entries = self.item, wiki.entries + (wiki.private if self.options.private else [])
        made = [entry for entry in entries if entry.source == self.sources[0].id]
        if not made:
            made = [e for e in entries if any(item.is_told_by(one) for one in e.sources)]
        return Result(made[-1].path, "", already=True) if made else None

    def prepare(self, catalog: Catalog, wiki: Wiki) -> None:
        vault, item, options = self.vault, self.item, self.options
        if wiki.evicted:
            raise VaultError(f"cannot tell whether {item.id} is promoted already: {wiki.evicted}")
        if options.supersedes:
            self.replaced = targets.replaced(catalog, wiki, options.supersedes)
        if options.to:
            self.target = targets.appendable(wiki, options.to)
        given_title = text.line(safe(vault, options.title or ""))
        self.title = given_title or note_text.title(vault, item)
        is_outside = options.private or self.target in promoted.INSTRUCTION_FILES
        linker = names.Linker([]) if is_outside else wiki.linker.without(self.target)
        heading = compose.Heading(self.kind, self.title, self.replaced.link)
        self.body = compose.body(vault, item, heading, options.body, linker)

    def take_edit(self, typed: str) -> None:
        self.body = redact(text.clean(typed), self.vault.settings.redact).strip() + "\n"
        if not self.body.strip():
            raise VaultError("the draft is empty, so nothing was promoted")
        self.title = inert(markdown.title(self.body)[0]) or self.title
        self.is_edited = True

    def rescued_edit(self) -> str:
        """Keeps what a person has typed, and says where. It is also given back whole."""
        proposal = Proposal([self.item.id], self.kind, self.title, markdown.title(self.body)[1])
        with suppress(VaultError, OSError):
            drafts.save(self.vault, note := written_draft(self.vault, proposal, None))
            return f"Your text is kept as {note.get('id')}:\n\n{self.body}"
        return f"Your text:\n\n{self.body}"

    def _result(self) -> Result:
        vault, first = self.vault, self.sources[0]
        if self.options.private:
            path = vault.relative(kept_rules.path_for(vault, first.id))
            return Result(path, kept_rules.written(vault, self._as_entry(path)))
        if self.is_edited and "\ufffd" in self.body:
            raise files.NotUtf8("what the editor saved")
        if self.target:
            result = Result(self.target, self._section())
        else:
            # Two people who say the same have one id for it, but not one journal.
            origin = first.written()
            folder = getattr(vault.settings, f"{self.kind}s")
            result = Result(names.new_path(vault, folder, self.title, origin), self._note())
        if cause := rules.first_error(result.path, result.text):
            remedy = "" if self.is_edited else "; give a summary with --edit or --body"
            raise VaultError(f"not promoted: the note would fail the lint ({cause}){remedy}")
        return result

    def _section(self) -> str:
        first, *further = self.sources
        mark = promoted.comment(
            kind=self.kind,
            id=first.id,
            journal=first.journal,
            sources=",".join(map(Source.written, further)),
            supersedes=self.replaced.written(),
            date=note_text.of(self.item).date,
        )
        return f"{mark}\n{targets.fit_for(self.target, nested(self.body.rstrip(), 2))}\n"

    def _note(self) -> str:
        said, (first, *further) = note_text.of(self.item), self.sources
        values: dict[str, Value] = {
            "kind": self.kind,
            "aliases": [self.title],
            "date": said.date,
            "promoted": clock.day(clock.stamp()),
            "branch": safe(self.vault, said.branch),
            "supersedes": self.replaced.link,
            "supersedes_id": promoted.encoded(self.replaced.id),
            "memory_id": promoted.encoded(first.id),
            "memory_journal": first.journal,
            "memory_sources": list(map(Source.written, further)),
        }
        note = Note()
        note.body = self.body
        note.set(**{key: value for key, value in values.items() if value})
        return note.text()

    def _as_entry(self, path: str) -> Promoted:
        first, *further = self.sources
        entry = Promoted(path, self.kind, self.title, self.body, *first, self.replaced.written())
        return entry._replace(further=tuple(further), date=note_text.of(self.item).date)

    def _write(self, result: Result, wiki: Wiki) -> None:
        vault, entry = self.vault, self._as_entry(result.path)
        kept = kept_rules.path_for(vault, entry.source)
        if self.options.private:
            files.write(kept, result.text.encode())
            return wiki.private.append(entry)
        targets.write(vault, result.path, result.text, append=bool(self.target))
        wiki.entries.append(entry)
        if self.kind == "preference":  # So that it also holds on branches that lack its note.
            real = vault.relative(os.path.realpath(os.path.join(vault.root, result.path)))
            files.write(kept, kept_rules.written(vault, entry, real).encode())
