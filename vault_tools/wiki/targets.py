"""Where a promotion goes, and what it replaces."""

import os
import re
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from vault_tools.formats import markdown
from vault_tools.memory import drafts, kept_rules, promoted
from vault_tools.memory.catalog import Catalog
from vault_tools.memory.promoted import INSTRUCTION_FILES, Promoted
from vault_tools.settings import PROJECT_CHARS
from vault_tools.system import files, text
from vault_tools.system.errors import VaultError
from vault_tools.vault import Vault
from vault_tools.wiki import names
from vault_tools.wiki.inert import inert
from vault_tools.wiki.lint import rules
from vault_tools.work import items


class Wiki:
    """One look at the wiki, which is slow when it is large."""

    def __init__(self, catalog: Catalog) -> None:
        self.vault = vault = catalog.vault
        self.entries = promoted.everything(catalog)
        self.private = kept_rules.private(vault)
        self.evicted = "".join(promoted.eviction_notice(promoted.evicted_promotions(catalog)))
        outside = () if vault.wiki == "." else INSTRUCTION_FILES
        self.paths = sorted(path for path in catalog.wiki.seen() if path not in outside)

    @cached_property
    def linker(self) -> names.Linker:
        return names.Linker(self.paths)


class Replaced(NamedTuple):
    link: str = ""
    id: str = ""  # It still finds the note after a rename.

    def written(self) -> str:
        return " ".join(self).strip()


def replaced(catalog: Catalog, wiki: Wiki, name: str) -> Replaced:
    """By its id, its title or its path."""
    entries = wiki.entries + wiki.private
    matches = _called(entries, name)
    if len({entry.source for entry in matches}) > 1:
        raise VaultError(f"{name} matches several promoted notes; `vault-memory audit` lists them")
    if matches and (matches[0].appended or matches[0].private):
        return Replaced(id=matches[0].source)
    if path := matches[0].path if matches else names.find(wiki.vault, wiki.paths, name):
        sources = [entry.source for entry in entries if entry.path == path and not entry.appended]
        return Replaced(f"[[{inert(names.stem(path))}]]", "".join(sources))
    if not drafts.is_id(name):  # A draft is not in force, so there is nothing to replace.
        with suppress(VaultError):
            return Replaced(id=items.find(catalog, name).id)
    raise VaultError(f"--supersedes: no note or rule is called {name}")


def _called(entries: list[Promoted], name: str) -> list[Promoted]:
    """By a whole id, the start of one, or the title of what has no file of its own in the wiki."""
    by_id = [entry for entry in entries if len(name) > 5 and entry.source.startswith(name)]
    if by_id:
        return [entry for entry in by_id if entry.source == name] or by_id
    sections = (entry for entry in entries if entry.appended or entry.private)
    return [entry for entry in sections if text.comparable(entry.title) == text.comparable(name)]


def appendable(wiki: Wiki, name: str) -> str:
    """The path of the note that `--to` names. Refuses one that cannot take more."""
    path = _named(wiki, name)
    _text_of(files.read_whole(wiki.vault.inside(path), rules.MAX_BYTES), path)
    return path


def _named(wiki: Wiki, name: str) -> str:
    project, typed = wiki.vault.in_wiki("PROJECT.md"), name.lower().removeprefix("./")
    if typed in ("project", "project.md", project.lower()):
        return next((path for path in wiki.paths if path.lower() == project.lower()), project)
    for file in INSTRUCTION_FILES:
        if typed == file.lower():
            return file
    if path := names.find(wiki.vault, wiki.paths, name):
        return path
    raise VaultError(f"--to: the wiki has no note called {name}; leave --to out to make a new one")


def fit_for(path: str, section: str) -> str:
    """In an agent's instructions, `@name` would bring in that file."""
    if path not in INSTRUCTION_FILES:
        return section
    mentions = list(re.finditer(r"(?<![\w`])@[\w./~-]*[\w/]", section))
    in_code = markdown.in_code(section, (mention.end() for mention in mentions))
    for mention in reversed(mentions):
        if mention.end() not in in_code:
            section = f"{section[: mention.start()]}`{mention[0]}`{section[mention.end() :]}"
    return section


def write(vault: Vault, path: str, content: str, *, append: bool) -> None:
    def with_content(old: bytes) -> bytes:
        if old and not append:
            raise VaultError(f"{path} was saved by someone else just now; promote again")
        before = _text_of(old, path)
        newlines = before.count("\n", len(before.rstrip())) if before.strip() else 2
        added = "\n" * max(2 - newlines, 0) + content
        start = old or _opening(vault, path)
        return start + (added.replace("\n", "\r\n") if b"\r\n" in old else added).encode()

    files.update(vault.inside(path), with_content, 0o666, rules.MAX_BYTES)


def _text_of(data: bytes, path: str) -> str:
    if b"\0" in data:  # UTF-16, to which we cannot append.
        raise files.NotUtf8(path)
    return files.decode_exactly(data, path)


def _opening(vault: Vault, path: str) -> bytes:
    """Claude Code reads AGENTS.md only until there is a CLAUDE.md, unless that brings it in."""
    hides_one = path == "CLAUDE.md" and os.path.exists(os.path.join(vault.root, "AGENTS.md"))
    return b"@AGENTS.md\n\n" if hides_one else b""


def overfills_project_note(vault: Vault, path: str) -> bool:
    if path.lower() != vault.in_wiki("PROJECT.md").lower():
        return False
    return len(files.decode(files.read(vault.inside(path), 8 * PROJECT_CHARS))) > PROJECT_CHARS
