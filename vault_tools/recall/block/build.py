"""The resume block: its entries, worded by a template and fitted to a budget."""

import os
import re
from collections import Counter
from typing import Any

from vault_tools import git, render, text
from vault_tools.errors import UsageError, VaultError
from vault_tools.memory import store
from vault_tools.recall.block import project_notes, sections
from vault_tools.recall.block.excerpts import Entry, shown
from vault_tools.recall.block.sections import Request
from vault_tools.vault import Vault

SLOTS = {
    "warnings": "warning", "asked": "request", "failing": "failing command",
    "todos": "todo", "done": "finished todo", "notes": "note", "runs": "checkpoint",
    "files": "file", "commits": "commit", "since": "later commit", "changes": "changed file",
    "reports": "report", "rules": "rule", "said": "remark", "skills": "skill", "tasks": "wiki task",
}  # fmt: skip
_STANDING = "\ue000standing\ue000"


def build(vault: Vault, request: Request, *, with_standing: bool = True) -> str:
    branch = request.branch or git.branch(vault)
    values: dict[str, Any] = {
        "project": shown(os.path.basename(vault.home), 40),
        "branch": "" if branch == git.DETACHED else shown(branch, 60),
        "withheld": "",
        "stopped": None,
        "footer": [],
    }
    entries: list[Entry] = []
    try:
        request.profile.require(search=False)
        if request.in_hook:
            vault.require_on()
            git.check_memory_untracked(vault)
        with store.opened(vault, quick=request.in_hook, reading=True) as found:
            entries = list(sections.gather(found, request, branch, values))
    except UsageError:
        raise
    except VaultError as error:
        values["withheld"] = shown(str(error), 250)
    given = project_notes.sections(vault, request.profile)
    if not any("project.md" in heading.lower() for heading, _, _ in given):
        values["footer"].insert(
            0, f"Lasting decisions go in {shown(vault.in_wiki('PROJECT.md'), 80)}."
        )
    budget = request.budget or request.profile.budget or vault.settings.budget
    work = _fit(vault, values, entries, budget)
    whole = "".join(f"{project_notes.markdown(s)}\n\n" for s in given) if with_standing else ""
    before, _, after = work.partition(f"{_STANDING}\n")
    return (before.rstrip("\n") + "\n\n" + whole + after.lstrip("\n")).rstrip() + "\n"


def _fit(vault: Vault, values: dict[str, Any], entries: list[Entry], limit: int) -> str:
    """Alternate between dropping the least useful entries and shortening long excerpts."""
    kept = sorted(entries, key=lambda entry: entry.rank)
    dropped = Counter[str]()
    # Each step is a share of an excerpt's full length, and the lowest rank that may be dropped.
    for scale, floor in ((1, 9), (0.7, 9), (0.5, 5), (0.3, 1), (0.1, -1)):
        while True:
            # Reports stay in their own order, newest first; the rest go by rank.
            ordered = sorted(kept, key=lambda e: entries.index(e) if e.slot == "reports" else 0)
            block = _worded(vault, values, ordered, dropped, scale)
            excess = project_notes.size(block) - len(_STANDING) - limit
            if excess <= 0:
                return block
            if not kept or kept[-1].rank < floor:
                break
            while excess > 0 and kept and kept[-1].rank >= floor:
                last = kept.pop()
                dropped[last.slot] += 1
                excess -= 2 * min(len(last.text), last.limit) + 100
    bare = block.replace(_STANDING, "").strip().encode("utf-16-le")[: 2 * limit - 6]
    return bare.decode("utf-16-le", "ignore") + "…"


def _worded(
    vault: Vault, values: dict[str, Any], kept: list[Entry], dropped: Counter[str], scale: float
) -> str:
    slots: dict[str, list[str]] = {slot: [] for slot in SLOTS}
    for entry in kept:
        whole = entry.rank < 2 and scale >= 0.5  # The goal, the request, a correction.
        size = entry.limit if whole else max(int(entry.limit * scale), min(entry.limit, 120))
        excerpt = shown(entry.text, size, with_end=entry.slot == "reports")
        slots[entry.slot].append(entry.before + excerpt + entry.after)
    left = [text.count(number, SLOTS[slot]) for slot, number in dropped.items()]
    if len(left) > 4:
        left = [text.count(dropped.total(), "item")]
    footer = [f"Left out for space: {', '.join(left)}."] * bool(left) + values["footer"]
    values = values | slots | {"footer": footer, "standing": _STANDING}
    return re.sub(r"\n{3,}", "\n\n", render.render_anyway(vault, "resume", values))
