"""What the wiki says was promoted. It is read from the wiki, so every clone sees the same."""

import os
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from vault_tools.formats import markdown, notes
from vault_tools.memory.catalog import Catalog
from vault_tools.redact import without_private
from vault_tools.system import clock, files, git, text
from vault_tools.system.deadline import NEVER, Deadline
from vault_tools.vault import Vault, is_hidden, walk

MAX_BYTES = 2_000_000
BODY_CHARS = 5000
HOOK_SECONDS = 1.0  # For a hook to read the notes that it has not seen.
KINDS = ("decision", "preference", "skill", "note")
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")  # At the root, where agents read them unasked.
RETIRED = ("superseded", "retired", "deprecated")  # As a note's `status`.
_LASTING = ("decision", "preference", "skill")  # The kinds that the block tells of.
_COMMENT = re.compile(r"^<!-- vault-memory (.*) -->[ \t]*$")


class Source(NamedTuple):
    """An item that a note came from."""

    id: str
    journal: str  # `<journal>:<events>:<digest>` of its session at the time.

    def written(self) -> str:
        return f"{encoded(self.id)} {self.journal}".strip()

    @classmethod
    def read(cls, written: str) -> Self:
        name, _, journal = written.strip().partition(" ")
        return cls(unquote(name), journal)


