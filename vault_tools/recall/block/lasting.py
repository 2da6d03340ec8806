"""The lines that hold on every branch: warnings, rules, and the wiki's skills and tasks."""

from vault_tools import failures, markdown, notes
from vault_tools.memory import bypassed, promoted
from vault_tools.recall.block.excerpts import Line
from vault_tools.recall.block.facts import Lines, Sources, said_line
from vault_tools.recall.block.said import Statement
from vault_tools.redact import without_private
from vault_tools.vault import STORE


def warnings(sources: Sources) -> Lines:
    vault = sources.vault
    if vault.off:
        yield Line(f"Capture is off; {vault.restart}")
    yield from map(Line, bypassed.refusal(vault) + bypassed.warnings(vault)[:3])
    if logged := failures.recent(vault):
        times, (_, cause) = f" {len(logged)} times" if len(logged) > 1 else "", logged[-1]
        yield Line(
            f"Capture failed{times}, so memory may have gaps; see `vault-memory status` ({cause})"
        )
    if sources.wiki_problem:
        yield Line(sources.wiki_problem)
    yield from map(Line, promoted.eviction_notice(promoted.evicted_promotions(sources.catalog)))
    for path, why in sources.catalog.problems()[:2]:
        yield Line(f"{STORE}/{path} is not used: {why}")


def promoted_rules(sources: Sources) -> Lines:
    rules = (entry for entry in promoted.in_force(sources.promoted) if entry.kind == "preference")
    return (Line(rule.text, after=" (promoted)") for rule in rules)


def unreviewed_rules(sources: Sources) -> Lines:
    return (said_line(Statement(one.text, one.updated, one.count)) for one in sources.rules)


def skills(sources: Sources) -> Lines:
    return (Line(e.name) for e in promoted.in_force(sources.promoted) if e.kind == "skill")


def wiki_tasks(sources: Sources) -> Lines:
    return map(Line, markdown.open_tasks(without_private(notes.split(sources.todo_note)[1])))
