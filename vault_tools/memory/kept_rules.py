"""The rules in force: the wiki's, a person's private ones, and those promoted on another branch.

`.memory/rules/` has a note for each private rule, and a copy of each that was promoted here.
"""

import hashlib
from contextlib import suppress
from typing import NamedTuple

from vault_tools.formats import notes
from vault_tools.formats.notes import Note
from vault_tools.language import dates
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
    name = hashlib.sha256(source.encode()).hexdigest()[:10]
    return vault.private(f"{FOLDER}/rule-{name}.md")


def written(vault: Vault, rule: Promoted, wiki_note: str = "") -> str:
    """Return the text of the note that keeps a rule."""
    note = Note(rule.body.strip() + "\n")
    note.set(format=notes.FORMAT, title=rule.title, date=rule.date, updated=clock.stamp())
    note.set(sources=[source.written() for source in rule.sources])
    note.set_or_drop("supersedes", rule.supersedes.strip())
    if wiki_note:
        note.set(wiki_note=wiki_note, branch=git.branch(vault))
    return note.text()


def kept(vault: Vault) -> list[Kept]:
    """Return every readable rule in the folder, newest first."""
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
        date=dates.day_within(note.get("date")),
        private=not note.get("wiki_note"),
    )
    branch = "" if note.get("machine") else note.get("branch")
    return Kept(path, rule, note.get("wiki_note"), branch)


def private(vault: Vault) -> list[Promoted]:
    return [one.rule for one in kept(vault) if one.rule.private]


def with_kept(vault: Vault, in_wiki: list[Promoted]) -> list[Promoted]:
    """Return what the wiki holds as promoted, and the kept rules that this branch's wiki lacks."""
    present = {entry.source for entry in in_wiki}
    absent = [one for one in kept(vault) if one.rule.private or one.rule.source not in present]
    retired = _taken_out_of_the_wiki(vault, [one for one in absent if one.wiki_note])
    return in_wiki + [one.rule for one in absent if one not in retired]


def _taken_out_of_the_wiki(vault: Vault, absent: list[Kept]) -> list[Kept]:
    """Return the rules whose note this branch once had. Taking a note out retires its rule."""
    if not absent:
        return []
    since = min(dates.parse(one.rule.date, clock.stamp(0)) for one in absent)
    day_before = clock.stamp(max(clock.seconds(since) - clock.DAY, 0))
    paths = [one.wiki_note for one in absent]
    patches = ("--patch", "--no-ext-diff", "--no-textconv", "--format=")
    history = git.text(vault, "log", f"--since={day_before}Z", *patches, "--", *paths)
    here = git.branch(vault)
    taken_out = []
    for one in absent:
        if one.branch == here or promoted.encoded(one.rule.source) in history:
            taken_out.append(one)
    return taken_out


def in_force(entries: list[Promoted]) -> list[Promoted]:
    """Return the rules in force, newest first and each once: two clones may promote the same."""
    rules = [entry for entry in promoted.in_force(entries) if entry.kind == "preference"]
    by_text = {}
    for rule in sorted(rules, key=lambda rule: not rule.private):  # The wiki's takes its place.
        by_text[key(rule.text)] = rule
    return sorted(by_text.values(), key=lambda rule: rule.date, reverse=True)


def key(rule: str) -> str:
    """Return a form of a rule's text that letter case and a final stop do not change."""
    return text.comparable(rule).rstrip(".! ")
