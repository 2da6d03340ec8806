"""The rules in force: the wiki's, a person's private ones, and those promoted on another branch.

`.memory/rules/` has a note for each private rule, and a copy of each that was promoted here.
"""

import hashlib
from contextlib import suppress
from typing import NamedTuple

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.memory import promoted
from vault_tools.memory.promoted import Promoted, Source
from vault_tools.system import clock, files, git, text
from vault_tools.system.errors import Unreadable
from vault_tools.vault import Vault

FOLDER = "rules"


class Kept(NamedTuple):
    file: str
    rule: Promoted
    wiki_note: str  # Empty for a private rule.
    branch: str  # Where it was promoted, if that was on this machine.


def path_for(vault: Vault, source: str) -> str:
    return vault.private(f"{FOLDER}/rule-{hashlib.sha256(source.encode()).hexdigest()[:10]}.md")


def written(vault: Vault, rule: Promoted, wiki_note: str = "") -> str:
    note = Note(rule.body.strip() + "\n")
    note.set(format=notes.FORMAT, title=rule.title, date=rule.date, updated=clock.stamp())
    note.set(sources=[source.written() for source in rule.sources])
    note.set_or_drop("supersedes", rule.supersedes.strip())
    if wiki_note:
        note.set(wiki_note=wiki_note, branch=git.branch(vault))
    return note.text()


def kept(vault: Vault) -> list[Kept]:
    listed = []
    for entry in files.markdown_in(vault.private(FOLDER)):
        with suppress(Unreadable):
            listed.append(_read(vault, entry.path))
    return sorted(listed, key=lambda one: (one.rule.date, one.rule.path), reverse=True)


def _read(vault: Vault, path: str) -> Kept:
    note = notes.load(path)
    if not note.body.strip():
        raise Unreadable("it holds no rule")
    first, *further = map(Source.read, note.many("sources") or [""])
    rule = Promoted(
        vault.relative(path),
        "preference",
        note.get("title"),
        note.body,
        source=first.id,
        journal=first.journal,
        supersedes=note.get("supersedes"),
        retired=promoted.is_retired(note),
        further=tuple(further),
        date=clock.day_within(note.get("date")),
        private=not note.get("wiki_note"),
    )
    branch = "" if note.get("machine") else note.get("branch")
    return Kept(path, rule, note.get("wiki_note"), branch)


def private(vault: Vault) -> list[Promoted]:
    return [one.rule for one in kept(vault) if one.rule.private]


def with_kept(vault: Vault, in_wiki: list[Promoted]) -> list[Promoted]:
    """All that is promoted here, and the rules that this branch's wiki lacks."""
    present = {entry.source for entry in in_wiki}
    absent = [one for one in kept(vault) if one.rule.private or one.rule.source not in present]
    removed = _removed(vault, [one for one in absent if one.wiki_note])
    return [*in_wiki, *(one.rule for one in absent if one not in removed)]


def _removed(vault: Vault, absent: list[Kept]) -> list[Kept]:
    """Those whose note this branch once had: someone took it out, which retires the rule."""
    if not absent:
        return []
    since = min(clock.parse(one.rule.date, clock.stamp(0)) for one in absent)
    day_before = clock.stamp(max(clock.seconds(since) - clock.DAY, 0))
    paths = (one.wiki_note for one in absent)
    patches = ("--patch", "--no-ext-diff", "--no-textconv", "--format=")
    history = git.text(vault, "log", f"--since={day_before}Z", *patches, "--", *paths)
    here = git.branch(vault)
    return [
        one for one in absent if one.branch == here or promoted.encoded(one.rule.source) in history
    ]


def rules(entries: list[Promoted]) -> list[Promoted]:
    """Those in force, newest first, and each once: two clones may promote the same sentence."""
    in_force = [entry for entry in promoted.in_force(entries) if entry.kind == "preference"]
    distinct = {key(rule.text): rule for rule in sorted(in_force, key=lambda r: not r.private)}
    return sorted(distinct.values(), key=lambda rule: rule.date, reverse=True)


def key(rule: str) -> str:
    return text.comparable(rule).rstrip(".! ")