class Promoted(NamedTuple):
    path: str
    kind: str
    title: str
    body: str  # Its start.
    source: str  # The id it was promoted from; empty for a note that a person wrote.
    journal: str  # `<journal>:<events>:<digest>` of the session at the time.
    supersedes: str
    retired: bool = False
    appended: bool = False  # A section at the end of someone's note.
    further: tuple[Source, ...] = ()  # What else it came from.
    date: str = ""
    private: bool = False  # A rule that is kept in memory, for this person alone.

    @property
    def sources(self) -> list[Source]:
        """All that it came from, its `memory_id` first."""
        return [one for one in (Source(self.source, self.journal), *self.further) if one.id]

    @property
    def name(self) -> str:
        return untagged(self.title)

    @property
    def text(self) -> str:
        """Its first paragraph: for a preference, the rule."""
        paragraph = notes.unquote(markdown.first_paragraph(without_private(self.body)))
        unlinked = re.sub(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|<!--.*?-->", r"\1", paragraph)
        return text.line(unlinked) or self.title


def title_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def linked_titles(content: str) -> list[str]:
    """Of the notes that a text's wikilinks name."""
    targets = re.findall(r"\[\[([^\]|#]+)", content)
    return [target.rpartition("/")[2].strip() for target in targets]


def untagged(name: str) -> str:
    """A note's name, less the tag that promotion adds."""
    return re.sub(r" \([0-9a-f]{4,}\)$", "", name)


def wiki_files(vault: Vault, suffixes: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    """(path, fingerprint) of the wiki's regular files, leaving out what git ignores."""
    vault.inside(vault.wiki)
    inbox, root = vault.in_wiki(vault.settings.inbox), os.path.join(vault.root, "")
    for path in _listed(vault):
        hidden = (path[0] == "." or "/." in path) and is_hidden(path)
        if path.lower().endswith(suffixes) and path != inbox and not hidden:
            try:
                status = os.lstat(root + path)
            except OSError:
                continue
            # A name that is not valid Unicode can be neither stored nor linked to.
            is_unicode = path.isascii() or path.encode(errors="replace").decode() == path
            if stat.S_ISREG(status.st_mode) and is_unicode:
                yield path, files.fingerprint(status)


def evicted(vault: Vault) -> list[str]:
    """The wiki's notes that iCloud has taken off this disk. Any of them may be a promoted one."""
    paths = files.evicted(vault.root, _listed(vault))
    return [path for path in paths if path.lower().endswith(".md") and not is_hidden(path)]


def evicted_promotions(catalog: Catalog) -> list[str]:
    """Those that held something promoted when they were last read."""
    return files.evicted(catalog.vault.root, catalog.wiki.marked())


def eviction_notice(paths: list[str]) -> list[str]:
    """One line for them all, if there are any."""
    if not paths:
        return []
    more = f" and {text.count(len(paths) - 1, 'other note')}" if paths[1:] else ""
    return [f"iCloud has taken {paths[0]}{more} off this disk; download the wiki."]


def _listed(vault: Vault) -> list[str]:
    """Git lists nothing of a wiki that it ignores whole, or that is a repository of its own."""
    listed = git.listed(vault, vault.wiki)
    if vault.wiki == "." or any(path.rstrip("/") != vault.wiki for path in listed):
        return listed
    return list(map(vault.relative, walk(os.path.join(vault.root, vault.wiki))))


def encoded(value: str) -> str:
    """An id in a form that means nothing to HTML or to a plugin."""
    return quote(value, safe=":#/").replace("--", "-%2D")


def comment(**fields: str) -> str:
    """Provenance for a section appended to a note, whose properties are its author's."""
    pairs = (f"{key}={encoded(value)}" for key, value in fields.items() if value)
    return f"<!-- vault-memory {' '.join(pairs)} -->"


def everything(catalog: Catalog, deadline: Deadline = NEVER) -> list[Promoted]:
    """Return all that the wiki holds as promoted. Only notes that have changed are searched.

    The folders that promotion writes to come first. If time runs out, the next call goes on.
    """
    vault, seen = catalog.vault, catalog.wiki.seen()
    present = dict(wiki_files(vault, (".md",))) | dict(_instruction_files(vault))
    changed = [(path, now) for path, now in present.items() if seen.pop(path, None) != now]
    chosen = vault.settings
    places = (chosen.preferences, chosen.skills, chosen.decisions, "PROJECT")
    likely = tuple(map(vault.in_wiki, places))
    deadline = deadline.step(HOOK_SECONDS)
    for path, fingerprint in sorted(changed, key=lambda entry: not entry[0].startswith(likely)):
        if deadline.has_passed:
            break
        catalog.wiki.see(path, fingerprint, marked=any(read(vault, path)))
    away = files.evicted(vault.root, seen)  # Their rows stay, to say what is missing.
    for path in seen.keys() - away:
        catalog.wiki.drop(path)
    marked = [path for path in catalog.wiki.marked() if path not in away]
    return [entry for path in marked for entry in read(vault, path)]


def _instruction_files(vault: Vault) -> Iterator[tuple[str, int]]:
    """One that is a link to the other counts once."""
    for name in INSTRUCTION_FILES:
        path = os.path.join(vault.root, name)
        if os.path.isfile(path) and not os.path.islink(path):
            yield name, files.fingerprint(os.lstat(path))


def _kind_by_folder(vault: Vault, path: str) -> str:
    """A person's own note may be a skill or a decision just by where it is."""
    folders = {"skill": vault.settings.skills, "decision": vault.settings.decisions}
    holding = (kind for kind, name in folders.items() if path.startswith(f"{vault.in_wiki(name)}/"))
    return next(holding, "")


def is_retired(note: notes.Note) -> bool:
    return note.get("status").lower() in RETIRED


def read(vault: Vault, path: str) -> Iterator[Promoted]:
    content = files.decode(files.read(vault.inside(path), MAX_BYTES))
    title = title_of(path)
    header, body = notes.split(content)
    by_folder = _kind_by_folder(vault, path)
    # Most notes are spared the parser.
    if by_folder or any(word in header.lower() for word in ("memory_id", *_LASTING)):
        note = notes.Note(content, lenient=True)
        kind = note.get("kind").lower() or by_folder or "note"
        if by_folder or note.get("memory_id") or kind in _LASTING:
            yield Promoted(
                path,
                kind,
                title,
                body[:BODY_CHARS],
                source=unquote(note.get("memory_id")),
                journal=note.get("memory_journal"),
                supersedes=f"{note.get('supersedes')} {unquote(note.get('supersedes_id'))}",
                retired=is_retired(note),
                further=tuple(map(Source.read, note.many("memory_sources"))),
                date=clock.day_within(f"{note.get('date')} {note.get('created')} {title}"),
            )
    if "<!-- vault-memory" in body:
        yield from _appended(path, title, body.split("\n"))


def _appended(path: str, note_title: str, lines: list[str]) -> Iterator[Promoted]:
    code = markdown.code_lines(lines)
    for index, line in enumerate(lines):
        if index in code or not (mark := _COMMENT.match(line)):
            continue
        pairs = (pair.partition("=") for pair in mark[1].split())
        fields = {key: unquote(value) for key, _, value in pairs}
        body = "\n".join(lines[index + 1 : index + 100])[:BODY_CHARS]
        heading = re.match(r"\s*#+ (.*)", body)  # As promotion wrote it, under its comment.
        yield Promoted(
            path,
            fields.get("kind", ""),
            heading[1] if heading else note_title,
            body,
            source=fields.get("id", ""),
            journal=fields.get("journal", ""),
            supersedes=fields.get("supersedes", ""),
            appended=True,
            date=fields.get("date", ""),
            further=tuple(map(Source.read, filter(None, fields.get("sources", "").split(",")))),
        )


def in_force(entries: list[Promoted]) -> list[Promoted]:
    """Those that no other has superseded, whether it names them by link or by id."""
    named = " ".join(entry.supersedes for entry in entries)
    links = {title.lower() for title in linked_titles(named)}
    ids = set(named.split())
    return [e for e in entries if not (e.retired or e.source in ids or e.title.lower() in links)]
