"""What the block says on every branch: the user's rules, the wiki's skills and its to-do note."""

import re
from collections.abc import Iterator

from vault_tools import clock, files
from vault_tools.errors import VaultError
from vault_tools.memory import backlog, promoted
from vault_tools.memory.catalog import Catalog
from vault_tools.recall.block import project_notes
from vault_tools.recall.block.excerpts import Entry, ranked

_TASK = r"(?m)^[ \t>]*(?:[-*+]|\d+[.)]) +\[ \] +(.*\S)"
_PENDING = (
    "SELECT path FROM notes WHERE review = 'pending' AND kind IN ('correction', 'preference') "
    "ORDER BY weight > 1 DESC, sort DESC LIMIT 12"
)


def gather(found: Catalog) -> Iterator[Entry]:
    vault = found.vault
    try:
        everything = promoted.everything(found)
        todo = files.read(
            vault.inside(project_notes.wiki_file(vault, vault.settings.todo)), 200_000
        )
    except VaultError as error:
        everything, todo = [], b""
        yield Entry("warnings", 1, str(error), 300)
    current = promoted.standing(everything)
    rules = [entry for entry in current if entry.kind == "preference"]
    for index, rule in enumerate(rules[:60]):
        yield Entry("rules", 1.8 + index / 4, rule.text, 300, after=" (promoted)")
    settled = {name for entry in everything for name in (entry.source, *entry.supersedes.split())}
    yield from _unreviewed(found, settled)
    yield from ranked("skills", [e.name for e in current if e.kind == "skill"], 6.2, 0.3, 100)
    prose = re.sub(r"(?ms)^(```|~~~).*?^\1|%%.*?%%", "", files.decode(todo))
    yield from ranked("tasks", re.findall(_TASK, prose), 6.1, 0.5)


def _unreviewed(found: Catalog, settled: set[str]) -> Iterator[Entry]:
    for index, said in enumerate(found.candidates(_PENDING)):
        days = clock.age(said.updated) / clock.DAY
        marks = ["unreviewed", {1: "", 2: "said twice"}.get(said.count, f"said {said.count} times")]
        marks += [clock.ago(said.updated)] if days >= 1 else []
        # A correction that was made once, long ago, was probably about that moment.
        passing = said.kind == "correction" and said.count == 1 and days > backlog.OLD_DAYS
        if said.text and said.id not in settled:
            after = f" ({', '.join(filter(None, marks))})"
            yield Entry("said", 1.9 + index * 0.7 + 5 * passing, said.text, 400, after=after)
