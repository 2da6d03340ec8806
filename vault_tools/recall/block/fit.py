"""Wording the block's lines with its template, within a budget."""

import re
from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from vault_tools import render, text
from vault_tools.recall.block import project_notes
from vault_tools.recall.block.excerpts import PROJECT_NOTES, Line, shown
from vault_tools.recall.block.facts import Sources
from vault_tools.recall.block.sections import SECTIONS, Section
from vault_tools.vault import Vault

ESSENTIAL = 2  # Lines of a lower rank are shortened last.


class Ranked(NamedTuple):
    rank: float
    section: Section
    line: Line


class Squeeze(NamedTuple):
    share: float  # Of each excerpt's full length.
    drops_from: float  # The lowest rank that may be dropped.


# Tried in turn, so that dropping lines alternates with shortening them.
_SQUEEZES = (Squeeze(1, 9), Squeeze(0.7, 9), Squeeze(0.5, 5), Squeeze(0.3, 1), Squeeze(0.1, 0))


def ranked(sources: Sources) -> list[Ranked]:
    lines = (
        Ranked(section.rank + section.step * index, section, line)
        for section in SECTIONS
        for index, line in enumerate(islice(section.lines(sources), section.most))
    )
    return sorted(lines, key=lambda one: one.rank)


def fitted(vault: Vault, values: dict[str, Any], lines: list[Ranked], budget: int) -> str:
    kept, dropped = list(lines), Counter[str]()
    for share, drops_from in _SQUEEZES:
        while True:
            block = _worded(vault, values, kept, dropped, share)
            excess = project_notes.size(block) - len(PROJECT_NOTES) - budget
            if excess <= 0:
                return block
            if not kept or kept[-1].rank < drops_from:
                break
            while excess > 0 and kept and kept[-1].rank >= drops_from:
                _, section, line = kept.pop()
                dropped[section.noun] += 1
                excess -= 2 * min(len(line.text), section.chars) + 100  # Never less than it saves.
    bare = block.replace(PROJECT_NOTES, "").strip().encode("utf-16-le")[: 2 * budget - 6]
    return bare.decode("utf-16-le", "ignore") + "…"


def _worded(
    vault: Vault, values: dict[str, Any], kept: list[Ranked], dropped: Counter[str], share: float
) -> str:
    lists: dict[str, list[str]] = {section.variable: [] for section in SECTIONS}
    for rank, section, line in sorted(kept, key=lambda one: one.line.place):
        chars = section.chars
        if rank >= ESSENTIAL or share < 0.5:
            chars = max(int(chars * share), min(chars, 120))
        excerpt = shown(line.text, chars, keep_end=line.keeps_end)
        lists[section.variable].append(line.before + excerpt + line.after)
    footer = [_left_out(dropped), *values["footer"]] if dropped else values["footer"]
    values = values | lists | {"footer": footer, "standing": PROJECT_NOTES}
    return re.sub(r"\n{3,}", "\n\n", render.render_anyway(vault, "resume", values))


def _left_out(dropped: Counter[str]) -> str:
    counts = {"item": dropped.total()} if len(dropped) > 4 else dropped
    return f"Left out for space: {', '.join(text.count(n, noun) for noun, n in counts.items())}."
