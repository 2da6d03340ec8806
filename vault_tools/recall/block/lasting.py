"""The lines that hold on every branch: warnings, rules, and the wiki's decisions and tasks."""

from vault_tools import failures
from vault_tools.formats import markdown, notes
from vault_tools.memory import bypassed, promoted
from vault_tools.memory.promoted import Promoted
from vault_tools.recall.block.asked import Statement, said_line
from vault_tools.recall.block.excerpts import Line
from vault_tools.recall.block.facts import Lines, Sources
from vault_tools.redact import without_private
from vault_tools.settings import PROJECT_CHARS
from vault_tools.system import files
from vault_tools.vault import STORE, Vault
from vault_tools.work import wording

MAX_DECISIONS = 6


def warnings(sources: Sources) -> Lines:
    vault, words = sources.vault, sources.words
    if vault.off:
        yield Line(words("Capture is off; {}", words.phrase(vault.restart)))
    yield from map(Line, bypassed.refusal(vault) + bypassed.warnings(vault)[:3])
    if logged := failures.recent(vault):
        _, cause = logged[-1]
        failed = words("Capture failed {} times", len(logged))
        if len(logged) == 1:
            failed = words("Capture failed")
        yield Line(
            words("{}, so memory may have gaps; see `vault-memory status` ({})", failed, cause)
        )
    if sources.wiki_problem:
        yield Line(sources.wiki_problem)
    yield from map(Line, promoted.eviction_notice(promoted.evicted_promotions(sources.catalog)))
    for path, why in sources.catalog.problems()[:2]:
        yield Line(words("{} is not used: {}", f"{STORE}/{path}", why))


def promoted_rules(sources: Sources) -> Lines:
    """Less those that the agent is given whole, in PROJECT.md or its own instructions."""
    for rule in sources.standing_rules:
        if not _is_given_whole(sources.vault, rule):
            mark = sources.words("private") if rule.private else sources.words("promoted")
            yield Line(rule.text, after=f" ({', '.join(filter(None, [mark, rule.date]))})")


def _is_given_whole(vault: Vault, entry: Promoted) -> bool:
    if entry.path.lower() == vault.in_wiki("PROJECT.md").lower():
        return files.size(vault.inside(entry.path)) <= PROJECT_CHARS
    return entry.path in promoted.INSTRUCTION_FILES


def unreviewed_rules(sources: Sources) -> Lines:
    stated = (Statement(one.text, one.updated, one.count) for one in sources.rules)
    return (said_line(sources, statement) for statement in stated)


def wiki_decisions(sources: Sources) -> Lines:
    """Those that share the most words with the work in hand, and then the newest."""
    work = " ".join([sources.goal, sources.work.branch.name, *sources.work.changes.edited])
    subjects = wording.subjects(work.replace("_", " "))

    def relevance(entry: Promoted) -> tuple[int, str]:
        in_title, in_text = (subjects & wording.subjects(s) for s in (entry.name, entry.body[:400]))
        shared = 2 * len(in_title) + len(in_text)
        return shared if shared > 1 else 0, entry.date

    decided = (entry for entry in promoted.in_force(sources.promoted) if entry.kind == "decision")
    unseen = (entry for entry in decided if not _is_given_whole(sources.vault, entry))
    titles = dict.fromkeys(entry.name for entry in sorted(unseen, key=relevance, reverse=True))
    return map(Line, list(titles)[:MAX_DECISIONS])


def skills(sources: Sources) -> Lines:
    return (Line(e.name) for e in promoted.in_force(sources.promoted) if e.kind == "skill")


def wiki_tasks(sources: Sources) -> Lines:
    return map(Line, markdown.open_tasks(without_private(notes.split(sources.todo_note)[1])))
